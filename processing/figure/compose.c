/* Which layers and polygons are on which map of a page. */
#include "base/error.h"
#include "figure/page-private.h"

enum {
    MAX_LABELS = 12,
    MAX_LAYERS_PER_MAP = 32,
};

static int follow_swipe(const NadirProject *project, const NadirDisplayOptions *options,
                        guint layers[NADIR_MAX_MAPS])
{
    const guint left = options->swipe_layers[0];
    const guint right = options->swipe_layers[1];
    if (!options->swipes || left == right || nadir_project_layer(project, left) == NULL ||
        nadir_project_layer(project, right) == NULL)
        return 0;
    layers[0] = left;
    layers[1] = right;
    if (project->selected == left || project->selected == right)
        return 2;
    layers[2] = project->selected;
    return 3;
}

int nadir_page_list_panels(const NadirProject *project, const NadirViewState *view_state,
                           guint layers[NADIR_MAX_MAPS])
{
    const NadirFigureOptions *options = &project->figures[NADIR_FIGURE_MAP];
    if (!options->has_panels && view_state != NULL)
        return follow_swipe(project, &view_state->options, layers);
    int count = 0;
    for (int i = 0; i < options->panel_count; i++) {
        if (nadir_project_layer(project, options->panels[i]) != NULL) {
            layers[count] = options->panels[i];
            count++;
        }
    }
    return count;
}

static NadirMapLayer *find_or_add_layer(NadirPage *page, guint id, NadirRun *run, GError **error)
{
    for (guint i = 0; i < page->layers->len; i++)
        if (((NadirMapLayer *)page->layers->pdata[i])->frame->layer->id == id)
            return page->layers->pdata[i];
    NadirMapLayer *layer = nadir_map_layer_new(page, id, run, error);
    if (layer != NULL)
        g_ptr_array_add(page->layers, layer);
    else if (page->request->project->layers->len > 1)
        g_prefix_error(error, _("Layer “%s”: "),
                       nadir_project_layer(page->request->project, id)->name);
    return layer;
}

static NadirMap *add_map(NadirPage *page, const NadirMapLayer *subject)
{
    NadirMap *map = &page->maps[page->map_count];
    page->map_count++;
    *map = (NadirMap){.layers = nadir_arena_alloc(page->arena, NadirMapLayer *, MAX_LAYERS_PER_MAP),
                      .layer_count = 0,
                      .subject = subject};
    return map;
}

static void push_layer(NadirMap *map, NadirMapLayer *layer)
{
    map->layers[map->layer_count] = layer;
    map->layer_count++;
}

static gboolean has_background(const NadirMapLayer *layer)
{
    const NadirLegend *legend = layer->imagery == NULL ? nadir_image_legend(layer->classes) : NULL;
    for (int i = 0; legend != NULL && i < legend->count; i++)
        if (legend->classes[i].is_background)
            return TRUE;
    return FALSE;
}

/* As on the canvas. The selected layer has a key, and so have those over it. */
static gboolean stack_layers(NadirPage *page, const NadirMapLayer *selected, NadirRun *run,
                             GError **error)
{
    const NadirProject *project = page->request->project;
    NadirMap *map = add_map(page, selected);
    gboolean has_key = FALSE;
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirLayer *project_layer = nadir_project_layer_at(project, i);
        if (!project_layer->is_visible && project_layer->id != project->selected)
            continue;
        if (map->layer_count == MAX_LAYERS_PER_MAP)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("A map shows at most %d layers. Hide some."), MAX_LAYERS_PER_MAP);
        NadirMapLayer *layer = find_or_add_layer(page, project_layer->id, run, error);
        if (layer == NULL)
            return FALSE;
        push_layer(map, layer);
        layer->covers_gaps = layer == selected && map->layer_count > 1 && has_background(layer);
        if (layer == selected)
            has_key = TRUE;
        layer->has_key = has_key;
    }
    return TRUE;
}

/* The first layer before `index` that has a key and shows the same bands, or NULL. */
static NadirMapLayer *find_first_alike(const NadirPage *page, guint index)
{
    for (guint i = 0; i < index; i++) {
        NadirMapLayer *other = page->layers->pdata[i];
        if (other->has_key && nadir_map_layers_are_alike(other, page->layers->pdata[index]))
            return other;
    }
    return NULL;
}

static void widen_stretch(NadirStretch *stretch, const NadirStretch *other)
{
    for (int channel = 0; channel < 3; channel++) {
        stretch->low[channel] = fminf(stretch->low[channel], other->low[channel]);
        stretch->high[channel] = fmaxf(stretch->high[channel], other->high[channel]);
    }
}

/* Layers that are alike take the colours and the key of the first of them. For single bands, its
 * range grows to cover them all. */
static void share_scales(NadirPage *page)
{
    for (guint i = 0; i < page->layers->len; i++) {
        const NadirMapLayer *layer = page->layers->pdata[i];
        NadirMapLayer *first = find_first_alike(page, i);
        if (first != NULL && layer->imagery->band_count == 1)
            widen_stretch(&first->paint.stretch, &layer->paint.stretch);
    }
    for (guint i = 0; i < page->layers->len; i++) {
        NadirMapLayer *layer = page->layers->pdata[i];
        const NadirMapLayer *first = find_first_alike(page, i);
        if (first != NULL) {
            layer->paint = first->paint;
            layer->has_key = FALSE;
        }
    }
}

/* Classes with a background, such as change, lie over the colour picture before them. */
static gboolean place_side_by_side(NadirPage *page, const guint *panels, int count, NadirRun *run,
                                   GError **error)
{
    NadirMapLayer *picture = NULL;
    for (int i = 0; i < count; i++) {
        NadirMapLayer *layer = find_or_add_layer(page, panels[i], run, error);
        if (layer == NULL)
            return FALSE;
        NadirMap *map = add_map(page, layer);
        layer->covers_gaps = picture != NULL && has_background(layer);
        if (layer->covers_gaps)
            push_layer(map, picture);
        push_layer(map, layer);
        layer->has_key = TRUE;
        if (layer->classes == NULL && layer->imagery->band_count == 3)
            picture = layer;
    }
    share_scales(page);
    return TRUE;
}

/* `set` is NULL for the features of a file. */
static void add_outlines(NadirPage *page, const char *name, NadirFeatures *features,
                         const NadirFeatureSet *set)
{
    for (guint i = 0; i < page->outlines->len; i++)
        if (g_array_index(page->outlines, NadirOutlines, i).features == features)
            return;
    const NadirShapes *shapes = nadir_features_place(features, page->arena, page->grid, NULL);
    if (shapes == NULL)
        return;
    const int label =
        set != NULL ? nadir_feature_set_name_field(set) : nadir_features_name_field(features);
    const gboolean is_coloured = set != NULL && set->choropleth.column != NULL;
    const NadirOutlines outlines = {.name = name,
                                    .features = features,
                                    .shapes = shapes,
                                    .label = shapes->count <= MAX_LABELS ? label : -1,
                                    .coloured_set = is_coloured ? set : NULL};
    g_array_append_val(page->outlines, outlines);
}

/* The project's visible sets, and the files that the selected layer's steps clip to or measure. */
static void list_outlines(NadirPage *page, const NadirFrame *selected)
{
    const NadirProject *project = page->request->project;
    for (guint i = 0; i < project->sets->len; i++) {
        const NadirFeatureSet *set = nadir_project_set_at(project, i);
        if (set->is_visible)
            add_outlines(page, set->name, set->features, set);
    }
    for (guint i = 0; i < selected->result->steps->len; i++) {
        const NadirStep *step = selected->result->steps->pdata[i];
        if (step->module->effect == NADIR_EFFECT_CLASSIFIES)
            continue;
        for (int j = 0; j < step->value_count; j++) {
            const NadirValue *value = step->values[j];
            if (value != NULL && value->features != NULL)
                add_outlines(page, nadir_path_title(page->arena, value->text), value->features,
                             NULL);
        }
    }
}

static void drop_unseen_outlines(NadirPage *page)
{
    for (guint i = page->outlines->len; i-- > 0;) {
        const NadirRect bounds = g_array_index(page->outlines, NadirOutlines, i).shapes->bounds;
        if (page->options->hides_features ||
            nadir_rect_is_empty(nadir_rect_intersect(bounds, page->area)))
            g_array_remove_index(page->outlines, i);
    }
}

static gboolean colour_outlines(NadirPage *page, NadirRun *run, GError **error)
{
    for (guint i = 0; i < page->outlines->len; i++) {
        NadirOutlines *outlines = &g_array_index(page->outlines, NadirOutlines, i);
        if (outlines->coloured_set == NULL)
            continue;
        outlines->choropleth = nadir_choropleth_new(page->arena, page->request->project,
                                                    outlines->coloured_set, run, error);
        if (outlines->choropleth == NULL) {
            g_prefix_error(error, _("Layer “%s”: "), outlines->name);
            return FALSE;
        }
        nadir_notes_add_all(page->notes, outlines->choropleth->notes);
    }
    return TRUE;
}

/* A second colour map would compete with a choropleth's. No data is then white. */
static void fade_under_choropleths(NadirPage *page)
{
    const int darkest = 120;
    const int lightest = 232;
    gboolean has_choropleth = FALSE;
    for (guint i = 0; i < page->outlines->len; i++)
        has_choropleth |= g_array_index(page->outlines, NadirOutlines, i).choropleth != NULL;
    if (!has_choropleth || page->options->keeps_colours)
        return;
    for (guint i = 0; i < page->layers->len; i++) {
        NadirMapLayer *layer = page->layers->pdata[i];
        if (layer->imagery == NULL || layer->imagery->band_count != 1)
            continue;
        page->no_data_rgb = 0xffffff;
        for (int entry = 0; entry < NADIR_PALETTE_SIZE; entry++)
            memset(layer->paint.palette.rgba[entry],
                   darkest + (lightest - darkest) * entry / (NADIR_PALETTE_SIZE - 1), 3);
    }
}

static gboolean compose_maps(NadirPage *page, NadirRun *run, GError **error)
{
    const NadirPageRequest *request = page->request;
    const NadirMapLayer *selected = find_or_add_layer(page, request->project->selected, run, error);
    if (selected == NULL)
        return FALSE;
    page->grid = &selected->frame->result->output->grid;
    list_outlines(page, selected->frame);
    if (!nadir_page_find_area(page, error))
        return FALSE;
    drop_unseen_outlines(page);
    if (!colour_outlines(page, run, error))
        return FALSE;
    guint panels[NADIR_MAX_MAPS];
    const int panel_count = nadir_page_list_panels(request->project, request->view_state, panels);
    if (panel_count > 0) {
        g_ptr_array_set_size(page->layers, 0);
        if (!place_side_by_side(page, panels, panel_count, run, error))
            return FALSE;
    } else if (!stack_layers(page, selected, run, error)) {
        return FALSE;
    }
    fade_under_choropleths(page);
    nadir_page_lay_out(page);
    for (guint i = 0; i < page->layers->len; i++)
        if (!nadir_map_layer_paint(page->layers->pdata[i], page, run, error))
            return FALSE;
    for (int i = 0; i < page->map_count; i++)
        if (page->maps[i].subject->pixels == NULL)
            return nadir_fail(error, NADIR_ERROR_SCENE, _("The layer “%s” lies outside the map."),
                              page->maps[i].subject->frame->layer->name);
    return TRUE;
}

static GArray *new_array(NadirArena *arena, guint element_size)
{
    return nadir_arena_keep(arena, g_array_new(FALSE, FALSE, element_size),
                            (GDestroyNotify)g_array_unref);
}

const NadirPage *nadir_page_compose(NadirArena *arena, const NadirPageRequest *request,
                                    NadirRun *run, GError **error)
{
    const NadirFigureKind kind = request->plot != NULL ? NADIR_FIGURE_PLOT : NADIR_FIGURE_MAP;
    const NadirFigureOptions *options = &request->project->figures[kind];
    NadirPageRequest *own_request = nadir_arena_copy(arena, request, sizeof *request);
    if (own_request->dpi == 0)
        own_request->dpi = options->dpi;
    NadirPage *page = nadir_arena_alloc(arena, NadirPage, 1);
    *page = (NadirPage){
        .arena = arena,
        .request = own_request,
        .options = options,
        .notes = nadir_arena_string_list(arena),
        .no_data_rgb = NADIR_NO_DATA_RGB,
        .width = options->width_mm * NADIR_POINTS_PER_MM,
        .layers = nadir_arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .outlines = new_array(arena, sizeof(NadirOutlines)),
        .keys = new_array(arena, sizeof(NadirKey)),
        .entries = new_array(arena, sizeof(NadirLegendEntry))};
    if (kind == NADIR_FIGURE_MAP && !compose_maps(page, run, error))
        return NULL;
    if (!nadir_page_list_keys(page, error) || !nadir_page_fit(page, error))
        return NULL;
    return page;
}

const GPtrArray *nadir_page_notes(const NadirPage *page)
{
    return page->notes;
}

const GArray *nadir_page_legend_entries(const NadirPage *page)
{
    return page->entries;
}

NadirBox nadir_page_extent(const NadirPage *page)
{
    return nadir_extent_of_area(page->grid, page->area);
}

double nadir_page_height_mm(const NadirPage *page)
{
    return page->height / NADIR_POINTS_PER_MM;
}
