/* Spectra in text files: those of USGS, of ASTER and ECOSTRESS, and plain tables. */
#include "base/error.h"
#include "base/number.h"
#include "source/formats/library-private.h"
#include "source/formats/table-cells.h"
#include "source/formats/table.h"
#include "source/formats/wavelengths.h"
#include "source/location.h"

#include <math.h>

/* The rest of the first line that begins with `key`, or NULL. */
static const char *find_field(NadirArena *arena, const char *text, const char *key)
{
    for (NadirLine line = {.rest = text}; nadir_line_next(&line) && line.number < 200;) {
        const char *start = line.start + strspn(line.start, " \t");
        if (g_ascii_strncasecmp(start, key, strlen(key)) == 0) {
            start += strlen(key);
            return g_strstrip(nadir_arena_keep(arena, g_strndup(start, line.end - start), g_free));
        }
    }
    return NULL;
}

/* A record of USGS is a line such as "splib07a Record=13: Title", and then one value to a line. */
static const char *find_usgs_title(NadirArena *arena, const char *text)
{
    g_autofree char *line = g_strndup(text, MIN(strcspn(text, "\r\n"), 200));
    const char *record = strstr(line, " Record=");
    char *colon = record != NULL ? strchr(record, ':') : NULL;
    if (colon == NULL)
        return NULL;
    return nadir_arena_string(arena, g_strstrip(colon + 1));
}

/* Parses the numbers below the line in which `last` lies, and keeps the lines' numbers. */
static const NadirTable *parse_below(NadirArena *arena, char *text, const char *last, int columns,
                                     const char *path, GError **error)
{
    for (char *at = text; at < last + strcspn(last, "\r\n"); at++)
        if (*at != '\r' && *at != '\n')
            *at = ' ';
    const NadirTable *table = nadir_table_parse(arena, text, path, NADIR_TABLE_GAPS, error);
    if (table == NULL || table->column_count == columns)
        return table;
    nadir_set_file_error(error, path, _("Its numbers are in %d columns instead of %d."),
                         table->column_count, columns);
    return NULL;
}

/* Appends the file to `records` if it is one of USGS's lists of wavelengths. */
static void add_channels(NadirLibraryReader *reader, const char *path, GArray *records)
{
    if (strcasestr(strrchr(path, '/'), "wavelength") == NULL)
        return;
    g_autofree char *text = nadir_location_load_text(path, NULL);
    if (text == NULL)
        return;
    const char *title = find_usgs_title(reader->arena, text);
    if (title == NULL || !nadir_text_matches("^wavelength", title))
        return;
    const NadirTable *table = parse_below(reader->arena, text, text, 1, path, NULL);
    if (table == NULL)
        return;
    double *wavelengths = nadir_table_copy_column(reader->arena, table, 0);
    if (!nadir_wavelengths_convert(wavelengths, NULL, table->row_count, NULL))
        return;
    NadirSpectrum record = {
        .name = title, .count = table->row_count, .wavelengths_nm = wavelengths};
    g_array_append_val(records, record);
    g_ptr_array_add(reader->files, g_strdup(path));
}

static const GArray *list_channels(NadirLibraryReader *reader, const char *folder)
{
    GArray *records = g_hash_table_lookup(reader->channels, folder);
    if (records != NULL)
        return records;
    records = g_array_new(FALSE, FALSE, sizeof(NadirSpectrum));
    g_hash_table_insert(reader->channels, g_strdup(folder), records);

    g_autoptr(GPtrArray) paths = nadir_location_list(folder);
    for (guint i = 0; i < paths->len; i++)
        add_channels(reader, paths->pdata[i], records);
    return records;
}

/* USGS keeps one file of wavelengths for each spectrometer, above the folders of spectra. No two
 * have the same number of channels. */
static const double *find_channels(NadirLibraryReader *reader, const char *path, int count)
{
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    for (int level = 0; level < 2; level++) {
        char *folder = g_path_get_dirname(file);
        g_free(file);
        file = folder;
        const GArray *records = list_channels(reader, folder);
        for (guint i = 0; i < records->len; i++)
            if (g_array_index(records, NadirSpectrum, i).count == count)
                return g_array_index(records, NadirSpectrum, i).wavelengths_nm;
    }
    return NULL;
}

static gboolean read_usgs(NadirLibraryReader *reader, NadirArena *scratch, char *text,
                          const char *path, GError **error)
{
    const char *title = find_usgs_title(scratch, text);
    if (nadir_library_is_auxiliary(title))
        return TRUE;
    const NadirTable *table = parse_below(scratch, text, text, 1, path, error);
    if (table == NULL)
        return FALSE;
    const double *wavelengths = find_channels(reader, path, table->row_count);
    if (wavelengths == NULL)
        return nadir_fail_file(error, path,
                               _("Its wavelengths are missing. Put USGS's “Wavelengths” file of %d "
                                 "channels in its folder or in the one above."),
                               table->row_count);
    nadir_library_add(reader, title, wavelengths, nadir_table_copy_column(reader->arena, table, 0),
                      table->row_count, 1);
    return TRUE;
}

static gboolean read_aster(NadirLibraryReader *reader, NadirArena *scratch, char *text,
                           const char *path, GError **error)
{
    const char *name = find_field(scratch, text, "Name:");
    const char *x_unit = find_field(scratch, text, "X Units:");
    const char *y_unit = find_field(scratch, text, "Y Units:");
    double declared_count = nadir_number_parse(find_field(scratch, text, "Number of X Values:"));
    const NadirTable *table =
        parse_below(scratch, text, strcasestr(text, "X Units:"), 2, path, error);
    if (table == NULL)
        return FALSE;
    double *wavelengths = nadir_table_copy_column(reader->arena, table, 0);
    if (!nadir_library_convert_wavelengths(wavelengths, table->row_count, x_unit, path, error))
        return FALSE;

    g_autofree char *file_name = g_filename_display_basename(path);
    if (table->row_count < declared_count)
        g_ptr_array_add(reader->notes,
                        g_strdup_printf(_("%s may be truncated: it has %d of its %.0f values."),
                                        file_name, table->row_count, declared_count));
    const gboolean is_in_percent = y_unit != NULL && nadir_text_matches("percent|%", y_unit);
    nadir_library_add(reader, name, wavelengths, nadir_table_copy_column(reader->arena, table, 1),
                      table->row_count, is_in_percent ? 100 : 1);
    return TRUE;
}

gboolean nadir_library_read_text(NadirLibraryReader *reader, const char *path, GError **error)
{
    g_autofree char *text = nadir_location_load_table(path, error);
    if (text == NULL)
        return FALSE;
    g_ptr_array_add(reader->files, g_strdup(path));
    g_autoptr(NadirArena) scratch = nadir_arena_new();
    if (nadir_library_is_of_targets(text))
        return nadir_library_read_targets(reader, text, path, error);
    if (find_usgs_title(scratch, text) != NULL)
        return read_usgs(reader, scratch, text, path, error);
    if (find_field(scratch, text, "Name:") != NULL && find_field(scratch, text, "X Units:") != NULL)
        return read_aster(reader, scratch, text, path, error);
    if (nadir_library_is_of_rows(text))
        return nadir_library_read_rows(reader, text, path, error);
    const NadirTable *table = nadir_table_parse(scratch, text, path, NADIR_TABLE_GAPS, error);
    return table != NULL && nadir_library_read_columns(reader, table, path, error);
}
