#include "ui/panels/display-panel.h"

#include "ui/controls/slider.h"
#include "ui/panels/histogram.h"

static const double min_gamma = 0.01;
static const double max_gamma = 100;

struct _NadirDisplayPanel {
    AdwBin parent;
    NadirDocument *document;
    NadirDisplay *display;
    GtkWidget *controls, *charts, *no_imagery_note;
    GtkWidget *method, *area, *sharing, *map, *gamma;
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
    self->method = add_list(
        self, _("Stretch"),
        (const char *const[]){_("Automatic"), _("2 to 98 %"), _("Minimum to maximum"),
                              _("2 standard deviations"), _("Equalised"), _("By hand"), NULL});
    self->area = add_list(self, _("Extent"),
                          (const char *const[]){_("Whole scene"), _("Current view"), NULL});
    self->sharing =
        add_list(self, _("Layers"),
                 (const char *const[]){_("Each its own stretch"), _("One for like bands"), NULL});
    self->map = add_list(self, _("Colours"), maps);
    self->gamma = nadir_pack(self->controls, nadir_slider_new(_("Gamma"), NULL), NULL);
    nadir_slider_set_range(self->gamma, 0.25, 4, TRUE, 2);
    nadir_connect(self->gamma, "edited", follow_gamma, self);

    self->charts = nadir_pack_column(column, 8, "card padded");
    for (int channel = 0; channel < 3; channel++)
        nadir_pack(self->charts, nadir_histogram_new(workspace, channel), NULL);
    nadir_pack(
        self->charts,
        g_object_new(
            GTK_TYPE_BUTTON, "label", _("Stretch Again"), "action-name", "win.stretch",
            "tooltip-text",
            _("The stretch stays as it is while steps change. This fits it to the present values."),
            NULL),
        NULL);
    nadir_connect(self->display, "changed", refresh, self);
    return GTK_WIDGET(self);
}
