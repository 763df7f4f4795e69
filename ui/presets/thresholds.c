#include "ui/presets/thresholds.h"

#include "project/frame.h"

/* The index of a step's threshold if the user has set it, or else -1. */
static int find_threshold(const NadirStep *step)
{
    for (int i = 0; i < step->value_count; i++)
        if (nadir_module_parameter(step->module, i)->is_threshold &&
            !nadir_step_is_default(step, i))
            return i;
    return -1;
}

static gboolean has_threshold(const NadirLayer *layer)
{
    for (guint i = 0; i < layer->steps->len; i++)
        if (find_threshold(layer->steps->pdata[i]) >= 0)
            return TRUE;
    return FALSE;
}

static const NadirImage *find_input(const NadirFrame *frame, int position)
{
    for (int i = position - 1; i >= 0; i--)
        if (nadir_frame_stage(frame, i) != NULL)
            return nadir_frame_stage(frame, i)->output;
    return frame->result->source;
}

static const char *text_of(const NadirStep *step, const char *name)
{
    int index = nadir_module_find_parameter(step->module, name, NULL);
    return index >= 0 && step->values[index] != NULL ? step->values[index]->text : "";
}

/* Equal texts stand for equal meanings. */
static char *describe_meaning(const NadirFrame *frame, int position)
{
    const NadirStep *step = frame->layer->steps->pdata[position];
    const NadirImage *input = find_input(frame, position);
    return g_strdup_printf(
        "%s\n%s\n%d\n%s", text_of(step, "method"), text_of(step, "band"), input->bands->quantity,
        input->bands->quantity == NADIR_QUANTITY_INDEX ? input->bands->name : "");
}

/* Values are shared between copies, so their addresses tell where they came from. */
static GHashTable *list_meanings(NadirProject *project)
{
    GHashTable *meanings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        if (!has_threshold(layer))
            continue;
        const NadirFrame *frame = nadir_frame_new(project, layer->id);
        g_autoptr(NadirArena) arena = frame->arena;
        for (guint j = 0; j < layer->steps->len; j++) {
            const NadirStep *step = layer->steps->pdata[j];
            int index = find_threshold(step);
            if (index >= 0 && nadir_frame_stage(frame, (int)j) != NULL)
                g_hash_table_insert(meanings, step->values[index], describe_meaning(frame, (int)j));
        }
    }
    return meanings;
}

static const NadirModule *reset_in_layer(NadirProject *project, guint id, GHashTable *meanings)
{
    g_autoptr(NadirProject) unchanged = nadir_project_copy(project);
    const NadirFrame *frame = nadir_frame_new(unchanged, id);
    g_autoptr(NadirArena) arena = frame->arena;
    const NadirModule *module = NULL;
    for (guint i = 0; frame->error == NULL && i < frame->layer->steps->len; i++) {
        const NadirStep *step = frame->layer->steps->pdata[i];
        int index = find_threshold(step);
        const char *old = index >= 0 ? g_hash_table_lookup(meanings, step->values[index]) : NULL;
        gboolean is_left_out_by_view = step->enabled && frame->outcomes[i].error == NULL &&
                                       nadir_frame_stage(frame, (int)i) == NULL;
        g_autofree char *meaning = describe_meaning(frame, (int)i);
        if (old == NULL || is_left_out_by_view || g_str_equal(old, meaning))
            continue;
        module = step->module;
        g_autoptr(NadirStep) fresh = nadir_step_new(module);
        nadir_step_set_value(nadir_project_edit_layer(project, id)->steps->pdata[i], index,
                             fresh->values[index]);
    }
    return module;
}

const NadirModule *nadir_project_reset_stale_thresholds(NadirProject *project, NadirProject *before)
{
    g_autoptr(GHashTable) meanings = list_meanings(before);
    const NadirModule *module = NULL;
    for (guint i = 0; g_hash_table_size(meanings) > 0 && i < project->layers->len; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        const NadirModule *reset =
            has_threshold(layer) ? reset_in_layer(project, layer->id, meanings) : NULL;
        if (reset != NULL)
            module = reset;
    }
    return module;
}
