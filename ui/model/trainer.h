/* The classes that the selected layer is trained on, and the brush that paints them. They are the
 * labels of a feature set, so every change can be undone. Positions are in the layer's pixels.
 *
 * Signals: "changed" (), and "refused" (const char *why). */
#pragma once

#include "ui/model/model.h"
#include "ui/model/regions.h"

G_DECLARE_FINAL_TYPE(NadirTrainer, nadir_trainer, NADIR, TRAINER, GObject)

NadirTrainer *nadir_trainer_new(NadirDocument *document);

/* The position of the layer's training step while that only lacks samples of two classes, which is
 * no fault; or else -1. */
int nadir_trainer_waiting_step(NadirTrainer *trainer);

/* Returns the classes of the features and those that have none yet, in the order in which they
 * came. It lasts until a change. */
const NadirLegend *nadir_trainer_classes(NadirTrainer *trainer);
int nadir_trainer_chosen(NadirTrainer *trainer);
void nadir_trainer_choose(NadirTrainer *trainer, int index);
void nadir_trainer_begin_class(NadirTrainer *trainer);
/* These act on the chosen class. Giving it the name of another class merges the two. */
void nadir_trainer_restyle(NadirTrainer *trainer, const char *name, guint32 rgb);
void nadir_trainer_remove_class(NadirTrainer *trainer);

typedef struct {
    double width;     /* on screen */
    double tolerance; /* of a region that grows */
} NadirBrush;
NadirBrush *nadir_trainer_brush(NadirTrainer *trainer);

/* These give an area to the chosen class, whatever it was before. */
void nadir_trainer_stroke(NadirTrainer *trainer, const NadirPosition *path, int count,
                          double radius, gboolean erases);
gboolean nadir_trainer_fill(NadirTrainer *trainer, const NadirPosition *corners, int count,
                            GError **error);
void nadir_trainer_grow(NadirTrainer *trainer, int x, int y);

/* Whether the map has a class for the pixels of which the model is least sure. */
gboolean nadir_trainer_flags_uncertain(NadirTrainer *trainer);
void nadir_trainer_set_flags_uncertain(NadirTrainer *trainer, gboolean flags_uncertain);

/* The bands that the layer's classes are made from. */
const NadirImage *nadir_trainer_bands(const NadirFrame *frame);
