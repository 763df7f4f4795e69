#include "display/look.h"

static const double min_median_brightness = 0.3;

static void find_limits(const NadirDistribution *distribution, NadirStretchMethod method,
                        float *low, float *high)
{
    int tail = NADIR_QUANTILES / 50; /* 2 % at either end */
    if (method == NADIR_STRETCH_EXTREMES)
        tail = 0;
    else if (method == NADIR_STRETCH_EQUALISED)
        tail = 1;
    *low = distribution->quantiles[tail];
    *high = distribution->quantiles[NADIR_QUANTILES - tail];
    if (method == NADIR_STRETCH_DEVIATION) {
        *low = distribution->mean - 2 * distribution->deviation;
        *high = distribution->mean + 2 * distribution->deviation;
    }
}

static void widen_if_empty(const NadirDistribution *distribution, float *low, float *high)
{
    if (*low == *high) {
        *low = distribution->quantiles[0];
        *high = distribution->quantiles[NADIR_QUANTILES];
    }
    if (*low == *high) {
        float margin = MAX(fabsf(*low) / 2, 0.5F);
        *low -= margin;
        *high += margin;
    }
}

static void centre_on_zero(float *low, float *high)
{
    *high = MAX(fabsf(*low), fabsf(*high));
    *low = -*high;
}

/* Where clouds take the top of a grey band's stretch, a curve lifts the land out of the dark. */
static double lift_grey(const NadirDistribution *distribution, NadirStretch stretch)
{
    double median = (distribution->quantiles[NADIR_QUANTILES / 2] - stretch.low[0]) /
                    (stretch.high[0] - stretch.low[0]);
    return median > 0 ? nadir_tone_find_lift(median, min_median_brightness) : 0;
}

NadirTone nadir_look_tone(const NadirLook *look)
{
    NadirTone tone = {0};
    gboolean is_automatic = look->method == NADIR_STRETCH_AUTOMATIC;
    for (int i = 0; i < 3; i++)
        find_limits(&look->distributions[i % look->band_count], look->method, &tone.stretch.low[i],
                    &tone.stretch.high[i]);
    if (look->method == NADIR_STRETCH_MANUAL || look->has_saved_limits)
        tone = look->manual;
    else if (is_automatic && look->band_count == 3)
        tone = nadir_tone_choose(look->colours, look->distributions);
    else if (is_automatic && look->map == NADIR_MAP_CHANGE)
        centre_on_zero(tone.stretch.low, tone.stretch.high);

    for (int i = 0; i < 3; i++) {
        int band = i % look->band_count;
        tone.stretch.low[i] = tone.stretch.low[band];
        tone.stretch.high[i] = tone.stretch.high[band];
        widen_if_empty(&look->distributions[band], &tone.stretch.low[i], &tone.stretch.high[i]);
    }
    if (is_automatic && !look->has_saved_limits && look->band_count == 1 &&
        look->map == NADIR_MAP_GREY)
        tone.lift = lift_grey(look->distributions, tone.stretch);
    return tone;
}

NadirLook nadir_look_new(const NadirImage *image, gboolean is_derived,
                         const NadirDistribution *distributions)
{
    NadirLook look = {.band_count = image->band_count,
                      .gamma = 1,
                      .map = nadir_colour_map_for_band(image->bands)};
    if (is_derived && look.map == NADIR_MAP_GREY && !g_str_equal(image->bands->name, "hillshade"))
        look.map = NADIR_MAP_INDIGO_YELLOW;
    if (image->band_count == 3)
        look.colours = nadir_rgb_kind_of(image, distributions);
    memcpy(look.distributions, distributions, sizeof look.distributions);
    return look;
}

void nadir_look_restore(NadirLook *look, const NadirLook *stored)
{
    if (stored == NULL || stored->band_count != look->band_count)
        return;
    look->method = stored->method;
    look->gamma = stored->gamma;
    look->map = stored->map;
    look->manual = stored->manual;
    look->has_saved_limits = stored->has_saved_limits;
}

/* Of a position in a band's stretch, before the gamma. Both are from 0 to 1. */
static double find_brightness(const NadirLook *look, const NadirTone *tone, int band,
                              double position)
{
    if (look->method != NADIR_STRETCH_EQUALISED)
        return nadir_tone_apply(tone->lift, position);
    float low = tone->stretch.low[band];
    float high = tone->stretch.high[band];
    return nadir_distribution_fraction_below(&look->distributions[band],
                                             (float)(low + position * (high - low)));
}

void nadir_look_to_paint(const NadirLook *look, NadirPaint *paint)
{
    NadirTone tone = nadir_look_tone(look);
    paint->stretch = tone.stretch;
    for (int i = 0; i < NADIR_PALETTE_SIZE; i++) {
        double position = (double)i / (NADIR_PALETTE_SIZE - 1);
        double rgb[3] = {0};
        for (int band = 0; band < look->band_count; band++)
            rgb[band] = pow(find_brightness(look, &tone, band, position), 1 / look->gamma);
        if (look->band_count == 1)
            nadir_colour_map_sample(look->map, rgb[0], rgb);
        for (int channel = 0; channel < 3; channel++)
            paint->palette.rgba[i][channel] = (uint8_t)lround(rgb[channel] * UINT8_MAX);
        paint->palette.rgba[i][3] = NADIR_OPAQUE;
    }
}

void nadir_palette_from_legend(NadirPalette *palette, const NadirLegend *legend,
                               gboolean over_imagery, int isolated)
{
    *palette = (NadirPalette){0};
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        uint8_t *rgba = palette->rgba[class->code];
        for (int channel = 0; channel < 3; channel++)
            rgba[channel] = (uint8_t)(class->rgb >> (16 - 8 * channel));
        gboolean shown =
            isolated >= 0 ? class->code == isolated : !(class->is_background && over_imagery);
        rgba[3] = shown ? NADIR_OPAQUE : 0;
    }
}
