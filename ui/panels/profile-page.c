#include "ui/panels/profile-page.h"

#include "base/hash.h"
#include "methods/statistics/line-profile.h"
#include "ui/controls/action-button.h"
#include "ui/controls/drawing.h"
#include "ui/controls/plot-view.h"
#include "ui/model/background-task.h"
#include "ui/presets/profiles.h"

static const double longest_in_metres = 5000;

typedef struct {
    NadirArena *arena;
    const char *name;
    const NadirImage *image; /* only the bands that are plotted */
    const NadirShapes *shapes;
    int line;
    const NadirLineProfile *profile;
} Sampling;

G_DECLARE_FINAL_TYPE(NadirProfilePage, nadir_profile_page, NADIR, PROFILE_PAGE, GtkBox)

struct _NadirProfilePage {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirCanvas *canvas;
    NadirBackgroundTask *sampling;
    GtkWidget *caption, *plot;
    guint set;
    int line;
    guint64 key; /* of what the background task was last given */
};

G_DEFINE_FINAL_TYPE(NadirProfilePage, nadir_profile_page, GTK_TYPE_BOX)

static void nadir_profile_page_class_init(NadirProfilePageClass *class)
{
}

static void nadir_profile_page_init(NadirProfilePage *self)
{
}

static gboolean sample(gpointer job, NadirRun *run, GError **error)
{
    Sampling *sampling = job;
    if (nadir_rect_is_empty(sampling->shapes->at[sampling->line].bounds))
        return nadir_line_profile_fail_outside(error);
    sampling->profile = nadir_line_profile_measure(run, sampling->arena, sampling->image,
                                                   sampling->shapes, sampling->line, NAN, error);
    if (sampling->profile == NULL)
        return FALSE;
    return sampling->profile->inside_count > 0 || nadir_line_profile_fail_outside(error);
}

static double length_of(const NadirLineProfile *profile)
{
    return profile->distances[profile->count - 1];
}

/* The metres or pixels in one unit of the plot's x axis. */
static double unit_of(const NadirLineProfile *profile)
{
    return profile->is_in_metres && length_of(profile) > longest_in_metres ? 1000 : 1;
}

static const char *distance_title(const NadirLineProfile *profile)
{
    if (!profile->is_in_metres)
        return _("Distance (pixels)");
    return unit_of(profile) > 1 ? _("Distance (km)") : _("Distance (m)");
}

static void show_plot(NadirProfilePage *self, const Sampling *sampling)
{
    const NadirLineProfile *profile = sampling->profile;
    const NadirImage *image = sampling->image;
    g_autofree double *distances = g_new(double, profile->count);
    for (int i = 0; i < profile->count; i++)
        distances[i] = profile->distances[i] / unit_of(profile);
    NadirCurve curves[3];
    for (int i = 0; i < image->band_count; i++)
        curves[i] = (NadirCurve){.name = image->bands[i].name,
                                 .x = distances,
                                 .y = profile->values + (size_t)i * profile->count,
                                 .count = profile->count,
                                 .rgb = image->band_count == 3 ? nadir_channel_colour(i) : 0};
    const char *unit = *image->bands->unit != '\0' ? nadir_band_unit(image->bands) : _("Value");
    nadir_plot_view_show(self->plot, &(NadirPlot){.x_title = distance_title(profile),
                                                  .y_title = unit,
                                                  .curves = curves,
                                                  .curve_count = image->band_count});
}

static void show_problem(NadirProfilePage *self, const char *cause)
{
    nadir_show_text(self->caption, cause);
    nadir_plot_view_show(self->plot, &(NadirPlot){0});
}

static void take_profile(gpointer self, gpointer job, const GError *error)
{
    const Sampling *sampling = job;
    if (error != NULL) {
        show_problem(self, error->message);
        return;
    }
    const NadirLineProfile *profile = sampling->profile;
    g_autofree char *length = nadir_format_length(length_of(profile), !profile->is_in_metres);
    g_autofree char *caption =
        profile->inside_count < profile->count
            ? g_strdup_printf(_("%s: %s, partly outside the scene"), sampling->name, length)
            : g_strdup_printf("%s: %s", sampling->name, length);
    nadir_show_text(((NadirProfilePage *)self)->caption, caption);
    show_plot(self, sampling);
}

/* The bands on screen, or those that would be shown of the values under a class map. */
static const NadirImage *choose_bands(const NadirFrame *frame, NadirArena *arena)
{
    const NadirImage *all = nadir_preset_profile_image(frame);
    const NadirBandChoice choice =
        all == frame->bands->output ? frame->shown : nadir_bands_by_default(all, nadir_composites);
    NadirImage *chosen = nadir_image_new(arena, all, choice.count);
    for (int i = 0; i < choice.count; i++) {
        chosen->bands[i] = all->bands[choice.bands[i]];
        chosen->signals[i] = all->signals[choice.bands[i]];
    }
    return chosen;
}

const NadirFeatureSet *nadir_profile_page_set(GtkWidget *page)
{
    NadirProfilePage *self = NADIR_PROFILE_PAGE(page);
    const NadirFeatureSet *set =
        nadir_project_set(nadir_document_project(self->workspace->document), self->set);
    if (set == NULL || self->line >= (int)set->features->items->len)
        return NULL;
    return nadir_features_at(set->features, self->line)->is_line ? set : NULL;
}

static void follow_selected_line(NadirProfilePage *self)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
    const int selected = nadir_selection_region(self->workspace->selection);
    if (selected < 0 || !nadir_features_at(set->features, selected)->is_line)
        return;
    self->set = set->id;
    self->line = selected;
}

static void stop(NadirProfilePage *self)
{
    nadir_background_task_cancel(self->sampling);
    self->key = 0;
}

static void refresh(NadirProfilePage *self)
{
    follow_selected_line(self);
    const NadirFeatureSet *set = nadir_profile_page_set(GTK_WIDGET(self));
    gtk_widget_set_visible(GTK_WIDGET(self), set != NULL);
    if (set == NULL) {
        stop(self);
        return;
    }
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    g_autoptr(GError) error = NULL;
    g_autofree char *name =
        nadir_features_name(set->features, self->line, nadir_feature_set_name_field(set));
    Sampling sampling = {.arena = arena,
                         .name = nadir_arena_string(arena, name),
                         .image = choose_bands(frame, arena),
                         .line = self->line};
    if (nadir_frame_check(frame, &error))
        sampling.shapes =
            nadir_regions_place(self->workspace->document, set->features, arena, &error);
    if (sampling.shapes == NULL) {
        stop(self);
        show_problem(self, error->message);
        return;
    }
    guint64 key = nadir_hash(nadir_image_key(sampling.image), sampling.shapes->at[self->line].key);
    key = nadir_hash(key, g_str_hash(name));
    if (key == self->key)
        return;
    self->key = key;
    Sampling *job = nadir_arena_copy(arena, &sampling, sizeof sampling);
    nadir_background_task_start(self->sampling, g_steal_pointer(&arena), job);
}

static void mark_place(NadirProfilePage *self, double distance)
{
    const Sampling *last = nadir_background_task_last(self->sampling);
    NadirPosition place = {NAN, NAN};
    if (last != NULL && last->profile != NULL && !isnan(distance)) {
        const NadirLineProfile *profile = last->profile;
        int index = 0;
        while (index + 1 < profile->count &&
               profile->distances[index] < distance * unit_of(profile))
            index++;
        place = profile->positions[index];
    }
    nadir_canvas_highlight(self->canvas, place);
}

static void forget_work(NadirProfilePage *self)
{
    self->key = 0;
}

GtkWidget *nadir_profile_page_new(const NadirWorkspace *workspace, NadirCanvas *canvas)
{
    NadirProfilePage *self =
        g_object_new(nadir_profile_page_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "spacing", 4, "visible", FALSE, NULL);
    self->workspace = workspace;
    self->canvas = canvas;
    self->sampling = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                               sample, take_profile);
    GtkWidget *row = nadir_pack_row(self, 4, NULL);
    self->caption = nadir_pack_label(row, NULL, "numeric");
    gtk_widget_set_hexpand(self->caption, TRUE);
    self->plot = nadir_pack(self, nadir_plot_view_new(140), NULL);
    nadir_plot_view_allow_exploring(self->plot);
    GtkWidget *save = nadir_pack_action(row, "document-save-symbolic", _("Export Profile…"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(save), "win.export-profile");
    nadir_plot_view_pack_button(self->plot, row);
    nadir_connect(self->plot, "pointed", mark_place, self);
    nadir_connect(workspace->selection, "changed", refresh, self);
    nadir_connect(workspace->document, "retrying", forget_work, self);
    nadir_connect(workspace->document, "changed", refresh, self);
    return GTK_WIDGET(self);
}
