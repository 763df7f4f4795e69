#include "base/error.h"
#include "source/formats/envi-data.h"
#include "source/formats/library-private.h"
#include "source/formats/mtl.h"
#include "source/formats/raster.h"
#include "source/formats/table-cells.h"
#include "source/formats/wavelengths.h"
#include "source/location.h"

enum {
    MAX_VALUES = 32000000, /* of one ENVI library */
    MAX_FILES = 50000,     /* in a folder and those below it */
    MAX_DEPTH = 3,
    FILES_SAMPLED = 8,
};

static const char text_extensions[] = "txt|csv|tsv|asc";
static const char spectrometer_extensions[] = "sed|sig|asd";

/* Drops the spaces at both ends, and all but one of each run of them. */
static GString *collapse_spaces(const char *text)
{
    GString *collapsed = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at++)
        if (*at != ' ' || (at[1] != ' ' && at[1] != '\0' && collapsed->len > 0))
            g_string_append_c(collapsed, *at);
    return collapsed;
}

void nadir_library_add(NadirLibraryReader *reader, const char *name, const double *wavelengths_nm,
                       double *values, int count, double scale)
{
    gboolean has_values = FALSE;
    for (int i = 0; i < count; i++) {
        /* USGS marks a gap with −1.23e34, and that survives into other formats. */
        if (fabs(values[i]) < 1e30) {
            values[i] /= scale;
            has_values = TRUE;
        } else {
            values[i] = NAN;
        }
    }
    if (!has_values)
        return;
    g_autoptr(GString) title = collapse_spaces(name);
    if (title->len == 0)
        g_string_printf(title, "%u", reader->spectra->len + 1);
    NadirSpectrum spectrum = {.name = nadir_arena_string(reader->arena, title->str),
                              .count = count,
                              .wavelengths_nm = wavelengths_nm,
                              .values = values};
    g_array_append_val(reader->spectra, spectrum);
}

gboolean nadir_library_is_auxiliary(const char *title)
{
    static const char *const starts[] = {"Wavelengths ",        "Wavenumber ", "Resolution ",
                                         "Bandpass ",           "errors ",     "error bars",
                                         "Data value = channel"};
    for (guint i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_ascii_strncasecmp(title, starts[i], strlen(starts[i])) == 0)
            return TRUE;
    return FALSE;
}

gboolean nadir_library_is_in_percent(const char *heading)
{
    return nadir_text_matches(
        "[([] ?(%|per ?cent)|(?<![\\d ]) *(%|(?<![a-z])(percent|pct))\\W*$|^%", heading);
}

gboolean nadir_library_convert_wavelengths(double *wavelengths, int count, const char *unit,
                                           const char *path, GError **error)
{
    if (nadir_wavelengths_convert(wavelengths, NULL, count, unit))
        return TRUE;
    return nadir_fail_file(error, path, _("One of its wavelengths is missing or negative."));
}

static gboolean read_envi(NadirLibraryReader *reader, const NadirEnviHeader *header,
                          const char *path, GError **error)
{
    NadirRawLayout layout;
    if (!nadir_envi_is_library(header) && !nadir_path_has_extension(path, "sli"))
        return nadir_fail_file(error, path, _("This is a scene, not a spectral library."));
    if (!nadir_envi_open_data(header, path, &layout, error))
        return FALSE;
    if ((gint64)layout.width * layout.height > MAX_VALUES)
        return nadir_fail_file(error, path, _("The library has more than the limit of %d values."),
                               MAX_VALUES);
    g_ptr_array_add(reader->files, g_strdup(header->path));
    g_ptr_array_add(reader->files, g_strdup(layout.file->address));

    double *wavelengths = nadir_envi_numbers(header, "wavelength", layout.width, reader->notes);
    if (wavelengths != NULL &&
        !nadir_wavelengths_convert(wavelengths, NULL, layout.width,
                                   nadir_envi_text(header, "wavelength units")))
        wavelengths = NULL;
    int name_count;
    const char *const *names = nadir_envi_list(header, "spectra names", &name_count);
    if (name_count != 0 && name_count != layout.height)
        return nadir_fail_file(error, header->path,
                               _("It names %d spectra but holds %d. A name must have no comma."),
                               name_count, layout.height);

    double scale = nadir_envi_number(header, "reflectance scale factor", 1);
    size_t value_count = (size_t)layout.width * layout.height;
    double *all_values = nadir_arena_alloc(reader->arena, double, value_count);
    for (int y = 0; y < layout.height; y++) {
        double *values = all_values + (size_t)y * layout.width;
        const char *name = name_count > 0 ? names[y] : "";
        if (!nadir_raw_read_row(&layout, y, values, error))
            return FALSE;
        if (!nadir_library_is_auxiliary(name))
            nadir_library_add(reader, name, wavelengths, values, layout.width,
                              scale > 0 ? scale : 1);
    }
    return TRUE;
}

static gboolean read_file(NadirLibraryReader *reader, const char *path, GError **error)
{
    if (nadir_path_has_extension(path, "asd"))
        return nadir_library_read_asd(reader, path, error);
    g_autofree char *header_path = nadir_envi_find_header(path);
    if (header_path == NULL && nadir_path_has_extension(path, "sli"))
        return nadir_fail_file(error, path,
                               _("Its header is missing. That has the same name, with "
                                 "the extension .hdr."));
    if (header_path == NULL)
        return nadir_library_read_text(reader, path, error);
    const NadirEnviHeader *header = nadir_envi_header_load(reader->arena, header_path, error);
    return header != NULL && read_envi(reader, header, path, error);
}

/* Counts the entries off `*remaining`, and returns FALSE if there are more than that. */
static gboolean list_candidates(const char *folder, int depth, int *remaining, GPtrArray *found)
{
    g_autoptr(GPtrArray) paths = nadir_location_list(folder);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (*remaining == 0)
            return FALSE;
        (*remaining)--;
        if (nadir_path_has_extension(path, text_extensions) ||
            nadir_path_has_extension(path, spectrometer_extensions) ||
            nadir_path_has_extension(path, "hdr")) {
            if (!g_str_has_suffix(path, ".ancillary.txt"))
                g_ptr_array_add(found, g_strdup(path));
        } else if (depth < MAX_DEPTH && !g_str_has_suffix(path, "/errorbars") &&
                   nadir_location_is_folder(path) &&
                   !list_candidates(path, depth + 1, remaining, found)) {
            return FALSE;
        }
    }
    return TRUE;
}

/* Downloads come with read-me files and the like, so one that cannot be read is only noted. */
static gboolean read_folder(NadirLibraryReader *reader, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    int remaining = MAX_FILES;
    if (!list_candidates(folder, 0, &remaining, paths))
        return nadir_fail_file(error, folder, _("It holds more than the limit of %d files."),
                               MAX_FILES);
    g_autoptr(GError) first = NULL;
    int failures = 0;
    for (guint i = 0; i < paths->len; i++)
        if (!read_file(reader, paths->pdata[i], first == NULL ? &first : NULL))
            failures++;
    if (first != NULL && reader->spectra->len == 0) {
        g_propagate_error(error, g_steal_pointer(&first));
        return FALSE;
    }
    if (first != NULL)
        g_ptr_array_add(reader->notes, g_strdup_printf(_("Files left out of the library: %d. %s"),
                                                       failures, first->message));
    return TRUE;
}

const NadirLibrary *nadir_library_load(NadirArena *arena, const char *path, GError **error)
{
    g_autoptr(GHashTable) channels =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    GArray *spectra = g_array_new(FALSE, FALSE, sizeof(NadirSpectrum));
    NadirLibraryReader reader = {
        .arena = arena,
        .spectra = nadir_arena_keep(arena, spectra, (GDestroyNotify)g_array_unref),
        .files = nadir_arena_string_list(arena),
        .notes = nadir_arena_string_list(arena),
        .channels = channels};
    gboolean is_read = nadir_location_is_folder(path) ? read_folder(&reader, path, error)
                                                      : read_file(&reader, path, error);
    if (!is_read)
        return NULL;
    if (reader.spectra->len == 0) {
        nadir_set_file_error(error, path, _("It holds no spectra."));
        return NULL;
    }
    NadirLibrary library = {.spectra = &g_array_index(spectra, NadirSpectrum, 0),
                            .count = (int)spectra->len,
                            .files = reader.files,
                            .notes = reader.notes};
    return nadir_arena_copy(arena, &library, sizeof library);
}

static gboolean has_wavelength_column(const char *path, const char *text)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirTable *table = nadir_table_parse(arena, text, path, NADIR_TABLE_GAPS, NULL);
    return table != NULL && table->names != NULL &&
           nadir_text_matches(NADIR_WAVELENGTH_HEADING, table->names[0]);
}

typedef enum {
    UNRELATED,
    LIBRARY,
    SCENE
} FileKind;

static FileKind identify_file(const char *path)
{
    g_autofree char *header_path = nadir_envi_find_header(path);
    if (nadir_path_has_extension(path, "sli") ||
        nadir_path_has_extension(path, spectrometer_extensions))
        return LIBRARY;
    if (nadir_mtl_is_named(path) || (nadir_raster_is_named(path) && header_path == NULL))
        return SCENE;
    if (header_path != NULL) {
        g_autoptr(NadirArena) arena = nadir_arena_new();
        const NadirEnviHeader *header = nadir_envi_header_load(arena, header_path, NULL);
        return header != NULL && nadir_envi_is_library(header) ? LIBRARY : SCENE;
    }
    if (nadir_path_has_extension(path, "csv|tsv"))
        return LIBRARY;
    if (!nadir_path_has_extension(path, text_extensions))
        return UNRELATED;
    g_autofree char *text = nadir_location_load_text(path, NULL);
    /* Landsat's metadata, and ESRI's ASCII grids */
    if (text == NULL || strstr(text, "END_GROUP") != NULL ||
        g_ascii_strncasecmp(text, "ncols", 5) == 0)
        return UNRELATED;
    for (NadirLine line = {.rest = text}; nadir_line_next(&line);)
        if (nadir_line_looks_numeric(&line))
            return LIBRARY;
    return nadir_library_is_of_rows(text) || has_wavelength_column(path, text) ? LIBRARY
                                                                               : UNRELATED;
}

static gboolean is_part_of_scene(const char *path)
{
    if (g_str_has_suffix(path, "/GRANULE"))
        return TRUE;
    gboolean may_be_raster = nadir_raster_is_named(path) || nadir_path_has_extension(path, "hdr");
    return may_be_raster && identify_file(path) == SCENE;
}

gboolean nadir_library_is_at(const char *path)
{
    if (!nadir_location_is_folder(path))
        return identify_file(path) == LIBRARY;

    /* A scene's folder may hold tables too. */
    g_autoptr(GPtrArray) entries = nadir_location_list(path);
    for (guint i = 0; i < entries->len; i++)
        if (is_part_of_scene(entries->pdata[i]))
            return FALSE;

    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    int remaining = MAX_FILES / 100;
    list_candidates(path, 0, &remaining, paths);
    gboolean any = FALSE;
    for (guint i = 0; i < MIN(paths->len, FILES_SAMPLED); i++) {
        FileKind kind = identify_file(paths->pdata[i]);
        if (kind == SCENE)
            return FALSE;
        any |= kind == LIBRARY;
    }
    return any;
}
