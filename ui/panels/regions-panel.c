#include "ui/panels/regions-panel.h"

#include "ui/controls/field.h"

enum {
    COLUMNS = 5
};

struct _NadirRegionsPanel {
    AdwBin parent;
    const NadirWorkspace *workspace;
    NadirSurvey *survey;
    GtkWidget *hint, *card, *chooser, *name, *size, *columns[COLUMNS], *error, *plot_button,
        *export_button;
    int shown; /* the region's index */
    gboolean is_refreshing;
};

G_DEFINE_FINAL_TYPE(NadirRegionsPanel, nadir_regions_panel, ADW_TYPE_BIN)

static void nadir_regions_panel_class_init(NadirRegionsPanelClass *class)
{
}

static void nadir_regions_panel_init(NadirRegionsPanel *self)
{
}

/* One label for each column, since a cube would need a thousand for its cells. */
static void show_statistics(NadirRegionsPanel *self, const NadirImage *image,
                            const NadirStatistics *statistics)
{
    const char *headings[COLUMNS] = {_("Band"), _("Mean"), _("Std. dev."), _("Min."), _("Max.")};
    for (int column = 0; column < COLUMNS; column++) {
        g_autoptr(GString) text = g_string_new(headings[column]);
        for (int i = 0; statistics != NULL && i < statistics->band_count; i++) {
            const NadirBandStatistics *band = &statistics->bands[i];
            const double figures[COLUMNS] = {0, band->mean, band->deviation, band->minimum,
                                             band->maximum};
            g_string_append_printf(text, "\n%s",
                                   column == 0 ? image->bands[i].name
                                               : nadir_figure(figures[column]).text);
        }
        nadir_show_text(self->columns[column], statistics != NULL ? text->str : NULL);
    }

    g_autoptr(GString) size = g_string_new(statistics == NULL ? _("Measuring…") : NULL);
    if (statistics != NULL)
        g_string_printf(size, _("%s px"), nadir_figure((double)statistics->pixels).text);
    if (statistics != NULL && !isnan(statistics->km2))
        g_string_append_printf(g_string_append(size, ", "), _("%s km²"),
                               nadir_figure(statistics->km2).text);
    nadir_show_text(self->size, size->str);
}

static void refresh(NadirRegionsPanel *self)
{
    const GPtrArray *regions = nadir_survey_regions(self->survey);
    const NadirMeasurements *measurements = nadir_survey_measurements(self->survey);
    gboolean has_figures = measurements != NULL && measurements->error == NULL;
    gtk_widget_set_visible(self->hint, regions->len == 0);
    gtk_widget_set_visible(self->card, regions->len > 0);
    gtk_widget_set_visible(self->export_button, regions->len > 0);
    gtk_widget_set_sensitive(self->export_button, has_figures);
    if (regions->len == 0)
        return;

    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    gtk_widget_set_visible(self->plot_button,
                           !nadir_frame_is_derived(frame) && frame->bands->output->band_count > 1);
    NadirFocus focus = nadir_survey_focus(self->survey);
    self->shown =
        focus.kind == NADIR_FOCUS_REGION ? focus.index : MIN(self->shown, (int)regions->len - 1);
    g_autofree const char **names = g_new0(const char *, regions->len + 1);
    for (guint i = 0; i < regions->len; i++)
        names[i] = ((const NadirDrawnRegion *)regions->pdata[i])->name;
    self->is_refreshing = TRUE;
    nadir_drop_down_set_items(self->chooser, names);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->chooser), self->shown);
    self->is_refreshing = FALSE;
    nadir_field_show(self->name, names[self->shown]);
    nadir_show_text(self->error, measurements != NULL ? measurements->error : NULL);
    show_statistics(self, has_figures ? measurements->image : NULL,
                    has_figures ? measurements->statistics[self->shown] : NULL);
}

static void choose_region(NadirRegionsPanel *self)
{
    if (!self->is_refreshing)
        nadir_survey_set_focus(
            self->survey, (NadirFocus){NADIR_FOCUS_REGION, .index = (int)gtk_drop_down_get_selected(
                                                               GTK_DROP_DOWN(self->chooser))});
}

static void rename_region(NadirRegionsPanel *self)
{
    if (*nadir_field_text(self->name) != '\0')
        nadir_survey_rename_region(self->survey, self->shown, nadir_field_text(self->name));
    refresh(self);
}

static void remove_region(NadirRegionsPanel *self)
{
    nadir_survey_remove_region(self->survey, self->shown);
}

static void add_tool(GtkWidget *row, const char *title, const char *action)
{
    GtkWidget *button = nadir_pack(row, gtk_toggle_button_new_with_label(title), NULL);
    gtk_widget_set_hexpand(button, TRUE);
    gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
}

static void add_card(NadirRegionsPanel *self, GtkWidget *column)
{
    self->card = nadir_pack_column(column, 6, "card padded");
    self->chooser = nadir_pack_titled(self->card, _("Region"), nadir_drop_down_new(NULL));
    nadir_connect(self->chooser, "notify::selected", choose_region, self);
    GtkWidget *row = gtk_widget_get_parent(self->chooser);
    self->plot_button =
        nadir_pack_icon_button(row, "nadir-spectrum-symbolic", _("Plot the mean spectrum"));
    nadir_connect(self->plot_button, "clicked", choose_region, self);
    nadir_connect(nadir_pack_icon_button(row, "user-trash-symbolic", _("Remove the region")),
                  "clicked", remove_region, self);
    self->name = nadir_pack_titled(self->card, _("Name"), nadir_field_new(_("Name"), 0));
    nadir_connect(self->name, "entered", rename_region, self);
    self->size = nadir_pack_label(self->card, NULL, "numeric");
    self->error = nadir_pack_paragraph(self->card, NULL, "caption error");

    GtkWidget *table = nadir_pack_row(self->card, 6, "caption numeric");
    for (int i = 0; i < COLUMNS; i++) {
        self->columns[i] = nadir_pack_label(table, NULL, NULL);
        g_object_set(self->columns[i], "hexpand", TRUE, "xalign", i > 0 ? 1.0 : 0.0, "justify",
                     i > 0 ? GTK_JUSTIFY_RIGHT : GTK_JUSTIFY_LEFT, NULL);
    }
}

GtkWidget *nadir_regions_panel_new(const NadirWorkspace *workspace)
{
    NadirRegionsPanel *self = g_object_new(nadir_regions_panel_get_type(), NULL);
    self->workspace = workspace;
    self->survey = workspace->survey;
    GtkWidget *column = nadir_pack_column(NULL, 8, "panel");
    adw_bin_set_child(ADW_BIN(self), nadir_scroller_new(column));
    GtkWidget *tools = nadir_pack_row(column, 0, "linked");
    add_tool(tools, _("Rectangle"), "win.tool::rectangle");
    add_tool(tools, _("Polygon"), "win.tool::polygon");
    self->hint = nadir_pack_paragraph(
        column,
        _("Draw a region on the scene to measure every band in it, or to export only that part."),
        "dim-label padded");
    self->export_button = nadir_pack(column,
                                     g_object_new(GTK_TYPE_BUTTON, "label", _("Export Statistics…"),
                                                  "action-name", "win.export-statistics", NULL),
                                     NULL);
    add_card(self, column);
    nadir_connect(self->survey, "changed", refresh, self);
    refresh(self);
    return GTK_WIDGET(self);
}
