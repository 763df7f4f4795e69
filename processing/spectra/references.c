#include "spectra/references.h"

#include "spectra/resample.h"

/* No reflectance is higher, so spectra that are must be in counts. */
static const float highest_reflectance = 2;

typedef struct {
    NadirArena *arena;
    const NadirLibrary *library;
} LibraryFile;

/* A library on a cube's bands. */
struct NadirMatcher {
    const NadirLibrary *library;
    const char *path;
    const NadirCube *cube;
    float *values;
    int fewest_bands; /* that a spectrum must cover to be a match */
};

void *nadir_library_file_load(const char *path, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    LibraryFile *file = nadir_arena_alloc(arena, LibraryFile, 1);
    *file = (LibraryFile){arena, nadir_library_load(arena, path, error)};
    if (file->library == NULL)
        return NULL;
    nadir_arena_ref(arena);
    return file;
}

void nadir_library_file_free(void *file)
{
    nadir_arena_unref(((LibraryFile *)file)->arena);
}

static NadirMatcher resample(const NadirBuild *build, const NadirCube *cube, const char *parameter)
{
    const NadirValue *value = nadir_step_get(build->step, parameter);
    const NadirLibrary *library = ((const LibraryFile *)value->contents)->library;
    for (guint i = 0; i < library->notes->len; i++)
        nadir_build_note(build, "%s", (const char *)library->notes->pdata[i]);
    float *values = nadir_library_resample(library, cube->image, cube->indices, cube->band_count);
    return (NadirMatcher){library, value->text, cube,
                          nadir_arena_keep(build->arena, values, g_free)};
}

static float *values_of(const NadirMatcher *fitted, int spectrum)
{
    return fitted->values + (ptrdiff_t)spectrum * fitted->cube->band_count;
}

static int count_covered(const NadirMatcher *fitted, int spectrum)
{
    int count = 0;
    for (int band = 0; band < fitted->cube->band_count; band++)
        count += !isnan(values_of(fitted, spectrum)[band]);
    return count;
}

static void widen(NadirRange *range, double value)
{
    *range = (NadirRange){MIN(range->minimum, value), MAX(range->maximum, value)};
}

/* Says why a spectrum reaches too few bands. `advice` is a whole sentence. */
static gboolean fail_coverage(const NadirMatcher *fitted, int index, int covered, int wanted,
                              const char *advice, GError **error)
{
    const NadirSpectrum *spectrum = &fitted->library->spectra[index];
    NadirRange scene = {INFINITY, 0}, library = scene;
    for (int band = 0; band < fitted->cube->band_count; band++)
        widen(&scene, nadir_cube_band(fitted->cube, band)->wavelength_nm);
    for (int i = 0; spectrum->wavelengths_nm != NULL && i < spectrum->count; i++)
        widen(&library, spectrum->wavelengths_nm[i]);

    if (covered == 0 && (scene.minimum <= 0 || spectrum->wavelengths_nm == NULL))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          scene.minimum <= 0
                              ? _("%s: The scene has no wavelengths, so a spectrum needs one value "
                                  "for each of its %d bands. “%s” has %d.")
                              : _("%s: The spectra have no wavelengths, so they need one value for "
                                  "each of the scene's %d bands. “%s” has %d."),
                          fitted->path, fitted->cube->image->band_count, spectrum->name,
                          spectrum->count);
    if (scene.minimum <= 0 || spectrum->wavelengths_nm == NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("%s: The spectra have values for only %d of %d bands. %s"),
                          fitted->path, covered, wanted, advice);
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("%s: The library does not cover the scene's wavelengths, %.0f–%.0f nm: it "
                        "reaches %d of %d bands. “%s” spans %.0f–%.0f nm. %s"),
                      fitted->path, scene.minimum, scene.maximum, covered, wanted, spectrum->name,
                      library.minimum, library.maximum, advice);
}

static gboolean is_enough(int covered, int wanted)
{
    return covered >= 2 && 2 * covered >= wanted;
}

/* Marks the bands at which any spectrum has a gap. */
static gboolean find_gaps(const NadirBuild *build, const NadirMatcher *fitted, gboolean *is_gap,
                          GError **error)
{
    const NadirCube *cube = fitted->cube;
    int covered = cube->band_count, worst = 0;
    for (int i = 0; i < fitted->library->count; i++) {
        worst = count_covered(fitted, i) < count_covered(fitted, worst) ? i : worst;
        for (int band = 0; band < cube->band_count; band++) {
            gboolean is_new = isnan(values_of(fitted, i)[band]) && !is_gap[cube->indices[band]];
            is_gap[cube->indices[band]] |= is_new;
            covered -= is_new;
        }
    }
    if (!is_enough(covered, cube->band_count))
        return fail_coverage(fitted, worst, covered, cube->band_count,
                             _("Leave the other bands out with --exclude, or use other spectra."),
                             error);
    if (covered < cube->band_count)
        nadir_build_note(build, _("The spectra cover %d of the %d bands, and only those are used."),
                         covered, cube->band_count);
    return TRUE;
}

static NadirSpectra *gather(const NadirMatcher *fitted, const gboolean *is_gap, float *peak)
{
    const NadirCube *cube = fitted->cube;
    int band_count = 0;
    for (int band = 0; band < cube->band_count; band++)
        band_count += !is_gap[cube->indices[band]];
    NadirSpectra *spectra = nadir_spectra_new(fitted->library->count, band_count);
    for (int i = 0; i < spectra->count; i++) {
        float *values = nadir_spectra_at(spectra, i);
        for (int band = 0; band < cube->band_count; band++) {
            if (!is_gap[cube->indices[band]]) {
                *values++ = values_of(fitted, i)[band];
                *peak = MAX(*peak, values[-1]);
            }
        }
    }
    return spectra;
}

gboolean nadir_build_references(const NadirBuild *build, const NadirImage *input,
                                const char *parameter, gboolean is_scale_free,
                                NadirSpectraSource *source, GError **error)
{
    const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_REFLECTANCE, NULL, error);
    if (cube == NULL)
        return FALSE;
    NadirMatcher fitted = resample(build, cube, parameter);
    int count = fitted.library->count;
    if (count > NADIR_MAX_SPECTRA)
        return nadir_fail_file(error, fitted.path,
                               _("It holds %d spectra, and --%s takes at most %d."), count,
                               parameter, NADIR_MAX_SPECTRA);
    g_autofree gboolean *is_gap = g_new0(gboolean, input->band_count);
    if (!find_gaps(build, &fitted, is_gap, error))
        return FALSE;

    float peak = 0;
    source->spectra =
        nadir_known_analysis(build->arena, nadir_spectra_to_bytes(gather(&fitted, is_gap, &peak)));
    gboolean are_counts = peak > highest_reflectance;
    if (are_counts && cube->was_calibrated && !is_scale_free)
        nadir_build_note(build, _("The spectra are too bright for reflectance, so they are taken "
                                  "as the scene's counts."));
    if (!are_counts && !is_scale_free && nadir_cube_count_step(cube) == 1)
        nadir_build_note(build, _("The spectra look like reflectance, but the scene holds counts "
                                  "without a calibration. Scale it with a gain step first."));

    source->cube = nadir_cube_new(
        build, input, are_counts ? NADIR_CUBE_REFLECTIVE : NADIR_CUBE_REFLECTANCE, is_gap, error);
    source->count = count;
    source->names = nadir_arena_alloc(build->arena, const char *, count);
    for (int i = 0; i < count; i++)
        source->names[i] = fitted.library->spectra[i].name;
    return source->cube != NULL;
}

const NadirMatcher *nadir_matcher_new(const NadirBuild *build, const NadirCube *cube,
                                      const char *parameter, const double *range_nm, GError **error)
{
    NadirMatcher fitted = resample(build, cube, parameter);
    int wanted = cube->band_count;
    for (int band = 0; range_nm != NULL && band < cube->band_count; band++) {
        double nm = nadir_cube_band(cube, band)->wavelength_nm;
        if (nm >= MIN(range_nm[0], range_nm[1]) && nm <= MAX(range_nm[0], range_nm[1]))
            continue;
        wanted--;
        for (int i = 0; i < fitted.library->count; i++)
            values_of(&fitted, i)[band] = NAN;
    }
    if (wanted < 2) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("Fewer than 2 of the scene's good bands have wavelengths within --range, "
                      "which is in nanometres."));
        return NULL;
    }

    int best = 0, most = 0;
    for (int i = 0; i < fitted.library->count; i++) {
        int covered = count_covered(&fitted, i);
        best = covered > most ? i : best;
        most = MAX(most, covered);
    }
    if (!is_enough(most, wanted)) {
        fail_coverage(&fitted, best, most, wanted,
                      _("Compare a part of them with --range, or use another library."), error);
        return NULL;
    }
    if (10 * most < 9 * wanted)
        nadir_build_note(build,
                         _("The library covers only %d of the %d bands, so the matches rest "
                           "on those."),
                         most, wanted);

    /* An angle over few bands is small by chance. */
    fitted.fewest_bands = MAX(3 * most / 4, 2);
    return nadir_arena_copy(build->arena, &fitted, sizeof fitted);
}

/* The angle is NaN if the two cannot be compared. */
static NadirMatch compare(const NadirMatcher *matcher, int index, const float *spectrum)
{
    const float *values = values_of(matcher, index);
    double dot = 0, own = 0, other = 0;
    int covered = 0;
    for (int band = 0; band < matcher->cube->band_count; band++) {
        if (isnan(values[band]))
            continue;
        dot += (double)values[band] * spectrum[band];
        own += (double)spectrum[band] * spectrum[band];
        other += (double)values[band] * values[band];
        covered++;
    }
    double cosine = covered >= matcher->fewest_bands ? dot / sqrt(own * other) : NAN;
    return (NadirMatch){matcher->library->spectra[index].name,
                        acos(CLAMP(cosine, -1, 1)) * 180 / G_PI, values, dot / other};
}

int nadir_matcher_find(const NadirMatcher *matcher, const float *spectrum,
                       NadirMatch matches[NADIR_MATCHES])
{
    int count = 0;
    for (int i = 0; matcher != NULL && i < matcher->library->count; i++) {
        NadirMatch match = compare(matcher, i, spectrum);
        if (isnan(match.degrees) ||
            (count == NADIR_MATCHES && match.degrees >= matches[count - 1].degrees))
            continue;
        int place = count < NADIR_MATCHES ? count++ : count - 1;
        for (; place > 0 && match.degrees < matches[place - 1].degrees; place--)
            matches[place] = matches[place - 1];
        matches[place] = match;
    }
    return count;
}
