#include "figure/labels.h"

#include "base/error.h"
#include "base/number.h"

#include <math.h>

char *nadir_band_title(const NadirBand *band)
{
    if (band->wavelength_nm <= 0)
        return g_strdup(band->name);
    return g_strdup_printf(band->is_bad ? _("%s, %.0f nm, bad") : _("%s, %.0f nm"), band->name,
                           band->wavelength_nm);
}

const char *nadir_band_unit(const NadirBand *band)
{
    /* Files carry these in plain English. */
    if (g_str_equal(band->unit, "reflectance"))
        return _("reflectance");
    return g_str_equal(band->unit, "W/(m2 sr um)") ? "W/(m² sr µm)" : band->unit;
}

NadirReadable nadir_readable(double value)
{
    /* Adding 0.0 below turns a negative zero into a positive one. */
    NadirReadable readable = {.text = "–"};
    if (fabs(value) >= 1e5 && fabs(value) < 1e9)
        g_snprintf(readable.text, sizeof readable.text, "%.0f", value);
    else if (!isnan(value))
        g_snprintf(readable.text, sizeof readable.text, "%.*g", fabs(value) < 1 ? 4 : 5,
                   value + 0.0);
    return readable;
}

double nadir_readable_parse(const char *text)
{
    g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');
    return nadir_number_parse(with_point);
}

char *nadir_band_heading(const NadirBand *band)
{
    g_autofree char *title = nadir_band_title(band);
    return *band->unit != '\0' ? g_strdup_printf("%s (%s)", title, nadir_band_unit(band))
                               : g_steal_pointer(&title);
}

char *nadir_class_title(const NadirLegend *legend, const NadirClass *class)
{
    if (class->name != NULL && *class->name != '\0')
        return g_strdup(_(class->name));
    return g_strdup_printf("%d", nadir_legend_original_code(legend, class->code));
}
