#include "pipeline/migration.h"

enum {
    LAST_VERSION_ON_STORED_NUMBERS = 2
};

typedef struct {
    int last_version; /* the last recipe version in which the value applied */
    const char *module, *parameter;
    const char *value; /* NULL leaves it unset */
} EarlierValue;

/* Where a parameter has several rows, the latest comes first. */
static const EarlierValue changed_defaults[] = {
    {2, "mask", "method", "acca-2000"},
    {2, "mask", "remove", "clouds"},
    {2, "clouds", "method", "acca-2000"},
    {2, "terrain", "clouds", "acca-2000"},
    {2, "terrain", "shadows", "ignore"},
    {2, "unmix", "method", "fcls"},
    {2, "unmix", "search", "gs"},
    {2, "unmix", "purify", "no"},
    {2, "ortho", "geoid", "0"},
    {2, "surface-temperature", "transmittance", "1"},
    {0},
};

static const EarlierValue added_parameters[] = {
    {2, "mask", "cirrus", "clear"},
    {2, "clouds", "cirrus", "clear"},
    {2, "terrain", "cirrus", "clear"},
    {2, "targets", "threshold", NULL},
    {2, "dehaze", "method", "dark-object"},
    {2, "describe", "values", "stored"},
    {2, "math", "values", "stored"},
    {2, "classify", "with-values", "stored"},
    {2, "cluster", "with-values", "stored"},
    {2, "composite", "codes", "numbers"},
    {0},
};

static void apply_earlier_values(NadirStep *step, int version, const EarlierValue *rows)
{
    for (const EarlierValue *row = rows; row->module != NULL; row++)
        if (version <= row->last_version && g_str_equal(row->module, step->module->name))
            nadir_step_set(step, row->parameter, row->value, NULL);
}

NadirStep *nadir_step_new_of_version(const NadirModule *module, int version)
{
    NadirStep *step = nadir_step_new(module);
    apply_earlier_values(step, version, changed_defaults);
    apply_earlier_values(step, version, added_parameters);
    return step;
}

void nadir_step_set_added_parameters(NadirStep *step, int version)
{
    apply_earlier_values(step, version, added_parameters);
}

/* The first step that could tell stored numbers from physical values, or NULL. */
static const NadirStep *find_first_reader(const GPtrArray *pipeline, guint first)
{
    static const char *const indifferent[] = {"gain", "select", NULL};
    for (guint i = first; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        if (step->enabled && !g_strv_contains(indifferent, step->module->name))
            return step;
    }
    return NULL;
}

void nadir_pipeline_keep_stored_numbers(GPtrArray *pipeline, guint first, int version,
                                        gboolean is_shown)
{
    /* These calibrate, or have the parameter `values`. */
    static const char *const settling[] = {"calibrate", "describe", "index",
                                           "terrain",   "thermal",  NULL};
    if (version > LAST_VERSION_ON_STORED_NUMBERS)
        return;
    const NadirStep *reader = find_first_reader(pipeline, first);
    gboolean matters = is_shown;
    if (reader != NULL)
        matters = !g_strv_contains(settling, reader->module->name);
    if (matters)
        g_ptr_array_insert(pipeline, (int)first,
                           nadir_step_new_of_version(nadir_module_find("describe", NULL), version));
}
