#include "methods/topography/pixel-sides.h"

#include "raster/ground.h"

/* Between knots this far apart, interpolation is right to a few parts in 100,000. */
static const double knot_spacing_metres = 100e3;
static const double tolerated_distortion = 0.01;

static NadirPixelSides measure_or(const NadirGrid *grid, NadirPosition pixel,
                                  NadirPixelSides fallback)
{
    double metres[2];
    if (!nadir_ground_pixel_sides(grid, pixel, metres))
        return fallback;
    return (NadirPixelSides){.across = (float)metres[0], .down = (float)metres[1]};
}

/* The largest share by which a length at a corner of the grid is not what `rows` make of it. */
static double find_distortion(const NadirGrid *grid, const NadirRowSides *rows)
{
    double largest = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int x = corner % 2 * (grid->width - 1);
        const int y = corner / 2 * (grid->height - 1);
        const NadirPosition pixel = {x, y};
        const NadirPixelSides assumed = nadir_sides_of_row(rows, y);
        const NadirPixelSides found = measure_or(grid, pixel, assumed);
        largest = fmax(largest, fabsf(found.across / assumed.across - 1));
        largest = fmax(largest, fabsf(found.down / assumed.down - 1));
        largest = fmax(largest, fabs(nadir_ground_pixel_skew(grid, pixel)) / 2);
    }
    return largest;
}

gboolean nadir_build_row_sides(const NadirBuild *build, const NadirGrid *grid, NadirRowSides *rows,
                               GError **error)
{
    const double middle_column = (grid->width - 1) / 2.0;
    const double last_row = grid->height - 1;
    const NadirPixelSides middle =
        measure_or(grid, (NadirPosition){middle_column, last_row / 2}, (NadirPixelSides){0});
    if (middle.down == 0)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("This needs the size of a pixel on the ground. “describe --crs” gives "
                            "the scene a coordinate system."));

    const int steps =
        (int)CLAMP(ceil(last_row * middle.down / knot_spacing_metres), 1, NADIR_MAX_SIDE_KNOTS - 1);
    *rows = (NadirRowSides){.count = steps + 1, .knots_per_row = (float)(steps / MAX(last_row, 1))};
    for (int i = 0; i <= steps; i++)
        rows->knots[i] =
            measure_or(grid, (NadirPosition){middle_column, last_row * i / steps}, middle);

    const double distortion = build->level == 0 ? find_distortion(grid, rows) : 0;
    if (distortion > tolerated_distortion)
        nadir_build_note(build,
                         _("This projection distorts lengths unevenly, so results can be off by "
                           "about %.0f %%. Reproject to UTM or to degrees first."),
                         100 * distortion);
    return TRUE;
}
