#include "source/products/family-table.h"

#define START "(?<![a-z0-9])"
#define LANDSAT "L(?<instrument>[COTEM])0(?<satellite>[1-9])"
#define SCENE(level) START "(?<id>" LANDSAT "_" level "_\\d{6}_(?<date>\\d{8}))"
#define OLD_SCENE START "(?<id>L(?<instrument>[COTEM])(?<satellite>[1-9])\\d{6}(?<date>\\d{7}))"
#define ANY_SCENE "(?:" SCENE("L\\w{3}") "|" OLD_SCENE ")"
#define ARD_TILE SCENE("(?:CU|AK|HI)") "_\\d{8}"
#define HLS_GRANULE(level) "(?<id>HLS\\." level "\\.T\\w{5}\\.(?<date>\\d{7}))"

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
#define SENTINEL_2 MSI, .reflectance = {.gain = 1e-4, .offset = -0.1}

/* Surface reflectance comes before the rest of an order. */
const NadirFamily nadir_families_by_file[NADIR_MAX_FAMILIES] = {
    {.pattern = HLS_GRANULE("L30"), HLS, .sensor = "hlsl30", .level = "L30"},
    {.pattern = HLS_GRANULE("S30"), HLS, .sensor = "hlss30", .level = "S30"},

    /* Landsat's analysis-ready tiles */
    {.pattern = ARD_TILE "_02_S[RT]_",
     COLLECTION_2,
     .level = "L2",
     .prefix = "SR_",
     .thermal_prefix = "ST_"},
    {.pattern = ARD_TILE "_02_(?:TOA|BT)_",
     COLLECTION_2,
     .level = "TOA",
     .prefix = "TOA_",
     .thermal_prefix = "BT_"},
    {.pattern = ARD_TILE "_C01_V\\d\\d_SRB",
     COLLECTION_1,
     .level = "L2",
     .prefix = "SR",
     .thermal_prefix = "BT"},
    {.pattern = ARD_TILE "_C01_V\\d\\d_(?:TA|BT)B",
     COLLECTION_1,
     .level = "TOA",
     .prefix = "TA",
     .thermal_prefix = "BT"},

    /* Orders from ESPA */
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
    {.pattern = SCENE("L2S[PR]"), COLLECTION_2, .level = "L2"},
    {.pattern = SCENE("L1\\w\\w") "_\\d{8}_02_", LEVEL_1, QUALITY("QA_PIXEL")},
    {.pattern = ANY_SCENE, LEVEL_1, QUALITY("BQA")},
    {.pattern = "^L(?:(?<instrument>[COTEM])0?(?<satellite>[1-9])|(?<satellite>[457])\\d{6}_)",
     LEVEL_1,
     QUALITY("BQA")},

    /* Sentinel-2 */
    {.pattern = START "(?<id>T\\d\\d[A-Z]{3}_(?<date>\\d{8})T\\d{6})", SENTINEL_2, QUALITY("SCL")},
    {.pattern = START "S2[A-D]_(?:MSIL\\w\\w|\\d\\d?[A-Z]{3})_(?<date>\\d{8})",
     SENTINEL_2,
     QUALITY("SCL")},
    {.pattern = "Sentinel-?2", MSI, QUALITY("SCL")},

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
     .level = "L2"},
    {.pattern = "\\b(?:ST_B6|SR_CLOUD_QA|SR_ATMOS_OPACITY|SR_B1 SR_B2 SR_B3 SR_B4 SR_B5 SR_B7)\\b",
     COLLECTION_2,
     .sensor = "tm",
     .level = "L2"},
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
    NULL,
};
