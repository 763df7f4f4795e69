/* The pixels of a dataset of GDAL's, as source nodes that any number of threads can read. */
#pragma once

#include "source/formats/dataset-pool.h"

/* One signal for each band, with its overviews. `path` is for messages. */
const NadirSignal *nadir_gdal_signals(NadirScene *scene, NadirDatasetPool *pool,
                                      NadirDataset *dataset, const char *path, GError **error);

/* The mask of a band, from 0. */
NadirSignal nadir_gdal_mask_signal(NadirScene *scene, NadirDatasetPool *pool, NadirDataset *dataset,
                                   int band);

/* NaN if it has none. */
double nadir_gdal_nodata(NadirDataset *dataset, int band);
