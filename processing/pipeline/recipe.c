#include "pipeline/recipe.h"

#include "base/error.h"
#include "base/json-rows.h"
#include "base/json.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "pipeline/migration.h"
#include "source/products/scene-open.h"

static gboolean append_item(GString *text, JsonNode *item)
{
    if (!JSON_NODE_HOLDS_VALUE(item))
        return FALSE;
    if (json_node_get_value_type(item) == G_TYPE_BOOLEAN)
        g_string_append(text, json_node_get_boolean(item) ? "yes" : "no");
    else if (json_node_get_value_type(item) == G_TYPE_STRING)
        g_string_append(text, json_node_get_string(item));
    else
        g_string_append(text, nadir_number_text(json_node_get_double(item)).text);
    return TRUE;
}

/* Appends a value as it would be typed on the command line, where a list has commas. */
static gboolean append_value(GString *text, JsonNode *node)
{
    if (!JSON_NODE_HOLDS_ARRAY(node))
        return append_item(text, node);
    JsonArray *list = json_node_get_array(node);
    for (guint i = 0; i < json_array_get_length(list); i++) {
        if (i > 0)
            g_string_append_c(text, ',');
        if (!append_item(text, json_array_get_element(list, i)))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_parameter(NadirStep *step, const char *name, JsonNode *node,
                               NadirRelocation *relocation, GError **error)
{
    int index = nadir_module_find_parameter(step->module, name, error);
    if (index < 0)
        return FALSE;
    if (JSON_NODE_HOLDS_NULL(node) || nadir_module_parameter(step->module, index)->is_output)
        return TRUE;

    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_value(text, node))
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("“%s” must be a number, a string or a list of them."), name);

    if (!nadir_parameter_names_file(nadir_module_parameter(step->module, index)))
        return nadir_step_set(step, name, text->str, error);
    g_autofree char *path = nadir_relocation_find(relocation, text->str);
    return nadir_step_set(step, name, path, error);
}

static gboolean read_step(GPtrArray *pipeline, JsonNode *node, int version,
                          NadirRelocation *relocation, GError **error)
{
    JsonNode *name = nadir_json_member(node, "module", G_TYPE_STRING);
    if (name == NULL)
        return nadir_fail(error, NADIR_ERROR_FILE, _("It names no “module”."));
    const NadirModule *module = nadir_module_find(json_node_get_string(name), error);
    if (module == NULL)
        return FALSE;

    NadirStep *step = nadir_step_new_of_version(module, version);
    g_ptr_array_add(pipeline, step);
    JsonNode *enabled = nadir_json_member(node, "enabled", G_TYPE_BOOLEAN);
    JsonNode *parameters = nadir_json_member(node, "parameters", JSON_TYPE_OBJECT);
    guint known_members = 1U + (enabled != NULL) + (parameters != NULL);
    if (json_object_get_size(json_node_get_object(node)) != known_members)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("A step holds only “module”, the object “parameters”, and “enabled” as "
                            "true or false."));
    step->enabled = enabled == NULL || json_node_get_boolean(enabled);
    if (parameters == NULL)
        return TRUE;

    JsonObjectIter members;
    json_object_iter_init_ordered(&members, json_node_get_object(parameters));
    const char *parameter;
    JsonNode *value;
    while (json_object_iter_next_ordered(&members, &parameter, &value))
        if (!read_parameter(step, parameter, value, relocation, error))
            return FALSE;
    return TRUE;
}

gboolean nadir_steps_from_json(GPtrArray *pipeline, JsonNode *list, int version,
                               NadirRelocation *relocation, GError **error)
{
    if (nadir_json_length(list) > NADIR_MAX_STEPS)
        return nadir_fail(error, NADIR_ERROR_FILE, _("A pipeline has at most %d steps."),
                          NADIR_MAX_STEPS);
    for (guint i = 0; i < nadir_json_length(list); i++) {
        g_autoptr(GError) cause = NULL;
        if (!read_step(pipeline, nadir_json_item(list, i), version, relocation, &cause))
            return nadir_fail(error, NADIR_ERROR_FILE, _("Step %u: %s"), i + 1, cause->message);
    }
    return TRUE;
}

gboolean nadir_recipe_parse(GPtrArray *pipeline, const char *text, const char *path, GError **error)
{
    g_autoptr(JsonNode) root = nadir_json_parse(text, path, error);
    if (root == NULL)
        return FALSE;

    JsonNode *version = nadir_json_member(root, "version", G_TYPE_INT64);
    JsonNode *list = nadir_json_member(root, "steps", JSON_TYPE_ARRAY);
    if (version != NULL && json_node_get_int(version) > NADIR_RECIPE_VERSION)
        return nadir_fail_file(error, path, _("This recipe is from a later version of Nadir."));
    if (version == NULL || list == NULL)
        return nadir_fail_file(error, path,
                               _("This is not a recipe: it needs a whole number as “version”, and "
                                 "a list of “steps”."));

    g_auto(NadirRelocation) relocation = nadir_relocation_of(path);
    g_autoptr(GError) cause = NULL;
    const int number = (int)json_node_get_int(version);
    const guint first = pipeline->len;
    if (!nadir_steps_from_json(pipeline, list, number, &relocation, &cause))
        return nadir_fail_file(error, path, "%s", cause->message);
    nadir_pipeline_keep_stored_numbers(pipeline, first, number, FALSE);
    return TRUE;
}

gboolean nadir_recipe_load(GPtrArray *pipeline, const char *path, GError **error)
{
    if (!nadir_tiff_is_named(path)) {
        g_autofree char *text = nadir_text_load(path, error);
        return text != NULL && nadir_recipe_parse(pipeline, text, path, error);
    }
    g_autoptr(NadirScene) export = nadir_scene_open_file(path, error);
    if (export == NULL)
        return FALSE;
    if (export->recipe == NULL)
        return nadir_fail_file(error, path,
                               _("It carries no recipe. Only Nadir's own exports do."));
    return nadir_recipe_parse(pipeline, export->recipe, path, error);
}

static JsonNode *write_item(const NadirParameter *parameter, const NadirValue *value, int index)
{
    JsonNode *node = json_node_alloc();
    if (value->numbers == NULL || isnan(value->numbers[index]))
        return json_node_init_string(node, value->words[index]);
    if (parameter->type == NADIR_PARAMETER_INTEGER)
        return json_node_init_int(node, (gint64)value->numbers[index]);
    return json_node_init_double(node, value->numbers[index]);
}

static void write_value(JsonObject *object, const NadirParameter *parameter,
                        const NadirValue *value, const char *folder)
{
    if (parameter->type == NADIR_PARAMETER_CHOICE) {
        json_object_set_string_member(object, parameter->name,
                                      parameter->choices[value->choice].word);
    } else if (parameter->type == NADIR_PARAMETER_TEXT) {
        json_object_set_string_member(object, parameter->name, value->text);
    } else if (nadir_parameter_names_file(parameter)) {
        g_autofree char *location = nadir_location_to_text(value->text, folder);
        json_object_set_string_member(object, parameter->name, location);
    } else if (value->count > 1 || parameter->type == NADIR_PARAMETER_BANDS) {
        JsonArray *list = nadir_json_add_list(object, parameter->name);
        for (int i = 0; i < value->count; i++)
            json_array_add_element(list, write_item(parameter, value, i));
    } else {
        json_object_set_member(object, parameter->name, write_item(parameter, value, 0));
    }
}

/* A file that a step writes belongs to one run, and a recipe from elsewhere must not name one. */
JsonArray *nadir_steps_to_json(const GPtrArray *pipeline, const char *folder)
{
    JsonArray *list = json_array_new();
    for (guint i = 0; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        JsonObject *entry = nadir_rows_add(list);
        json_object_set_string_member(entry, "module", step->module->name);
        if (!step->enabled)
            json_object_set_boolean_member(entry, "enabled", FALSE);
        JsonObject *parameters = nadir_json_add_object(entry, "parameters");
        for (int j = 0; j < step->value_count; j++) {
            const NadirParameter *parameter = nadir_module_parameter(step->module, j);
            if (step->values[j] != NULL && !parameter->is_output)
                write_value(parameters, parameter, step->values[j], folder);
        }
    }
    return list;
}

char *nadir_recipe_to_text(const GPtrArray *pipeline, gboolean pretty)
{
    g_autoptr(JsonObject) recipe = json_object_new();
    json_object_set_int_member(recipe, "version", NADIR_RECIPE_VERSION);
    json_object_set_array_member(recipe, "steps", nadir_steps_to_json(pipeline, NULL));
    return nadir_json_object_to_text(recipe, pretty);
}
