#include "ui/panels/time-plot.h"

#include "base/hash.h"
#include "base/json-rows.h"
#include "base/json.h"
#include "methods/time/profile.h"
#include "ui/controls/drawing.h"
#include "ui/controls/plot-view.h"
#include "ui/model/background-task.h"
#include "ui/model/timeline.h"
#include "ui/panels/break-pictures.h"

typedef struct {
    NadirArena *arena;
    const NadirSeries *series;
    const NadirImage **images;
    NadirBandChoice bands;
    const NadirShapes *shapes;
    NadirFocus focus;
    double *means;

    /* If the series has a model: the means of its bands on its dates, and its fit to them. */
    const double *modelled_means;
    NadirSeriesFit fit;
} Profile;

struct _NadirTimePlot {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirBackgroundTask *measuring;
    GtkWidget *plot, *pictures;
    guint64 key;
};

G_DEFINE_FINAL_TYPE(NadirTimePlot, nadir_time_plot, GTK_TYPE_BOX)

static void nadir_time_plot_class_init(NadirTimePlotClass *class)
{
}

static void nadir_time_plot_init(NadirTimePlot *self)
{
}

static NadirRect place_of(const Profile *profile)
{
    if (profile->shapes != NULL)
        return profile->shapes->at[profile->focus.index].bounds;
    return (NadirRect){profile->focus.pixel.x, profile->focus.pixel.y, 1, 1};
}

static double *measure_bands(const Profile *profile, NadirRun *run, const NadirImage *const *images,
                             int count, const int *bands, int band_count, GError **error)
{
    double *means = nadir_profile_measure(run, images, count, bands, band_count, profile->shapes,
                                          profile->focus.index, place_of(profile), error);
    return nadir_arena_keep(profile->arena, means, g_free);
}

static gboolean fit_model(Profile *profile, NadirRun *run, GError **error)
{
    const NadirSeriesModel *model = profile->series->model;
    g_autofree const NadirImage **images = g_new(const NadirImage *, model->date_count);
    for (int i = 0; i < model->date_count; i++)
        images[i] = model->dates[i]->image;
    profile->modelled_means = measure_bands(profile, run, images, model->date_count, model->bands,
                                            model->band_count, error);
    if (profile->modelled_means == NULL)
        return FALSE;
    profile->fit = model->fit(model, profile->modelled_means, profile->arena);
    return TRUE;
}

static gboolean measure(gpointer job, NadirRun *run, GError **error)
{
    Profile *profile = job;
    profile->means = measure_bands(profile, run, profile->images, profile->series->count,
                                   profile->bands.bands, profile->bands.count, error);
    if (profile->means == NULL)
        return FALSE;
    return profile->series->model == NULL || fit_model(profile, run, error);
}

/* The curve joins the dates that have data and are not switched off. */
static NadirCurve make_curve(const Profile *profile, int channel, gboolean has_dates)
{
    const NadirSeries *series = profile->series;
    double *x = nadir_arena_alloc(profile->arena, double, series->count);
    double *y = nadir_arena_alloc(profile->arena, double, series->count);
    int count = 0;
    for (int i = 0; i < series->count; i++) {
        double mean = profile->means[channel * series->count + i];
        if (isnan(mean) || series->dates[i].is_skipped)
            continue;
        x[count] = has_dates ? series->dates[i].days : i + 1;
        y[count] = mean;
        count++;
    }
    return (NadirCurve){.name = profile->images[0]->bands[profile->bands.bands[channel]].name,
                        .x = x,
                        .y = y,
                        .count = count,
                        .rgb = profile->bands.count == 3 ? nadir_channel_colour(channel) : 0};
}

/* Turns the observations into dots, and appends their fitted curves. Returns the number of all. */
static int add_fitted_curves(const Profile *profile, NadirCurve *curves)
{
    const NadirSeriesModel *model = profile->series->model;
    int count = profile->bands.count;
    for (int channel = 0; model != NULL && channel < profile->bands.count; channel++) {
        int band = 0;
        while (model->bands[band] != profile->bands.bands[channel])
            band++;
        curves[channel].style = NADIR_CURVE_SCATTERED;
        if (curves[channel].rgb == 0)
            curves[channel].rgb = nadir_series_colour(channel);
        curves[count] = profile->fit.curves[band];
        curves[count].rgb = curves[channel].rgb;
        count++;
    }
    return count;
}

static void show(gpointer owner, gpointer job, const GError *error)
{
    NadirTimePlot *self = owner;
    const Profile *profile = job;
    gtk_widget_set_visible(GTK_WIDGET(self), error == NULL);
    if (error != NULL) {
        nadir_show_toast(self, "%s", error->message);
        return;
    }
    const gboolean has_dates = !isnan(profile->series->dates->days);
    NadirCurve curves[2 * 3];
    for (int channel = 0; channel < profile->bands.count; channel++)
        curves[channel] = make_curve(profile, channel, has_dates);
    const int curve_count = add_fitted_curves(profile, curves);
    const NadirBand *first = &profile->images[0]->bands[profile->bands.bands[0]];
    nadir_plot_view_show(
        self->plot,
        &(NadirPlot){.x_title = has_dates ? _("Date") : _("Scene"),
                     .y_title = *first->unit != '\0' ? nadir_band_unit(first) : _("Value"),
                     .curves = curves,
                     .curve_count = curve_count,
                     .marked_x = profile->fit.break_count > 0 ? profile->fit.breaks : NULL,
                     .marked_count = profile->fit.break_count,
                     .is_by_date = has_dates});
    nadir_break_pictures_show(self->pictures, (NadirPlaceBreaks){.arena = profile->arena,
                                                                 .series = profile->series,
                                                                 .fit = profile->fit,
                                                                 .values = profile->modelled_means,
                                                                 .place = place_of(profile)});
}

/* The bands that show a loss of vegetation best if the model has them, and else its first. */
static NadirBandChoice choose_modelled_bands(const NadirSeriesModel *model)
{
    static const NadirRole roles[] = {NADIR_ROLE_SWIR1, NADIR_ROLE_NIR, NADIR_ROLE_RED};
    const NadirBand *bands = model->dates[0]->image->bands;
    NadirBandChoice choice = {0};
    for (guint role = 0; role < G_N_ELEMENTS(roles); role++)
        for (int i = 0; i < model->band_count && choice.count == (int)role; i++)
            if (bands[model->bands[i]].role == roles[role])
                choice.bands[choice.count++] = model->bands[i];
    if (choice.count == 3)
        return choice;
    choice.count = MIN(model->band_count, 3);
    memcpy(choice.bands, model->bands, choice.count * sizeof *choice.bands);
    return choice;
}

static gboolean prepare_profile(NadirTimePlot *self, const NadirFrame *frame, Profile *profile)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
    const NadirFocus *focus = &profile->focus;
    if (focus->kind == NADIR_FOCUS_REGION && set != NULL)
        profile->shapes =
            nadir_regions_place(self->workspace->document, set->features, profile->arena, NULL);
    gboolean has_place = focus->kind == NADIR_FOCUS_PIXEL ||
                         (profile->shapes != NULL && focus->index < profile->shapes->count &&
                          !nadir_rect_is_empty(profile->shapes->at[focus->index].bounds));
    if (profile->series == NULL || !has_place ||
        !nadir_grid_matches(&profile->series->grid, &frame->result->output->grid))
        return FALSE;
    profile->images = nadir_timeline_images(frame);
    if (profile->images == NULL)
        return FALSE;
    if (profile->series->model != NULL) {
        profile->bands = choose_modelled_bands(profile->series->model);
        return TRUE;
    }
    profile->bands = profile->images[0]->band_count == frame->bands->output->band_count
                         ? frame->shown
                         : nadir_bands_by_default(profile->images[0], nadir_composites);
    return TRUE;
}

static void refresh(NadirTimePlot *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    if (frame == NULL)
        return;
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    Profile *profile =
        nadir_arena_copy(arena,
                         &(Profile){.arena = arena,
                                    .series = nadir_timeline_series(frame),
                                    .focus = nadir_selection_focus(self->workspace->selection)},
                         sizeof(Profile));
    if (!prepare_profile(self, frame, profile)) {
        nadir_background_task_cancel(self->measuring);
        gtk_widget_hide(GTK_WIDGET(self));
        self->key = 0;
        return;
    }
    guint64 key = nadir_hash_bytes(profile->shapes != NULL ? profile->shapes->key : 1,
                                   &profile->focus, sizeof profile->focus);
    key = nadir_hash_bytes(key, &profile->bands, sizeof profile->bands);
    for (int i = 0; i < profile->series->count; i++)
        key = nadir_hash(nadir_hash(key, nadir_image_key(profile->images[i])),
                         profile->series->dates[i].is_skipped);
    if (profile->series->model != NULL)
        key = nadir_hash(key, profile->series->model->key);
    if (key != self->key)
        nadir_background_task_start(self->measuring, g_steal_pointer(&arena), profile);
    self->key = key;
}

const NadirResultTable *nadir_time_plot_tabulate(GtkWidget *plot, NadirArena *arena)
{
    const Profile *profile = nadir_background_task_last(NADIR_TIME_PLOT(plot)->measuring);
    if (profile == NULL || profile->means == NULL ||
        nadir_background_task_is_running(NADIR_TIME_PLOT(plot)->measuring))
        return NULL;
    JsonArray *rows = json_array_new();
    const int count = profile->series->count;
    for (int i = 0; i < count; i++) {
        if (profile->series->dates[i].is_skipped)
            continue;
        JsonObject *row = nadir_rows_add(rows);
        nadir_json_set_string(row, "date", profile->series->dates[i].date);
        nadir_json_set_string(row, "scene", profile->series->dates[i].name);
        for (int band = 0; band < profile->bands.count; band++)
            nadir_json_set_number(row, profile->images[0]->bands[profile->bands.bands[band]].name,
                                  profile->means[band * count + i]);
    }
    return nadir_result_table_from_rows(arena, rows);
}

static void clear_plot(NadirTimePlot *self)
{
    nadir_selection_set_focus(self->workspace->selection, (NadirFocus){0});
}

static void forget_work(NadirTimePlot *self)
{
    self->key = 0;
}

GtkWidget *nadir_time_plot_new(const NadirWorkspace *workspace)
{
    NadirTimePlot *self = g_object_new(nadir_time_plot_get_type(), "visible", FALSE, NULL);
    self->workspace = workspace;
    self->measuring =
        nadir_background_task_new(self, nadir_document_engine(workspace->document), measure, show);
    self->plot = nadir_pack(self, nadir_plot_view_new(140), NULL);
    nadir_plot_view_allow_exploring(self->plot);
    self->pictures = nadir_pack(self, nadir_break_pictures_new(workspace), NULL);
    GtkWidget *buttons = nadir_pack_column(self, 2, NULL);
    nadir_connect(nadir_pack_icon_button(buttons, "edit-clear-all-symbolic", _("Clear the plot")),
                  "clicked", clear_plot, self);
    gtk_actionable_set_action_name(
        GTK_ACTIONABLE(
            nadir_pack_icon_button(buttons, "document-save-symbolic", _("Save the values as CSV"))),
        "win.export-series");
    nadir_plot_view_pack_button(self->plot, buttons);
    nadir_connect(workspace->selection, "changed", refresh, self);
    nadir_connect(workspace->document, "retrying", forget_work, self);
    nadir_connect(workspace->document, "changed", refresh, self);
    return GTK_WIDGET(self);
}
