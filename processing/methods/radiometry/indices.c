#include "methods/radiometry/indices.h"

#include "methods/radiometry/calibration.h"
#include "methods/radiometry/index-maths.h"

typedef struct {
    const char *word, *band_name;
    NadirRole roles[NADIR_MAX_INDEX_BANDS];
    NadirIndexFormula formula;
} Index;

#define NORMALISED_DIFFERENCE(a, b)                                                                \
    .roles = {NADIR_ROLE_##a, NADIR_ROLE_##b}, .formula = {.scale = 1, .b_weight = 1}

/* X(word, band name, title, the other members of an Index) */
#define INDICES(X)                                                                                 \
    X("ndvi", "NDVI", N_("NDVI, vegetation"), NORMALISED_DIFFERENCE(NIR, RED))                     \
    X("ndwi", "NDWI", N_("NDWI (Gao), moisture"), NORMALISED_DIFFERENCE(NIR, SWIR1))               \
    X("ndsi", "NDSI", N_("NDSI, snow"), NORMALISED_DIFFERENCE(GREEN, SWIR1))                       \
    X("mndwi", "MNDWI", N_("MNDWI, open water"), NORMALISED_DIFFERENCE(GREEN, SWIR1))              \
    X("nbr", "NBR", N_("NBR, burns"), NORMALISED_DIFFERENCE(NIR, SWIR2))                           \
    X("evi", "EVI", N_("EVI, dense vegetation"),                                                   \
      .roles = {NADIR_ROLE_NIR, NADIR_ROLE_RED, NADIR_ROLE_BLUE},                                  \
      .formula = {.scale = 2.5F, .b_weight = 6, .c_weight = -7.5F, .constant = 1})                 \
    X("savi", "SAVI", N_("SAVI, sparse vegetation"), .roles = {NADIR_ROLE_NIR, NADIR_ROLE_RED},    \
      .formula = {.scale = 1.5F, .b_weight = 1, .constant = 0.5F})                                 \
    X("msavi", "MSAVI", N_("MSAVI, sparse vegetation"), .roles = {NADIR_ROLE_NIR, NADIR_ROLE_RED}, \
      .formula = {.kind = NADIR_INDEX_MSAVI})                                                      \
    X("gndvi", "GNDVI", N_("GNDVI, chlorophyll"), NORMALISED_DIFFERENCE(NIR, GREEN))               \
    X("ndre", "NDRE", N_("NDRE, red edge"), NORMALISED_DIFFERENCE(NIR, RED_EDGE))                  \
    X("ndmi", "NDMI", N_("NDMI, moisture"), NORMALISED_DIFFERENCE(NIR, SWIR1))                     \
    X("ndwi-mcfeeters", "NDWI_McFeeters", N_("NDWI (McFeeters), open water"),                      \
      NORMALISED_DIFFERENCE(GREEN, NIR))                                                           \
    X("nbr2", "NBR2", N_("NBR2, recovery from burns"), NORMALISED_DIFFERENCE(SWIR1, SWIR2))        \
    X("ndbi", "NDBI", N_("NDBI, built-up land"), NORMALISED_DIFFERENCE(SWIR1, NIR))                \
    X("bsi", "BSI", N_("BSI, bare soil"),                                                          \
      .roles = {NADIR_ROLE_SWIR1, NADIR_ROLE_RED, NADIR_ROLE_NIR, NADIR_ROLE_BLUE},                \
      .formula = {.kind = NADIR_INDEX_SUMS})

#define AS_INDEX(word, band_name, title, ...) {word, band_name, __VA_ARGS__},
#define AS_CHOICE(word, band_name, title, ...) {word, title},

static const Index indices[] = {INDICES(AS_INDEX)};
const NadirChoice nadir_index_choices[] = {INDICES(AS_CHOICE){0}};

/* Whether a factor that all bands share, such as the sun's, cancels. */
static gboolean is_pure_ratio(NadirIndexFormula formula)
{
    return formula.kind != NADIR_INDEX_MSAVI && formula.constant == 0;
}

const NadirImage *nadir_build_index(const NadirBuild *build, const NadirImage *image,
                                    const char *word, GError **error)
{
    static const NadirOperation operation = {.name = "index"};
    const Index *index = indices;
    while (!g_str_equal(index->word, word))
        index++;
    int count = 0;
    while (count < NADIR_MAX_INDEX_BANDS && index->roles[count] != NADIR_ROLE_NONE)
        count++;

    NadirSignal inputs[NADIR_MAX_INDEX_BANDS];
    const gboolean is_calibrated =
        is_pure_ratio(index->formula)
            ? nadir_calibrate_roles_for_ratio(build, image, index->roles, count, inputs, error)
            : nadir_calibrate_roles(build, image, index->roles, count, inputs, error);
    if (!is_calibrated)
        return NULL;
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = count,
                      NADIR_SETTINGS(index->formula),
                      .encoding = NADIR_VALUES};
    return nadir_image_new_single(build->arena, image,
                                  nadir_band_derived(index->band_name, NADIR_QUANTITY_INDEX),
                                  nadir_build_node(build, node));
}
