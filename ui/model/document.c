#include "ui/model/document.h"

#include "base/error.h"
#include "ui/presets/presets.h"
#include "ui/presets/thresholds.h"

enum {
    MAX_UNDO_STEPS = 500
};

struct _NadirDocument {
    GObject parent;
    NadirEngine *engine;
    NadirFrame *frame;  /* of the selected layer */
    GHashTable *frames; /* of all that were asked for, by their ids */

    GPtrArray *history; /* of projects */
    int current;
    guint drag; /* that made the current one */

    char *path;
    NadirProject *saved;
    NadirLayer *saved_steps;
};

G_DEFINE_FINAL_TYPE(NadirDocument, nadir_document, G_TYPE_OBJECT)

static void finalize(GObject *object)
{
    NadirDocument *self = NADIR_DOCUMENT(object);
    g_hash_table_unref(self->frames);
    g_ptr_array_unref(self->history);
    g_clear_pointer(&self->saved, nadir_project_unref);
    g_clear_pointer(&self->saved_steps, nadir_layer_unref);
    nadir_engine_unref(self->engine);
    g_free(self->path);
    G_OBJECT_CLASS(nadir_document_parent_class)->finalize(object);
}

static void nadir_document_class_init(NadirDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
    g_signal_new("retrying", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("threshold-reset", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                 NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void free_frame(gpointer frame)
{
    nadir_arena_unref(((NadirFrame *)frame)->arena);
}

static void nadir_document_init(NadirDocument *self)
{
    self->frames = g_hash_table_new_full(NULL, NULL, NULL, free_frame);
    self->history = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_project_unref);
    g_ptr_array_add(self->history, nadir_project_new());
}

NadirDocument *nadir_document_new(NadirEngine *engine)
{
    NadirDocument *self = g_object_new(nadir_document_get_type(), NULL);
    self->engine = nadir_engine_ref(engine);
    return self;
}

NadirEngine *nadir_document_engine(NadirDocument *document)
{
    return document->engine;
}

NadirProject *nadir_document_project(NadirDocument *document)
{
    return document->history->pdata[document->current];
}

NadirFrame *nadir_document_frame(NadirDocument *document)
{
    return document->frame;
}

NadirFrame *nadir_document_frame_of(NadirDocument *document, guint layer)
{
    NadirProject *project = nadir_document_project(document);
    NadirFrame *frame = g_hash_table_lookup(document->frames, GUINT_TO_POINTER(layer));
    if (frame == NULL && nadir_project_layer(project, layer) != NULL) {
        frame = nadir_frame_new(project, layer);
        g_hash_table_insert(document->frames, GUINT_TO_POINTER(layer), frame);
    }
    return frame;
}

static gboolean is_same_place(const NadirFrame *a, const NadirFrame *b)
{
    return a->layer->id == b->layer->id &&
           nadir_layer_scene(a->layer)->image == nadir_layer_scene(b->layer)->image &&
           nadir_grid_matches(&a->result->output->grid, &b->result->output->grid);
}

static int count_failed_steps(const NadirFrame *frame)
{
    int count = 0;
    for (int i = 0; i < frame->outcome_count; i++)
        if (frame->outcomes[i].error != NULL)
            count++;
    return count;
}

/* The old frames last until every handler of the signal has run. */
static void show_current(NadirDocument *self, guint drag)
{
    const NadirFrame *old = self->frame;
    g_autoptr(GHashTable) old_frames = self->frames;
    self->frames = g_hash_table_new_full(NULL, NULL, NULL, free_frame);
    self->frame = nadir_document_frame_of(self, nadir_document_project(self)->selected);
    self->drag = drag;
    NadirChange change = drag != 0 ? NADIR_CHANGE_DRAG : NADIR_CHANGE_EDIT;
    if (self->frame == NULL)
        return;
    if (old == NULL || !is_same_place(old, self->frame))
        change = NADIR_CHANGE_SCENE;
    else if (count_failed_steps(old) != count_failed_steps(self->frame))
        change = NADIR_CHANGE_EDIT; /* a typed value can make a step run, and give other bands */
    g_signal_emit_by_name(self, "changed", change);
}

void nadir_document_keep_finding(NadirDocument *document, guint64 key, const void *data,
                                 size_t size)
{
    const guint max_findings = 500;
    GHashTable *findings = nadir_document_project(document)->analysis_results;
    if (g_hash_table_contains(findings, &key))
        return;
    if (g_hash_table_size(findings) == max_findings)
        g_hash_table_remove_all(findings);
    g_hash_table_insert(findings, g_memdup2(&key, sizeof key), g_bytes_new(data, size));
    show_current(document, document->drag);
}

void nadir_document_retry(NadirDocument *document)
{
    g_signal_emit_by_name(document, "retrying");
    show_current(document, 0);
}

void nadir_document_open(NadirDocument *document, NadirProject *project, const char *path,
                         gboolean is_saved)
{
    g_clear_pointer(&document->saved_steps, nadir_layer_unref);
    nadir_document_mark_saved(document, is_saved ? project : NULL, path);
    g_ptr_array_set_size(document->history, 0);
    g_ptr_array_add(document->history, nadir_project_ref(project));
    document->current = 0;
    document->frame = NULL;
    show_current(document, 0);
}

gboolean nadir_document_replace_scenes(NadirDocument *document, const GPtrArray *scenes,
                                       const GPtrArray *recipe)
{
    const NadirProject *before = nadir_document_project(document);
    const NadirLayer *old = nadir_project_layer(before, before->selected);
    NadirLayer *layer = nadir_preset_layer(scenes->pdata[0]);
    g_autoptr(NadirLayer) single_scene = old != NULL ? nadir_layer_copy(old) : NULL;
    if (single_scene != NULL)
        nadir_layer_keep_first_scene(single_scene);
    gboolean keeps_steps =
        single_scene != NULL && recipe == NULL && !nadir_preset_is_untouched(single_scene);
    if (keeps_steps)
        nadir_layer_take_steps(layer, single_scene);
    if (recipe != NULL)
        nadir_layer_take_recipe(layer, recipe);
    for (guint i = 1; i < scenes->len; i++)
        g_ptr_array_add(layer->scenes, nadir_scene_ref(scenes->pdata[i]));
    if (!keeps_steps)
        nadir_document_mark_steps_saved(document, layer);

    nadir_document_mark_saved(document, NULL, NULL);

    NadirProject *project = nadir_document_edit_project(document);
    if (old == NULL) {
        nadir_project_add_layer(project, layer);
    } else {
        /* A name that the user gave stays. Another would now tell of the wrong scene. */
        g_autoptr(NadirLayer) unnamed = nadir_layer_new((NadirScene *const *)old->scenes->pdata, 1);
        g_autofree char *name = layer->name;
        layer->id = old->id;
        layer->name = g_strdup(old->name);
        layer->opacity = old->opacity;
        nadir_project_put_layer(project, layer);
        if (g_str_has_prefix(old->name, unnamed->name))
            nadir_project_rename(project, old->id, name);
    }
    nadir_document_commit_project(document, project, 0);
    return keeps_steps;
}

NadirProject *nadir_document_edit_project(NadirDocument *document)
{
    return nadir_project_copy(nadir_document_project(document));
}

/* There is no way back to before the first layer. */
void nadir_document_commit_project(NadirDocument *document, NadirProject *project, guint drag)
{
    const NadirModule *reset = NULL;
    if (drag == 0)
        reset = nadir_project_reset_stale_thresholds(project, nadir_document_project(document));
    gboolean replaces_current = (drag != 0 && drag == document->drag) || document->frame == NULL;
    int kept = replaces_current ? document->current : document->current + 1;
    g_ptr_array_set_size(document->history, kept);
    if (document->history->len > MAX_UNDO_STEPS)
        g_ptr_array_remove_index(document->history, 0);
    document->current = (int)document->history->len;
    g_ptr_array_add(document->history, project);
    show_current(document, drag);
    if (reset != NULL)
        g_signal_emit_by_name(document, "threshold-reset", _(reset->title));
}

NadirLayer *nadir_document_edit(NadirDocument *document)
{
    return nadir_layer_copy(document->frame->layer);
}

void nadir_document_commit(NadirDocument *document, NadirLayer *layer, guint drag)
{
    NadirProject *project = nadir_document_edit_project(document);
    nadir_project_put_layer(project, layer);
    nadir_document_commit_project(document, project, drag);
}

void nadir_document_select(NadirDocument *document, guint id)
{
    NadirProject *old = nadir_document_project(document);
    if (id == old->selected || id == old->measured)
        return;
    NadirProject *project = nadir_project_copy(old);
    document->history->pdata[document->current] = project;
    if (nadir_project_layer(project, id) != NULL)
        project->selected = id;
    else if (nadir_project_set(project, id) != NULL)
        project->measured = id;
    nadir_project_unref(old);
    show_current(document, 0);
}

NadirStep *nadir_document_step_in(NadirDocument *document, NadirLayer *layer, int position)
{
    return position < (int)layer->steps->len ? layer->steps->pdata[position]
                                             : layer->view_steps->pdata[document->frame->view];
}

void nadir_document_set_value(NadirDocument *document, int position, int parameter,
                              NadirValue *value, guint drag)
{
    NadirLayer *layer = nadir_document_edit(document);
    NadirStep *step = nadir_document_step_in(document, layer, position);
    nadir_step_set_value(step, parameter, value);
    nadir_layer_share_value(layer, step, parameter);
    nadir_layer_enable(layer, step);
    nadir_document_commit(document, layer, drag);
}

gboolean nadir_document_can_move_in_history(NadirDocument *document, int direction)
{
    int target = document->current + direction;
    return target >= 0 && target < (int)document->history->len;
}

void nadir_document_move_in_history(NadirDocument *document, int direction)
{
    if (!nadir_document_can_move_in_history(document, direction))
        return;
    document->current += direction;
    show_current(document, 0);
}

const char *nadir_document_path(NadirDocument *document)
{
    return document->path;
}

gboolean nadir_document_is_saved(NadirDocument *document)
{
    const NadirProject *project = nadir_document_project(document);
    if (document->frame == NULL)
        return TRUE;
    if (document->path == NULL && nadir_project_is_plain(project))
        return document->saved_steps != NULL &&
               nadir_layer_has_same_steps(document->saved_steps, document->frame->layer);
    return document->saved != NULL && nadir_project_equal(document->saved, project);
}

void nadir_document_mark_steps_saved(NadirDocument *document, const NadirLayer *layer)
{
    g_clear_pointer(&document->saved_steps, nadir_layer_unref);
    document->saved_steps = nadir_layer_copy(layer);
}

void nadir_document_mark_saved(NadirDocument *document, NadirProject *project, const char *path)
{
    g_autofree char *old_path = document->path;
    g_autoptr(NadirProject) old = document->saved;
    document->path = g_strdup(path);
    document->saved = project != NULL ? nadir_project_ref(project) : NULL;
}
