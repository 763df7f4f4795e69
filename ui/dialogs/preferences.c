/* The dialogs about the program itself. */
#include "ui/dialogs/dialogs.h"

enum {
    MIN_MEMORY_MIB = 128,
    MAX_MEMORY_MIB = 1 << 22,
    MEMORY_STEP_MIB = 256,
};

static const char *const backends[] = {"auto", "cpu"};

static void follow_device(GtkDropDown *list, GParamSpec *property, NadirSettings *settings)
{
    g_free(settings->backend);
    settings->backend = g_strdup(backends[gtk_drop_down_get_selected(list)]);
}

static void follow_memory(GtkSpinButton *button, NadirSettings *settings)
{
    settings->memory_mib = gtk_spin_button_get_value_as_int(button);
}

static void add_row(GtkWidget *group, const char *title, const char *subtitle, GtkWidget *control)
{
    AdwActionRow *row =
        g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, NULL);
    gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
    nadir_set_accessible_name(control, title);
    adw_action_row_add_suffix(row, control);
    adw_preferences_group_add(ADW_PREFERENCES_GROUP(group), GTK_WIDGET(row));
}

void nadir_show_preferences(GtkWindow *parent, NadirSettings *settings)
{
    GtkWidget *group =
        g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _("Computing"), "description",
                     _("These take effect the next time that Nadir starts."), NULL);
    GtkWidget *device =
        nadir_drop_down_new((const char *const[]){_("GPU if there is one"), _("CPU only"), NULL});
    gtk_drop_down_set_selected(GTK_DROP_DOWN(device), g_strcmp0(settings->backend, "cpu") == 0);
    g_signal_connect(device, "notify::selected", G_CALLBACK(follow_device), settings);
    add_row(group, _("Device"), _("An NVIDIA card is used through CUDA"), device);

    GtkWidget *memory =
        gtk_spin_button_new_with_range(MIN_MEMORY_MIB, MAX_MEMORY_MIB, MEMORY_STEP_MIB);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(memory), settings->memory_mib);
    g_signal_connect(memory, "value-changed", G_CALLBACK(follow_memory), settings);
    add_row(group, _("Memory in MiB"), _("For pixels that are kept so that sliders answer at once"),
            memory);

    GtkWidget *page = adw_preferences_page_new();
    adw_preferences_page_add(ADW_PREFERENCES_PAGE(page), ADW_PREFERENCES_GROUP(group));
    AdwPreferencesWindow *window =
        g_object_new(ADW_TYPE_PREFERENCES_WINDOW, "transient-for", parent, "destroy-with-parent",
                     TRUE, "search-enabled", FALSE, "default-height", 320, NULL);
    adw_preferences_window_add(window, ADW_PREFERENCES_PAGE(page));
    gtk_window_present(GTK_WINDOW(window));
}

void nadir_show_about(GtkWindow *parent)
{
    adw_show_about_window(parent, "application-name", "Nadir", "application-icon",
                          NADIR_APPLICATION_ID, "version", NADIR_VERSION, "comments",
                          _("View and analyse satellite scenes"), "license-type",
                          GTK_LICENSE_MIT_X11, "translator-credits", _("translator-credits"), NULL);
}
