#include "ui/panels/classes-panel.h"

#include "ui/panels/cluster-names.h"
#include "ui/panels/palette.h"
#include "ui/panels/sample-stepper.h"
#include "ui/panels/scatter.h"
#include "ui/panels/step-card.h"
#include "ui/presets/presets.h"

struct _NadirClassesPanel {
    GtkBox parent;
    const NadirWorkspace *workspace;
    GtkWidget *palette,
        *card_boxes[NADIR_LAND_COVER_STEPS]; /* each for a second card of its step */
    int positions[NADIR_LAND_COVER_STEPS];
};

G_DEFINE_FINAL_TYPE(NadirClassesPanel, nadir_classes_panel, GTK_TYPE_BOX)

static void nadir_classes_panel_class_init(NadirClassesPanelClass *class)
{
}

static void nadir_classes_panel_init(NadirClassesPanel *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
}

static void refresh_cards(NadirClassesPanel *self)
{
    for (int kind = 0; kind < NADIR_LAND_COVER_STEPS; kind++) {
        GtkWidget *card = gtk_widget_get_first_child(self->card_boxes[kind]);
        if (card != NULL && nadir_step_card_fits(card))
            nadir_step_card_refresh(card);
    }
}

static void follow_document(NadirClassesPanel *self)
{
    gboolean has_any = FALSE;
    for (int kind = 0; kind < NADIR_LAND_COVER_STEPS; kind++) {
        int position =
            nadir_preset_find_land_cover(nadir_workspace_frame(self->workspace)->layer, kind);
        if (position != self->positions[kind]) {
            nadir_empty_box(self->card_boxes[kind]);
            if (position >= 0)
                nadir_pack(self->card_boxes[kind], nadir_step_card_new(self->workspace, position),
                           NULL);
        }
        self->positions[kind] = position;
        gtk_widget_set_visible(self->card_boxes[kind], position >= 0);
        if (position >= 0)
            has_any = TRUE;
    }
    gtk_widget_set_visible(self->palette, self->positions[NADIR_LAND_COVER_TRAINING] >= 0);
    gtk_widget_set_visible(GTK_WIDGET(self), has_any);
    refresh_cards(self);
}

GtkWidget *nadir_classes_panel_new(const NadirWorkspace *workspace)
{
    NadirClassesPanel *self = g_object_new(nadir_classes_panel_get_type(), "visible", FALSE, NULL);
    self->workspace = workspace;
    GtkWidget *column = nadir_pack_column(NULL, 8, "panel");
    gtk_widget_set_vexpand(nadir_pack(self, nadir_scroller_new(column), NULL), TRUE);
    self->palette = nadir_pack(column, nadir_palette_view_new(workspace), NULL);
    nadir_pack(column, nadir_cluster_names_new(workspace), NULL);
    GtkWidget *scatter = nadir_pack(nadir_pack_column(column, 0, "card padded"),
                                    gtk_expander_new(_("Scatter plot")), NULL);
    nadir_set_accessible_name(scatter, _("Scatter plot"));
    gtk_expander_set_child(GTK_EXPANDER(scatter), nadir_scatter_view_new(workspace));
    for (int kind = 0; kind < NADIR_LAND_COVER_STEPS; kind++) {
        if (kind == NADIR_LAND_COVER_ACCURACY)
            nadir_pack(column, nadir_sample_stepper_new(workspace), NULL);
        self->card_boxes[kind] = nadir_pack_column(column, 0, NULL);
        self->positions[kind] = -1;
    }
    nadir_connect(workspace->document, "changed", follow_document, self);
    nadir_connect(workspace->insights, "changed", refresh_cards, self);
    return GTK_WIDGET(self);
}
