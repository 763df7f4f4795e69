#include "methods/spectra/references.h"

#include "methods/spectra/resample.h"
#include "raster/packing.h"

/* No reflectance is higher, so spectra that are must be in counts. */
static const float highest_reflectance = 2;

typedef struct {
    NadirArena *arena;
    const NadirLibrary *library;
} LibraryFile;

const NadirParameter nadir_only_parameters[] = {
    {"only", N_("Filter spectra"), N_("Those whose names begin so, such as Alunite|Kaolinite CM9"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Advanced")},
    {0},
};

void *nadir_library_file_load(const char *path, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    LibraryFile *file = nadir_arena_alloc(arena, LibraryFile, 1);
    *file = (LibraryFile){.arena = arena, .library = nadir_library_load(arena, path, error)};
    if (file->library == NULL)
        return NULL;
    nadir_arena_ref(arena);
    return file;
}

void nadir_library_file_free(void *file)
{
    nadir_arena_unref(((LibraryFile *)file)->arena);
}

const NadirLibrary *nadir_value_library(const NadirValue *value)
{
    return ((const LibraryFile *)value->contents)->library;
}

/* The spectra that --only chooses, in its order. */
static const NadirLibrary *choose_spectra(const NadirBuild *build, const NadirLibrary *library,
                                          GError **error)
{
    if (nadir_build_text(build, "only") == NULL)
        return library;
    g_auto(GStrv) prefixes = g_strsplit(nadir_build_text(build, "only"), "|", -1);
    g_autofree gboolean *is_taken = g_new0(gboolean, library->count);
    NadirSpectrum *spectra = nadir_arena_alloc(build->arena, NadirSpectrum, library->count);
    NadirLibrary chosen = {
        .spectra = spectra, .count = 0, .files = library->files, .notes = library->notes};
    for (char **prefix = prefixes; *prefix != NULL; prefix++) {
        gboolean is_known = FALSE;
        g_strstrip(*prefix);
        for (int i = 0; **prefix != '\0' && i < library->count; i++) {
            if (g_ascii_strncasecmp(library->spectra[i].name, *prefix, strlen(*prefix)) != 0)
                continue;
            if (!is_taken[i])
                spectra[chosen.count++] = library->spectra[i];
            is_taken[i] = TRUE;
            is_known = TRUE;
        }
        if (!is_known) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        _("The library has no spectrum “%s”."), *prefix);
            return NULL;
        }
    }
    return nadir_arena_copy(build->arena, &chosen, sizeof chosen);
}

gboolean nadir_build_fitted_library(const NadirBuild *build, const NadirCube *cube,
                                    const char *parameter, NadirFittedLibrary *fitted,
                                    GError **error)
{
    const NadirValue *value = nadir_step_get(build->step, parameter);
    const NadirLibrary *library = choose_spectra(build, nadir_value_library(value), error);
    if (library == NULL)
        return FALSE;
    for (guint i = 0; i < library->notes->len; i++)
        nadir_build_note(build, "%s", (const char *)library->notes->pdata[i]);
    float *values = nadir_library_resample(library, cube->image, cube->indices, cube->band_count);
    *fitted = (NadirFittedLibrary){.library = library,
                                   .path = value->text,
                                   .cube = cube,
                                   .values = nadir_arena_keep(build->arena, values, g_free)};
    return TRUE;
}

float *nadir_fitted_values(const NadirFittedLibrary *fitted, int spectrum)
{
    return fitted->values + (ptrdiff_t)spectrum * fitted->cube->band_count;
}

static int count_covered(const NadirFittedLibrary *fitted, int spectrum)
{
    int count = 0;
    for (int band = 0; band < fitted->cube->band_count; band++)
        count += !isnan(nadir_fitted_values(fitted, spectrum)[band]);
    return count;
}

static void widen(NadirRange *range, double value)
{
    *range = (NadirRange){MIN(range->minimum, value), MAX(range->maximum, value)};
}

gboolean nadir_fitted_check_coverage(const NadirFittedLibrary *fitted, int index, int covered,
                                     int wanted, const char *advice, GError **error)
{
    if (covered >= 2 && 2 * covered >= wanted)
        return TRUE;
    const NadirSpectrum *spectrum = &fitted->library->spectra[index];
    NadirRange scene = {INFINITY, 0};
    NadirRange library = scene;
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

/* Marks the bands at which any spectrum has a gap. */
static gboolean find_gaps(const NadirBuild *build, const NadirFittedLibrary *fitted,
                          gboolean *is_gap, GError **error)
{
    const NadirCube *cube = fitted->cube;
    int covered = cube->band_count;
    int worst = 0;
    for (int i = 0; i < fitted->library->count; i++) {
        if (count_covered(fitted, i) < count_covered(fitted, worst))
            worst = i;
        for (int band = 0; band < cube->band_count; band++) {
            if (isnan(nadir_fitted_values(fitted, i)[band]) && !is_gap[cube->indices[band]]) {
                is_gap[cube->indices[band]] = TRUE;
                covered--;
            }
        }
    }
    if (!nadir_fitted_check_coverage(
            fitted, worst, covered, cube->band_count,
            _("Leave the other bands out with --exclude, or use other spectra."), error))
        return FALSE;
    if (covered < cube->band_count)
        nadir_build_note(build, _("The spectra cover %d of the %d bands, and only those are used."),
                         covered, cube->band_count);
    return TRUE;
}

static NadirSpectra *gather(const NadirFittedLibrary *fitted, const gboolean *is_gap, float *peak)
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
                float value = nadir_fitted_values(fitted, i)[band];
                *values++ = value;
                *peak = MAX(*peak, value);
            }
        }
    }
    return spectra;
}

/* Spectra that are brighter than any reflectance are in the scene's stored numbers, unless its
 * scale leads to other values that can be as high. */
static NadirCubeKind choose_kind(const NadirBand *band, float peak)
{
    if (peak <= highest_reflectance)
        return NADIR_CUBE_REFLECTANCE;
    const NadirScale packing = band->packing.calibration.product;
    if (nadir_band_is_unpacked(band) && band->quantity != NADIR_QUANTITY_REFLECTANCE &&
        peak <= G_MAXUINT16 * packing.gain + packing.offset)
        return NADIR_CUBE_REFLECTIVE;
    return NADIR_CUBE_STORED;
}

gboolean nadir_build_references(const NadirBuild *build, const NadirImage *input,
                                const char *parameter, gboolean is_scale_free,
                                NadirSpectraSource *source, GError **error)
{
    const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_REFLECTANCE, NULL, error);
    NadirFittedLibrary fitted;
    if (cube == NULL || !nadir_build_fitted_library(build, cube, parameter, &fitted, error))
        return FALSE;
    int count = fitted.library->count;
    if (count > NADIR_MAX_SPECTRA)
        return nadir_fail_file(error, fitted.path,
                               _("It holds %d spectra, and --%s takes at most %d."), count,
                               parameter, NADIR_MAX_SPECTRA);
    g_autofree gboolean *is_gap = g_new0(gboolean, input->band_count);
    if (!find_gaps(build, &fitted, is_gap, error))
        return FALSE;

    float peak = 0;
    source->spectra = nadir_constant_analysis(
        build->arena, nadir_spectra_to_bytes(gather(&fitted, is_gap, &peak)));
    NadirCubeKind kind = choose_kind(&input->bands[cube->indices[0]], peak);
    if (kind == NADIR_CUBE_STORED && cube->was_calibrated && !is_scale_free)
        nadir_build_note(build, _("The spectra are too bright for reflectance, so they are taken "
                                  "as the scene's counts."));
    if (kind == NADIR_CUBE_REFLECTANCE && !is_scale_free && nadir_cube_count_step(cube) == 1)
        nadir_build_note(build, _("The spectra look like reflectance, but the scene holds counts "
                                  "without a calibration. Scale it with a gain step first."));

    source->cube = nadir_cube_new(build, input, kind, is_gap, error);
    source->count = count;
    source->names = nadir_arena_alloc(build->arena, const char *, count);
    for (int i = 0; i < count; i++)
        source->names[i] = fitted.library->spectra[i].name;
    return source->cube != NULL;
}
