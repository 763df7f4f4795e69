#include "source/formats/espa.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

typedef struct {
    NadirMtl *mtl;
    char band[4]; /* the number of the reflectance band whose element is open, or "" */
} Reader;

/* From an element's text, or from "element@attribute". */
static const struct {
    const char *source, *key;
} keys[] = {
    {"satellite", "SPACECRAFT_ID"},
    {"instrument", "SENSOR_ID"},
    {"acquisition_date", "DATE_ACQUIRED"},
    {"earth_sun_distance", "EARTH_SUN_DISTANCE"},
    {"product_id", "LANDSAT_PRODUCT_ID"},
    {"zone_code", "UTM_ZONE"},
    {"solar_angles@azimuth", "SUN_AZIMUTH"},
    {"projection_information@projection", "MAP_PROJECTION"},
    {"corner_point@x", "CORNER_UL_PROJECTION_X_PRODUCT"}, /* the upper left one comes first */
    {"corner_point@y", "CORNER_UL_PROJECTION_Y_PRODUCT"},
    {"band@nsamps", "REFLECTIVE_SAMPLES"},
    {"band@nlines", "REFLECTIVE_LINES"},
    {"pixel_size@x", "GRID_CELL_SIZE_REFLECTIVE"},
};

static void add_band_value(const Reader *reader, const char *group, const char *key,
                           const char *value)
{
    g_autofree char *band_key = g_strconcat(key, "_BAND_", reader->band, NULL);
    nadir_mtl_add(reader->mtl, group, band_key, value);
}

static void add(Reader *reader, const char *source, const char *value)
{
    static const char scales[] = "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS";
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_equal(source, keys[i].source))
            nadir_mtl_add(reader->mtl, "", keys[i].key, value);

    if (g_str_equal(source, "solar_angles@zenith"))
        nadir_mtl_add(reader->mtl, "", "SUN_ELEVATION",
                      nadir_number_text(round((90 - nadir_number_parse(value)) * 1e8) / 1e8).text);
    else if (g_str_equal(source, "band@name"))
        g_strlcpy(reader->band, g_str_has_prefix(value, "sr_band") ? value + strlen("sr_band") : "",
                  sizeof reader->band);
    else if (*reader->band != '\0' && g_str_equal(source, "file_name"))
        add_band_value(reader, "PRODUCT_CONTENTS", "FILE_NAME", value);
    else if (*reader->band != '\0' && g_str_equal(source, "band@scale_factor")) {
        add_band_value(reader, scales, "REFLECTANCE_MULT", value);
        add_band_value(reader, scales, "REFLECTANCE_ADD", "0");
    } else if (*reader->band != '\0' && g_str_equal(source, "band@add_offset"))
        add_band_value(reader, scales, "REFLECTANCE_ADD", value);
}

static void open_element(GMarkupParseContext *context, const char *element, const char **names,
                         const char **values, gpointer reader, GError **error)
{
    for (int i = 0; names[i] != NULL; i++) {
        g_autofree char *source = g_strconcat(element, "@", names[i], NULL);
        add(reader, source, values[i]);
    }
}

static void keep_text(GMarkupParseContext *context, const char *text, gsize length, gpointer reader,
                      GError **error)
{
    g_autofree char *value = g_strndup(text, length);
    add(reader, g_markup_parse_context_get_element(context), value);
}

gboolean nadir_espa_parse(NadirMtl *mtl, const char *text, GError **error)
{
    static const GMarkupParser parser = {.start_element = open_element, .text = keep_text};
    nadir_mtl_add(mtl, "", "PROCESSING_LEVEL", "L2SR");
    nadir_mtl_add(mtl, "", "DATA_SOURCE", "ESPA");
    return nadir_xml_parse(&parser, &(Reader){.mtl = mtl}, text, error);
}
