/* Continuum removal: each spectrum is divided by its convex hull. */
#include "methods/spectra/hull.h"

static const NadirImage *build_continuum(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_REFLECTANCE, NULL, error);
    if (cube == NULL)
        return NULL;
    const NadirSpectralRange *range = nadir_build_range(build, cube, 3, error);
    if (range == NULL)
        return NULL;
    const NadirSignal *ratios = nadir_build_continuum(build, cube, range, FALSE);
    NadirImage *output = nadir_image_new(build->arena, input, range->count);
    for (int i = 0; i < range->count; i++) {
        int position = 0; /* in the scene's own order */
        for (int j = 0; j < range->count; j++)
            position += range->bands[j] < range->bands[i];
        const NadirBand *own = nadir_cube_band(cube, range->bands[i]);
        output->bands[position] = nadir_band_derived(own->name, NADIR_QUANTITY_UNKNOWN);
        output->bands[position].wavelength_nm = own->wavelength_nm;
        output->bands[position].fwhm_nm = own->fwhm_nm;
        output->signals[position] = ratios[i];
    }
    return output;
}

const NadirModule nadir_module_continuum = {
    .name = "continuum",
    .title = N_("Continuum removal"),
    .help = N_("Divides each spectrum by its convex hull, which leaves its absorption features."),
    .parameters =
        (const NadirParameter *const[]){nadir_range_parameters, nadir_cube_parameters, NULL},
    .examples = (const char *const[]){"--exclude 1", "--range 2000,2400", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .build = build_continuum,
};
