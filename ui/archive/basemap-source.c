/* The dialog that names the basemap's server. */
#include "ui/archive/basemap.h"

static char *read_entry(gpointer dialog, const char *key)
{
    return g_strstrip(g_strdup(gtk_editable_get_text(g_object_get_data(dialog, key))));
}

static void check_template(AdwMessageDialog *dialog, GtkWidget *entry)
{
    g_autofree char *template = read_entry(dialog, "template");
    gboolean is_valid = *template == '\0' || nadir_basemap_template_is_valid(template);
    adw_message_dialog_set_response_enabled(dialog, "show", is_valid);
    nadir_set_css_class(entry, "error", !is_valid);
}

/* One server's attribution is not left on another's map. */
static void drop_old_attribution(GObject *dialog)
{
    NadirBasemap *basemap = g_object_get_data(dialog, "basemap");
    const char *old = nadir_basemap_template(basemap);
    g_autofree char *template = read_entry(dialog, "template");
    g_autofree char *attribution = read_entry(dialog, "attribution");
    if (strncmp(template, old, strcspn(old, "{")) != 0 &&
        g_str_equal(attribution, nadir_basemap_attribution(basemap)))
        gtk_editable_set_text(g_object_get_data(dialog, "attribution"), "");
}

static void take_source(NadirBasemap *basemap, const char *response, GObject *dialog)
{
    g_autofree char *template = read_entry(dialog, "template");
    g_autofree char *attribution = read_entry(dialog, "attribution");
    nadir_basemap_set_source(basemap, template, attribution);
    g_object_set(basemap, "is-on", TRUE, NULL);
}

static GtkWidget *add_entry(AdwMessageDialog *dialog, const char *key, const char *title,
                            const char *text)
{
    GtkWidget *column = adw_message_dialog_get_extra_child(dialog);
    nadir_pack_label(column, title, "caption-heading");
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", text, "width-chars", 44,
                                    "activates-default", TRUE, NULL);
    nadir_set_accessible_name(entry, title);
    g_object_set_data(G_OBJECT(dialog), key, entry);
    return nadir_pack(column, entry, NULL);
}

void nadir_show_basemap_source(GtkWindow *parent, NadirBasemap *basemap)
{
    GtkWidget *widget = adw_message_dialog_new(
        parent, _("Basemap Source"),
        _("The address of an XYZ tile server, with {z}, {x} and {y}. The server learns which "
          "places you look at. An empty address restores OpenStreetMap."));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    adw_message_dialog_set_extra_child(dialog, nadir_pack_column(NULL, 6, NULL));
    GtkWidget *template =
        add_entry(dialog, "template", _("URL template"), nadir_basemap_template(basemap));
    add_entry(dialog, "attribution", _("Attribution"), nadir_basemap_attribution(basemap));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "show", _("_Show"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "show", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "show");
    g_object_set_data(G_OBJECT(dialog), "basemap", basemap);
    nadir_connect(template, "changed", check_template, dialog);
    nadir_connect(template, "changed", drop_old_attribution, dialog);
    nadir_connect(dialog, "response::show", take_source, basemap);
    nadir_present_dialog(widget);
}
