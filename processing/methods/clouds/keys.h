/* Whole-scene histograms of keys. A histogram is NADIR_BINS counts. */
#pragma once

#include "engine/analysis.h"
#include "methods/clouds/keys-maths.h"

#define NADIR_KEYS ((NadirEncoding){NADIR_UINT16, 0, 0})

/* For an operation's `analyse`: how often the node's input holds each key below `key_count`. An
 * estimate counts only a few squares. Free the counts with g_free. */
guint64 *nadir_count_keys(NadirRun *run, const NadirNode *node, int key_count, GError **error);

/* The same for keys that nothing else reads, and that are therefore not worth a plane in the cache.
 * `kernel` makes them from the node's inputs and settings, and counts them at once. */
guint64 *nadir_count_keys_with(NadirRun *run, const NadirNode *node, const char *kernel,
                               int key_count, GError **error);

/* The count in the bins below `end`, and their mean bin, which is NaN if they are empty. */
double nadir_histogram_count(const guint64 *histogram, int end);
double nadir_histogram_mean(const guint64 *histogram, int end);

/* The first bin at which the running count reaches that share. */
int nadir_histogram_percentile(const guint64 *histogram, double percent);

void nadir_histogram_add(guint64 *histogram, const guint64 *other);
