/* A text table of numbers, as people type it and as spreadsheets, R and pandas save it. Cells are
 * separated by semicolons, tabs, commas or spaces, and may have decimal commas. Titles, empty rows,
 * empty columns, row numbers and lines that begin with # are skipped. */
#pragma once

#include "base/arena.h"

typedef struct {
    int row_count, column_count; /* both at least 1 */
    const double *values;        /* row after row */
    const char *const *names;    /* one for each column, some perhaps ""; or NULL */
    const char *const *units;    /* from a row under the names; empty without one */
    const char *title; /* all the text above the names, or without them above the numbers */

    /* The first column of text, which is none of the columns above. NULL if there is none. */
    const char *const *labels; /* one for each row */
    const char *label_name;
    gboolean labels_come_first;
} NadirTable;

typedef enum {
    NADIR_TABLE_COMPLETE, /* every cell must hold a finite number */
    NADIR_TABLE_GAPS, /* a cell that is empty, NaN, NA or #N/A is read as NaN, and columns of text
                         are set aside */
} NadirTableKind;

/* A table that is ragged, or that can be read in two ways, fails with a message that says so. */
const NadirTable *nadir_table_load(NadirArena *arena, const char *path, NadirTableKind kind,
                                   GError **error);

/* `path` names the text in errors. */
const NadirTable *nadir_table_parse(NadirArena *arena, const char *text, const char *path,
                                    NadirTableKind kind, GError **error);

/* A copy in the arena. */
double *nadir_table_copy_column(NadirArena *arena, const NadirTable *table, int column);
