/* The places that the user has marked on the scene, and what was measured in the regions. */
#pragma once

#include "core/locator.h"
#include "measure/statistics.h"
#include "ui/model/document.h"
#include "ui/model/model.h"

typedef struct {
    char *name;
    GArray *vertices; /* of NadirVertex */
} NadirDrawnRegion;

static inline NadirRegion nadir_drawn_region_outline(const NadirDrawnRegion *region)
{
    return (NadirRegion){(const NadirVertex *)region->vertices->data, (int)region->vertices->len};
}

typedef struct {
    int x, y;
} NadirPixel;

/* The one thing whose spectrum is plotted beside the pinned ones. */
typedef struct {
    enum {
        NADIR_FOCUS_NONE,
        NADIR_FOCUS_PIXEL,
        NADIR_FOCUS_REGION,
        NADIR_FOCUS_MARK,
    } kind;
    NadirPixel pixel;
    int index;    /* of a region or a mark */
    int position; /* of the step that has the mark */
} NadirFocus;

typedef struct {
    const NadirImage *image; /* the bands before the view */
    int region_count;
    const NadirStatistics **statistics;
    const char *error; /* if it is set, the statistics are not */
} NadirMeasurements;

G_DECLARE_FINAL_TYPE(NadirSurvey, nadir_survey, NADIR, SURVEY, GObject)

NadirSurvey *nadir_survey_new(NadirDocument *document);

const GPtrArray *nadir_survey_regions(NadirSurvey *survey);
void nadir_survey_add_region(NadirSurvey *survey, NadirRegion outline);
void nadir_survey_remove_region(NadirSurvey *survey, int index);
void nadir_survey_rename_region(NadirSurvey *survey, int index, const char *name);
/* NULL until the present regions have been measured once. */
const NadirMeasurements *nadir_survey_measurements(NadirSurvey *survey);

/* A row for each region and band. NULL if there are no measurements. */
char *nadir_survey_to_csv(NadirSurvey *survey);

NadirFocus nadir_survey_focus(NadirSurvey *survey);
void nadir_survey_set_focus(NadirSurvey *survey, NadirFocus focus);

const GArray *nadir_survey_pins(NadirSurvey *survey);
/* The place of a pixel among the pins, or -1. */
int nadir_survey_find_pin(NadirSurvey *survey, NadirPixel pixel);
void nadir_survey_toggle_pin(NadirSurvey *survey, NadirPixel pixel);
void nadir_survey_clear_pins(NadirSurvey *survey);

/* NULL while it is being made, and for a scene that lies nowhere. */
NadirLocator *nadir_survey_locator(NadirSurvey *survey);
