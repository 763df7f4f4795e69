#include "methods/spectra/cube.h"

#include "base/number.h"
#include "methods/radiometry/calibration.h"
#include "raster/operations/tally.h"
#include "raster/packing.h"

/* Whether a word is two band numbers with a dash between them. */
static gboolean parse_range(const char *word, double *first, double *last)
{
    g_auto(GStrv) ends = g_strsplit(word, "-", 2);
    *first = nadir_number_parse(ends[0]);
    *last = ends[0] != NULL ? nadir_number_parse(ends[1]) : NAN;
    return *first == floor(*first) && *last == floor(*last);
}

static void *load_exclusions(const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (char **word = words; *word != NULL; word++) {
        double first, last;
        if (*g_strstrip(*word) == '\0' ||
            (parse_range(*word, &first, &last) && (first < 1 || last < first))) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                        _("--exclude takes bands and rising ranges of band numbers from 1, such as "
                          "1-3,105-115, not “%s”."),
                        text);
            return NULL;
        }
    }
    return g_steal_pointer(&words);
}

const NadirParameter nadir_cube_parameters[] = {
    {"exclude", N_("Exclude bands"),
     N_("Bands to leave out besides those that the file marks as bad, such as 1-3,105-115"),
     .type = NADIR_PARAMETER_TEXT, .load = load_exclusions, .unload = (GDestroyNotify)g_strfreev,
     .section = N_("Bands and pixels")},
    {"saturation", N_("Saturation level"),
     N_("Pixels with a stored value this high are left out of searches and statistics, as are "
        "those at their type's maximum"),
     .type = NADIR_PARAMETER_NUMBER, .range = NADIR_ANY_NUMBER, .section = N_("Bands and pixels")},
    {0},
};

static gboolean mark_excluded(const NadirBuild *build, const NadirImage *image,
                              gboolean *is_excluded, GError **error)
{
    const NadirValue *value = nadir_step_get(build->step, "exclude");
    if (value == NULL || value->contents == NULL)
        return TRUE;
    for (char **word = value->contents; *word != NULL; word++) {
        double first, last;
        if (!parse_range(*word, &first, &last)) {
            int band = nadir_image_find_band(image, *word, error);
            if (band < 0)
                return FALSE;
            first = band + 1;
            last = first;
        }
        if (last > image->band_count)
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("--exclude %s goes past the last band, which is number %d."), *word,
                              image->band_count);
        for (int i = (int)first; i <= (int)last; i++)
            is_excluded[i - 1] = TRUE;
    }
    return TRUE;
}

static void mark_thermal(const NadirImage *image, gboolean *is_excluded)
{
    int reflective = 0;
    for (int i = 0; i < image->band_count; i++)
        reflective += !is_excluded[i] && !nadir_band_is_thermal(&image->bands[i]);
    for (int i = 0; reflective > 1 && i < image->band_count; i++)
        if (nadir_band_is_thermal(&image->bands[i]))
            is_excluded[i] = TRUE;
}

static gboolean needs_calibration(const NadirImage *image, int index)
{
    return image->bands[index].quantity == NADIR_QUANTITY_COUNTS ||
           nadir_band_has_packing(&image->bands[index]);
}

/* Calibrates all of the good bands, or none. Those that were unpacked are physical already. */
static void calibrate(const NadirBuild *build, NadirCube *cube)
{
    NadirImage *image = nadir_image_copy(build->arena, cube->image);
    for (int i = 0; i < cube->band_count; i++) {
        int index = cube->indices[i];
        if (nadir_band_is_unpacked(&image->bands[index]))
            continue;
        if (!needs_calibration(image, index) || !nadir_calibrate_band(build, image, index, NULL))
            return;
    }
    cube->image = image;
    cube->was_calibrated = TRUE;
}

static void pack(const NadirBuild *build, NadirCube *cube)
{
    cube->image = nadir_image_pack(build->arena, cube->image);
    cube->was_packed = TRUE;
}

static float saturation_level(const NadirBuild *build, const NadirBand *band, NadirSignal signal)
{
    const NadirValue *given = nadir_step_get(build->step, "saturation");
    const NadirScale packing = band->packing.calibration.product;
    if (given != NULL && packing.gain > 0 && !nadir_band_holds_stored(band, signal))
        return (float)(given->numbers[0] * packing.gain + packing.offset);
    NadirSampleType type = signal.node->encoding.type;
    double stored = nadir_sample_is_float(type) ? INFINITY : nadir_sample_maximum(type);
    if (given != NULL)
        stored = MIN(stored, given->numbers[0]);
    if (signal.transfer.kind != NADIR_TRANSFER_NONE && signal.transfer.gain <= 0)
        return INFINITY;
    float level = nadir_transfer_apply(signal.transfer.kind, signal.transfer, (float)stored);
    return isnan(level) ? INFINITY : level;
}

static const NadirCube *connect_bands(const NadirBuild *build, NadirCube *cube)
{
    static const NadirOperation energy = {.name = "cube-energy"};
    g_autofree float *levels = g_new(float, cube->band_count);
    cube->signals = nadir_arena_alloc(build->arena, NadirSignal, cube->band_count + 1);
    for (int i = 0; i < cube->band_count; i++) {
        cube->signals[i] = cube->image->signals[cube->indices[i]];
        levels[i] = saturation_level(build, nadir_cube_band(cube, i), cube->signals[i]);
    }
    cube->signals[cube->band_count] =
        nadir_build_node(build, (NadirNode){.operation = &energy,
                                            .inputs = cube->signals,
                                            .input_count = cube->band_count,
                                            .settings = levels,
                                            .settings_size = sizeof *levels * cube->band_count,
                                            .encoding = NADIR_VALUES});
    return cube;
}

const NadirCube *nadir_cube_new(const NadirBuild *build, const NadirImage *image,
                                NadirCubeKind kind, const gboolean *is_unwanted, GError **error)
{
    g_autofree gboolean *is_excluded = g_new0(gboolean, image->band_count);
    for (int i = 0; i < image->band_count; i++)
        is_excluded[i] = image->bands[i].is_bad || image->bands[i].legend != NULL ||
                         image->bands[i].role == NADIR_ROLE_QUALITY ||
                         (is_unwanted != NULL && is_unwanted[i]);
    if (!mark_excluded(build, image, is_excluded, error))
        return NULL;
    if (kind != NADIR_CUBE_AS_IS)
        mark_thermal(image, is_excluded);

    NadirCube *cube = nadir_arena_alloc(build->arena, NadirCube, 1);
    cube->image = image;
    cube->indices = nadir_arena_alloc(build->arena, int, image->band_count);
    for (int i = 0; i < image->band_count; i++)
        if (!is_excluded[i])
            cube->indices[cube->band_count++] = i;
    if (cube->band_count < 2) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A spectrum needs at least 2 bands. Without class maps and bad or excluded "
                      "bands, the scene has %d."),
                    cube->band_count);
        return NULL;
    }
    if (kind == NADIR_CUBE_REFLECTANCE)
        calibrate(build, cube);
    if (kind == NADIR_CUBE_STORED)
        pack(build, cube);
    return connect_bands(build, cube);
}

const NadirCube *nadir_cube_for_build(const NadirBuild *build, const NadirImage *image,
                                      const NadirCube *exact)
{
    if (build->exact == NULL)
        return exact;
    NadirCube *cube = nadir_arena_copy(build->arena, exact, sizeof *exact);
    cube->image = image;
    if (exact->was_calibrated)
        calibrate(build, cube);
    if (exact->was_packed)
        pack(build, cube);
    return connect_bands(build, cube);
}

NadirSignal *nadir_cube_with_outputs(const NadirCube *cube, NadirArena *arena,
                                     const NadirNode *node)
{
    int bands = cube->band_count;
    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, bands + node->output_count + 1);
    memcpy(signals, cube->signals, sizeof *signals * bands);
    for (int i = 0; i < node->output_count; i++)
        signals[bands + i] = nadir_node_output(node, i);
    signals[bands + node->output_count] = cube->signals[bands];
    return signals;
}

float nadir_cube_count_step(const NadirCube *cube)
{
    double squares = 0;
    for (int i = 0; i < cube->band_count; i++) {
        NadirSignal signal = cube->signals[i];
        if (nadir_sample_is_float(signal.node->encoding.type) ||
            signal.transfer.kind == NADIR_TRANSFER_PLANCK)
            return 0;
        squares += signal.transfer.kind != NADIR_TRANSFER_NONE ? pow(signal.transfer.gain, 2) : 1;
    }
    return (float)sqrt(squares / cube->band_count);
}

gboolean nadir_cube_fail_empty(const NadirCube *cube, NadirRun *run, GError **error)
{
    g_autoptr(GString) empty = g_string_new(NULL);
    int empty_count = 0;
    for (int i = 0; i < cube->band_count; i++) {
        gboolean found;
        if (!nadir_find_data(run, cube->signals[i], nadir_grid_bounds(&cube->image->grid), &found,
                             error))
            return FALSE;
        if (found)
            continue;
        g_string_append_printf(empty, "%s%d", empty_count > 0 ? "," : "", cube->indices[i] + 1);
        empty_count++;
    }
    if (empty_count > 0 && empty_count < cube->band_count)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("There are no valid pixels, since some bands hold only fill. Leave "
                            "them out with --exclude %s."),
                          empty->str);
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("There are no valid pixels: each lacks data in some band, is saturated, or "
                        "is the same in every band."));
}

static gboolean has_wavelengths(const NadirCube *cube)
{
    for (int i = 0; i < cube->image->band_count; i++)
        if (cube->image->bands[i].wavelength_nm <= 0)
            return FALSE;
    return TRUE;
}

NadirCurve nadir_cube_curve(const NadirCube *cube, NadirArena *arena, const char *name,
                            const float *values, double factor)
{
    /* A thermal band that was left out would stretch the axis. */
    int first = cube->indices[0];
    int count = 0;
    double *x = nadir_arena_alloc(arena, double, cube->image->band_count);
    double *y = nadir_arena_alloc(arena, double, cube->image->band_count);
    gboolean by_wavelength = has_wavelengths(cube);
    for (int i = first, good = 0; good < cube->band_count; i++) {
        const NadirBand *band = &cube->image->bands[i];
        gboolean is_good = cube->indices[good] == i;
        if (!is_good && nadir_band_is_thermal(band))
            continue;
        x[count] = by_wavelength ? band->wavelength_nm : i + 1;
        y[count] = is_good ? values[good] * factor : NAN;
        count++;
        if (is_good)
            good++;
    }
    return (NadirCurve){.name = name, .x = x, .y = y, .count = count};
}

static const char *title_of_values(const NadirBand *band)
{
    if (band->quantity == NADIR_QUANTITY_REFLECTANCE)
        return _("Reflectance");
    return *band->unit != '\0' ? band->unit : _("Value");
}

NadirPlot nadir_cube_plot(const NadirCube *cube, const NadirCurve *curves, int curve_count)
{
    return (NadirPlot){.x_title = has_wavelengths(cube) ? _("Wavelength (nm)") : _("Band"),
                       .y_title = title_of_values(nadir_cube_band(cube, 0)),
                       .curves = curves,
                       .curve_count = curve_count};
}

JsonArray *nadir_cube_json(const NadirCube *cube, const float *values)
{
    JsonArray *array = json_array_new();
    for (int i = 0, good = 0; i < cube->image->band_count; i++) {
        if (good < cube->band_count && cube->indices[good] == i)
            json_array_add_double_element(array, values[good++]);
        else
            json_array_add_null_element(array);
    }
    return array;
}
