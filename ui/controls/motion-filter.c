#include "ui/controls/motion-filter.h"

static gboolean filter(GtkEventControllerLegacy *controller, GdkEvent *event, gboolean *is_down)
{
    GdkEventType type = gdk_event_get_event_type(event);
    if (type == GDK_MOTION_NOTIFY && gdk_event_get_time(event) == GDK_CURRENT_TIME)
        return *is_down;
    if (type == GDK_BUTTON_PRESS || type == GDK_BUTTON_RELEASE)
        *is_down = type == GDK_BUTTON_PRESS;
    /* A menu that opens on the press takes the release. */
    if (type == GDK_MOTION_NOTIFY)
        *is_down = (gdk_event_get_modifier_state(event) &
                    (GDK_BUTTON1_MASK | GDK_BUTTON2_MASK | GDK_BUTTON3_MASK)) != 0;
    return GDK_EVENT_PROPAGATE;
}

void nadir_filter_synthetic_motion(GtkWindow *window)
{
    GtkEventController *controller = gtk_event_controller_legacy_new();
    gboolean *is_down = g_new0(gboolean, 1);
    g_object_set_data_full(G_OBJECT(controller), "is-down", is_down, g_free);
    g_signal_connect(controller, "event", G_CALLBACK(filter), is_down);
    gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(window), controller);
}
