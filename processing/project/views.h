/* The views, each of which is the last step of the pipeline, and the choice of bands to show. */
#pragma once

#include "pipeline/step.h"

typedef enum {
    NADIR_VIEW_NATURAL,
    NADIR_VIEW_BANDS, /* false colour or one band; any scene can give it */
    NADIR_VIEW_TERRAIN,
    NADIR_VIEW_TEMPERATURE,
    NADIR_VIEW_CLOUDS,
    NADIR_VIEW_TARGETS,
    NADIR_VIEW_COUNT
} NadirView;

typedef struct {
    const char *name;         /* the target of the action win.view */
    const char *title, *help; /* marked with N_() */
    const char *module;
    const char *flags; /* that its step starts with */
    double opacity;    /* of its classes at first */
} NadirViewKind;

extern const NadirViewKind nadir_views[NADIR_VIEW_COUNT];

NadirStep *nadir_view_step_new(NadirView view);

/* The class view that a module makes, or NADIR_VIEW_BANDS if it makes none. */
NadirView nadir_view_of_module(const NadirModule *module);

typedef struct {
    int count; /* one or three; 0 if there is no choice */
    int bands[3];
} NadirBandChoice;

typedef struct {
    const char *title; /* marked with N_() */
    NadirRole roles[3];
} NadirComposite;

/* Natural colour, and then the false colours, up to one without a title. */
extern const NadirComposite nadir_composites[];

NadirBandChoice nadir_bands_of_composite(const NadirImage *image, const NadirComposite *composite,
                                         GError **error);
/* What a `select` step picks, if that can be shown. */
NadirBandChoice nadir_bands_of_step(const NadirImage *image, const NadirStep *select);
/* The first composite from `first` on that the image has, or else its first bands. */
NadirBandChoice nadir_bands_by_default(const NadirImage *image, const NadirComposite *first);

/* The value of `select --bands` for the choice. */
char *nadir_bands_to_text(const NadirImage *image, NadirBandChoice choice);
