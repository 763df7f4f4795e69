/* What a window works on: the present project, the frames of its layers, and the history behind it.
 *
 * Signals: "changed" (NadirChange change), whenever there is a layer; "threshold-reset" (the
 * step's title), when an edit would have given a threshold another meaning; and "retrying" (). */
#pragma once

#include "project/frame.h"

typedef enum {
    NADIR_CHANGE_DRAG, /* one value of a slider */
    NADIR_CHANGE_EDIT,
    NADIR_CHANGE_SCENE, /* another layer is selected, or its pixel positions mean other places */
} NadirChange;

G_DECLARE_FINAL_TYPE(NadirDocument, nadir_document, NADIR, DOCUMENT, GObject)

NadirDocument *nadir_document_new(NadirEngine *engine);
NadirEngine *nadir_document_engine(NadirDocument *document);

/* These last until the next change, unless they are kept. A frame is NULL if there is no such
 * layer. */
NadirProject *nadir_document_project(NadirDocument *document);
NadirFrame *nadir_document_frame(NadirDocument *document);
NadirFrame *nadir_document_frame_of(NadirDocument *document, guint layer);

/* Starts a new history. `path` is the project's file, or NULL. */
void nadir_document_open(NadirDocument *document, NadirProject *project, const char *path,
                         gboolean is_saved);
/* Puts scenes in place of the selected layer's, or into a first layer. `recipe` returns the steps.
 * If it is NULL and the user has changed them they are kept, and the result is TRUE. It is another
 * project from then on, without a file. */
gboolean nadir_document_replace_scenes(NadirDocument *document, const GPtrArray *scenes,
                                       const GPtrArray *recipe);

/* A copy to change and commit, which takes it. Commits with the same `drag` other than 0 are undone
 * together. */
NadirProject *nadir_document_edit_project(NadirDocument *document);
void nadir_document_commit_project(NadirDocument *document, NadirProject *project, guint drag);
/* The same for the selected layer. */
NadirLayer *nadir_document_edit(NadirDocument *document);
void nadir_document_commit(NadirDocument *document, NadirLayer *layer, guint drag);

/* Keeps a finding for nadir_build_analysis_result, and plans the layers again if it is new. */
void nadir_document_keep_finding(NadirDocument *document, guint64 key, const void *data,
                                 size_t size);

/* For when reads that have failed may now succeed. It emits "retrying", at which those who remember
 * what they have computed forget that, and then "changed". */
void nadir_document_retry(NadirDocument *document);

/* Selects a layer or a feature set. This adds nothing to the undo history. */
void nadir_document_select(NadirDocument *document, guint id);

/* Sets a value of the step at a position of the frame, and switches the step on. */
void nadir_document_set_value(NadirDocument *document, int position, int parameter,
                              NadirValue *value, guint drag);
/* The step of a copied layer that stands at a position of the frame. */
NadirStep *nadir_document_step_in(NadirDocument *document, NadirLayer *layer, int position);

/* `direction` is -1 to undo and 1 to redo. */
gboolean nadir_document_can_move_in_history(NadirDocument *document, int direction);
void nadir_document_move_in_history(NadirDocument *document, int direction);

/* The project's file, or NULL. */
const char *nadir_document_path(NadirDocument *document);
/* One scene without a project file is saved when its steps are, as a recipe. */
gboolean nadir_document_is_saved(NadirDocument *document);
void nadir_document_mark_steps_saved(NadirDocument *document, const NadirLayer *layer);
void nadir_document_mark_saved(NadirDocument *document, NadirProject *project, const char *path);
