#include "display/tone.h"

enum {
    RED,
    GREEN,
    BLUE
};

/* In reflectance. */
static const float darkest_ground = 0.008F, thickest_haze = 0.11F, cloud_blue = 0.2F;
static const float least_white = 0.4F, usual_ground = 0.06F;
/* The most haze in each band, as a share of that in the blue: the air scatters short waves most. */
static const float haze_shares[3] = {0.45F, 0.68F, 1};

static const double most_lift = 12;

static float quantile(const NadirDistribution *distribution, double share)
{
    return distribution->quantiles[lround(share * NADIR_QUANTILES)];
}

NadirColours nadir_colours_of(const NadirImage *image, const NadirDistribution *distributions)
{
    for (int i = 0; i < 3; i++) {
        const NadirBand *band = &image->bands[i];
        float middle = quantile(&distributions[i], 0.5);
        gboolean is_reflectance = band->quantity == NADIR_QUANTITY_REFLECTANCE ||
                                  band->quantity == NADIR_QUANTITY_UNKNOWN;
        if (band->role != (NadirRole)(NADIR_ROLE_RED - i) || !is_reflectance ||
            !(middle > 0.002F && middle < 1.5F))
            return NADIR_COLOURS_ANY;
    }
    const char *level = image->acquisition.level;
    gboolean is_hazy = level != NULL ? !g_str_has_prefix(level, "L2")
                                     : quantile(&distributions[BLUE], 0.002) >
                                           quantile(&distributions[RED], 0.002);
    return is_hazy ? NADIR_COLOURS_HAZY : NADIR_COLOURS_SURFACE;
}

double nadir_tone_find_lift(double place, double brightness)
{
    place = MAX(place, 1e-3);
    return CLAMP((brightness - place) / (place * (1 - brightness)), 0, most_lift);
}

static NadirTone stretch_each_band(const NadirDistribution *distributions)
{
    NadirTone tone;
    /* Where one band saturates, the others must be at their top too, or they tint the cloud. */
    double ground = 0, white = 0.995;
    for (int i = 0; i < 3; i++)
        white = MIN(white, MAX(1 - 0.8 * distributions[i].saturated, 0.7));
    for (int i = 0; i < 3; i++) {
        float low = quantile(&distributions[i], 0.003), high = quantile(&distributions[i], white);
        tone.stretch.low[i] = low;
        tone.stretch.high[i] = high;
        ground += high > low ? (quantile(&distributions[i], 0.3) - low) / (high - low) / 3 : 0.5;
    }
    tone.lift = nadir_tone_find_lift(ground, 0.32);
    return tone;
}

static void find_black(NadirColours colours, const NadirDistribution *distributions, float low[3])
{
    float darkest[3], common = INFINITY;
    for (int i = 0; i < 3; i++)
        darkest[i] = quantile(&distributions[i], 0.002) - darkest_ground;
    float blue_haze = colours == NADIR_COLOURS_HAZY ? CLAMP(darkest[BLUE], 0, thickest_haze) : 0;
    for (int i = 0; i < 3; i++) {
        low[i] = CLAMP(darkest[i], 0, haze_shares[i] * blue_haze);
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
    float brightest = least_white, saturation = INFINITY;
    for (int i = 0; i < 3; i++) {
        high[i] = quantile(&distributions[i], 0.98);
        brightest = MAX(brightest, high[i]);
        float top = quantile(&distributions[i], 1);
        if (distributions[i].saturated > 0 && top > cloud_blue)
            saturation = MIN(saturation, top);
    }
    gboolean are_clouds = MIN(MIN(high[RED], high[GREEN]), high[BLUE]) > 0.88F * brightest;
    for (int i = 0; i < 3; i++)
        high[i] = are_clouds && saturation > brightest ? high[i] : MIN(brightest, saturation);
}

NadirTone nadir_tone_choose(NadirColours colours, const NadirDistribution *distributions)
{
    if (colours == NADIR_COLOURS_ANY)
        return stretch_each_band(distributions);

    NadirTone tone;
    find_black(colours, distributions, tone.stretch.low);
    find_white(distributions, tone.stretch.high);
    double clear = nadir_distribution_share_below(&distributions[BLUE], cloud_blue);
    double ground = 0, range = 0;
    for (int i = 0; i < 3; i++) {
        ground +=
            (quantile(&distributions[i], clear > 0.02 ? 0.55 * clear : 0.5) - tone.stretch.low[i]) /
            3;
        range += (tone.stretch.high[i] - tone.stretch.low[i]) / 3;
    }
    /* Dark ground stays darker than bright ground, but by much less than it is. */
    double brightness = 0.42 * pow(MAX(ground, 1e-3) / usual_ground, 0.22);
    tone.lift = nadir_tone_find_lift(ground / range, MIN(brightness, 0.75));
    return tone;
}
