/* What a window works on: the present frame, and the history of setups behind it.
 *
 * Signal: "changed" (NadirChange change). */
#pragma once

#include "ui/model/frame.h"

typedef enum {
    NADIR_CHANGE_DRAG, /* one value of a slider */
    NADIR_CHANGE_EDIT,
    NADIR_CHANGE_SCENE, /* pixel positions now mean other places */
} NadirChange;

G_DECLARE_FINAL_TYPE(NadirDocument, nadir_document, NADIR, DOCUMENT, GObject)

NadirDocument *nadir_document_new(NadirEngine *engine);
NadirEngine *nadir_document_engine(NadirDocument *document);

/* NULL until a scene is open. It lasts until the next change, unless its arena is kept. */
NadirFrame *nadir_document_frame(NadirDocument *document);

/* `recipe` gives the steps. If it is NULL and the user has changed them they are kept, and the
 * result is TRUE. */
gboolean nadir_document_open(NadirDocument *document, const GPtrArray *scenes,
                             const GPtrArray *recipe);

/* A copy of the setup, to change and commit. */
NadirSetup *nadir_document_edit(NadirDocument *document);
/* Takes `setup`. Commits with the same `drag` other than 0 are undone together. */
void nadir_document_commit(NadirDocument *document, NadirSetup *setup, guint drag);

/* Sets a value of the step at a position of the frame, and switches the step on. */
void nadir_document_set_value(NadirDocument *document, int position, int parameter,
                              NadirValue *value, guint drag);
/* The step of a copied setup that stands at a position of the frame. */
NadirStep *nadir_document_step_in(NadirDocument *document, NadirSetup *setup, int position);

/* `direction` is -1 to undo and 1 to redo. */
gboolean nadir_document_can_travel(NadirDocument *document, int direction);
void nadir_document_travel(NadirDocument *document, int direction);

gboolean nadir_document_is_saved(NadirDocument *document);
void nadir_document_mark_saved(NadirDocument *document, const NadirSetup *setup);
