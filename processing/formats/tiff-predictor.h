/* Undoes TIFF's predictors on one row of one band. libtiff does it a byte at a time, which takes
 * nearly as long as inflating. */
#pragma once

#include "core/sample.h"

/* Horizontal differencing, of samples in this machine's byte order. `to` may be `from`. */
void nadir_predictor_undo_horizontal(NadirSampleType type, void *to, const void *from,
                                     size_t count);

/* The floating-point predictor, of a row of `length` float32 samples of which the first `count` are
 * wanted. Spoils `from`. */
void nadir_predictor_undo_floating(void *to, void *from, size_t length, size_t count);
