#include "methods/learning/labels.h"

#include "base/error.h"
#include "base/number.h"
#include "methods/learning/class-colours.h"
#include "methods/learning/model-maths.h"
#include "pipeline/module.h"

int nadir_labels_find_field(const NadirFeatures *features, const char *name, GError **error)
{
    if (name != NULL && *name != '\0')
        return nadir_features_find_field(features, name, error);
    int field = nadir_features_find_field(features, "class", NULL);
    if (field < 0)
        field = nadir_features_name_field(features);
    if (field < 0)
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Give --label: the field that holds the classes."));
    return field;
}

int nadir_label_code(const char *label)
{
    double number = nadir_number_parse(label);
    gboolean is_code = number >= 0 && number <= NADIR_MAX_CLASSES && number == floor(number);
    return is_code ? (int)number : -1;
}

gboolean nadir_feature_colour(const NadirFeature *feature, int field, guint32 *rgb)
{
    guint64 number;
    if (field < 0 || feature->values[field][0] != '#' ||
        !g_ascii_string_to_unsigned(feature->values[field] + 1, 16, 0, 0xffffff, &number, NULL))
        return FALSE;
    *rgb = (guint32)number;
    return TRUE;
}

/* Numbers come first, by their value. */
static int compare_labels(gconstpointer a, gconstpointer b, gpointer unused)
{
    double x = nadir_number_parse(a);
    double y = nadir_number_parse(b);
    if (isnan(x) && isnan(y))
        return strcmp(a, b);
    if (isnan(x))
        return 1;
    if (isnan(y))
        return -1;
    return (x > y) - (x < y);
}

NadirLabels *nadir_labels_new(NadirArena *arena, const NadirFeatures *features, int field,
                              GError **error)
{
    const guint count = features->items->len;
    NadirLabels *labels = nadir_arena_alloc(arena, NadirLabels, 1);
    labels->places = nadir_arena_alloc(arena, int, count + 1);
    /* From each label to the item of `places` of the first feature that has it. */
    g_autoptr(GTree) firsts = g_tree_new_full(compare_labels, NULL, NULL, NULL);
    g_auto(GStrv) texts = g_new0(char *, count + 1);
    gboolean are_codes = TRUE;
    for (guint i = 0; i < count; i++) {
        texts[i] = g_strstrip(g_strdup(nadir_features_at(features, i)->values[field]));
        if (*texts[i] == '\0' || g_tree_lookup(firsts, texts[i]) != NULL)
            continue;
        g_tree_insert(firsts, texts[i], &labels->places[i]);
        are_codes = are_codes && nadir_label_code(texts[i]) > 0;
        if (g_tree_nnodes(firsts) > NADIR_MAX_CLASSES) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                        _("The field “%s” has more than %d different labels. Choose one that holds "
                          "classes."),
                        features->fields[field], NADIR_MAX_CLASSES);
            return NULL;
        }
    }
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, g_tree_nnodes(firsts) + 1);
    int colours = nadir_features_find_field(features, NADIR_COLOUR_FIELD, NULL);
    int place = 0;
    for (GTreeNode *node = g_tree_node_first(firsts); node != NULL;
         node = g_tree_node_next(node), place++) {
        int *first = g_tree_node_value(node);
        int code = are_codes ? nadir_label_code(g_tree_node_key(node)) : place + 1;
        classes[place] = (NadirClass){.code = code,
                                      .name = nadir_arena_string(arena, g_tree_node_key(node)),
                                      .rgb = NADIR_UNCOLOURED};
        nadir_feature_colour(nadir_features_at(features, first - labels->places), colours,
                             &classes[place].rgb);
        *first = place;
    }
    nadir_colour_classes(classes, place);
    labels->legend = (NadirLegend){.classes = classes, .count = place};
    for (guint i = 0; i < count; i++) {
        labels->places[i] = *texts[i] != '\0' ? *(const int *)g_tree_lookup(firsts, texts[i]) : -1;
        labels->unlabelled += labels->places[i] < 0;
    }
    return labels;
}

static int compare_runs(gconstpointer a, gconstpointer b)
{
    const NadirLabelledRun *first = a;
    const NadirLabelledRun *second = b;
    if (first->pixels.y != second->pixels.y)
        return first->pixels.y - second->pixels.y;
    return first->pixels.x - second->pixels.x;
}

enum {
    NO_FEATURE = -1,
    CONFLICT = -2,
};

/* A pixel's owner once another feature has covered it. */
static int next_owner(const NadirLabels *labels, int owner, int feature)
{
    if (owner == NO_FEATURE)
        return feature;
    if (owner == CONFLICT || labels->places[owner] != labels->places[feature])
        return CONFLICT;
    return MIN(owner, feature);
}

/* Gives the pixels of runs that overlap each to the earliest of their features. */
static void resolve_overlap(const NadirLabels *labels, const NadirLabelledRun *runs, int count,
                            int end, GArray *resolved, gint64 *disputed)
{
    const int left = runs->pixels.x;
    const int width = end - left;
    g_autofree int *owners = g_new(int, width);
    memset(owners, NO_FEATURE, width * sizeof *owners);
    for (const NadirLabelledRun *run = runs; run < runs + count; run++) {
        const int first = run->pixels.x - left;
        for (int x = first; x < first + run->pixels.length; x++)
            owners[x] = next_owner(labels, owners[x], run->feature);
    }
    for (int x = 0, start = 0; x < width; x++) {
        *disputed += owners[x] == CONFLICT;
        if (x + 1 < width && owners[x + 1] == owners[x])
            continue;
        if (owners[x] >= 0)
            g_array_append_val(
                resolved,
                ((NadirLabelledRun){.pixels = {left + start, runs->pixels.y, x + 1 - start},
                                    .feature = owners[x]}));
        start = x + 1;
    }
}

GArray *nadir_labels_list_runs(const NadirLabels *labels, gint64 *disputed)
{
    const NadirShapes *shapes = labels->shapes;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(NadirLabelledRun));
    g_autoptr(GArray) of_shape = g_array_new(FALSE, FALSE, sizeof(NadirRunOfPixels));
    for (int i = 0; i < shapes->count; i++) {
        g_array_set_size(of_shape, 0);
        if (labels->places[i] >= 0)
            nadir_shape_list_runs(&shapes->at[i], shapes->at[i].bounds, of_shape);
        for (guint j = 0; j < of_shape->len; j++)
            g_array_append_val(
                all, ((NadirLabelledRun){.pixels = g_array_index(of_shape, NadirRunOfPixels, j),
                                         .feature = i}));
    }
    g_array_sort(all, compare_runs);
    GArray *resolved = g_array_new(FALSE, FALSE, sizeof(NadirLabelledRun));
    const NadirLabelledRun *runs = (const NadirLabelledRun *)all->data;
    *disputed = 0;
    for (guint first = 0, next; first < all->len; first = next) {
        int end = runs[first].pixels.x + runs[first].pixels.length;
        for (next = first + 1; next < all->len && runs[next].pixels.y == runs[first].pixels.y &&
                               runs[next].pixels.x < end;
             next++)
            end = MAX(end, runs[next].pixels.x + runs[next].pixels.length);
        if (next == first + 1)
            g_array_append_val(resolved, runs[first]);
        else
            resolve_overlap(labels, runs + first, (int)(next - first), end, resolved, disputed);
    }
    return resolved;
}

void nadir_note_label_conflicts(GPtrArray *notes, gint64 disputed)
{
    if (disputed > 0)
        nadir_notes_add(
            notes,
            _("Features with different labels overlap. Pixels that are left out for that: %.0f."),
            (double)disputed);
}
