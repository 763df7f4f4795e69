/* The part of a scene that is on screen. Screen positions are in device pixels, and scene positions
 * in full-resolution pixels, both from the outer corner. */
#pragma once

#include "base/rect.h"

typedef struct {
    int width, height;
    int scene_width, scene_height;
    NadirPosition centre; /* in the scene */
    double zoom;          /* device pixels to a scene pixel */
    NadirRect extent;     /* of all layers, in the scene's pixels; it may be empty */
} NadirViewport;

bool nadir_viewport_equal(const NadirViewport *a, const NadirViewport *b);

NadirPosition nadir_viewport_to_scene(const NadirViewport *viewport, NadirPosition on_screen);
NadirPosition nadir_viewport_to_screen(const NadirViewport *viewport, NadirPosition in_scene);

double nadir_viewport_fitting_zoom(const NadirViewport *viewport);
void nadir_viewport_fit(NadirViewport *viewport);

/* These keep the zoom within its limits, and the centre within the extent. */
double nadir_viewport_limit_zoom(const NadirViewport *viewport, double zoom);
void nadir_viewport_zoom_at(NadirViewport *viewport, double zoom, NadirPosition fixed_on_screen);
void nadir_viewport_centre_on(NadirViewport *viewport, NadirPosition in_scene);

/* The pyramid level whose pixels are nearest in size to the screen's at a zoom. */
int nadir_level_for_zoom(double zoom);

/* The pixels of a pyramid level that are on screen. It may be empty. */
NadirRect nadir_viewport_visible(const NadirViewport *viewport, int level);
