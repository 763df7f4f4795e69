#include "simulate/materials.h"

#include "base/error.h"
#include "base/hash.h"
#include "methods/spectra/resample.h"
#include "simulate/noise.h"

enum {
    FIRST_NM = 400,
    LAST_NM = 2500,
    WAVES = 4,
    ABSORPTIONS = 6,
    BLOCK_WIDTH = 1024,
    BLOCK_HEIGHT = 32,
};

/* A material is present where its field is within this of the highest. */
static const float mixing_depth = 0.35F;

typedef struct {
    guint64 seed;
    int material_count;
    float noise;
    float spectra[];
} Settings;

/* Raises a field around the middle of the material's own cell of a grid, so that it is pure there.
 */
static void add_pure_patch(const NadirNode *node, int material, NadirRect area, float *field)
{
    const Settings *settings = node->settings;
    int count = settings->material_count;
    int columns = (int)ceil(sqrt((double)count * node->width / node->height));
    columns = CLAMP(columns, 1, MIN(count, node->width));
    int width = node->width / columns;
    int height = MAX(node->height / nadir_divide_up(count, columns), 1);
    int x = material % columns * width +
            (int)((0.25F + nadir_uniform_at(settings->seed, material, -1) / 2) * (float)width);
    int y = material / columns * height +
            (int)((0.25F + nadir_uniform_at(settings->seed, material, -2) / 2) * (float)height);
    int radius = MIN(MIN(width, height) / 4, 16) + 1;

    NadirRect patch = nadir_rect_intersect(area, nadir_rect_grow((NadirRect){x, y, 1, 1}, radius));
    for (int row = patch.y; row < nadir_rect_bottom(patch); row++) {
        for (int column = patch.x; column < nadir_rect_right(patch); column++) {
            float nearness =
                MAX(1 - hypotf((float)(column - x), (float)(row - y)) / (float)radius, 0);
            field[(row - area.y) * area.width + column - area.x] +=
                4 * nearness * nearness * nearness;
        }
    }
}

/* A plane for each material. */
static float *make_abundances(const NadirNode *node, NadirRect area)
{
    const Settings *settings = node->settings;
    size_t pixels = (size_t)area.width * area.height;
    size_t end = pixels * settings->material_count;
    float *planes = g_new0(float, end);
    for (int i = 0; i < settings->material_count; i++) {
        NadirFractal fractal = {.seed = nadir_hash(settings->seed, i),
                                .size = MIN(MAX(node->width, node->height) / 4, 200),
                                .roughness = 0.55F};
        nadir_fractal_fill(fractal, area, planes + i * pixels);
        add_pure_patch(node, i, area, planes + i * pixels);
    }
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        float highest = -INFINITY;
        float sum = 0;
        for (size_t at = pixel; at < end; at += pixels)
            highest = MAX(highest, planes[at]);
        for (size_t at = pixel; at < end; at += pixels) {
            float presence = MAX(planes[at] - highest + mixing_depth, 0);
            planes[at] = presence * presence;
            sum += planes[at];
        }
        for (size_t at = pixel; at < end; at += pixels)
            planes[at] /= sum;
    }
    return planes;
}

static gboolean read_abundances(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    NadirRect area = outputs->area;
    g_autofree float *planes = make_abundances(node, area);
    for (int i = 0; i < node->output_count; i++)
        for (int y = 0; y < area.height; y++)
            memcpy(nadir_plane_at(&outputs[i], area.x, area.y + y),
                   planes + ((size_t)i * area.height + y) * area.width, sizeof(float) * area.width);
    return TRUE;
}

static void store_row(const NadirPlane *plane, int y, const float *values)
{
    void *row = nadir_plane_at(plane, plane->area.x, y);
    if (plane->encoding.type == NADIR_FLOAT32) {
        memcpy(row, values, sizeof *values * plane->area.width);
        return;
    }
    for (int x = 0; x < plane->area.width; x++)
        ((int16_t *)row)[x] =
            (int16_t)rintf(nadir_clamp(values[x] * NADIR_CUBE_SCALE_FACTOR, INT16_MIN, INT16_MAX));
}

static gboolean read_cube(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Settings *settings = node->settings;
    NadirRect area = outputs->area;
    g_autofree float *planes = make_abundances(node, area);
    float values[BLOCK_WIDTH] = {0};
    for (int y = 0; y < area.height; y++) {
        for (int band = 0; band < node->output_count; band++) {
            guint64 seed = nadir_hash(~settings->seed, band);
            for (int x = 0; x < area.width; x++)
                values[x] = settings->noise * nadir_noise_at(seed, area.x + x, area.y + y);
            for (int i = 0; i < settings->material_count; i++) {
                const float *fractions = planes + ((size_t)i * area.height + y) * area.width;
                float reflectance = settings->spectra[i * node->output_count + band];
                for (int x = 0; x < area.width; x++)
                    values[x] += fractions[x] * reflectance;
            }
            store_row(&outputs[band], area.y + y, values);
        }
    }
    return TRUE;
}

/* A slow continuum with a few absorptions. `position` runs from 0 to 1 over the wavelengths. */
static float synthetic_reflectance(guint64 seed, float position)
{
    float value = 0.25F + 0.35F * nadir_uniform_at(seed, 0, 0);
    for (int i = 1; i <= WAVES; i++)
        value *= 1 + 0.25F / (float)i *
                         cosf(3.5F * (float)i * position + 6.3F * nadir_uniform_at(seed, i, 1));
    for (int i = 0; i < ABSORPTIONS; i++) {
        float distance = (position - nadir_uniform_at(seed, i, 2)) /
                         (0.008F + 0.03F * nadir_uniform_at(seed, i, 3));
        value *= 1 - (0.15F + 0.4F * nadir_uniform_at(seed, i, 4)) * expf(-distance * distance);
    }
    return value;
}

/* Takes spectra evenly from those of the library that cover every band. */
static gboolean take_spectra(const NadirLibrary *library, const NadirImage *cube,
                             Settings *settings, const char **names, GError **error)
{
    int bands = cube->band_count;
    int complete_count = 0;
    g_autofree int *indices = g_new(int, bands);
    g_autofree int *complete = g_new(int, library->count);
    for (int band = 0; band < bands; band++)
        indices[band] = band;
    g_autofree float *values = nadir_library_resample(library, cube, indices, bands);
    for (int i = 0; i < library->count; i++) {
        float sum = 0;
        for (int band = 0; band < bands; band++)
            sum += values[(size_t)i * bands + band];
        if (!isnan(sum)) {
            complete[complete_count] = i;
            complete_count++;
        }
    }
    if (complete_count < settings->material_count)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("%d materials were asked for, but only %d of the library's spectra cover "
              "%d–%d nm without a gap."),
            settings->material_count, complete_count, FIRST_NM, LAST_NM);

    for (int i = 0; i < settings->material_count; i++) {
        int index = complete[(size_t)i * complete_count / settings->material_count];
        names[i] = library->spectra[index].name;
        memcpy(&settings->spectra[(size_t)i * bands], values + (size_t)index * bands,
               sizeof(float) * bands);
    }
    return TRUE;
}

static NadirImage *describe_cube(NadirArena *arena, const NadirCubeSimulation *simulation)
{
    NadirImage like = {
        .grid = {.width = simulation->scene.width, .height = simulation->scene.height},
        .acquisition = nadir_acquisition_unknown()};
    like.acquisition.is_simulated = TRUE;
    NadirImage *cube = nadir_image_new(arena, &like, simulation->band_count);
    double step = (double)(LAST_NM - FIRST_NM) / MAX(cube->band_count - 1, 1);
    for (int i = 0; i < cube->band_count; i++) {
        NadirBand *band = &cube->bands[i];
        *band = nadir_band_derived(nadir_arena_printf(arena, "B%d", i + 1),
                                   simulation->has_floats ? NADIR_QUANTITY_REFLECTANCE
                                                          : NADIR_QUANTITY_COUNTS);
        band->has_nodata = FALSE;
        band->wavelength_nm = round((FIRST_NM + i * step) * 100) / 100;
        band->fwhm_nm = round(MIN(step, 100) * 100) / 100;
        band->calibration.product.gain = simulation->has_floats ? 0 : 1.0 / NADIR_CUBE_SCALE_FACTOR;
    }
    return cube;
}

static void connect_source(NadirArena *arena, NadirImage *image, NadirNode node)
{
    node.output_count = image->band_count;
    node.width = image->grid.width;
    node.height = image->grid.height;
    node.block_width = BLOCK_WIDTH;
    node.block_height = BLOCK_HEIGHT;
    const NadirNode *source = nadir_node_new(arena, &node);
    for (int i = 0; i < image->band_count; i++)
        image->signals[i] = nadir_node_output(source, i);
}

const NadirMaterials *nadir_materials_new(NadirArena *arena, const NadirCubeSimulation *simulation,
                                          GError **error)
{
    static const NadirOperation mixing = {.name = "simulated-cube", .read = read_cube};
    static const NadirOperation truth = {.name = "simulated-abundances", .read = read_abundances};
    int count = simulation->material_count;
    int bands = simulation->band_count;
    size_t size = sizeof(Settings) + sizeof(float) * count * bands;
    Settings *settings = nadir_arena_keep(arena, g_malloc(size), g_free);
    *settings = (Settings){
        .seed = simulation->scene.seed, .material_count = count, .noise = (float)simulation->noise};

    NadirImage *cube = describe_cube(arena, simulation);
    g_autofree const char **names = g_new(const char *, count);
    for (int i = 0; i < count; i++) {
        names[i] = nadir_arena_printf(arena, "material_%d", i + 1);
        for (int band = 0; band < bands; band++)
            settings->spectra[i * bands + band] = synthetic_reflectance(
                nadir_hash(nadir_hash(settings->seed, i), 0), (float)band / (float)bands);
    }
    if (simulation->library != NULL &&
        !take_spectra(simulation->library, cube, settings, names, error))
        return NULL;

    NadirImage *abundances = nadir_image_new(arena, cube, count);
    for (int i = 0; i < count; i++)
        abundances->bands[i] = nadir_band_derived(names[i], NADIR_QUANTITY_UNKNOWN);
    NadirNode node = {
        .operation = &truth, .settings = settings, .settings_size = size, .encoding = NADIR_VALUES};
    connect_source(arena, abundances, node);
    node.operation = &mixing;
    node.encoding.type = simulation->has_floats ? NADIR_FLOAT32 : NADIR_INT16;
    connect_source(arena, cube, node);
    return nadir_arena_copy(
        arena,
        &(NadirMaterials){.cube = cube, .abundances = abundances, .spectra = settings->spectra},
        sizeof(NadirMaterials));
}
