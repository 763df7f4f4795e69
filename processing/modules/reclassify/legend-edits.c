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

static char *write_codes(const NadirLegend *input, const int *new_codes, int code, int into)
{
    GString *list = g_string_new(NULL);
    for (int i = 0; i < input->count; i++) {
        const int target = new_codes[i] == code ? into : new_codes[i];
        if (target == input->classes[i].code)
            continue;
        begin_pair(list, input->classes[i].code);
        if (target == NADIR_CODE_NODATA)
            g_string_append(list, "nodata");
        else
            g_string_append_printf(list, "%d", target);
    }
    return g_string_free(list, FALSE);
}

/* Gives the step, whose output is `plain`, the names and colours of `wanted`. */
static gboolean restore_legend(NadirStep *step, const NadirLegend *plain, const NadirLegend *wanted,
                               GError **error)
{
    for (int i = 0; i < plain->count; i++) {
        const NadirClass *class = &plain->classes[i];
        const NadirClass *model = nadir_legend_find(wanted, class->code);
        if (model == NULL)
            continue;
        const char *name = model->name != NULL ? model->name : "";
        if (g_strcmp0(class->name, model->name) != 0 &&
            !nadir_reclassify_rename(step, class->code, name, error))
            return FALSE;
        if (class->rgb != model->rgb &&
            !nadir_reclassify_recolour(step, class->code, model->rgb, error))
            return FALSE;
    }
    return TRUE;
}

/* All three parameters are written anew by code, since the merge can undo what a name stood for. */
gboolean nadir_reclassify_merge(NadirStep *step, const NadirLegend *input, int code, int into,
                                GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    GPtrArray *notes = nadir_arena_string_list(arena);
    const NadirReclassification *before =
        nadir_reclassification_new(arena, step, input, notes, error);
    if (before == NULL)
        return FALSE;

    g_autoptr(NadirStep) merged = nadir_step_new(step->module);
    g_autofree char *codes = write_codes(input, before->new_codes, code, into);
    if (!nadir_step_set(merged, "codes", codes, error))
        return FALSE;
    const NadirReclassification *plain =
        nadir_reclassification_new(arena, merged, input, notes, error);
    if (plain == NULL || !restore_legend(merged, &plain->legend, &before->legend, error))
        return FALSE;
    for (int i = 0; i < merged->value_count; i++)
        nadir_step_set_value(step, i, merged->values[i]);
    return TRUE;
}
