/* Spectra in text files: those of USGS, of ASTER and ECOSTRESS, and of field spectrometers. Plain
 * tables are passed on. */
#include "base/error.h"
#include "base/number.h"
#include "source/formats/library-private.h"
#include "source/formats/table-cells.h"
#include "source/formats/table.h"
#include "source/formats/wavelengths.h"
#include "source/location.h"

#include "base/path.h"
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

/* Blanks the text up to the end of the line in which `last` lies. Lines keep their numbers. */
static void blank_header(char *text, const char *last)
{
    const char *end = last + strcspn(last, "\r\n");
    for (char *at = text; at < end; at++)
        if (*at != '\r' && *at != '\n')
            *at = ' ';
}

/* Parses the numbers below the line in which `last` lies. */
static const NadirTable *parse_below(NadirArena *arena, char *text, const char *last, int columns,
                                     const char *path, GError **error)
{
    blank_header(text, last);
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

/* A field spectrometer's file holds one spectrum, which is named after the file. */
static gboolean add_measurement(NadirLibraryReader *reader, const NadirTable *table,
                                int wavelength_column, double *values, double scale,
                                const char *path, GError **error)
{
    double *wavelengths = nadir_table_copy_column(reader->arena, table, wavelength_column);
    if (!nadir_library_convert_wavelengths(wavelengths, table->row_count, NULL, path, error))
        return FALSE;
    nadir_library_add(reader, nadir_path_title(reader->arena, path), wavelengths, values,
                      table->row_count, scale);
    return TRUE;
}

/* The first column whose name matches, or -1. */
static int find_column(const NadirTable *table, const char *pattern)
{
    for (int i = 0; table->names != NULL && i < table->column_count; i++)
        if (nadir_text_matches(pattern, table->names[i]))
            return i;
    return -1;
}

/* Spectral Evolution's .sed files may have the white reference and the target beside their ratio,
 * or in its place. */
static gboolean read_sed(NadirLibraryReader *reader, NadirArena *scratch, char *text,
                         const char *path, GError **error)
{
    blank_header(text, strstr(text, "\nData:") + 1);
    const NadirTable *table = nadir_table_parse(scratch, text, path, NADIR_TABLE_GAPS, error);
    if (table == NULL)
        return FALSE;
    const int wavelength = find_column(table, "^wvl");
    const int reflectance = find_column(table, "^reflect|^tgt\\.?/ref");
    const int reference = find_column(table, "\\(ref\\.?\\)");
    const int target = find_column(table, "\\(target\\)");
    if (wavelength >= 0 && reflectance >= 0) {
        const double scale = nadir_library_is_in_percent(table->names[reflectance]) ? 100 : 1;
        return add_measurement(reader, table, wavelength,
                               nadir_table_copy_column(reader->arena, table, reflectance), scale,
                               path, error);
    }
    if (wavelength < 0 || reference < 0 || target < 0)
        return nadir_library_read_columns(reader, table, path, error);
    double *values = nadir_table_copy_column(reader->arena, table, target);
    const double *white = nadir_table_copy_column(scratch, table, reference);
    for (int i = 0; i < table->row_count; i++)
        values[i] /= white[i];
    return add_measurement(reader, table, wavelength, values, 1, path, error);
}

/* Spectra Vista's .sig files have the wavelength, the white reference, the target, and the
 * reflectance in percent. */
static gboolean read_sig(NadirLibraryReader *reader, NadirArena *scratch, char *text,
                         const char *path, GError **error)
{
    const NadirTable *table =
        parse_below(scratch, text, strstr(text, "\ndata=") + 1, 4, path, error);
    return table != NULL &&
           add_measurement(reader, table, 0, nadir_table_copy_column(reader->arena, table, 3), 100,
                           path, error);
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
    if (strstr(text, "\nData:") != NULL && strstr(text, "Wvl\t") != NULL)
        return read_sed(reader, scratch, text, path, error);
    if (strstr(text, "\ndata=") != NULL &&
        (strstr(text, "SIG Data") != NULL || nadir_path_has_extension(path, "sig")))
        return read_sig(reader, scratch, text, path, error);
    /* Ocean Optics closes its table with a line of text. */
    char *footer = strstr(text, ">>>>>End");
    if (footer != NULL)
        *footer = '\0';
    if (nadir_library_is_of_rows(text))
        return nadir_library_read_rows(reader, text, path, error);
    const NadirTable *table = nadir_table_parse(scratch, text, path, NADIR_TABLE_GAPS, error);
    return table != NULL && nadir_library_read_columns(reader, table, path, error);
}
