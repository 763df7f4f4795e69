#include "ui/model/warnings.h"
#include "base/error.h"

gboolean nadir_warnings_contain(const GArray *warnings, const char *text)
{
    for (guint i = 0; i < warnings->len; i++)
        if (g_str_equal(g_array_index(warnings, NadirWarning, i).text, text))
            return TRUE;
    return FALSE;
}

static void clear_warning(gpointer warning)
{
    g_free((char *)((NadirWarning *)warning)->text);
}

static void add(GArray *warnings, const char *text, int position)
{
    if (text == NULL || nadir_warnings_contain(warnings, text))
        return;
    NadirWarning warning = {.text = g_strdup(text), .position = position};
    g_array_append_val(warnings, warning);
}

/* The step's card gives the cause. */
static void add_failure(GArray *warnings, int position)
{
    NadirWarning warning = {.text = g_strdup(_("This step cannot run.")), .position = position};
    g_array_append_val(warnings, warning);
}

static void add_steps(GArray *warnings, const NadirWorkspace *workspace, const NadirFrame *frame)
{
    guint note = 0;
    for (int position = 0; position < frame->outcome_count; position++) {
        const NadirStage *stage = nadir_frame_stage(frame, position);
        const NadirExplanation *explanation = nadir_insights_get(workspace->insights, position);
        if (frame->outcomes[position].error != NULL &&
            position != nadir_trainer_waiting_step(workspace->trainer))
            add_failure(warnings, position);
        for (; stage != NULL && note < stage->note_count; note++)
            add(warnings, frame->result->notes->pdata[note], position);
        for (guint i = 0; explanation != NULL && i < explanation->stage.notes->len; i++)
            add(warnings, explanation->stage.notes->pdata[i], position);
    }
}

static void add_feature_sets(GArray *warnings, const NadirProject *project)
{
    for (guint i = 0; i < project->sets->len; i++) {
        const NadirFeatureSet *set = project->sets->pdata[i];
        const GPtrArray *notes = set->features->notes;
        for (guint j = 0; set->is_visible && j < notes->len; j++) {
            g_autofree char *text = g_strconcat(set->name, ": ", notes->pdata[j], NULL);
            add(warnings, text, -1);
        }
    }
}

GArray *nadir_warnings_list(const NadirWorkspace *workspace)
{
    GArray *warnings = g_array_new(FALSE, FALSE, sizeof(NadirWarning));
    g_array_set_clear_func(warnings, clear_warning);
    const NadirFrame *frame = nadir_workspace_frame(workspace);
    if (frame == NULL)
        return warnings;
    add_steps(warnings, workspace, frame);
    g_autoptr(GPtrArray) notes = nadir_frame_list_notes(frame);
    for (guint i = 0; i < notes->len; i++)
        add(warnings, notes->pdata[i], -1);
    add_feature_sets(warnings, frame->project);
    return warnings;
}
