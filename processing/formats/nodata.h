/* From the values with which a file marks no data to the one way in which the engine does. */
#pragma once

#include "core/sample.h"

typedef struct {
    double value;  /* as the file declares it, or NaN */
    bool and_zero; /* 0 is no data as well */
} NadirNodata;

/* The encoding of samples of `type`. A value that they cannot hold becomes NaN. */
NadirEncoding nadir_nodata_settle(NadirNodata *nodata, NadirSampleType type);

/* Leaves NaN in floats, and the encoding's fill in integers. */
void nadir_nodata_unify(NadirNodata nodata, NadirEncoding encoding, void *samples, size_t count);
