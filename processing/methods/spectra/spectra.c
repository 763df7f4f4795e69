#include "methods/spectra/spectra.h"

#include "display/colour-map.h"
#include "engine/sweep.h"

static size_t size_of(int count, int band_count)
{
    return sizeof(NadirSpectra) + count * (sizeof(NadirPixel) + sizeof(float) * band_count);
}

NadirSpectra *nadir_spectra_new(int count, int band_count)
{
    NadirSpectra *spectra = g_malloc0(size_of(count, band_count));
    *spectra = (NadirSpectra){.count = count, .band_count = band_count, .wanted = count};
    return spectra;
}

size_t nadir_spectra_size(const NadirSpectra *spectra)
{
    return size_of(spectra->count, spectra->band_count);
}

NadirSpectra *nadir_spectra_copy(const NadirSpectra *spectra)
{
    return g_memdup2(spectra, nadir_spectra_size(spectra));
}

GBytes *nadir_spectra_to_bytes(NadirSpectra *spectra)
{
    return g_bytes_new_take(spectra, nadir_spectra_size(spectra));
}

static GBytes *copy_settings(const NadirNode *node, NadirRun *run, GError **error)
{
    return g_bytes_new(node->settings, node->settings_size);
}

const NadirNode *nadir_constant_analysis(NadirArena *arena, GBytes *result)
{
    static const NadirOperation operation = {.name = "known", .analyse = copy_settings};
    g_autoptr(GBytes) bytes = result;
    NadirNode node = {.operation = &operation};
    node.settings = g_bytes_get_data(bytes, &node.settings_size);
    return nadir_node_new(arena, &node);
}

static GBytes *read_pixel(const NadirNode *node, NadirRun *run, GError **error)
{
    NadirPixel pixel = *(const NadirPixel *)node->settings;
    g_autofree float *values = nadir_read_values(run, node->inputs, node->input_count,
                                                 (NadirRect){pixel.x, pixel.y, 1, 1}, error);
    if (values == NULL)
        return NULL;
    double sum = 0;
    for (int i = 0; i < node->input_count; i++)
        sum += fabsf(values[i]);
    if (!isnormal(sum)) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The pixel %d,%d has no data, so it cannot be the target."), pixel.x,
                    pixel.y);
        return NULL;
    }
    NadirSpectra *spectra = nadir_spectra_new(1, node->input_count);
    *nadir_spectra_pixels(spectra) = pixel;
    memcpy(nadir_spectra_at(spectra, 0), values, sizeof *values * node->input_count);
    return nadir_spectra_to_bytes(spectra);
}

const NadirNode *nadir_spectra_of_pixel(const NadirBuild *build, const NadirCube *cube,
                                        NadirPixel pixel, GError **error)
{
    static const NadirOperation operation = {.name = "pixel-spectrum", .analyse = read_pixel};
    const NadirGrid *grid = &cube->image->grid;
    if (pixel.x >= grid->width || pixel.y >= grid->height) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The pixel %d,%d lies outside the scene, which is %d × %d."), pixel.x,
                    pixel.y, grid->width, grid->height);
        return NULL;
    }
    NadirNode node = {.operation = &operation,
                      .inputs = cube->signals,
                      .input_count = cube->band_count,
                      NADIR_SETTINGS(pixel)};
    return nadir_build_node(build, node).node;
}

guint32 nadir_material_colour(int index)
{
    return nadir_colour_of_class(index + 1);
}

NadirPlot nadir_spectra_plot(const NadirSpectraSource *source, const NadirSpectra *spectra,
                             NadirArena *arena)
{
    enum {
        MAX_CURVES = 50
    };
    int count = MIN(spectra->count, MAX_CURVES);
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, count);
    for (int i = 0; i < count; i++) {
        curves[i] =
            nadir_cube_curve(source->cube, arena, nadir_arena_string(arena, source->names[i]),
                             nadir_spectra_at(spectra, i), 1);
        curves[i].rgb = nadir_material_colour(i);
    }
    return nadir_cube_plot(source->cube, curves, count);
}
