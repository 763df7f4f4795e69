#include "ui/presets/spectral-presets.h"

#include "base/number.h"
#include "methods/spectra/references.h"

static const double minerals_from_nm = 2000, minerals_to_nm = 2400;

enum {
    MIN_MINERAL_BANDS = 20, /* good ones between those wavelengths */
    LARGE_LIBRARY_SPECTRA = 100,
};

static void set_shared(NadirLayer *layer, NadirStep *step, const char *parameter, const char *text)
{
    nadir_step_set(step, parameter, text != NULL && *text != '\0' ? text : NULL, NULL);
    nadir_layer_share_value(layer, step,
                            nadir_module_find_parameter(step->module, parameter, NULL));
}

static gboolean shows_minerals(const NadirImage *image)
{
    if (image == NULL)
        return FALSE;
    int count = 0;
    for (int i = 0; i < image->band_count; i++) {
        const NadirBand *band = &image->bands[i];
        if (!band->is_bad && band->wavelength_nm >= minerals_from_nm &&
            band->wavelength_nm <= minerals_to_nm)
            count++;
    }
    return count >= MIN_MINERAL_BANDS;
}

NadirValue *nadir_preset_load_library(const char *path, GError **error)
{
    const NadirModule *module = nadir_module_find(nadir_views[NADIR_VIEW_TARGETS].module, NULL);
    return nadir_value_parse(
        nadir_module_parameter(module, nadir_module_find_parameter(module, "library", NULL)), path,
        error);
}

void nadir_preset_use_library(NadirLayer *layer, NadirValue *library)
{
    NadirStep *step = layer->view_steps->pdata[NADIR_VIEW_TARGETS];
    nadir_step_set_value(step, nadir_module_find_parameter(step->module, "library", NULL), library);
    nadir_layer_share_value(layer, step,
                            nadir_module_find_parameter(step->module, "library", NULL));
    layer->view = NADIR_VIEW_TARGETS;
    if (nadir_value_library(library)->count < LARGE_LIBRARY_SPECTRA ||
        !shows_minerals(nadir_layer_scene(layer)->image) || nadir_step_get(step, "range") != NULL)
        return;
    set_shared(layer, step, "match", "features");
    nadir_preset_set_range(layer, minerals_from_nm, minerals_to_nm);
}

const NadirValue *nadir_preset_library_of(const NadirStep *step)
{
    return nadir_step_get(step, "library");
}

void nadir_preset_detect(NadirLayer *layer, int x, int y)
{
    g_autofree char *text = g_strdup_printf("%d,%d", x, y);
    guint count = layer->steps->len;
    NadirStep *step = nadir_layer_switch_on(layer, "detect");
    /* The other methods whiten the scene, and then a single pixel resembles only itself. */
    if (layer->steps->len > count)
        nadir_step_set(step, "method", "sam", NULL);
    nadir_step_set(step, "target", NULL, NULL);
    nadir_step_set(step, "pixel", text, NULL);
}

static gboolean has_key(const char *item, const char *key)
{
    if (!g_str_has_prefix(item, key))
        return FALSE;
    char next = item[strlen(key)];
    return next == '\0' || next == '=';
}

/* Takes out the items that are `old`, or that begin with it and =. Puts in `new` unless it is NULL.
 * Returns whether any was taken out. */
static gboolean replace_item(NadirLayer *layer, NadirStep *step, const char *parameter,
                             const char *old, const char *new)
{
    const NadirValue *value = nadir_step_get(step, parameter);
    g_auto(GStrv) items = g_strsplit(value != NULL ? value->text : "", "|", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean was_there = FALSE;
    for (char **item = items; *item != NULL; item++) {
        g_strstrip(*item);
        if (has_key(*item, old))
            was_there = TRUE;
        else
            g_string_append_printf(text, "%s%s", text->len > 0 ? "|" : "", *item);
    }
    g_autofree char *plain = new != NULL ? g_strdelimit(g_strdup(new), "|", '/') : NULL;
    if (plain != NULL)
        g_string_append_printf(text, "%s%s", text->len > 0 ? "|" : "", plain);
    set_shared(layer, step, parameter, text->str);
    return was_there;
}

void nadir_preset_name_material(NadirLayer *layer, NadirStep *step, const char *handle,
                                const char *name)
{
    g_autofree char *item = *name != '\0' ? g_strconcat(handle, "=", name, NULL) : NULL;
    replace_item(layer, step, "names", handle, item);
}

void nadir_preset_add_material(NadirLayer *layer, NadirStep *step, const char *handle)
{
    replace_item(layer, step, "add", handle, handle);
}

void nadir_preset_drop_material(NadirLayer *layer, NadirStep *step, const char *handle)
{
    if (!replace_item(layer, step, "add", handle, NULL))
        replace_item(layer, step, "without", handle, handle);
}

void nadir_preset_unmix_targets(NadirLayer *layer)
{
    const NadirStep *targets = layer->view_steps->pdata[NADIR_VIEW_TARGETS];
    nadir_step_set(nadir_layer_switch_on(layer, "unmix"), "endmembers", NULL, NULL);
    for (int i = 0; i < targets->value_count; i++)
        nadir_layer_share_value(layer, targets, i);
}

/* Returns the last enabled spectral step that has the parameter. It returns the Targets view
 * instead if that is on screen, or if there is no such step. */
static NadirStep *find_step_with(const NadirLayer *layer, const char *parameter)
{
    for (guint i = layer->steps->len; layer->view != NADIR_VIEW_TARGETS && i-- > 0;) {
        NadirStep *step = layer->steps->pdata[i];
        if (step->enabled && nadir_module_find_parameter(step->module, parameter, NULL) >= 0 &&
            nadir_module_find_parameter(step->module, "exclude", NULL) >= 0)
            return step;
    }
    return layer->view_steps->pdata[NADIR_VIEW_TARGETS];
}

gboolean nadir_preset_get_range(const NadirLayer *layer, double nm[2])
{
    const NadirValue *range = nadir_step_get(find_step_with(layer, "range"), "range");
    if (range == NULL)
        return FALSE;
    nm[0] = MIN(range->numbers[0], range->numbers[1]);
    nm[1] = MAX(range->numbers[0], range->numbers[1]);
    return TRUE;
}

void nadir_preset_set_range(NadirLayer *layer, double from_nm, double to_nm)
{
    g_autofree char *text = g_strdup_printf("%.0f,%.0f", fmax(from_nm, 0), fmax(to_nm, 0));
    set_shared(layer, find_step_with(layer, "range"), "range", text);
}

void nadir_preset_exclude_bands(NadirLayer *layer, int first, int last)
{
    NadirStep *step = find_step_with(layer, "exclude");
    const NadirValue *old = nadir_step_get(step, "exclude");
    g_autofree char *text = g_strdup_printf("%s%s%d-%d", old != NULL ? old->text : "",
                                            old != NULL ? "," : "", first, last);
    set_shared(layer, step, "exclude", text);
}
