#include "methods/filters/filter.h"

#include "base/json-rows.h"

enum {
    RESPONSE_POINTS = 65
};

NadirImage *nadir_filter_begin(const NadirBuild *build, const NadirImage *input, GError **error)
{
    for (int i = 0; i < input->band_count; i++)
        if (nadir_filter_takes(input, i))
            return nadir_image_copy(build->arena, input);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("A class map cannot be filtered. Put this step before the one that classifies."));
    return NULL;
}

NadirImage *nadir_filter_bands(const NadirBuild *build, const NadirImage *input,
                               NadirNode prototype, NadirReach reach, GError **error)
{
    NadirImage *output = nadir_filter_begin(build, input, error);
    if (output == NULL)
        return NULL;
    prototype.input_count = 1;
    prototype.encoding = NADIR_VALUES;
    prototype.halo = reach.pixels + reach.into_gaps;
    for (int i = 0; i < input->band_count; i++) {
        prototype.inputs = &input->signals[i];
        if (nadir_filter_takes(input, i))
            output->signals[i] = nadir_build_node(build, prototype);
    }
    return output;
}

static gboolean are_alike(const double *a, const double *b)
{
    for (int i = 0; i < RESPONSE_POINTS; i++)
        if (fabs(a[i] - b[i]) > 1e-4 * (fabs(a[i]) + 1))
            return FALSE;
    return TRUE;
}

void nadir_insight_plot_response(NadirInsight *insight, NadirResponseFunc response,
                                 const void *filter)
{
    static const struct {
        const char *name;
        double across, down;
    } directions[] = {{N_("Horizontal"), 1, 0}, {N_("Vertical"), 0, 1}, {N_("Diagonal"), 1, 1}};

    double *frequencies = nadir_arena_alloc(insight->arena, double, RESPONSE_POINTS);
    for (int i = 0; i < RESPONSE_POINTS; i++)
        frequencies[i] = 0.5 * i / (RESPONSE_POINTS - 1);

    NadirCurve *curves = nadir_arena_alloc(insight->arena, NadirCurve, G_N_ELEMENTS(directions));
    int count = 0;
    for (guint d = 0; d < G_N_ELEMENTS(directions); d++) {
        double *gains = nadir_arena_alloc(insight->arena, double, RESPONSE_POINTS);
        for (int i = 0; i < RESPONSE_POINTS; i++)
            gains[i] = response(filter, frequencies[i] * directions[d].across,
                                frequencies[i] * directions[d].down);
        if (count == 0 || !are_alike(curves[0].y, gains))
            curves[count++] = (NadirCurve){.name = _(directions[d].name),
                                           .x = frequencies,
                                           .y = gains,
                                           .count = RESPONSE_POINTS};
    }
    insight->plot = (NadirPlot){.x_title = _("Cycles per pixel"),
                                .y_title = _("Gain"),
                                .curves = curves,
                                .curve_count = count};
}

JsonObject *nadir_result_add_band(JsonObject *result, const NadirBand *band)
{
    if (!json_object_has_member(result, "bands"))
        json_object_set_array_member(result, "bands", json_array_new());
    JsonObject *row = nadir_rows_add(json_object_get_array_member(result, "bands"));
    json_object_set_string_member(row, "band", band->name);
    return row;
}
