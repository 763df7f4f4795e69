/* Cross-validation: how well each method does on features that it was not trained on. Whole
 * features are held out, since a pixel's neighbours would inflate the accuracy. */
#pragma once

#include "methods/learning/confusion.h"
#include "methods/learning/model.h"

typedef struct {
    /* The overall accuracy of each method, or NaN if it cannot be trained or tested. */
    double overall[NADIR_MODEL_DISTANCE];
    double importances[NADIR_MAX_MODEL_BANDS]; /* to the forest; their sum is 1 */
    gboolean has_one_feature[256];             /* the label has one feature, which always trains */
    gint64 counts[];                           /* of the chosen method, for a NadirConfusion */
} NadirAssessment;

/* An analysis that yields a NadirAssessment, from the result of nadir_samples_node. The classes are
 * judged after that smoothing, a change of which trains nothing again. */
const NadirNode *nadir_assessment_node(NadirArena *arena, const NadirNode *samples,
                                       NadirTraining training, double smoothing);
