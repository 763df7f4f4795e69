#include "ui/panels/display-panel.h"

#include "ui/controls/action-button.h"
#include "ui/controls/slider.h"
#include "ui/panels/histogram.h"

static const double min_gamma = 0.01;
static const double max_gamma = 100;

struct _NadirDisplayPanel {
    AdwBin parent;
    NadirDocument *document;
    NadirDisplay *display;
    GtkWidget *controls, *charts, *no_imagery_note;
    GtkWidget *method, *area, *sharing, *map, *gamma, *opacity;
    gboolean is_refreshing;
};

G_DEFINE_FINAL_TYPE(NadirDisplayPanel, nadir_display_panel, ADW_TYPE_BIN)

static void nadir_display_panel_class_init(NadirDisplayPanelClass *class)
{
}

static void nadir_display_panel_init(NadirDisplayPanel *self)
{
}

static void follow_lists(NadirDisplayPanel *self)
{
    if (self->is_refreshing || nadir_display_look(self->display) == NULL)
        return;
    NadirDisplayOptions options = nadir_display_options(self->display);
    options.stretches_view = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->area)) == 1;
    options.shares_stretch = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->sharing)) == 1;
    NadirLook look = *nadir_display_look(self->display);
    look.manual = nadir_look_tone(&look);
    look.method = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->method));
    look.map = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->map));
    nadir_display_set_look(self->display, &look);
    nadir_display_set_options(self->display, options);
}

static void follow_gamma(NadirDisplayPanel *self, double gamma)
{
    if (gamma < min_gamma || gamma > max_gamma || nadir_display_look(self->display) == NULL) {
        nadir_slider_mark_invalid(self->gamma);
        return;
    }
    NadirLook look = *nadir_display_look(self->display);
    look.gamma = isnan(gamma) ? 1 : gamma;
    nadir_display_set_look(self->display, &look);
}

static void follow_opacity(NadirDisplayPanel *self, double percent, guint drag)
{
    if (percent < 0 || percent > 100) {
        nadir_slider_mark_invalid(self->opacity);
        return;
    }
    NadirLayer *layer = nadir_document_edit(self->document);
    layer->opacity = isnan(percent) ? 1 : percent / 100;
    nadir_document_commit(self->document, layer, drag);
}

static void show_opacity(NadirDisplayPanel *self)
{
    nadir_slider_show(self->opacity, 100 * nadir_document_frame(self->document)->layer->opacity,
                      NULL, NAN);
}

static void refresh(NadirDisplayPanel *self)
{
    const NadirLook *look = nadir_display_look(self->display);
    gtk_widget_set_visible(self->controls, look != NULL);
    gtk_widget_set_visible(self->charts, look != NULL);
    gtk_widget_set_visible(self->no_imagery_note,
                           look == NULL && nadir_display_progress(self->display) < 0);
    if (look == NULL)
        return;
    self->is_refreshing = TRUE;
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->method), look->method);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->area),
                               nadir_display_options(self->display).stretches_view);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->sharing),
                               nadir_display_options(self->display).shares_stretch);
    gtk_widget_set_visible(gtk_widget_get_parent(self->sharing),
                           nadir_document_project(self->document)->layers->len > 1);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->map), look->map);
    gtk_widget_set_visible(gtk_widget_get_parent(self->map), look->band_count == 1);
    nadir_slider_show(self->gamma, look->gamma, NULL, NAN);
    self->is_refreshing = FALSE;
}

static GtkWidget *add_list(NadirDisplayPanel *self, const char *title, const char *const *items)
{
    GtkWidget *drop_down = nadir_pack_titled(self->controls, title, nadir_drop_down_new(items));
    gtk_widget_set_size_request(drop_down, 190, -1);
    nadir_connect(drop_down, "notify::selected", follow_lists, self);
    return drop_down;
}

GtkWidget *nadir_display_panel_new(const NadirWorkspace *workspace)
{
    NadirDisplayPanel *self = g_object_new(nadir_display_panel_get_type(), NULL);
    self->document = workspace->document;
    self->display = workspace->display;
    GtkWidget *column = nadir_pack_column(NULL, 8, "panel");
    adw_bin_set_child(ADW_BIN(self), nadir_scroller_new(column));
    self->opacity = nadir_pack(nadir_pack_column(column, 0, "card padded"),
                               nadir_slider_new(_("Layer opacity"), "%"), NULL);
    nadir_slider_set_range(self->opacity, 0, 100, FALSE, 0);
    nadir_connect(self->opacity, "edited", follow_opacity, self);
    nadir_connect(self->document, "changed", show_opacity, self);
    self->no_imagery_note =
        nadir_pack_paragraph(column,
                             _("Only classes are on screen. Lower their opacity, or "
                               "choose a colour view, to stretch the imagery."),
                             "dim-label padded");

    const char *maps[NADIR_MAP_COUNT + 1] = {0};
    for (NadirColourMap map = 0; map < NADIR_MAP_COUNT; map++)
        maps[map] = nadir_colour_map_title(map);
    self->controls = nadir_pack_column(column, 4, "card padded");
    /* xgettext:no-c-format */
    self->method =
        add_list(self, _("Stretch"),
                 (const char *const[]){_("Automatic"), _("2 to 98 %"), _("Minimum to maximum"),
                                       _("2 standard deviations"), _("Histogram equalisation"),
                                       _("Manual"), NULL});
    self->area = add_list(self, _("Extent"),
                          (const char *const[]){_("Whole scene"), _("Current view"), NULL});
    self->sharing =
        add_list(self, _("Layers"),
                 (const char *const[]){_("Separate stretches"), _("Shared stretch"), NULL});
    self->map = add_list(self, _("Colour ramp"), maps);
    self->gamma = nadir_pack(self->controls, nadir_slider_new(_("Gamma"), NULL), NULL);
    nadir_slider_set_range(self->gamma, 0.25, 4, TRUE, 2);
    nadir_connect(self->gamma, "edited", follow_gamma, self);

    self->charts = nadir_pack_column(column, 8, "card padded");
    for (int channel = 0; channel < 3; channel++)
        nadir_pack(self->charts, nadir_histogram_new(workspace, channel), NULL);
    GtkWidget *button =
        nadir_pack_action(self->charts, "view-refresh-symbolic", _("Recompute Stretch"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.stretch");
    nadir_set_tooltip(
        button,
        _("The stretch stays as it is while steps change. This fits it to the present values."));
    nadir_connect(self->display, "changed", refresh, self);
    return GTK_WIDGET(self);
}
