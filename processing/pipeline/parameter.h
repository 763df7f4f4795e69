/* Typed parameters and their values. Flags, recipes, help and the window's controls are all
 * derived from these declarations. */
#pragma once

#include "raster/features/features.h"
#include "source/formats/scene.h"

typedef enum {
    NADIR_PARAMETER_NUMBER,
    NADIR_PARAMETER_INTEGER,
    NADIR_PARAMETER_NUMBERS,  /* one number for each of `items` */
    NADIR_PARAMETER_PER_BAND, /* one number for all bands, or one for each */
    NADIR_PARAMETER_CHOICE,
    NADIR_PARAMETER_BANDS,    /* a list of names, numbers or roles */
    NADIR_PARAMETER_RASTER,   /* a port: a file, opened when the value is set, or @layer */
    NADIR_PARAMETER_TEXT,     /* any text that `load`, if there is one, accepts */
    NADIR_PARAMETER_FILE,     /* a file, read by `load` when the value is set */
    NADIR_PARAMETER_FEATURES, /* a port: a vector file, or @set */
    NADIR_PARAMETER_LIST,     /* any count of numbers */
} NadirParameterType;

typedef struct {
    const char *word; /* on the command line and in recipes */
    const char *title;
} NadirChoice;

typedef struct {
    double minimum, maximum;
} NadirRange;

/* Titles, help and sections are marked with N_() and translated where they are shown. */
typedef struct {
    const char *name, *title, *help;
    NadirParameterType type;
    const char *default_value; /* as it would be typed; NULL leaves the value unset */
    const char *unit;

    NadirRange range;  /* what is valid */
    NadirRange slider; /* what is useful */
    gboolean logarithmic;
    int stride; /* between the slider's values, from its minimum; 0 means as fine as `digits` */
    int digits; /* decimals shown in the window */

    const NadirChoice *choices; /* up to one without a word */
    const char *const *items;   /* the titles of NUMBERS, up to a NULL */
    gboolean may_be_automatic;  /* a NUMBER or INTEGER that also takes the word "auto" */
    const char *automatic;      /* a word that says what that means, and is taken too; or NULL */

    /* Turns the text, or the file that it names, into the value's `contents`. NULL on failure. */
    void *(*load)(const char *text, GError **error);
    GDestroyNotify unload;

    const char *field_of;  /* a TEXT that names a field of the features in this port */
    gboolean names_layers; /* a TEXT in which LAYER.BAND may stand */
    gboolean is_offered;   /* a CHOICE whose choices users look for as if they were steps */
    gboolean is_threshold; /* its meaning depends on the step's method and on its input's unit */
    gboolean is_output;    /* a TEXT that names a file to be written */

    const char *only_with; /* has effect only while a choice of the step has one of "these|words" */
    const char *unless;    /* has no effect while the parameter of this name has a value */
    const char *section;   /* the heading under which the window folds it away */
} NadirParameter;

#define NADIR_ANY_NUMBER                                                                           \
    {                                                                                              \
        -1e30, 1e30                                                                                \
    }

/* Immutable and reference-counted. */
typedef struct {
    char *text;
    char **words; /* the items of a list */
    int count;
    double *numbers; /* one for each word of a numeric parameter; NaN for "auto" */
    int choice;
    NadirScene *raster; /* which may stand for a layer */
    NadirFeatures *features;
    const char *reference; /* of a port: the name after the @, or NULL */
    void *contents;
    GDestroyNotify unload;
} NadirValue;

/* Reads a file only for a parameter that names one. Other failures are NADIR_ERROR_USAGE. */
NadirValue *nadir_value_parse(const NadirParameter *parameter, const char *text, GError **error);
NadirValue *nadir_value_ref(NadirValue *value);
void nadir_value_unref(NadirValue *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirValue, nadir_value_unref)

/* The number of a PER_BAND value for one band. */
double nadir_value_for_band(const NadirValue *value, int band);

gboolean nadir_parameter_is_numeric(const NadirParameter *parameter);
gboolean nadir_parameter_names_file(const NadirParameter *parameter);
const char *nadir_parameter_type_name(const NadirParameter *parameter);
/* What stands after the flag in help, such as NUMBER or "none|median|majority". */
char *nadir_parameter_placeholder(const NadirParameter *parameter);
