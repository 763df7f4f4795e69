#include "geometry/placement.h"

#include "core/error.h"

enum {
    MOST_SCALE = 64,
    UTM_NORTH = 32600, /* EPSG codes on WGS 84, before the zone is added */
    UTM_SOUTH = 32700,
    UTM_ZONES = 60,
};

static const double southern_false_northing = 1e7;

/* The UTM zone on WGS 84, negative in the south, or 0. */
static int utm_zone(const char *crs)
{
    guint64 code;
    if (!g_str_has_prefix(crs, "EPSG:") ||
        !g_ascii_string_to_unsigned(crs + strlen("EPSG:"), 10, UTM_NORTH, UTM_SOUTH + UTM_ZONES,
                                    &code, NULL) ||
        code % 100 > UTM_ZONES)
        return 0;
    return code < UTM_SOUTH ? (int)code - UTM_NORTH : UTM_SOUTH - (int)code;
}

/* What to add to a northing in `from` to have it in `to`. USGS gives southern scenes in northern
 * zones, and others give the same ground in southern ones. */
static gboolean find_northing_offset(const char *from, const char *to, double *offset)
{
    *offset = 0;
    if (from == NULL || to == NULL || g_str_equal(from, to))
        return TRUE;
    *offset = copysign(southern_false_northing, utm_zone(from));
    return utm_zone(from) != 0 && utm_zone(from) == -utm_zone(to);
}

/* From pixel centres to the map, less `east` and `north`, whose size would cost precision. */
static NadirAffine to_map(const NadirGrid *grid, double east, double north)
{
    const double *t = grid->transform;
    NadirAffine from_corners = {{t[0] - east, t[1], t[2]}, {t[3] - north, t[4], t[5]}};
    return nadir_affine_chain(nadir_affine_shift(0.5, 0.5), from_corners);
}

static double snap(double value, double tolerance)
{
    return fabs(value - round(value)) < tolerance ? round(value) + 0.0 : value;
}

gboolean nadir_map_is_usable(const NadirAffine *map)
{
    NadirAffine inverse = nadir_affine_invert(*map);
    gboolean usable = isfinite(map->x[0]) && isfinite(map->y[0]);
    for (int i = 1; i < 3; i++)
        usable = usable && hypot(map->x[i], map->y[i]) <= MOST_SCALE &&
                 hypot(inverse.x[i], inverse.y[i]) <= MOST_SCALE;
    return usable;
}

gboolean nadir_place_on_grid(const NadirGrid *frame, const NadirGrid *other, int number,
                             NadirAffine *map, GError **error)
{
    double offset, east = frame->transform[0], north = frame->transform[3];
    if (!find_northing_offset(nadir_grid_crs(frame), nadir_grid_crs(other), &offset))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The projections differ: scene 1 is in %s, and scene %d in %s. "
                            "Reproject one of them first, for example with gdalwarp."),
                          nadir_grid_crs(frame), number, nadir_grid_crs(other));

    *map = nadir_affine_chain(to_map(frame, east, north),
                              nadir_affine_invert(to_map(other, east, north + offset)));
    /* Decimal origins and pixel sizes are inexact, and must not open seams. */
    for (int i = 0; i < 3; i++) {
        map->x[i] = snap(map->x[i], i == 0 ? 1e-4 : 1e-9);
        map->y[i] = snap(map->y[i], i == 0 ? 1e-4 : 1e-9);
    }
    return nadir_map_is_usable(map) ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The pixels of scenes 1 and %d differ in size by more than %d times."),
                      number, MOST_SCALE);
}

NadirRect nadir_map_extent(const NadirAffine *map, const NadirGrid *grid)
{
    NadirAffine inverse = nadir_affine_invert(*map);
    NadirPosition low = {-0.5, -0.5}, high = {grid->width - 0.5, grid->height - 0.5};
    nadir_affine_enclose(&inverse, &low, &high);
    return nadir_rect_between(nadir_whole_pixel(ceil(low.x)), nadir_whole_pixel(ceil(low.y)),
                              nadir_whole_pixel(ceil(high.x)), nadir_whole_pixel(ceil(high.y)));
}

/* One name stands for different colours on different sensors, so a role counts for more. */
static int rate_likeness(const NadirBand *a, const NadirBand *b)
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
    const gboolean roles_tell = has_roles(image) && has_roles(other);
    int best = -1, best_likeness = roles_tell;
    for (int i = 0; i < other->band_count; i++) {
        int likeness = rate_likeness(&image->bands[band], &other->bands[i]);
        if (likeness > best_likeness || (best >= 0 && likeness == best_likeness && i == band)) {
            best = i;
            best_likeness = likeness;
        }
    }
    return best < 0 && !roles_tell && image->band_count == other->band_count ? band : best;
}
