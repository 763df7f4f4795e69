/* A confusion matrix of a map against the truth, and its accuracies. It borrows its counts. */
#pragma once

#include "pipeline/insight.h"
#include "raster/band.h"

typedef struct {
    const NadirLegend *legend;
    const gint64 *counts; /* a row for each class of the map, and a column for each of the truth */
} NadirConfusion;

static inline double nadir_confusion_at(NadirConfusion confusion, int mapped, int actual)
{
    return (double)confusion.counts[mapped * confusion.legend->count + actual];
}

/* An index of -1 stands for all, so this sums a row, a column or the whole matrix. */
double nadir_confusion_sum(NadirConfusion confusion, int mapped, int actual);
/* NaN if there is nothing to judge by. */
double nadir_confusion_overall(NadirConfusion confusion);

/* Sets "overall", "kappa", "matrix" and "classes", and gives the last. */
JsonArray *nadir_confusion_report(NadirConfusion confusion, JsonObject *result);
NadirCells nadir_confusion_table(NadirConfusion confusion, NadirArena *arena);
