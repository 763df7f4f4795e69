/* A table of results. Its rows are made as they are read, so a long one takes no memory of its own.
 * A table lives in an arena, and any thread may read it. */
#pragma once

#include "raster/features/features.h"

#include <json-glib/json-glib.h>

/* From the narrowest to the widest: a column has the widest type of its cells. */
typedef enum {
    NADIR_CELL_EMPTY,
    NADIR_CELL_BOOLEAN,
    NADIR_CELL_INTEGER,
    NADIR_CELL_REAL,
    NADIR_CELL_TEXT,
} NadirCellType;

typedef struct {
    NadirCellType type;
    double number;
    const char *text; /* it lasts as long as the table; a number may have its exact text here */
} NadirCell;

/* These give an empty cell for NULL, and for a number that is not finite. */
NadirCell nadir_text_cell(const char *text);
NadirCell nadir_real_cell(double number);
NadirCell nadir_integer_cell(double number);

NadirCell nadir_cell_from_json(JsonNode *node);
JsonNode *nadir_cell_to_json(NadirCell cell);

typedef struct NadirResultTable NadirResultTable;

struct NadirResultTable {
    const char *const *columns;
    int column_count;
    gint64 row_count;

    /* Fills a cell for each column. FALSE means that the row is left out. */
    gboolean (*read_row)(const NadirResultTable *table, gint64 row, NadirCell *cells);
    const void *data;

    /* The geometry of each row, or NULL if the table has none. */
    const NadirFeatures *features;
    const char *crs;                   /* of that, if the features do not say; or NULL */
    const NadirFieldType *field_types; /* of each column, or NULL if the cells decide */

    /* Optional: the same results with one row for each feature, for a vector file. */
    const NadirResultTable *(*join_to_features)(const NadirResultTable *table, NadirArena *arena,
                                                GPtrArray *notes, GError **error);
};

/* From JSON objects of plain values, with a column for each name in any. It takes the rows. */
NadirResultTable *nadir_result_table_from_rows(NadirArena *arena, JsonArray *rows);
/* The same for rows with the pixel positions "x" and "y". They become points, and gain their map
 * position, latitude and longitude where the grid has them. */
NadirResultTable *nadir_result_table_from_points(NadirArena *arena, JsonArray *rows,
                                                 const NadirGrid *grid);
/* The attributes of features. A field keeps its type if all its values fit that. Otherwise it is
 * numeric only if no value would read back as other text. */
NadirResultTable *nadir_result_table_from_features(NadirArena *arena, NadirFeatures *features);

/* Appends a column's name to a list of strings. If the list has it already, in any letter case, it
 * gains a number. Returns the name that was added. */
const char *nadir_columns_add_unique(GPtrArray *columns, const char *name);

/* One for each column. */
NadirCellType *nadir_result_table_list_types(const NadirResultTable *table);
