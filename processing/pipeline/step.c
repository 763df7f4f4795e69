#include "pipeline/step.h"

#include "base/error.h"

NadirStep *nadir_step_new(const NadirModule *module)
{
    NadirStep *step = g_new(NadirStep, 1);
    *step = (NadirStep){.module = module, .enabled = TRUE};
    while (nadir_module_parameter(module, step->value_count) != NULL)
        step->value_count++;
    step->values = g_new0(NadirValue *, step->value_count);
    for (int i = 0; i < step->value_count; i++)
        nadir_step_set(step, nadir_module_parameter(module, i)->name, NULL, NULL);
    return step;
}

NadirStep *nadir_step_copy(const NadirStep *step)
{
    NadirStep *copy = g_memdup2(step, sizeof *step);
    copy->values = g_new0(NadirValue *, step->value_count);
    for (int i = 0; i < step->value_count; i++)
        nadir_step_set_value(copy, i, step->values[i]);
    return copy;
}

void nadir_step_free(NadirStep *step)
{
    for (int i = 0; i < step->value_count; i++)
        nadir_step_set_value(step, i, NULL);
    g_free(step->values);
    g_free(step);
}

void nadir_step_set_value(NadirStep *step, int index, NadirValue *value)
{
    NadirValue *old = step->values[index];
    step->values[index] = value != NULL ? nadir_value_ref(value) : NULL;
    if (old != NULL)
        nadir_value_unref(old);
}

gboolean nadir_step_set(NadirStep *step, const char *name, const char *text, GError **error)
{
    int index = nadir_module_find_parameter(step->module, name, error);
    if (index < 0)
        return FALSE;
    const NadirParameter *parameter = nadir_module_parameter(step->module, index);
    if (text == NULL)
        text = parameter->default_value;

    g_autoptr(NadirValue) value = NULL;
    if (text != NULL) {
        value = nadir_value_parse(parameter, text, error);
        if (value == NULL)
            return FALSE;
    }
    nadir_step_set_value(step, index, value);
    return TRUE;
}

const NadirValue *nadir_step_get(const NadirStep *step, const char *name)
{
    int index = nadir_module_find_parameter(step->module, name, NULL);
    g_assert(index >= 0);
    return step->values[index];
}

gboolean nadir_step_is_default(const NadirStep *step, int index)
{
    const NadirValue *value = step->values[index];
    const char *fallback = nadir_module_parameter(step->module, index)->default_value;
    return value == NULL || g_strcmp0(value->text, fallback) == 0;
}

gboolean nadir_steps_have_same_values(const NadirStep *a, const NadirStep *b)
{
    for (int i = 0; i < a->value_count; i++) {
        const char *first = a->values[i] != NULL ? a->values[i]->text : NULL;
        const char *second = b->values[i] != NULL ? b->values[i]->text : NULL;
        if (g_strcmp0(first, second) != 0)
            return FALSE;
    }
    return TRUE;
}

gboolean nadir_step_uses(const NadirStep *step, const NadirParameter *parameter)
{
    if (parameter->unless != NULL && nadir_step_get(step, parameter->unless) != NULL)
        return FALSE;
    if (parameter->only_with == NULL)
        return TRUE;
    g_auto(GStrv) words = g_strsplit(parameter->only_with, "|", -1);
    for (int i = 0; i < step->value_count; i++) {
        const NadirChoice *choices = nadir_module_parameter(step->module, i)->choices;
        if (choices != NULL &&
            g_strv_contains((const char *const *)words, choices[step->values[i]->choice].word))
            return TRUE;
    }
    return FALSE;
}

gboolean nadir_stage_uses(const NadirStage *stage, const NadirStep *step,
                          const NadirParameter *parameter)
{
    if (parameter->is_output)
        return FALSE;
    if (stage == NULL || stage->in_effect == NULL || parameter->only_with == NULL)
        return nadir_step_uses(step, parameter);
    /* Both are lists of words separated by "|", and they must have a word in common. */
    g_autofree char *pattern = g_strdup_printf("(^|\\|)(%s)($|\\|)", stage->in_effect);
    return g_regex_match_simple(pattern, parameter->only_with, 0, 0);
}

GPtrArray *nadir_pipeline_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)nadir_step_free);
}

GPtrArray *nadir_pipeline_copy(const GPtrArray *pipeline)
{
    GPtrArray *copy = nadir_pipeline_new();
    for (guint i = 0; i < pipeline->len; i++)
        g_ptr_array_add(copy, nadir_step_copy(pipeline->pdata[i]));
    return copy;
}

const NadirStep *nadir_pipeline_find_joining(const GPtrArray *pipeline)
{
    for (guint i = pipeline->len; i-- > 0;) {
        const NadirStep *step = pipeline->pdata[i];
        if (step->enabled && step->module->takes_scenes)
            return step;
    }
    return NULL;
}

static gboolean ends_step(const char *word)
{
    return word == NULL || g_str_equal(word, "!");
}

/* Reads "--name value" or "--name=value", and moves `words` past it. */
static gboolean parse_flag(NadirStep *step, const char *const **words, GError **error)
{
    const char *flag = **words;
    (*words)++;
    if (!g_str_has_prefix(flag, "--") || flag[2] == '\0')
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("“%s” is not a parameter. Options of the command go before the first "
                            "“!”, and steps are joined by “!”."),
                          flag);

    g_auto(GStrv) parts = g_strsplit(flag + 2, "=", 2);
    if (nadir_module_find_parameter(step->module, parts[0], error) < 0)
        return FALSE;
    if (parts[1] != NULL)
        return nadir_step_set(step, parts[0], parts[1], error);

    const char *text = **words;
    if (ends_step(text))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("%s needs a value."), flag);
    (*words)++;
    return nadir_step_set(step, parts[0], text, error);
}

gboolean nadir_pipeline_parse(GPtrArray *pipeline, const char *const *words, GError **error)
{
    for (;;) {
        if (ends_step(*words))
            return nadir_fail(error, NADIR_ERROR_USAGE, _("A module must follow each “!”."));
        const NadirModule *module = nadir_module_find(*words, error);
        if (module == NULL)
            return FALSE;
        words++;
        NadirStep *step = nadir_step_new(module);
        g_ptr_array_add(pipeline, step);
        while (!ends_step(*words)) {
            if (!parse_flag(step, &words, error)) {
                g_prefix_error(error, "%s: ", module->name);
                return FALSE;
            }
        }
        if (*words == NULL)
            return TRUE;
        words++; /* past the "!" */
    }
}

GPtrArray *nadir_pipeline_new_from_text(const char *text, GError **error)
{
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new();
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, error) ||
        !nadir_pipeline_parse(pipeline, (const char *const *)words, error))
        return NULL;
    return g_steal_pointer(&pipeline);
}

void nadir_command_append_word(GString *command, const char *word)
{
    gboolean is_plain = g_regex_match_simple("^[\\w.,/+-]+\\z", word, G_REGEX_RAW, 0);
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", is_plain ? word : quoted);
}

void nadir_pipeline_append_text(const GPtrArray *pipeline, GString *command)
{
    for (guint i = 0; i < pipeline->len; i++) {
        const NadirStep *step = pipeline->pdata[i];
        if (!step->enabled)
            continue;
        g_string_append_printf(command, " ! %s", step->module->name);
        for (int j = 0; j < step->value_count; j++) {
            const NadirParameter *parameter = nadir_module_parameter(step->module, j);
            if (nadir_step_is_default(step, j))
                continue;
            g_string_append_printf(command, " --%s", parameter->name);
            nadir_command_append_word(command, step->values[j]->text);
        }
    }
}
