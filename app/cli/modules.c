/* Help on the modules, all of it from their descriptors. */
#include "base/json.h"
#include "base/number.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "gpu-check/examples.h"

static const char *const effect_words[NADIR_EFFECT_COUNT] = {"corrects", "derives", "classifies",
                                                             "joins", "measures"};

char *nadir_describe_modules(void)
{
    GString *text = g_string_new(NULL);
    for (const NadirModule *const *module = nadir_modules; *module != NULL; module++)
        g_string_append_printf(text, "  %-11s %s\n", (*module)->name, _((*module)->help));
    return g_string_free(text, FALSE);
}

static void print_parameter(const NadirParameter *parameter)
{
    g_autofree char *placeholder = nadir_parameter_placeholder(parameter);
    printf("  --%s %s", parameter->name, placeholder);
    if (parameter->default_value != NULL)
        printf("  [%s]", parameter->default_value);
    printf("\n      %s", _(parameter->help));
    if (parameter->unit != NULL && nadir_parameter_is_numeric(parameter))
        printf(" (%s)", parameter->unit);
    if (parameter->only_with != NULL)
        printf(_("; only with %s"), parameter->only_with);
    putchar('\n');
}

void nadir_print_module_help(const NadirModule *module)
{
    printf("%s: %s\n\n%s\n\n", module->name, _(module->title), _(module->help));
    const NadirParameter *parameter;
    for (int i = 0; (parameter = nadir_module_parameter(module, i)) != NULL; i++)
        print_parameter(parameter);
    printf("\n%s\n", _("Examples"));
    for (const char *const *example = module->examples; *example != NULL; example++)
        printf("  nadir-cli run SCENE%s -o OUT.tif ! %s%s%s %s\n",
               module->takes_scenes ? "..." : "",
               module->example_input != NULL ? module->example_input : "",
               module->example_input != NULL ? " ! " : "", module->name, *example);
}

static JsonObject *parameter_to_json(const NadirParameter *parameter)
{
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "name", parameter->name);
    json_object_set_string_member(json, "title", _(parameter->title));
    json_object_set_string_member(json, "help", _(parameter->help));
    json_object_set_string_member(json, "type", nadir_parameter_type_name(parameter));
    g_autofree char *placeholder = nadir_parameter_placeholder(parameter);
    json_object_set_string_member(json, "placeholder", placeholder);
    nadir_json_set_string(json, "unit", parameter->unit);
    nadir_json_set_string(json, "only_with", parameter->only_with);

    /* A list or "auto" is given as it would be typed. */
    double number = nadir_number_parse(parameter->default_value);
    if (nadir_parameter_is_numeric(parameter) && !isnan(number))
        nadir_json_set_number(json, "default", number);
    else
        nadir_json_set_string(json, "default", parameter->default_value);

    if (nadir_parameter_is_numeric(parameter)) {
        gboolean has_slider = parameter->slider.minimum < parameter->slider.maximum;
        json_object_set_boolean_member(json, "may_be_automatic", parameter->may_be_automatic);
        nadir_json_set_number(json, "minimum", parameter->range.minimum);
        nadir_json_set_number(json, "maximum", parameter->range.maximum);
        nadir_json_set_number(json, "slider_minimum", has_slider ? parameter->slider.minimum : NAN);
        nadir_json_set_number(json, "slider_maximum", has_slider ? parameter->slider.maximum : NAN);
        json_object_set_boolean_member(json, "logarithmic", parameter->logarithmic);
    }
    if (parameter->items != NULL) {
        JsonArray *titles = json_array_new();
        for (const char *const *item = parameter->items; *item != NULL; item++)
            json_array_add_string_element(titles, _(*item));
        json_object_set_array_member(json, "items", titles);
    }
    if (parameter->choices != NULL) {
        JsonArray *words = json_array_new();
        for (const NadirChoice *choice = parameter->choices; choice->word != NULL; choice++)
            json_array_add_string_element(words, choice->word);
        json_object_set_array_member(json, "choices", words);
    }
    return json;
}

static JsonObject *module_to_json(const NadirModule *module)
{
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "name", module->name);
    json_object_set_string_member(json, "title", _(module->title));
    json_object_set_string_member(json, "help", _(module->help));
    json_object_set_boolean_member(json, "takes_scenes", module->takes_scenes);
    json_object_set_string_member(json, "effect", effect_words[module->effect]);
    nadir_json_set_string(json, "example_input", module->example_input);

    JsonArray *parameters = json_array_new();
    JsonArray *examples = json_array_new();
    const NadirParameter *parameter;
    for (int i = 0; (parameter = nadir_module_parameter(module, i)) != NULL; i++)
        json_array_add_object_element(parameters, parameter_to_json(parameter));
    for (const char *const *example = module->examples; *example != NULL; example++)
        json_array_add_string_element(examples, *example);
    json_object_set_array_member(json, "parameters", parameters);
    json_object_set_array_member(json, "examples", examples);

    JsonArray *scenes = json_array_new();
    for (const char *const *names = nadir_example_scene_choices(module); *names != NULL; names++)
        json_array_add_string_element(scenes, *names);
    json_object_set_array_member(json, "example_scenes", scenes);
    return json;
}

static void print_all(gboolean as_json)
{
    if (!as_json) {
        g_autofree char *list = nadir_describe_modules();
        printf("%s\n%s\n", list, _("“nadir-cli modules NAME” gives a module's parameters."));
        return;
    }
    g_autoptr(JsonArray) modules = json_array_new();
    for (const NadirModule *const *module = nadir_modules; *module != NULL; module++)
        json_array_add_object_element(modules, module_to_json(*module));
    nadir_console_print_json(json_node_init_array(json_node_alloc(), modules));
}

gboolean nadir_command_modules(char **arguments, GError **error)
{
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL}, {0}};
    NadirUsage usage = {.operands = "[NAME]",
                        .summary = _("Lists the modules, or the parameters of one."),
                        .entries = entries};
    g_auto(GStrv) names = nadir_parse_arguments(arguments, &usage, error);
    if (names == NULL)
        return FALSE;
    if (names[0] == NULL) {
        print_all(as_json);
        return TRUE;
    }
    if (names[1] != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name at most one module."));

    const NadirModule *module = nadir_module_find(names[0], error);
    if (module == NULL)
        return FALSE;
    if (as_json)
        nadir_console_print_json(nadir_json_wrap(module_to_json(module)));
    else
        nadir_print_module_help(module);
    return TRUE;
}
