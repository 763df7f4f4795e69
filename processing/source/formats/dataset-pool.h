/* GDAL's datasets for the threads that read a file. Only some of all are open at a time. */
#pragma once

#include "source/formats/gdal.h"
#include "source/formats/scene.h"

typedef struct NadirDatasetPool NadirDatasetPool;

/* `name` is what GDAL opened as `dataset`: the path, or a subdataset with the path in it. The pool
 * belongs to the scene, which gets the dataset's files. */
NadirDatasetPool *nadir_dataset_pool_new(NadirScene *scene, const char *path, const char *name,
                                         NadirDataset *dataset, unsigned flags, GError **error);

/* For this thread alone, until it is given back. */
NadirDataset *nadir_dataset_pool_take(NadirDatasetPool *pool, GError **error);
/* Fails unless `is_read`, GDAL has not failed since, and the files are what they were. */
gboolean nadir_dataset_pool_give_back(NadirDatasetPool *pool, NadirDataset *dataset,
                                      gboolean is_read, GError **error);
