#include "project/renaming.h"

#include "pipeline/names.h"

/* Replaces [NAME], "NAME", 'NAME', @NAME and NAME, but only where a dot follows, since a word by
 * itself is first of all a band. The pattern's second alternative skips other quoted text. */
static char *rename_in_expression(const char *text, const char *old_name, const char *new_name)
{
    g_autofree char *old = g_regex_escape_string(old_name, -1);
    g_autofree char *quoted = nadir_names_quote(new_name);
    g_autofree char *pattern =
        g_strdup_printf("(?:\\[%s\\]|\"%s\"|'%s'|(?<![\\w.])@?%s)(?=\\.[\\w[])|(?:\\[[^]]*\\]|\"[^"
                        "\"]*\"|'[^']*')(*SKIP)(*FAIL)",
                        old, old, old, g_ascii_isdigit(*old_name) ? "(*FAIL)" : old);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return regex != NULL ? g_regex_replace_literal(regex, text, -1, 0, quoted, 0, NULL) : NULL;
}

static char *rename_in_bands(const NadirValue *list, const char *old_name, const char *new_name)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < list->count; i++) {
        const char *word = list->words[i];
        const char *name = *word == '@' ? word + 1 : word;
        const char *rest = g_str_has_prefix(name, old_name) ? name + strlen(old_name) : NULL;
        g_string_append(text, i > 0 ? "," : "");
        if (rest != NULL && (*rest == '.' || (*rest == '\0' && *word == '@')))
            g_string_append_printf(text, "@%s%s", new_name, rest);
        else
            g_string_append(text, word);
    }
    return g_string_free(text, FALSE);
}

/* The value's new text, or NULL if it stays as it is. */
static char *rename_in_value(const NadirParameter *parameter, const NadirValue *value,
                             const char *old_name, const char *new_name)
{
    if (g_strcmp0(value->reference, old_name) == 0)
        return g_strconcat("@", new_name, NULL);
    if (!parameter->names_layers || strstr(value->text, old_name) == NULL)
        return NULL;
    if (value->words != NULL)
        return rename_in_bands(value, old_name, new_name);
    return rename_in_expression(value->text, old_name, new_name);
}

static void rename_in_step(NadirStep *step, const char *old_name, const char *new_name)
{
    for (int i = 0; i < step->value_count; i++) {
        const NadirParameter *parameter = nadir_module_parameter(step->module, i);
        const NadirValue *value = step->values[i];
        if (value == NULL)
            continue;
        g_autofree char *text = rename_in_value(parameter, value, old_name, new_name);
        if (text != NULL)
            nadir_step_set(step, parameter->name, text, NULL);
    }
}

void nadir_layer_rename_references(NadirLayer *layer, const char *old_name, const char *new_name)
{
    for (guint i = 0; i < layer->scenes->len; i++) {
        NadirScene *scene = layer->scenes->pdata[i];
        if (g_strcmp0(scene->reference, old_name) == 0) {
            layer->scenes->pdata[i] = nadir_scene_new_reference(new_name);
            nadir_scene_unref(scene);
        }
    }
    for (guint i = 0; i < layer->steps->len; i++)
        rename_in_step(layer->steps->pdata[i], old_name, new_name);
    for (guint i = 0; i < layer->view_steps->len; i++)
        rename_in_step(layer->view_steps->pdata[i], old_name, new_name);
}
