/* The options of figures within a project file. */
#include "project/project-file-private.h"

static const char *const kind_words[NADIR_FIGURE_KIND_COUNT] = {"map", "plot"};

static void write_legend(const NadirFigureOptions *options, JsonObject *object)
{
    json_object_set_boolean_member(object, "visible", !options->hides_legend);
    nadir_json_set_string(object, "title", options->legend_title);
    JsonArray *entries = nadir_json_add_list(object, "entries");
    for (GTreeNode *node = g_tree_node_first(options->legend_texts); node != NULL;
         node = g_tree_node_next(node)) {
        JsonObject *entry = nadir_rows_add(entries);
        json_object_set_string_member(entry, "name", g_tree_node_key(node));
        json_object_set_string_member(entry, "text", g_tree_node_value(node));
    }
}

static void write_maps(const NadirFigureOptions *options, const NadirProject *project,
                       JsonObject *object)
{
    json_object_set_string_member(object, "extent", nadir_extent_words[options->extent]);
    if (options->extent >= NADIR_EXTENT_BOX) {
        const NadirBox box = options->box;
        const double edges[] = {box.low.x, box.low.y, box.high.x, box.high.y};
        nadir_json_add_numbers(object, "box", edges, G_N_ELEMENTS(edges));
        nadir_json_set_string(object, "system", options->box_crs);
    }
    json_object_set_string_member(object, "graticule", nadir_graticule_words[options->graticule]);
    json_object_set_string_member(object, "coordinates",
                                  nadir_coordinates_words[options->coordinates]);
    json_object_set_boolean_member(object, "polygons", !options->hides_features);
    json_object_set_boolean_member(object, "keeps_colours", options->keeps_colours);
    json_object_set_int_member(object, "columns", options->columns);
    if (!options->has_panels)
        return;
    JsonArray *panels = nadir_json_add_list(object, "panels");
    for (int i = 0; i < options->panel_count; i++) {
        const NadirLayer *layer = nadir_project_layer(project, options->panels[i]);
        if (layer != NULL)
            json_array_add_string_element(panels, layer->name);
    }
}

void nadir_figures_to_json(const NadirProject *project, JsonObject *root)
{
    JsonObject *figures = nadir_json_add_object(root, "figures");
    for (NadirFigureKind kind = 0; kind < NADIR_FIGURE_KIND_COUNT; kind++) {
        const NadirFigureOptions *options = &project->figures[kind];
        if (nadir_figure_options_are_default(options))
            continue;
        JsonObject *object = nadir_json_add_object(figures, kind_words[kind]);
        nadir_json_set_string(object, "title", options->title);
        nadir_json_set_string(object, "credit", options->credit);
        nadir_json_set_number(object, "width_mm", options->width_mm);
        nadir_json_set_number(object, "height_mm", options->height_mm);
        json_object_set_int_member(object, "dpi", options->dpi);
        write_legend(options, nadir_json_add_object(object, "legend"));
        if (kind == NADIR_FIGURE_MAP)
            write_maps(options, project, object);
    }
}

static void read_legend(NadirFigureOptions *options, JsonNode *object)
{
    options->hides_legend = !nadir_json_flag(object, "visible", TRUE);
    nadir_figure_set_text(&options->legend_title, nadir_json_text(object, "title"));
    JsonNode *entries = nadir_json_member(object, "entries", JSON_TYPE_ARRAY);
    for (guint i = 0; i < nadir_json_length(entries); i++) {
        JsonNode *entry = nadir_json_item(entries, i);
        const char *name = nadir_json_text(entry, "name");
        if (name != NULL)
            nadir_figure_set_legend_text(options, name, nadir_json_text(entry, "text"));
    }
}

static void read_extent(NadirFigureOptions *options, JsonNode *object)
{
    const NadirExtentKind kind = nadir_read_word(object, "extent", nadir_extent_words);
    if (kind < NADIR_EXTENT_BOX) {
        options->extent = kind;
        return;
    }
    JsonNode *list = nadir_json_member(object, "box", JSON_TYPE_ARRAY);
    double edges[4];
    if (nadir_json_length(list) != G_N_ELEMENTS(edges))
        return;
    for (guint i = 0; i < G_N_ELEMENTS(edges); i++)
        edges[i] = nadir_json_number(nadir_json_item(list, i));
    if (!(edges[0] < edges[2] && edges[1] < edges[3]))
        return;
    options->extent = kind;
    options->box = (NadirBox){.low = {edges[0], edges[1]}, .high = {edges[2], edges[3]}};
    nadir_figure_set_text(&options->box_crs, nadir_json_text(object, "system"));
}

static void read_panels(NadirFigureOptions *options, const NadirProject *project, JsonNode *object)
{
    JsonNode *list = nadir_json_member(object, "panels", JSON_TYPE_ARRAY);
    options->has_panels = list != NULL;
    options->columns = (int)nadir_read_in_range(object, "columns", 0, NADIR_MAX_MAPS, 0);
    for (guint i = 0; i < MIN(nadir_json_length(list), NADIR_MAX_MAPS); i++) {
        JsonNode *item = nadir_json_item(list, i);
        if (json_node_get_value_type(item) != G_TYPE_STRING)
            continue;
        const NadirLayer *layer =
            nadir_project_find_layer(project, json_node_get_string(item), NULL);
        if (layer != NULL) {
            options->panels[options->panel_count] = layer->id;
            options->panel_count++;
        }
    }
}

static void read_figure(NadirFigureOptions *options, const NadirProject *project, JsonNode *object)
{
    nadir_figure_set_text(&options->title, nadir_json_text(object, "title"));
    nadir_figure_set_text(&options->credit, nadir_json_text(object, "credit"));
    options->width_mm = nadir_read_in_range(object, "width_mm", NADIR_MIN_PAGE_MM,
                                            NADIR_MAX_PAGE_MM, options->width_mm);
    options->height_mm =
        nadir_read_in_range(object, "height_mm", NADIR_MIN_PAGE_MM, NADIR_MAX_PAGE_MM, 0);
    options->dpi =
        (int)nadir_read_in_range(object, "dpi", NADIR_MIN_DPI, NADIR_MAX_DPI, options->dpi);
    options->graticule = nadir_read_word(object, "graticule", nadir_graticule_words);
    options->coordinates = nadir_read_word(object, "coordinates", nadir_coordinates_words);
    options->hides_features = !nadir_json_flag(object, "polygons", TRUE);
    options->keeps_colours = nadir_json_flag(object, "keeps_colours", FALSE);
    JsonNode *legend = nadir_json_member(object, "legend", JSON_TYPE_OBJECT);
    if (legend != NULL)
        read_legend(options, legend);
    read_extent(options, object);
    read_panels(options, project, object);
}

void nadir_figures_from_json(NadirProject *project, JsonNode *root)
{
    JsonNode *figures = nadir_json_member(root, "figures", JSON_TYPE_OBJECT);
    for (NadirFigureKind kind = 0; figures != NULL && kind < NADIR_FIGURE_KIND_COUNT; kind++) {
        JsonNode *object = nadir_json_member(figures, kind_words[kind], JSON_TYPE_OBJECT);
        if (object != NULL)
            read_figure(&project->figures[kind], project, object);
    }
}
