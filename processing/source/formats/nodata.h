/* From the values with which a file marks no data to the one way in which the engine does. */
#pragma once

#include "engine/sample.h"

/* What reading has come across that may spoil a result. */
enum {
    NADIR_ODD_FILL = 1,    /* floats near the lowest, that the file does not call no data */
    NADIR_ODD_INTEGER = 2, /* that a float32 cannot hold */
};

typedef struct {
    double value;       /* as the file declares it, or NaN */
    unsigned *oddities; /* gets those bits from any thread, unless it is NULL */
} NadirNodata;

/* The encoding of samples of `type`. A value that they cannot hold becomes NaN. */
NadirEncoding nadir_nodata_settle(NadirNodata *nodata, NadirSampleType type);

/* Leaves NaN in floats. Integers keep the value, which is their encoding's fill. */
void nadir_nodata_unify(NadirNodata nodata, NadirEncoding encoding, void *samples, size_t count);
