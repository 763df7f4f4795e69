#include "display/look.h"

static const double darkest_middle = 0.3;

static void find_limits(const NadirLook *look, int band, float *low, float *high)
{
    const NadirDistribution *distribution = &look->distributions[band];
    const float *quantiles = distribution->quantiles;
    int tail = look->method == NADIR_STRETCH_PERCENTILE ? NADIR_QUANTILES / 50
                                                        : look->method == NADIR_STRETCH_EQUALISED;
    *low = quantiles[tail];
    *high = quantiles[NADIR_QUANTILES - tail];
    if (look->method == NADIR_STRETCH_DEVIATION) {
        *low = distribution->mean - 2 * distribution->deviation;
        *high = distribution->mean + 2 * distribution->deviation;
    } else if (look->method == NADIR_STRETCH_MANUAL) {
        *low = look->manual.low[band];
        *high = look->manual.high[band];
    } else if (*low == *high) {
        *low = quantiles[0];
        *high = quantiles[NADIR_QUANTILES];
    }
    if (*low == *high) {
        float margin = MAX(fabsf(*low) / 2, 0.5F);
        *low -= margin;
        *high += margin;
    }
}

NadirLook nadir_look_new(const NadirImage *image, gboolean is_derived,
                         const NadirDistribution *distributions)
{
    NadirLook look = {image->band_count, .gamma = 1,
                      .map = nadir_colour_map_for_band(image->bands)};
    if (is_derived && look.map == NADIR_MAP_GREY)
        look.map = NADIR_MAP_SEA;
    memcpy(look.distributions, distributions, sizeof look.distributions);
    double middle = 0;
    for (int band = 0; band < look.band_count; band++) {
        float low, high;
        find_limits(&look, band, &low, &high);
        middle += (double)(distributions[band].quantiles[NADIR_QUANTILES / 2] - low) /
                  (high - low) / look.band_count;
    }
    /* Where clouds take the top of the stretch, gamma lifts the land out of the dark. */
    if (middle > 0 && middle < darkest_middle &&
        (look.band_count == 3 || look.map == NADIR_MAP_GREY))
        look.gamma = round(10 * fmin(log(middle) / log(darkest_middle), 2.2)) / 10;
    return look;
}

void nadir_look_to_paint(const NadirLook *look, NadirPaint *paint)
{
    NadirColourMap map = look->band_count == 1 ? look->map : NADIR_MAP_GREY;
    for (int channel = 0; channel < 3; channel++) {
        int band = channel % look->band_count;
        float *low = &paint->stretch.low[channel], *high = &paint->stretch.high[channel];
        find_limits(look, band, low, high);
        for (int i = 0; i < NADIR_PALETTE_SIZE; i++) {
            double place = (double)i / (NADIR_PALETTE_SIZE - 1), rgb[3];
            if (look->method == NADIR_STRETCH_EQUALISED)
                place = nadir_distribution_share_below(&look->distributions[band],
                                                       (float)(*low + place * (*high - *low)));
            nadir_colour_map_sample(map, pow(place, 1 / look->gamma), rgb);
            paint->palette.rgba[i][channel] = (uint8_t)lround(rgb[channel] * UINT8_MAX);
            paint->palette.rgba[i][3] = NADIR_OPAQUE;
        }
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
