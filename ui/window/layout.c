/* Where each part of the window goes: layers on the left, tools on the canvas, the selected layer's
 * steps and style on the right, and results under the canvas. */
#include "ui/canvas/canvas-basemap.h"
#include "ui/canvas/tool-palette.h"
#include "ui/model/timeline.h"
#include "ui/panels/accuracy-page.h"
#include "ui/panels/attributes-page.h"
#include "ui/panels/choropleth-legend.h"
#include "ui/panels/display-panel.h"
#include "ui/panels/layers-panel.h"
#include "ui/panels/legend.h"
#include "ui/panels/pipeline-panel.h"
#include "ui/panels/profile-page.h"
#include "ui/panels/regions-panel.h"
#include "ui/panels/results-pane.h"
#include "ui/panels/scatter.h"
#include "ui/panels/spectrum-pane.h"
#include "ui/panels/status-bar.h"
#include "ui/panels/step-tables.h"
#include "ui/panels/time-bar.h"
#include "ui/panels/time-plot.h"
#include "ui/panels/warnings-bar.h"
#include "ui/window/window-private.h"

enum {
    FLOATING_LEGEND_WIDTH = 290
};

static GtkWidget *keep_part(NadirWindow *self, GtkWidget *part)
{
    g_ptr_array_add(self->parts, part);
    return part;
}

static void add_result_pages(NadirWindow *self)
{
    const NadirWorkspace *workspace = &self->workspace;
    GtkWidget *pane = self->results_pane;
    nadir_results_pane_add(pane, nadir_regions_panel_new(workspace), "regions", _("Regions"));
    self->attributes = nadir_results_pane_add(pane, nadir_attributes_page_new(workspace),
                                              "attributes", _("Attributes"));
    self->spectra =
        nadir_results_pane_add(pane, nadir_spectrum_pane_new(workspace), "spectrum", _("Spectrum"));
    self->time_plot = nadir_results_pane_add(pane, nadir_time_plot_new(workspace), "time-series",
                                             _("Time Series"));
    self->profile = nadir_results_pane_add(pane, nadir_profile_page_new(workspace, self->canvas),
                                           "profile", _("Profile"));
    nadir_results_pane_add(pane, nadir_scatter_view_new(workspace), "scatter", _("Scatter Plot"));
    nadir_results_pane_add(pane, nadir_accuracy_page_new(workspace), "accuracy", _("Accuracy"));
    nadir_results_pane_add(pane, nadir_step_tables_new(workspace, FALSE), "tables", _("Tables"));
}

/* A click on the map plots its pixel, unless it selects a region in a page that is already open. */
static void show_focus(NadirWindow *self)
{
    GtkWidget *pane = self->results_pane;
    const NadirFocus focus = nadir_selection_focus(self->workspace.selection);
    if (focus.kind == NADIR_FOCUS_MARK)
        nadir_results_pane_show(pane, "spectrum");
    if (focus.kind != NADIR_FOCUS_PIXEL || nadir_results_pane_is_showing(pane, "spectrum"))
        return;
    const NadirPosition centre = {focus.pixel.x + 0.5, focus.pixel.y + 0.5};
    if (gtk_widget_get_visible(pane) &&
        nadir_regions_find(self->workspace.document, centre, 1) >= 0)
        return;
    gboolean is_series = nadir_timeline_series(nadir_workspace_frame(&self->workspace)) != NULL;
    nadir_results_pane_show(pane, is_series ? "time-series" : "spectrum");
}

static void show_pane_states(NadirWindow *self)
{
    g_simple_action_set_state(nadir_window_action(self, "layers-pane"),
                              g_variant_new_boolean(gtk_widget_get_visible(self->layers_panel)));
    g_simple_action_set_state(nadir_window_action(self, "results-pane"),
                              g_variant_new_boolean(gtk_widget_get_visible(self->results_pane)));
}

/* While the list of layers is closed, the selected layer's legend lies in a corner of the map. */
static GtkWidget *new_floating_legend(NadirWindow *self)
{
    GtkWidget *legend = nadir_pack(NULL, nadir_legend_view_new(&self->workspace, 0), "floating");
    gtk_widget_set_size_request(legend, FLOATING_LEGEND_WIDTH, -1);
    GtkWidget *corner = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                     "halign", GTK_ALIGN_START, "valign", GTK_ALIGN_END, NULL);
    nadir_pack(corner, nadir_choropleth_legend_new(&self->workspace, 0), "floating");
    nadir_pack(corner, legend, NULL);
    g_object_bind_property(self->layers_panel, "visible", corner, "visible",
                           G_BINDING_INVERT_BOOLEAN);
    return corner;
}

static void add_overlay(NadirWindow *self, GtkWidget *part)
{
    gtk_overlay_add_overlay(GTK_OVERLAY(self->overlay), keep_part(self, part));
}

static void add_panel(NadirWindow *self, GtkWidget *panel, const char *name, const char *title)
{
    gtk_stack_add_titled(GTK_STACK(self->panels), keep_part(self, panel), name, title);
}

void nadir_window_add_parts(NadirWindow *self)
{
    const NadirWorkspace *workspace = &self->workspace;
    self->layers_panel = keep_part(self, nadir_layers_panel_new(workspace));
    gtk_box_prepend(GTK_BOX(self->columns), self->layers_panel);

    self->canvas = nadir_canvas_new(workspace);
    nadir_canvas_set_basemap(self->canvas, self->basemap);
    gtk_overlay_set_child(GTK_OVERLAY(self->overlay), GTK_WIDGET(self->canvas));
    add_overlay(self, nadir_tool_palette_new(workspace, self->canvas));
    add_overlay(self, new_floating_legend(self));
    add_overlay(self, nadir_warnings_bar_new(workspace));
    nadir_pack(self->stage, keep_part(self, nadir_time_bar_new(workspace)), NULL);
    nadir_pack(self->content, keep_part(self, nadir_status_bar_new(workspace, self->canvas)), NULL);

    self->pipeline_panel = nadir_pipeline_panel_new(workspace);
    add_panel(self, self->pipeline_panel, "steps", _("Steps"));
    add_panel(self, nadir_display_panel_new(workspace), "style", _("Style"));

    self->results_pane = nadir_results_pane_new();
    gtk_paned_set_end_child(GTK_PANED(self->rows), self->results_pane);
    add_result_pages(self);
    nadir_connect(workspace->selection, "focused", show_focus, self);
    nadir_connect(self->results_pane, "notify::visible", nadir_canvas_hold, self->canvas);
    nadir_connect(self->results_pane, "notify::visible", show_pane_states, self);
    nadir_connect(self->layers_panel, "notify::visible", show_pane_states, self);
    show_pane_states(self);
}

void nadir_window_remove_parts(NadirWindow *self)
{
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    gtk_paned_set_end_child(GTK_PANED(self->rows), NULL);
    while (self->parts->len > 0) {
        GtkWidget *part = g_ptr_array_steal_index(self->parts, self->parts->len - 1);
        GtkWidget *parent = gtk_widget_get_parent(part);
        if (GTK_IS_STACK(parent))
            gtk_stack_remove(GTK_STACK(parent), part);
        else if (GTK_IS_OVERLAY(parent))
            gtk_overlay_remove_overlay(GTK_OVERLAY(parent), part);
        else
            gtk_box_remove(GTK_BOX(parent), part);
    }
    gtk_overlay_set_child(GTK_OVERLAY(self->overlay), NULL);
}

void nadir_window_reveal_step(NadirWindow *self, int position)
{
    gtk_stack_set_visible_child(GTK_STACK(self->panels), self->pipeline_panel);
    nadir_pipeline_panel_reveal(self->pipeline_panel, position);
}

static void switch_layers_pane(GSimpleAction *action, GVariant *state, gpointer self)
{
    gtk_widget_set_visible(((NadirWindow *)self)->layers_panel, g_variant_get_boolean(state));
}

static void switch_results_pane(GSimpleAction *action, GVariant *state, gpointer self)
{
    gtk_widget_set_visible(((NadirWindow *)self)->results_pane, g_variant_get_boolean(state));
}

static void show_result(GSimpleAction *action, GVariant *name, gpointer self)
{
    nadir_results_pane_show(((NadirWindow *)self)->results_pane, g_variant_get_string(name, NULL));
}

void nadir_window_set_up_layout(NadirWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "layers-pane", .state = "false", .change_state = switch_layers_pane},
        {.name = "results-pane", .state = "false", .change_state = switch_results_pane},
        {.name = "show-result", .activate = show_result, .parameter_type = "s"},
    };
    nadir_window_add_scene_actions(self, entries, G_N_ELEMENTS(entries));
}
