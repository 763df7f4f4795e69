/* The axes that a plot chooses. */
#include "figure/plot.h"

#include <math.h>

static NadirAxis draw(const NadirPlot *plot)
{
    const NadirPlotFrame frame = {.width = 400, .height = 300, .pointer_x = NAN};
    cairo_surface_t *surface = cairo_recording_surface_create(CAIRO_CONTENT_COLOR, NULL);
    cairo_t *cairo = cairo_create(surface);
    NadirPen pen = nadir_pen_for_paper(cairo, 9, FALSE, NULL);
    const NadirAxis axis = nadir_plot_draw(&pen, plot, frame);
    nadir_pen_clear(&pen);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return axis;
}

static void test_one_date_stands_in_its_month(void)
{
    const double day = 19000;
    const double value = 0.6;
    const NadirCurve curve = {.name = "NDVI", .x = &day, .y = &value, .count = 1};
    const NadirAxis axis = draw(&(NadirPlot){.x_title = "Date",
                                             .y_title = "NDVI",
                                             .curves = &curve,
                                             .curve_count = 1,
                                             .is_by_date = TRUE});
    g_assert_cmpfloat(axis.low, <, day);
    g_assert_cmpfloat(axis.high, >, day);
    g_assert_cmpfloat(axis.high - axis.low, <=, 31);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plot/one-date", test_one_date_stands_in_its_month);
    return g_test_run();
}
