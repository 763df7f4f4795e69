/* JSON, with the checks that a file from anywhere needs. */
#pragma once

#include <json-glib/json-glib.h>

/* `path` names the text in errors. */
JsonNode *nadir_json_parse(const char *text, const char *path, GError **error);

/* The member of an object if it has the given value type, and otherwise NULL. */
JsonNode *nadir_json_member(JsonNode *object, const char *name, GType type);
/* These give NULL, NaN, 0 or the fallback for what is missing or of another type. */
const char *nadir_json_text(JsonNode *object, const char *name);
double nadir_json_number(JsonNode *node);
double nadir_json_number_in(JsonNode *object, const char *name, double fallback);
gboolean nadir_json_flag(JsonNode *object, const char *name, gboolean fallback);
guint nadir_json_length(JsonNode *list);
JsonNode *nadir_json_item(JsonNode *list, guint index);

/* These write null for a number that is not finite and for a NULL string. */
void nadir_json_set_number(JsonObject *object, const char *name, double value);
void nadir_json_set_string(JsonObject *object, const char *name, const char *text);
void nadir_json_add_numbers(JsonObject *object, const char *name, const double *numbers, int count);
/* A new, empty member, which belongs to the object. */
JsonArray *nadir_json_add_list(JsonObject *object, const char *name);
JsonObject *nadir_json_add_object(JsonObject *object, const char *name);

/* Use these instead of json_to_string, which writes some numbers wrongly. */
char *nadir_json_to_text(JsonNode *node, gboolean pretty);
char *nadir_json_object_to_text(JsonObject *object, gboolean pretty);
