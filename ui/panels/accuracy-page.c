#include "ui/panels/accuracy-page.h"

#include "ui/controls/action-button.h"
#include "ui/panels/sample-stepper.h"
#include "ui/panels/step-tables.h"
#include "ui/presets/presets.h"

G_DECLARE_FINAL_TYPE(NadirAccuracyPage, nadir_accuracy_page, NADIR, ACCURACY_PAGE, GtkBox)

struct _NadirAccuracyPage {
    GtkBox parent;
    const NadirWorkspace *workspace;
    GtkWidget *export_button;
    gboolean has_assessment;
};

G_DEFINE_FINAL_TYPE(NadirAccuracyPage, nadir_accuracy_page, GTK_TYPE_BOX)

static void nadir_accuracy_page_class_init(NadirAccuracyPageClass *class)
{
}

static void nadir_accuracy_page_init(NadirAccuracyPage *self)
{
}

static void refresh(NadirAccuracyPage *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const int position = nadir_preset_find_land_cover(frame->layer, NADIR_LAND_COVER_ACCURACY);
    gboolean is_trained =
        nadir_preset_find_land_cover(frame->layer, NADIR_LAND_COVER_TRAINING) >= 0;
    gtk_widget_set_visible(GTK_WIDGET(self), nadir_image_legend(frame->all_steps->output) != NULL ||
                                                 is_trained || position >= 0);

    const NadirExplanation *explanation =
        position >= 0 ? nadir_insights_get(self->workspace->insights, position) : NULL;
    gboolean had_assessment = self->has_assessment;
    self->has_assessment = explanation != NULL && explanation->insight.tables->rows > 0;
    gtk_widget_set_visible(self->export_button, self->has_assessment);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->export_button), "i", position);
    if (self->has_assessment && !had_assessment)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.show-result", "s", "accuracy");
}

GtkWidget *nadir_accuracy_page_new(const NadirWorkspace *workspace)
{
    NadirAccuracyPage *self =
        g_object_new(nadir_accuracy_page_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "spacing", 4, "visible", FALSE, NULL);
    self->workspace = workspace;
    GtkWidget *controls = nadir_pack_row(self, 6, NULL);
    gtk_widget_set_hexpand(nadir_pack(controls, nadir_sample_stepper_new(workspace), NULL), TRUE);
    self->export_button =
        nadir_pack_action(controls, "document-save-symbolic", _("Export Accuracy Table…"));
    g_object_set(self->export_button, "valign", GTK_ALIGN_START, NULL);
    gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(self->export_button),
                                            "win.export-table(0)");
    nadir_pack(self, nadir_step_tables_new(workspace, TRUE), NULL);
    nadir_connect(workspace->insights, "changed", refresh, self);
    return GTK_WIDGET(self);
}
