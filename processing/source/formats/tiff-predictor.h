/* TIFF's predictors on one row. libtiff undoes them a byte at a time, which takes nearly as long as
 * inflating. */
#pragma once

#include "engine/sample.h"

/* Horizontal differencing, of samples in this machine's byte order, `step` of them to a pixel. */
void nadir_predictor_apply_horizontal(NadirSampleType type, void *restrict to,
                                      const void *restrict from, size_t count, size_t step);
/* Of one band. `to` may be `from`. */
void nadir_predictor_undo_horizontal(NadirSampleType type, void *to, const void *from,
                                     size_t count);

/* The floating-point predictor, of one band. These spoil `from`. Of its `length` samples the first
 * `count` are wanted. */
void nadir_predictor_apply_floating(NadirSampleType type, void *to, void *from, size_t count);
void nadir_predictor_undo_floating(NadirSampleType type, void *to, void *from, size_t length,
                                   size_t count);
