#include "simulate/landscape.h"

#include "base/hash.h"
#include "simulate/geography.h"
#include "simulate/noise.h"
#include "source/formats/georeference.h"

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
static const float spectra[NADIR_COVER_COUNT][NADIR_TM_BANDS] = {
    [NADIR_COVER_DEEP_WATER] = {0.098F, 0.076F, 0.040F, 0.020F, 0.008F, 289, 0.004F},
    [NADIR_COVER_SHALLOWS] = {0.118F, 0.112F, 0.058F, 0.030F, 0.010F, 291, 0.005F},
    [NADIR_COVER_FOREST] = {0.076F, 0.086F, 0.047F, 0.330F, 0.130F, 294, 0.050F},
    [NADIR_COVER_GRASS] = {0.084F, 0.118F, 0.084F, 0.420F, 0.220F, 297, 0.100F},
    [NADIR_COVER_SOIL] = {0.122F, 0.152F, 0.172F, 0.225F, 0.345F, 308, 0.280F},
    [NADIR_COVER_ROCK] = {0.116F, 0.136F, 0.130F, 0.165F, 0.190F, 304, 0.160F},
    [NADIR_COVER_SNOW] = {0.620F, 0.620F, 0.600F, 0.550F, 0.045F, 286, 0.030F},
    [NADIR_COVER_CLOUD] = {0.560F, 0.540F, 0.545F, 0.600F, 0.400F, 268, 0.280F},
};

static const NadirClass truth_classes[] = {
    {1, "water", 0x2361c4, FALSE}, {2, "vegetation", 0x469c45, FALSE}, {3, "soil", 0xc4904f, FALSE},
    {4, "snow", 0x7fe6f2, FALSE},  {5, "cloud", 0xf4f4f4, FALSE},
};
static const NadirLegend truth_legend = {.classes = truth_classes,
                                         .count = G_N_ELEMENTS(truth_classes)};
static const int class_of_cover[NADIR_COVER_COUNT] = {0, 0, 1, 1, 2, 2, 3, 4};

/* The path radiance as a reflectance, which slopes and shadows do not dim. */
static const float path_reflectance[NADIR_TM_BANDS] = {0.060F, 0.034F, 0.020F, 0.008F,
                                                       0.002F, 0,      0.001F};

/* What is being made for one block and its margin. */
typedef struct {
    guint64 seed;
    NadirRect area;
    size_t pixels;
    float *bands; /* a plane for each */
} Patch;

/* The imaged ground is a leaning strip, with fill on both sides as in a real product. */
static gboolean is_in_swath(const NadirNode *node, int x, int y)
{
    gint64 skew = node->width / 12;
    gint64 left = skew * (node->height - 1 - y) / node->height;
    return x >= left && x < node->width - skew + left;
}

/* Mixes the covers of one pixel into every band, and gives the code of the main class. */
static int mix_pixel(const Patch *patch, size_t at, const NadirSurface *surface)
{
    float class_fractions[G_N_ELEMENTS(truth_classes)] = {0};
    float values[NADIR_TM_BANDS] = {0};
    for (int cover = 0; cover < NADIR_COVER_COUNT; cover++) {
        class_fractions[class_of_cover[cover]] += surface->fractions[cover];
        for (int band = 0; band < NADIR_TM_BANDS; band++)
            values[band] += surface->fractions[cover] * spectra[cover][band];
    }
    for (int band = 0; band < NADIR_TM_BANDS; band++) {
        float *value = &patch->bands[band * patch->pixels + at];
        if (band == THERMAL)
            *value = values[band] - surface->cooling_kelvin;
        else
            *value = path_reflectance[band] +
                     (values[band] - path_reflectance[band]) * surface->illumination;
    }

    int dominant = 0;
    for (int i = 1; i < truth_legend.count; i++)
        if (class_fractions[i] > class_fractions[dominant])
            dominant = i;
    return truth_classes[dominant].code;
}

/* Planck's law, with the constants K1 and K2 of Landsat 5 TM. */
static float planck_radiance(float kelvin)
{
    const float k1 = 607.76F;
    const float k2 = 1260.56F;
    return k1 / (expf(k2 / kelvin) - 1);
}

/* Blurs and shifts a band by one 3 × 3 filter, then adds noise and rounds to counts. */
static void simulate_sensor(const Patch *patch, int band, const NadirPlane *output)
{
    const NadirSimulatedBand *sensor = &nadir_simulated_bands[band];
    const float x_weights[3] = {0.14F + sensor->shift_x / 2, 0.72F, 0.14F - sensor->shift_x / 2};
    const float y_weights[3] = {0.14F + sensor->shift_y / 2, 0.72F, 0.14F - sensor->shift_y / 2};
    float to_radiance =
        (float)(sensor->solar_irradiance * sin(NADIR_SIMULATED_SUN_ELEVATION * G_PI / 180) /
                (G_PI * pow(NADIR_SIMULATED_SUN_DISTANCE, 2)));
    float to_dn = (float)(254 / (sensor->radiance_maximum - sensor->radiance_minimum));
    guint64 seed = nadir_hash(~patch->seed, band);
    ptrdiff_t stride = patch->area.width;

    for (int y = output->area.y; y < nadir_rect_bottom(output->area); y++) {
        const float *row =
            patch->bands + band * patch->pixels + (y - patch->area.y) * stride + MARGIN;
        guint8 *counts = nadir_plane_at(output, output->area.x, y);
        for (int i = 0; i < output->area.width; i++) {
            float value = 0;
            for (int j = 0; j < 9; j++)
                value +=
                    y_weights[j / 3] * x_weights[j % 3] * row[(j / 3 - 1) * stride + i + j % 3 - 1];
            float radiance = band == THERMAL ? planck_radiance(value) : value * to_radiance;
            float count = 1 + (radiance - (float)sensor->radiance_minimum) * to_dn +
                          0.6F * nadir_noise_at(seed, output->area.x + i, y);
            counts[i] = (guint8)nadir_clamp(count + 0.5F, 1, 255);
        }
    }
}

static void fill_outside_swath(const NadirNode *node, const NadirPlane *outputs)
{
    NadirRect block = outputs->area;
    for (int y = block.y; y < nadir_rect_bottom(block); y++) {
        for (int x = block.x; x < nadir_rect_right(block); x++) {
            if (is_in_swath(node, x, y))
                continue;
            for (int band = 0; band < node->output_count; band++)
                *(guint8 *)nadir_plane_at(&outputs[band], x, y) = 0;
        }
    }
}

static gboolean make_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    NadirRect block = outputs->area;
    const NadirGeography *country = node->settings;
    Patch patch = {.seed = country->seed + country->is_later,
                   .area = nadir_rect_grow(block, MARGIN)};
    patch.pixels = (size_t)patch.area.width * patch.area.height;
    g_autofree float *planes = g_new0(float, patch.pixels *NADIR_TM_BANDS);
    g_autofree float *fields = nadir_geography_fields(country, patch.area);
    patch.bands = planes;

    const NadirPlane *truth = &outputs[NADIR_TM_BANDS];
    for (int y = 1; y < patch.area.height; y++) {
        for (int x = 1; x < patch.area.width; x++) {
            NadirSurface surface = nadir_geography_ground(country, fields, patch.area, x, y);
            int code = mix_pixel(&patch, (size_t)y * patch.area.width + x, &surface);
            NadirRect pixel = {patch.area.x + x, patch.area.y + y, 1, 1};
            if (!nadir_rect_is_empty(nadir_rect_intersect(pixel, block)))
                *(guint8 *)nadir_plane_at(truth, pixel.x, pixel.y) = (guint8)code;
        }
    }
    for (int band = 0; band < NADIR_TM_BANDS; band++)
        simulate_sensor(&patch, band, &outputs[band]);

    fill_outside_swath(node, outputs);
    return TRUE;
}

const NadirImage *nadir_landscape_new(NadirArena *arena, int width, int height, guint64 seed,
                                      gboolean is_later)
{
    static const NadirOperation operation = {.name = "landscape", .read = make_block};
    NadirGeography country = nadir_geography_new(width, height, seed, is_later);
    const NadirNode *node = nadir_node_new(
        arena, &(NadirNode){.operation = &operation,
                            NADIR_SETTINGS(country),
                            .encoding = {.type = NADIR_UINT8, .has_fill = TRUE, .fill = 0},
                            .output_count = NADIR_TM_BANDS + 1,
                            .width = width,
                            .height = height});

    /* In the open South Pacific, where nobody can take it for a real place. */
    NadirImage like = {.grid = {.width = width,
                                .height = height,
                                .has_transform = TRUE,
                                .transform = {400000, 30, 0, 5600000, 0, -30},
                                .projection = nadir_projection_from_common_code(arena, 32710)},
                       .acquisition = nadir_acquisition_unknown()};
    like.acquisition.is_simulated = TRUE;
    NadirImage *image = nadir_image_new(arena, &like, node->output_count);
    for (int i = 0; i < image->band_count; i++) {
        if (i == NADIR_TM_BANDS) {
            image->bands[i] = nadir_band_derived("truth", NADIR_QUANTITY_CLASSES);
            image->bands[i].legend = &truth_legend;
        } else {
            image->bands[i] =
                nadir_band_derived(nadir_arena_printf(arena, "B%d", i + 1), NADIR_QUANTITY_COUNTS);
        }
        image->bands[i].nodata = 0;
        image->signals[i] = nadir_node_output(node, i);
    }
    return image;
}
