/* The pixel, region or mark that the user has selected on the scene, the pins, and the statistics
 * of that region, which are kept up to date on a worker.
 *
 * Signals: "changed" (), and "focused" () after the user has set the focus. */
#pragma once

#include "methods/statistics/zones.h"
#include "ui/model/model.h"
#include "ui/model/presenter.h"
#include "ui/model/regions.h"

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
    guint64 key;
    NadirFeatures *features;
    const NadirShapes *shapes;
    int region; /* the chosen one */

    const NadirImage *image;               /* the layer's values */
    const NadirZones *zones;               /* of the chosen region alone */
    const NadirImage *bands;               /* before a class view, and else the same */
    const NadirZone *zone, *zone_of_bands; /* of the chosen region in both */
    const char *error;                     /* if it is set, the zones are not */
} NadirMeasurements;

G_DECLARE_FINAL_TYPE(NadirSelection, nadir_selection, NADIR, SELECTION, GObject)

/* While the presenter is streaming, a region is measured only when the user chooses it. */
NadirSelection *nadir_selection_new(NadirDocument *document, NadirPresenter *presenter);

/* The region of the measured set that last had the focus or was clicked, or -1 if there is none. */
int nadir_selection_region(NadirSelection *survey);
/* Chooses it without plotting its spectrum. */
void nadir_selection_set_region(NadirSelection *survey, int region);
/* Returns NULL until that region has been measured once. After a change of the steps they stay
 * until the next are ready. */
const NadirMeasurements *nadir_selection_measurements(NadirSelection *survey);
gboolean nadir_selection_is_current(NadirSelection *survey);

NadirFocus nadir_selection_focus(NadirSelection *survey);
void nadir_selection_set_focus(NadirSelection *survey, NadirFocus focus);

/* The NadirPixel of each pin that lies on the selected layer. */
const GArray *nadir_selection_pins(NadirSelection *survey);
/* The place of a pixel among them, or -1. */
int nadir_selection_find_pin(NadirSelection *survey, NadirPixel pixel);
