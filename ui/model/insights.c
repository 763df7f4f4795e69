#include "ui/model/insights.h"

#include "base/hash.h"
#include "ui/model/background-task.h"

enum {
    POSITIONS = NADIR_MAX_STEPS + 1
};

typedef struct {
    NadirBackgroundTask *task;
    const NadirModule *module;
    guint64 key;
    NadirExplanation *deferred; /* until the picture is done; the slot owns its insight's arena */
} Slot;

struct _NadirInsights {
    GObject parent;
    NadirDocument *document;
    NadirPresenter *presenter;
    Slot slots[POSITIONS];
};

G_DEFINE_FINAL_TYPE(NadirInsights, nadir_insights, G_TYPE_OBJECT)

static void drop_deferred(Slot *slot)
{
    if (slot->deferred != NULL)
        nadir_arena_unref(slot->deferred->insight.arena);
    slot->deferred = NULL;
}

static void finalize(GObject *object)
{
    for (int i = 0; i < POSITIONS; i++)
        drop_deferred(&NADIR_INSIGHTS(object)->slots[i]);
    G_OBJECT_CLASS(nadir_insights_parent_class)->finalize(object);
}

static void nadir_insights_class_init(NadirInsightsClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_insights_init(NadirInsights *self)
{
}

static gboolean explain(gpointer job, NadirRun *run, GError **error)
{
    NadirExplanation *explanation = job;
    const NadirModule *module = explanation->stage.step->module;
    run->shown = explanation->shown->signals;
    run->shown_count = explanation->shown->band_count;
    if (module->check != NULL && !module->check(&explanation->stage, run, error))
        return FALSE;
    return module->explain == NULL ||
           module->explain(&explanation->stage, run, &explanation->insight, error);
}

static gboolean has_insight(const NadirStage *stage)
{
    return stage != NULL &&
           (stage->step->module->explain != NULL || stage->step->module->check != NULL);
}

static void take_explanation(gpointer self, gpointer job, const GError *error)
{
    NadirExplanation *explanation = job;
    if (error != NULL) {
        explanation->insight = (NadirInsight){0};
        g_ptr_array_add(explanation->stage.notes, g_strdup(error->message));
    }
    nadir_model_changed(self);
    const NadirInsight *insight = &explanation->insight;
    if (insight->analysis_result.data != NULL)
        nadir_document_keep_finding(NADIR_INSIGHTS(self)->document, insight->analysis_result.key,
                                    insight->analysis_result.data, insight->analysis_result.size);
}

static NadirExplanation *new_explanation(NadirArena *arena, const NadirStage *stage,
                                         GPtrArray *shown_nodes)
{
    gboolean *is_shown = nadir_arena_alloc(arena, gboolean, stage->output->band_count);
    for (int i = 0; i < stage->output->band_count; i++)
        is_shown[i] = g_ptr_array_find(shown_nodes, stage->output->signals[i].node, NULL);
    NadirExplanation explanation = {
        .stage = *stage, .insight = {.arena = arena, .is_shown = is_shown, .skips_points = TRUE}};
    explanation.stage.notes = nadir_arena_keep(arena, g_ptr_array_new_with_free_func(g_free),
                                               (GDestroyNotify)g_ptr_array_unref);
    return nadir_arena_copy(arena, &explanation, sizeof explanation);
}

static guint64 key_of(const NadirExplanation *explanation)
{
    const NadirStage *stage = &explanation->stage;
    guint64 key = nadir_hash_bytes(nadir_image_key(stage->input), explanation->insight.is_shown,
                                   stage->output->band_count * sizeof(gboolean));
    for (int i = 0; i < stage->step->value_count; i++) {
        const char *text = stage->step->values[i] != NULL ? stage->step->values[i]->text : "";
        key = nadir_hash_bytes(key, text, strlen(text));
    }
    return nadir_hash(key, nadir_image_key(stage->output));
}

/* Takes the arena of the explanation's insight. */
static void request(Slot *slot, NadirExplanation *explanation, gboolean is_streaming)
{
    const gboolean is_costly = slot->module->store != NULL || slot->module->is_costly_to_explain;
    if (!is_costly && !is_streaming) {
        nadir_background_task_start(slot->task, explanation->insight.arena, explanation);
        return;
    }
    nadir_background_task_stop(slot->task);
    drop_deferred(slot);
    slot->deferred = explanation;
}

static void follow_presenter(NadirInsights *self, NadirPresenter *presenter)
{
    if (nadir_presenter_status(presenter)->is_busy || nadir_presenter_is_streaming(presenter))
        return;
    for (Slot *slot = self->slots; slot < self->slots + POSITIONS; slot++) {
        NadirExplanation *explanation = g_steal_pointer(&slot->deferred);
        if (explanation != NULL)
            nadir_background_task_start(slot->task, explanation->insight.arena, explanation);
    }
}

static void follow_document(NadirInsights *self, NadirChange change)
{
    const NadirFrame *frame = nadir_document_frame(self->document);
    g_autoptr(GPtrArray) shown_nodes =
        nadir_signals_list_nodes(frame->result->output->signals, frame->result->output->band_count);
    const gboolean is_streaming = nadir_presenter_is_streaming(self->presenter);
    for (int i = 0; i < POSITIONS; i++) {
        const NadirStage *stage = nadir_frame_stage(frame, i);
        const NadirModule *module = has_insight(stage) ? stage->step->module : NULL;
        if (module != self->slots[i].module || change == NADIR_CHANGE_SCENE) {
            nadir_background_task_cancel(self->slots[i].task);
            drop_deferred(&self->slots[i]);
            self->slots[i].key = 0;
        }
        self->slots[i].module = module;
        if (module == NULL)
            continue;

        g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
        NadirExplanation *explanation = new_explanation(arena, stage, shown_nodes);
        explanation->shown = frame->result->output;
        guint64 key = key_of(explanation);
        if (key != self->slots[i].key) {
            nadir_arena_ref(arena);
            request(&self->slots[i], explanation, is_streaming);
        }
        self->slots[i].key = key;
    }
    nadir_model_changed(self);
}

static void forget_work(NadirInsights *self)
{
    for (int i = 0; i < POSITIONS; i++)
        self->slots[i].key = 0;
}

NadirInsights *nadir_insights_new(NadirDocument *document, NadirPresenter *presenter)
{
    NadirInsights *self = g_object_new(nadir_insights_get_type(), NULL);
    self->document = document;
    self->presenter = presenter;
    for (int i = 0; i < POSITIONS; i++)
        self->slots[i].task = nadir_background_task_new(self, nadir_document_engine(document),
                                                        explain, take_explanation);
    nadir_connect(document, "retrying", forget_work, self);
    nadir_connect(document, "changed", follow_document, self);
    nadir_connect(presenter, "changed", follow_presenter, self);
    return self;
}

const NadirExplanation *nadir_insights_get(NadirInsights *insights, int position)
{
    return position < POSITIONS ? nadir_background_task_last(insights->slots[position].task) : NULL;
}

gboolean nadir_insights_are_pending(NadirInsights *insights)
{
    for (int i = 0; i < POSITIONS; i++)
        if (insights->slots[i].deferred != NULL ||
            nadir_background_task_is_running(insights->slots[i].task))
            return TRUE;
    return FALSE;
}
