/* Small text files, XML and JSON. */
#pragma once

#include <json-glib/json-glib.h>

/* A file as valid UTF-8, without a byte-order mark and up to any NUL padding. Files above the limit
 * are refused unread. */
char *nadir_text_load(const char *path, GError **error);       /* up to 4 MiB */
char *nadir_text_load_table(const char *path, GError **error); /* up to 32 MiB */

gboolean nadir_xml_parse(const GMarkupParser *parser, gpointer data, const char *text,
                         GError **error);

/* `path` names the text in errors. */
JsonNode *nadir_json_parse(const char *text, const char *path, GError **error);

/* The member of an object if it has the given value type, and otherwise NULL. */
JsonNode *nadir_json_member(JsonNode *object, const char *name, GType type);

/* These write null for a number that is not finite and for a NULL string. */
void nadir_json_set_number(JsonObject *object, const char *name, double value);
void nadir_json_set_string(JsonObject *object, const char *name, const char *text);

/* Use this instead of json_to_string, which writes some numbers wrongly. */
char *nadir_json_to_text(JsonNode *node, gboolean pretty);
