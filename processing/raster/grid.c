#include "raster/grid.h"

#include "base/hash.h"
#include "raster/transformer.h"

enum {
    CONTROL_POINT_SIZE = 6 /* column, row, 0, and x, y and z on the map */
};

NadirRect nadir_grid_bounds(const NadirGrid *grid)
{
    return (NadirRect){0, 0, grid->width, grid->height};
}

const char *nadir_grid_crs(const NadirGrid *grid)
{
    return grid->projection != NULL ? grid->projection->crs : NULL;
}

void nadir_grid_to_map(const NadirGrid *grid, double x, double y, double map[2])
{
    const double *t = grid->transform;
    map[0] = t[0] + x * t[1] + y * t[2];
    map[1] = t[3] + x * t[4] + y * t[5];
}

gboolean nadir_grid_from_map(const NadirGrid *grid, const double map[2], double pixel[2])
{
    const double *t = grid->transform;
    double east = map[0] - t[0];
    double north = map[1] - t[3];
    double determinant = t[1] * t[5] - t[2] * t[4];
    pixel[0] = (east * t[5] - north * t[2]) / determinant;
    pixel[1] = (north * t[1] - east * t[4]) / determinant;
    return isfinite(pixel[0]) && isfinite(pixel[1]);
}

const char *nadir_grid_definition(const NadirGrid *grid)
{
    return grid->projection != NULL ? grid->projection->definition : NULL;
}

gboolean nadir_grid_has_impossible_degrees(const NadirGrid *grid)
{
    const NadirProjection *projection = grid->projection;
    if (!grid->has_transform || projection == NULL || projection->metres_per_unit > 0 ||
        projection->full_turn == 0)
        return FALSE;
    /* Global grids often have the centres of their outer pixels on the poles. */
    const double overhang = projection->full_turn / 360;
    for (int corner = 0; corner < 4; corner++) {
        double map[2];
        double x = corner % 2 == 0 ? 0.5 : grid->width - 0.5;
        double y = corner < 2 ? 0.5 : grid->height - 0.5;
        nadir_grid_to_map(grid, x, y, map);
        if (fabs(map[0]) > 2 * projection->full_turn ||
            fabs(map[1]) > projection->full_turn / 4 + overhang)
            return TRUE;
    }
    return FALSE;
}

void nadir_grid_set_transform(NadirGrid *grid, const double transform[6])
{
    double determinant = transform[1] * transform[5] - transform[2] * transform[4];
    if (determinant == 0 || !isfinite(determinant + transform[0] + transform[3]))
        return;
    grid->has_transform = TRUE;
    memcpy(grid->transform, transform, sizeof grid->transform);
}

NadirGrid nadir_grid_crop(NadirArena *arena, const NadirGrid *grid, NadirRect area)
{
    NadirGrid part = *grid;
    part.width = area.width;
    part.height = area.height;
    double corner[2];
    nadir_grid_to_map(grid, area.x, area.y, corner);
    part.transform[0] = corner[0];
    part.transform[3] = corner[1];

    size_t count = (size_t)CONTROL_POINT_SIZE * grid->control_point_count;
    double *points = NULL;
    if (count > 0)
        points = nadir_arena_copy(arena, grid->control_points, count * sizeof(double));
    for (size_t i = 0; i < count; i += CONTROL_POINT_SIZE) {
        points[i] -= area.x;
        points[i + 1] -= area.y;
    }
    part.control_points = points;
    if (grid->rpc != NULL) {
        double *rpc = nadir_arena_copy(arena, grid->rpc, NADIR_RPC_SIZE * sizeof(double));
        rpc[NADIR_RPC_SAMPLE_OFFSET] -= area.x;
        rpc[NADIR_RPC_LINE_OFFSET] -= area.y;
        part.rpc = rpc;
    }
    return part;
}

NadirGrid nadir_grid_scale(const NadirGrid *grid, double factor)
{
    const int max_side = G_MAXINT / 4;
    NadirGrid scaled = {.width = (int)fmin(ceil(grid->width / factor - 1e-6), max_side),
                        .height = (int)fmin(ceil(grid->height / factor - 1e-6), max_side),
                        .has_transform = grid->has_transform,
                        .projection = grid->projection};
    scaled.width = MAX(scaled.width, 1);
    scaled.height = MAX(scaled.height, 1);
    for (int i = 0; i < 6; i++) {
        gboolean is_origin = i == 0 || i == 3;
        scaled.transform[i] = grid->transform[i] * (is_origin ? 1 : factor);
    }
    return scaled;
}

double nadir_grid_pixel_size(const NadirGrid *grid)
{
    const double *t = grid->transform;
    return sqrt(fabs(t[1] * t[5] - t[2] * t[4]));
}

guint64 nadir_grid_key(const NadirGrid *grid)
{
    const char *crs = nadir_grid_definition(grid);
    if (crs == NULL)
        crs = "";
    guint64 key = nadir_hash(nadir_hash(grid->width, grid->height), grid->has_transform);
    key = nadir_hash_bytes(key, grid->transform, sizeof grid->transform);
    return nadir_hash_bytes(key, crs, strlen(crs));
}

int nadir_level_size(int size, int level)
{
    return nadir_divide_up(size, 1 << level);
}

NadirGrid nadir_grid_at_level(const NadirGrid *grid, int level)
{
    if (level == 0)
        return *grid;
    NadirGrid reduced = nadir_grid_scale(grid, ldexp(1, level));
    reduced.width = nadir_level_size(grid->width, level);
    reduced.height = nadir_level_size(grid->height, level);
    return reduced;
}

gboolean nadir_grid_matches(const NadirGrid *a, const NadirGrid *b)
{
    if (a->width != b->width || a->height != b->height)
        return FALSE;
    if (!a->has_transform || !b->has_transform)
        return TRUE;
    if (!nadir_crs_equal(nadir_grid_definition(a), nadir_grid_definition(b)))
        return FALSE;

    /* Three corners determine an affine transform. */
    const double tolerance_pixels = 0.01;
    for (int corner = 0; corner < 3; corner++) {
        double x = corner == 1 ? a->width : 0;
        double y = corner == 2 ? a->height : 0;
        double in_a[2], in_b[2];
        nadir_grid_to_map(a, x, y, in_a);
        nadir_grid_to_map(b, x, y, in_b);
        if (hypot(in_a[0] - in_b[0], in_a[1] - in_b[1]) >
            tolerance_pixels * nadir_grid_pixel_size(a))
            return FALSE;
    }
    return TRUE;
}
