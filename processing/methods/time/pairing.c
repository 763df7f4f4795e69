#include "methods/time/pairing.h"
#include "methods/time/harmonise.h"

/* The band of `other` that matches band `index` of `first`, or -1. A role counts for more than a
 * name, and a name for more than a position. */
static int find_partner(const NadirImage *first, int index, const NadirImage *other)
{
    const NadirBand *wanted = &first->bands[index];
    gboolean has_sensors = first->acquisition.sensor != NULL && other->acquisition.sensor != NULL;
    gboolean names_differ =
        has_sensors && !g_str_equal(first->acquisition.sensor, other->acquisition.sensor);
    int found = -1;
    int best = 0;
    for (int i = 0; i < other->band_count; i++) {
        const NadirBand *band = &other->bands[i];
        gboolean has_roles = wanted->role != NADIR_ROLE_NONE && band->role != NADIR_ROLE_NONE;
        if (has_roles && band->role != wanted->role)
            continue;
        gboolean has_same_name = nadir_band_is_called(band, wanted->name) &&
                                 (!names_differ || wanted->wavelength_nm == 0);
        gboolean has_same_position =
            i == index && first->band_count == other->band_count && !names_differ &&
            (first->band_count == 1 ? wanted->quantity != NADIR_QUANTITY_INDEX
                                    : nadir_image_find_band(other, wanted->name, NULL) < 0);
        int score = 4 * has_roles + 2 * has_same_name + has_same_position;
        if (score > best) {
            best = score;
            found = i;
        }
    }
    return found;
}

static gboolean check_levels(const NadirImage *const images[2], const char *const names[2],
                             GError **error)
{
    const NadirAcquisition *first = &images[0]->acquisition;
    const NadirAcquisition *other = &images[1]->acquisition;
    const gboolean is_known = (first->level != NULL || first->sensor != NULL) &&
                              (other->level != NULL || other->sensor != NULL);
    if (!is_known || first->is_dehazed || other->is_dehazed ||
        nadir_acquisition_is_surface_reflectance(first) ==
            nadir_acquisition_is_surface_reflectance(other))
        return TRUE;
    if (first->level != NULL && other->level != NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Of %s and %s, one is Level 1 and the other Level 2, so only one is "
                            "corrected for the atmosphere. Use scenes of one level."),
                          names[0], names[1]);
    const int unknown = first->level == NULL ? 0 : 1;
    return nadir_fail(
        error, NADIR_ERROR_SCENE,
        _("%s is Level 2, but nothing tells whether %s is corrected for the atmosphere "
          "too. If it is, put “describe --level surface” before this step."),
        names[1 - unknown], names[unknown]);
}

static gboolean check_units(const NadirImage *const images[2], const char *const names[2],
                            int index, GError **error)
{
    const NadirBand *a = &images[0]->bands[index];
    const NadirBand *b = &images[1]->bands[index];
    if (a->legend == NULL && !check_levels(images, names, error))
        return FALSE;
    if (a->quantity != b->quantity && a->quantity != NADIR_QUANTITY_UNKNOWN &&
        b->quantity != NADIR_QUANTITY_UNKNOWN)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("Band %s is in other units in %s than in %s. Put “calibrate” before this step."),
            a->name, names[0], names[1]);
    return TRUE;
}

/* `partners` has, for each band that is kept, its index in each image. */
static NadirImage **take_subsets(const NadirBuild *build, const NadirImage *const *images,
                                 int count, const int *partners, int band_count)
{
    NadirImage **subsets = nadir_arena_alloc(build->arena, NadirImage *, count);
    g_autofree int *in_order = g_new(int, band_count);
    g_autofree const int **orders = g_new(const int *, count);
    for (int i = 0; i < count; i++) {
        subsets[i] = nadir_image_new(build->arena, images[i], band_count);
        subsets[i]->side_band_count = 0;
        orders[i] = in_order;
        for (int band = 0; band < band_count; band++) {
            subsets[i]->bands[band] = images[i]->bands[partners[band * count + i]];
            subsets[i]->signals[band] = images[i]->signals[partners[band * count + i]];
            in_order[band] = band;
        }
    }
    nadir_harmonise_scenes(build, subsets, orders, count, band_count);
    return subsets;
}

const NadirImage **nadir_build_pairing(const NadirBuild *build, const NadirImage *const *images,
                                       const char *const *names, int count, const NadirGrid *grid,
                                       GError **error)
{
    const NadirImage *first = images[0];
    const NadirImage **paired = nadir_arena_alloc(build->arena, const NadirImage *, count);
    g_autofree int *partners = g_new(int, (size_t)count * first->band_count);
    g_autoptr(GString) dropped = g_string_new(NULL);
    int kept = 0;
    for (int band = 0; band < first->band_count; band++) {
        if (first->bands[band].role == NADIR_ROLE_QUALITY)
            continue;
        gboolean is_shared = TRUE;
        for (int i = 0; is_shared && i < count; i++) {
            partners[kept * count + i] = i == 0 ? band : find_partner(first, band, images[i]);
            is_shared = partners[kept * count + i] >= 0;
        }
        if (is_shared)
            kept++;
        else
            g_string_append_printf(dropped, "%s%s", dropped->len > 0 ? ", " : "",
                                   first->bands[band].name);
    }
    if (kept == 0) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The scenes have no band in common. “describe” gives bands their roles."));
        return NULL;
    }
    if (dropped->len > 0)
        nadir_build_note(build, _("Not all scenes have %s, so that is left out."), dropped->str);
    NadirImage **subsets = take_subsets(build, images, count, partners, kept);
    for (int i = 0; i < count; i++) {
        for (int band = 0; i > 0 && band < kept; band++)
            if (!check_units((const NadirImage *[]){subsets[0], subsets[i]},
                             (const char *[]){names[0], names[i]}, band, error))
                return NULL;
        paired[i] =
            nadir_build_align(build, subsets[i], names[i], grid, NADIR_RESAMPLE_BILINEAR, error);
        if (paired[i] == NULL)
            return NULL;
    }
    return paired;
}
