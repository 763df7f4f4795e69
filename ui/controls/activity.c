#include "ui/controls/activity.h"

#include "source/remote/transfer.h"

enum {
    POLL_MILLISECONDS = 100
};

struct _NadirActivity {
    GtkBox parent;
    NadirBackgroundTask *task;
    GtkWidget *label, *bar, *fetching;
    gint64 received_before;
    guint poll;
};

G_DEFINE_FINAL_TYPE(NadirActivity, nadir_activity, GTK_TYPE_BOX)

static void stop_polling(NadirActivity *self)
{
    g_clear_handle_id(&self->poll, g_source_remove);
}

static void nadir_activity_class_init(NadirActivityClass *class)
{
}

static void cancel(NadirActivity *self)
{
    nadir_background_task_cancel(self->task);
}

static void nadir_activity_init(NadirActivity *self)
{
    GtkWidget *column = nadir_pack_column(self, 6, NULL);
    gtk_widget_set_size_request(column, 280, -1);
    self->label = nadir_pack_label(column, NULL, NULL);
    g_object_set(self->label, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 40, NULL);
    self->bar = nadir_pack(column, gtk_progress_bar_new(), NULL);
    self->fetching = nadir_pack_label(column, NULL, "caption numeric");
    GtkWidget *button = nadir_pack(self, gtk_button_new_with_label(_("Cancel")), NULL);
    nadir_connect(button, "clicked", cancel, self);
    g_signal_connect(self, "destroy", G_CALLBACK(stop_polling), NULL);
}

GtkWidget *nadir_activity_new(NadirBackgroundTask *task)
{
    NadirActivity *self =
        g_object_new(nadir_activity_get_type(), "spacing", 12, "visible", FALSE, NULL);
    self->task = task;
    return nadir_pack(NULL, GTK_WIDGET(self), "floating activity");
}

char *nadir_describe_fetching(gint64 received_before)
{
    g_autofree char *received = g_format_size(nadir_transfer_count_received() - received_before);
    const gint64 pending_bytes = nadir_io_count_pending_bytes();
    if (pending_bytes <= 0)
        return g_strdup_printf(_("Fetched %s"), received);
    g_autofree char *pending = g_format_size(pending_bytes);
    return g_strdup_printf(_("Fetched %s, with about %s to go"), received, pending);
}

/* Slow disks have pending bytes too. */
static void show_fetching(NadirActivity *self)
{
    if (nadir_transfer_count_received() == self->received_before)
        return;
    if (nadir_io_count_pending_bytes() == 0 && !gtk_widget_get_visible(self->fetching))
        return;
    g_autofree char *text = nadir_describe_fetching(self->received_before);
    nadir_show_text(self->fetching, text);
}

static gboolean poll_task(gpointer data)
{
    NadirActivity *self = data;
    double progress = nadir_background_task_progress(self->task);
    if (progress > 0)
        gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->bar), progress);
    else
        gtk_progress_bar_pulse(GTK_PROGRESS_BAR(self->bar));
    show_fetching(self);
    gtk_widget_set_visible(GTK_WIDGET(self), nadir_background_task_is_running(self->task));
    if (!nadir_background_task_is_running(self->task))
        stop_polling(self);
    return G_SOURCE_CONTINUE;
}

void nadir_activity_begin(GtkWidget *activity, const char *text)
{
    NadirActivity *self = NADIR_ACTIVITY(activity);
    gtk_label_set_text(GTK_LABEL(self->label), text);
    nadir_set_accessible_name(self->bar, text);
    nadir_show_text(self->fetching, NULL);
    self->received_before = nadir_transfer_count_received();
    if (self->poll == 0)
        self->poll = g_timeout_add(POLL_MILLISECONDS, poll_task, self);
}
