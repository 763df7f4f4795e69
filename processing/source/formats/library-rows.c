/* Tables with a row for each spectrum, under a heading of wavelengths or of band numbers. Other
 * columns describe the spectra, and one of them names them. */
#include "base/error.h"
#include "base/path.h"
#include "source/formats/library-private.h"
#include "source/formats/table-cells.h"

#include <math.h>

enum {
    MAX_TITLE_LINES = 100,
    MIN_BANDS = 3,
    MIN_BANDS_WITHOUT_NAMES = 5,
};

typedef struct {
    NadirLine line;
    char separator;
    GPtrArray *cells;
    int first, end;  /* the columns of values */
    double *numbers; /* for each cell, the number in it, or NaN */
    gboolean has_wavelengths;
} Heading;

static void clear_heading(Heading *heading)
{
    g_clear_pointer(&heading->cells, g_ptr_array_unref);
    g_clear_pointer(&heading->numbers, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heading, clear_heading)

/* Headings such as 550, X550.5 from R, wl_550, 0.55 µm and B3. */
static GRegex *new_number_pattern(void)
{
    return g_regex_new("^(?:(?:x|r|b|band|w|wl|wvl|nm|ref[a-z]*|wave[a-z]*)[ "
                       "_.]?)?(\\d+(?:[.,]\\d+)?)[ _]?(?:nm|[uµμ]m)?$",
                       G_REGEX_CASELESS, 0, NULL);
}

static double parse_heading_cell(const GRegex *pattern, const char *cell)
{
    g_autoptr(GMatchInfo) match = NULL;
    double number = NAN;
    if (g_regex_match(pattern, cell, 0, &match)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        nadir_cell_parse(digits, &number);
    }
    return number;
}

/* Finds the longest run of numbers, and returns whether they go one way, overlaps aside. */
static gboolean find_value_columns(Heading *heading)
{
    const double *numbers = heading->numbers;
    int start = 0;
    for (int i = 0; i < (int)heading->cells->len; i++) {
        if (isnan(numbers[i])) {
            start = i + 1;
        } else if (i + 1 - start > heading->end - heading->first) {
            heading->first = start;
            heading->end = i + 1;
        }
    }
    const int count = heading->end - heading->first;
    int rises = 0;
    int falls = 0;
    for (int i = heading->first; i < heading->end; i++) {
        heading->has_wavelengths |= numbers[i] != floor(numbers[i]);
        if (i > heading->first && numbers[i] > numbers[i - 1])
            rises++;
        if (i > heading->first && numbers[i] < numbers[i - 1])
            falls++;
    }
    heading->has_wavelengths |= numbers[heading->first] >= 200;
    return count >= MIN_BANDS && MAX(rises, falls) >= 0.9 * (count - 1);
}

/* A table of columns may have numbers as names too, such as years. Its next row then begins with a
 * wavelength or a band. */
static gboolean is_followed_by_spectrum(const Heading *heading)
{
    NadirLine line = heading->line;
    if (!nadir_line_next(&line))
        return FALSE;
    g_autoptr(GPtrArray) cells = nadir_line_split(&line, heading->separator);
    const char *corner = heading->cells->pdata[0];
    double first, last;
    if ((int)cells->len < heading->end ||
        nadir_cell_parse(cells->pdata[heading->end - 1], &last) == NADIR_TOKEN_TEXT ||
        nadir_text_matches(NADIR_BAND_HEADING, corner))
        return FALSE;
    if (nadir_cell_parse(cells->pdata[0], &first) == NADIR_TOKEN_TEXT)
        return heading->first > 0;
    if (heading->end - heading->first < MIN_BANDS_WITHOUT_NAMES ||
        heading->numbers[heading->first] < 200 ||
        nadir_text_matches(NADIR_WAVELENGTH_HEADING, corner))
        return FALSE;
    return first < 200 || nadir_text_matches("id$|^(sample|plot|name|no)", corner);
}

static gboolean find_heading(const char *text, Heading *heading)
{
    g_autoptr(GRegex) pattern = new_number_pattern();
    const char separator = nadir_cells_find_separator(text);
    for (NadirLine line = {.rest = text};
         nadir_line_next(&line) && line.number <= MAX_TITLE_LINES;) {
        clear_heading(heading);
        *heading = (Heading){
            .line = line, .separator = separator, .cells = nadir_line_split(&line, separator)};
        heading->numbers = g_new0(double, heading->cells->len + 1);
        for (guint i = 0; i < heading->cells->len; i++)
            heading->numbers[i] = parse_heading_cell(pattern, heading->cells->pdata[i]);
        if (find_value_columns(heading))
            return is_followed_by_spectrum(heading);
        /* Only a title may come before the heading. */
        if (heading->end - heading->first >= MIN_BANDS || nadir_line_looks_numeric(&line))
            return FALSE;
    }
    return FALSE;
}

gboolean nadir_library_is_of_rows(const char *text)
{
    g_auto(Heading) heading = {0};
    return find_heading(text, &heading);
}

/* The column that is called like a name, or else the first of text, or else the first of all. -1 if
 * there are only values. */
static int find_name_column(const Heading *heading, const GPtrArray *first_row)
{
    const int count = (int)MIN(heading->cells->len, first_row->len);
    for (int i = 0; i < count; i++)
        if (nadir_text_matches("^(name|label|material|nombre)$", heading->cells->pdata[i]))
            return i;
    for (int i = 0; i < heading->first && i < count; i++) {
        double value;
        if (nadir_cell_parse(first_row->pdata[i], &value) == NADIR_TOKEN_TEXT)
            return i;
    }
    return heading->first > 0 ? 0 : -1;
}

/* In a table without a heading, a rising spectrum looks like wavelengths in micrometres. */
static gboolean check_heading(const Heading *heading, const char *path, GError **error)
{
    const double first = heading->numbers[heading->first];
    const double last = heading->numbers[heading->end - 1];
    const char *corner = heading->cells->pdata[0];
    gboolean is_labelled =
        *corner == '\0' || nadir_text_matches(NADIR_WAVELENGTH_HEADING
                                              "|name|id$|sample|class|label|spectr|material|%",
                                              corner);
    gboolean has_unit = nadir_text_matches("[a-z]", heading->cells->pdata[heading->first]);
    if (is_labelled || has_unit || MIN(first, last) >= 200 || !heading->has_wavelengths)
        return TRUE;
    return nadir_fail_file(error, path,
                           _("The table is ambiguous: line %d may be wavelengths or a spectrum. "
                             "Begin it with “wavelength”."),
                           heading->line.number);
}

static double *read_values(NadirArena *arena, const Heading *heading, const GPtrArray *cells,
                           int line, const char *path, GError **error)
{
    const char *last = cells->len > 0 ? cells->pdata[cells->len - 1] : "";
    if ((int)cells->len < heading->end || (cells->len > heading->cells->len && *last != '\0')) {
        nadir_set_file_error(error, path,
                             _("The table is ragged: its rows differ in length, with %d in line %d "
                               "and %d in line %d."),
                             (int)heading->cells->len, heading->line.number, (int)cells->len, line);
        return NULL;
    }
    double *values = nadir_arena_alloc(arena, double, heading->end - heading->first);
    for (int i = heading->first; i < heading->end; i++) {
        if (nadir_cell_parse(cells->pdata[i], &values[i - heading->first]) == NADIR_TOKEN_TEXT) {
            nadir_set_file_error(error, path, _("In line %d, “%.60s” is not a number."), line,
                                 (const char *)cells->pdata[i]);
            return NULL;
        }
    }
    return values;
}

gboolean nadir_library_read_rows(NadirLibraryReader *reader, const char *text, const char *path,
                                 GError **error)
{
    g_auto(Heading) heading = {0};
    if (!find_heading(text, &heading))
        return nadir_fail_file(error, path, _("It holds no spectra."));
    if (!check_heading(&heading, path, error))
        return FALSE;
    const int count = heading.end - heading.first;
    const char *corner = heading.cells->pdata[0];
    double *wavelengths = NULL;
    if (heading.has_wavelengths) {
        wavelengths = nadir_arena_copy(reader->arena, heading.numbers + heading.first,
                                       count * sizeof(double));
        const char *unit = nadir_text_matches(NADIR_WAVELENGTH_HEADING, corner) ? corner : NULL;
        if (!nadir_library_convert_wavelengths(wavelengths, count, unit, path, error))
            return FALSE;
    }
    g_autofree char *title = g_strndup(text, heading.line.start - text);
    const gboolean is_in_percent =
        nadir_text_matches(NADIR_PERCENT_TITLE, title) || nadir_library_is_in_percent(corner);

    int name_column = -1;
    NadirLine line = heading.line;
    for (int row = 1; nadir_line_next(&line); row++) {
        if ((gint64)row * count > NADIR_MAX_CELLS)
            return nadir_fail_file(error, path,
                                   _("The table is beyond the limit of %d columns or %d cells."),
                                   NADIR_MAX_COLUMNS, NADIR_MAX_CELLS);
        g_autoptr(GPtrArray) cells = nadir_line_split(&line, heading.separator);
        double *values = read_values(reader->arena, &heading, cells, line.number, path, error);
        if (values == NULL)
            return FALSE;
        if (row == 1)
            name_column = find_name_column(&heading, cells);
        g_autofree char *numbered =
            g_strdup_printf("%s %d", nadir_path_title(reader->arena, path), row);
        const char *name = numbered;
        if (name_column >= 0 && name_column < (int)cells->len)
            name = nadir_cell_unescape(cells->pdata[name_column]);
        if (g_ascii_strncasecmp(name, "fwhm", 4) != 0)
            nadir_library_add(reader, name, wavelengths, values, count,
                              is_in_percent || nadir_library_is_in_percent(name) ? 100 : 1);
    }
    return TRUE;
}
