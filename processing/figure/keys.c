/* What a page's legend says: a key for each layer and set of features, in the user's words. */
#include "base/error.h"
#include "figure/labels.h"
#include "figure/page-private.h"
#include "figure/plot.h"

static NadirLegendEntry *find_entry(const NadirPage *page, const char *name)
{
    for (guint i = 0; i < page->entries->len; i++) {
        NadirLegendEntry *entry = &g_array_index(page->entries, NadirLegendEntry, i);
        if (g_str_equal(entry->name, name))
            return entry;
    }
    return NULL;
}

static const char *keep_valid(const NadirPage *page, const char *text)
{
    return nadir_arena_keep(page->arena, g_utf8_make_valid(text, -1), g_free);
}

/* Lists an entry, and gives what the legend says for it, or NULL if it is left out. */
static const char *add_entry(NadirPage *page, const char *name, const char *text)
{
    const NadirLegendEntry entry = {.name = keep_valid(page, name), .text = keep_valid(page, text)};
    if (find_entry(page, entry.name) == NULL)
        g_array_append_val(page->entries, entry);
    const char *chosen = g_tree_lookup(page->options->legend_texts, entry.name);
    if (chosen == NULL)
        return entry.text;
    return *chosen != '\0' ? chosen : NULL;
}

/* The first heading that is not left out is the legend's title. */
static const char *add_heading(NadirPage *page, const char *name, const char *text)
{
    const char *heading = add_entry(page, name, text);
    if (heading == NULL || page->own_legend_title != NULL)
        return heading;
    find_entry(page, keep_valid(page, name))->is_title = TRUE;
    page->own_legend_title = heading;
    return page->options->legend_title != NULL ? page->options->legend_title : heading;
}

static void add_swatch(NadirPage *page, NadirKey *key, const char *name, const char *text,
                       guint32 rgb)
{
    const char *shown = add_entry(page, name, text);
    if (shown == NULL)
        return;
    key->swatches[key->swatch_count] = (NadirSwatch){.text = shown, .rgb = rgb};
    key->swatch_count++;
}

static void add_classes(NadirPage *page, NadirKey *key, const NadirLegend *legend)
{
    key->swatches = nadir_arena_alloc(page->arena, NadirSwatch, legend->count);
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        g_autofree char *title = nadir_class_title(legend, class);
        const gboolean has_name = class->name != NULL && *class->name != '\0';
        add_swatch(page, key, has_name ? class->name : title, title, class->rgb);
    }
}

static const char *describe_colours(const NadirPage *page, const NadirImage *image)
{
    g_autofree char *red = nadir_band_title(&image->bands[0]);
    g_autofree char *green = nadir_band_title(&image->bands[1]);
    g_autofree char *blue = nadir_band_title(&image->bands[2]);
    if (image->bands[0].role == NADIR_ROLE_RED && image->bands[1].role == NADIR_ROLE_GREEN &&
        image->bands[2].role == NADIR_ROLE_BLUE)
        return _("Natural colour");
    return nadir_arena_printf(page->arena, _("Red: %s. Green: %s. Blue: %s."), red, green, blue);
}

/* The result of `math` is known by its expression, unless the user has named it. A composite says
 * which it is. */
static char *describe_band(const NadirMapLayer *layer)
{
    const GPtrArray *steps = layer->frame->result->steps;
    NadirBand band = layer->imagery->bands[0];
    const gboolean is_unnamed = g_str_equal(band.name, "math");
    const char *composite = NULL;
    for (guint i = 0; i < steps->len; i++) {
        const NadirStep *step = steps->pdata[i];
        if (is_unnamed && g_str_equal(step->module->name, "math"))
            band.name = nadir_step_get(step, "expr")->text;
        if (g_str_equal(step->module->name, "composite") && nadir_step_get(step, "date") == NULL) {
            const int method = nadir_module_find_parameter(step->module, "method", NULL);
            const NadirChoice *choices = nadir_module_parameter(step->module, method)->choices;
            composite = _(choices[step->values[method]->choice].title);
        }
    }
    g_autofree char *heading = nadir_band_heading(&band);
    if (composite == NULL)
        return g_steal_pointer(&heading);
    return g_strdup_printf(_("%s, composite: %s"), heading, composite);
}

/* Puts the letters of the maps that a key is for before its heading. */
static const char *add_letters(const NadirPage *page, const NadirMapLayer *layer,
                               const char *heading)
{
    g_autoptr(GString) letters = g_string_new(NULL);
    for (int i = 0; page->map_count > 1 && i < page->map_count; i++)
        if (page->maps[i].subject == layer ||
            nadir_map_layers_are_alike(page->maps[i].subject, layer))
            g_string_append_printf(letters, "%s%c", letters->len > 0 ? ", " : "", 'a' + i);
    if (letters->len == 0)
        return heading;
    return nadir_arena_printf(page->arena, "(%s) %s", letters->str, heading);
}

/* Leaving out a heading leaves out its key. */
static void add_layer_key(NadirPage *page, const NadirMapLayer *layer)
{
    const char *name = layer->frame->layer->name;
    const gboolean has_heading = layer->legend == NULL || page->layers->len > 1;
    NadirKey key = {0};
    if (layer->legend != NULL) {
        key.heading = has_heading ? add_heading(page, name, name) : NULL;
    } else if (layer->imagery->band_count == 1) {
        g_autofree char *text = describe_band(layer);
        key.heading = add_heading(page, layer->imagery->bands->name, text);
        key.paint = &layer->paint;
    } else {
        key.heading = add_entry(page, name, describe_colours(page, layer->imagery));
        key.is_note = TRUE;
    }
    if (has_heading && key.heading == NULL)
        return;
    if (has_heading)
        key.heading = add_letters(page, layer, key.heading);
    if (layer->legend != NULL)
        add_classes(page, &key, layer->legend);
    g_array_append_val(page->keys, key);
}

static const NadirOutlines *outlines_at(const NadirPage *page, guint index)
{
    return &g_array_index(page->outlines, NadirOutlines, index);
}

static void add_choropleth_key(NadirPage *page, const NadirOutlines *outlines)
{
    const NadirChoropleth *choropleth = outlines->choropleth;
    NadirKey key = {
        .heading = add_heading(page, outlines->coloured_set->choropleth.column, choropleth->title),
        .swatches = nadir_arena_alloc(page->arena, NadirSwatch, choropleth->class_count + 1)};
    if (key.heading == NULL)
        return;
    for (int i = 0; i < choropleth->class_count; i++) {
        const NadirSwatch *class = &choropleth->classes[i];
        add_swatch(page, &key, class->text, class->text, class->rgb);
    }
    if (choropleth->has_gaps)
        add_swatch(page, &key, "no value", _("no value"), NADIR_NO_DATA_RGB);
    g_array_append_val(page->keys, key);
}

static gboolean shows_no_data(const NadirPage *page)
{
    for (int i = 0; i < page->map_count; i++) {
        const NadirMap *map = &page->maps[i];
        if (map->layers[0]->has_gaps || (map->subject->covers_gaps && map->subject->has_gaps))
            return TRUE;
    }
    return FALSE;
}

static void add_no_data_key(NadirPage *page)
{
    NadirKey key = {.swatches = nadir_arena_alloc(page->arena, NadirSwatch, 1)};
    add_swatch(page, &key, "no data", _("no data"), page->no_data_rgb);
    if (key.swatch_count > 0)
        g_array_append_val(page->keys, key);
}

static void add_outline_key(NadirPage *page, guint index)
{
    const char *name = outlines_at(page, index)->name;
    const NadirKey key = {
        .heading = add_entry(page, name, name), .is_outline = TRUE, .outline_index = index};
    if (key.heading != NULL)
        g_array_append_val(page->keys, key);
}

static void list_map_keys(NadirPage *page)
{
    for (guint i = 0; i < page->outlines->len; i++)
        if (outlines_at(page, i)->choropleth != NULL)
            add_choropleth_key(page, outlines_at(page, i));
    for (guint i = 0; i < page->layers->len; i++) {
        const NadirMapLayer *layer = page->layers->pdata[i];
        if (layer->has_key && layer->pixels != NULL)
            add_layer_key(page, layer);
    }
    if (shows_no_data(page))
        add_no_data_key(page);
    for (guint i = 0; i < page->outlines->len; i++)
        if (outlines_at(page, i)->choropleth == NULL)
            add_outline_key(page, i);
    if (page->own_legend_title == NULL && page->options->legend_title != NULL) {
        const NadirKey title = {.heading = page->options->legend_title};
        g_array_prepend_val(page->keys, title);
    }
}

/* A plot draws its own legend, from the curves that have names. */
static void name_curves(NadirPage *page)
{
    page->plot = nadir_plot_copy(page->arena, page->request->plot);
    NadirCurve *curves =
        nadir_arena_copy(page->arena, page->plot.curves, page->plot.curve_count * sizeof *curves);
    for (int i = 0; i < page->plot.curve_count; i++) {
        if (curves[i].name != NULL && !page->plot.is_histogram)
            curves[i].name = add_entry(page, curves[i].name, curves[i].name);
        if (page->options->hides_legend)
            curves[i].name = NULL;
    }
    page->plot.curves = curves;
}

static gboolean check_entry(const NadirPage *page, const char *name, GError **error)
{
    if (find_entry(page, keep_valid(page, name)) != NULL)
        return TRUE;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < page->entries->len; i++)
        g_string_append_printf(names, "%s“%s”", i > 0 ? ", " : "",
                               g_array_index(page->entries, NadirLegendEntry, i).name);
    if (names->len == 0)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The legend has no entries."));
    return nadir_fail(error, NADIR_ERROR_USAGE, _("The legend has no entry “%s”. It has %s."), name,
                      names->str);
}

gboolean nadir_page_list_keys(NadirPage *page, GError **error)
{
    if (page->request->plot != NULL)
        name_curves(page);
    else
        list_map_keys(page);
    if (page->options->hides_legend)
        g_array_set_size(page->keys, 0);
    for (const char *const *name = page->request->required_entries; name != NULL && *name != NULL;
         name++)
        if (!check_entry(page, *name, error))
            return FALSE;
    return TRUE;
}
