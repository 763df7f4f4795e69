/* A pointwise function that is applied as samples are loaded. Gain and calibration are transfers,
 * so they fuse into whichever kernel reads the band and never make a plane of their own. */
#pragma once

#include "base/portable.h"

typedef enum {
    NADIR_TRANSFER_NONE,
    NADIR_TRANSFER_LINEAR,  /* value × gain + offset */
    NADIR_TRANSFER_CLAMPED, /* the same, saturated to 0..ceiling */
    NADIR_TRANSFER_PLANCK,  /* the same, as a radiance, turned into kelvin */
} NadirTransferKind;

typedef struct {
    NadirTransferKind kind;
    float gain, offset;
    float ceiling;
    float k1, k2;
} NadirTransfer;

/* Natural logarithm of a positive finite number, from the series of 2 atanh(s). Unlike logf it
 * vectorises, and gives the same bits on every back end. */
NADIR_INLINE float nadir_log(float value)
{
    const uint32_t root_half = 0x3f3504f3;
    int32_t exponent = (int32_t)(nadir_float_to_bits(value) - root_half) >> 23;
    float mantissa = nadir_float_from_bits(nadir_float_to_bits(value) - ((uint32_t)exponent << 23));
    float s = (mantissa - 1.0F) / (mantissa + 1.0F);
    float s2 = s * s;
    float series = 2.0F + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7 + s2 * (2.0F / 9))));
    return (float)exponent * 0.69314718F + s * series;
}

/* A radiance of zero or less has no temperature. */
NADIR_INLINE float nadir_brightness_temperature(float radiance, float k1, float k2)
{
    float kelvin = k2 / nadir_log(k1 / radiance + 1.0F);
    return radiance > 1e-6F ? kelvin : NAN;
}

/* `kind` is apart from the transfer so that a loop can pass a constant. */
NADIR_INLINE float nadir_transfer_apply(NadirTransferKind kind, NadirTransfer transfer, float value)
{
    if (kind == NADIR_TRANSFER_NONE)
        return value;
    value = value * transfer.gain + transfer.offset;
    if (kind == NADIR_TRANSFER_CLAMPED)
        return nadir_clamp(value, 0.0F, transfer.ceiling);
    if (kind == NADIR_TRANSFER_PLANCK)
        return nadir_brightness_temperature(value, transfer.k1, transfer.k2);
    return value;
}
