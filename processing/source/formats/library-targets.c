/* The table of targets that Nadir writes, with a row for each and a column band_N for each band. */
#include "base/error.h"
#include "base/number.h"
#include "source/formats/library-private.h"
#include "source/formats/scene.h"
#include "source/formats/table-cells.h"

#include <math.h>

static GPtrArray *read_cells(const NadirLine *line, char separator)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (const char *cursor = line->start; nadir_cell_next(line, separator, &cursor, cell);)
        g_ptr_array_add(cells, g_strdup(cell->str));
    return cells;
}

/* From 1, or 0 for a column of something else. */
static int band_of(const char *heading)
{
    const double number =
        g_str_has_prefix(heading, "band_") ? nadir_number_parse(heading + strlen("band_")) : 0;
    return number >= 1 && number <= NADIR_MAX_BANDS ? (int)number : 0;
}

gboolean nadir_library_is_of_targets(const char *text)
{
    return g_regex_match_simple("\\A\"?target\"?([,;\\t])[^\\r\\n]*\\1\"?band_\\d", text,
                                G_REGEX_RAW, 0);
}

gboolean nadir_library_read_targets(NadirLibraryReader *reader, const char *text, const char *path,
                                    GError **error)
{
    const int max_rows = 1000;
    const char separator = *strpbrk(text, ",;\t");
    NadirLine line = {.rest = text};
    nadir_line_next(&line);
    g_autoptr(GPtrArray) headings = read_cells(&line, separator);
    int band_count = 0;
    for (guint i = 0; i < headings->len; i++)
        band_count = MAX(band_count, band_of(headings->pdata[i]));
    while (nadir_line_next(&line)) {
        g_autoptr(GPtrArray) cells = read_cells(&line, separator);
        if (cells->len != headings->len || line.number > max_rows)
            return nadir_fail_file(error, path, _("Line %d does not fit a table of targets."),
                                   line.number);
        double *values = nadir_arena_alloc(reader->arena, double, band_count);
        for (int band = 0; band < band_count; band++)
            values[band] = NAN;
        const char *name =
            nadir_arena_printf(reader->arena, "target %s", (const char *)cells->pdata[0]);
        for (guint i = 0; i < cells->len; i++) {
            const char *cell = cells->pdata[i];
            const int band = band_of(headings->pdata[i]);
            if (band > 0 && nadir_cell_parse(cell, &values[band - 1]) == NADIR_TOKEN_TEXT)
                return nadir_fail_file(error, path, _("Line %d does not fit a table of targets."),
                                       line.number);
            if (g_str_equal(headings->pdata[i], "name") && *cell != '\0')
                name =
                    cell + (cell[0] == '\'' && cell[1] != '\0' && strchr("=+-@", cell[1]) != NULL);
        }
        const guint before = reader->spectra->len;
        nadir_library_add(reader, name, NULL, values, band_count, 1);
        if (reader->spectra->len > before)
            g_array_index(reader->spectra, NadirSpectrum, before).is_by_number = TRUE;
    }
    return TRUE;
}
