/* Small text files, and XML. */
#pragma once

#include <glib.h>

/* A file as valid UTF-8, without a byte-order mark and up to any NUL padding. Other bytes
 * become U+FFFD. Files above the limit are refused unread. */
char *nadir_text_load(const char *path, GError **error); /* up to 4 MiB */
char *nadir_text_load_up_to(const char *path, int max_mib, GError **error);

/* The same for bytes that have been read, and that a NUL follows. `path` is for the message. */
char *nadir_text_decode(const char *bytes, gsize size, const char *path, GError **error);

gboolean nadir_xml_parse(const GMarkupParser *parser, gpointer data, const char *text,
                         GError **error);
