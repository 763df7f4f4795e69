/* The steps that the window sets up by itself. With the views, the spectral presets and the jobs,
 * these are all the modules that it knows by name. */
#pragma once

#include "project/default-steps.h"
#include "project/project.h"
#include "project/view-state.h"

/* Whether a layer still has the steps that its scene starts with. */
gboolean nadir_preset_is_untouched(const NadirLayer *layer);
/* Whether a module is one that is on from the start, and rarely needs a look. */
gboolean nadir_preset_is_routine(const NadirModule *module);

typedef enum {
    NADIR_JOIN_MOSAIC,
    NADIR_JOIN_REGISTER,
} NadirJoin;

/* Adds a scene, and a step to take it unless that is there and can take more. */
void nadir_preset_join(NadirLayer *layer, NadirScene *scene, NadirJoin join);

/* A layer of one band, minus the same band of another layer. */
NadirLayer *nadir_preset_difference(const char *layer, const char *other, const char *band,
                                    const char *other_band);

/* The layer's first step, which says what its bands are. It is added if that is another. */
NadirStep *nadir_preset_description(NadirLayer *layer);

/* Whether a scene that is added to a layer's looks like a DEM for it. */
gboolean nadir_preset_may_be_dem(const NadirScene *scene, const NadirLayer *layer);
/* Uses the layer of that name to orthorectify a raw scene, or else for topographic correction. */
void nadir_preset_use_dem(NadirLayer *layer, const char *dem);
void nadir_preset_hillshade(NadirLayer *layer);

typedef enum {
    NADIR_LAND_COVER_TRAINING,
    NADIR_LAND_COVER_CLUSTERS,
    NADIR_LAND_COVER_ACCURACY,
    NADIR_LAND_COVER_STEPS
} NadirLandCoverStep;

/* The position of a layer's first step of that kind, or -1. */
int nadir_preset_find_land_cover(const NadirLayer *layer, NadirLandCoverStep kind);
/* Returns that step, which is added if need be. */
NadirStep *nadir_preset_switch_on_land_cover(NadirLayer *layer, NadirLandCoverStep kind);
/* The same, with a set in its port for features and the usual field. */
NadirStep *nadir_preset_use_set(NadirLayer *layer, NadirLandCoverStep kind, const char *set);
/* The value in that port, or NULL. */
const NadirValue *nadir_preset_features_of(const NadirStep *step);
/* Whether a set trains a map of the project, or assesses its accuracy. */
gboolean nadir_preset_is_reference_data(const NadirProject *project, const NadirFeatureSet *set);

/* The layer up to its classes or its index, with only what lies within an outline of two bands. */
NadirLayer *nadir_preset_lasso(const NadirLayer *layer, const char *bands, const char *outline);
gboolean nadir_preset_is_lasso(const NadirLayer *layer);

/* Masks clouds and their shadows. It returns the step, or NULL if the scene does not allow that. */
NadirStep *nadir_preset_mask_clouds(NadirLayer *layer);

/* The cloud-free composite of some scenes, as far as they can be masked and calibrated. */
NadirLayer *nadir_preset_series(const GPtrArray *scenes);
/* Adds that composite, and over it a layer of the dates on which vegetation was lost. */
void nadir_preset_map_forest_loss(NadirProject *project, const GPtrArray *scenes);
/* A map of breaks is empty where nothing has changed. So before that step is added to a project's
 * only layer, this puts the layer's composite under it. It ignores other steps. */
void nadir_preset_add_backdrop(NadirProject *project, const NadirModule *module);
/* Adds the layer of the change between two, the earlier first, masks the clouds and snow of both,
 * and sets a swipe between them. It returns FALSE without an error unless they are class maps, or
 * scenes whose bands are known. */
gboolean nadir_preset_compare(NadirProject *project, guint first, guint second,
                              NadirDisplayOptions *options, GError **error);

/* Whether two scenes are of different dates, and both give the burn ratio. */
gboolean nadir_preset_can_map_burns(NadirScene *first, NadirScene *second);
/* Masks the clouds of two such layers, and adds the layer of the burn severity between them. */
gboolean nadir_preset_map_burns(NadirProject *project, guint first, guint second, GError **error);
