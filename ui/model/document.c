#include "ui/model/document.h"

enum {
    MOST_UNDO_STEPS = 500
};

struct _NadirDocument {
    GObject parent;
    NadirEngine *engine;
    NadirFrame *frame;

    GPtrArray *history; /* of setups */
    int present;
    guint drag;  /* that made the present setup */
    char *saved; /* a fingerprint */
};

G_DEFINE_FINAL_TYPE(NadirDocument, nadir_document, G_TYPE_OBJECT)

static void finalize(GObject *object)
{
    NadirDocument *self = NADIR_DOCUMENT(object);
    if (self->frame != NULL)
        nadir_arena_unref(self->frame->arena);
    g_ptr_array_unref(self->history);
    nadir_engine_unref(self->engine);
    g_free(self->saved);
    G_OBJECT_CLASS(nadir_document_parent_class)->finalize(object);
}

static void nadir_document_class_init(NadirDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void nadir_document_init(NadirDocument *self)
{
    self->history = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_setup_free);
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

NadirFrame *nadir_document_frame(NadirDocument *document)
{
    return document->frame;
}

static void show_present(NadirDocument *self, guint drag)
{
    NadirFrame *old = self->frame;
    self->frame = nadir_frame_new(nadir_document_edit(self));
    self->drag = drag;
    gboolean same_place =
        old != NULL && old->setup->scenes->pdata[0] == self->frame->setup->scenes->pdata[0] &&
        nadir_grid_matches(&old->result->output->grid, &self->frame->result->output->grid);
    NadirChange change = drag != 0 ? NADIR_CHANGE_DRAG : NADIR_CHANGE_EDIT;
    g_signal_emit_by_name(self, "changed", same_place ? change : NADIR_CHANGE_SCENE);
    if (old != NULL)
        nadir_arena_unref(old->arena);
}

static gboolean is_untouched(const NadirSetup *setup)
{
    g_autoptr(NadirSetup) fresh = nadir_setup_new(setup->scenes->pdata[0]);
    g_autofree char *before = nadir_setup_fingerprint(fresh), *now = nadir_setup_fingerprint(setup);
    return g_str_equal(before, now);
}

gboolean nadir_document_open(NadirDocument *document, const GPtrArray *scenes,
                             const GPtrArray *recipe)
{
    NadirScene *scene = scenes->pdata[0];
    NadirSetup *setup = document->frame != NULL ? nadir_document_edit(document) : NULL;
    if (setup != NULL)
        nadir_setup_part_scenes(setup);
    gboolean keeps_steps = setup != NULL && recipe == NULL && !is_untouched(setup);
    if (keeps_steps) {
        g_ptr_array_remove_index(setup->scenes, 0);
        g_ptr_array_add(setup->scenes, nadir_scene_ref(scene));
    } else {
        g_clear_pointer(&setup, nadir_setup_free);
        setup = nadir_setup_new(scene);
    }
    if (recipe != NULL)
        nadir_setup_take_recipe(setup, recipe);
    for (guint i = 1; i < scenes->len; i++)
        g_ptr_array_add(setup->scenes, nadir_scene_ref(scenes->pdata[i]));
    if (!keeps_steps)
        nadir_document_mark_saved(document, setup);

    g_ptr_array_set_size(document->history, 0);
    g_ptr_array_add(document->history, setup);
    document->present = 0;
    show_present(document, 0);
    return keeps_steps;
}

NadirSetup *nadir_document_edit(NadirDocument *document)
{
    return nadir_setup_copy(document->history->pdata[document->present]);
}

void nadir_document_commit(NadirDocument *document, NadirSetup *setup, guint drag)
{
    gboolean continues = drag != 0 && drag == document->drag;
    g_ptr_array_set_size(document->history, document->present + !continues);
    if (document->history->len > MOST_UNDO_STEPS)
        g_ptr_array_remove_index(document->history, 0);
    document->present = (int)document->history->len;
    g_ptr_array_add(document->history, setup);
    show_present(document, drag);
}

NadirStep *nadir_document_step_in(NadirDocument *document, NadirSetup *setup, int position)
{
    return position < (int)setup->steps->len ? setup->steps->pdata[position]
                                             : setup->view_steps->pdata[document->frame->view];
}

void nadir_document_set_value(NadirDocument *document, int position, int parameter,
                              NadirValue *value, guint drag)
{
    NadirSetup *setup = nadir_document_edit(document);
    NadirStep *step = nadir_document_step_in(document, setup, position);
    nadir_step_set_value(step, parameter, value);
    nadir_setup_enable(setup, step);
    nadir_document_commit(document, setup, drag);
}

gboolean nadir_document_can_travel(NadirDocument *document, int direction)
{
    int goal = document->present + direction;
    return goal >= 0 && goal < (int)document->history->len;
}

void nadir_document_travel(NadirDocument *document, int direction)
{
    if (!nadir_document_can_travel(document, direction))
        return;
    document->present += direction;
    show_present(document, 0);
}

gboolean nadir_document_is_saved(NadirDocument *document)
{
    g_autofree char *now =
        document->frame != NULL ? nadir_setup_fingerprint(document->frame->setup) : NULL;
    return g_strcmp0(now, document->saved) == 0;
}

void nadir_document_mark_saved(NadirDocument *document, const NadirSetup *setup)
{
    g_free(document->saved);
    document->saved = nadir_setup_fingerprint(setup);
}
