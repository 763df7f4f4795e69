#include "ui/presets/class-edits.h"

#include "base/error.h"
#include "modules/reclassify/legend-edits.h"
#include "ui/presets/presets.h"

/* The position of the last step that is on and changes the image, or -1. */
static int find_last_change(const NadirLayer *layer)
{
    for (int i = (int)layer->steps->len - 1; i >= 0; i--) {
        const NadirStep *step = layer->steps->pdata[i];
        if (step->enabled && step->module->effect != NADIR_EFFECT_MEASURES)
            return i;
    }
    return -1;
}

/* A class view becomes the last step, and the steps that it leaves out are switched off. */
static void turn_view_into_step(NadirLayer *layer, const NadirFrame *frame)
{
    for (guint i = 0; i < layer->steps->len; i++)
        ((NadirStep *)layer->steps->pdata[i])->enabled = frame->outcomes[i].stage >= 0;
    g_ptr_array_add(layer->steps, nadir_step_copy(layer->view_steps->pdata[frame->view]));
}

/* Returns the step that ends the map, which is added if need be, and the map that it gets. */
static NadirStep *find_reclassification(NadirLayer *layer, const NadirFrame *frame,
                                        const NadirImage **input)
{
    const NadirModule *module = nadir_module_find("reclassify", NULL);
    const int last = find_last_change(layer);
    if (last >= 0 && ((const NadirStep *)layer->steps->pdata[last])->module == module) {
        *input = nadir_frame_stage(frame, last)->input;
        return layer->steps->pdata[last];
    }
    *input = frame->result->output;
    g_ptr_array_insert(layer->steps, last + 1, nadir_step_new(module));
    return layer->steps->pdata[last + 1];
}

static gboolean apply(NadirStep *step, const NadirLegend *input, const NadirClass *class,
                      NadirClassEdit edit, GError **error)
{
    if (edit.into != edit.code)
        return nadir_reclassify_merge(step, input, edit.code, edit.into, error);
    if (edit.name != NULL && !nadir_reclassify_rename(step, edit.code, edit.name, error))
        return FALSE;
    return edit.rgb == class->rgb || nadir_reclassify_recolour(step, edit.code, edit.rgb, error);
}

NadirProject *nadir_preset_edit_class(const NadirFrame *frame, NadirClassEdit edit, GError **error)
{
    if (!nadir_frame_check(frame, error))
        return NULL;
    const NadirLegend *legend = nadir_image_legend(frame->result->output);
    const NadirClass *class = legend != NULL ? nadir_legend_find(legend, edit.code) : NULL;
    if (class == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE, _("The map no longer has this class."));
        return NULL;
    }
    g_autoptr(NadirProject) project = nadir_project_copy(frame->project);
    NadirLayer *layer = nadir_project_edit_layer(project, frame->layer->id);
    if (frame->view > NADIR_VIEW_BANDS)
        turn_view_into_step(layer, frame);
    layer->view = NADIR_VIEW_BANDS;
    const NadirImage *input;
    NadirStep *step = find_reclassification(layer, frame, &input);
    if (!apply(step, nadir_image_legend(input), class, edit, error))
        return NULL;
    if (input->training != NULL &&
        !nadir_reclassify_use_names(step, nadir_image_legend(input), error))
        return NULL;
    const NadirFrame *trial = nadir_frame_new(project, layer->id);
    g_autoptr(NadirArena) arena = trial->arena;
    return nadir_frame_check(trial, error) ? g_steal_pointer(&project) : NULL;
}

void nadir_preset_follow_trained_class(NadirLayer *layer, const char *name, const char *new_name)
{
    const NadirModule *module = nadir_module_find("reclassify", NULL);
    const int training = nadir_preset_find_land_cover(layer, NADIR_LAND_COVER_TRAINING);
    for (guint i = training + 1; i < layer->steps->len; i++) {
        NadirStep *step = layer->steps->pdata[i];
        if (step->module == module)
            nadir_reclassify_follow_input_class(step, name, new_name);
    }
}
