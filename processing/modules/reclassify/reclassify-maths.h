/* The lookup table of a reclassification. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_BYTE_CODES = 256
};

typedef struct {
    uint8_t codes[NADIR_BYTE_CODES]; /* the new one for each stored byte, that of no data too */
} NadirCodeTable;
