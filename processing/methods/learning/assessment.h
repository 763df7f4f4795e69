/* Cross-validation: how well each method does on features that it was not trained on. Whole
 * features are held out, since a pixel's neighbours would inflate the accuracy. */
#pragma once

#include "methods/learning/confusion.h"
#include "methods/learning/model.h"

typedef struct {
    /* The overall accuracy of each method, or NaN if it cannot be trained or tested. */
    double overall[NADIR_MODEL_DISTANCE];
    double importances[NADIR_MAX_MODEL_BANDS]; /* to the forest; their sum is 1 */
    gint64 counts[];                           /* of the chosen method, for a NadirConfusion */
} NadirAssessment;

/* Marks the labels whose samples all lie in one feature, which is never held out. */
void nadir_find_untested_labels(const NadirSamples *samples, const NadirLabels *labels,
                                gboolean has_one_feature[256]);

/* An analysis that yields a NadirAssessment, from the result of nadir_samples_node. The classes are
 * judged after that smoothing, a change of which trains nothing again. */
const NadirNode *nadir_assessment_node(NadirArena *arena, const NadirNode *samples,
                                       NadirTraining training, double smoothing);
