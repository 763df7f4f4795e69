/* Trains a model on labelled features, or takes a saved one, and maps its classes. */
#include "base/hash.h"
#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/learning/assessment.h"
#include "methods/learning/bands.h"
#include "methods/learning/model-file.h"
#include "methods/learning/prediction.h"
#include "methods/learning/random.h"
#include "pipeline/class-report.h"
#include "raster/operations/pyramid.h"

/* In the order of NadirClassOutput. */
static const NadirChoice output_choices[] = {{"classes", N_("Classes")},
                                             {"confidence", N_("Confidence")},
                                             {"uncertainty", N_("Uncertainty")},
                                             {"flagged", N_("Flagged classes")},
                                             {0}};

static const NadirParameter parameters[] = {
    {"training", N_("Training data"), N_("Polygons or points whose classes are known"),
     .type = NADIR_PARAMETER_FEATURES, .unless = "model"},
    {"label", N_("Class field"), N_("The field that holds each feature's class"),
     .type = NADIR_PARAMETER_TEXT, .field_of = "training", .unless = "model"},
    {"method", N_("Method"), N_("The classifier"), .type = NADIR_PARAMETER_CHOICE,
     .default_value = "forest", .choices = nadir_model_choices, .unless = "model"},
    {"trees", N_("Trees"),
     N_("The size of the random forest: more trees are more stable, and slower"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "100", .range = {1, NADIR_MAX_TREES},
     .slider = {10, 300}, .only_with = "forest", .unless = "model"},
    {"smooth", N_("Smoothing"),
     N_("The standard deviation of a Gaussian that blurs the probabilities of the classes"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0", .unit = "px",
     .range = {0, NADIR_MAX_SMOOTHING}, .slider = {0, 5}, .digits = 1},
    {"output", N_("Output"),
     N_("The classes, or how sure the classifier is of each pixel, from 0 to 1"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "classes", .choices = output_choices},
    {"margin", N_("Margin"),
     N_("A pixel is uncertain if its best class leads the second by less probability than this"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.2", .range = {0.01, 1},
     .slider = {0.01, 1}, .digits = 2, .only_with = "flagged"},
    {NADIR_SEED_PARAMETER, .unless = "model", .section = N_("Model")},
    {"model", N_("Saved model"), N_("A trained model to apply instead of training data"),
     .type = NADIR_PARAMETER_FILE, .load = nadir_model_file_load, .unload = nadir_model_file_unload,
     .section = N_("Model")},
    {"save-model", N_("Save the model"), N_("A file to write it to"), .type = NADIR_PARAMETER_TEXT,
     .is_output = TRUE, .section = N_("Model")},
    {0},
};

enum {
    MAX_LISTED_BANDS = 5,
    PREVIEW_TREES = 12,
};

typedef struct {
    const NadirImage *bands;
    const NadirLegend *legend;
    NadirModelKind kind;
    const NadirNode *model;
    const NadirNode *samples, *assessment; /* NULL for a saved model */
    NadirFeatures *training;               /* likewise */
} Detail;

static GBytes *train(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirLabels *labels = node->analysis->source;
    NadirClassifier *model =
        nadir_model_train(run, nadir_run_result_of(run, node->analysis), &labels->legend,
                          *(const NadirTraining *)node->settings, NULL, error);
    return model != NULL ? g_bytes_new_take(model, nadir_model_size(model)) : NULL;
}

static gboolean plan_training(const NadirBuild *build, Detail *detail, GError **error)
{
    static const NadirOperation operation = {.name = "training", .analyse = train};
    const NadirShapes *shapes;
    if (nadir_step_get(build->step, "training") == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Paint two classes, or give --training or --model."));
    NadirFeatures *features =
        nadir_build_features(build, "training", &detail->bands->grid, &shapes, error);
    if (features == NULL)
        return FALSE;
    int field = nadir_labels_find_field(features, nadir_build_text(build, "label"), error);
    if (field < 0)
        return FALSE;
    NadirLabels *labels = nadir_labels_new(build->arena, features, field, error);
    if (labels == NULL)
        return FALSE;
    if (labels->legend.count < 2)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("It takes two classes to tell apart. Add features of another."));
    if (labels->unlabelled > 0)
        nadir_build_note(build, _("Features without a label are left out: %d."),
                         labels->unlabelled);
    labels->shapes = shapes;
    NadirTraining training = {.kind = nadir_build_choice(build, "method"),
                              .trees = (int)nadir_build_number(build, "trees"),
                              .seed = (int)nadir_build_number(build, "seed")};
    detail->training = features;
    detail->legend = &labels->legend;
    detail->kind = training.kind;
    detail->samples = nadir_samples_node(build->arena, labels, detail->bands->signals,
                                         detail->bands->band_count, training.seed, build->position);
    NadirNode node = {.operation = &operation,
                      .inputs = detail->bands->signals,
                      .input_count = 1,
                      .analysis = detail->samples,
                      NADIR_SETTINGS(training)};
    detail->model = nadir_build_node(build, node).node;
    detail->assessment = nadir_assessment_node(build->arena, detail->samples, training,
                                               nadir_build_number(build, "smooth"));
    return TRUE;
}

static GBytes *copy_saved_model(const NadirNode *node, NadirRun *run, GError **error)
{
    return g_bytes_new(node->source, nadir_model_size(node->source));
}

static void plan_saved_model(const NadirBuild *build, const NadirModelFile *file, Detail *detail)
{
    static const NadirOperation operation = {.name = "saved-model", .analyse = copy_saved_model};
    detail->legend = &file->legend;
    detail->kind = file->model->kind;
    NadirNode node = {.operation = &operation,
                      .width = 1,
                      .height = 1,
                      .source = (void *)file->model,
                      .key = nadir_hash_bytes(1, file->model, nadir_model_size(file->model))};
    detail->model = nadir_build_node(build, node).node;
}

/* A forest's first few trees, which stand in for it at full resolution until it is trained. */
static const NadirNode *plan_preview_forest(const NadirBuild *build, const NadirNode *model)
{
    static const NadirOperation operation = {
        .name = "training-estimate", .analyse = train, .is_estimate = TRUE};
    NadirTraining training = *(const NadirTraining *)model->settings;
    training.trees = MIN(training.trees, PREVIEW_TREES);
    NadirNode node = {.operation = &operation,
                      .inputs = model->inputs,
                      .input_count = 1,
                      .analysis = model->analysis,
                      NADIR_SETTINGS(training)};
    return nadir_build_node(build, node).node;
}

/* The overviews of a file may be means, which are not classified as its pixels are. So a preview
 * picks pixels at full resolution, of each band that no earlier step has to compute. */
static const NadirSignal *plan_preview_bands(const NadirBuild *build, const NadirImage *reduced,
                                             const NadirImage *exact)
{
    NadirImage *bands = nadir_image_copy(build->arena, reduced);
    for (int i = 0; build->level > 0 && i < bands->band_count; i++)
        if (exact->signals[i].node->operation->read != NULL)
            bands->signals[i] =
                nadir_signal_pick_onto(build->arena, exact->signals[i], &bands->grid);
    return bands->signals;
}

static const NadirLegend *add_uncertain_class(NadirArena *arena, const NadirLegend *legend)
{
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, legend->count + 1);
    classes[0] =
        (NadirClass){.code = NADIR_UNCERTAIN_CODE, .name = N_("uncertain"), .rgb = 0xff00ff};
    memcpy(classes + 1, legend->classes, legend->count * sizeof *classes);
    return nadir_legend_keep(arena, classes, legend->count + 1);
}

static const NadirImage *plan_output(const NadirBuild *build, const NadirImage *input,
                                     const Detail *detail, const NadirSignal *bands)
{
    const NadirClassOutput output = nadir_build_choice(build, "output");
    const NadirPrediction prediction = {
        .model = detail->model,
        .kind = detail->kind,
        .bands = bands,
        .band_count = detail->bands->band_count,
        .legend = detail->legend,
        .output = output,
        .smoothing = ldexp(nadir_build_number(build, "smooth"), -build->level),
        .margin = nadir_build_number(build, "margin"),
        .step = build->position};
    const NadirSignal signal = nadir_prediction_signal(build->arena, &prediction);
    if (!nadir_output_has_classes(output))
        return nadir_image_new_single(
            build->arena, input,
            nadir_band_derived(output_choices[output].word, NADIR_QUANTITY_UNKNOWN), signal);
    const NadirLegend *legend = detail->legend;
    if (output == NADIR_SHOW_FLAGGED)
        legend = add_uncertain_class(build->arena, legend);
    NadirImage like = *input;
    like.training = detail->training;
    return nadir_class_map_new(build, &like, "classes", legend, signal);
}

/* A preview takes the samples of the exact picture, since it lacks the pixels to train on. */
static const NadirImage *build_classify(NadirBuild *build, const NadirImage *input, GError **error)
{
    const NadirValue *saved = nadir_step_get(build->step, "model");
    const NadirImage *bands = nadir_build_learning_bands(build, input, error);
    if (bands != NULL && saved != NULL)
        bands = nadir_model_file_match(saved->contents, build->arena, bands, error);
    if (bands == NULL)
        return NULL;
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    build->detail = detail;
    detail->bands = bands;
    const NadirSignal *signals = bands->signals;
    if (build->exact != NULL) {
        *detail = *(const Detail *)build->exact->detail;
        signals = plan_preview_bands(build, bands, detail->bands);
        if (build->level == 0 && saved == NULL && detail->kind == NADIR_MODEL_FOREST)
            detail->model = plan_preview_forest(build, detail->model);
    } else if (saved != NULL) {
        plan_saved_model(build, saved->contents, detail);
    } else if (!plan_training(build, detail, error)) {
        return NULL;
    }
    return plan_output(build, input, detail, signals);
}

/* Adds what the user should know of the samples to the stage's notes. */
static gboolean note_samples(const NadirStage *stage, NadirRun *run, GError **error)
{
    const Detail *detail = stage->detail;
    if (nadir_run_analyse(run, detail->model, error) == NULL)
        return FALSE;
    const NadirSamples *samples = nadir_run_result_of(run, detail->samples);
    gboolean has_one_feature[256] = {0};
    nadir_find_untested_labels(samples, detail->samples->source, has_one_feature);
    nadir_note_label_conflicts(stage->notes, samples->conflicting);
    if (samples->is_thinned)
        nadir_stage_note(stage, _("Of %.0f training pixels, a random sample of %d is used."),
                         (double)samples->labelled, samples->count);
    for (int i = 0; i < detail->legend->count; i++) {
        if (samples->of_label[i] == 0)
            nadir_stage_note(
                stage,
                _("“%s” has no pixel with data, as under a masked cloud, so it is not mapped."),
                detail->legend->classes[i].name);
        else if (has_one_feature[i])
            nadir_stage_note(stage,
                             _("“%s” has one feature, so its accuracy is not tested. Add another."),
                             detail->legend->classes[i].name);
    }
    return TRUE;
}

static const NadirAssessment *assess(const NadirStage *stage, NadirRun *run, GError **error)
{
    const Detail *detail = stage->detail;
    if (!note_samples(stage, run, error))
        return NULL;
    return nadir_run_analyse(run, detail->assessment, error);
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Detail *detail = stage->detail;
    json_object_set_string_member(result, "method", nadir_model_choices[detail->kind].word);
    if (detail->samples == NULL)
        return TRUE;
    if (stage->wants_only_notes)
        return note_samples(stage, run, error);
    const NadirAssessment *assessment = assess(stage, run, error);
    if (assessment == NULL)
        return FALSE;
    json_object_set_int_member(
        result, "training_pixels",
        ((const NadirSamples *)nadir_run_result_of(run, detail->samples))->count);
    JsonObject *held_out = nadir_json_add_object(result, "held_out");
    nadir_confusion_report((NadirConfusion){detail->legend, assessment->counts}, held_out);
    JsonObject *methods = nadir_json_add_object(held_out, "methods");
    for (int kind = 0; kind < NADIR_MODEL_DISTANCE; kind++)
        nadir_json_set_number(methods, nadir_model_choices[kind].word, assessment->overall[kind]);
    JsonArray *bands = nadir_json_add_list(result, "bands");
    for (int i = 0; i < detail->bands->band_count; i++) {
        JsonObject *entry = nadir_rows_add(bands);
        nadir_json_set_string(entry, "name", detail->bands->bands[i].name);
        nadir_json_set_number(entry, "importance", assessment->importances[i]);
    }
    return TRUE;
}

static const char *percent(NadirArena *arena, double share)
{
    return isnan(share) ? "–" : nadir_arena_printf(arena, _("%.1f %%"), 100 * share);
}

static NadirCells list_importances(NadirArena *arena, const NadirImage *bands,
                                   const NadirAssessment *assessment)
{
    NadirCells table = {.title = _("Band importance"),
                        .rows = MIN(bands->band_count, MAX_LISTED_BANDS) + 1,
                        .columns = 2,
                        .cells = nadir_arena_alloc(arena, const char *, 2 * MAX_LISTED_BANDS + 2)};
    double *unlisted =
        nadir_arena_copy(arena, assessment->importances, sizeof assessment->importances);
    for (ptrdiff_t row = 1; row < table.rows; row++) {
        int best = 0;
        for (int band = 1; band < bands->band_count; band++)
            if (unlisted[band] > unlisted[best])
                best = band;
        table.cells[2 * row] = bands->bands[best].name;
        table.cells[2 * row + 1] = percent(arena, unlisted[best]);
        unlisted[best] = -1;
    }
    return table;
}

/* A row of band means for each class. */
static double *compute_class_means(const NadirSamples *samples, int class_count)
{
    const int bands = samples->band_count;
    double *means = g_new0(double, (size_t)class_count *bands);
    for (int i = 0; i < samples->count; i++)
        for (int band = 0; band < bands; band++)
            means[nadir_samples_at(samples, i)->label * bands + band] +=
                nadir_samples_at(samples, i)->values[band];
    for (int label = 0; label < class_count; label++)
        for (int band = 0; band < bands; band++)
            means[label * bands + band] /= samples->of_label[label];
    return means;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const Detail *detail = stage->detail;
    if (detail->samples == NULL)
        return TRUE;
    const NadirAssessment *assessment = assess(stage, run, error);
    if (assessment == NULL)
        return FALSE;
    const NadirSamples *samples = nadir_run_result_of(run, detail->samples);
    g_autofree double *means = compute_class_means(samples, detail->legend->count);
    insight->plot = nadir_plot_class_means(insight->arena, detail->bands, detail->legend, means);
    insight->summary = nadir_arena_printf(insight->arena, _("Training pixels: %d"), samples->count);

    NadirCells methods = {
        .title = _("Cross-validated accuracy of each method"),
        .rows = NADIR_MODEL_DISTANCE + 1,
        .columns = 2,
        .cells = nadir_arena_alloc(insight->arena, const char *, 2 * NADIR_MODEL_DISTANCE + 2)};
    for (int kind = 0; kind < NADIR_MODEL_DISTANCE; kind++) {
        methods.cells[2 * kind + 2] = _(nadir_model_choices[kind].title);
        methods.cells[2 * kind + 3] = percent(insight->arena, assessment->overall[kind]);
    }
    insight->tables[0] = methods;
    if (!isnan(assessment->overall[detail->kind])) {
        NadirCells matrix = nadir_confusion_table(
            (NadirConfusion){detail->legend, assessment->counts}, insight->arena);
        matrix.title = nadir_arena_printf(insight->arena, _("Cross-validation. %s"), matrix.title);
        insight->tables[1] = matrix;
    }
    insight->tables[2] = list_importances(insight->arena, detail->bands, assessment);
    return TRUE;
}

static char *store(const NadirStage *stage, NadirRun *run, GError **error)
{
    const Detail *detail = stage->detail;
    const NadirClassifier *model = nadir_run_analyse(run, detail->model, error);
    return model != NULL ? nadir_model_to_text(model, detail->legend, detail->bands) : NULL;
}

const NadirModule nadir_module_classify = {
    .name = "classify",
    .title = N_("Supervised classification"),
    .help =
        N_("Trains a classifier on labelled polygons or points, and classifies the whole scene."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_learning_parameters, NULL},
    .examples =
        (const char *const[]){"--training fields.geojson --label name --trees 7",
                              ("--training training.geojson --trees 3 --output confidence "
                               "--indices ndvi --with heights.tif"),
                              "--training training.geojson --method likelihood --bands 1,3,4",
                              "--training training.geojson --method angle",
                              "--training training.geojson --method network --smooth 1.5",
                              "--training training.geojson --trees 20 --output flagged", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .overlays_imagery = TRUE,
    .build = build_classify,
    .report = report,
    .explain = explain,
    .store = store,
};
