#include "source/formats/table.h"

#include "base/error.h"
#include "source/formats/table-cells.h"
#include "source/location.h"

#include <math.h>

/* What one line holds. */
typedef struct {
    NadirLine line;
    int cells;
    int first, end; /* the span of the cells that are not empty */
    int numbers, texts;
    gboolean begins_with_text;
} Row;

typedef struct {
    const char *text, *path;
    char separator;
    GString *cell;
    GArray *text_excess; /* for each column, its cells of text less those of numbers; or NULL */

    Row heading;  /* the last line before the numbers and the units; without one it has no cells */
    Row units;    /* a line of nothing but units under the heading, if there is one */
    Row top;      /* the first row of numbers */
    Row widest;   /* the first of those that reach furthest */
    Row shortest; /* the first of those with the fewest cells */
    int row_count;

    int point_line, comma_line; /* where each decimal mark is first used, or 0 */
    gboolean has_decimal_comma; /* one that cannot be a thousands separator */
} Reader;

static gboolean is_text_column(const Reader *reader, int column)
{
    return reader->text_excess != NULL && column < (int)reader->text_excess->len &&
           g_array_index(reader->text_excess, int, column) > 0;
}

/* Counts the cells in the last block of rows that hold a number. */
static void find_text_columns(const Reader *reader)
{
    GArray *excess = reader->text_excess;
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(NadirToken));
    gboolean is_in_block = FALSE;
    g_array_set_size(excess, 0);
    for (NadirLine line = {.rest = reader->text}; nadir_line_next(&line);) {
        gboolean has_number = FALSE;
        const char *cursor = line.start;
        g_array_set_size(tokens, 0);
        while (tokens->len < NADIR_MAX_COLUMNS &&
               nadir_cell_next(&line, reader->separator, &cursor, reader->cell)) {
            double value;
            NadirToken token = nadir_cell_parse(reader->cell->str, &value);
            has_number |= token == NADIR_TOKEN_NUMBER;
            g_array_append_val(tokens, token);
        }
        if (has_number && !is_in_block)
            g_array_set_size(excess, 0);
        is_in_block = has_number;
        if (!has_number)
            continue;
        g_array_set_size(excess, MAX(excess->len, tokens->len));
        for (guint i = 0; i < tokens->len; i++) {
            NadirToken token = g_array_index(tokens, NadirToken, i);
            g_array_index(excess, int, i) +=
                (token == NADIR_TOKEN_TEXT) - (token == NADIR_TOKEN_NUMBER);
        }
    }
}

static Row scan_row(const Reader *reader, const NadirLine *line)
{
    Row row = {.line = *line};
    for (const char *cursor = line->start;
         row.end <= NADIR_MAX_COLUMNS &&
         nadir_cell_next(line, reader->separator, &cursor, reader->cell);
         row.cells++) {
        double value;
        NadirToken kind = nadir_cell_parse(reader->cell->str, &value);
        if (kind == NADIR_TOKEN_EMPTY || is_text_column(reader, row.cells))
            continue;
        if (row.end == 0) {
            row.first = row.cells;
            row.begins_with_text = kind == NADIR_TOKEN_TEXT;
        }
        row.end = row.cells + 1;
        row.numbers += kind == NADIR_TOKEN_NUMBER;
        row.texts += kind == NADIR_TOKEN_TEXT;
    }
    return row;
}

/* A row that is mostly numbers is one with a typing error, which must not pass for a title. */
static gboolean is_heading(const Row *row)
{
    return row->texts > 0 && !nadir_line_looks_numeric(&row->line) &&
           (row->begins_with_text || row->numbers <= row->texts);
}

static gboolean is_units(const Reader *reader, const Row *row)
{
    static const char unit[] = "^[[(]?(nm|[uµμ]m|nanomet[er]+s?|micro(met[er]+|n)s?|cm\\W?-1|%"
                               "|percent|-|fraction|unitless|reflectance)?[])]?$";
    if (reader->heading.end <= 1 || row->texts == 0 || row->cells != reader->heading.cells)
        return FALSE;
    const char *cursor = row->line.start;
    while (nadir_cell_next(&row->line, reader->separator, &cursor, reader->cell))
        if (!nadir_text_matches(unit, reader->cell->str))
            return FALSE;
    return TRUE;
}

static gboolean fail_at_text(const Reader *reader, const Row *row, GError **error)
{
    const char *cursor = row->line.start;
    for (int column = 0; nadir_cell_next(&row->line, reader->separator, &cursor, reader->cell);
         column++) {
        double value;
        if (!is_text_column(reader, column) &&
            nadir_cell_parse(reader->cell->str, &value) == NADIR_TOKEN_TEXT)
            break;
    }
    return nadir_fail_file(error, reader->path, _("In line %d, “%.60s” is not a number."),
                           row->line.number, reader->cell->str);
}

static gboolean fail_ragged(const Reader *reader, int line, int count, GError **error)
{
    return nadir_fail_file(
        error, reader->path,
        _("The table is ragged: its rows differ in length, with %d in line %d and %d in line %d."),
        reader->widest.end - reader->widest.first, reader->widest.line.number, count, line);
}

static gboolean fail_too_large(const Reader *reader, GError **error)
{
    return nadir_fail_file(error, reader->path,
                           _("The table is beyond the limit of %d columns or %d cells."),
                           NADIR_MAX_COLUMNS, NADIR_MAX_CELLS);
}

/* Much quicker than reading the numbers, so a huge table is refused at once. */
static int count_words(const Reader *reader)
{
    int count = 0;
    gboolean is_in_word = FALSE;
    for (const char *at = reader->text; *at != '\0'; at++) {
        gboolean is_word = (guchar)*at > ' ' && *at != reader->separator;
        count += is_word && !is_in_word;
        is_in_word = is_word;
    }
    return count;
}

static void add_heading(Reader *reader, const Row *row)
{
    if (is_units(reader, row)) {
        reader->units = *row;
        return;
    }
    reader->heading = *row;
    reader->units = (Row){0};
}

static void add_row_of_numbers(Reader *reader, const Row *row)
{
    const gboolean is_first = reader->row_count == 0;
    if (is_first)
        reader->top = *row;
    if (is_first || row->end > reader->widest.end)
        reader->widest = *row;
    if (is_first || row->cells < reader->shortest.cells)
        reader->shortest = *row;
    reader->row_count++;
}

static gboolean scan_rows(Reader *reader, GError **error)
{
    if (count_words(reader) > NADIR_MAX_CELLS)
        return fail_too_large(reader, error);
    if (reader->text_excess != NULL)
        find_text_columns(reader);
    gint64 cells = 0;
    for (NadirLine line = {.rest = reader->text}; nadir_line_next(&line);) {
        Row row = scan_row(reader, &line);
        cells += row.end;
        if (row.end > NADIR_MAX_COLUMNS || cells > NADIR_MAX_CELLS)
            return fail_too_large(reader, error);
        if (reader->row_count == 0 && (is_heading(&row) || row.end == 0)) {
            add_heading(reader, &row);
            continue;
        }
        if (row.texts > 0)
            return fail_at_text(reader, &row, error);
        add_row_of_numbers(reader, &row);
    }
    if (reader->row_count == 0)
        return nadir_fail_file(error, reader->path,
                               _("It holds no row of numbers. A table must be text in UTF-8."));
    if ((gint64)reader->row_count * reader->widest.end > NADIR_MAX_CELLS ||
        reader->shortest.cells < reader->widest.end)
        return fail_ragged(reader, reader->shortest.line.number,
                           reader->shortest.end - reader->shortest.first, error);
    return TRUE;
}

static void note_decimal_mark(Reader *reader, int line)
{
    const char *digits = reader->cell->str + strspn(reader->cell->str, "+-");
    const char *comma = strchr(digits, ',');
    if (reader->point_line == 0 && strchr(digits, '.') != NULL)
        reader->point_line = line;
    if (comma == NULL)
        return;
    if (reader->comma_line == 0)
        reader->comma_line = line;
    gboolean may_group_thousands = *digits != '0' && comma - digits <= 3 && strlen(comma + 1) == 3;
    reader->has_decimal_comma |= reader->separator == ';' || !may_group_thousands;
}

static gboolean check_decimal_marks(const Reader *reader, GError **error)
{
    if (reader->comma_line != 0 && reader->point_line != 0)
        return nadir_fail_file(
            error, reader->path,
            _("The numbers are ambiguous: line %d has a decimal point and line %d a comma. Use one "
              "decimal mark, and no thousands separator."),
            reader->point_line, reader->comma_line);
    if (reader->comma_line != 0 && !reader->has_decimal_comma)
        return nadir_fail_file(
            error, reader->path,
            _("The numbers are ambiguous: the comma in line %d may be a decimal comma or a "
              "thousands separator. Use a decimal point, or semicolons between the cells."),
            reader->comma_line);
    return TRUE;
}

/* The table with every column that the text has. */
typedef struct {
    int rows, columns;
    double *values;
    int *lines;
    gboolean *is_used; /* by column */
    const char **names, **units;
} RawTable;

static void read_values(NadirArena *arena, Reader *reader, RawTable *raw)
{
    raw->rows = reader->row_count;
    raw->columns = reader->widest.end;
    raw->values = nadir_arena_alloc(arena, double, (size_t)raw->rows * raw->columns);
    raw->lines = nadir_arena_alloc(arena, int, raw->rows);
    raw->is_used = nadir_arena_alloc(arena, gboolean, raw->columns);
    raw->units = nadir_arena_alloc(arena, const char *, raw->columns);

    NadirLine line = reader->top.line;

    for (int row = 0; row < raw->rows; row++) {
        const char *cursor = line.start;
        double *values = raw->values + (size_t)row * raw->columns;
        raw->lines[row] = line.number;
        for (int column = 0; column < raw->columns; column++) {
            nadir_cell_next(&line, reader->separator, &cursor, reader->cell);
            if (is_text_column(reader, column))
                continue;
            if (nadir_cell_parse(reader->cell->str, &values[column]) != NADIR_TOKEN_EMPTY)
                raw->is_used[column] = TRUE;
            note_decimal_mark(reader, line.number);
        }
        nadir_line_next(&line);
    }
}

/* Whether `count` values run 0, 1, 2… or 1, 2, 3… */
static gboolean counts_up(const double *values, int count, size_t step)
{
    for (int i = 0; i < count; i++)
        if (values[i * step] != values[0] + i)
            return FALSE;
    return count > 1 && (values[0] == 0 || values[0] == 1);
}

/* Reads the cells of a heading into `texts`, from column `first` on. */
static void read_texts(NadirArena *arena, const Reader *reader, const Row *row, int first, int end,
                       const char **texts)
{
    const char *cursor = row->line.start;
    for (int column = first; column < end; column++) {
        nadir_cell_next(&row->line, reader->separator, &cursor, reader->cell);
        texts[column] = nadir_arena_string(arena, reader->cell->str);
    }
}

/* R and pandas number the rows in a first column without a name. R may leave out even the empty
 * cell above it, and pandas numbers the columns too. */
static void read_names(NadirArena *arena, const Reader *reader, RawTable *raw)
{
    int columns = raw->columns;
    if (reader->top.first == 1 && !is_text_column(reader, 0) &&
        counts_up(raw->values + 1, columns - 1, 1) &&
        counts_up(raw->values + columns, raw->rows - 1, columns)) {
        raw->values += columns;
        raw->lines++;
        raw->rows--;
        raw->is_used[0] = FALSE;
        return;
    }

    const Row *heading = &reader->heading;
    gboolean is_numbered = columns > 1 && counts_up(raw->values, raw->rows, columns);
    gboolean lacks_corner_cell =
        is_numbered && *reader->top.line.start == '"' && heading->cells == columns - 1;
    int skipped = lacks_corner_cell ? 1 : 0;
    if (heading->cells > 0 && g_str_has_prefix(heading->line.start, "Column ") &&
        memchr(heading->line.start, ':', heading->line.end - heading->line.start) != NULL)
        return; /* ENVI's plot files name each column in a line of its own. */
    if (heading->end + skipped < columns || (heading->end > columns && reader->separator == ' '))
        return;
    raw->names = nadir_arena_alloc(arena, const char *, columns);
    raw->names[0] = "";
    read_texts(arena, reader, heading, skipped, columns, raw->names);
    if (reader->units.cells > 0)
        read_texts(arena, reader, &reader->units, skipped, columns, raw->units);
    if (is_numbered && *raw->names[0] == '\0')
        raw->is_used[0] = FALSE;
}

static gboolean check_gaps(const Reader *reader, const RawTable *raw, GError **error)
{
    for (int row = 0; row < raw->rows; row++)
        for (int column = 0; column < raw->columns; column++)
            if (raw->is_used[column] && isnan(raw->values[row * raw->columns + column]))
                return nadir_fail_file(
                    error, reader->path,
                    _("The table is ragged: line %d has no number in column %d."), raw->lines[row],
                    column + 1);
    return TRUE;
}

static NadirTable *keep_used_columns(NadirArena *arena, const RawTable *raw)
{
    NadirTable table = {
        .row_count = raw->rows, .values = raw->values, .names = raw->names, .units = raw->units};
    size_t kept = 0;
    for (size_t i = 0; i < (size_t)raw->rows * raw->columns; i++)
        if (raw->is_used[i % raw->columns])
            raw->values[kept++] = raw->values[i];
    for (int column = 0; column < raw->columns; column++) {
        if (!raw->is_used[column])
            continue;
        if (raw->names != NULL)
            raw->names[table.column_count] = raw->names[column];
        raw->units[table.column_count] = raw->units[column] != NULL ? raw->units[column] : "";
        table.column_count++;
    }
    return nadir_arena_copy(arena, &table, sizeof table);
}

static const char *copy_cell(NadirArena *arena, const Reader *reader, const NadirLine *line,
                             int column)
{
    const char *cursor = line->start;
    for (int i = 0; i <= column; i++)
        if (!nadir_cell_next(line, reader->separator, &cursor, reader->cell))
            return "";
    return nadir_arena_string(arena, reader->cell->str);
}

static void read_labels(NadirArena *arena, const Reader *reader, NadirTable *table)
{
    int column = 0;
    while (column < reader->top.cells && !is_text_column(reader, column))
        column++;
    if (column == reader->top.cells)
        return;
    const char **labels = nadir_arena_alloc(arena, const char *, table->row_count);
    NadirLine line = reader->top.line;
    for (int row = 0; row < table->row_count; row++) {
        labels[row] = copy_cell(arena, reader, &line, column);
        nadir_line_next(&line);
    }
    table->labels = labels;
    table->label_name = copy_cell(arena, reader, &reader->heading.line, column);
    table->labels_come_first = column < reader->widest.end;
}

static gboolean is_decimal_fraction(const char *start, const char *end)
{
    const char *digits = start + 1;
    return *start == ',' && g_ascii_isdigit(*digits) &&
           digits + strspn(digits, "0123456789eE+- ") >= end;
}

/* Lines such as "0,25" are one column or two. Two names settle it, and so does a first column that
 * rises as wavelengths do, or one that is all zeros. */
static gboolean resolve_single_commas(Reader *reader, GError **error)
{
    gboolean rises = TRUE;
    gboolean has_leading_zero = FALSE;
    double previous = 0;
    double largest = 0;
    NadirLine line = reader->top.line;
    for (int row = 0; row < reader->row_count; row++) {
        char *rest;
        double whole = (double)g_ascii_strtoll(line.start, &rest, 10);
        if (rest < line.end && !is_decimal_fraction(rest, line.end))
            return TRUE;
        has_leading_zero |= g_str_has_prefix(rest, ",0") && g_ascii_isdigit(rest[2]);
        rises &= whole > previous;
        previous = whole;
        largest = MAX(largest, fabs(whole));
        nadir_line_next(&line);
    }
    gboolean may_be_two_columns = !has_leading_zero && largest > 0;
    if (may_be_two_columns && (rises || reader->heading.end == 2))
        return TRUE;
    if (may_be_two_columns && reader->shortest.cells == 2 && reader->heading.end != 1)
        return nadir_fail_file(error, reader->path,
                               _("The table is ambiguous: it may be two columns, or one with "
                                 "decimal commas. Name the columns in a first row."));
    reader->separator = ';';
    return TRUE;
}

/* Scans the text, and again if the separator turns out to be another. */
static gboolean find_layout(Reader *reader, GError **error)
{
    char first = reader->separator;
    g_autoptr(GError) failure = NULL;
    gboolean fits = scan_rows(reader, &failure);
    if (first == ',' && reader->widest.end == 2 && !resolve_single_commas(reader, error))
        return FALSE;

    /* Typed tables are lined up with any mixture of tabs and spaces. */
    if (!fits && first == '\t')
        reader->separator = ' ';
    if (reader->separator != first) {
        *reader = (Reader){.text = reader->text,
                           .path = reader->path,
                           .separator = reader->separator,
                           .cell = reader->cell,
                           .text_excess = reader->text_excess};
        /* If both fail, the first error is the one to report. */
        fits = scan_rows(reader, failure == NULL ? &failure : NULL);
    }
    if (!fits)
        g_propagate_error(error, g_steal_pointer(&failure));
    return fits;
}

const NadirTable *nadir_table_parse(NadirArena *arena, const char *text, const char *path,
                                    NadirTableKind kind, GError **error)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    Reader reader = {
        .text = text, .path = path, .separator = nadir_cells_find_separator(text), .cell = cell};
    g_autoptr(GArray) text_excess = g_array_new(FALSE, TRUE, sizeof(int));
    if (kind == NADIR_TABLE_GAPS)
        reader.text_excess = text_excess;
    if (!find_layout(&reader, error))
        return NULL;

    RawTable raw = {0};
    read_values(arena, &reader, &raw);
    read_names(arena, &reader, &raw);
    if (!check_decimal_marks(&reader, error) ||
        (kind == NADIR_TABLE_COMPLETE && !check_gaps(&reader, &raw, error)))
        return NULL;
    NadirTable *table = keep_used_columns(arena, &raw);
    const Row *first_row = raw.names != NULL ? &reader.heading : &reader.top;
    table->title = nadir_arena_keep(arena, g_strndup(text, first_row->line.start - text), g_free);
    read_labels(arena, &reader, table);
    return table;
}

const NadirTable *nadir_table_load(NadirArena *arena, const char *path, NadirTableKind kind,
                                   GError **error)
{
    g_autofree char *text = nadir_location_load_table(path, error);
    return text != NULL ? nadir_table_parse(arena, text, path, kind, error) : NULL;
}

double *nadir_table_copy_column(NadirArena *arena, const NadirTable *table, int column)
{
    double *values = nadir_arena_alloc(arena, double, table->row_count);
    for (int row = 0; row < table->row_count; row++)
        values[row] = table->values[(size_t)row * table->column_count + column];
    return values;
}
