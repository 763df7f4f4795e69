#include "methods/registration/placement.h"

#include "base/error.h"
#include "raster/resample/align.h"

enum {
    MAX_SCALE = 64
};

gboolean nadir_map_is_usable(const NadirAffine *map)
{
    NadirAffine inverse = nadir_affine_invert(*map);
    gboolean usable = isfinite(map->x[0]) && isfinite(map->y[0]);
    for (int i = 1; i < 3; i++)
        usable = usable && hypot(map->x[i], map->y[i]) <= MAX_SCALE &&
                 hypot(inverse.x[i], inverse.y[i]) <= MAX_SCALE;
    return usable;
}

gboolean nadir_place_on_grid(const NadirGrid *frame, const NadirGrid *other, int number,
                             NadirAffine *map, NadirGrid *lattice, GError **error)
{
    NadirRect extent;
    *lattice = *other;
    if (!nadir_grid_find_extent(frame, other, &extent, error)) {
        g_prefix_error(error, _("Scenes 1 and %d: "), number);
        return FALSE;
    }
    if (nadir_rect_is_empty(extent) || MAX(extent.width, extent.height) > NADIR_MAX_SIDE)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("The scenes do not overlap: scene %d lies too far away for the first one's grid."),
            number);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirGrid plain = nadir_grid_scale(frame, 1);
    NadirGrid around = nadir_grid_crop(arena, &plain, extent);
    if (!nadir_grids_find_affine(&around, other, map)) {
        *lattice = around;
        *map = nadir_affine_shift(0, 0);
    }
    *map = nadir_affine_chain(nadir_affine_shift(-extent.x, -extent.y), *map);
    return nadir_map_is_usable(map) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The pixels of scenes 1 and %d differ in size by more than %d times."),
                      number, MAX_SCALE);
}

NadirRect nadir_map_extent(const NadirAffine *map, const NadirGrid *grid)
{
    NadirAffine inverse = nadir_affine_invert(*map);
    NadirPosition low = {-0.5, -0.5};
    NadirPosition high = {grid->width - 0.5, grid->height - 0.5};
    nadir_affine_enclose(&inverse, &low, &high);
    return nadir_rect_between(nadir_whole_pixel(ceil(low.x)), nadir_whole_pixel(ceil(low.y)),
                              nadir_whole_pixel(ceil(high.x)), nadir_whole_pixel(ceil(high.y)));
}

/* One name stands for different colours on different sensors, so a role counts for more. */
static int score_similarity(const NadirBand *a, const NadirBand *b)
{
    gboolean same_name = g_ascii_strcasecmp(a->name, b->name) == 0;
    if (a->role == NADIR_ROLE_NONE && b->role == NADIR_ROLE_NONE)
        return 2 * same_name;
    if (a->role == NADIR_ROLE_NONE || b->role == NADIR_ROLE_NONE)
        return same_name;
    return a->role == b->role ? 2 + same_name : 0;
}

static gboolean has_roles(const NadirImage *image)
{
    for (int i = 0; i < image->band_count; i++)
        if (image->bands[i].role != NADIR_ROLE_NONE)
            return TRUE;
    return FALSE;
}

int nadir_find_counterpart(const NadirImage *image, int band, const NadirImage *other)
{
    const gboolean both_have_roles = has_roles(image) && has_roles(other);
    int best = -1;
    int best_score = both_have_roles;
    for (int i = 0; i < other->band_count; i++) {
        int score = score_similarity(&image->bands[band], &other->bands[i]);
        if (score > best_score || (best >= 0 && score == best_score && i == band)) {
            best = i;
            best_score = score;
        }
    }
    if (best < 0 && !both_have_roles && image->band_count == other->band_count)
        return band;
    return best;
}
