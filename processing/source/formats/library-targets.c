/* The table of targets that Nadir writes, with a row for each and a column band_N for each band. */
#include "base/error.h"
#include "base/number.h"
#include "source/formats/library-private.h"
#include "source/formats/scene.h"
#include "source/formats/table-cells.h"

#include <math.h>

/* From 1, or 0 for a column of something else. */
static int band_of(const char *heading)
{
    if (!g_str_has_prefix(heading, "band_"))
        return 0;
    const double number = nadir_number_parse(heading + strlen("band_"));
    return number >= 1 && number <= NADIR_MAX_BANDS ? (int)number : 0;
}

gboolean nadir_library_is_of_targets(const char *text)
{
    return g_regex_match_simple("\\A\"?target\"?([,;\\t])[^\\r\\n]*\\1\"?band_\\d", text,
                                G_REGEX_RAW, 0);
}

/* Returns FALSE if the cells do not fit the headings. */
static gboolean read_target(NadirLibraryReader *reader, const GPtrArray *headings,
                            const GPtrArray *cells, int band_count)
{
    if (cells->len != headings->len)
        return FALSE;
    double *values = nadir_arena_alloc(reader->arena, double, band_count);
    for (int band = 0; band < band_count; band++)
        values[band] = NAN;
    const char *name =
        nadir_arena_printf(reader->arena, "target %s", (const char *)cells->pdata[0]);
    for (guint i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        const int band = band_of(headings->pdata[i]);
        if (band > 0 && nadir_cell_parse(cell, &values[band - 1]) == NADIR_TOKEN_TEXT)
            return FALSE;
        if (g_str_equal(headings->pdata[i], "name") && *cell != '\0')
            name = nadir_cell_unescape(cell);
    }
    const guint index = reader->spectra->len;
    nadir_library_add(reader, name, NULL, values, band_count, 1);
    if (reader->spectra->len > index)
        g_array_index(reader->spectra, NadirSpectrum, index).is_by_number = TRUE;
    return TRUE;
}

gboolean nadir_library_read_targets(NadirLibraryReader *reader, const char *text, const char *path,
                                    GError **error)
{
    const int max_rows = 1000;
    const char separator = *strpbrk(text, ",;\t");
    NadirLine line = {.rest = text};
    nadir_line_next(&line);
    g_autoptr(GPtrArray) headings = nadir_line_split(&line, separator);
    int band_count = 0;
    for (guint i = 0; i < headings->len; i++)
        band_count = MAX(band_count, band_of(headings->pdata[i]));
    while (nadir_line_next(&line)) {
        g_autoptr(GPtrArray) cells = nadir_line_split(&line, separator);
        if (line.number > max_rows || !read_target(reader, headings, cells, band_count))
            return nadir_fail_file(error, path, _("Line %d does not fit a table of targets."),
                                   line.number);
    }
    return TRUE;
}
