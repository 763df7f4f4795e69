/* Sorts a brightness temperature into its class. */
#pragma once

#include "engine/sample.h"

enum {
    NADIR_THERMAL_CLASSES = 9
};

typedef struct {
    float kelvin[NADIR_THERMAL_CLASSES - 1]; /* where classes 2 and up begin */
} NadirThermalThresholds;

NADIR_INLINE uint8_t nadir_thermal_class(const NadirThermalThresholds *thresholds, float kelvin)
{
    int code = 1;
    NADIR_UNROLL
    for (int i = 0; i < NADIR_THERMAL_CLASSES - 1; i++)
        code += kelvin >= thresholds->kelvin[i];
    return (uint8_t)(nadir_is_missing(kelvin) ? NADIR_NO_CLASS : code);
}
