#include "ui/panels/time-bar.h"

#include "base/hash.h"
#include "methods/time/profile.h"
#include "ui/controls/drawing.h"
#include "ui/controls/slider.h"
#include "ui/model/background-task.h"
#include "ui/model/timeline.h"

enum {
    MARGIN = 12,
    BARS_HEIGHT = 34,
    HEIGHT = 56,
    FRAME_MILLISECONDS = 500,
};

static const guint32 shown_colour = 0xe8873a;
static const guint32 used_colour = 0x3b7dd8;
static const guint32 unused_colour = 0x909090;

static const struct {
    const char *title, *months;
} seasons[] = {{N_("All year")},
               {N_("March to May"), "3,4,5"},
               {N_("June to August"), "6,7,8"},
               {N_("September to November"), "9,10,11"},
               {N_("December to February"), "12,1,2"}};

typedef struct {
    const NadirSeries *series;
    double *fractions;
} Cloudiness;

struct _NadirTimeBar {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirBackgroundTask *measuring;
    GtkWidget *dates, *play, *label, *use_check, *together, *season;
    guint64 measured_key;
    guint drag, playing;
    int anchor, reached; /* of a range that is being dragged; the anchor is -1 in a scrub */
    gboolean is_refreshing;
};

G_DEFINE_FINAL_TYPE(NadirTimeBar, nadir_time_bar, GTK_TYPE_BOX)

static void dispose(GObject *object)
{
    g_clear_handle_id(&NADIR_TIME_BAR(object)->playing, g_source_remove);
    G_OBJECT_CLASS(nadir_time_bar_parent_class)->dispose(object);
}

static void nadir_time_bar_class_init(NadirTimeBarClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
}

static void nadir_time_bar_init(NadirTimeBar *self)
{
}

static const NadirSeries *series_of(NadirTimeBar *self)
{
    return nadir_timeline_series(nadir_workspace_frame(self->workspace));
}

static int shown_of(NadirTimeBar *self)
{
    return nadir_timeline_shown(nadir_workspace_frame(self->workspace));
}

static double cloud_fraction_of(NadirTimeBar *self, int index)
{
    const Cloudiness *last = nadir_background_task_last(self->measuring);
    return last != NULL && last->series->count == series_of(self)->count ? last->fractions[index]
                                                                         : NAN;
}

static void refresh(NadirTimeBar *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const NadirSeries *series = series_of(self);
    gtk_widget_set_visible(GTK_WIDGET(self), series != NULL);
    if (series == NULL)
        return;
    const int shown = shown_of(self);
    const NadirDate *date = &series->dates[MAX(shown, 0)];
    g_autoptr(GString) text = g_string_new(date->date != NULL ? date->date : date->name);
    if (shown < 0)
        g_string_printf(text, _("%d of %d dates"), series->used_count, series->count);
    else if (!isnan(cloud_fraction_of(self, shown)))
        g_string_append_printf(text, _(", %.0f %% cloud or shadow"),
                               100 * cloud_fraction_of(self, shown));
    nadir_show_text(self->label, text->str);

    const NadirValue *months =
        nadir_step_get(frame->layer->steps->pdata[nadir_timeline_position(frame)], "months");
    guint season = G_N_ELEMENTS(seasons) - 1;
    while (season > 0 &&
           g_strcmp0(seasons[season].months, months != NULL ? months->text : NULL) != 0)
        season--;
    self->is_refreshing = TRUE;
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->season), season);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(self->use_check), !date->is_skipped);
    self->is_refreshing = FALSE;
    gtk_widget_set_visible(self->use_check, shown >= 0);
    gtk_widget_set_sensitive(self->together, shown >= 0);
    gtk_widget_queue_draw(self->dates);
}

static gboolean measure(gpointer job, NadirRun *run, GError **error)
{
    const Cloudiness *cloudiness = job;
    /* A date that cannot be read is named when it is shown. */
    for (int i = 0; i < cloudiness->series->count; i++)
        nadir_date_masked_share(run, &cloudiness->series->dates[i], &cloudiness->fractions[i],
                                NULL);
    return !g_cancellable_set_error_if_cancelled(run->cancellable, error);
}

static void take_measured(gpointer self, gpointer job, const GError *error)
{
    refresh(self);
}

/* It waits for the picture, which comes first. */
static void measure_when_idle(NadirTimeBar *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const NadirSeries *series = frame != NULL ? series_of(self) : NULL;
    guint64 key = 0;
    for (int i = 0; series != NULL && i < series->count; i++)
        key = nadir_hash(key, nadir_signal_key(*series->dates[i].after->signals));
    if (series == NULL || key == self->measured_key ||
        !nadir_presenter_status(self->workspace->presenter)->is_complete ||
        nadir_presenter_is_streaming(self->workspace->presenter))
        return;
    self->measured_key = key;
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    Cloudiness *cloudiness = nadir_arena_alloc(arena, Cloudiness, 1);
    cloudiness->series = series;
    cloudiness->fractions = nadir_arena_alloc(arena, double, series->count);
    nadir_background_task_start(self->measuring, arena, cloudiness);
}

static double x_of(NadirTimeBar *self, int index)
{
    const NadirSeries *series = series_of(self);
    double share = (series->dates[index].days - series->dates->days) /
                   (series->dates[series->count - 1].days - series->dates->days);
    /* Scenes without dates are spread evenly. */
    if (!(share >= 0 && share <= 1))
        share = (index + 0.5) / series->count;
    return MARGIN + share * (gtk_widget_get_width(self->dates) - 2 * MARGIN);
}

static int date_at(NadirTimeBar *self, double x)
{
    int nearest = 0;
    for (int i = 1; i < series_of(self)->count; i++)
        if (fabs(x_of(self, i) - x) < fabs(x_of(self, nearest) - x))
            nearest = i;
    return nearest;
}

static void draw_date_bar(NadirTimeBar *self, cairo_t *cairo, int index, double x)
{
    const NadirDate *date = &series_of(self)->dates[index];
    nadir_set_widget_colour(cairo, self->dates, 0.15);
    cairo_rectangle(cairo, x - 3, 2, 6, BARS_HEIGHT - 2);
    cairo_fill(cairo);

    guint32 rgb = unused_colour;
    if (index == shown_of(self))
        rgb = shown_colour;
    else if (date->is_used)
        rgb = used_colour;
    const double clear_height =
        (BARS_HEIGHT - 4) * (1 - fmax(cloud_fraction_of(self, index), 0)) + 2;
    nadir_set_rgb(cairo, rgb, date->is_skipped ? 0.3 : 1);
    cairo_rectangle(cairo, x - 3, BARS_HEIGHT - clear_height, 6, clear_height);
    cairo_fill(cairo);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer data)
{
    NadirTimeBar *self = data;
    const NadirSeries *series = series_of(self);
    if (series == NULL)
        return;
    double last_label_end = -INFINITY;
    double first_used_x = INFINITY;
    double last_used_x = 0;
    for (int i = 0; i < series->count; i++) {
        const NadirDate *date = &series->dates[i];
        const double x = round(x_of(self, i));
        draw_date_bar(self, cairo, i, x);
        if (date->is_used) {
            first_used_x = fmin(first_used_x, x);
            last_used_x = x;
        }
        if (date->date == NULL)
            continue;
        const double label_width = nadir_text_width(self->dates, date->date);
        const double left = CLAMP(x - label_width / 2, 0, width - label_width);
        nadir_set_widget_colour(cairo, self->dates, 0.7);
        if (left > last_label_end + 10)
            last_label_end =
                left + nadir_draw_text(cairo, self->dates, date->date, left, height, 0, 1);
    }
    nadir_set_rgb(cairo, used_colour, 0.5);
    if (first_used_x <= last_used_x)
        cairo_rectangle(cairo, first_used_x - 3, BARS_HEIGHT + 2, last_used_x - first_used_x + 6,
                        4);
    cairo_fill(cairo);
}

static void refuse(NadirTimeBar *self)
{
    nadir_show_toast(self, _("No date is left within these limits."));
    refresh(self);
}

static void continue_drag(NadirTimeBar *self, double dx, double dy, GtkGestureDrag *gesture)
{
    double x, y;
    if (series_of(self) == NULL || !gtk_gesture_drag_get_start_point(gesture, &x, &y))
        return;
    int index = date_at(self, x + dx);
    if (self->anchor < 0)
        nadir_timeline_show(self->workspace->document, index, self->drag);
    else if (index != self->reached)
        nadir_timeline_set_range(self->workspace->document, MIN(index, self->anchor),
                                 MAX(index, self->anchor), self->drag);
    self->reached = index;
}

/* A mere click on the lower part takes the limits away. */
static void begin_drag(NadirTimeBar *self, double x, double y, GtkGestureDrag *gesture)
{
    self->drag = nadir_new_drag();
    self->anchor = y > BARS_HEIGHT ? date_at(self, x) : -1;
    self->reached = self->anchor;
    if (self->anchor >= 0)
        nadir_timeline_set_range(self->workspace->document, 0, series_of(self)->count - 1,
                                 self->drag);
    continue_drag(self, 0, 0, gesture);
}

static void step(NadirTimeBar *self, int direction, guint drag)
{
    const int count = series_of(self)->count;
    int shown = shown_of(self);
    /* From all dates together, back leads to the last and forward to the first. */
    if (shown < 0 && direction < 0)
        shown = 0;
    nadir_timeline_show(self->workspace->document, (shown + direction + count) % count, drag);
}

static void go_back(NadirTimeBar *self)
{
    step(self, -1, 0);
}

static void go_forward(NadirTimeBar *self)
{
    step(self, 1, 0);
}

static gboolean play_next_date(gpointer data)
{
    NadirTimeBar *self = data;
    if (series_of(self) == NULL)
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->play), FALSE);
    else if (nadir_presenter_status(self->workspace->presenter)->is_complete)
        step(self, 1, self->drag);
    return G_SOURCE_CONTINUE;
}

static void follow_play(NadirTimeBar *self)
{
    self->drag = nadir_new_drag();
    g_clear_handle_id(&self->playing, g_source_remove);
    if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->play)))
        self->playing = g_timeout_add(FRAME_MILLISECONDS, play_next_date, self);
}

static void show_together(NadirTimeBar *self)
{
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->play), FALSE);
    nadir_timeline_show(self->workspace->document, -1, 0);
}

static void toggle_date(NadirTimeBar *self)
{
    if (!self->is_refreshing && shown_of(self) >= 0 &&
        !nadir_timeline_toggle_date(self->workspace->document, shown_of(self)))
        refuse(self);
}

static void choose_season(NadirTimeBar *self)
{
    if (!self->is_refreshing &&
        !nadir_timeline_choose_months(
            self->workspace->document,
            seasons[gtk_drop_down_get_selected(GTK_DROP_DOWN(self->season))].months))
        refuse(self);
}

static void add_controls(NadirTimeBar *self)
{
    GtkWidget *row = nadir_pack_row(self, 4, NULL);
    nadir_connect(nadir_pack_icon_button(row, "go-previous-symbolic", _("Previous date")),
                  "clicked", go_back, self);
    self->play = nadir_pack(
        row,
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "icon-name", "media-playback-start-symbolic", NULL),
        "flat");
    nadir_set_name_and_tooltip(self->play, _("Play"));
    nadir_connect(self->play, "toggled", follow_play, self);
    nadir_connect(nadir_pack_icon_button(row, "go-next-symbolic", _("Next date")), "clicked",
                  go_forward, self);
    self->label = nadir_pack_label(row, NULL, "numeric");
    gtk_widget_set_hexpand(self->label, TRUE);
    self->use_check = nadir_pack(row, gtk_check_button_new_with_label(_("Use this date")), NULL);
    nadir_connect(self->use_check, "toggled", toggle_date, self);
    self->together = nadir_pack(row, gtk_button_new_with_label(_("All Dates")), NULL);
    nadir_connect(self->together, "clicked", show_together, self);
    const char *titles[G_N_ELEMENTS(seasons) + 1] = {0};
    for (guint i = 0; i < G_N_ELEMENTS(seasons); i++)
        titles[i] = _(seasons[i].title);
    GtkWidget *titled = nadir_pack_row(row, 8, NULL);
    nadir_pack_label(titled, _("Season"), NULL);
    self->season = nadir_pack(titled, nadir_drop_down_new(titles), NULL);
    nadir_set_accessible_name(self->season, _("Season"));
    nadir_connect(self->season, "notify::selected", choose_season, self);
}

static void forget_work(NadirTimeBar *self)
{
    self->measured_key = 0;
}

GtkWidget *nadir_time_bar_new(const NadirWorkspace *workspace)
{
    NadirTimeBar *self =
        g_object_new(nadir_time_bar_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, "visible",
                     FALSE, "margin-start", 6, "margin-end", 6, "margin-top", 4, NULL);
    self->workspace = workspace;
    self->measuring = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                                measure, take_measured);
    add_controls(self);
    self->dates =
        nadir_pack(self,
                   g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", HEIGHT, "accessible-role",
                                GTK_ACCESSIBLE_ROLE_IMG, "tooltip-text",
                                _("Drag over the bars to see each date, and under them to choose "
                                  "the dates that count."),
                                NULL),
                   NULL);
    nadir_set_accessible_name(self->dates, _("Dates"));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->dates), draw, self, NULL);
    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_widget_add_controller(self->dates, GTK_EVENT_CONTROLLER(drag));
    nadir_connect(drag, "drag-begin", begin_drag, self);
    nadir_connect(drag, "drag-update", continue_drag, self);
    nadir_connect(workspace->document, "retrying", forget_work, self);
    nadir_connect(workspace->document, "changed", refresh, self);
    nadir_connect(workspace->presenter, "changed", measure_when_idle, self);
    return GTK_WIDGET(self);
}
