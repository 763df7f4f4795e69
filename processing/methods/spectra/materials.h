/* The materials of a scene as `targets` and `unmix` share them: those that a search finds, less and
 * plus those that users say, named from a library or by hand, and perhaps purified. */
#pragma once

#include "methods/spectra/endmembers.h"
#include "methods/spectra/matcher.h"

/* --library, --match, --names, --add and --without. The last three are lists with | between their
 * items, and know a material by its handle: its pixel as X,Y, or its name in the library. */
extern const NadirParameter nadir_material_parameters[];

extern const NadirChoice nadir_purify_choices[];
#define NADIR_PURIFY_PARAMETER                                                                     \
    "purify", N_("Purify"),                                                                        \
        N_("Replaces each spectrum by the mean of the pixels that are mostly of it"),              \
        .type = NADIR_PARAMETER_CHOICE, .choices = nadir_purify_choices

/* Until the build can recall the search, the count is the most that can be, and the names are
 * "target 1" and so on. */
gboolean nadir_build_materials(const NadirBuild *build, const NadirImage *input,
                               NadirSearchMethod method, NadirSpectraSource *source,
                               GError **error);

/* Adds "targets": [{"name", "x", "y", "spectrum", "matches"}]. */
gboolean nadir_report_materials(const NadirStage *stage, const NadirSpectraSource *source,
                                NadirRun *run, JsonObject *result, GError **error);
/* A marker and a row for each. */
gboolean nadir_explain_materials(const NadirStage *stage, const NadirSpectraSource *source,
                                 NadirRun *run, NadirInsight *insight, GError **error);

/* Private */
const char *nadir_material_handle(NadirArena *arena, const NadirStep *step,
                                  const NadirSpectra *spectra, int index);
const char **nadir_material_names(NadirArena *arena, const NadirStep *step,
                                  const NadirMatcher *matcher, const NadirSpectra *named);
