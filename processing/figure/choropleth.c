/* A class holds the values from its lower limit up to, but not including, the next. The limits are
 * rounded before the features are classified, so the legend states them exactly. */
#include "figure/choropleth.h"

#include "base/error.h"
#include "base/hash.h"
#include "figure/labels.h"

typedef struct {
    double limits[NADIR_MAX_CHOROPLETH_CLASSES + 1]; /* the last is the top of the last class */
    int count;
    int decimals; /* negative for limits that are whole tens, hundreds and so on */
    gboolean is_whole;
} Classes;

static int compare_numbers(gconstpointer first, gconstpointer second)
{
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Tied values share a class, so there may be fewer classes than were asked for. */
static void find_quantiles(Classes *classes, const double *sorted, guint count, int wanted)
{
    guint index = 0;
    for (int i = 1; i < wanted; i++) {
        index = MAX(index, (guint)((guint64)count * i / wanted));
        while (index < count && sorted[index] <= classes->limits[classes->count - 1])
            index++;
        if (index == count)
            return;
        classes->limits[classes->count] = sorted[index];
        classes->count++;
    }
}

static void find_equal_intervals(Classes *classes, double maximum, int wanted)
{
    const double minimum = classes->limits[0];
    for (int i = 1; i < wanted && maximum > minimum; i++) {
        classes->limits[i] = minimum + (maximum - minimum) * i / wanted;
        classes->count++;
    }
}

/* The fewest decimals that keep the limits well apart, and give them at least two digits. */
static int choose_decimals(const Classes *classes)
{
    const int most_digits = 7;
    const double largest = fmax(fabs(classes->limits[0]), fabs(classes->limits[classes->count]));
    if (largest == 0)
        return 0;
    double narrowest = largest / 2;
    for (int i = 0; i < classes->count; i++)
        if (classes->limits[i + 1] > classes->limits[i])
            narrowest = fmin(narrowest, classes->limits[i + 1] - classes->limits[i]);
    const int decimals = (int)ceil(log10(5) - log10(narrowest));
    return MIN(decimals, most_digits - (int)ceil(log10(largest)));
}

/* The result is the number that its decimal text would be read as. */
static double round_to_decimals(double value, int decimals, double (*rounding)(double))
{
    const double tolerance = 1e-9;
    const double power = pow(10, abs(decimals));
    const double scaled = decimals >= 0 ? value * power : value / power;
    const double steps =
        fabs(scaled - round(scaled)) < tolerance ? round(scaled) : rounding(scaled);
    return decimals >= 0 ? steps / power : steps * power;
}

static void round_limits(Classes *classes, NadirBreaks breaks)
{
    const Classes exact = *classes;
    classes->decimals = classes->is_whole ? 0 : choose_decimals(&exact);
    classes->limits[0] = round_to_decimals(exact.limits[0], classes->decimals, floor);
    classes->count = 1;
    for (int i = 1; i < exact.count; i++) {
        const double limit = round_to_decimals(exact.limits[i], classes->decimals,
                                               breaks == NADIR_BREAKS_QUANTILE ? floor : round);
        if (limit > classes->limits[classes->count - 1]) {
            classes->limits[classes->count] = limit;
            classes->count++;
        }
    }
    classes->limits[classes->count] =
        round_to_decimals(exact.limits[exact.count], classes->decimals, ceil);
}

static Classes find_classes(const NadirAttributes *attributes, int column,
                            const NadirChoroplethStyle *style)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    Classes classes = {.is_whole = attributes->columns[column].type < NADIR_CELL_REAL};
    for (guint row = 0; row < attributes->row_count; row++) {
        const double value = nadir_attributes_number(attributes, row, column);
        if (isfinite(value))
            g_array_append_val(values, value);
    }
    if (values->len == 0)
        return classes;
    g_array_sort(values, compare_numbers);
    const double *sorted = (const double *)values->data;
    classes.limits[0] = sorted[0];
    classes.count = 1;
    if (style->breaks == NADIR_BREAKS_QUANTILE)
        find_quantiles(&classes, sorted, values->len, style->class_count);
    else
        find_equal_intervals(&classes, sorted[values->len - 1], style->class_count);
    classes.limits[classes.count] = sorted[values->len - 1];
    round_limits(&classes, style->breaks);
    return classes;
}

static char *format_limit(const Classes *classes, double limit)
{
    const int most_decimals = 10;
    if (abs(classes->decimals) > most_decimals)
        return g_strdup_printf("%.7g", limit);
    return g_strdup_printf("%.*f", MAX(classes->decimals, 0), limit + 0.0);
}

static const char *describe_class(NadirArena *arena, const Classes *classes, int index)
{
    double top = classes->limits[index + 1];
    if (classes->is_whole && index + 1 < classes->count)
        top--;
    g_autofree char *low = format_limit(classes, classes->limits[index]);
    g_autofree char *high = format_limit(classes, top);
    if (g_str_equal(low, high))
        return nadir_arena_string(arena, low);
    /* A dash would run into a minus sign. */
    if (classes->limits[0] < 0)
        return nadir_arena_printf(arena, _("%s to %s"), low, high);
    return nadir_arena_printf(arena, "%s – %s", low, high);
}

static int classify(const Classes *classes, double value)
{
    int index = 0;
    while (index + 1 < classes->count && value >= classes->limits[index + 1])
        index++;
    return index;
}

char *nadir_attribute_heading(const NadirAttributeColumn *column)
{
    GString *text = g_string_new(column->title);
    if (!isnan(column->day))
        g_string_printf(text, "%s, %s", column->band->name, column->title);
    if (column->band != NULL && *column->band->unit != '\0')
        g_string_append_printf(text, " (%s)", nadir_band_unit(column->band));
    if (column->period != NULL)
        g_string_append_printf(text, ", %s", column->period);
    return g_string_free(text, FALSE);
}

static int find_numeric_column(const NadirAttributes *attributes, const char *name, GError **error)
{
    const int column = nadir_attributes_find_column(attributes, name);
    if (column >= 0 && nadir_attribute_is_numeric(&attributes->columns[column]))
        return column;
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < attributes->column_count; i++)
        if (nadir_attribute_is_numeric(&attributes->columns[i]))
            g_string_append_printf(names, "%s“%s”", names->len > 0 ? ", " : "",
                                   attributes->columns[i].name);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("There is no numeric column “%s” to colour by. The numeric columns are: %s"),
                name, names->len > 0 ? names->str : "–");
    return -1;
}

static void colour_features(NadirChoropleth *choropleth, NadirArena *arena,
                            const NadirAttributes *attributes, int column, const Classes *classes)
{
    guint32 *colours = nadir_arena_alloc(arena, guint32, attributes->row_count);
    for (guint row = 0; row < attributes->row_count; row++) {
        const double value = nadir_attributes_number(attributes, row, column);
        choropleth->has_gaps |= !isfinite(value);
        colours[row] =
            isfinite(value) ? choropleth->classes[classify(classes, value)].rgb : NADIR_NO_DATA_RGB;
    }
    choropleth->colours = colours;
    choropleth->key = nadir_hash_bytes(1, colours, attributes->row_count * sizeof *colours);
}

const NadirChoropleth *nadir_choropleth_new(NadirArena *arena, NadirProject *project,
                                            const NadirFeatureSet *set, NadirRun *run,
                                            GError **error)
{
    const NadirChoroplethStyle *style = &set->choropleth;
    const NadirAttributes *attributes =
        nadir_attributes_measure(arena, project, set->features, &style->query, run, error);
    if (attributes == NULL)
        return NULL;
    const int column = find_numeric_column(attributes, style->column, error);
    if (column < 0)
        return NULL;
    const Classes classes = find_classes(attributes, column, style);
    NadirChoropleth *choropleth = nadir_arena_alloc(arena, NadirChoropleth, 1);
    char *title = nadir_attribute_heading(&attributes->columns[column]);
    *choropleth = (NadirChoropleth){.features = set->features,
                                    .title = nadir_arena_keep(arena, title, g_free),
                                    .class_count = classes.count,
                                    .notes = attributes->notes};
    for (int i = 0; i < classes.count; i++) {
        const double position = classes.count > 1 ? i / (classes.count - 1.0) : 0.5;
        choropleth->classes[i] = (NadirSwatch){.text = describe_class(arena, &classes, i),
                                               .rgb = nadir_colour_map_rgb(style->map, position)};
    }
    colour_features(choropleth, arena, attributes, column, &classes);
    return choropleth;
}
