#include "gpu-check/difference.h"

#include "base/error.h"
#include "base/json.h"
#include "pipeline/report.h"

/* Back ends round +, −, ×, ÷ and √ alike, but a card's expf, acosf and the like may be a few units
 * in the last place off, which is under 1e-6 and takes about one pixel in a million across a
 * threshold. The tolerances leave a hundred times as much. A wrong row or column is far beyond
 * them. */
static const double value_tolerance = 1e-4;
enum {
    PIXELS_PER_FLIP = 10000,
    SPARE_FLIPS = 2,
};

/* As a fraction of the largest number that is expected under the same name. */
static const double result_tolerance = 1e-3;

/* A result that should be 0, such as the residual of an exact fit, is rounding alone. */
static const double negligible_result = 1e-9;

static double find_largest(const float *values, size_t count)
{
    float largest = FLT_MIN;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && fabsf(values[i]) > largest)
            largest = fabsf(values[i]);
    return largest;
}

NadirBandDifference nadir_compare_band(const float *expected, const float *found, size_t count,
                                       gboolean are_classes)
{
    NadirBandDifference difference = {.pixel_count = count};
    double largest = find_largest(expected, count);
    for (size_t i = 0; i < count; i++) {
        if (expected[i] == found[i] || (isnan(expected[i]) && isnan(found[i])))
            continue;
        if (are_classes || isnan(expected[i]) || isnan(found[i])) {
            if (difference.flip_count == 0)
                difference.first_flip = i;
            difference.flip_count++;
            continue;
        }
        double error = fabs((double)expected[i] - found[i]) / largest;
        if (error > difference.largest_error) {
            difference.largest_error = error;
            difference.largest_error_at = i;
        }
    }
    return difference;
}

gboolean nadir_is_rounding(NadirBandDifference difference)
{
    return difference.largest_error <= value_tolerance &&
           difference.flip_count <= SPARE_FLIPS + difference.pixel_count / PIXELS_PER_FLIP;
}

size_t nadir_worst_pixel(NadirBandDifference difference)
{
    if (difference.flip_count > 0 && difference.largest_error <= value_tolerance)
        return difference.first_flip;
    return difference.largest_error_at;
}

JsonNode *nadir_plan_results(const NadirPlan *plan, NadirRun *run, GError **error)
{
    g_autoptr(JsonArray) steps =
        nadir_plan_report(plan, run, nadir_grid_bounds(&plan->output->grid), error);
    if (steps == NULL)
        return NULL;
    for (guint i = 0; i < json_array_get_length(steps); i++)
        json_object_remove_member(json_array_get_object_element(steps, i), "milliseconds");
    return json_node_init_array(json_node_alloc(), steps);
}

/* A number, text, flag or null of a document, with the name of the member that it is in. */
typedef struct {
    const char *name;
    JsonNode *node;
} Leaf;

static void add_leaves(GArray *leaves, const char *name, JsonNode *node)
{
    if (JSON_NODE_HOLDS_ARRAY(node)) {
        for (guint i = 0; i < nadir_json_length(node); i++)
            add_leaves(leaves, name, nadir_json_item(node, i));
    } else if (JSON_NODE_HOLDS_OBJECT(node)) {
        JsonObject *object = json_node_get_object(node);
        g_autoptr(GList) members = json_object_get_members(object);
        for (const GList *member = members; member != NULL; member = member->next)
            add_leaves(leaves, member->data, json_object_get_member(object, member->data));
    } else {
        Leaf leaf = {.name = name, .node = node};
        g_array_append_val(leaves, leaf);
    }
}

static GArray *list_leaves(JsonNode *root)
{
    GArray *leaves = g_array_new(FALSE, FALSE, sizeof(Leaf));
    add_leaves(leaves, "", root);
    return leaves;
}

static double find_largest_named(const GArray *leaves, const char *name)
{
    double largest = 0;
    for (guint i = 0; i < leaves->len; i++) {
        const Leaf *leaf = &g_array_index(leaves, Leaf, i);
        if (g_str_equal(leaf->name, name))
            largest = fmax(largest, fabs(nadir_json_number(leaf->node)));
    }
    return largest;
}

char *nadir_compare_results(JsonNode *expected, JsonNode *found)
{
    g_autoptr(GArray) expected_leaves = list_leaves(expected);
    g_autoptr(GArray) found_leaves = list_leaves(found);
    if (expected_leaves->len != found_leaves->len)
        return g_strdup_printf(_("The results hold %u values instead of %u."), found_leaves->len,
                               expected_leaves->len);

    for (guint i = 0; i < expected_leaves->len; i++) {
        const Leaf *leaf = &g_array_index(expected_leaves, Leaf, i);
        JsonNode *other = g_array_index(found_leaves, Leaf, i).node;
        if (json_node_equal(leaf->node, other))
            continue;
        double distance = fabs(nadir_json_number(leaf->node) - nadir_json_number(other));
        double allowed = result_tolerance * find_largest_named(expected_leaves, leaf->name);
        if (distance <= allowed + negligible_result)
            continue;
        g_autofree char *expected_text = nadir_json_to_text(leaf->node, FALSE);
        g_autofree char *found_text = nadir_json_to_text(other, FALSE);
        return g_strdup_printf(_("The result “%s” is %s instead of %s."), leaf->name, found_text,
                               expected_text);
    }
    return NULL;
}
