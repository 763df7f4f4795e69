#include "source/formats/wavelengths.h"

#include "base/number.h"

#include <math.h>

/* The centres are near those of Landsat's bands, and the limits take in other sensors'. */
static const struct {
    double lowest_nm, centre_nm, highest_nm;
} windows[NADIR_ROLE_THERMAL + 1] = {
    [NADIR_ROLE_BLUE] = {430, 480, 515},          [NADIR_ROLE_GREEN] = {520, 560, 600},
    [NADIR_ROLE_RED] = {620, 660, 700},           [NADIR_ROLE_NIR] = {760, 850, 960},
    [NADIR_ROLE_SWIR1] = {1520, 1630, 1760},      [NADIR_ROLE_SWIR2] = {2050, 2210, 2360},
    [NADIR_ROLE_THERMAL] = {10000, 11000, 12600},
};

static gboolean unit_matches(const char *unit, const char *pattern)
{
    return unit != NULL && g_regex_match_simple(pattern, unit, G_REGEX_CASELESS, 0);
}

/* `least` is the shortest wavelength, in that unit. */
static double nanometres_per_unit(const char *unit, double least)
{
    if (unit_matches(unit, "^(mm|millimet)"))
        return 1e6;
    if (unit_matches(unit, "^(cm|centimet)"))
        return 1e7;
    if (unit_matches(unit, "^(m$|met)"))
        return 1e9;
    if (unit_matches(unit, "angstrom"))
        return 0.1;
    return least < 100 ? 1000 : 1;
}

/* Makes 0.48 µm exactly 480 nm. */
static double round_off(double nanometres)
{
    return round(nanometres * 1e9) / 1e9;
}

gboolean nadir_wavelengths_convert(double *values, double *widths, int count, const char *unit)
{
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        if (!(values[i] >= 0 && values[i] < 1e12))
            return FALSE;
        if (values[i] > 0)
            least = MIN(least, values[i]);
    }
    if (isinf(least) || unit_matches(unit, "^index$|hz$"))
        return FALSE;

    gboolean is_wavenumber = unit_matches(unit, "wave.?number|cm\\W?-1|1/cm");
    double factor = nanometres_per_unit(unit, least);
    for (int i = 0; i < count; i++) {
        double scale = is_wavenumber && values[i] > 0 ? 1e7 / values[i] / values[i] : factor;
        if (scale != 1)
            values[i] = round_off(values[i] * scale);
        if (widths != NULL)
            widths[i] = widths[i] > 0 && widths[i] < 1e12 ? round_off(widths[i] * scale) : 0;
    }
    return TRUE;
}

void nadir_bands_read_names(NadirBand *bands, int count)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "(?<![\\d.,-])(\\d+\\.?\\d*) ?(nm|nanomet[er]+s|[uµμ]m|micromet[er]+s|microns)\\)?$",
        G_REGEX_CASELESS, 0, NULL);
    for (int i = 0; i < count; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (bands[i].wavelength_nm > 0 || !g_regex_match(pattern, bands[i].name, 0, &match))
            continue;
        g_autofree char *number = g_match_info_fetch(match, 1);
        double wavelength = nadir_number_parse(number);
        if (nadir_wavelengths_convert(&wavelength, NULL, 1, NULL))
            bands[i].wavelength_nm = wavelength;
    }
}

static void assign_role(NadirBand *bands, int count, NadirRole role)
{
    NadirBand *nearest = NULL;
    double least = INFINITY;
    for (NadirBand *band = bands; band < bands + count; band++) {
        if (band->role == role)
            return;
        double distance = fabs(band->wavelength_nm - windows[role].centre_nm);
        if (band->role == NADIR_ROLE_NONE && !band->is_bad && distance < least &&
            band->wavelength_nm >= windows[role].lowest_nm &&
            band->wavelength_nm <= windows[role].highest_nm) {
            nearest = band;
            least = distance;
        }
    }
    if (nearest != NULL)
        nearest->role = role;
}

void nadir_bands_assign_roles(NadirBand *bands, int count)
{
    for (NadirRole role = NADIR_ROLE_BLUE; role <= NADIR_ROLE_THERMAL; role++)
        assign_role(bands, count, role);
}
