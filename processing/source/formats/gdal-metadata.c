#include "source/formats/gdal-metadata.h"

#include "base/number.h"
#include "base/text.h"
#include "source/formats/gdal.h"
#include "source/formats/wavelengths.h"

enum {
    MOST_ITEMS = 1 << 18
};

typedef struct {
    const char *name;
    size_t offset;
} Field;

static const Field calibration_numbers[] = {
    {"NADIR_RADIANCE_GAIN", offsetof(NadirCalibration, radiance.gain)},
    {"NADIR_RADIANCE_OFFSET", offsetof(NadirCalibration, radiance.offset)},
    {"NADIR_REFLECTANCE_GAIN", offsetof(NadirCalibration, reflectance.gain)},
    {"NADIR_REFLECTANCE_OFFSET", offsetof(NadirCalibration, reflectance.offset)},
    {"NADIR_SOLAR_IRRADIANCE", offsetof(NadirCalibration, solar_irradiance)},
    {"NADIR_K1", offsetof(NadirCalibration, k1)},
    {"NADIR_K2", offsetof(NadirCalibration, k2)},
    {0},
};

static const Field acquisition_numbers[] = {
    {"SUN_ELEVATION", offsetof(NadirAcquisition, sun_elevation)},
    {"SUN_AZIMUTH", offsetof(NadirAcquisition, sun_azimuth)},
    {"EARTH_SUN_DISTANCE", offsetof(NadirAcquisition, earth_sun_distance)},
    {0},
};

static const Field acquisition_texts[] = {
    {"SPACECRAFT_ID", offsetof(NadirAcquisition, spacecraft)},
    {"SENSOR_ID", offsetof(NadirAcquisition, sensor)},
    {"PROCESSING_LEVEL", offsetof(NadirAcquisition, level)},
    {"DATE_ACQUIRED", offsetof(NadirAcquisition, date)},
    {"NADIR_TIME", offsetof(NadirAcquisition, time)},
    {"NADIR_PROCESSING_VERSION", offsetof(NadirAcquisition, version)},
    {0},
};

#define FIELD(Type, record, field) (*(Type *)((char *)(record) + (field)->offset))

struct NadirGdalMetadata {
    NadirArena *arena;
    GHashTable *items;        /* "band/name", in lower case → value */
    GHashTable *class_tables; /* by band */
    char *open_item;
};

static char *item_key(int band, const char *name)
{
    g_autofree char *key = g_strdup_printf("%d/%s", band, name);
    return g_ascii_strdown(key, -1);
}

/* A property of a band, such as its scale, is an item with a role. It goes by that role after an @,
 * so that no ordinary item can pass for it. */
static void open_element(GMarkupParseContext *context, const char *element, const char **names,
                         const char **values, gpointer data, GError **error)
{
    NadirGdalMetadata *metadata = data;
    g_autofree char *role = NULL;
    const char *name = NULL;
    gint64 band = NADIR_WHOLE_FILE;
    gboolean is_wanted = TRUE;
    for (int i = 0; names[i] != NULL; i++) {
        if (g_str_equal(names[i], "name"))
            name = values[i];
        else if (g_str_equal(names[i], "role") && role == NULL)
            role = g_strconcat("@", values[i], NULL);
        else if (g_str_equal(names[i], "sample"))
            g_ascii_string_to_signed(values[i], 10, 0, NADIR_MAX_BANDS, &band, NULL);
        else if (g_str_equal(names[i], "domain"))
            is_wanted = *values[i] == '\0' || g_str_equal(values[i], "IMAGERY");
    }
    g_clear_pointer(&metadata->open_item, g_free);
    if (is_wanted && name != NULL && *name != '@')
        metadata->open_item = item_key((int)band, role != NULL ? role : name);
}

static void close_element(GMarkupParseContext *context, const char *element, gpointer data,
                          GError **error)
{
    g_clear_pointer(&((NadirGdalMetadata *)data)->open_item, g_free);
}

/* GDAL escapes a value once more than XML needs, so it is parsed again as a document. */
static void append_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                        GError **error)
{
    g_string_append_len(data, text, (gssize)length);
}

static void keep_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                      GError **error)
{
    NadirGdalMetadata *metadata = data;
    if (metadata->open_item == NULL || length == 0 ||
        g_hash_table_size(metadata->items) == MOST_ITEMS)
        return;
    static const GMarkupParser parser = {.text = append_text};
    g_autoptr(GString) value = g_string_new(NULL);
    g_autofree char *document = g_strdup_printf("<v>%.*s</v>", (int)length, text);
    if (!nadir_xml_parse(&parser, value, document, NULL))
        g_string_append_len(g_string_truncate(value, 0), text, (gssize)length);
    if (*g_strstrip(value->str) != '\0')
        g_hash_table_insert(metadata->items, g_steal_pointer(&metadata->open_item),
                            (gpointer)nadir_arena_string(metadata->arena, value->str));
}

NadirGdalMetadata *nadir_gdal_metadata_new(NadirArena *arena)
{
    NadirGdalMetadata *metadata = nadir_arena_alloc(arena, NadirGdalMetadata, 1);
    metadata->arena = arena;
    metadata->items =
        nadir_arena_keep(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         (GDestroyNotify)g_hash_table_unref);
    metadata->class_tables =
        nadir_arena_keep(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    return metadata;
}

NadirClassTable *nadir_gdal_metadata_classes(const NadirGdalMetadata *metadata, int band)
{
    NadirClassTable *table = g_hash_table_lookup(metadata->class_tables, GINT_TO_POINTER(band));
    if (table == NULL) {
        table = nadir_class_table_new(metadata->arena);
        g_hash_table_insert(metadata->class_tables, GINT_TO_POINTER(band), table);
    }
    return table;
}

void nadir_gdal_metadata_parse(NadirGdalMetadata *metadata, const char *xml)
{
    static const GMarkupParser parser = {
        .start_element = open_element, .end_element = close_element, .text = keep_text};
    if (xml == NULL)
        return;
    g_autofree char *text = g_utf8_make_valid(xml, -1);
    nadir_xml_parse(&parser, metadata, text, NULL);
    g_clear_pointer(&metadata->open_item, g_free);
}

static void set_text(NadirGdalMetadata *metadata, int band, const char *name, const char *text)
{
    if (text != NULL && *text != '\0' && g_hash_table_size(metadata->items) < MOST_ITEMS)
        g_hash_table_insert(
            metadata->items, item_key(band, name),
            g_strstrip(nadir_arena_keep(metadata->arena, g_utf8_make_valid(text, -1), g_free)));
}

static void take_items(NadirGdalMetadata *metadata, int band, GDALMajorObjectH object,
                       const char *domain)
{
    for (char **item = gdal.GDALGetMetadata(object, domain); item != NULL && *item != NULL;
         item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        if (parts[0] != NULL && *parts[0] != '@')
            set_text(metadata, band, parts[0], parts[1]);
    }
}

static void take_band(NadirGdalMetadata *metadata, int index, GDALRasterBandH band)
{
    take_items(metadata, index, band, NULL);
    take_items(metadata, index, band, "IMAGERY");
    set_text(metadata, index, "@description", gdal.GDALGetDescription(band));
    set_text(metadata, index, "@unittype", gdal.GDALGetRasterUnitType(band));
    set_text(metadata, index, "@scale",
             nadir_number_text(gdal.GDALGetRasterScale(band, NULL)).text);
    set_text(metadata, index, "@offset",
             nadir_number_text(gdal.GDALGetRasterOffset(band, NULL)).text);
    set_text(metadata, index, "@colorinterp",
             gdal.GDALGetColorInterpretationName(gdal.GDALGetRasterColorInterpretation(band)));
    int has_nodata = FALSE;
    double nodata = gdal.GDALGetRasterNoDataValue(band, &has_nodata);
    set_text(metadata, index, "@nodata", has_nodata ? nadir_number_text(nodata).text : "none");
    nadir_class_table_take(nadir_gdal_metadata_classes(metadata, index), band);
}

void nadir_gdal_metadata_take(NadirGdalMetadata *metadata, void *dataset)
{
    take_items(metadata, NADIR_WHOLE_FILE, dataset, NULL);
    for (int i = 0; i < MIN(gdal.GDALGetRasterCount(dataset), NADIR_MAX_BANDS); i++)
        take_band(metadata, i, gdal.GDALGetRasterBand(dataset, i + 1));
}

const char *nadir_gdal_metadata_text(const NadirGdalMetadata *metadata, int band, const char *name)
{
    g_autofree char *key = item_key(band, name);
    return g_hash_table_lookup(metadata->items, key);
}

static const char *find_text(const NadirGdalMetadata *metadata, int band, const char *name,
                             const char *fallback)
{
    const char *value = nadir_gdal_metadata_text(metadata, band, name);
    return value != NULL ? value : fallback;
}

static double find_number(const NadirGdalMetadata *metadata, int band, const char *name,
                          double fallback)
{
    double value = nadir_number_parse(find_text(metadata, band, name, NULL));
    return isfinite(value) ? value : fallback;
}

static const char *find_first(const NadirGdalMetadata *metadata, int band, const char *const *names)
{
    const char *text = NULL;
    for (; text == NULL && *names != NULL; names++)
        text = find_text(metadata, band, *names, NULL);
    return text;
}

/* Gives whether the items say anything. Other producers' items count where Nadir's are missing. */
static gboolean read_acquisition(const NadirGdalMetadata *metadata, int band,
                                 NadirAcquisition *acquisition)
{
    static const char *const times[] = {"SENSING_TIME",       "PRODUCT_START_TIME",
                                        "RANGEBEGINNINGDATE", "ACQUISITIONDATETIME",
                                        "start_time",         NULL};
    static const char *const zeniths[] = {"MEAN_SUN_ZENITH_ANGLE", "MEAN_SUN_ZENITH_ANGLE(B01)",
                                          "MEAN_SOLAR_ZENITH_ANGLE", NULL};
    static const char *const azimuths[] = {"MEAN_SUN_AZIMUTH_ANGLE", "MEAN_SUN_AZIMUTH_ANGLE(B01)",
                                           "MEAN_SOLAR_AZIMUTH_ANGLE", NULL};
    const char *time = find_first(metadata, band, times);
    *acquisition = nadir_acquisition_unknown();
    if (!isnan(nadir_date_to_days(time))) {
        acquisition->date = nadir_arena_printf(metadata->arena, "%.10s", time);
        acquisition->time = time;
    }
    const char *baseline = find_text(metadata, band, "PROCESSING_BASELINE", NULL);
    if (baseline != NULL)
        acquisition->version = nadir_arena_printf(metadata->arena, "%s %s", baseline,
                                                  find_text(metadata, band, "GENERATION_TIME", ""));
    acquisition->sun_elevation = 90 - nadir_number_parse(find_first(metadata, band, zeniths));
    acquisition->sun_azimuth = nadir_number_parse(find_first(metadata, band, azimuths));

    for (const Field *field = acquisition_numbers; field->name != NULL; field++)
        FIELD(double, acquisition, field) =
            find_number(metadata, band, field->name, FIELD(double, acquisition, field));
    for (const Field *field = acquisition_texts; field->name != NULL; field++)
        FIELD(const char *, acquisition, field) =
            find_text(metadata, band, field->name, FIELD(const char *, acquisition, field));
    acquisition->is_simulated = find_text(metadata, band, "NADIR_SIMULATED", NULL) != NULL;
    acquisition->is_dehazed = find_text(metadata, band, "NADIR_DEHAZED", NULL) != NULL;
    return acquisition->date != NULL || !isnan(acquisition->sun_elevation);
}

static void read_band(const NadirGdalMetadata *metadata, int index, NadirBand *band)
{
    const char *quantity = find_text(metadata, index, "NADIR_QUANTITY", NULL);
    if (quantity != NULL)
        nadir_band_set_quantity(band, nadir_quantity_from_name(quantity));
    band->name = find_text(metadata, index, "@description", band->name);
    band->unit = find_text(metadata, index, "@unittype", band->unit);
    NadirRole role = nadir_role_from_name(find_text(metadata, index, "NADIR_ROLE", band->name));
    if (role != NADIR_ROLE_NONE)
        band->role = role;

    gboolean is_envi = find_text(metadata, index, "wavelength", NULL) != NULL;
    double wavelength =
        find_number(metadata, index, is_envi ? "wavelength" : "CENTRAL_WAVELENGTH_UM", 0);
    double width = find_number(metadata, index, is_envi ? "fwhm" : "FWHM_UM",
                               find_number(metadata, index, "BANDWIDTH", 0));
    if (nadir_wavelengths_convert(&wavelength, &width, 1,
                                  is_envi ? find_text(metadata, index, "wavelength_units", NULL)
                                          : NULL)) {
        band->wavelength_nm = wavelength;
        band->fwhm_nm = width;
    }
    band->is_bad = find_number(metadata, index, "bbl", 1) == 0;
    band->saturation = find_number(metadata, index, "NADIR_SATURATION", 0);
    const char *colour = find_text(metadata, index, "@colorinterp", band->colour);
    static const char *const colourless[] = {"Gray", "Undefined", "Palette", "Alpha", NULL};
    gboolean has_colour = colour != NULL && !g_strv_contains(colourless, colour);
    band->colour = has_colour ? colour : NULL;
    NadirAcquisition own;
    if (read_acquisition(metadata, index, &own))
        band->acquisition = nadir_arena_copy(metadata->arena, &own, sizeof own);

    for (const Field *field = calibration_numbers; field->name != NULL; field++)
        FIELD(double, &band->calibration, field) = find_number(metadata, index, field->name, 0);
    NadirScale scale = {.gain = find_number(metadata, index, "@scale", 1),
                        .offset = find_number(metadata, index, "@offset", 0)};
    if (scale.gain != 1 || scale.offset != 0)
        band->calibration.product = scale;
}

/* Exports name their classes in items such as CLASS_3. */
static void name_classes(const NadirGdalMetadata *metadata)
{
    GHashTableIter items;
    gpointer key;
    gpointer name;
    g_hash_table_iter_init(&items, metadata->items);
    while (g_hash_table_iter_next(&items, &key, &name)) {
        char *rest;
        gint64 band = g_ascii_strtoll(key, &rest, 10);
        gint64 code;
        if (g_str_has_prefix(rest, "/class_") &&
            g_ascii_string_to_signed(rest + strlen("/class_"), 10, G_MININT, G_MAXINT, &code, NULL))
            nadir_class_table_set_name(nadir_gdal_metadata_classes(metadata, (int)band), (int)code,
                                       name);
    }
}

/* GDAL writes a valid_range as {0,100}. */
static double find_valid_maximum(const NadirGdalMetadata *metadata, int band)
{
    const char *range = nadir_gdal_metadata_text(metadata, band, "valid_range");
    const char *comma = range != NULL ? strchr(range, ',') : NULL;
    if (comma != NULL)
        return g_ascii_strtod(comma + 1, NULL);
    return find_number(metadata, band, "valid_max", INFINITY);
}

/* Flags with masks are bits, and no classes. */
static void read_flags(const NadirGdalMetadata *metadata, int band, NadirSampleType type)
{
    const char *is_unsigned = nadir_gdal_metadata_text(metadata, band, "_Unsigned");
    const NadirFlags flags = {.values = nadir_gdal_metadata_text(metadata, band, "flag_values"),
                              .meanings = nadir_gdal_metadata_text(metadata, band, "flag_meanings"),
                              .valid_maximum = find_valid_maximum(metadata, band),
                              .is_unsigned_byte =
                                  type == NADIR_UINT8 && g_strcmp0(is_unsigned, "true") == 0};
    if (flags.values != NULL && flags.meanings != NULL &&
        nadir_gdal_metadata_text(metadata, band, "flag_masks") == NULL)
        nadir_class_table_add_flags(nadir_gdal_metadata_classes(metadata, band), &flags);
}

/* The palette of a scaled band is a colour ramp for its values. */
static const NadirLegend *read_legend(const NadirGdalMetadata *metadata, int band,
                                      NadirSampleType type)
{
    const NadirClassTable *table =
        g_hash_table_lookup(metadata->class_tables, GINT_TO_POINTER(band));
    if (table == NULL || find_number(metadata, band, "@scale", 1) != 1)
        return NULL;
    return nadir_class_table_legend(table, type,
                                    find_number(metadata, band, "NADIR_BACKGROUND_CLASS", NAN));
}

void nadir_gdal_metadata_apply(const NadirGdalMetadata *metadata, NadirImage *image)
{
    read_acquisition(metadata, NADIR_WHOLE_FILE, &image->acquisition);
    name_classes(metadata);
    for (int i = 0; i < image->band_count; i++) {
        const NadirSampleType type = image->signals[i].node->encoding.type;
        read_flags(metadata, i, type);
        image->bands[i].legend = read_legend(metadata, i, type);
        read_band(metadata, i, &image->bands[i]);
    }
}

/* `role` makes GDAL take the item as a property of the band. */
static void write_text(GString *xml, int band, const char *name, const char *role, const char *text)
{
    if (text == NULL || *text == '\0')
        return;
    g_autofree char *once = g_markup_escape_text(text, -1);
    g_autofree char *twice = g_markup_escape_text(once, -1);
    g_string_append_printf(xml, "  <Item name=\"%s\"", name);
    if (band != NADIR_WHOLE_FILE)
        g_string_append_printf(xml, " sample=\"%d\"", band);
    if (role != NULL)
        g_string_append_printf(xml, " role=\"%s\"", role);
    g_string_append_printf(xml, ">%s</Item>\n", twice);
}

static void write_number(GString *xml, int band, const char *name, const char *role, double value)
{
    if (isfinite(value))
        write_text(xml, band, name, role, nadir_number_text(value).text);
}

static void write_acquisition(GString *xml, int band, const NadirAcquisition *acquisition)
{
    for (const Field *field = acquisition_texts; field->name != NULL; field++)
        write_text(xml, band, field->name, NULL, FIELD(const char *, acquisition, field));
    for (const Field *field = acquisition_numbers; field->name != NULL; field++)
        write_number(xml, band, field->name, NULL, FIELD(const double, acquisition, field));
    write_text(xml, band, "NADIR_SIMULATED", NULL, acquisition->is_simulated ? "YES" : NULL);
    write_text(xml, band, "NADIR_DEHAZED", NULL, acquisition->is_dehazed ? "YES" : NULL);
}

static void write_band(GString *xml, int index, const NadirBand *band)
{
    write_text(xml, index, "DESCRIPTION", "description", band->name);
    write_text(xml, index, "UNITTYPE", "unittype", band->unit);
    write_text(xml, index, "NADIR_ROLE", NULL, nadir_role_name(band->role));
    if (band->quantity != NADIR_QUANTITY_UNKNOWN)
        write_text(xml, index, "NADIR_QUANTITY", NULL, nadir_quantity_name(band->quantity));
    if (band->wavelength_nm > 0) {
        write_number(xml, index, "wavelength", NULL, band->wavelength_nm);
        write_text(xml, index, "wavelength_units", NULL, "Nanometers");
    }
    if (band->fwhm_nm > 0)
        write_number(xml, index, "fwhm", NULL, band->fwhm_nm);
    write_text(xml, index, "bbl", NULL, band->is_bad ? "0" : NULL);
    write_text(xml, index, "COLORINTERP", "colorinterp", band->colour);
    write_number(xml, index, "NADIR_SATURATION", NULL,
                 band->saturation != 0 ? band->saturation : NAN);
    if (band->acquisition != NULL)
        write_acquisition(xml, index, band->acquisition);
    for (const Field *field = calibration_numbers; field->name != NULL; field++)
        if (FIELD(const double, &band->calibration, field) != 0)
            write_number(xml, index, field->name, NULL,
                         FIELD(const double, &band->calibration, field));
    if (band->calibration.product.gain != 0) {
        write_number(xml, index, "SCALE", "scale", band->calibration.product.gain);
        write_number(xml, index, "OFFSET", "offset", band->calibration.product.offset);
    }
    for (int i = 0; band->legend != NULL && i < band->legend->count; i++) {
        const NadirClass *class = &band->legend->classes[i];
        g_autofree char *item = g_strdup_printf("CLASS_%d", class->code);
        write_text(xml, index, item, NULL, class->name);
        if (class->is_background)
            write_number(xml, index, "NADIR_BACKGROUND_CLASS", NULL, class->code);
    }
}

char *nadir_gdal_metadata_write(const NadirImage *image, NadirProvenance provenance)
{
    GString *xml = g_string_new("<GDALMetadata>\n");
    write_acquisition(xml, NADIR_WHOLE_FILE, &image->acquisition);
    write_text(xml, NADIR_WHOLE_FILE, "NADIR_RECIPE", NULL, provenance.recipe);
    write_text(xml, NADIR_WHOLE_FILE, "NADIR_OPTIONS", NULL, provenance.options);

    for (int i = 0; i < image->band_count; i++)
        write_band(xml, i, &image->bands[i]);
    return g_string_free(g_string_append(xml, "</GDALMetadata>\n"), FALSE);
}
