#include "ui/model/choropleths.h"

#include "base/hash.h"
#include "ui/model/background-task.h"

typedef struct {
    const NadirChoropleth *choropleth;
    const char *error;
} Result;

typedef struct {
    NadirArena *arena;
    NadirProject *project;
    Result *results; /* one for each of its sets */
} Colouring;

struct _NadirChoropleths {
    GObject parent;
    NadirDocument *document;
    NadirBackgroundTask *colouring;
    guint64 key; /* of what the task was last given; 0 if no set is coloured */
};

G_DEFINE_FINAL_TYPE(NadirChoropleths, nadir_choropleths, G_TYPE_OBJECT)

static void nadir_choropleths_class_init(NadirChoroplethsClass *class)
{
    nadir_model_class_init(class, NULL);
}

static void nadir_choropleths_init(NadirChoropleths *self)
{
}

static gboolean is_coloured(const NadirFeatureSet *set)
{
    return set->is_visible && set->choropleth.column != NULL;
}

static gboolean colour(gpointer job, NadirRun *run, GError **unused)
{
    Colouring *colouring = job;
    for (guint i = 0; i < colouring->project->sets->len; i++) {
        const NadirFeatureSet *set = nadir_project_set_at(colouring->project, i);
        if (!is_coloured(set))
            continue;
        g_autoptr(GError) error = NULL;
        Result *result = &colouring->results[i];
        result->choropleth =
            nadir_choropleth_new(colouring->arena, colouring->project, set, run, &error);
        if (error != NULL)
            result->error = nadir_arena_string(colouring->arena, error->message);
    }
    return TRUE;
}

static void emit_changed(gpointer self, gpointer job, const GError *error)
{
    nadir_model_changed(self);
}

/* The task's jobs keep their features alive, so an address stands for one set of them. */
static guint64 hash_set(NadirChoropleths *self, guint64 key, const NadirFeatureSet *set)
{
    const NadirChoroplethStyle *style = &set->choropleth;
    const guint64 parts[] = {set->id,       (guintptr)set->features, g_str_hash(style->column),
                             style->breaks, style->class_count,      style->map};
    key = nadir_hash_bytes(key, parts, sizeof parts);
    const NadirFrame *frame = nadir_document_frame_of(self->document, style->query.layer);
    return frame != NULL ? nadir_hash(key, nadir_attributes_key(frame, &style->query)) : key;
}

static void follow_document(NadirChoropleths *self)
{
    NadirProject *project = nadir_document_project(self->document);
    guint64 key = 0;
    for (guint i = 0; i < project->sets->len; i++)
        if (is_coloured(nadir_project_set_at(project, i)))
            key = hash_set(self, key, nadir_project_set_at(project, i));
    if (key == self->key)
        return;
    self->key = key;
    if (key == 0) {
        nadir_background_task_cancel(self->colouring);
    } else {
        NadirArena *arena = nadir_arena_new();
        Colouring *colouring = nadir_arena_alloc(arena, Colouring, 1);
        *colouring = (Colouring){.arena = arena,
                                 .project = nadir_arena_keep(arena, nadir_project_ref(project),
                                                             (GDestroyNotify)nadir_project_unref),
                                 .results = nadir_arena_alloc(arena, Result, project->sets->len)};
        nadir_background_task_start(self->colouring, arena, colouring);
    }
    nadir_model_changed(self);
}

static void forget_work(NadirChoropleths *self)
{
    self->key = 0;
}

NadirChoropleths *nadir_choropleths_new(NadirDocument *document)
{
    NadirChoropleths *self = g_object_new(nadir_choropleths_get_type(), NULL);
    self->document = document;
    self->colouring =
        nadir_background_task_new(self, nadir_document_engine(document), colour, emit_changed);
    nadir_connect(document, "retrying", forget_work, self);
    nadir_connect(document, "changed", follow_document, self);
    return self;
}

static Result find_result(NadirChoropleths *self, const NadirFeatureSet *set)
{
    const Colouring *last = nadir_background_task_last(self->colouring);
    for (guint i = 0; last != NULL && is_coloured(set) && i < last->project->sets->len; i++) {
        const NadirFeatureSet *earlier = nadir_project_set_at(last->project, i);
        if (earlier->id == set->id && earlier->features == set->features)
            return last->results[i];
    }
    return (Result){0};
}

const NadirChoropleth *nadir_choropleths_get(NadirChoropleths *choropleths,
                                             const NadirFeatureSet *set)
{
    return find_result(choropleths, set).choropleth;
}

const char *nadir_choropleths_error(NadirChoropleths *choropleths, const NadirFeatureSet *set)
{
    return find_result(choropleths, set).error;
}

gboolean nadir_choropleths_are_current(NadirChoropleths *choropleths)
{
    return !nadir_background_task_is_running(choropleths->colouring);
}
