#pragma once

#include "engine/sample.h"

enum {
    NADIR_THERMAL_CLASSES = 9
};

typedef struct {
    float kelvin[NADIR_THERMAL_CLASSES - 1]; /* where classes 2 and up begin */
} NadirThermalLimits;

NADIR_INLINE uint8_t nadir_thermal_class(const NadirThermalLimits *limits, float kelvin)
{
    int code = 1;
    NADIR_UNROLL
    for (int i = 0; i < NADIR_THERMAL_CLASSES - 1; i++)
        code += kelvin >= limits->kelvin[i];
    return (uint8_t)(nadir_is_missing(kelvin) ? NADIR_NO_CLASS : code);
}
