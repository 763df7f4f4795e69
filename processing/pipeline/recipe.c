#include "pipeline/recipe.h"

#include "core/error.h"
#include "core/number.h"
#include "formats/landsat-files.h"
#include "formats/text.h"

enum {
    RECIPE_VERSION = 1
};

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

static gboolean read_parameter(NadirStep *step, const char *name, JsonNode *node,
                               const char *folder, GError **error)
{
    int index = nadir_module_find_parameter(step->module, name, error);
    if (index < 0)
        return FALSE;
    if (JSON_NODE_HOLDS_NULL(node))
        return TRUE;

    g_autoptr(GString) text = g_string_new(NULL);
    JsonArray *list = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    gboolean valid = list != NULL || append_item(text, node);
    for (guint i = 0; valid && list != NULL && i < json_array_get_length(list); i++)
        valid =
            append_item(g_string_append(text, i > 0 ? "," : ""), json_array_get_element(list, i));
    if (!valid)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("“%s” must be a number, a string or a list of them."), name);

    if (!nadir_parameter_names_file(nadir_module_parameter(step->module, index)))
        return nadir_step_set(step, name, text->str, error);
    g_autofree char *path = g_canonicalize_filename(text->str, folder);
    return nadir_step_set(step, name, path, error);
}

static gboolean read_step(GPtrArray *pipeline, JsonNode *node, const char *folder, GError **error)
{
    JsonNode *name = nadir_json_member(node, "module", G_TYPE_STRING);
    if (name == NULL)
        return nadir_fail(error, NADIR_ERROR_FILE, _("It names no “module”."));
    const NadirModule *module = nadir_module_find(json_node_get_string(name), error);
    if (module == NULL)
        return FALSE;

    NadirStep *step = nadir_step_new(module);
    g_ptr_array_add(pipeline, step);
    JsonNode *enabled = nadir_json_member(node, "enabled", G_TYPE_BOOLEAN);
    JsonNode *parameters = nadir_json_member(node, "parameters", JSON_TYPE_OBJECT);
    if (json_object_get_size(json_node_get_object(node)) != 1U + !!enabled + !!parameters)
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
        if (!read_parameter(step, parameter, value, folder, error))
            return FALSE;
    return TRUE;
}

gboolean nadir_recipe_parse(GPtrArray *pipeline, const char *text, const char *path, GError **error)
{
    g_autoptr(JsonNode) root = nadir_json_parse(text, path, error);
    if (root == NULL)
        return FALSE;

    JsonNode *version = nadir_json_member(root, "version", G_TYPE_INT64);
    JsonNode *list = nadir_json_member(root, "steps", JSON_TYPE_ARRAY);
    if (version != NULL && json_node_get_int(version) > RECIPE_VERSION)
        return nadir_fail_file(error, path, _("This recipe is from a later version of Nadir."));
    if (version == NULL || list == NULL)
        return nadir_fail_file(error, path,
                               _("This is not a recipe: it needs a whole number as “version”, and "
                                 "a list of “steps”."));

    JsonArray *steps = json_node_get_array(list);
    if (json_array_get_length(steps) > NADIR_MAX_STEPS)
        return nadir_fail_file(error, path, _("A pipeline has at most %d steps."), NADIR_MAX_STEPS);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    for (guint i = 0; i < json_array_get_length(steps); i++) {
        g_autoptr(GError) cause = NULL;
        if (!read_step(pipeline, json_array_get_element(steps, i), folder, &cause))
            return nadir_fail_file(error, path, _("Step %u: %s"), i + 1, cause->message);
    }
    return TRUE;
}

gboolean nadir_recipe_load(GPtrArray *pipeline, const char *path, GError **error)
{
    if (!nadir_tiff_is_named(path)) {
        g_autofree char *text = nadir_text_load(path, error);
        return text != NULL && nadir_recipe_parse(pipeline, text, path, error);
    }
    g_autoptr(NadirScene) export = nadir_scene_open_file(path, error);
    if (export != NULL && export->recipe == NULL)
        return nadir_fail_file(error, path,
                               _("It carries no recipe. Only Nadir's own exports do."));
    return export != NULL && nadir_recipe_parse(pipeline, export->recipe, path, error);
}

static void write_value(JsonBuilder *json, const NadirParameter *parameter, const NadirValue *value)
{
    if (parameter->type == NADIR_PARAMETER_CHOICE) {
        json_builder_add_string_value(json, parameter->choices[value->choice].word);
        return;
    }
    if (parameter->type == NADIR_PARAMETER_TEXT) {
        json_builder_add_string_value(json, value->text);
        return;
    }
    if (nadir_parameter_names_file(parameter)) {
        g_autofree char *path = g_canonicalize_filename(value->text, NULL);
        g_autofree char *name = g_filename_display_name(path);
        json_builder_add_string_value(json, name);
        return;
    }

    gboolean is_list = value->count > 1 || parameter->type == NADIR_PARAMETER_BANDS;
    if (is_list)
        json_builder_begin_array(json);
    for (int i = 0; i < value->count; i++) {
        if (value->numbers == NULL || isnan(value->numbers[i]))
            json_builder_add_string_value(json, value->words[i]);
        else if (parameter->type == NADIR_PARAMETER_INTEGER)
            json_builder_add_int_value(json, (gint64)value->numbers[i]);
        else
            json_builder_add_double_value(json, value->numbers[i]);
    }
    if (is_list)
        json_builder_end_array(json);
}

static void write_step(JsonBuilder *json, const NadirStep *step)
{
    json_builder_begin_object(json);
    json_builder_add_string_value(json_builder_set_member_name(json, "module"), step->module->name);
    if (!step->enabled)
        json_builder_add_boolean_value(json_builder_set_member_name(json, "enabled"), FALSE);
    json_builder_begin_object(json_builder_set_member_name(json, "parameters"));
    for (int i = 0; i < step->value_count; i++) {
        const NadirParameter *parameter = nadir_module_parameter(step->module, i);
        if (step->values[i] != NULL)
            write_value(json_builder_set_member_name(json, parameter->name), parameter,
                        step->values[i]);
    }
    json_builder_end_object(json);
    json_builder_end_object(json);
}

char *nadir_recipe_to_text(const GPtrArray *pipeline, gboolean pretty)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    json_builder_add_int_value(json_builder_set_member_name(json, "version"), RECIPE_VERSION);
    json_builder_begin_array(json_builder_set_member_name(json, "steps"));
    for (guint i = 0; i < pipeline->len; i++)
        write_step(json, pipeline->pdata[i]);
    json_builder_end_array(json);
    json_builder_end_object(json);

    g_autoptr(JsonNode) root = json_builder_get_root(json);
    return nadir_json_to_text(root, pretty);
}
