#include "ui/presets/profiles.h"

#include "project/default-steps.h"

static const NadirImage *image_after(const NadirPlan *plan, guint step_count)
{
    return step_count > 0 ? nadir_plan_stage(plan, step_count - 1)->output : plan->source;
}

/* Before a join there would be only the first of the scenes. */
static guint count_steps(const NadirPlan *plan)
{
    const guint all = plan->stages->len;
    for (guint count = all; count > 0 && nadir_image_legend(image_after(plan, count)) != NULL;
         count--) {
        const NadirStage *stage = nadir_plan_stage(plan, count - 1);
        const NadirImage *input = image_after(plan, count - 1);
        if (stage->step->module->effect == NADIR_EFFECT_JOINS ||
            !nadir_grid_matches(&input->grid, &stage->output->grid))
            break;
        if (nadir_image_legend(input) == NULL)
            return count - 1;
    }
    return all;
}

const NadirImage *nadir_preset_profile_image(const NadirFrame *frame)
{
    return image_after(frame->bands, count_steps(frame->bands));
}

NadirProject *nadir_preset_profile_project(const NadirFrame *frame, const NadirFeatureSet *set)
{
    NadirProject *project = nadir_project_copy(frame->project);
    NadirLayer *layer = nadir_project_edit_layer(project, frame->layer->id);
    nadir_layer_set_steps(layer, frame->bands->steps);
    g_ptr_array_set_size(layer->steps, (int)count_steps(frame->bands));
    layer->view = NADIR_VIEW_BANDS;
    g_autofree char *reference = g_strconcat("@", set->name, NULL);
    NadirStep *step = nadir_layer_append_step(layer, "profile", TRUE);
    nadir_step_set(step, "line", reference, NULL);
    nadir_step_set(step, "label", set->label, NULL);
    return project;
}
