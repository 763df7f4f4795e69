#include "methods/spectra/hull.h"

const NadirParameter nadir_range_parameters[] = {
    {"range", N_("Wavelength range"),
     N_("Only bands in this range are used, such as 2000,2400 for clays and carbonates"),
     .type = NADIR_PARAMETER_NUMBERS, .unit = "nm", .range = {0, 1e6}, .slider = {350, 2500},
     .items = (const char *const[]){N_("From"), N_("To"), NULL}},
    {0},
};

static NadirSpectralRange new_range(NadirArena *arena, int capacity)
{
    return (NadirSpectralRange){.count = 0,
                                .bands = nadir_arena_alloc(arena, int, capacity),
                                .positions = nadir_arena_alloc(arena, float, capacity)};
}

/* Keeps the range sorted by position. */
static void insert(NadirSpectralRange *range, int band, float position)
{
    int place = range->count++;
    for (; place > 0 && range->positions[place - 1] > position; place--) {
        range->bands[place] = range->bands[place - 1];
        range->positions[place] = range->positions[place - 1];
    }
    range->bands[place] = band;
    range->positions[place] = position;
}

static const NadirSpectralRange *find_range(const NadirCube *cube, NadirArena *arena,
                                            double from_nm, double to_nm)
{
    NadirSpectralRange range = new_range(arena, cube->band_count);
    for (int band = 0; band < cube->band_count; band++) {
        const double nm = nadir_cube_band(cube, band)->wavelength_nm;
        if (nm >= MIN(from_nm, to_nm) && nm <= MAX(from_nm, to_nm))
            insert(&range, band, (float)(nm > 0 ? nm : cube->indices[band]));
    }
    return nadir_arena_copy(arena, &range, sizeof range);
}

const NadirSpectralRange *nadir_cube_whole_range(const NadirCube *cube, NadirArena *arena)
{
    return find_range(cube, arena, 0, INFINITY);
}

const NadirSpectralRange *nadir_build_range(const NadirBuild *build, const NadirCube *cube,
                                            int min_bands, GError **error)
{
    const NadirValue *bounds = nadir_step_get(build->step, "range");
    const NadirSpectralRange *range =
        bounds != NULL ? find_range(cube, build->arena, bounds->numbers[0], bounds->numbers[1])
                       : nadir_cube_whole_range(cube, build->arena);
    if (range->count >= min_bands)
        return range;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("Fewer than %d of the scene's good bands have wavelengths within --range, which "
                  "is in nanometres."),
                min_bands);
    return NULL;
}

NadirSignal *nadir_range_signals(const NadirSpectralRange *range, const NadirCube *cube,
                                 NadirArena *arena)
{
    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, range->count);
    for (int i = 0; i < range->count; i++)
        signals[i] = cube->signals[range->bands[i]];
    return signals;
}

NadirSignal *nadir_build_continuum(const NadirBuild *build, const NadirCube *cube,
                                   const NadirSpectralRange *range, gboolean gives_features)
{
    static const NadirOperation operation = {.name = "continuum"};
    const size_t size = sizeof(NadirContinuumSettings) + range->count * sizeof(float);
    g_autofree NadirContinuumSettings *job = g_malloc(size);
    job->gives_features = gives_features;
    memcpy(job + 1, range->positions, range->count * sizeof(float));
    NadirSignal *signals = nadir_range_signals(range, cube, build->arena);
    const NadirNode *node = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                                .inputs = signals,
                                                                .input_count = range->count,
                                                                .settings = job,
                                                                .settings_size = size,
                                                                .encoding = NADIR_VALUES,
                                                                .output_count = range->count})
                                .node;
    for (int i = 0; i < range->count; i++)
        signals[i] = nadir_node_output(node, i);
    return signals;
}

NadirCurve nadir_curve_remove_continuum(NadirArena *arena, NadirCurve curve, double from_nm,
                                        double to_nm)
{
    NadirSpectralRange range = new_range(arena, curve.count);
    double *y = nadir_arena_alloc(arena, double, curve.count);
    for (int i = 0; i < curve.count; i++) {
        y[i] = NAN;
        if (isfinite(curve.y[i]) && curve.x[i] >= from_nm && curve.x[i] <= to_nm)
            insert(&range, i, (float)curve.x[i]);
    }
    float *values = nadir_arena_alloc(arena, float, curve.count);
    for (int i = 0; i < range.count; i++)
        values[i] = (float)curve.y[range.bands[i]];
    if (range.count > 0)
        nadir_remove_continuum(range.positions, values, nadir_arena_alloc(arena, int, range.count),
                               1, range.count, NAN);
    for (int i = 0; i < range.count; i++)
        y[range.bands[i]] = values[i];
    curve.y = y;
    return curve;
}
