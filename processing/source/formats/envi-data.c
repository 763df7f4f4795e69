#include "source/formats/envi-data.h"

#include "base/error.h"
#include "raster/grid.h"
#include "source/location.h"

/* Files that lie beside a cube under its name, and are never its pixels. */
static const char companions[] =
    "hdr|xml|aux|sta|ovr|enp|prj|roi|txt|csv|json|png|jpg|jpeg|tif|tiff|pdf|zip|gz|tar|tgz";

/* The length of a path without its last extension. */
static int stem_length(const char *path)
{
    const char *dot = strrchr(path, '.');
    return (int)(dot != NULL && strchr(dot, '/') == NULL ? (size_t)(dot - path) : strlen(path));
}

char *nadir_envi_find_header(const char *path)
{
    static const char *const extensions[] = {"hdr", "HDR", "Hdr"};
    if (nadir_path_has_extension(path, "hdr"))
        return g_strdup(path);
    for (guint i = 0; i < 2 * G_N_ELEMENTS(extensions); i++) {
        gboolean replaces = i >= G_N_ELEMENTS(extensions);
        g_autofree char *header =
            g_strdup_printf("%.*s.%s", replaces ? stem_length(path) : (int)strlen(path), path,
                            extensions[i % G_N_ELEMENTS(extensions)]);
        if (!(replaces && nadir_path_has_extension(path, companions)) &&
            nadir_location_is_file(header))
            return g_steal_pointer(&header);
    }
    return NULL;
}

/* 0 if the file cannot be the header's data. */
static int score_candidate(const char *header_name, const char *path, guint64 needed)
{
    g_autofree char *name = g_path_get_basename(path);
    int stem = stem_length(header_name);
    if (strncmp(name, header_name, stem) != 0 || nadir_path_has_extension(name, "hdr"))
        return 0;
    g_autofree char *own_header = nadir_envi_find_header(path);
    g_autofree char *own_name = own_header != NULL ? g_path_get_basename(own_header) : NULL;
    NadirLocationInfo info = nadir_location_query(path);
    if (g_strcmp0(own_name, header_name) != 0 || info.type != NADIR_LOCATION_FILE)
        return 0;
    gboolean is_usual =
        name[stem] == '\0' || nadir_path_has_extension(name, "img|dat|bsq|bil|bip|raw|bin|sli");
    /* The right size counts for more than a usual extension. */
    int score = 1;
    if (is_usual)
        score += 1;
    if ((guint64)info.size == needed)
        score += 2;
    return score;
}

static char *find_data(const char *header, guint64 needed, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(header);
    g_autofree char *name = g_path_get_basename(header);
    g_autoptr(GPtrArray) paths = nadir_location_list(folder);
    const char *best = NULL;
    const char *tied = NULL;
    int best_score = 1;
    for (guint i = 0; i < paths->len; i++) {
        int score = score_candidate(name, paths->pdata[i], needed);
        if (score < best_score)
            continue;
        tied = score == best_score ? best : NULL;
        best = paths->pdata[i];
        best_score = score;
    }
    if (best == NULL) {
        nadir_set_file_error(
            error, header,
            _("Its data file is missing. That has the same name, with an extension "
              "such as .img or with none."));
    } else if (tied != NULL) {
        g_autofree char *first = g_filename_display_basename(tied);
        g_autofree char *second = g_filename_display_basename(best);
        nadir_set_file_error(error, header,
                             _("Both %s and %s could be its data. Open the one that is meant."),
                             first, second);
    }
    return tied == NULL ? g_strdup(best) : NULL;
}

/* `fallback` is NaN for a key that must be there. */
static gboolean read_integer(const NadirEnviHeader *header, const char *key, double fallback,
                             gint64 least, gint64 most, gint64 *value, GError **error)
{
    double number = nadir_envi_number(header, key, fallback);
    if (number >= (double)least && number <= (double)most && number == floor(number)) {
        *value = (gint64)number;
        return TRUE;
    }
    if (nadir_envi_text(header, key) == NULL)
        return nadir_fail_file(error, header->path, _("The header does not give “%s”."), key);
    return nadir_fail_file(error, header->path,
                           _("“%s” is %.40s, but must be a whole number within the limits of %lld "
                             "and %lld."),
                           key, nadir_envi_text(header, key), (long long)least, (long long)most);
}

static gboolean read_type(const NadirEnviHeader *header, NadirRawLayout *layout, GError **error)
{
    static const struct {
        int code;
        NadirSampleType type;
    } types[] = {{1, NADIR_UINT8},   {2, NADIR_INT16},   {3, NADIR_INT32},
                 {4, NADIR_FLOAT32}, {5, NADIR_FLOAT64}, {12, NADIR_UINT16},
                 {13, NADIR_UINT32}, {14, NADIR_INT64},  {15, NADIR_UINT64}};
    gint64 code, order;
    if (!read_integer(header, "data type", NAN, 1, 15, &code, error) ||
        !read_integer(header, "byte order", 0, 0, 1, &order, error))
        return FALSE;
    layout->is_swapped = (order == 1) != (G_BYTE_ORDER == G_BIG_ENDIAN);
    layout->nodata = (NadirNodata){.value = nadir_envi_number(header, "data ignore value", NAN)};
    for (guint i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].code == code) {
            layout->encoding = nadir_nodata_settle(&layout->nodata, types[i].type);
            return TRUE;
        }
    }
    return nadir_fail_file(
        error, header->path,
        _("Its samples (data type %d) are of a kind that cannot be read, such as complex numbers."),
        (int)code);
}

static gboolean read_interleave(const NadirEnviHeader *header, NadirRawLayout *layout,
                                GError **error)
{
    static const char *const names[] = {"bsq", "bil", "bip"};
    static const char *const unsupported[] = {"file compression", "major frame offsets",
                                              "minor frame offsets"};
    for (guint i = 0; i < G_N_ELEMENTS(unsupported); i++) {
        const char *value = nadir_envi_text(header, unsupported[i]);
        if (value != NULL && strpbrk(value, "123456789") != NULL)
            return nadir_fail_file(error, header->path,
                                   _("Data with “%s” cannot be read. Save it as plain ENVI."),
                                   unsupported[i]);
    }
    const char *name = nadir_envi_text(header, "interleave");
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        layout->interleave = i;
        if (name == NULL || g_ascii_strncasecmp(name, names[i], 3) == 0)
            return TRUE;
    }
    return nadir_fail_file(error, header->path, _("“interleave” must be bsq, bil or bip."));
}

gboolean nadir_envi_open_data(const NadirEnviHeader *header, const char *path,
                              NadirRawLayout *layout, GError **error)
{
    gint64 width, height, bands;
    if (!read_integer(header, "samples", NAN, 1, NADIR_MAX_SIDE, &width, error) ||
        !read_integer(header, "lines", NAN, 1, NADIR_MAX_SIDE, &height, error) ||
        !read_integer(header, "bands", NAN, 1, NADIR_MAX_BANDS, &bands, error) ||
        !read_integer(header, "header offset", 0, 0, (gint64)1 << 48, &layout->offset, error) ||
        !read_type(header, layout, error) || !read_interleave(header, layout, error))
        return FALSE;
    layout->width = (int)width;
    layout->height = (int)height;
    layout->band_count = (int)bands;

    guint64 needed =
        layout->offset + width * height * bands * nadir_sample_size(layout->encoding.type);
    g_autofree char *data =
        g_str_equal(path, header->path) ? find_data(path, needed, error) : g_strdup(path);
    layout->file = data != NULL ? nadir_location_open(header->arena, data, error) : NULL;
    return layout->file != NULL && nadir_location_check_size(layout->file, needed, error);
}
