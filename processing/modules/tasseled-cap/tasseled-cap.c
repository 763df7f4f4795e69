/* The tasseled cap transformation of reflectance. The kernel is that of weighted sums. */
#include "methods/radiometry/calibration.h"
#include "methods/spectra/weights.h"

enum {
    COMPONENTS = 3,
    ROLE_COUNT = 6,
    MAX_BANDS = ROLE_COUNT + 1,
};

typedef enum {
    TOP_OF_ATMOSPHERE,
    SURFACE,
    ANY_LEVEL
} Level;

typedef struct {
    const char *sensor; /* how its name begins */
    Level level;
    const char *reference;
    float weights[COMPONENTS][MAX_BANDS]; /* for `roles`, and then the further band */
    double further_nm;                    /* the wavelength of a band without a role, or 0 */
} Coefficients;

static const NadirRole roles[ROLE_COUNT] = {NADIR_ROLE_BLUE, NADIR_ROLE_GREEN, NADIR_ROLE_RED,
                                            NADIR_ROLE_NIR,  NADIR_ROLE_SWIR1, NADIR_ROLE_SWIR2};

/* In the order of the choices after the first. */
static const Coefficients published[] = {
    {.sensor = "TM",
     .level = ANY_LEVEL,
     .reference = "Crist 1985",
     .weights = {{0.2043F, 0.4158F, 0.5524F, 0.5741F, 0.3124F, 0.2303F},
                 {-0.1603F, -0.2819F, -0.4934F, 0.7940F, -0.0002F, -0.1446F},
                 {0.0315F, 0.2021F, 0.3102F, 0.1594F, -0.6806F, -0.6109F}}},
    {.sensor = "ETM",
     .level = TOP_OF_ATMOSPHERE,
     .reference = "Huang et al. 2002",
     .weights = {{0.3561F, 0.3972F, 0.3904F, 0.6966F, 0.2286F, 0.1596F},
                 {-0.3344F, -0.3544F, -0.4556F, 0.6966F, -0.0242F, -0.2630F},
                 {0.2626F, 0.2141F, 0.0926F, 0.0656F, -0.7629F, -0.5388F}}},
    {.sensor = "OLI",
     .level = TOP_OF_ATMOSPHERE,
     .reference = "Baig et al. 2014",
     .weights = {{0.3029F, 0.2786F, 0.4733F, 0.5599F, 0.5080F, 0.1872F},
                 {-0.2941F, -0.2430F, -0.5424F, 0.7276F, 0.0713F, -0.1608F},
                 {0.1511F, 0.1973F, 0.3283F, 0.3407F, -0.7117F, -0.4559F}}},
    {.sensor = "OLI",
     .level = SURFACE,
     .reference = "Zhai et al. 2022",
     .weights = {{0.3690F, 0.4271F, 0.4689F, 0.5073F, 0.3824F, 0.2406F},
                 {-0.2870F, -0.2685F, -0.4087F, 0.8145F, 0.0637F, -0.1052F},
                 {0.0382F, 0.2137F, 0.3536F, 0.2270F, -0.6108F, -0.6351F}}},
    {.sensor = "MSI",
     .level = TOP_OF_ATMOSPHERE,
     .reference = "Shi and Xu 2019",
     .weights = {{0.3510F, 0.3813F, 0.3437F, 0.7196F, 0.2396F, 0.1949F},
                 {-0.3599F, -0.3533F, -0.4734F, 0.6633F, 0.0087F, -0.2856F},
                 {0.2578F, 0.2305F, 0.0883F, 0.1071F, -0.7611F, -0.5308F}}},
    {.sensor = "MODIS",
     .level = ANY_LEVEL,
     .reference = "Lobser and Cohen 2007",
     .weights = {{0.2460F, 0.3918F, 0.4395F, 0.5945F, 0.2136F, 0.2678F, 0.3506F},
                 {-0.2744F, -0.2893F, -0.4064F, 0.5129F, -0.0036F, -0.4169F, 0.4882F},
                 {0.2408F, 0.3132F, 0.1147F, 0.2489F, -0.6416F, -0.5087F, -0.3122F}},
     .further_nm = 1240},
};

static const NadirChoice choices[] = {{"auto", N_("By sensor and level")},
                                      {"tm", N_("Landsat TM")},
                                      {"etm", N_("Landsat ETM+, top of atmosphere")},
                                      {"oli", N_("Landsat OLI, top of atmosphere")},
                                      {"oli-surface", N_("Landsat OLI, surface")},
                                      {"msi", N_("Sentinel-2, top of atmosphere")},
                                      {"modis", N_("MODIS")},
                                      {0}};

static const NadirParameter parameters[] = {
    {"coefficients", N_("Coefficients"), N_("Which published set to use"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "auto", .choices = choices},
    {0},
};

static const Coefficients *find_for_scene(const NadirBuild *build,
                                          const NadirAcquisition *acquisition, GError **error)
{
    if (acquisition->sensor == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The coefficients depend on the sensor, which is not known. Give it with "
                      "“describe --sensor”, or choose --coefficients."));
        return NULL;
    }
    const gboolean is_surface = nadir_acquisition_is_surface_reflectance(acquisition);
    const Level level = is_surface ? SURFACE : TOP_OF_ATMOSPHERE;
    const char *other_level = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(published); i++) {
        const Coefficients *set = &published[i];
        if (!g_str_has_prefix(acquisition->sensor, set->sensor))
            continue;
        if (set->level == level && !is_surface && acquisition->level == NULL)
            nadir_build_note(build, _("The scene does not give its level, so the coefficients for "
                                      "top-of-atmosphere reflectance are used."));
        if (set->level == level || set->level == ANY_LEVEL)
            return set;
        other_level = choices[i + 1].word;
    }
    if (other_level != NULL)
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("For %s there are coefficients only for top-of-atmosphere reflectance, and "
                      "this is surface reflectance. To use them anyway, give --coefficients %s."),
                    acquisition->sensor, other_level);
    else
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("There are no coefficients for %s, only for TM, ETM+, OLI, Sentinel-2 and "
                      "MODIS."),
                    acquisition->sensor);
    return NULL;
}

static int count_bands(const Coefficients *set)
{
    return set->further_nm > 0 ? ROLE_COUNT + 1 : ROLE_COUNT;
}

static gboolean take_further_band(const NadirBuild *build, const NadirImage *input,
                                  double wavelength_nm, NadirSignal *signal, GError **error)
{
    const double tolerance_nm = 20;
    for (int i = 0; i < input->band_count; i++) {
        if (fabs(input->bands[i].wavelength_nm - wavelength_nm) > tolerance_nm)
            continue;
        NadirImage *calibrated = nadir_image_copy(build->arena, input);
        if (!nadir_calibrate_if_known(build, calibrated, i, error))
            return FALSE;
        *signal = calibrated->signals[i];
        return TRUE;
    }
    return nadir_fail(error, NADIR_ERROR_SCENE, _("These coefficients need a band at %.0f nm."),
                      wavelength_nm);
}

/* The settings are an index in `published`. */
static GBytes *give_weights(const NadirNode *node, NadirRun *run, GError **error)
{
    const Coefficients *set = &published[*(const int *)node->settings];
    NadirWeights *weights = nadir_weights_new(NADIR_WEIGH_SUMS, count_bands(set), COMPONENTS);
    for (int row = 0; row < COMPONENTS; row++)
        memcpy(nadir_weights_row(weights, row), set->weights[row],
               sizeof(float) * count_bands(set));
    return nadir_weights_to_bytes(weights);
}

static const NadirImage *build_tasseled_cap(NadirBuild *build, const NadirImage *input,
                                            GError **error)
{
    static const NadirOperation operation = {.name = "tasseled-cap", .analyse = give_weights};
    static const char *const names[COMPONENTS] = {"brightness", "greenness", "wetness"};
    const int choice = nadir_build_choice(build, "coefficients");
    const Coefficients *set =
        choice > 0 ? &published[choice - 1] : find_for_scene(build, &input->acquisition, error);
    NadirSignal bands[MAX_BANDS];
    if (set == NULL || !nadir_calibrate_roles(build, input, roles, ROLE_COUNT, bands, error))
        return NULL;
    if (set->further_nm > 0 &&
        !take_further_band(build, input, set->further_nm, &bands[ROLE_COUNT], error))
        return NULL;
    build->detail = set;

    const int index = (int)(set - published);
    const NadirNode *weights =
        nadir_build_node(build, (NadirNode){.operation = &operation, NADIR_SETTINGS(index)}).node;
    const NadirNode *sums = nadir_weigh_node(build->arena, bands, count_bands(set), weights,
                                             COMPONENTS, NADIR_VALUES, build->position);
    return nadir_outputs_image(build, input, sums, names, FALSE);
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Coefficients *set = stage->detail;
    json_object_set_string_member(result, "coefficients", choices[set - published + 1].word);
    json_object_set_string_member(result, "reference", set->reference);
    return TRUE;
}

const NadirModule nadir_module_tasseled_cap = {
    .name = "tasseled-cap",
    .title = N_("Tasseled cap"),
    .help = N_("Transforms reflectance into brightness, greenness and wetness, with the sensor's "
               "published coefficients."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--coefficients auto", NULL},
    .effect = NADIR_EFFECT_DERIVES,
    .build = build_tasseled_cap,
    .report = report,
};
