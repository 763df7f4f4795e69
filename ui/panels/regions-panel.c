#include "ui/panels/regions-panel.h"

#include "raster/areas.h"
#include "ui/controls/action-button.h"
#include "ui/controls/field.h"
#include "ui/panels/zone-table.h"

enum {
    CONTROLS_WIDTH = 250
};

struct _NadirRegionsPanel {
    AdwBin parent;
    const NadirWorkspace *workspace;
    NadirSelection *survey;
    GtkWidget *hint, *sets, *label, *card, *chooser, *name, *size, *table, *error, *plot_button,
        *buttons;
    NadirFeatures *listed; /* in the chooser, by this field */
    int listed_field;
    gboolean is_refreshing;
};

G_DEFINE_FINAL_TYPE(NadirRegionsPanel, nadir_regions_panel, ADW_TYPE_BIN)

static void finalize(GObject *object)
{
    g_clear_pointer(&NADIR_REGIONS_PANEL(object)->listed, nadir_features_unref);
    G_OBJECT_CLASS(nadir_regions_panel_parent_class)->finalize(object);
}

static void nadir_regions_panel_class_init(NadirRegionsPanelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_regions_panel_init(NadirRegionsPanel *self)
{
}

static char *describe_size(const NadirMeasurements *measurements)
{
    if (measurements->shapes->at[measurements->region].is_line)
        return g_strdup(_("A line has no area. The Profile page plots its values."));
    const NadirZone *zone = measurements->zone;
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("%s px"), nadir_readable(zone->total.pixels).text);
    if (!isnan(zone->total.km2))
        g_string_append_printf(g_string_append(text, ", "), _("%s ha"),
                               nadir_readable(nadir_hectares(zone->total.km2)).text);
    if (zone->valid.pixels < zone->total.pixels) {
        g_string_append_c(text, '\n');
        if (isnan(zone->valid.km2))
            g_string_append_printf(text, _("%s px have data."),
                                   nadir_readable(zone->valid.pixels).text);
        else
            g_string_append_printf(text, _("%s ha have data."),
                                   nadir_readable(nadir_hectares(zone->valid.km2)).text);
    }
    if (nadir_shape_is_cut(&measurements->shapes->at[measurements->region], measurements->shapes))
        g_string_append_printf(text, "\n%s",
                               zone->total.pixels > 0
                                   ? _("Only its part within the layer is measured.")
                                   : _("It lies outside the layer."));
    return g_string_free(text, FALSE);
}

void nadir_drop_down_list_sets(GtkWidget *drop_down, const NadirProject *project,
                               const NadirFeatureSet *selected)
{
    g_autofree const char **names = g_new0(const char *, project->sets->len + 1);
    guint index = 0;
    for (guint i = 0; i < project->sets->len; i++)
        names[i] = nadir_project_set_at(project, i)->name;
    g_ptr_array_find(project->sets, selected, &index);
    nadir_drop_down_set_items(drop_down, names);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(drop_down), index);
}

static void list_sets(NadirRegionsPanel *self, const NadirProject *project,
                      const NadirFeatureSet *set)
{
    nadir_drop_down_list_sets(self->sets, project, set);
    gtk_widget_set_visible(gtk_widget_get_parent(self->sets), project->sets->len > 1);

    int field = set != NULL ? nadir_feature_set_name_field(set) : -1;
    guint fields_in_use = field >= 0 ? 1 : 0;
    gboolean has_choice = set != NULL && g_strv_length(set->features->fields) > fields_in_use;
    gtk_widget_set_visible(gtk_widget_get_parent(self->label), has_choice);
    if (!has_choice)
        return;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)set->features->fields);
    if (field < 0)
        g_strv_builder_add(builder, _("Feature number"));
    g_auto(GStrv) fields = g_strv_builder_end(builder);
    nadir_drop_down_set_items(self->label, (const char *const *)fields);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->label),
                               field >= 0 ? (guint)field : g_strv_length(fields) - 1);
}

static void list_regions(NadirRegionsPanel *self, const NadirFeatureSet *set, int region)
{
    int field = nadir_feature_set_name_field(set);
    if (set->features != self->listed || field != self->listed_field) {
        g_auto(GStrv) names = g_new0(char *, set->features->items->len + 1);
        for (guint i = 0; i < set->features->items->len; i++)
            names[i] = nadir_features_name(set->features, i, field);
        nadir_drop_down_set_items(self->chooser, (const char *const *)names);
        g_clear_pointer(&self->listed, nadir_features_unref);
        self->listed = nadir_features_ref(set->features);
        self->listed_field = field;
    }
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->chooser), region);
    g_autofree char *name = nadir_features_name(set->features, region, field);
    nadir_field_show(self->name, name);
}

static void show_measurements(NadirRegionsPanel *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const NadirMeasurements *last = nadir_selection_measurements(self->survey);
    const NadirMeasurements *statistics = last != NULL && last->error == NULL ? last : NULL;
    g_autofree char *size = NULL;
    if (statistics != NULL)
        size = describe_size(statistics);
    else if (last == NULL)
        size = g_strdup(_("Measuring…"));
    nadir_show_text(self->size, size);
    nadir_show_text(self->error, last != NULL ? last->error : NULL);
    nadir_zone_table_show_chosen(self->table, statistics);
    nadir_set_css_class(GTK_WIDGET(self), "stale", !nadir_selection_is_current(self->survey));
    gtk_widget_set_visible(self->plot_button,
                           !nadir_frame_is_derived(frame) && frame->bands->output->band_count > 1);
}

static void refresh(NadirRegionsPanel *self)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
    int region = nadir_selection_region(self->survey);
    gtk_widget_set_visible(self->hint, region < 0);
    gtk_widget_set_visible(self->card, region >= 0);
    gtk_widget_set_visible(self->buttons, region >= 0);
    self->is_refreshing = TRUE;
    list_sets(self, nadir_document_project(self->workspace->document), set);
    if (region >= 0)
        list_regions(self, set, region);
    self->is_refreshing = FALSE;
    if (region >= 0)
        show_measurements(self);
    else
        gtk_widget_hide(self->table);
}

static guint selected(GtkWidget *drop_down)
{
    return gtk_drop_down_get_selected(GTK_DROP_DOWN(drop_down));
}

static void choose_set(NadirRegionsPanel *self)
{
    NadirDocument *document = self->workspace->document;
    if (!self->is_refreshing)
        nadir_document_select(
            document,
            nadir_project_set_at(nadir_document_project(document), selected(self->sets))->id);
}

static void choose_label(NadirRegionsPanel *self)
{
    if (self->is_refreshing)
        return;
    NadirProject *project = nadir_document_edit_project(self->workspace->document);
    NadirFeatureSet *set = nadir_project_set(project, project->measured);
    g_free(set->label);
    set->label = g_strdup(set->features->fields[selected(self->label)]);
    nadir_document_commit_project(self->workspace->document, project, 0);
}

static void choose_region(NadirRegionsPanel *self)
{
    if (self->is_refreshing)
        return;
    nadir_selection_set_focus(self->survey, (NadirFocus){.kind = NADIR_FOCUS_REGION,
                                                         .index = (int)selected(self->chooser)});
    gtk_widget_activate_action(GTK_WIDGET(self), "win.reveal-region", NULL);
}

static void rename_region(NadirRegionsPanel *self)
{
    if (*nadir_field_text(self->name) != '\0' && nadir_selection_region(self->survey) >= 0)
        nadir_regions_rename(self->workspace->document, nadir_selection_region(self->survey),
                             nadir_field_text(self->name));
    refresh(self);
}

static void remove_region(NadirRegionsPanel *self)
{
    nadir_regions_remove(self->workspace->document, nadir_selection_region(self->survey));
}

static GtkWidget *add_list(NadirRegionsPanel *self, GtkWidget *box, const char *title,
                           void (*choose)(NadirRegionsPanel *))
{
    GtkWidget *drop_down = nadir_pack_titled(box, title, nadir_drop_down_new(NULL));
    nadir_connect(drop_down, "notify::selected", choose, self);
    return drop_down;
}

static void add_card(NadirRegionsPanel *self, GtkWidget *column)
{
    self->card = nadir_pack_column(column, 4, NULL);
    self->chooser = add_list(self, self->card, _("Region"), choose_region);
    self->name = nadir_pack_titled(self->card, _("Name"), nadir_field_new(_("Name"), 0));
    nadir_connect(self->name, "entered", rename_region, self);
    self->label = add_list(self, self->card, _("Label field"), choose_label);
    self->size = nadir_pack_paragraph(self->card, NULL, "numeric figure");
    self->error = nadir_pack_paragraph(self->card, NULL, "caption error");
}

static void plot_spectrum(NadirRegionsPanel *self)
{
    choose_region(self);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.show-result", "s", "spectrum");
}

static void add_buttons(NadirRegionsPanel *self, GtkWidget *column)
{
    self->buttons = nadir_pack_row(column, 2, NULL);
    GtkWidget *statistics =
        nadir_pack_action(self->buttons, "document-save-symbolic", _("Export Statistics…"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(statistics), "win.export-statistics");
    GtkWidget *shapes =
        nadir_pack_action(self->buttons, "nadir-polygon-symbolic", _("Export Regions…"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(shapes), "win.export-regions");
    gtk_widget_set_hexpand(shapes, TRUE);
    self->plot_button = nadir_pack_icon_button(self->buttons, "nadir-spectrum-symbolic",
                                               _("Plot the mean spectrum"));
    nadir_connect(self->plot_button, "clicked", plot_spectrum, self);
    nadir_connect(
        nadir_pack_icon_button(self->buttons, "user-trash-symbolic", _("Remove the region")),
        "clicked", remove_region, self);
}

GtkWidget *nadir_regions_panel_new(const NadirWorkspace *workspace)
{
    NadirRegionsPanel *self = g_object_new(nadir_regions_panel_get_type(), NULL);
    self->workspace = workspace;
    self->survey = workspace->selection;
    GtkWidget *page = nadir_pack_row(NULL, 18, NULL);
    adw_bin_set_child(ADW_BIN(self), page);
    GtkWidget *controls = nadir_pack_column(NULL, 4, NULL);
    g_object_set(nadir_pack(page, nadir_scroller_new(controls), NULL), "width-request",
                 CONTROLS_WIDTH, "hexpand", FALSE, NULL);
    self->sets = add_list(self, controls, _("Vector layer"), choose_set);
    self->hint = nadir_pack_paragraph(controls,
                                      _("Draw a region on the scene, or drop a vector file, to "
                                        "measure every band in it or to export only that part."),
                                      "dim-label");
    add_card(self, controls);

    GtkWidget *results = nadir_pack_column(page, 4, NULL);
    add_buttons(self, results);
    GtkWidget *tables = nadir_pack_column(NULL, 12, NULL);
    g_object_set(nadir_pack(results, nadir_scroller_new(tables), NULL), "hexpand", TRUE, "vexpand",
                 TRUE, NULL);
    self->table = nadir_pack(tables, nadir_zone_table_new(), "figure");
    nadir_connect(self->survey, "changed", refresh, self);
    refresh(self);
    return GTK_WIDGET(self);
}
