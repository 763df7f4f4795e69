#include "display/tone.h"

enum {
    RED,
    GREEN,
    BLUE
};

/* In reflectance. */
static const float darkest_ground = 0.008F;
static const float typical_ground = 0.06F;
static const float max_haze = 0.11F;  /* in the blue */
static const float cloud_blue = 0.2F; /* a pixel with more blue counts as cloud */
static const float min_white = 0.4F;

/* The maximum haze in each band, relative to the blue, which the atmosphere scatters most. */
static const float haze_ratios[3] = {0.45F, 0.68F, 1};

static const double max_lift = 12;

static float quantile(const NadirDistribution *distribution, double fraction)
{
    return distribution->quantiles[lround(fraction * NADIR_QUANTILES)];
}

NadirRgbKind nadir_rgb_kind_of(const NadirImage *image, const NadirDistribution *distributions)
{
    for (int i = 0; i < 3; i++) {
        const NadirBand *band = &image->bands[i];
        float median = quantile(&distributions[i], 0.5);
        gboolean is_reflectance = band->quantity == NADIR_QUANTITY_REFLECTANCE ||
                                  band->quantity == NADIR_QUANTITY_UNKNOWN;
        if (band->role != (NadirRole)(NADIR_ROLE_RED - i) || !is_reflectance ||
            !(median > 0.002F && median < 1.5F))
            return NADIR_RGB_GENERIC;
    }
    const char *level = image->acquisition.level;
    gboolean is_hazy = level != NULL ? !g_str_has_prefix(level, "L2")
                                     : quantile(&distributions[BLUE], 0.002) >
                                           quantile(&distributions[RED], 0.002);
    return is_hazy ? NADIR_RGB_TOA : NADIR_RGB_SURFACE;
}

double nadir_tone_find_lift(double position, double brightness)
{
    position = MAX(position, 1e-3);
    return CLAMP((brightness - position) / (position * (1 - brightness)), 0, max_lift);
}

static NadirTone stretch_each_band(const NadirDistribution *distributions)
{
    NadirTone tone;
    /* Where one band saturates, the others must be at their top too, or they tint the cloud. */
    double white_quantile = 0.995;
    for (int i = 0; i < 3; i++)
        white_quantile = MIN(white_quantile, MAX(1 - 0.8 * distributions[i].saturated, 0.7));
    double ground = 0; /* its position in the stretch, averaged over the bands */
    for (int i = 0; i < 3; i++) {
        float low = quantile(&distributions[i], 0.003);
        float high = quantile(&distributions[i], white_quantile);
        tone.stretch.low[i] = low;
        tone.stretch.high[i] = high;
        ground += high > low ? (quantile(&distributions[i], 0.3) - low) / (high - low) / 3 : 0.5;
    }
    tone.lift = nadir_tone_find_lift(ground, 0.32);
    return tone;
}

/* Dark-object subtraction, limited to what haze can explain. */
static void find_black(NadirRgbKind kind, const NadirDistribution *distributions, float low[3])
{
    float darkest[3];
    float common = INFINITY;
    for (int i = 0; i < 3; i++)
        darkest[i] = quantile(&distributions[i], 0.002) - darkest_ground;
    float blue_haze = kind == NADIR_RGB_TOA ? CLAMP(darkest[BLUE], 0, max_haze) : 0;
    for (int i = 0; i < 3; i++) {
        low[i] = CLAMP(darkest[i], 0, haze_ratios[i] * blue_haze);
        common = MIN(common, darkest[i] - low[i]);
    }
    /* Ice, sand or unbroken cloud has nothing dark, and would else be blank. */
    for (int i = 0; i < 3; i++)
        low[i] += 0.5F * MAX(common, 0);
}

/* Clouds set the white where there are some. Above the level at which one band saturates the others
 * would tint them, so then all end there. */
static void find_white(const NadirDistribution *distributions, float high[3])
{
    float brightest = min_white;
    float saturation = INFINITY;
    for (int i = 0; i < 3; i++) {
        high[i] = quantile(&distributions[i], 0.98);
        brightest = MAX(brightest, high[i]);
        float top = quantile(&distributions[i], 1);
        if (distributions[i].saturated > 0 && top > cloud_blue)
            saturation = MIN(saturation, top);
    }
    gboolean are_clouds = MIN(MIN(high[RED], high[GREEN]), high[BLUE]) > 0.88F * brightest;
    if (are_clouds && saturation > brightest)
        return;
    for (int i = 0; i < 3; i++)
        high[i] = MIN(brightest, saturation);
}

NadirTone nadir_tone_choose(NadirRgbKind kind, const NadirDistribution *distributions)
{
    if (kind == NADIR_RGB_GENERIC)
        return stretch_each_band(distributions);

    NadirTone tone;
    find_black(kind, distributions, tone.stretch.low);
    find_white(distributions, tone.stretch.high);
    double clear_fraction = nadir_distribution_fraction_below(&distributions[BLUE], cloud_blue);
    double ground_quantile = clear_fraction > 0.02 ? 0.55 * clear_fraction : 0.5;
    double ground = 0;
    double range = 0;
    for (int i = 0; i < 3; i++) {
        ground += (quantile(&distributions[i], ground_quantile) - tone.stretch.low[i]) / 3;
        range += (tone.stretch.high[i] - tone.stretch.low[i]) / 3;
    }
    /* Dark ground stays darker than bright ground, but by much less than it is. */
    double brightness = 0.42 * pow(MAX(ground, 1e-3) / typical_ground, 0.22);
    tone.lift = nadir_tone_find_lift(ground / range, MIN(brightness, 0.75));
    return tone;
}
