#include "ui/panels/step-tables.h"

#include "ui/controls/cells-view.h"
#include "ui/presets/presets.h"

G_DECLARE_FINAL_TYPE(NadirStepTables, nadir_step_tables, NADIR, STEP_TABLES, AdwBin)

struct _NadirStepTables {
    AdwBin parent;
    const NadirWorkspace *workspace;
    gboolean are_of_accuracy;
    GtkWidget *views;
};

G_DEFINE_FINAL_TYPE(NadirStepTables, nadir_step_tables, ADW_TYPE_BIN)

static void nadir_step_tables_class_init(NadirStepTablesClass *class)
{
}

static void nadir_step_tables_init(NadirStepTables *self)
{
    self->views = nadir_pack_column(NULL, 14, NULL);
    adw_bin_set_child(ADW_BIN(self),
                      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->views, NULL));
}

static gboolean assesses_accuracy(const NadirFrame *frame, int position)
{
    return position == nadir_preset_find_land_cover(frame->layer, NADIR_LAND_COVER_TRAINING) ||
           position == nadir_preset_find_land_cover(frame->layer, NADIR_LAND_COVER_ACCURACY);
}

const char *nadir_step_tables_page(const NadirFrame *frame, int position)
{
    return assesses_accuracy(frame, position) ? "accuracy" : "tables";
}

/* Shows them from `view` on, adding views as needed. Returns the first that is left over, or NULL.
 */
static GtkWidget *show_tables(NadirStepTables *self, const NadirExplanation *explanation,
                              GtkWidget *view)
{
    const NadirInsight *insight = &explanation->insight;
    for (guint i = 0; i < G_N_ELEMENTS(insight->tables); i++) {
        if (insight->tables[i].rows == 0)
            continue;
        if (view == NULL)
            view = nadir_pack(self->views, nadir_cells_view_new(), NULL);
        nadir_cells_view_show(view, _(explanation->stage.step->module->title), &insight->tables[i]);
        view = gtk_widget_get_next_sibling(view);
    }
    return view;
}

static void refresh(NadirStepTables *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    GtkWidget *spare = gtk_widget_get_first_child(self->views);
    for (int position = frame->outcome_count - 1; position >= 0; position--) {
        const NadirExplanation *explanation =
            nadir_insights_get(self->workspace->insights, position);
        if (explanation != NULL && assesses_accuracy(frame, position) == self->are_of_accuracy)
            spare = show_tables(self, explanation, spare);
    }
    gtk_widget_set_visible(GTK_WIDGET(self), spare != gtk_widget_get_first_child(self->views));
    for (; spare != NULL; spare = gtk_widget_get_next_sibling(spare))
        gtk_widget_hide(spare);
    nadir_set_css_class(self->views, "stale",
                        nadir_insights_are_pending(self->workspace->insights));
}

GtkWidget *nadir_step_tables_new(const NadirWorkspace *workspace, gboolean are_of_accuracy)
{
    NadirStepTables *self =
        g_object_new(nadir_step_tables_get_type(), "visible", FALSE, "vexpand", TRUE, NULL);
    self->workspace = workspace;
    self->are_of_accuracy = are_of_accuracy;
    nadir_connect(workspace->insights, "changed", refresh, self);
    return GTK_WIDGET(self);
}
