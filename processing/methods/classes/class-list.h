/* Lists of classes as users write them: "water,3" or, in pairs, "pine=forest,5=nodata".
 *
 * A word of digits is a code, and any other is a name. A backslash takes the next character as it
 * is, and makes its word a name. Spaces around a word do not count. */
#pragma once

#include "raster/band.h"

typedef struct {
    char *text; /* without backslashes */
    gboolean is_escaped;
} NadirClassWord;

typedef struct {
    NadirClassWord key, value; /* the value's text is NULL unless the list has pairs */
} NadirClassItem;

/* For a parameter's `load` and `unload`. The lists are GArrays of NadirClassItem. */
void *nadir_class_list_load(const char *text, GError **error);
void *nadir_class_list_load_pairs(const char *text, GError **error);
void nadir_class_list_free(gpointer list);

/* Appends text so that it reads back as that name, and not as a code or as "nodata". */
void nadir_class_list_append_name(GString *list, const char *name);
void nadir_class_list_append_word(GString *list, NadirClassWord word);

gboolean nadir_class_word_is_code(NadirClassWord word, int *code);
gboolean nadir_class_word_is_nodata(NadirClassWord word);

/* Whether the word stands for a class of the legend. A name in another letter case does so only if
 * no class has exactly that name. */
gboolean nadir_class_word_matches(NadirClassWord word, const NadirLegend *legend, int index);
/* The first such class, or -1 with an error that lists the classes. */
int nadir_class_word_find(NadirClassWord word, const NadirLegend *legend, GError **error);

/* A colour such as #d9503f. */
gboolean nadir_colour_parse(const char *text, guint32 *rgb, GError **error);
