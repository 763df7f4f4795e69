/* The looks and the view within a project file. */
#include "project/project-file-private.h"

static const char *const method_words[] = {"automatic", "percentile", "extremes", "deviation",
                                           "equalised", "manual",     NULL};
static const char *const half_words[] = {"left", "right"};

static void write_look(const NadirLook *look, JsonObject *object)
{
    double low[3], high[3];
    for (int i = 0; i < 3; i++) {
        low[i] = look->manual.stretch.low[i];
        high[i] = look->manual.stretch.high[i];
    }
    json_object_set_string_member(object, "stretch", method_words[look->method]);
    nadir_json_add_numbers(object, "low", low, look->band_count);
    nadir_json_add_numbers(object, "high", high, look->band_count);
    nadir_json_set_number(object, "lift", look->manual.lift);
    nadir_json_set_number(object, "gamma", look->gamma);
    json_object_set_string_member(object, "colours", nadir_colour_map_words[look->map]);
}

void nadir_view_state_to_json(const NadirViewState *view_state, const NadirProject *project,
                              JsonObject *object)
{
    const NadirDisplayOptions *options = &view_state->options;
    nadir_json_set_number(object, "x", view_state->centre.x);
    nadir_json_set_number(object, "y", view_state->centre.y);
    nadir_json_set_number(object, "zoom", view_state->zoom);
    json_object_set_boolean_member(object, "stretches_view", options->stretches_view);
    json_object_set_boolean_member(object, "shares_stretch", options->shares_stretch);
    json_object_set_boolean_member(object, "hides_marks", options->hides_marks);
    json_object_set_int_member(object, "isolated_class", options->isolated_class);
    json_object_set_boolean_member(object, "swipes", options->swipes);
    nadir_json_set_number(object, "divider", options->divider);
    for (int i = 0; i < 2; i++) {
        const NadirLayer *layer = nadir_project_layer(project, options->swipe_layers[i]);
        nadir_json_set_string(object, half_words[i], layer != NULL ? layer->name : NULL);
    }
    JsonObject *opacities = nadir_json_add_object(object, "class_opacities");
    JsonObject *looks = nadir_json_add_object(object, "looks");
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        nadir_json_set_number(opacities, nadir_views[view].name, options->opacities[view]);
    for (guint i = 0; i < project->layers->len; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        const NadirLook *look = g_hash_table_lookup(view_state->looks, GUINT_TO_POINTER(layer->id));
        if (look != NULL)
            write_look(look, nadir_json_add_object(looks, layer->name));
    }
}

int nadir_read_word(JsonNode *object, const char *name, const char *const *words)
{
    for (int i = 0; words[i] != NULL; i++)
        if (g_strcmp0(words[i], nadir_json_text(object, name)) == 0)
            return i;
    return 0;
}

double nadir_read_in_range(JsonNode *object, const char *name, double low, double high,
                           double fallback)
{
    double number = object != NULL ? nadir_json_number_in(object, name, fallback) : fallback;
    return number >= low && number <= high ? number : fallback;
}

static NadirLook *read_look(JsonNode *object)
{
    JsonNode *low = nadir_json_member(object, "low", JSON_TYPE_ARRAY);
    JsonNode *high = nadir_json_member(object, "high", JSON_TYPE_ARRAY);
    guint count = nadir_json_length(low);
    if ((count != 1 && count != 3) || nadir_json_length(high) != count)
        return NULL;
    NadirLook look = {.band_count = (int)count,
                      .method = nadir_read_word(object, "stretch", method_words),
                      .gamma = nadir_read_in_range(object, "gamma", 0.01, 100, 1),
                      .map = nadir_read_word(object, "colours", nadir_colour_map_words),
                      .manual.lift = nadir_read_in_range(object, "lift", 0, 1e6, 0),
                      .has_saved_limits = TRUE};
    /* The range of a single band is repeated for all three channels. */
    for (guint i = 0; i < 3; i++) {
        double range[] = {nadir_json_number(nadir_json_item(low, i % count)),
                          nadir_json_number(nadir_json_item(high, i % count))};
        if (!(fabs(range[0]) <= FLT_MAX && fabs(range[1]) <= FLT_MAX))
            return NULL;
        look.manual.stretch.low[i] = (float)range[0];
        look.manual.stretch.high[i] = (float)range[1];
    }
    return g_memdup2(&look, sizeof look);
}

void nadir_view_state_from_json(NadirViewState *view_state, const NadirProject *project,
                                JsonNode *object)
{
    NadirDisplayOptions *options = &view_state->options;
    view_state->centre = (NadirPosition){nadir_read_in_range(object, "x", -1e9, 1e9, 0),
                                         nadir_read_in_range(object, "y", -1e9, 1e9, 0)};
    view_state->zoom = nadir_read_in_range(object, "zoom", 1e-9, 1e9, 0);
    options->stretches_view = nadir_json_flag(object, "stretches_view", FALSE);
    options->shares_stretch = nadir_json_flag(object, "shares_stretch", FALSE);
    options->hides_marks = nadir_json_flag(object, "hides_marks", FALSE);
    options->isolated_class = (int)nadir_read_in_range(object, "isolated_class", 0, G_MAXUINT8, -1);
    options->swipes = nadir_json_flag(object, "swipes", FALSE);
    options->divider = nadir_read_in_range(object, "divider", 0, 1, options->divider);
    for (int i = 0; i < 2; i++) {
        const char *name = nadir_json_text(object, half_words[i]);
        const NadirLayer *layer =
            name != NULL ? nadir_project_find_layer(project, name, NULL) : NULL;
        options->swipe_layers[i] = layer != NULL ? layer->id : 0;
    }
    JsonNode *opacities = nadir_json_member(object, "class_opacities", JSON_TYPE_OBJECT);
    JsonNode *looks = nadir_json_member(object, "looks", JSON_TYPE_OBJECT);
    for (NadirView view = 0; view < NADIR_VIEW_COUNT; view++)
        options->opacities[view] =
            nadir_read_in_range(opacities, nadir_views[view].name, 0, 1, options->opacities[view]);
    for (guint i = 0; looks != NULL && i < project->layers->len; i++) {
        const NadirLayer *layer = nadir_project_layer_at(project, i);
        JsonNode *stored = nadir_json_member(looks, layer->name, JSON_TYPE_OBJECT);
        NadirLook *look = stored != NULL ? read_look(stored) : NULL;
        if (look != NULL)
            g_hash_table_insert(view_state->looks, GUINT_TO_POINTER(layer->id), look);
    }
}
