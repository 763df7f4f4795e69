/* Says what a file's bands are. It changes no pixel, so it has no kernel. */
#include "methods/classes/codes.h"
#include "pipeline/crs-value.h"
#include "pipeline/stored-values.h"
#include "raster/sun.h"
#include "source/formats/wavelengths.h"
#include "source/products/sensors.h"

/* In the order of the choices. */
static const NadirQuantity quantities[] = {NADIR_QUANTITY_UNKNOWN,  NADIR_QUANTITY_COUNTS,
                                           NADIR_QUANTITY_RADIANCE, NADIR_QUANTITY_REFLECTANCE,
                                           NADIR_QUANTITY_KELVIN,   NADIR_QUANTITY_INDEX,
                                           NADIR_QUANTITY_CLASSES};

enum {
    LEVEL_SAME,
    LEVEL_TOP_OF_ATMOSPHERE,
    LEVEL_SURFACE
};

static const NadirParameter parameters[] = {
    {"roles", N_("Roles"),
     N_("One for each band, such as blue,green,red,nir. A - is a band without a role"),
     .type = NADIR_PARAMETER_TEXT},
    {"sensor", N_("Sensor"),
     N_("Such as landsat5, landsat8 or sentinel2. It gives roles and wavelengths"),
     .type = NADIR_PARAMETER_TEXT},
    {"date", N_("Date"), N_("As YYYY-MM-DD: one date, or one for each band"),
     .type = NADIR_PARAMETER_TEXT},
    {"quantity", N_("Quantity"), N_("What the values are, after the scale and the offset"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "same",
     .choices = (const NadirChoice[]){{"same", N_("As the file says")},
                                      {"counts", N_("Digital numbers (DN)")},
                                      {"radiance", N_("Radiance")},
                                      {"reflectance", N_("Reflectance")},
                                      {"kelvin", N_("Kelvin")},
                                      {"index", N_("Index")},
                                      {"classes", N_("Classes")},
                                      {0}}},
    {"scale", N_("Scale"),
     N_("The quantity is value × scale + offset: one number, or one for each band"),
     .type = NADIR_PARAMETER_PER_BAND, .range = NADIR_ANY_NUMBER, .digits = 7},
    {"offset", N_("Offset"), N_("Added after the scale: one number, or one for each band"),
     .type = NADIR_PARAMETER_PER_BAND, .range = NADIR_ANY_NUMBER, .digits = 4},
    {"only", N_("Apply to bands"),
     N_("The bands that get the quantity, the scale and the offset, if not all do"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Advanced")},
    {"values", N_("Values"), N_("What later steps see of bands that have a scale and an offset"),
     NADIR_SCALED_OR_STORED, .section = N_("Advanced")},
    {"sun-elevation", N_("Sun elevation"), N_("Above the horizon"), .type = NADIR_PARAMETER_NUMBER,
     .unit = "°", .range = {-90, 90}, .digits = 2, .section = N_("Advanced")},
    {"sun-azimuth", N_("Sun azimuth"), N_("Clockwise from north"), .type = NADIR_PARAMETER_NUMBER,
     .unit = "°", .range = {-180, 360}, .digits = 2, .section = N_("Advanced")},
    {"names", N_("Band names"), N_("One for each band"), .type = NADIR_PARAMETER_TEXT,
     .section = N_("Advanced")},
    {"wavelengths", N_("Wavelengths"), N_("One for each band, in nanometres"),
     .type = NADIR_PARAMETER_LIST, .unit = "nm", .range = {0, 1e5}, .section = N_("Advanced")},
    {"crs", N_("Coordinate system"), N_("That of the file's coordinates. No pixel moves"),
     NADIR_CRS_VALUE, .section = N_("Advanced")},
    {"level", N_("Processing level"), N_("Whether the bands are corrected for the atmosphere"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "same",
     .choices = (const NadirChoice[]){{"same", N_("As the file says")},
                                      {"toa", N_("Level 1: top of atmosphere")},
                                      {"surface", N_("Level 2: surface")},
                                      {0}},
     .section = N_("Advanced")},
    {0},
};

static gboolean check_count(const char *name, int count, const NadirImage *image, GError **error)
{
    return count == image->band_count ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("--%s has %d items, but the number of bands is %d."), name, count,
                      image->band_count);
}

static gboolean set_names(const NadirBuild *build, NadirImage *image, GError **error)
{
    char **names = nadir_build_words(build, "names");
    const NadirValue *wavelengths = nadir_step_get(build->step, "wavelengths");
    if ((names != NULL && !check_count("names", (int)g_strv_length(names), image, error)) ||
        (wavelengths != NULL && !check_count("wavelengths", wavelengths->count, image, error)))
        return FALSE;
    for (int i = 0; i < image->band_count; i++) {
        if (names != NULL && *names[i] != '\0')
            image->bands[i].name = names[i];
        if (wavelengths != NULL && image->bands[i].wavelength_nm != wavelengths->numbers[i]) {
            image->bands[i].wavelength_nm = wavelengths->numbers[i];
            image->bands[i].role_evidence = NADIR_EVIDENCE_USER;
        }
    }
    return TRUE;
}

static gboolean fail_role(const char *word, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (NadirRole role = NADIR_ROLE_NONE + 1; role < NADIR_ROLE_COUNT; role++)
        g_string_append_printf(known, "%s, ", nadir_role_name(role));
    return nadir_fail(error, NADIR_ERROR_USAGE,
                      _("There is no role “%s”. The roles are %sand - for none."), word,
                      known->str);
}

static gboolean set_roles(char **words, NadirImage *image, GError **error)
{
    if (!check_count("roles", (int)g_strv_length(words), image, error))
        return FALSE;
    for (int i = 0; i < image->band_count; i++) {
        NadirRole role = nadir_role_from_name(words[i]);
        if (role != image->bands[i].role)
            image->bands[i].role_evidence = NADIR_EVIDENCE_USER;
        image->bands[i].role = role;
        if (role == NADIR_ROLE_NONE && !g_str_equal(words[i], "-"))
            return fail_role(words[i], error);
        if (role != NADIR_ROLE_NONE && nadir_image_find_role(image, role, NULL) < i)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("Two bands have the role %s. Write - for one of them."), words[i]);
    }
    return TRUE;
}

/* Bands without names are called B1, B2 and so on, which says nothing of the sensor's. */
static gboolean are_merely_numbered(const NadirImage *image)
{
    for (int i = 0; i < image->band_count; i++) {
        g_autofree char *plain = g_strdup_printf("B%d", i + 1);
        if (!g_str_equal(image->bands[i].name, plain))
            return FALSE;
    }
    return TRUE;
}

/* The sensor's band that an image's band is: by name, else by position, else by role. Or -1. */
static int find_sensor_band(const NadirSensor *sensor, const NadirImage *image, int index,
                            gboolean has_names, gboolean has_roles)
{
    const NadirBand *band = &image->bands[index];
    const int count = nadir_sensor_count_bands(sensor);
    int found = has_names ? nadir_sensor_find_band(sensor, band->name) : -1;
    if (found < 0 && count == image->band_count)
        found = index;
    if (found >= 0 && (!has_roles || sensor->bands[found].role == band->role))
        return found;
    if (band->role == NADIR_ROLE_NONE)
        return -1;
    for (int i = 0; i < count; i++)
        if (sensor->bands[i].role == band->role)
            return i;
    return -1;
}

static void apply_sensor(const NadirBuild *build, const NadirSensor *sensor, NadirImage *image)
{
    gboolean has_roles = nadir_build_text(build, "roles") != NULL;
    gboolean has_names = nadir_build_text(build, "names") != NULL || !are_merely_numbered(image);
    gboolean has_any = FALSE;
    int count = nadir_sensor_count_bands(sensor);
    for (int i = 0; i < image->band_count; i++) {
        NadirBand *band = &image->bands[i];
        int own = find_sensor_band(sensor, image, i, has_names, has_roles);
        if (own >= 0) {
            nadir_sensor_describe(sensor, own, band);
            band->role_evidence = NADIR_EVIDENCE_USER;
        }
        has_any |= own >= 0;
    }
    if (!has_any && count > 0)
        nadir_build_note(build,
                         _("%s has %d bands, and nothing says which %d these are. Give their roles "
                           "or their names."),
                         sensor->name, count, image->band_count);
    image->acquisition.spacecraft = sensor->spacecraft;
    image->acquisition.sensor = sensor->name;
}

static void set_quantity(NadirBand *band, NadirQuantity quantity, NadirScale scale,
                         gboolean is_scaled)
{
    gboolean is_physical =
        quantity == NADIR_QUANTITY_REFLECTANCE || quantity == NADIR_QUANTITY_KELVIN;
    if (quantity == NADIR_QUANTITY_KELVIN && !nadir_band_is_thermal(band))
        band->role = NADIR_ROLE_THERMAL;
    if (quantity == NADIR_QUANTITY_REFLECTANCE && nadir_band_is_thermal(band))
        quantity = NADIR_QUANTITY_KELVIN;
    NadirCalibration calibration = band->calibration;
    calibration.product = (NadirScale){0};
    /* A band of no known quantity keeps the unit that its file names. */
    if (quantity != NADIR_QUANTITY_UNKNOWN)
        nadir_band_set_quantity(band, is_scaled && is_physical ? NADIR_QUANTITY_COUNTS : quantity);
    band->calibration = (NadirCalibration){0};
    if (quantity == NADIR_QUANTITY_RADIANCE)
        band->calibration = (NadirCalibration){.radiance = {1, 0},
                                               .solar_irradiance = calibration.solar_irradiance,
                                               .k1 = calibration.k1,
                                               .k2 = calibration.k2};
    if (is_scaled)
        band->calibration.product = scale;
    else if (quantity == NADIR_QUANTITY_COUNTS)
        band->calibration = calibration;
    band->legend = NULL;
    band->value_evidence = NADIR_EVIDENCE_USER;
}

/* An item for each band, in the arena. */
static const gboolean *choose_bands(const NadirBuild *build, const NadirImage *image,
                                    GError **error)
{
    char **words = nadir_build_words(build, "only");
    gboolean *is_chosen = nadir_arena_alloc(build->arena, gboolean, image->band_count);
    if (words == NULL) {
        for (int i = 0; i < image->band_count; i++)
            is_chosen[i] = TRUE;
        return is_chosen;
    }
    for (; *words != NULL; words++) {
        int band = nadir_image_find_band(image, *words, error);
        if (band < 0)
            return NULL;
        is_chosen[band] = TRUE;
    }
    return is_chosen;
}

static gboolean describes_values(const NadirBuild *build)
{
    return quantities[nadir_build_choice(build, "quantity")] != NADIR_QUANTITY_UNKNOWN ||
           nadir_step_get(build->step, "scale") != NULL ||
           nadir_step_get(build->step, "offset") != NULL;
}

static gboolean set_values(const NadirBuild *build, NadirImage *image, GError **error)
{
    const NadirValue *scales = nadir_step_get(build->step, "scale");
    const NadirValue *offsets = nadir_step_get(build->step, "offset");
    if ((scales != NULL && nadir_build_per_band(build, "scale", image, error) == NULL) ||
        (offsets != NULL && nadir_build_per_band(build, "offset", image, error) == NULL))
        return FALSE;
    const gboolean *is_chosen = choose_bands(build, image, error);
    if (is_chosen == NULL)
        return FALSE;
    NadirQuantity stated = quantities[nadir_build_choice(build, "quantity")];
    if (!describes_values(build))
        return TRUE;
    for (int i = 0; i < image->band_count; i++) {
        NadirBand *band = &image->bands[i];
        /* The file's own scale holds unless it is replaced. */
        if (scales == NULL && offsets != NULL && is_chosen[i] &&
            band->quantity == NADIR_QUANTITY_COUNTS && band->calibration.product.gain == 0)
            return nadir_fail(error, NADIR_ERROR_SCENE,
                              _("Band %s has no scale of its own, so an offset needs --scale too."),
                              band->name);
        NadirScale scale =
            band->calibration.product.gain != 0 ? band->calibration.product : (NadirScale){1, 0};
        if (scales != NULL)
            scale.gain = nadir_value_for_band(scales, i);
        if (offsets != NULL)
            scale.offset = nadir_value_for_band(offsets, i);
        if (scale.gain == 0)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("A scale cannot be 0. Write it with a decimal point."));
        if (is_chosen[i] && band->role != NADIR_ROLE_QUALITY && stated != NADIR_QUANTITY_CLASSES)
            set_quantity(band, stated != NADIR_QUANTITY_UNKNOWN ? stated : band->quantity, scale,
                         scale.gain != 1 || scale.offset != 0);
    }
    return TRUE;
}

/* A level that agrees with the choice keeps its own name, such as L2A. */
static void override_level(int choice, NadirAcquisition *acquisition)
{
    const gboolean is_surface = choice == LEVEL_SURFACE;
    const gboolean agrees = acquisition->level != NULL &&
                            nadir_acquisition_is_surface_reflectance(acquisition) == is_surface;
    if (choice != LEVEL_SAME && !agrees)
        acquisition->level = is_surface ? "L2" : "L1";
}

static void override_acquisition(const NadirBuild *build, NadirAcquisition *acquisition,
                                 const char *date)
{
    if (date != NULL) {
        acquisition->date = date;
        acquisition->evidence = NADIR_EVIDENCE_USER;
        acquisition->earth_sun_distance = nadir_sun_distance_on(date);
    }
    override_level(nadir_build_choice(build, "level"), acquisition);
    if (nadir_step_get(build->step, "sun-elevation") != NULL)
        acquisition->sun_elevation = nadir_build_number(build, "sun-elevation");
    if (nadir_step_get(build->step, "sun-azimuth") != NULL)
        acquisition->sun_azimuth = nadir_build_number(build, "sun-azimuth");
}

static gboolean set_acquisition(const NadirBuild *build, NadirImage *image, GError **error)
{
    char **dates = nadir_build_words(build, "date");
    int count = dates != NULL ? (int)g_strv_length(dates) : 0;
    for (int i = 0; i < count; i++)
        if (strlen(dates[i]) != strlen("YYYY-MM-DD") || isnan(nadir_date_to_days(dates[i])))
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("“%s” is no date of the form YYYY-MM-DD."), dates[i]);
    if (count > 1 && !check_count("date", count, image, error))
        return FALSE;
    const char *first_date = count > 0 ? dates[0] : NULL;
    override_acquisition(build, &image->acquisition, first_date);
    for (int i = 0; i < image->band_count; i++) {
        if (count <= 1 && image->bands[i].acquisition == NULL)
            continue;
        NadirAcquisition *own =
            nadir_arena_copy(build->arena, nadir_image_acquisition(image, i), sizeof *own);
        override_acquisition(build, own, count > 1 ? dates[i] : first_date);
        image->bands[i].acquisition = own;
    }
    return TRUE;
}

/* The side bands get the same CRS, and also the image's acquisition. */
static gboolean set_crs(const NadirBuild *build, NadirImage *image, GError **error)
{
    const NadirProjection *projection = nadir_build_crs(build, "crs");
    if (projection != NULL)
        image->grid.projection = projection;
    if (projection != NULL && nadir_grid_has_impossible_degrees(&image->grid))
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("%s is in degrees, but the scene's corner at %.0f, %.0f is no longitude "
              "and latitude. Give the projected system that it is in."),
            projection->crs, image->grid.transform[0], image->grid.transform[3]);
    const NadirImage **sides = nadir_image_edit_side_bands(build->arena, image);
    for (int i = 0; i < image->side_band_count; i++) {
        NadirImage *side = nadir_image_copy(build->arena, sides[i]);
        side->acquisition = image->acquisition;
        if (projection != NULL)
            side->grid.projection = projection;
        sides[i] = side;
    }
    return TRUE;
}

/* Scales are those of the stored numbers, and roles decide what a scale leads to. */
static NadirImage *copy_as_stored(const NadirBuild *build, const NadirImage *input)
{
    NadirImage *copy = nadir_image_copy(build->arena, input);
    for (int i = 0; i < copy->band_count; i++)
        if (describes_values(build) || nadir_band_holds_stored(&copy->bands[i], copy->signals[i]))
            nadir_band_pack(build->arena, &copy->bands[i], &copy->signals[i]);
    return copy;
}

static const NadirImage *build_describe(NadirBuild *build, const NadirImage *input, GError **error)
{
    NadirImage *output = copy_as_stored(build, input);
    char **roles = nadir_build_words(build, "roles");
    const char *word = nadir_build_text(build, "sensor");
    const NadirSensor *sensor = word != NULL ? nadir_sensor_find(word, error) : NULL;
    if ((word != NULL && sensor == NULL) || !set_names(build, output, error) ||
        (roles != NULL && !set_roles(roles, output, error)))
        return NULL;
    if (sensor != NULL)
        apply_sensor(build, sensor, output);
    if (roles == NULL && nadir_step_get(build->step, "wavelengths") != NULL)
        nadir_bands_assign_roles(output->bands, output->band_count);
    if (!set_values(build, output, error) || !set_acquisition(build, output, error) ||
        !set_crs(build, output, error))
        return NULL;
    if (quantities[nadir_build_choice(build, "quantity")] == NADIR_QUANTITY_CLASSES)
        return nadir_build_codes(build, output, error);
    return nadir_build_scaled_or_stored(build, "values", output);
}

const NadirModule nadir_module_describe = {
    .name = "describe",
    .title = N_("Describe bands"),
    .help = N_("Says what a file's bands are, where the file does not. A scale and an offset "
               "replace the file's own."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--roles blue,green,red,nir,swir1,-,swir2 --date 2015-07-04 "
                                      "--quantity reflectance --scale 0.004",
                                      NULL},
    .build = build_describe,
};
