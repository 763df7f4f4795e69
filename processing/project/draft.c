#include "project/draft.h"

#include "engine/io-pool.h"
#include "methods/time/series.h"

/* Enough to fill most gaps of clouds, while all their requests are in flight at once. */
enum {
    DRAFT_DATES = 4
};

gboolean nadir_image_is_remote(const NadirImage *image)
{
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(image->signals, image->band_count);
    for (guint i = 0; i < nodes->len; i++) {
        const NadirByteSource *source = ((const NadirNode *)nodes->pdata[i])->slow_source;
        if (source != NULL && (source->is_cached != NULL || source->find_opened != NULL))
            return TRUE;
    }
    return FALSE;
}

/* Two dates at a third of the series, and two at two thirds. Where an area lies under two orbits,
 * they take turns, so a pair covers all of it. */
static gboolean is_kept(int index, int count)
{
    const int first = count / 3;
    const int second = 2 * count / 3;
    return count <= DRAFT_DATES || index == first - 1 || index == first || index == second ||
           index == second + 1;
}

static void skip_most_dates(NadirStep *step, const NadirSeries *series)
{
    const NadirValue *skipped = nadir_step_get(step, "skip");
    g_autoptr(GString) list = g_string_new(skipped != NULL ? skipped->text : NULL);
    for (int i = 0; i < series->used_count; i++)
        if (series->used[i]->date != NULL && !is_kept(i, series->used_count))
            g_string_append_printf(list, "%s%s", list->len > 0 ? "," : "", series->used[i]->date);
    if (list->len > 0)
        nadir_step_set(step, "skip", list->str, NULL);
}

/* The plan's own stages stay as they are, and only its previews are built from the changed steps.
 * A trend or a break would mean something else with fewer dates, so it keeps all. */
static const NadirPlan *thin_previews(const NadirPlan *exact)
{
    NadirPlan *plan = nadir_plan_branch(exact);
    for (guint i = 0; i < plan->steps->len; i++) {
        NadirStep *step = plan->steps->pdata[i];
        if (g_str_equal(step->module->name, "composite"))
            skip_most_dates(step, nadir_plan_stage(plan, i)->detail);
    }
    return plan;
}

NadirDraft nadir_draft_new(NadirFrame *frame)
{
    const NadirImage *exact = nadir_frame_render_pass(frame, NADIR_RENDER_PASS_IMAGERY);
    if (exact == NULL || !nadir_image_is_remote(exact))
        return (NadirDraft){0};
    NadirFrame *copy = nadir_arena_copy(frame->arena, frame, sizeof *frame);
    memset(copy->render_passes, 0, sizeof copy->render_passes);
    memset(copy->previews, 0, sizeof copy->previews);
    copy->render_passes[NADIR_RENDER_PASS_IMAGERY] =
        thin_previews(frame->render_passes[NADIR_RENDER_PASS_IMAGERY]);

    const NadirImage *sample = nadir_frame_sample(copy, &(NadirRect){0});
    for (int level = 1; level < NADIR_LEVEL_COUNT; level++) {
        const NadirPlan *preview = copy->previews[NADIR_RENDER_PASS_IMAGERY][level];
        if (preview != NULL && preview->output == sample)
            return (NadirDraft){.frame = copy, .level = level};
    }
    return (NadirDraft){0};
}
