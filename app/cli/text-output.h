/* The small files beside an output: reports, recipes and tables. A NULL path asks for none, and "-"
 * for stdout. */
#pragma once

#include <glib.h>

gboolean nadir_is_stdout(const char *path);

/* Whether two paths mean one file, which need not exist. */
gboolean nadir_is_same_path(const char *a, const char *b);

/* Refuses to write over an input, and gives FALSE. */
gboolean nadir_fail_input(const char *path, GError **error);

/* Fails now for a path that would fail after the work. */
gboolean nadir_text_output_check(const char *path, GError **error);

/* Replaces the file only when the new one is complete. It ends with a line break. */
gboolean nadir_text_output_write(const char *path, const char *text, GError **error);
