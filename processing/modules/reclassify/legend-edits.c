#include "modules/reclassify/legend-edits.h"

#include "methods/classes/class-list.h"

static void begin_pair(GString *list, int code)
{
    g_string_append_printf(list, "%s%d=", list->len > 0 ? "," : "", code);
}

/* The pairs of a parameter, apart from those for `code`, and then the beginning of one for it. As
 * the last, it overrides any pair that has the class by name. */
static GString *replace_pair(const NadirStep *step, const char *parameter, int code)
{
    GString *list = g_string_new(NULL);
    const NadirValue *value = nadir_step_get(step, parameter);
    const GArray *items = value != NULL ? value->contents : NULL;
    for (guint i = 0; items != NULL && i < items->len; i++) {
        const NadirClassItem *item = &g_array_index(items, NadirClassItem, i);
        int own_code;
        if (nadir_class_word_is_code(item->key, &own_code) && own_code == code)
            continue;
        if (list->len > 0)
            g_string_append_c(list, ',');
        nadir_class_list_append_word(list, item->key);
        g_string_append_c(list, '=');
        nadir_class_list_append_word(list, item->value);
    }
    begin_pair(list, code);
    return list;
}

gboolean nadir_reclassify_rename(NadirStep *step, int code, const char *name, GError **error)
{
    g_autoptr(GString) list = replace_pair(step, "names", code);
    nadir_class_list_append_name(list, name);
    return nadir_step_set(step, "names", list->str, error);
}

gboolean nadir_reclassify_recolour(NadirStep *step, int code, guint32 rgb, GError **error)
{
    g_autoptr(GString) list = replace_pair(step, "colours", code);
    g_string_append_printf(list, "#%06x", rgb & 0xffffff);
    return nadir_step_set(step, "colours", list->str, error);
}

/* Appends a class by its name if no other in `naming` has that, and else by its code. */
static void append_class(GString *list, const NadirLegend *naming, int code)
{
    const NadirClass *class = nadir_legend_find(naming, code);
    const char *name = class != NULL ? class->name : NULL;
    int namesakes = 0;
    for (int i = 0; i < naming->count; i++)
        namesakes += g_strcmp0(naming->classes[i].name, name) == 0;
    if (name != NULL && *name != '\0' && namesakes == 1)
        nadir_class_list_append_name(list, name);
    else
        g_string_append_printf(list, "%d", code);
}

static void begin_pair_of(GString *list, const NadirLegend *naming, int code)
{
    if (list->len > 0)
        g_string_append_c(list, ',');
    append_class(list, naming, code);
    g_string_append_c(list, '=');
}

static const NadirLegend *naming_of(const NadirLegend *legend, gboolean uses_names)
{
    static const NadirLegend no_names = {0};
    return uses_names ? legend : &no_names;
}

static gboolean set_list(NadirStep *step, const char *parameter, const GString *list,
                         GError **error)
{
    return nadir_step_set(step, parameter, list->len > 0 ? list->str : NULL, error);
}

static gboolean write_codes(NadirStep *step, const NadirLegend *input, const int *new_codes,
                            gboolean uses_names, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < input->count; i++) {
        if (new_codes[i] == input->classes[i].code)
            continue;
        begin_pair_of(list, naming_of(input, uses_names), input->classes[i].code);
        if (new_codes[i] == NADIR_CODE_NODATA)
            g_string_append(list, "nodata");
        else
            append_class(list, naming_of(input, uses_names), new_codes[i]);
    }
    return set_list(step, "codes", list, error);
}

/* Gives the step, whose output is `plain`, the names and colours of `wanted`. */
static gboolean restore_legend(NadirStep *step, const NadirLegend *plain, const NadirLegend *wanted,
                               gboolean uses_names, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) colours = g_string_new(NULL);
    for (int i = 0; i < plain->count; i++) {
        const NadirClass *class = &plain->classes[i];
        const NadirClass *model = nadir_legend_find(wanted, class->code);
        if (model == NULL)
            continue;
        if (g_strcmp0(class->name, model->name) != 0) {
            begin_pair_of(names, naming_of(plain, uses_names), class->code);
            nadir_class_list_append_name(names, model->name != NULL ? model->name : "");
        }
        if (class->rgb != model->rgb || class->is_background != model->is_background) {
            begin_pair_of(colours, naming_of(wanted, uses_names), class->code);
            g_string_append_printf(colours, "#%06x", model->rgb);
        }
    }
    return set_list(step, "names", names, error) && set_list(step, "colours", colours, error);
}

/* Writes all three parameters anew, with the pixels of `code` given to `into`. */
static gboolean rewrite(NadirStep *step, const NadirLegend *input, int code, int into,
                        gboolean uses_names, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    GPtrArray *notes = nadir_arena_string_list(arena);
    const NadirReclassification *wanted =
        nadir_reclassification_new(arena, step, input, notes, error);
    if (wanted == NULL)
        return FALSE;
    for (int i = 0; i < input->count; i++)
        if (wanted->new_codes[i] == code)
            wanted->new_codes[i] = into;

    g_autoptr(NadirStep) rewritten = nadir_step_new(step->module);
    if (!write_codes(rewritten, input, wanted->new_codes, uses_names, error))
        return FALSE;
    const NadirReclassification *plain =
        nadir_reclassification_new(arena, rewritten, input, notes, error);
    if (plain == NULL ||
        !restore_legend(rewritten, &plain->legend, &wanted->legend, uses_names, error))
        return FALSE;
    for (int i = 0; i < rewritten->value_count; i++)
        nadir_step_set_value(step, i, rewritten->values[i]);
    return TRUE;
}

/* It writes codes, since the merge can undo what a name stood for. */
gboolean nadir_reclassify_merge(NadirStep *step, const NadirLegend *input, int code, int into,
                                GError **error)
{
    return rewrite(step, input, code, into, FALSE, error);
}

gboolean nadir_reclassify_use_names(NadirStep *step, const NadirLegend *input, GError **error)
{
    return rewrite(step, input, NADIR_CODE_NODATA, NADIR_CODE_NODATA, TRUE, error);
}

static gboolean is_name(NadirClassWord word, const char *name)
{
    int code;
    return !nadir_class_word_is_code(word, &code) && !nadir_class_word_is_nodata(word) &&
           g_str_equal(word.text, name);
}

static void append_renamed(GString *list, NadirClassWord word, const char *name,
                           const char *new_name)
{
    if (is_name(word, name))
        nadir_class_list_append_name(list, new_name);
    else
        nadir_class_list_append_word(list, word);
}

static const GArray *pairs_of(const NadirStep *step, const char *parameter)
{
    static const GArray none = {0};
    const NadirValue *value = nadir_step_get(step, parameter);
    return value != NULL ? value->contents : &none;
}

/* Without a `new_name`, the pairs with that class are dropped. */
static void rename_in_pairs(NadirStep *step, const char *parameter, const char *name,
                            const char *new_name)
{
    const gboolean values_are_classes = g_str_equal(parameter, "codes");
    const GArray *items = pairs_of(step, parameter);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < items->len; i++) {
        const NadirClassItem *item = &g_array_index(items, NadirClassItem, i);
        const gboolean is_target = values_are_classes && is_name(item->value, name);
        if (new_name == NULL && (is_target || is_name(item->key, name)))
            continue;
        if (list->len > 0)
            g_string_append_c(list, ',');
        append_renamed(list, item->key, name, new_name);
        g_string_append_c(list, '=');
        if (is_target)
            nadir_class_list_append_name(list, new_name);
        else
            nadir_class_list_append_word(list, item->value);
    }
    set_list(step, parameter, list, NULL);
}

void nadir_reclassify_follow_input_class(NadirStep *step, const char *name, const char *new_name)
{
    /* Colours go by the names of the output. */
    const char *output_name = NULL;
    const GArray *names = pairs_of(step, "names");
    for (guint i = 0; i < names->len; i++) {
        const NadirClassItem *item = &g_array_index(names, NadirClassItem, i);
        if (is_name(item->key, name))
            output_name = item->value.text;
    }
    if (output_name == NULL)
        rename_in_pairs(step, "colours", name, new_name);
    else if (new_name == NULL)
        rename_in_pairs(step, "colours", output_name, NULL);
    rename_in_pairs(step, "names", name, new_name);
    rename_in_pairs(step, "codes", name, new_name);
}
