#include "core/grid.h"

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
    double east = map[0] - t[0], north = map[1] - t[3], determinant = t[1] * t[5] - t[2] * t[4];
    pixel[0] = (east * t[5] - north * t[2]) / determinant;
    pixel[1] = (north * t[1] - east * t[4]) / determinant;
    return isfinite(pixel[0]) && isfinite(pixel[1]);
}

static double pixel_area(const NadirGrid *grid)
{
    const double *t = grid->transform;
    return fabs(t[1] * t[5] - t[2] * t[4]);
}

double nadir_grid_pixel_km2(const NadirGrid *grid)
{
    if (!grid->has_transform || grid->projection == NULL || grid->projection->metres_per_unit == 0)
        return NAN;
    return pixel_area(grid) * pow(grid->projection->metres_per_unit, 2) / 1e6;
}

int nadir_level_size(int size, int level)
{
    return nadir_divide_up(size, 1 << level);
}

NadirGrid nadir_grid_at_level(const NadirGrid *grid, int level)
{
    NadirGrid reduced = *grid;
    reduced.width = nadir_level_size(grid->width, level);
    reduced.height = nadir_level_size(grid->height, level);
    for (int i = 0; i < 6; i++)
        if (i % 3 != 0)
            reduced.transform[i] = ldexp(grid->transform[i], level);
    return reduced;
}

gboolean nadir_grid_matches(const NadirGrid *a, const NadirGrid *b)
{
    if (a->width != b->width || a->height != b->height)
        return FALSE;
    if (!a->has_transform || !b->has_transform)
        return TRUE;
    if (g_strcmp0(nadir_grid_crs(a), nadir_grid_crs(b)) != 0)
        return FALSE;

    for (int corner = 0; corner < 2; corner++) {
        double in_a[2], in_b[2];
        nadir_grid_to_map(a, corner * a->width, corner * a->height, in_a);
        nadir_grid_to_map(b, corner * a->width, corner * a->height, in_b);
        if (hypot(in_a[0] - in_b[0], in_a[1] - in_b[1]) > 0.01 * sqrt(pixel_area(a)))
            return FALSE;
    }
    return TRUE;
}
