#include "source/formats/table-cells.h"

#include "base/number.h"

#include <math.h>

#define MINUS "\u2212"
#define PADDING " \t,;\""

static gboolean is_blank(char character)
{
    return character == ' ' || character == '\t';
}

/* A quoted cell may hold a line break. */
static const char *find_line_end(const char *start)
{
    const char *at = start + strcspn(start, "\r\n\"");
    while (*at == '"') {
        gboolean opens_cell = at == start || strchr(",;\t", at[-1]) != NULL;
        const char *closing = opens_cell ? strchr(at + 1, '"') : NULL;
        if (closing != NULL)
            at = closing;
        at++;
        at += strcspn(at, "\r\n\"");
    }
    return at;
}

/* The length of a spreadsheet's error at the start of a text, or 0. */
static size_t spreadsheet_error_length(const char *text)
{
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
    for (guint i = 0; i < G_N_ELEMENTS(errors); i++)
        if (g_str_has_prefix(text, errors[i]))
            return strlen(errors[i]);
    return 0;
}

gboolean nadir_line_next(NadirLine *line)
{
    while (*line->rest != '\0') {
        line->start = line->rest;
        line->end = find_line_end(line->start);
        line->rest = line->end;
        if (*line->rest == '\r')
            line->rest++;
        if (*line->rest == '\n')
            line->rest++;
        line->number++;
        const char *content = line->start + strspn(line->start, PADDING);
        gboolean is_comment = *content == '#' && spreadsheet_error_length(content) == 0;
        if (content < line->end && (!is_comment || line->keeps_comments))
            return TRUE;
    }
    return FALSE;
}

gboolean nadir_line_looks_numeric(const NadirLine *line)
{
    const char *content = line->start + strspn(line->start, PADDING);
    const char *digit = content + strspn(content, "+-." MINUS);
    return g_ascii_isdigit(*digit) &&
           content + strspn(content, "0123456789+-.eE#/NnAa" MINUS PADDING) >= line->end;
}

typedef struct {
    gboolean semicolon, tab, inner_space;
    gboolean comma, separating_comma; /* the latter cannot be a decimal one */
} Separators;

static void count_separators(const NadirLine *line, Separators *found)
{
    gboolean quoted = FALSE;
    for (const char *at = line->start + strspn(line->start, " "); at < line->end; at++) {
        quoted ^= *at == '"';
        if (quoted)
            continue;
        found->semicolon |= *at == ';';
        found->tab |= *at == '\t';
        found->inner_space |= *at == ' ' && at + 1 < line->end && at[1] != ' ';
        if (*at != ',')
            continue;
        gboolean is_between_digits =
            at > line->start && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]);
        found->comma = TRUE;
        found->separating_comma |= !is_between_digits;
    }
}

static int count_numbers(const char *text, char separator)
{
    const int max_lines = 200;
    const int max_cells = 100000;
    g_autoptr(GString) cell = g_string_new(NULL);
    int cells = 0;
    int numbers = 0;
    for (NadirLine line = {.rest = text}; line.number < max_lines && nadir_line_next(&line);) {
        const char *cursor = line.start;
        for (; cells < max_cells && nadir_cell_next(&line, separator, &cursor, cell); cells++) {
            double value;
            if (nadir_cell_parse(cell->str, &value) == NADIR_TOKEN_NUMBER)
                numbers++;
        }
    }
    return numbers;
}

/* Where every row has text, that may hold any punctuation. */
static char find_separator_of_most_numbers(const char *text)
{
    char best = ';';
    int most_numbers = 0;
    for (const char *separator = ";\t, "; *separator != '\0'; separator++) {
        int numbers = count_numbers(text, *separator);
        if (numbers > most_numbers) {
            most_numbers = numbers;
            best = *separator;
        }
    }
    return best;
}

char nadir_cells_find_separator(const char *text)
{
    Separators found = {0};
    gboolean has_numeric_line = FALSE;
    for (NadirLine line = {.rest = text}; nadir_line_next(&line);) {
        if (nadir_line_looks_numeric(&line)) {
            count_separators(&line, &found);
            has_numeric_line = TRUE;
        }
    }
    if (!has_numeric_line)
        return find_separator_of_most_numbers(text);
    if (found.semicolon)
        return ';';
    if (found.separating_comma)
        return ',';
    if (found.tab)
        return '\t';
    if (found.inner_space)
        return ' ';
    return found.comma ? ',' : ';';
}

/* Returns the place after the closing quote. Two quotes stand for one. */
static const char *read_quoted(const char *at, const char *end, GString *cell)
{
    for (at++; at < end; at++) {
        if (*at == '"') {
            at++;
            if (at == end || *at != '"')
                break;
        }
        g_string_append_c(cell, g_ascii_isspace(*at) ? ' ' : *at);
    }
    return at;
}

static gboolean is_separator(char character, char separator)
{
    return separator == ' ' ? is_blank(character) : character == separator;
}

gboolean nadir_cell_next(const NadirLine *line, char separator, const char **cursor, GString *cell)
{
    const char *at = *cursor;
    const char *end = line->end;
    if (at == NULL)
        return FALSE;
    while (at < end && is_blank(*at) && (*at != separator || separator == ' '))
        at++;
    if (at == end && separator == ' ')
        return FALSE;

    g_string_truncate(cell, 0);
    if (at < end && *at == '"')
        at = read_quoted(at, end, cell);
    for (; at < end && !is_separator(*at, separator); at++)
        g_string_append_c(cell, *at);
    g_string_truncate(cell, strlen(g_strstrip(cell->str)));
    *cursor = at < end ? at + 1 : NULL;
    return TRUE;
}

NadirToken nadir_cell_parse(const char *cell, double *value)
{
    static const char *const gaps[] = {"NaN", "-NaN", "NA", "N/A", "#N/A"};
    *value = NAN;
    if (*cell == '\0')
        return NADIR_TOKEN_EMPTY;

    gboolean negative = g_str_has_prefix(cell, MINUS);
    const char *digits = negative ? cell + strlen(MINUS) : cell;
    char text[128];
    if (strlen(digits) < sizeof text) {
        g_strlcpy(text, digits, sizeof text);
        double number = nadir_number_parse(g_strdelimit(text, ",", '.'));
        if (isfinite(number)) {
            *value = negative ? -number : number;
            return NADIR_TOKEN_NUMBER;
        }
    }
    for (guint i = 0; i < G_N_ELEMENTS(gaps); i++)
        if (g_ascii_strcasecmp(cell, gaps[i]) == 0)
            return NADIR_TOKEN_MISSING;
    return spreadsheet_error_length(cell) == strlen(cell) ? NADIR_TOKEN_MISSING : NADIR_TOKEN_TEXT;
}

GPtrArray *nadir_line_split(const NadirLine *line, char separator)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new(NULL);
    const char *cursor = line->start;
    while (cells->len <= NADIR_MAX_COLUMNS && nadir_cell_next(line, separator, &cursor, cell))
        g_ptr_array_add(cells, g_strdup(cell->str));
    return cells;
}

const char *nadir_cell_unescape(const char *cell)
{
    gboolean is_escaped = cell[0] == '\'' && cell[1] != '\0' && strchr("=+-@", cell[1]) != NULL;
    return is_escaped ? cell + 1 : cell;
}

gboolean nadir_text_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}
