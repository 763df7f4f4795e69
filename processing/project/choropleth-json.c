/* The colouring of feature sets within a project file. */
#include "project/project-file-private.h"

void nadir_choropleth_to_json(const NadirChoroplethStyle *style, const NadirProject *project,
                              JsonObject *set)
{
    if (style->column == NULL)
        return;
    const NadirLayer *layer = nadir_project_layer(project, style->query.layer);
    JsonObject *object = nadir_json_add_object(set, "choropleth");
    json_object_set_string_member(object, "column", style->column);
    nadir_json_set_string(object, "layer", layer != NULL ? layer->name : NULL);
    nadir_json_set_string(object, "band", style->query.band);
    json_object_set_boolean_member(object, "by_date", style->query.is_by_date);
    json_object_set_string_member(object, "breaks", nadir_breaks_words[style->breaks]);
    json_object_set_int_member(object, "classes", style->class_count);
    json_object_set_string_member(object, "colours", nadir_colour_map_words[style->map]);
}

gboolean nadir_choropleth_from_json(NadirChoroplethStyle *style, const NadirProject *project,
                                    JsonNode *set, GError **error)
{
    JsonNode *object = nadir_json_member(set, "choropleth", JSON_TYPE_OBJECT);
    if (object == NULL)
        return TRUE;
    NadirAttributeQuery query = {.band = (char *)nadir_json_text(object, "band"),
                                 .is_by_date = nadir_json_flag(object, "by_date", FALSE)};
    const char *name = nadir_json_text(object, "layer");
    if (name != NULL) {
        const NadirLayer *layer = nadir_project_find_layer(project, name, error);
        if (layer == NULL)
            return FALSE;
        query.layer = layer->id;
    }
    nadir_choropleth_style_set_column(style, nadir_json_text(object, "column"), &query);
    style->breaks = nadir_read_word(object, "breaks", nadir_breaks_words);
    style->class_count = (int)nadir_read_in_range(object, "classes", NADIR_MIN_CHOROPLETH_CLASSES,
                                                  NADIR_MAX_CHOROPLETH_CLASSES, style->class_count);
    if (nadir_json_text(object, "colours") != NULL)
        style->map = nadir_read_word(object, "colours", nadir_colour_map_words);
    return TRUE;
}
