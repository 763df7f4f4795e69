#include "ui/model/timeline.h"

int nadir_timeline_position(const NadirFrame *frame)
{
    const NadirStep *step = nadir_pipeline_find_joining(frame->layer->steps);
    guint position;
    if (step == NULL || !step->module->takes_series ||
        !g_ptr_array_find(frame->layer->steps, step, &position))
        return -1;
    return (int)position;
}

const NadirSeries *nadir_timeline_series(const NadirFrame *frame)
{
    int position = nadir_timeline_position(frame);
    if (position < 0)
        return NULL;
    const NadirStage *stage = nadir_frame_stage(frame, position);
    return stage != NULL ? stage->detail : NULL;
}

int nadir_timeline_shown(const NadirFrame *frame)
{
    const NadirSeries *series = nadir_timeline_series(frame);
    if (series == NULL)
        return -1;
    const NadirStep *step = frame->layer->steps->pdata[nadir_timeline_position(frame)];
    if (nadir_step_get(step, "date") == NULL)
        return -1;
    return (int)(series->used[0] - series->dates);
}

/* Returns an observation's date, or its name if it has none. */
static const char *identify_date(const NadirSeries *series, int index)
{
    const NadirDate *date = &series->dates[index];
    return date->date != NULL ? date->date : date->name;
}

/* `changes` are pairs of a parameter and its text, up to a NULL name. */
static gboolean commit(NadirDocument *document, const char *const *changes, gboolean may_fail,
                       guint drag)
{
    const int position = nadir_timeline_position(nadir_document_frame(document));
    g_autoptr(NadirProject) project = nadir_document_edit_project(document);
    NadirLayer *layer = nadir_project_edit_layer(project, project->selected);
    for (; *changes != NULL; changes += 2)
        nadir_step_set(layer->steps->pdata[position], changes[0], changes[1], NULL);
    if (may_fail) {
        const NadirFrame *trial = nadir_frame_new(project, layer->id);
        g_autoptr(NadirArena) arena = trial->arena;
        if (trial->outcomes[position].error != NULL)
            return FALSE;
    }
    nadir_document_commit_project(document, g_steal_pointer(&project), drag);
    return TRUE;
}

void nadir_timeline_show(NadirDocument *document, int index, guint drag)
{
    const NadirFrame *frame = nadir_document_frame(document);
    if (index == nadir_timeline_shown(frame))
        return;
    const char *date = index >= 0 ? identify_date(nadir_timeline_series(frame), index) : NULL;
    commit(document, (const char *[]){"date", date, NULL}, index < 0, drag);
}

gboolean nadir_timeline_toggle_date(NadirDocument *document, int index)
{
    const NadirSeries *series = nadir_timeline_series(nadir_document_frame(document));
    g_autoptr(GString) skipped = g_string_new(NULL);
    int remaining = 0;
    for (int i = 0; i < series->count; i++) {
        const NadirDate *date = &series->dates[i];
        gboolean will_be_skipped = i == index ? !date->is_skipped : date->is_skipped;
        gboolean will_be_used = i == index ? date->is_skipped : date->is_used;
        if (will_be_skipped)
            g_string_append_printf(skipped, "%s%s", skipped->len > 0 ? "," : "",
                                   identify_date(series, i));
        if (will_be_used)
            remaining++;
    }
    return remaining > 0 &&
           commit(document, (const char *[]){"skip", skipped->len > 0 ? skipped->str : NULL, NULL},
                  TRUE, 0);
}

gboolean nadir_timeline_set_range(NadirDocument *document, int first, int last, guint drag)
{
    const NadirSeries *series = nadir_timeline_series(nadir_document_frame(document));
    const char *from = first > 0 ? series->dates[first].date : NULL;
    const char *to = last + 1 < series->count ? series->dates[last].date : NULL;
    return commit(document, (const char *[]){"date", NULL, "from", from, "to", to, NULL}, TRUE,
                  drag);
}

gboolean nadir_timeline_choose_months(NadirDocument *document, const char *months)
{
    return commit(document, (const char *[]){"date", NULL, "months", months, NULL}, TRUE, 0);
}

const NadirImage **nadir_timeline_images(const NadirFrame *frame)
{
    const NadirSeries *series = nadir_timeline_series(frame);
    const NadirImage **images = nadir_arena_alloc(frame->arena, const NadirImage *, series->count);
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    /* What follows a model works on its results, and does not apply to a date. */
    for (guint i = nadir_timeline_position(frame) + 1; i < frame->layer->steps->len; i++)
        if (series->model == NULL && frame->outcomes[i].stage >= 0 &&
            frame->outcomes[i].step->module->effect == NADIR_EFFECT_DERIVES)
            g_ptr_array_add(steps, (gpointer)frame->outcomes[i].step);
    for (int i = 0; i < series->count; i++) {
        NadirPlan *plan = nadir_plan_branch(frame->source);
        plan->output = series->dates[i].image;
        if (!nadir_plan_add_steps(plan, steps, NULL))
            return NULL;
        images[i] = plan->output;
    }
    return images;
}
