#include "source/products/family-table.h"
#include "base/error.h"

#define START "(?<![a-z0-9])"
#define LANDSAT "L(?<instrument>[COTEM])0(?<satellite>[1-9])"
#define SCENE(level) START "(?<id>" LANDSAT "_" level "_\\d{6}_(?<date>\\d{8}))"
#define OLD_SCENE START "(?<id>L(?<instrument>[COTEM])(?<satellite>[1-9])\\d{6}(?<date>\\d{7}))"
#define ANY_SCENE "(?:" SCENE("L\\w{3}") "|" OLD_SCENE ")"
#define ARD_TILE SCENE("(?:CU|AK|HI)") "_\\d{8}"
#define HLS_GRANULE(level) "(?<id>HLS\\." level "\\.T\\w{5}\\.(?<date>\\d{7})(?:T\\d{6})?)"
#define ESPA_COLLECTION_2 SCENE("L\\w{3}") "_\\d{8}_02_"
#define EARTH_ENGINE_SCENE START "(?<id>" LANDSAT "_\\d{6}_(?<date>\\d{8}))(?!\\d)"
#define SENTINEL_TILE START "(?<id>T\\d\\d[A-Z]{3}_(?<date>\\d{8})T\\d{6})"
#define SAFE START "S2[A-D]_MSI(?<level>L\\w\\w)_(?<date>\\d{8})"
#define PLANET_SCENE START "(?<id>(?<date>\\d{8})_\\d{6}(?:_\\d\\d?)?_[0-9a-f]{4})"
#define PLANET_FILE "(?:" PLANET_SCENE "_)?" START "[13]B_"
#define PLANET_SUFFIXES "(?:_(?:8b|harmonized|clip|reproject|file_format))*$"
#define APPEEARS(product) "^" product "\\.\\d{3}_.*_doy(?<date>\\d{7})"
/* Copernicus Browser and EO Browser begin a name with the first and the last day of the search. */
#define BROWSER_DATES "(?<date>\\d{4}-\\d\\d-\\d\\d)"
#define BROWSER(collection) "^(?<id>(?:.*?" BROWSER_DATES ")?.*" collection ")[_, ].*\\(Raw\\)"
#define BROWSER_LANDSAT(sensors, level) BROWSER("Landsat.?" sensors ".?" level)

#define QUALITY(name) .quality = (name), .quality_token = (name)
#define LEVEL_1 .format = "landsat", .layout = NADIR_LAYOUT_LANDSAT_LEVEL_1
#define COLLECTION_2                                                                               \
    .format = "landsat", .layout = NADIR_LAYOUT_LANDSAT_LEVEL_2,                                   \
    .reflectance = {.gain = 2.75e-5, .offset = -0.2},                                              \
    .kelvin = {.gain = 0.00341802, .offset = 149}, QUALITY("QA_PIXEL")
#define COLLECTION_1                                                                               \
    .format = "landsat", .layout = NADIR_LAYOUT_SIGNED, .reflectance = {.gain = 1e-4},             \
    .kelvin = {.gain = 0.1}, .quality = "pixel_qa", .quality_token = "pixel_?qa"
#define HLS                                                                                        \
    .format = "hls", .layout = NADIR_LAYOUT_SIGNED, .reflectance = {.gain = 1e-4},                 \
    .kelvin = {.gain = 0.01, .offset = 273.15}, .quality = "Fmask", .quality_token = "Fmask|QA"
#define MODIS                                                                                      \
    .format = "modis", .sensor = "modis", .level = "L2", .layout = NADIR_LAYOUT_SIGNED,            \
    .reflectance = {.gain = 1e-4}, .quality = "state", .quality_token = "state_(?:1km|500m|250m)"
#define MSI .format = "sentinel2", .sensor = "sentinel2", .layout = NADIR_LAYOUT_UNSIGNED
#define MSI_COUNTS MSI, .reflectance = {.gain = 1e-4}
#define SENTINEL_2 MSI_COUNTS, .offset = NADIR_OFFSET_OPEN
#define EARTH_SEARCH MSI_COUNTS, QUALITY("SCL"), .has_asset_names = TRUE
#define LANDSAT_IN_BROWSER .format = "landsat", .layout = NADIR_LAYOUT_FULL_RANGE
#define PLANET                                                                                     \
    .format = "planetscope", .layout = NADIR_LAYOUT_ONE_FILE, .quality = "UDM2",                   \
    .quality_token = "udm2"
#define PLANET_SURFACE                                                                             \
    PLANET, .level = "L2", .reflectance = {.gain = 1e-4}, .prefix = "AnalyticMS_SR" PLANET_SUFFIXES
#define PLANET_TOA                                                                                 \
    PLANET, .level = "TOA", .reflectance = {.gain = 1e-4},                                         \
            .prefix = "AnalyticMS(?:_8b|_clip)*_toar" PLANET_SUFFIXES
#define PLANET_RADIANCE                                                                            \
    PLANET, .level = "L1", .radiance = {.gain = 0.01}, .prefix = "AnalyticMS" PLANET_SUFFIXES,     \
            .note = planet_radiance_note

static const char planet_radiance_note[] =
    N_("These bands of PlanetScope hold radiance. For reflectance, give each band's "
       "reflectanceCoefficient from the scene's XML file to “describe --quantity reflectance "
       "--scale”.");

/* Surface reflectance comes before the rest of an order. The level L2SP says that a thermal band
 * holds the temperature of the surface. */
const NadirFamily nadir_families_by_file[NADIR_MAX_FAMILIES] = {
    {.pattern = HLS_GRANULE("L30"), HLS, .sensor = "hlsl30", .level = "L30"},
    {.pattern = HLS_GRANULE("S30"), HLS, .sensor = "hlss30", .level = "S30"},
    {.pattern = APPEEARS("HLSL30"), HLS, .sensor = "hlsl30", .level = "L30"},
    {.pattern = APPEEARS("HLSS30"), HLS, .sensor = "hlss30", .level = "S30"},

    /* Raw bands from Copernicus Browser and EO Browser */
    {.pattern = BROWSER("Sentinel-2[A-D]?.(?<level>L1C|L2A)"),
     .format = "sentinel2",
     .sensor = "sentinel2",
     .layout = NADIR_LAYOUT_FULL_RANGE,
     QUALITY("SCL")},
    {.pattern = BROWSER_LANDSAT("8(?:-9)?", "L1"),
     LANDSAT_IN_BROWSER,
     .sensor = "oli",
     .level = "TOA"},
    {.pattern = BROWSER_LANDSAT("8(?:-9)?", "L2"),
     LANDSAT_IN_BROWSER,
     .sensor = "oli",
     .level = "L2SP"},
    {.pattern = BROWSER_LANDSAT("7.?ETM\\+?", "L1"),
     LANDSAT_IN_BROWSER,
     .sensor = "etm",
     .level = "TOA"},
    {.pattern = BROWSER_LANDSAT("7.?ETM\\+?", "L2"),
     LANDSAT_IN_BROWSER,
     .sensor = "etm",
     .level = "L2SP"},
    {.pattern = BROWSER_LANDSAT("4-5.?TM", "L1"),
     LANDSAT_IN_BROWSER,
     .sensor = "tm",
     .level = "TOA"},
    {.pattern = BROWSER_LANDSAT("4-5.?TM", "L2"),
     LANDSAT_IN_BROWSER,
     .sensor = "tm",
     .level = "L2SP"},

    /* Landsat's analysis-ready tiles */
    {.pattern = ARD_TILE "_02_S[RT]_",
     COLLECTION_2,
     .level = "L2SP",
     .prefix = "SR_",
     .thermal_prefix = "ST_"},
    {.pattern = ARD_TILE "_02_(?:TOA|BT)_",
     COLLECTION_2,
     .level = "TOA",
     .prefix = "TOA_",
     .thermal_prefix = "BT_"},
    {.pattern = ARD_TILE "_C01_V\\d\\d_SRB",
     COLLECTION_1,
     .level = "L2SR",
     .prefix = "SR",
     .thermal_prefix = "BT"},
    {.pattern = ARD_TILE "_C01_V\\d\\d_(?:TA|BT)B",
     COLLECTION_1,
     .level = "TOA",
     .prefix = "TA",
     .thermal_prefix = "BT"},

    /* Orders from ESPA */
    {.pattern = ESPA_COLLECTION_2 ".*_sr_band\\d",
     COLLECTION_2,
     .level = "L2SR",
     .prefix = "sr_",
     .thermal_prefix = "(?:bt|toa)_"},
    {.pattern = ESPA_COLLECTION_2 ".*_(?:toa|bt)_band\\d",
     COLLECTION_2,
     .level = "TOA",
     .prefix = "toa_",
     .thermal_prefix = "(?:bt|toa)_"},
    {.pattern = ANY_SCENE ".*_sr_band\\d",
     COLLECTION_1,
     .level = "L2SR",
     .prefix = "sr_",
     .thermal_prefix = "(?:bt|toa)_"},
    {.pattern = ANY_SCENE ".*_(?:toa|bt)_band\\d",
     COLLECTION_1,
     .level = "TOA",
     .prefix = "toa_",
     .thermal_prefix = "(?:bt|toa)_"},

    /* Landsat's scenes */
    {.pattern = SCENE("(?<level>L2S[PR])"), COLLECTION_2},
    {.pattern = SCENE("L1\\w\\w") "_\\d{8}_02_", LEVEL_1, QUALITY("QA_PIXEL")},
    {.pattern = ANY_SCENE, LEVEL_1, QUALITY("BQA")},
    {.pattern = EARTH_ENGINE_SCENE ".*[._]S[RT]_B\\d", COLLECTION_2, .level = "L2SP"},
    {.pattern = EARTH_ENGINE_SCENE, LEVEL_1, QUALITY("QA_PIXEL")},
    {.pattern = "^L(?:(?<instrument>[COTEM])0?(?<satellite>[1-9])|(?<satellite>[457])\\d{6}_)",
     LEVEL_1,
     QUALITY("BQA")},

    /* Earth Search's collections sentinel-2-c1-l2a, and sentinel-2-l2a or sentinel-2-l1c */
    {.pattern = START "(?<id>S2[A-D]_T\\d\\d[A-Z]{3}_(?<date>\\d{8})T\\d{6}_(?<level>L2A))",
     EARTH_SEARCH,
     .offset = NADIR_OFFSET_STATED},
    {.pattern = START "(?<id>S2[A-D]_\\d\\d?[A-Z]{3}_(?<date>\\d{8})_\\d+_(?<level>L2A))",
     EARTH_SEARCH,
     .offset = NADIR_OFFSET_REMOVED},
    {.pattern = START "(?<id>S2[A-D]_\\d\\d?[A-Z]{3}_(?<date>\\d{8})_\\d+_(?<level>L1C))",
     EARTH_SEARCH,
     .offset = NADIR_OFFSET_OPEN},

    /* Sentinel-2 from elsewhere. A SAFE's name has its baseline, and ends like the name of a tile.
     */
    {.pattern = SAFE "T\\d{6}_N0[0-3]\\d\\d_",
     MSI_COUNTS,
     QUALITY("SCL"),
     .offset = NADIR_OFFSET_FIXED},
    {.pattern = SAFE "T\\d{6}_N0[4-9]\\d\\d_",
     MSI_COUNTS,
     QUALITY("SCL"),
     .offset = NADIR_OFFSET_STATED},
    {.pattern = SAFE, SENTINEL_2, QUALITY("SCL")},
    {.pattern = SENTINEL_TILE "_\\w{3}_[126]0m", SENTINEL_2, QUALITY("SCL"), .level = "L2A"},
    {.pattern = SENTINEL_TILE, SENTINEL_2, QUALITY("SCL")},
    {.pattern = START "S2[A-D]_\\d\\d?[A-Z]{3}_(?<date>\\d{8})", SENTINEL_2, QUALITY("SCL")},
    {.pattern = "Sentinel-?2", MSI, QUALITY("SCL")},

    /* PlanetScope */
    {.pattern = PLANET_FILE "AnalyticMS_SR_8b", PLANET_SURFACE, .sensor = "superdove"},
    {.pattern = PLANET_FILE "AnalyticMS_SR", PLANET_SURFACE, .sensor = "dove"},
    {.pattern = PLANET_FILE "AnalyticMS_8b\\w*_toar", PLANET_TOA, .sensor = "superdove"},
    {.pattern = PLANET_FILE "AnalyticMS\\w*_toar", PLANET_TOA, .sensor = "dove"},
    {.pattern = PLANET_FILE "AnalyticMS_8b", PLANET_RADIANCE, .sensor = "superdove"},
    {.pattern = PLANET_FILE "AnalyticMS(?!_DN)", PLANET_RADIANCE, .sensor = "dove"},

    {.pattern = APPEEARS("M[OY]D09\\w\\w"), MODIS},
    {.pattern = "(?<id>M[OY]D09\\w\\w\\.A(?<date>\\d{7})\\.h\\d\\dv\\d\\d)", MODIS},
    {.pattern = "(?<id>EO1H\\d{6}(?<date>\\d{7})\\w{5})",
     .format = "hyperion",
     .sensor = "hyperion",
     .level = "L1",
     .layout = NADIR_LAYOUT_HYPERION},
    {0},
};

/* As Earth Engine names the bands. */
const NadirFamily nadir_families_by_bands[] = {
    {.pattern = "\\b(?:ST_B10|SR_B6|SR_QA_AEROSOL)\\b",
     COLLECTION_2,
     .sensor = "oli",
     .level = "L2SP"},
    {.pattern = "\\b(?:ST_B6|SR_CLOUD_QA|SR_ATMOS_OPACITY|SR_B1 SR_B2 SR_B3 SR_B4 SR_B5 SR_B7)\\b",
     COLLECTION_2,
     .sensor = "tm",
     .level = "L2SP"},
    {.pattern = "\\bSR_B\\d\\b", COLLECTION_2, .sensor = "landsat", .level = "L2"},
    {.pattern = "\\bB6_VCID_[12]\\b", LEVEL_1, .sensor = "etm", QUALITY("QA_PIXEL")},
    {.pattern = "\\bB1[01] QA_PIXEL\\b", LEVEL_1, .sensor = "oli", QUALITY("QA_PIXEL")},
    {.pattern = "\\b(?:B8A|SCL|B8 B11 B12)\\b(?!.*\\bQA60\\b)", SENTINEL_2, QUALITY("SCL")},
    {.pattern = "\\bSCL\\b", SENTINEL_2, QUALITY("SCL")},
    {.pattern = "\\bQA60\\b", SENTINEL_2, QUALITY("QA60")},
    {.pattern = "^(?!.*\\bB(?:1|13|\\d{3})\\b)(?=.*\\bB0?4\\b).*\\bB(?:0?8|11|12)\\b",
     SENTINEL_2,
     QUALITY("SCL"),
     .needs_fine_pixels = TRUE},
    {0},
};

const char *const nadir_other_id_patterns[] = {
    ARD_TILE,
    PLANET_SCENE,
    START "(?<id>\\d{8}T\\d{6}_\\d{8}T\\d{6}_T\\d\\d[A-Z]{3})", /* Sentinel-2 in Earth Engine */
    "^(?<id>.*?" BROWSER_DATES ".*(?:Sentinel-2[A-D]?|Landsat.{1,9}).L(?:1C?|2A?))(?![a-z0-9])",
    NULL,
};
