/* Tables as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front. */
#pragma once

#include "base/staged-file.h"
#include "raster/features/result-table.h"

gboolean nadir_csv_write(const NadirResultTable *table, const NadirStagedFile *file,
                         GError **error);

/* Its lines, for a table that comes in parts. */
void nadir_csv_append_header(GString *text, const char *const *columns, int count);
void nadir_csv_append_row(GString *text, const NadirCell *cells, int count);
