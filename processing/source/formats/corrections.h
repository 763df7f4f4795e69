/* Corrects what some producers' files are known to misstate, whatever their format. */
#pragma once

#include "source/formats/raster.h"

/* For a raster that has just been opened. Doubtful corrections add to the scene's notes. */
void nadir_raster_correct(NadirScene *scene, NadirRaster *raster);
