/* The colour of a pixel, as resources/shaders/tile.frag draws it. */
#pragma once

#include "base/portable.h"

enum {
    NADIR_OPAQUE = 255,
    NADIR_PALETTE_SIZE = 2048,
};

/* The values shown as black and as full brightness, for each of red, green and blue. */
typedef struct {
    float low[3], high[3];
} NadirStretch;

/* Indexed by a class's code, or in each channel by that channel's place in its stretch. */
typedef struct {
    uint8_t rgba[NADIR_PALETTE_SIZE][4];
} NadirPalette;

typedef struct {
    NadirStretch stretch;
    NadirPalette palette;
} NadirPaint;

typedef struct {
    NadirPaint imagery;
    NadirPalette classes;
    float opacity; /* of classes over imagery */
    int has_imagery, has_classes;
} NadirPictureSettings;

/* `imagery` holds three values. Gives 0 for no data, and 1..255 otherwise. */
NADIR_INLINE uint8_t nadir_picture_level(const NadirPictureSettings *settings, int channel,
                                         const float imagery[3], float code)
{
    float low = settings->imagery.stretch.low[channel];
    float high = settings->imagery.stretch.high[channel];
    bool valid = settings->has_imagery && !nadir_is_missing(imagery[0] + imagery[1] + imagery[2]);
    float position = valid ? nadir_clamp((imagery[channel] - low) / (high - low), 0, 1) : 0;
    float level =
        settings->imagery.palette.rgba[(int)(position * (NADIR_PALETTE_SIZE - 1) + 0.5F)][channel];

    if (settings->has_classes && !nadir_is_missing(code)) {
        const uint8_t *colour = settings->classes.rgba[(uint8_t)code];
        float alpha = valid ? settings->opacity * (float)colour[3] / NADIR_OPAQUE : 1;
        level += ((float)colour[channel] - level) * alpha;
        valid = valid || colour[3] > 0;
    }
    return valid ? (uint8_t)(level < 1 ? 1 : level + 0.5F) : 0;
}
