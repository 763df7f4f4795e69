#include "methods/time/harmonics.h"

double nadir_decimal_year(double days)
{
    static const int days_before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    const int days_before_1970 = 719163;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(days + days_before_1970));
    const int day = days_before_month[g_date_get_month(&date) - 1] + g_date_get_day(&date) - 1;
    return g_date_get_year(&date) + (double)day / NADIR_DAYS_PER_YEAR;
}

NadirHarmonicDate nadir_harmonic_date(double decimal_year, double origin)
{
    const double season = decimal_year - floor(decimal_year);
    NadirHarmonicDate date = {.decimal_year = (float)decimal_year,
                              .day_of_year = (int)lround(season * NADIR_DAYS_PER_YEAR)};
    date.terms[NADIR_TERM_CONSTANT] = 1;
    date.terms[NADIR_TERM_YEARS] = (float)(decimal_year - origin);
    for (int harmonic = 0; harmonic < NADIR_MAX_HARMONICS; harmonic++) {
        const double angle = 2 * G_PI * (harmonic + 1) * season;
        date.terms[NADIR_TERM_HARMONICS + 2 * harmonic] = (float)cos(angle);
        date.terms[NADIR_TERM_HARMONICS + 2 * harmonic + 1] = (float)sin(angle);
    }
    return date;
}

static int compare_seasons(gconstpointer a, gconstpointer b, gpointer data)
{
    const NadirHarmonicDate *list = data;
    return list[*(const int *)a].day_of_year - list[*(const int *)b].day_of_year;
}

void nadir_list_harmonic_dates(const NadirDate *const *dates, int count, double origin,
                               NadirHarmonicDate *list)
{
    g_autofree int *order = g_new(int, count);
    for (int i = 0; i < count; i++) {
        list[i] = nadir_harmonic_date(nadir_decimal_year(dates[i]->days), origin);
        order[i] = i;
    }
    g_qsort_with_data(order, count, sizeof *order, compare_seasons, list);
    for (int i = 0; i < count; i++) {
        list[order[i]].earlier_in_season = order[(i + count - 1) % count];
        list[order[i]].later_in_season = order[(i + 1) % count];
    }
}

NadirSeriesModel *nadir_series_model_new(NadirArena *arena, const NadirSeries *series)
{
    const NadirDate **dates = nadir_arena_alloc(arena, const NadirDate *, series->count);
    NadirSeriesModel *model = nadir_arena_alloc(arena, NadirSeriesModel, 1);
    model->dates = dates;
    for (int i = 0; i < series->count; i++)
        if (series->dates[i].is_used)
            dates[model->date_count++] = &series->dates[i];
    return model;
}

NadirCurve *nadir_series_model_new_curves(const NadirSeriesModel *model, NadirArena *arena)
{
    const int count = 2000;
    const double first = model->dates[0]->days;
    const double span = model->dates[model->date_count - 1]->days - first;
    double *x = nadir_arena_alloc(arena, double, count);
    for (int i = 0; i < count; i++)
        x[i] = round(first + span * i / (count - 1));
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, model->band_count);
    for (int band = 0; band < model->band_count; band++) {
        double *y = nadir_arena_alloc(arena, double, count);
        for (int i = 0; i < count; i++)
            y[i] = NAN;
        curves[band] = (NadirCurve){.x = x, .y = y, .count = count, .style = NADIR_CURVE_FITTED};
    }
    return curves;
}
