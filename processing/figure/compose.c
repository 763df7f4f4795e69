/* Which layers and polygons are on which map of a page. */
#include "base/error.h"
#include "figure/page-private.h"

enum {
    MOST_LABELS = 12,
    MOST_STACKED = 32, /* layers on one map */
};

void nadir_page_follow_swipe(NadirPageRequest *request)
{
    const NadirProject *project = request->project;
    const NadirDisplayOptions *options =
        request->view_state != NULL ? &request->view_state->options : NULL;
    if (options == NULL || !options->swipes || options->halves[0] == options->halves[1] ||
        nadir_project_layer(project, options->halves[0]) == NULL ||
        nadir_project_layer(project, options->halves[1]) == NULL)
        return;
    request->layer_count = 0;
    request->layers[request->layer_count++] = options->halves[0];
    request->layers[request->layer_count++] = options->halves[1];
    if (project->selected != options->halves[0] && project->selected != options->halves[1])
        request->layers[request->layer_count++] = project->selected;
}

static NadirMapLayer *find_layer(NadirPage *page, guint id, NadirRun *run, GError **error)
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
    NadirMap *map = &page->maps[page->map_count++];
    *map = (NadirMap){nadir_arena_alloc(page->arena, NadirMapLayer *, MOST_STACKED), 0, subject};
    return map;
}

static gboolean has_background(const NadirMapLayer *layer)
{
    const NadirLegend *legend = layer->imagery == NULL ? nadir_image_legend(layer->classes) : NULL;
    gboolean has_one = FALSE;
    for (int i = 0; legend != NULL && i < legend->count; i++)
        has_one |= legend->classes[i].is_background;
    return has_one;
}

/* As on the canvas. The selected layer has a key, and so have those over it. */
static gboolean stack_layers(NadirPage *page, const NadirMapLayer *selected, NadirRun *run,
                             GError **error)
{
    const NadirProject *project = page->request->project;
    NadirMap *map = add_map(page, selected);
    gboolean has_key = FALSE;
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirLayer *own = nadir_project_layer_at(project, i);
        if (!own->is_visible && own->id != project->selected)
            continue;
        if (map->layer_count == MOST_STACKED)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("A map shows at most %d layers. Hide some."), MOST_STACKED);
        NadirMapLayer *layer = map->layers[map->layer_count++] =
            find_layer(page, own->id, run, error);
        if (layer == NULL)
            return FALSE;
        layer->covers_gaps = layer == selected && map->layer_count > 1 && has_background(layer);
        layer->has_key = has_key = has_key || layer == selected;
    }
    return TRUE;
}

/* The first of those that are alike gives the colours, over the range of them all. */
static void share_scales(NadirPage *page)
{
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < page->layers->len; i++) {
            NadirMapLayer *layer = page->layers->pdata[i], *first = NULL;
            for (guint j = i; j-- > 0;) {
                NadirMapLayer *other = page->layers->pdata[j];
                first = other->has_key && nadir_map_layers_are_alike(other, layer) ? other : first;
            }
            if (first == NULL || (round == 0 && layer->imagery->band_count > 1))
                continue;
            NadirStretch *stretch = &first->paint.stretch;
            for (int channel = 0; round == 0 && channel < 3; channel++) {
                stretch->low[channel] =
                    fminf(stretch->low[channel], layer->paint.stretch.low[channel]);
                stretch->high[channel] =
                    fmaxf(stretch->high[channel], layer->paint.stretch.high[channel]);
            }
            layer->paint = first->paint;
            layer->has_key = FALSE;
        }
    }
}

/* Classes with a background, such as change, lie over the colour picture before them. */
static gboolean spread_layers(NadirPage *page, NadirRun *run, GError **error)
{
    NadirMapLayer *picture = NULL;
    for (int i = 0; i < page->request->layer_count; i++) {
        NadirMapLayer *layer = find_layer(page, page->request->layers[i], run, error);
        if (layer == NULL)
            return FALSE;
        NadirMap *map = add_map(page, layer);
        layer->covers_gaps = picture != NULL && has_background(layer);
        if (layer->covers_gaps)
            map->layers[map->layer_count++] = picture;
        map->layers[map->layer_count++] = layer;
        layer->has_key = TRUE;
        picture = layer->classes == NULL && layer->imagery->band_count == 3 ? layer : picture;
    }
    share_scales(page);
    return TRUE;
}

static void add_outlines(NadirPage *page, const char *name, NadirFeatures *features, int label)
{
    for (guint i = 0; i < page->outlines->len; i++)
        if (g_array_index(page->outlines, NadirOutlines, i).features == features)
            return;
    const NadirShapes *shapes = nadir_features_place(features, page->arena, page->grid, NULL);
    if (shapes == NULL || nadir_rect_is_empty(nadir_rect_intersect(shapes->bounds, page->area)))
        return;
    const NadirOutlines outlines = {name, features, shapes,
                                    shapes->count <= MOST_LABELS ? label : -1};
    g_array_append_val(page->outlines, outlines);
}

/* The project's visible sets, and the files that the selected layer's steps clip to or measure. */
static void list_outlines(NadirPage *page, const NadirFrame *selected)
{
    const NadirProject *project = page->request->project;
    for (guint i = 0; i < project->sets->len; i++) {
        const NadirFeatureSet *set = nadir_project_set_at(project, i);
        if (set->is_visible)
            add_outlines(page, set->name, set->features, nadir_feature_set_name_field(set));
    }
    for (guint i = 0; i < selected->result->steps->len; i++) {
        const NadirStep *step = selected->result->steps->pdata[i];
        for (int j = 0; step->module->effect != NADIR_EFFECT_CLASSIFIES && j < step->value_count;
             j++) {
            const NadirValue *value = step->values[j];
            if (value != NULL && value->features != NULL)
                add_outlines(page, nadir_path_title(page->arena, value->text), value->features,
                             nadir_features_name_field(value->features));
        }
    }
}

static gboolean compose_maps(NadirPage *page, NadirRun *run, GError **error)
{
    const NadirPageRequest *request = page->request;
    const NadirMapLayer *selected = find_layer(page, request->project->selected, run, error);
    if (selected == NULL)
        return FALSE;
    page->grid = &selected->frame->result->output->grid;
    page->area = nadir_rect_is_empty(request->area) ? nadir_grid_bounds(page->grid) : request->area;
    if (nadir_rect_is_empty(nadir_rect_intersect(page->area, nadir_grid_bounds(page->grid))))
        return nadir_fail(error, NADIR_ERROR_SCENE, _("None of the selected layer is in view."));
    if (request->layer_count > 0)
        g_ptr_array_set_size(page->layers, 0);
    if (request->layer_count > 0 ? !spread_layers(page, run, error)
                                 : !stack_layers(page, selected, run, error))
        return FALSE;
    if (!request->hides_features)
        list_outlines(page, selected->frame);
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

const NadirPage *nadir_page_compose(NadirArena *arena, const NadirPageRequest *request,
                                    NadirRun *run, GError **error)
{
    NadirPage *page = nadir_arena_alloc(arena, NadirPage, 1);
    *page = (NadirPage){
        arena, request, nadir_arena_string_list(arena),
        .layers = nadir_arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .outlines = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(NadirOutlines)),
                                     (GDestroyNotify)g_array_unref)};
    return request->plot != NULL || compose_maps(page, run, error) ? page : NULL;
}

const GPtrArray *nadir_page_notes(const NadirPage *page)
{
    return page->notes;
}
