#include "source/formats/table.h"

#include "base/error.h"
#include "source/formats/table-cells.h"
#include "source/location.h"

#include <math.h>

enum {
    MAX_COLUMNS = 65536,
    MAX_CELLS = 4000000,
};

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

    Row heading;  /* the last line before the numbers; it has no cells if there is none */
    Row units;    /* or that, if it only has units; the heading is then the one before */
    Row top;      /* the first row of numbers */
    Row widest;   /* the first of those that reach furthest */
    Row shortest; /* the first of those with the fewest cells */
    int row_count;

    int point_line, comma_line; /* where each decimal mark is first used, or 0 */
    gboolean has_decimal_comma; /* one that cannot be a thousands separator */
} Reader;

static Row scan_row(const Reader *reader, const NadirLine *line)
{
    Row row = {.line = *line};
    for (const char *cursor = line->start;
         row.end <= MAX_COLUMNS && nadir_cell_next(line, reader->separator, &cursor, reader->cell);
         row.cells++) {
        double value;
        NadirToken kind = nadir_cell_parse(reader->cell->str, &value);
        if (kind == NADIR_TOKEN_EMPTY)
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
    const char *cursor = row->line.start;
    gboolean fits = row->texts > 0 && row->cells == reader->heading.cells;
    while (fits && nadir_cell_next(&row->line, reader->separator, &cursor, reader->cell))
        fits = g_regex_match_simple("^[[(]?(nm|[uµμ]m|nanomet[er]+s?|micro(met[er]+|n)s?|cm\\W?-1|%"
                                    "|percent|-|fraction|unitless|reflectance)?[])]?$",
                                    reader->cell->str, G_REGEX_CASELESS, 0);
    return fits;
}

static gboolean fail_at_text(const Reader *reader, const Row *row, GError **error)
{
    double value;
    for (const char *cursor = row->line.start;
         nadir_cell_next(&row->line, reader->separator, &cursor, reader->cell);)
        if (nadir_cell_parse(reader->cell->str, &value) == NADIR_TOKEN_TEXT)
            break;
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
                           MAX_COLUMNS, MAX_CELLS);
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

static gboolean scan_rows(Reader *reader, GError **error)
{
    if (count_words(reader) > MAX_CELLS)
        return fail_too_large(reader, error);
    gint64 cells = 0;
    for (NadirLine line = {.rest = reader->text}; nadir_line_next(&line);) {
        Row row = scan_row(reader, &line);
        cells += row.end;
        if (row.end > MAX_COLUMNS || cells > MAX_CELLS)
            return fail_too_large(reader, error);
        if (reader->row_count == 0 && (is_heading(&row) || row.end == 0)) {
            gboolean has_units = reader->heading.end > 1 && is_units(reader, &row);
            reader->units = has_units ? row : (Row){0};
            reader->heading = has_units ? reader->heading : row;
            continue;
        }
        if (row.texts > 0)
            return fail_at_text(reader, &row, error);
        if (reader->row_count++ == 0)
            reader->top = reader->widest = reader->shortest = row;
        reader->widest = row.end > reader->widest.end ? row : reader->widest;
        reader->shortest = row.cells < reader->shortest.cells ? row : reader->shortest;
    }
    if (reader->row_count == 0)
        return nadir_fail_file(error, reader->path,
                               _("It holds no row of numbers. A table must be text in UTF-8."));
    if ((gint64)reader->row_count * reader->widest.end > MAX_CELLS ||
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
    reader->comma_line = reader->comma_line != 0 ? reader->comma_line : line;
    reader->has_decimal_comma |=
        reader->separator == ';' || *digits == '0' || comma - digits > 3 || strlen(comma) != 4;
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
    double *value = raw->values;
    for (int row = 0; row < raw->rows; row++, nadir_line_next(&line)) {
        const char *cursor = line.start;
        raw->lines[row] = line.number;
        for (int column = 0; column < raw->columns; column++) {
            nadir_cell_next(&line, reader->separator, &cursor, reader->cell);
            raw->is_used[column] |=
                nadir_cell_parse(reader->cell->str, value++) != NADIR_TOKEN_EMPTY;
            note_decimal_mark(reader, line.number);
        }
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

/* R and pandas number the rows in a first column without a name. R may leave out even the empty
 * cell above it, and pandas numbers the columns too. */
static void read_names(NadirArena *arena, const Reader *reader, RawTable *raw)
{
    int columns = raw->columns;
    if (reader->top.first == 1 && counts_up(raw->values + 1, columns - 1, 1) &&
        counts_up(raw->values + columns, raw->rows - 1, columns)) {
        raw->values += columns;
        raw->lines++;
        raw->rows--;
        raw->is_used[0] = FALSE;
        return;
    }

    const Row *heading = &reader->heading;
    gboolean is_numbered = columns > 1 && counts_up(raw->values, raw->rows, columns);
    int skipped = is_numbered && *reader->top.line.start == '"' && heading->cells == columns - 1;
    if (heading->end + skipped < columns || (heading->end > columns && reader->separator == ' '))
        return;
    raw->names = nadir_arena_alloc(arena, const char *, columns);
    raw->names[0] = "";
    const char *cursor = heading->line.start;
    for (int column = skipped; column < columns; column++) {
        nadir_cell_next(&heading->line, reader->separator, &cursor, reader->cell);
        raw->names[column] = nadir_arena_string(arena, reader->cell->str);
    }
    cursor = reader->units.line.start;
    for (int column = skipped; reader->units.cells > 0 && column < columns; column++) {
        nadir_cell_next(&reader->units.line, reader->separator, &cursor, reader->cell);
        raw->units[column] = nadir_arena_string(arena, reader->cell->str);
    }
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

static const NadirTable *keep_used_columns(NadirArena *arena, const RawTable *raw)
{
    NadirTable table = {
        .row_count = raw->rows, .values = raw->values, .names = raw->names, .units = raw->units};
    size_t kept = 0;
    for (size_t i = 0; i < (size_t)raw->rows * raw->columns; i++)
        if (raw->is_used[i % raw->columns])
            raw->values[kept++] = raw->values[i];
    for (int column = 0; column < raw->columns; column++) {
        if (raw->names != NULL)
            raw->names[table.column_count] = raw->names[column];
        raw->units[table.column_count] = raw->units[column] != NULL ? raw->units[column] : "";
        table.column_count += raw->is_used[column];
    }
    return nadir_arena_copy(arena, &table, sizeof table);
}

/* Lines such as "0,25" are one column or two. Two names settle it, and so does a first column that
 * rises as wavelengths do, or one that is all zeros. */
static gboolean resolve_single_commas(Reader *reader, GError **error)
{
    gboolean rises = TRUE, has_leading_zero = FALSE;
    double last = 0, most = 0;
    NadirLine line = reader->top.line;
    for (int row = 0; row < reader->row_count; row++, nadir_line_next(&line)) {
        char *comma;
        double whole = (double)g_ascii_strtoll(line.start, &comma, 10);
        if (comma < line.end && (*comma != ',' || !g_ascii_isdigit(comma[1]) ||
                                 comma + 1 + strspn(comma + 1, "0123456789eE+- ") < line.end))
            return TRUE;
        has_leading_zero |= g_str_has_prefix(comma, ",0") && g_ascii_isdigit(comma[2]);
        rises &= whole > last;
        last = whole;
        most = MAX(most, fabs(whole));
    }
    if (!has_leading_zero && most > 0 && (rises || reader->heading.end == 2))
        return TRUE;
    if (!has_leading_zero && most > 0 && reader->shortest.cells == 2 && reader->heading.end != 1)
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
        *reader = (Reader){reader->text, reader->path, reader->separator, reader->cell};
        fits = scan_rows(reader, fits ? &failure : NULL);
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
    if (!find_layout(&reader, error))
        return NULL;

    RawTable raw = {0};
    read_values(arena, &reader, &raw);
    read_names(arena, &reader, &raw);
    if (!check_decimal_marks(&reader, error) ||
        (kind == NADIR_TABLE_COMPLETE && !check_gaps(&reader, &raw, error)))
        return NULL;
    return keep_used_columns(arena, &raw);
}

const NadirTable *nadir_table_load(NadirArena *arena, const char *path, NadirTableKind kind,
                                   GError **error)
{
    g_autofree char *text = nadir_location_load_table(path, error);
    return text != NULL ? nadir_table_parse(arena, text, path, kind, error) : NULL;
}
