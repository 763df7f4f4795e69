#include "simulate/landscape.h"

#include "core/hash.h"
#include "formats/georeference.h"
#include "simulate/noise.h"

enum {
    WATER,
    VEGETATION,
    SOIL,
    SNOW,
    CLOUD,
    MATERIALS
};

enum {
    HEIGHT,
    MOISTURE,
    VAPOUR,
    FIELDS
};

enum {
    THERMAL = 5,
    MARGIN = 2, /* one pixel for the blur, and one for the slope */
};

const NadirSimulatedBand nadir_simulated_bands[NADIR_TM_BANDS] = {
    {-1.52, 193.0, 1983, 0, 0},           {-2.84, 365.0, 1796, 0.10F, -0.05F},
    {-1.17, 264.0, 1536, -0.10F, 0.10F},  {-1.51, 221.0, 1031, 0.20F, 0.15F},
    {-0.37, 30.2, 220.0, -0.25F, 0.20F},  {1.238, 15.303, 0, 0, 0},
    {-0.15, 16.5, 83.44, -0.25F, -0.15F},
};

/* Invented top-of-atmosphere reflectances, with kelvin for the thermal band. */
static const float spectra[MATERIALS][NADIR_TM_BANDS] = {
    [WATER] = {0.085F, 0.062F, 0.040F, 0.022F, 0.008F, 289, 0.004F},
    [VEGETATION] = {0.075F, 0.078F, 0.042F, 0.380F, 0.150F, 295, 0.060F},
    [SOIL] = {0.125F, 0.145F, 0.180F, 0.225F, 0.345F, 308, 0.280F},
    [SNOW] = {0.620F, 0.620F, 0.600F, 0.550F, 0.045F, 281, 0.030F},
    [CLOUD] = {0.560F, 0.540F, 0.545F, 0.600F, 0.400F, 268, 0.280F},
};

static const NadirClass truth_classes[MATERIALS] = {
    {1, "water", 0x2361c4, FALSE}, {2, "vegetation", 0x469c45, FALSE}, {3, "soil", 0xc4904f, FALSE},
    {4, "snow", 0x7fe6f2, FALSE},  {5, "cloud", 0xf4f4f4, FALSE},
};
static const NadirLegend truth_legend = {truth_classes, MATERIALS};

/* What is being made for one block and its margin. */
typedef struct {
    const NadirNode *node;
    guint64 seed;
    NadirRect area;
    size_t pixels;
    float *fields, *bands; /* a plane for each */
} Patch;

static float ramp(float value, float from, float to)
{
    return nadir_clamp((value - from) / (to - from), 0, 1);
}

/* The imaged ground is a leaning strip, with fill on both sides as in a real product. */
static gboolean is_imaged(const NadirNode *node, int x, int y)
{
    gint64 lean = node->width / 12;
    gint64 left = lean * (node->height - 1 - y) / node->height;
    return x >= left && x < node->width - lean + left;
}

/* Mixes the materials of one pixel into every band, and gives the main one. */
static int mix_pixel(const Patch *patch, size_t at)
{
    const float *heights = patch->fields + HEIGHT * patch->pixels;
    float height = heights[at], moisture = patch->fields[MOISTURE * patch->pixels + at];
    float cloud = ramp(patch->fields[VAPOUR * patch->pixels + at], 0.40F, 0.55F);
    float water = ramp(height, -0.24F, -0.25F), snow = ramp(height, 0.44F, 0.48F);
    float green = ramp(moisture - 0.5F * height, -0.45F, 0.25F);
    float land = (1 - cloud) * (1 - water) * (1 - snow);
    const float shares[MATERIALS] = {(1 - cloud) * water, land * green, land * (1 - green),
                                     (1 - cloud) * snow, cloud};

    float slope = height - heights[at - patch->area.width - 1];
    float relief = (float)MIN(patch->node->width, 2400) / 130;
    float light = 1 + nadir_clamp(slope * relief, -0.4F, 0.4F) * (1 - cloud) * (1 - water);
    float chill = 22 * MAX(height, 0) * (1 - cloud);

    int main = 0;
    for (int material = 1; material < MATERIALS; material++)
        main = shares[material] > shares[main] ? material : main;
    for (int band = 0; band < NADIR_TM_BANDS; band++) {
        float value = 0;
        for (int material = 0; material < MATERIALS; material++)
            value += shares[material] * spectra[material][band];
        patch->bands[band * patch->pixels + at] = band == THERMAL ? value - chill : value * light;
    }
    return main;
}

/* Blurs and shifts a band by one 3 × 3 filter, then adds noise and rounds to counts. */
static void observe(const Patch *patch, int band, const NadirPlane *output)
{
    const NadirSimulatedBand *sensor = &nadir_simulated_bands[band];
    const float across[3] = {0.14F + sensor->shift_x / 2, 0.72F, 0.14F - sensor->shift_x / 2};
    const float down[3] = {0.14F + sensor->shift_y / 2, 0.72F, 0.14F - sensor->shift_y / 2};
    float to_radiance =
        (float)(sensor->solar_irradiance * sin(NADIR_SIMULATED_SUN_ELEVATION * G_PI / 180) /
                (G_PI * pow(NADIR_SIMULATED_SUN_DISTANCE, 2)));
    float to_counts = (float)(254 / (sensor->radiance_maximum - sensor->radiance_minimum));
    guint64 seed = nadir_hash(patch->seed, FIELDS + band);
    ptrdiff_t pitch = patch->area.width;

    for (int y = output->area.y; y < nadir_rect_bottom(output->area); y++) {
        const float *row =
            patch->bands + band * patch->pixels + (y - patch->area.y) * pitch + MARGIN;
        guint8 *counts = nadir_plane_at(output, output->area.x, y);
        for (int i = 0; i < output->area.width; i++) {
            float value = 0;
            for (int j = 0; j < 9; j++)
                value += down[j / 3] * across[j % 3] * row[(j / 3 - 1) * pitch + i + j % 3 - 1];
            float radiance =
                band == THERMAL ? 607.76F / (expf(1260.56F / value) - 1) : value * to_radiance;
            float count = 1 + (radiance - (float)sensor->radiance_minimum) * to_counts +
                          0.6F * nadir_noise_at(seed, output->area.x + i, y);
            counts[i] = (guint8)nadir_clamp(count + 0.5F, 1, 255);
        }
    }
}

static gboolean make_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    NadirRect block = outputs->area;
    Patch patch = {node, *(const guint64 *)node->settings, .area = nadir_rect_grow(block, MARGIN)};
    patch.pixels = (size_t)patch.area.width * patch.area.height;
    g_autofree float *planes = g_new0(float, (FIELDS + NADIR_TM_BANDS) * patch.pixels);
    patch.fields = planes;
    patch.bands = planes + FIELDS * patch.pixels;

    /* Features follow the size of a small scene, so that each scene has some of everything. */
    static const float roughness[FIELDS] = {0.56F, 0.74F, 0.62F};
    int size = MIN(MIN(node->width, node->height), 2400) / 4;
    for (int field = 0; field < FIELDS; field++)
        nadir_fractal_fill(nadir_hash(patch.seed, field), size * 2 / (2 + field), roughness[field],
                           patch.area, planes + field * patch.pixels);

    const NadirPlane *truth = &outputs[NADIR_TM_BANDS];
    for (int y = 1; y < patch.area.height; y++) {
        for (int x = 1; x < patch.area.width; x++) {
            int main = mix_pixel(&patch, (size_t)y * patch.area.width + x);
            NadirRect pixel = {patch.area.x + x, patch.area.y + y, 1, 1};
            if (!nadir_rect_is_empty(nadir_rect_intersect(pixel, block)))
                *(guint8 *)nadir_plane_at(truth, pixel.x, pixel.y) =
                    (guint8)truth_classes[main].code;
        }
    }
    for (int band = 0; band < NADIR_TM_BANDS; band++)
        observe(&patch, band, &outputs[band]);

    for (int y = block.y; y < nadir_rect_bottom(block); y++)
        for (int x = block.x; x < nadir_rect_right(block); x++)
            for (int band = 0; !is_imaged(node, x, y) && band <= NADIR_TM_BANDS; band++)
                *(guint8 *)nadir_plane_at(&outputs[band], x, y) = 0;
    return TRUE;
}

const NadirImage *nadir_landscape_new(NadirArena *arena, int width, int height, guint64 seed)
{
    static const NadirOperation operation = {.name = "landscape", .read = make_block};
    const NadirNode *node = nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                                               NADIR_SETTINGS(seed),
                                                               .encoding = {NADIR_UINT8, TRUE, 0},
                                                               .output_count = NADIR_TM_BANDS + 1,
                                                               .width = width,
                                                               .height = height});

    /* In the open South Pacific, where nobody can take it for a real place. */
    NadirImage like = {.grid = {width,
                                height,
                                TRUE,
                                {400000, 30, 0, 5600000, 0, -30},
                                .projection = nadir_projection_from_epsg(arena, 32710)},
                       .acquisition = nadir_acquisition_unknown()};
    like.acquisition.is_simulated = TRUE;
    NadirImage *image = nadir_image_new(arena, &like, node->output_count);
    for (int i = 0; i < image->band_count; i++) {
        gboolean is_truth = i == NADIR_TM_BANDS;
        image->bands[i] =
            nadir_band_derived(is_truth ? "truth" : nadir_arena_printf(arena, "B%d", i + 1),
                               is_truth ? NADIR_QUANTITY_CLASSES : NADIR_QUANTITY_COUNTS);
        image->bands[i].nodata = 0;
        image->bands[i].legend = is_truth ? &truth_legend : NULL;
        image->signals[i] = nadir_node_output(node, i);
    }
    return image;
}
