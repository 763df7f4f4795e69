#include "source/formats/emit.h"

#include "base/number.h"
#include "raster/sun.h"
#include "source/formats/dataset-pool.h"
#include "source/formats/gdal-files.h"
#include "source/formats/projection.h"
#include "source/formats/variables.h"

static const float fill = -9999;

static const struct {
    const char *variable, *level, *names;
    NadirQuantity quantity;
} kinds[] = {
    {.variable = "reflectance", .level = "L2A", .quantity = NADIR_QUANTITY_REFLECTANCE},
    {.variable = "radiance", .level = "L1B", .quantity = NADIR_QUANTITY_COUNTS},
    {.variable = "mask", .level = "L2A", .names = "/sensor_band_parameters/mask_bands"},
    {.variable = "obs", .level = "L1B", .names = "/sensor_band_parameters/observation_bands"},
    {.variable = "reflectance_uncertainty", .level = "L2A"},
};

typedef struct {
    NadirDatasetPool *pool;
    const char *array;
    size_t size[3]; /* lines, samples and bands */
} Swath;

/* A pixel of a block, and the swath's pixel that it shows, from 0. */
typedef struct {
    int x, y, line, sample;
} LookupEntry;

typedef struct GDALMDArrayHS Array;

static void free_array(Array *array)
{
    gdal.GDALMDArrayRelease(array);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, free_array)

/* NULL unless it has `rank` dimensions, whose sizes it sets. */
static Array *open_array(NadirDataset *dataset, const char *name, size_t rank, size_t *size)
{
    GDALGroupH root = gdal.GDALDatasetGetRootGroup(dataset);
    g_autoptr(Array) array =
        root != NULL ? gdal.GDALGroupOpenMDArrayFromFullname(root, name, NULL) : NULL;
    gdal.GDALGroupRelease(root);
    size_t count = 0;
    GDALDimensionH *dimensions =
        array != NULL ? gdal.GDALMDArrayGetDimensions(array, &count) : NULL;
    gboolean fits = count == rank;
    for (size_t i = 0; fits && i < rank; i++) {
        size[i] = gdal.GDALDimensionGetSize(dimensions[i]);
        fits = size[i] >= 1 && size[i] <= NADIR_MAX_SIDE;
    }
    gdal.GDALReleaseDimensions(dimensions, count);
    return fits ? g_steal_pointer(&array) : NULL;
}

/* A `type` of GDT_Unknown gives strings, which GDAL allocates. */
static gboolean read_array(Array *array, const GUInt64 *start, const size_t *count,
                           GDALDataType type, void *values)
{
    GDALExtendedDataTypeH wanted = type == GDT_Unknown ? gdal.GDALExtendedDataTypeCreateString(0)
                                                       : gdal.GDALExtendedDataTypeCreate(type);
    gboolean is_read = array != NULL && gdal.GDALMDArrayRead(array, start, count, NULL, NULL,
                                                             wanted, values, NULL, 0);
    gdal.GDALExtendedDataTypeRelease(wanted);
    return is_read;
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    const LookupEntry *first = a;
    const LookupEntry *second = b;
    return first->line != second->line ? first->line - second->line
                                       : first->sample - second->sample;
}

/* In the swath's order. The table counts from 1, and has 0 beside the swath. */
static gboolean read_lookup_table(NadirDataset *dataset, const Swath *swath, NadirRect area,
                                  GArray *entries)
{
    size_t size[2];
    size_t count[] = {area.height, area.width};
    g_autoptr(Array) across = open_array(dataset, "/location/glt_x", 2, size);
    g_autoptr(Array) down = open_array(dataset, "/location/glt_y", 2, size);
    g_autofree int *samples = g_new(int, count[0] * count[1]);
    g_autofree int *lines = g_new(int, count[0] * count[1]);
    const GUInt64 start[] = {area.y, area.x};
    if (!read_array(across, start, count, GDT_Int32, samples) ||
        !read_array(down, start, count, GDT_Int32, lines))
        return FALSE;
    for (int i = 0; i < area.width * area.height; i++) {
        if (lines[i] < 1 || samples[i] < 1 || (size_t)lines[i] > swath->size[0] ||
            (size_t)samples[i] > swath->size[1])
            continue;
        LookupEntry entry = {.x = area.x + i % area.width,
                             .y = area.y + i / area.width,
                             .line = lines[i] - 1,
                             .sample = samples[i] - 1};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return TRUE;
}

/* The entries are all on one line. */
static gboolean read_line(Array *array, const LookupEntry *entries, guint count,
                          const NadirPlane *outputs, size_t bands)
{
    size_t size[] = {1, entries[count - 1].sample - entries->sample + 1, bands};
    g_autofree float *values = g_new(float, size[1] * bands);
    if (!read_array(array, (GUInt64[]){entries->line, entries->sample, 0}, size, GDT_Float32,
                    values))
        return FALSE;
    for (size_t band = 0; band < bands; band++) {
        for (const LookupEntry *entry = entries; entry < entries + count; entry++) {
            float value = values[(entry->sample - entries->sample) * bands + band];
            *(float *)nadir_plane_at(&outputs[band], entry->x, entry->y) =
                value == fill ? NAN : value;
        }
    }
    return TRUE;
}

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Swath *swath = node->source;
    NadirDataset *dataset = nadir_dataset_pool_take(swath->pool, error);
    if (dataset == NULL)
        return FALSE;
    for (const NadirPlane *plane = outputs; plane < outputs + node->output_count; plane++)
        for (int y = 0; y < plane->area.height; y++)
            nadir_samples_fill(NADIR_FLOAT32, plane->data + y * plane->pitch, plane->area.width,
                               NAN);

    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(LookupEntry));
    gboolean is_read = read_lookup_table(dataset, swath, outputs->area, entries);
    Array *array = open_array(dataset, swath->array, 3, (size_t[3]){0});
    const LookupEntry *all = (const LookupEntry *)entries->data;
    for (guint first = 0, end = 0; is_read && first < entries->len; first = end) {
        while (end < entries->len && all[end].line == all[first].line)
            end++;
        is_read = nadir_check_not_cancelled(NULL) &&
                  read_line(array, all + first, end - first, outputs, node->output_count);
    }
    g_clear_pointer(&array, free_array);
    return nadir_dataset_pool_give_back(swath->pool, dataset, is_read, error);
}

/* `values` has room for one for each band. */
static gboolean read_list(NadirDataset *dataset, const char *name, size_t count, GDALDataType type,
                          void *values)
{
    size_t size = 0;
    g_autoptr(Array) array = name != NULL ? open_array(dataset, name, 1, &size) : NULL;
    return size == count && read_array(array, (GUInt64[]){0}, &size, type, values);
}

static void describe_bands(NadirArena *arena, NadirDataset *dataset, guint kind,
                           NadirRaster *raster)
{
    int count = raster->image->band_count;
    double *centres = nadir_arena_alloc(arena, double, count);
    double *widths = nadir_arena_alloc(arena, double, count);
    double *good = nadir_arena_alloc(arena, double, count);
    char **names = nadir_arena_alloc(arena, char *, count);
    read_list(dataset, "/sensor_band_parameters/wavelengths", count, GDT_Float64, centres);
    read_list(dataset, "/sensor_band_parameters/fwhm", count, GDT_Float64, widths);
    gboolean has_good =
        read_list(dataset, "/sensor_band_parameters/good_wavelengths", count, GDT_Float64, good);
    raster->has_names = read_list(dataset, kinds[kind].names, count, GDT_Unknown, names);
    for (int i = 0; i < count; i++) {
        NadirBand *band = &raster->image->bands[i];
        nadir_band_set_quantity(band, kinds[kind].quantity);
        if (names[i] != NULL)
            band->name = nadir_arena_keep(arena, g_utf8_make_valid(names[i], -1), g_free);
        gdal.VSIFree(names[i]);
        band->wavelength_nm =
            centres[i] > 0 && centres[i] < 1e5 ? round(centres[i] * 1e3) / 1e3 : 0;
        band->fwhm_nm = widths[i] > 0 && widths[i] < 1e5 ? round(widths[i] * 1e3) / 1e3 : 0;
        band->is_bad = has_good && good[i] == 0;
        band->alias = g_ascii_strcasecmp(band->name, "Cloud flag") == 0 ? "CLOUD" : NULL;
        if (band->quantity == NADIR_QUANTITY_COUNTS) {
            band->unit = "uW/(cm2 sr nm)";
            band->calibration.radiance.gain = 10;
            band->calibration.solar_irradiance = nadir_sun_irradiance(band->wavelength_nm);
        }
    }
}

static NadirGrid read_position(NadirArena *arena, const NadirGdalMetadata *metadata)
{
    const char *text =
        nadir_gdal_metadata_text(metadata, NADIR_WHOLE_FILE, "NC_GLOBAL#geotransform");
    g_auto(GStrv) numbers = g_strsplit_set(text != NULL ? text : "", "{,}", -1);
    double transform[6] = {0};
    for (guint i = 0; g_strv_length(numbers) == 8 && i < 6; i++)
        transform[i] = nadir_number_parse(numbers[i + 1]) + 0.0; /* which makes −0 a plain one */
    NadirGrid grid = {.transform = {0, 1, 0, 0, 0, 1},
                      .projection = nadir_projection_from_common_code(arena, 4326)};
    nadir_grid_set_transform(&grid, transform);
    return grid;
}

static void read_acquisition(NadirArena *arena, guint kind, NadirRaster *raster)
{
    const char *text = nadir_gdal_metadata_text(raster->metadata, NADIR_WHOLE_FILE,
                                                "NC_GLOBAL#time_coverage_start");
    g_autoptr(GDateTime) time = text != NULL ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    NadirImage *image = raster->image;
    image->acquisition.spacecraft = "ISS";
    image->acquisition.sensor = "EMIT";
    image->acquisition.level = kinds[kind].level;
    double middle[2];
    nadir_grid_to_map(&image->grid, image->grid.width / 2.0, image->grid.height / 2.0, middle);
    if (time != NULL)
        image->acquisition.date = nadir_arena_keep(arena, g_date_time_format(time, "%F"), g_free);
    if (time != NULL && image->grid.has_transform)
        nadir_sun_set_angles(&image->acquisition, time, middle[0], middle[1]);
}

/* The latest version of the mask beside a cube, which need not be the cube's version. Else NULL. */
static char *find_mask(const char *cube)
{
    g_autofree char *name = g_path_get_basename(cube);
    g_auto(GStrv) around =
        g_regex_split_simple("EMIT_(?:L2A_RFL|L1B_RAD)_\\d{3}", name, G_REGEX_RAW, 0);
    if (g_strv_length(around) != 2)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(cube);
    g_autofree char *pattern = g_strconcat("*/", around[0], "EMIT_L2A_MASK_???", around[1], NULL);
    g_autoptr(GPtrArray) paths = nadir_location_list(folder);
    for (guint i = paths->len; i-- > 0;)
        if (g_pattern_match_simple(pattern, paths->pdata[i]))
            return g_strdup(paths->pdata[i]);
    return NULL;
}

/* A granule's mask is a file of its own, whose first band marks clouds. */
static void add_clouds(NadirScene *scene, NadirRaster *raster)
{
    g_autofree char *path = find_mask(raster->path);
    const NadirRaster *mask = path != NULL ? nadir_raster_open(scene, path, NULL) : NULL;
    if (mask == NULL || !nadir_band_is_called(mask->image->bands, "CLOUD"))
        return;
    NadirBand band = nadir_band_derived("CLOUD", NADIR_QUANTITY_UNKNOWN);
    band.role = NADIR_ROLE_QUALITY;
    const NadirImage *side =
        nadir_image_new_single(scene->arena, mask->image, band, *mask->image->signals);
    raster->image->side_bands = nadir_arena_copy(scene->arena, &side, sizeof(const NadirImage *));
    raster->image->side_band_count = 1;
}

/* The kind of cube that the raster names or that its file has, or -1. */
static int find_kind(const NadirRaster *raster, NadirGdalMetadata *metadata)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const char *gdal_path = nadir_gdal_path(arena, raster->path);
    g_autoptr(NadirDataset) dataset =
        gdal.GDALOpenEx(gdal_path, GDAL_OF_RASTER, (const char *[]){"netCDF", NULL}, NULL, NULL);
    const NadirVariable *variables = nadir_variables_of(arena, dataset, gdal_path);
    if (dataset == NULL ||
        nadir_variables_find(variables, raster->path, "location/glt_x", NULL) == NULL)
        return -1;
    if (metadata != NULL)
        nadir_gdal_metadata_take(metadata, dataset);
    for (int i = 0; i < (int)G_N_ELEMENTS(kinds); i++)
        if ((raster->variable == NULL || g_str_equal(raster->variable, kinds[i].variable)) &&
            nadir_variables_find(variables, raster->path, kinds[i].variable, NULL) != NULL)
            return i;
    return -1;
}

gboolean nadir_emit_probe(const NadirRaster *raster)
{
    return nadir_path_has_extension(raster->path, "nc|nc4") &&
           nadir_location_is_file(raster->path) && nadir_gdal_load(NULL) &&
           find_kind(raster, NULL) >= 0;
}

gboolean nadir_emit_open(NadirScene *scene, NadirRaster *raster, GError **error)
{
    static const NadirOperation operation = {.name = "emit", .read = read_block};
    NadirArena *arena = scene->arena;
    int kind = find_kind(raster, raster->metadata);
    const char *name =
        nadir_arena_printf(arena, "NETCDF:\"%s\"", nadir_gdal_path(arena, raster->path));
    g_autoptr(NadirDataset) dataset =
        kind >= 0 ? gdal.GDALOpenEx(name, GDAL_OF_MULTIDIM_RASTER, NULL, NULL, NULL) : NULL;
    if (dataset == NULL)
        return nadir_gdal_fail(raster->path, _("It is damaged"), error);
    Swath swath = {.array = nadir_arena_printf(arena, "/%s", kinds[kind].variable)};
    size_t size[2];
    g_autoptr(Array) cube = open_array(dataset, swath.array, 3, swath.size);
    g_autoptr(Array) table = open_array(dataset, "/location/glt_x", 2, size);
    if (cube == NULL || table == NULL || swath.size[2] > NADIR_MAX_BANDS)
        return nadir_gdal_fail(raster->path, _("It is damaged"), error);
    swath.pool =
        nadir_dataset_pool_new(scene, raster->path, name, dataset, GDAL_OF_MULTIDIM_RASTER, error);
    if (swath.pool == NULL)
        return FALSE;

    const NadirNode *node =
        nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                           .encoding = NADIR_VALUES,
                                           .output_count = (int)swath.size[2],
                                           .width = (int)size[1],
                                           .height = (int)size[0],
                                           .source = nadir_arena_copy(arena, &swath, sizeof swath),
                                           .row_step = 1,
                                           .key = nadir_node_new_identity()});
    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, node->output_count);
    for (int i = 0; i < node->output_count; i++)
        signals[i] = nadir_node_output(node, i);
    nadir_raster_begin(arena, raster, read_position(arena, raster->metadata), signals,
                       node->output_count);
    describe_bands(arena, dataset, kind, raster);
    read_acquisition(arena, kind, raster);
    add_clouds(scene, raster);
    return TRUE;
}
