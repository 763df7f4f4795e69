#include "source/products/sensors.h"

#include "base/error.h"

/* Each band is its name, role, centre and width in nanometres, and pixel size in metres. */
static const NadirSensorBand mss_early[] = {{"B4", NADIR_ROLE_GREEN, 550, 100},
                                            {"B5", NADIR_ROLE_RED, 650, 100},
                                            {"B6", NADIR_ROLE_NONE, 750, 100},
                                            {"B7", NADIR_ROLE_NIR, 950, 300},
                                            {0}};
static const NadirSensorBand mss_late[] = {{"B1", NADIR_ROLE_GREEN, 550, 100},
                                           {"B2", NADIR_ROLE_RED, 650, 100},
                                           {"B3", NADIR_ROLE_NONE, 750, 100},
                                           {"B4", NADIR_ROLE_NIR, 950, 300},
                                           {0}};
static const NadirSensorBand tm[] = {
    {"B1", NADIR_ROLE_BLUE, 485, 70},    {"B2", NADIR_ROLE_GREEN, 560, 80},
    {"B3", NADIR_ROLE_RED, 660, 60},     {"B4", NADIR_ROLE_NIR, 830, 140},
    {"B5", NADIR_ROLE_SWIR1, 1650, 200}, {"B6", NADIR_ROLE_THERMAL, 11450, 2100},
    {"B7", NADIR_ROLE_SWIR2, 2215, 270}, {0}};
static const NadirSensorBand etm[] = {{"B1", NADIR_ROLE_BLUE, 485, 70},
                                      {"B2", NADIR_ROLE_GREEN, 560, 80},
                                      {"B3", NADIR_ROLE_RED, 660, 60},
                                      {"B4", NADIR_ROLE_NIR, 835, 130},
                                      {"B5", NADIR_ROLE_SWIR1, 1650, 200},
                                      {"B6_VCID_1", NADIR_ROLE_THERMAL, 11450, 2100},
                                      {"B6_VCID_2", NADIR_ROLE_NONE, 11450, 2100},
                                      {"B7", NADIR_ROLE_SWIR2, 2220, 260},
                                      {"B8", NADIR_ROLE_PAN, 710, 380},
                                      {0}};
static const NadirSensorBand oli[] = {
    {"B1", NADIR_ROLE_COASTAL, 443, 16},   {"B2", NADIR_ROLE_BLUE, 482, 60},
    {"B3", NADIR_ROLE_GREEN, 561, 57},     {"B4", NADIR_ROLE_RED, 655, 37},
    {"B5", NADIR_ROLE_NIR, 865, 28},       {"B6", NADIR_ROLE_SWIR1, 1609, 85},
    {"B7", NADIR_ROLE_SWIR2, 2201, 187},   {"B8", NADIR_ROLE_PAN, 590, 172},
    {"B9", NADIR_ROLE_CIRRUS, 1373, 20},   {"B10", NADIR_ROLE_THERMAL, 10895, 590},
    {"B11", NADIR_ROLE_NONE, 12005, 1010}, {0}};

/* The centres are those of Sentinel-2A. */
static const NadirSensorBand msi[] = {
    {"B01", NADIR_ROLE_COASTAL, 443, 21, 60},  {"B02", NADIR_ROLE_BLUE, 492, 66, 10},
    {"B03", NADIR_ROLE_GREEN, 560, 36, 10},    {"B04", NADIR_ROLE_RED, 665, 31, 10},
    {"B05", NADIR_ROLE_RED_EDGE, 704, 15, 20}, {"B06", NADIR_ROLE_NONE, 741, 15, 20},
    {"B07", NADIR_ROLE_NONE, 783, 20, 20},     {"B08", NADIR_ROLE_NIR, 833, 106, 10},
    {"B8A", NADIR_ROLE_NONE, 865, 21, 20},     {"B09", NADIR_ROLE_NONE, 945, 20, 60},
    {"B10", NADIR_ROLE_CIRRUS, 1374, 31, 60},  {"B11", NADIR_ROLE_SWIR1, 1614, 91, 20},
    {"B12", NADIR_ROLE_SWIR2, 2202, 175, 20},  {0}};

/* HLS adjusts the narrow near infrared to Landsat's, and not the broad one. */
static const NadirSensorBand harmonised_msi[] = {
    {"B01", NADIR_ROLE_COASTAL, 443, 21},  {"B02", NADIR_ROLE_BLUE, 492, 66},
    {"B03", NADIR_ROLE_GREEN, 560, 36},    {"B04", NADIR_ROLE_RED, 665, 31},
    {"B05", NADIR_ROLE_RED_EDGE, 704, 15}, {"B06", NADIR_ROLE_NONE, 741, 15},
    {"B07", NADIR_ROLE_NONE, 783, 20},     {"B08", NADIR_ROLE_NONE, 833, 106},
    {"B8A", NADIR_ROLE_NIR, 865, 21},      {"B09", NADIR_ROLE_NONE, 945, 20},
    {"B10", NADIR_ROLE_CIRRUS, 1374, 31},  {"B11", NADIR_ROLE_SWIR1, 1614, 91},
    {"B12", NADIR_ROLE_SWIR2, 2202, 175},  {0}};

static const NadirSensorBand modis[] = {
    {"B01", NADIR_ROLE_RED, 645, 50},    {"B02", NADIR_ROLE_NIR, 859, 35},
    {"B03", NADIR_ROLE_BLUE, 469, 20},   {"B04", NADIR_ROLE_GREEN, 555, 20},
    {"B05", NADIR_ROLE_NONE, 1240, 20},  {"B06", NADIR_ROLE_SWIR1, 1640, 24},
    {"B07", NADIR_ROLE_SWIR2, 2130, 50}, {0}};

/* The four bands of PlanetScope lie at other wavelengths on each generation of its satellites. */
static const NadirSensorBand dove[] = {{"blue", NADIR_ROLE_BLUE},
                                       {"green", NADIR_ROLE_GREEN},
                                       {"red", NADIR_ROLE_RED},
                                       {"nir", NADIR_ROLE_NIR},
                                       {0}};
static const NadirSensorBand superdove[] = {{"coastal_blue", NADIR_ROLE_COASTAL, 443, 20},
                                            {"blue", NADIR_ROLE_BLUE, 490, 50},
                                            {"green_i", NADIR_ROLE_NONE, 531, 36},
                                            {"green", NADIR_ROLE_GREEN, 565, 36},
                                            {"yellow", NADIR_ROLE_NONE, 610, 20},
                                            {"red", NADIR_ROLE_RED, 665, 31},
                                            {"rededge", NADIR_ROLE_RED_EDGE, 705, 15},
                                            {"nir", NADIR_ROLE_NIR, 865, 40},
                                            {0}};

/* One of Landsat's that is not known: the numbers mean other colours on each. */
static const NadirSensorBand numbered[] = {{"B1"}, {"B2"}, {"B3"}, {"B4"}, {"B5"}, {"B7"}, {0}};

/* Those of a spectrometer come with each product. */
static const NadirSensorBand from_metadata[] = {{0}};

/* The constants are those of Chander, Markham and Helder 2009. Later sensors' files carry their
 * own. */
const NadirSensor nadir_sensors[] = {
    {.words = "landsat1|mss1",
     .spacecraft = "LANDSAT_1",
     .name = "MSS",
     .bands = mss_early,
     .solar_irradiance = {1823, 1559, 1276, 880.1}},
    {.words = "landsat2|mss2",
     .spacecraft = "LANDSAT_2",
     .name = "MSS",
     .bands = mss_early,
     .solar_irradiance = {1829, 1539, 1268, 886.6}},
    {.words = "landsat3|mss3",
     .spacecraft = "LANDSAT_3",
     .name = "MSS",
     .bands = mss_early,
     .solar_irradiance = {1839, 1555, 1291, 887.9}},
    {.words = "mss4",
     .spacecraft = "LANDSAT_4",
     .name = "MSS",
     .bands = mss_late,
     .solar_irradiance = {1827, 1569, 1260, 866.4}},
    {.words = "mss5|mss",
     .spacecraft = "LANDSAT_5",
     .name = "MSS",
     .bands = mss_late,
     .solar_irradiance = {1824, 1570, 1249, 853.4}},
    {.words = "landsat4|tm4",
     .spacecraft = "LANDSAT_4",
     .name = "TM",
     .bands = tm,
     .solar_irradiance = {1983, 1795, 1539, 1028, 219.8, 0, 83.49},
     .k1 = 671.62,
     .k2 = 1284.30},
    {.words = "landsat5|tm5|tm",
     .spacecraft = "LANDSAT_5",
     .name = "TM",
     .bands = tm,
     .solar_irradiance = {1983, 1796, 1536, 1031, 220.0, 0, 83.44},
     .k1 = 607.76,
     .k2 = 1260.56},
    {.words = "landsat7|etm|etm+",
     .spacecraft = "LANDSAT_7",
     .name = "ETM",
     .bands = etm,
     .solar_irradiance = {1997, 1812, 1533, 1039, 230.8, 0, 0, 84.90, 1362},
     .k1 = 666.09,
     .k2 = 1282.71},
    {.words = "landsat8|oli|olitirs|l30|hlsl30",
     .spacecraft = "LANDSAT_8",
     .name = "OLI_TIRS",
     .bands = oli,
     .k1 = 774.8853,
     .k2 = 1321.0789},
    {.words = "landsat9|oli2",
     .spacecraft = "LANDSAT_9",
     .name = "OLI_TIRS",
     .bands = oli,
     .k1 = 799.0284,
     .k2 = 1329.2405},
    {.words = "sentinel2|sentinel2a|sentinel2b|sentinel2c|s2|msi",
     .spacecraft = "SENTINEL_2",
     .name = "MSI",
     .bands = msi},
    {.words = "hlss30|s30", .spacecraft = "SENTINEL_2", .name = "MSI", .bands = harmonised_msi},
    {.words = "modis", .name = "MODIS", .bands = modis},
    {.words = "planetscope|dove", .name = "PlanetScope", .bands = dove},
    {.words = "superdove", .name = "PlanetScope", .bands = superdove},
    {.words = "hyperion", .spacecraft = "EO1", .name = "HYPERION", .bands = from_metadata},
    {.words = "enmap", .spacecraft = "EnMAP", .name = "HSI", .bands = from_metadata},
    {.words = "emit", .spacecraft = "ISS", .name = "EMIT", .bands = from_metadata},
    {.words = "landsat", .bands = numbered},
    {0},
};

const NadirSensor *nadir_sensor_find(const char *word, GError **error)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    g_autoptr(GString) known = g_string_new(NULL);
    for (const char *letter = word; *letter != '\0'; letter++)
        if (strchr(" -_/", *letter) == NULL)
            g_string_append_c(plain, g_ascii_tolower(*letter));
    for (const NadirSensor *sensor = nadir_sensors; sensor->words != NULL; sensor++) {
        g_auto(GStrv) words = g_strsplit(sensor->words, "|", -1);
        if (g_strv_contains((const char *const *)words, plain->str))
            return sensor;
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", words[0]);
    }
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                _("There is no sensor “%s”. The sensors are %s."), word, known->str);
    return NULL;
}

const NadirSensor *nadir_sensor_of_landsat(char number, gboolean is_mss)
{
    g_autofree char *spacecraft = g_strdup_printf("LANDSAT_%c", number);
    for (const NadirSensor *sensor = nadir_sensors; sensor->words != NULL; sensor++)
        if (g_strcmp0(sensor->spacecraft, spacecraft) == 0 &&
            g_str_equal(sensor->name, "MSS") == is_mss)
            return sensor;
    return NULL;
}

gboolean nadir_sensor_lacks_thermal(const char *name)
{
    for (const NadirSensor *sensor = nadir_sensors; name != NULL && sensor->words != NULL;
         sensor++) {
        if (g_strcmp0(sensor->name, name) != 0)
            continue;
        gboolean has_swir = sensor->bands == from_metadata;
        for (const NadirSensorBand *band = sensor->bands; band->name != NULL; band++) {
            if (band->role == NADIR_ROLE_THERMAL)
                return FALSE;
            has_swir |= band->role == NADIR_ROLE_SWIR1;
        }
        return has_swir;
    }
    return FALSE;
}

/* What follows the B, without zeros. NULL if the name is no band's. */
static char *find_number(const char *name)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("(?:^|[^a-z]|sr|st|bt|ta|toa)b(?:and)?[_ "
                                      "]?0*(\\d\\d?(?:a|_vcid_[12])?)(?![a-z0-9])(?!.*[^a-z]b\\d)",
                                      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, name, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

int nadir_sensor_find_band(const NadirSensor *sensor, const char *name)
{
    g_autofree char *number = find_number(name);
    for (int i = 0; number != NULL && sensor->bands[i].name != NULL; i++) {
        const char *own = sensor->bands[i].name + strlen("B");
        if (*own == '0')
            own++;
        /* ETM+ has its thermal band at two gains, of which the low one is the usual. */
        g_autofree char *run_together =
            g_str_has_prefix(own, "6_") ? g_strconcat("6", own + strlen(own) - 1, NULL) : NULL;
        if (g_ascii_strcasecmp(own, number) == 0 ||
            (run_together != NULL && g_str_has_prefix(run_together, number)))
            return i;
    }
    return -1;
}

int nadir_sensor_count_bands(const NadirSensor *sensor)
{
    int count = 0;
    while (sensor->bands[count].name != NULL)
        count++;
    return count;
}

void nadir_sensor_describe(const NadirSensor *sensor, int index, NadirBand *band)
{
    band->role = sensor->bands[index].role;
    band->wavelength_nm = sensor->bands[index].wavelength_nm;
    band->fwhm_nm = sensor->bands[index].fwhm_nm;
    if (band->quantity == NADIR_QUANTITY_REFLECTANCE || band->quantity == NADIR_QUANTITY_KELVIN)
        return;
    band->calibration.solar_irradiance = sensor->solar_irradiance[index];
    /* The constants do not hold for a second thermal band at another wavelength. */
    gboolean has_constants = FALSE;
    for (const NadirSensorBand *own = sensor->bands; own->name != NULL; own++)
        has_constants |=
            own->role == NADIR_ROLE_THERMAL && own->wavelength_nm == band->wavelength_nm;
    if (has_constants && band->calibration.k1 == 0) {
        band->calibration.k1 = sensor->k1;
        band->calibration.k2 = sensor->k2;
    }
}
