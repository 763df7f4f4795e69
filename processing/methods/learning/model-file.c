#include "methods/learning/model-file.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "base/text.h"
#include "raster/packing.h"

enum {
    VERSION = 2,
    MAX_MIB = 256,
    NODE_BYTES = 3, /* the band, low byte first, and the bin */
    LEAF = 0xffff,  /* in place of the band, and then the bin is the class */
};

static const char format[] = "nadir-model";

/* Counts mean something only with their sensor. Of values that say nothing of themselves, at least
 * whole numbers are told from fractions. */
static const char *units_of(NadirArena *arena, const NadirImage *image, int index)
{
    const NadirBand *band = &image->bands[index];
    const NadirSignal *signal = &image->signals[index];
    const char *sensor = nadir_image_acquisition(image, index)->sensor;
    const gboolean is_packed = band->calibration.product.gain != 0;
    const gboolean is_radiance = band->quantity == NADIR_QUANTITY_RADIANCE;
    if (band->quantity == NADIR_QUANTITY_COUNTS || (is_radiance && is_packed))
        return nadir_arena_printf(arena, "counts of %s%s",
                                  sensor != NULL ? sensor : "no known sensor",
                                  is_packed && !is_radiance ? ", level 2" : "");
    if (band->quantity != NADIR_QUANTITY_UNKNOWN)
        return nadir_quantity_name(band->quantity);
    if (*band->unit != '\0' || g_str_has_prefix(band->name, "with"))
        return band->unit;
    if (nadir_sample_is_float(signal->node->encoding.type) ||
        signal->transfer.kind != NADIR_TRANSFER_NONE)
        return "plain numbers";
    return "whole numbers";
}

static void write_binning(JsonObject *entry, const NadirBinning *binning)
{
    json_object_set_double_member(entry, "low", binning->low);
    json_object_set_double_member(entry, "scale", binning->scale);
    JsonArray *cuts = nadir_json_add_list(entry, "cuts");
    for (int level = 1; level < NADIR_LEVELS; level++)
        if (binning->bins[level] != binning->bins[level - 1])
            json_array_add_int_element(cuts, level);
}

static void write_terms(JsonObject *entry, const float *values, ptrdiff_t count)
{
    JsonArray *list = nadir_json_add_list(entry, "terms");
    for (int i = 0; i < count; i++)
        json_array_add_double_element(list, values[i]);
}

static void write_hidden_layer(JsonObject *root, const NadirClassifier *model)
{
    JsonArray *units = nadir_json_add_list(root, "hidden");
    for (int unit = 0; unit < NADIR_HIDDEN_UNITS; unit++) {
        float terms[NADIR_MAX_MODEL_BANDS + 1];
        for (int band = 0; band < model->band_count; band++)
            terms[band] = nadir_network_inputs(model)[band].weights[unit];
        terms[model->band_count] = nadir_network_biases(model)[unit];
        write_terms(nadir_rows_add(units), terms, model->band_count + 1);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth of trees is bounded
static void write_node(GByteArray *bytes, const NadirSplit *splits, int32_t node)
{
    if (node < 0) {
        g_byte_array_append(bytes, (guint8[]){LEAF & 255, LEAF >> 8, (guint8)~node}, NODE_BYTES);
        return;
    }
    const NadirSplit *split = &splits[node];
    g_byte_array_append(bytes, (guint8[]){split->band & 255, split->band >> 8, (guint8)split->bin},
                        NODE_BYTES);
    write_node(bytes, splits, split->children[0]);
    write_node(bytes, splits, split->children[1]);
}

static void write_trees(JsonObject *root, const NadirClassifier *model)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (int i = 0; i < model->tree_count; i++)
        write_node(bytes, nadir_model_splits(model), nadir_model_roots(model)[i]);
    g_autofree char *text = g_base64_encode(bytes->data, bytes->len);
    json_object_set_string_member(root, "trees", text);
}

char *nadir_model_to_text(const NadirClassifier *model, const NadirLegend *legend,
                          const NadirImage *bands)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(JsonObject) root = json_object_new();
    json_object_set_string_member(root, "format", format);
    json_object_set_int_member(root, "version", VERSION);
    json_object_set_string_member(root, "method", nadir_model_choices[model->kind].word);
    JsonArray *band_list = nadir_json_add_list(root, "bands");
    JsonArray *classes = nadir_json_add_list(root, "classes");
    for (int i = 0; i < model->band_count; i++) {
        JsonObject *entry = nadir_rows_add(band_list);
        nadir_json_set_string(entry, "name", bands->bands[i].name);
        nadir_json_set_string(entry, "role", nadir_role_name(bands->bands[i].role));
        nadir_json_set_string(entry, "units", units_of(arena, bands, i));
        json_object_set_boolean_member(entry, "stored",
                                       bands->bands[i].calibration.product.gain != 0);
        if (model->kind == NADIR_MODEL_FOREST)
            write_binning(entry, nadir_model_binnings(model) + i);
        if (model->kind == NADIR_MODEL_NETWORK) {
            json_object_set_double_member(entry, "scale", nadir_network_inputs(model)[i].scale);
            json_object_set_double_member(entry, "offset", nadir_network_inputs(model)[i].offset);
        }
    }
    for (int i = 0; i < model->class_count; i++) {
        const NadirClass *class = &legend->classes[model->labels[i]];
        JsonObject *entry = nadir_rows_add(classes);
        json_object_set_int_member(entry, "code", class->code);
        nadir_json_set_string(entry, "name", class->name);
        json_object_set_int_member(entry, "rgb", class->rgb);
        if (model->kind != NADIR_MODEL_FOREST)
            write_terms(entry, nadir_model_terms(model, i), nadir_model_term_count(model));
    }
    if (model->kind == NADIR_MODEL_FOREST)
        write_trees(root, model);
    if (model->kind == NADIR_MODEL_NETWORK)
        write_hidden_layer(root, model);
    return nadir_json_object_to_text(root, FALSE);
}

static JsonNode *list_in(JsonNode *object, const char *name)
{
    return nadir_json_member(object, name, JSON_TYPE_ARRAY);
}

static gboolean is_whole(double number, double min, double max)
{
    return number >= min && number <= max && number == floor(number);
}

static gboolean read_float(double number, float *value)
{
    *value = fabs(number) <= G_MAXFLOAT ? (float)number : NAN;
    return !isnan(*value);
}

static gboolean read_terms(JsonNode *entry, float *values, ptrdiff_t count)
{
    JsonNode *list = list_in(entry, "terms");
    if (nadir_json_length(list) != count)
        return FALSE;
    for (int i = 0; i < count; i++)
        if (!read_float(nadir_json_number(nadir_json_item(list, i)), &values[i]))
            return FALSE;
    return TRUE;
}

static gboolean read_hidden_layer(NadirClassifier *model, JsonNode *root)
{
    NadirNetworkInput *inputs = (NadirNetworkInput *)nadir_network_inputs(model);
    for (int band = 0; band < model->band_count; band++) {
        JsonNode *entry = nadir_json_item(list_in(root, "bands"), band);
        if (!read_float(nadir_json_number_in(entry, "scale", NAN), &inputs[band].scale) ||
            !read_float(nadir_json_number_in(entry, "offset", NAN), &inputs[band].offset))
            return FALSE;
    }
    JsonNode *units = list_in(root, "hidden");
    if (nadir_json_length(units) != NADIR_HIDDEN_UNITS)
        return FALSE;
    for (int unit = 0; unit < NADIR_HIDDEN_UNITS; unit++) {
        float terms[NADIR_MAX_MODEL_BANDS + 1] = {0};
        if (!read_terms(nadir_json_item(units, unit), terms, model->band_count + 1))
            return FALSE;
        for (int band = 0; band < model->band_count; band++)
            inputs[band].weights[unit] = terms[band];
        ((float *)nadir_network_biases(model))[unit] = terms[model->band_count];
    }
    return TRUE;
}

static gboolean read_binning(JsonNode *entry, NadirBinning *binning)
{
    JsonNode *list = list_in(entry, "cuts");
    int cuts[NADIR_MAX_CUTS];
    int count = (int)nadir_json_length(list);
    if (count > NADIR_MAX_CUTS)
        return FALSE;
    for (int i = 0; i < count; i++) {
        double level = nadir_json_number(nadir_json_item(list, i));
        if (!is_whole(level, i > 0 ? cuts[i - 1] + 1 : 1, NADIR_LEVELS - 1))
            return FALSE;
        cuts[i] = (int)level;
    }
    nadir_binning_set_cuts(binning, cuts, count);
    return read_float(nadir_json_number_in(entry, "low", NAN), &binning->low) &&
           read_float(nadir_json_number_in(entry, "scale", NAN), &binning->scale);
}

static int band_of_node(const guint8 *bytes)
{
    return bytes[0] | bytes[1] << 8;
}

/* Each tree has one leaf more than it has splits. */
static gboolean count_trees(NadirClassifier *header, const guint8 *bytes, gsize size)
{
    const int node_count = (int)(size / NODE_BYTES);
    for (ptrdiff_t i = 0; i < node_count; i++)
        header->split_count += band_of_node(bytes + i * NODE_BYTES) != LEAF;
    header->tree_count = node_count - 2 * header->split_count;
    return header->tree_count >= 1 && header->tree_count <= NADIR_MAX_TREES;
}

typedef struct {
    NadirClassifier *model;
    const guint8 *bytes; /* of the next node */
    int split_count;     /* so far */
} TreeReader;

/* Since the nodes were counted, they cannot run out before the last tree is whole. */
// NOLINTNEXTLINE(misc-no-recursion): its depth is bounded
static gboolean read_node(TreeReader *reader, int depth, int32_t *node)
{
    const NadirClassifier *model = reader->model;
    const int band = band_of_node(reader->bytes);
    const int bin = reader->bytes[2];
    reader->bytes += NODE_BYTES;
    if (band == LEAF) {
        *node = ~bin;
        return bin < model->class_count;
    }
    if (band >= model->band_count || bin >= nadir_model_binnings(model)[band].cut_count ||
        depth == NADIR_MAX_TREE_DEPTH)
        return FALSE;
    *node = reader->split_count;
    reader->split_count++;
    NadirSplit *split = (NadirSplit *)nadir_model_splits(model) + *node;
    *split = (NadirSplit){.band = (guint16)band, .bin = (guint16)bin};
    return read_node(reader, depth + 1, &split->children[0]) &&
           read_node(reader, depth + 1, &split->children[1]);
}

static gboolean read_trees(NadirClassifier *model, const guint8 *bytes)
{
    TreeReader reader = {.model = model, .bytes = bytes};
    for (int i = 0; i < model->tree_count; i++)
        if (!read_node(&reader, 0, (int32_t *)nadir_model_roots(model) + i))
            return FALSE;
    return reader.split_count == model->split_count;
}

/* Models of version 1 saw stored numbers, unless a step had made a quantity of them. */
static gboolean read_is_stored(JsonNode *entry, const char *units, int version)
{
    if (version == 1)
        return nadir_quantity_from_name(units) == NADIR_QUANTITY_UNKNOWN;
    return nadir_json_flag(entry, "stored", FALSE);
}

static gboolean read_bands(NadirModelFile *file, NadirClassifier *model, JsonNode *list,
                           int version)
{
    NadirModelBand *bands = nadir_arena_alloc(file->arena, NadirModelBand, model->band_count);
    file->bands = bands;
    for (int i = 0; i < model->band_count; i++) {
        JsonNode *entry = nadir_json_item(list, i);
        const char *name = nadir_json_text(entry, "name");
        const char *role = nadir_json_text(entry, "role");
        const char *units = nadir_json_text(entry, "units");
        if (name == NULL || units == NULL ||
            (model->kind == NADIR_MODEL_FOREST &&
             !read_binning(entry, (NadirBinning *)nadir_model_binnings(model) + i)))
            return FALSE;
        bands[i] =
            (NadirModelBand){.name = nadir_arena_string(file->arena, name),
                             .role = role != NULL ? nadir_role_from_name(role) : NADIR_ROLE_NONE,
                             .units = nadir_arena_string(file->arena, units),
                             .is_stored = read_is_stored(entry, units, version)};
    }
    return TRUE;
}

static gboolean read_classes(NadirModelFile *file, NadirClassifier *model, JsonNode *list)
{
    NadirClass *classes = nadir_arena_alloc(file->arena, NadirClass, model->class_count);
    file->legend = (NadirLegend){.classes = classes, .count = model->class_count};
    for (int i = 0; i < model->class_count; i++) {
        JsonNode *entry = nadir_json_item(list, i);
        double code = nadir_json_number_in(entry, "code", NAN);
        double rgb = nadir_json_number_in(entry, "rgb", NAN);
        if (!is_whole(code, i > 0 ? classes[i - 1].code + 1 : 1, NADIR_MAX_CLASSES) ||
            !is_whole(rgb, 0, 0xffffff) || nadir_json_text(entry, "name") == NULL)
            return FALSE;
        classes[i] =
            (NadirClass){.code = (int)code,
                         .name = nadir_arena_string(file->arena, nadir_json_text(entry, "name")),
                         .rgb = (guint32)rgb};
        model->labels[i] = (guint8)i;
        if (model->kind != NADIR_MODEL_FOREST &&
            !read_terms(entry, (float *)nadir_model_terms(model, i), nadir_model_term_count(model)))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_model(NadirModelFile *file, JsonNode *root, int version)
{
    JsonNode *bands = list_in(root, "bands");
    JsonNode *classes = list_in(root, "classes");
    NadirClassifier header = {.kind = 0,
                              .band_count = (int)nadir_json_length(bands),
                              .class_count = (int)nadir_json_length(classes)};
    while (header.kind < NADIR_MODEL_DISTANCE &&
           g_strcmp0(nadir_model_choices[header.kind].word, nadir_json_text(root, "method")) != 0)
        header.kind++;
    if (header.kind == NADIR_MODEL_DISTANCE ||
        !is_whole(header.band_count, 1, NADIR_MAX_MODEL_BANDS) ||
        !is_whole(header.class_count, 2, NADIR_MAX_CLASSES))
        return FALSE;
    gsize size = 0;
    const char *trees = header.kind == NADIR_MODEL_FOREST ? nadir_json_text(root, "trees") : NULL;
    g_autofree guint8 *bytes = g_base64_decode(trees != NULL ? trees : "", &size);
    if (header.kind == NADIR_MODEL_FOREST && !count_trees(&header, bytes, size))
        return FALSE;
    NadirClassifier *model = nadir_arena_keep(file->arena, nadir_model_new(&header), g_free);
    file->model = model;
    return read_bands(file, model, bands, version) && read_classes(file, model, classes) &&
           (model->kind != NADIR_MODEL_FOREST || read_trees(model, bytes)) &&
           (model->kind != NADIR_MODEL_NETWORK || read_hidden_layer(model, root));
}

void *nadir_model_file_load(const char *path, GError **error)
{
    g_autofree char *text = nadir_text_load_up_to(path, MAX_MIB, error);
    if (text == NULL)
        return NULL;
    g_autoptr(JsonNode) root = nadir_json_parse(text, path, error);
    if (root == NULL)
        return NULL;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirModelFile *file = nadir_arena_alloc(arena, NadirModelFile, 1);
    file->arena = arena;
    double version = nadir_json_number_in(root, "version", NAN);
    if (g_strcmp0(nadir_json_text(root, "format"), format) != 0)
        nadir_set_file_error(error, path, _("It is not a model that Nadir has saved."));
    else if (version > VERSION)
        nadir_set_file_error(error, path, _("The model was saved by a later version of Nadir."));
    else if (!is_whole(version, 1, VERSION) || !read_model(file, root, (int)version))
        nadir_set_file_error(error, path, _("The model is damaged."));
    else {
        nadir_arena_ref(arena);
        return file;
    }
    return NULL;
}

void nadir_model_file_unload(void *file)
{
    nadir_arena_unref(((NadirModelFile *)file)->arena);
}

/* Of several bands with one role, that of the same name is meant. A band of the same name with
 * another role is another sensor's. */
static int find_band(const NadirModelBand *wanted, const NadirImage *image)
{
    int found = -1;
    int best = 0;
    for (int i = 0; i < image->band_count; i++) {
        const NadirBand *band = &image->bands[i];
        gboolean has_roles = wanted->role != NADIR_ROLE_NONE && band->role != NADIR_ROLE_NONE;
        if (has_roles && band->role != wanted->role)
            continue;
        int score = 2 * has_roles + nadir_band_is_called(band, wanted->name);
        if (score > best) {
            best = score;
            found = i;
        }
    }
    return found;
}

const NadirImage *nadir_model_file_match(const NadirModelFile *file, NadirArena *arena,
                                         const NadirImage *image, GError **error)
{
    NadirImage *matched = nadir_image_new(arena, image, file->model->band_count);
    for (int i = 0; i < matched->band_count; i++) {
        const NadirModelBand *wanted = &file->bands[i];
        int index = find_band(wanted, image);
        if (index < 0) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        _("The model needs the band %s, which is not here. Give the same --indices "
                          "and --with as in its training."),
                        wanted->role != NADIR_ROLE_NONE ? nadir_role_name(wanted->role)
                                                        : wanted->name);
            return NULL;
        }
        matched->bands[i] = image->bands[index];
        matched->signals[i] = image->signals[index];
        if (wanted->is_stored)
            nadir_band_pack(arena, &matched->bands[i], &matched->signals[i]);
        else
            nadir_band_unpack(arena, &matched->bands[i], &matched->signals[i]);
        const char *units = units_of(arena, matched, i);
        if (!g_str_equal(units, wanted->units)) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        _("Band %s is in other units than in the model's training: “%s”, not “%s”. "
                          "Take the scene through the same steps."),
                        image->bands[index].name, units, wanted->units);
            return NULL;
        }
    }
    return matched;
}
