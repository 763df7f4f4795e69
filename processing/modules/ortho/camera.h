/* Between a raw scene's pixels and the ground, by GDAL: from RPCs, or else from control points. */
#pragma once

#include "raster/grid.h"

typedef struct {
    const char *crs; /* of the ground: degrees for RPCs */
    gboolean has_rpc;
    double middle_height, height_range; /* for which the RPCs were made, in metres */
    guint64 key;
    void *transformer;
} NadirCamera;

/* It lives in the arena, and any thread may use it. */
const NadirCamera *nadir_camera_new(NadirArena *arena, const NadirGrid *grid, GError **error);

/* In place, with pixels from the outer corner, and NaN where there is no answer. */
void nadir_camera_to_ground(const NadirCamera *camera, double height, NadirPosition *positions,
                            int count);
void nadir_camera_to_pixels(const NadirCamera *camera, double height, NadirPosition *positions,
                            int count);
