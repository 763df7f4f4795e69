#include "ui/panels/dates-plot.h"

#include "base/error.h"
#include "figure/labels.h"

enum {
    MAX_CURVES = 8,
    ALL_ROWS = -1,
};

/* NaN unless half the features have a value, since a few would not stand for all. */
static double mean_of_column(const NadirAttributes *attributes, int column)
{
    double sum = 0;
    double count = 0;
    for (guint row = 0; row < attributes->row_count; row++) {
        const double value = nadir_attributes_number(attributes, row, column);
        if (!isnan(value)) {
            sum += value;
            count++;
        }
    }
    return 2 * count >= attributes->row_count ? sum / count : NAN;
}

/* It joins the dates that have data. */
static NadirCurve make_curve(NadirArena *arena, const NadirAttributes *attributes, int name_field,
                             int row)
{
    double *x = nadir_arena_alloc(arena, double, attributes->column_count);
    double *y = nadir_arena_alloc(arena, double, attributes->column_count);
    NadirCurve curve = {.name = _("Mean of all"), .x = x, .y = y};
    if (row != ALL_ROWS)
        curve.name = nadir_arena_keep(
            arena, nadir_features_name(attributes->table->features, row, name_field), g_free);
    for (int column = 0; column < attributes->column_count; column++) {
        if (isnan(attributes->columns[column].day))
            continue;
        x[curve.count] = attributes->columns[column].day;
        y[curve.count] = row == ALL_ROWS ? mean_of_column(attributes, column)
                                         : nadir_attributes_number(attributes, row, column);
        if (!isnan(y[curve.count]))
            curve.count++;
    }
    return curve;
}

NadirPlot nadir_plot_dates(NadirArena *arena, const NadirAttributes *attributes, int name_field,
                           int chosen)
{
    if (attributes->column_count == 0)
        return (NadirPlot){0};
    const NadirAttributeColumn *last = &attributes->columns[attributes->column_count - 1];
    if (isnan(last->day))
        return (NadirPlot){0};
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, MAX_CURVES);
    NadirPlot plot = {.x_title = attributes->has_dates ? _("Date") : _("Scene"),
                      .y_title = nadir_arena_keep(arena, nadir_band_heading(last->band), g_free),
                      .curves = curves,
                      .is_by_date = attributes->has_dates};
    if (attributes->row_count <= MAX_CURVES) {
        plot.curve_count = (int)attributes->row_count;
        for (int row = 0; row < plot.curve_count; row++)
            curves[row] = make_curve(arena, attributes, name_field, row);
        return plot;
    }
    curves[0] = make_curve(arena, attributes, name_field, ALL_ROWS);
    plot.curve_count = 1;
    if (chosen >= 0 && (guint)chosen < attributes->row_count) {
        curves[1] = make_curve(arena, attributes, name_field, chosen);
        plot.curve_count = 2;
    }
    return plot;
}
