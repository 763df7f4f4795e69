#include "display/colour-map.h"

#include "base/error.h"

#include <math.h>

enum {
    STOPS = 5
};

/* Lightness, chroma and hue in degrees, in Björn Ottosson's Oklab, at even steps. */
static const struct {
    const char *title;
    double stops[STOPS][3];
} maps[NADIR_MAP_COUNT] = {
    [NADIR_MAP_GREY] = {N_("Grey")},
    [NADIR_MAP_INDIGO_YELLOW] = {N_("Indigo to yellow"),
                                 {{0.27, 0.12, 300},
                                  {0.435, 0.11, 255},
                                  {0.60, 0.10, 195},
                                  {0.765, 0.16, 148},
                                  {0.93, 0.18, 105}}},
    [NADIR_MAP_HEAT] = {N_("Heat"),
                        {{0.14, 0.05, -70},
                         {0.35, 0.14, -40},
                         {0.56, 0.19, 15},
                         {0.77, 0.16, 65},
                         {0.98, 0.09, 105}}},
    [NADIR_MAP_VEGETATION] = {N_("Brown to green"),
                              {{0.38, 0.08, 55},
                               {0.67, 0.11, 72},
                               {0.96, 0.04, 108},
                               {0.67, 0.14, 140},
                               {0.38, 0.10, 152}}},
    [NADIR_MAP_CHANGE] = {N_("Red to blue"),
                          {{0.42, 0.15, 25},
                           {0.70, 0.13, 38},
                           {0.98, 0.0, 150},
                           {0.70, 0.10, 240},
                           {0.42, 0.13, 258}}},
    [NADIR_MAP_YELLOW_INDIGO] = {N_("Yellow to indigo"),
                                 {{0.93, 0.18, 105},
                                  {0.765, 0.16, 148},
                                  {0.60, 0.10, 195},
                                  {0.435, 0.11, 255},
                                  {0.27, 0.12, 300}}},
    [NADIR_MAP_CYCLIC] = {N_("Cyclic"),
                          {{0.30, 0.07, 310},
                           {0.60, 0.12, 250},
                           {0.92, 0.04, 130},
                           {0.60, 0.14, 35},
                           {0.30, 0.07, -50}}},
};

const char *const nadir_colour_map_words[NADIR_MAP_COUNT + 1] = {
    "grey", "sea", "heat", "vegetation", "change", "nearness", "cyclic"};

const char *nadir_colour_map_title(NadirColourMap map)
{
    return _(maps[map].title);
}

NadirColourMap nadir_colour_map_for_band(const NadirBand *band)
{
    if (g_str_equal(band->name, "aspect"))
        return NADIR_MAP_CYCLIC;
    if (g_str_equal(band->unit, "degree") || g_str_equal(band->name, "distance"))
        return NADIR_MAP_YELLOW_INDIGO;
    if (g_str_has_prefix(band->name, "Δ") || g_str_has_suffix(band->name, "slope"))
        return NADIR_MAP_CHANGE;
    if (band->quantity == NADIR_QUANTITY_KELVIN || g_str_equal(band->name, "dNBR"))
        return NADIR_MAP_HEAT;
    if (g_str_equal(band->unit, "year") || g_str_equal(band->unit, "day of year"))
        return NADIR_MAP_INDIGO_YELLOW;
    if (band->quantity != NADIR_QUANTITY_INDEX)
        return NADIR_MAP_GREY;
    /* NDVI, EVI, SAVI and their like. */
    if (g_regex_match_simple("vi$", band->name, G_REGEX_CASELESS, 0))
        return NADIR_MAP_VEGETATION;
    return NADIR_MAP_INDIGO_YELLOW;
}

static void oklab_to_srgb(double lightness, double a, double b, double rgb[3])
{
    static const double from_cones[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                            {-1.2684380046, 2.6097574011, -0.3413193965},
                                            {-0.0041960863, -0.7034186147, 1.7076147010}};
    double cones[3] = {pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3),
                       pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3),
                       pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3)};
    for (int i = 0; i < 3; i++) {
        double linear =
            from_cones[i][0] * cones[0] + from_cones[i][1] * cones[1] + from_cones[i][2] * cones[2];
        linear = CLAMP(linear, 0, 1);
        rgb[i] = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    }
}

void nadir_colour_map_sample(NadirColourMap map, double position, double rgb[3])
{
    if (map == NADIR_MAP_GREY) {
        rgb[0] = rgb[1] = rgb[2] = position;
        return;
    }
    int stop = MIN((int)(position * (STOPS - 1)), STOPS - 2);
    double fraction = position * (STOPS - 1) - stop;
    double colour[3];
    for (int i = 0; i < 3; i++)
        colour[i] =
            maps[map].stops[stop][i] * (1 - fraction) + maps[map].stops[stop + 1][i] * fraction;
    double hue = colour[2] * G_PI / 180;
    oklab_to_srgb(colour[0], colour[1] * cos(hue), colour[1] * sin(hue), rgb);
}

guint32 nadir_colour_map_rgb(NadirColourMap map, double position)
{
    double rgb[3];
    nadir_colour_map_sample(map, position, rgb);
    return (guint32)(lround(rgb[0] * 255) << 16 | lround(rgb[1] * 255) << 8 | lround(rgb[2] * 255));
}

guint32 nadir_colour_of_class(int code)
{
    static const guint32 colours[] = {0x55595e, 0x3f9b4f, 0x3b7dd8, 0xe8b93c, 0xd9503f,
                                      0x9567c9, 0x4cc3c7, 0xe8873a, 0xa9cf5a, 0xe67fb4,
                                      0x8c6a4a, 0x27497f, 0xd8d2b0};
    const int count = G_N_ELEMENTS(colours) - 1;
    if (code == 0)
        return colours[0];
    /* The colours repeat. Each further cycle is shaded differently, in the low bits of its
     * channels. */
    int cycle = (code - 1) / count;
    guint32 shade = (cycle * 0x2b1d35) & 0x3f3f3f;
    return colours[1 + (code - 1) % count] ^ shade;
}
