#include "ui/panels/attributes-page.h"

#include "base/hash.h"
#include "ui/controls/attribute-view.h"
#include "ui/controls/plot-view.h"
#include "ui/model/background-task.h"
#include "ui/panels/choropleth-controls.h"
#include "ui/panels/dates-plot.h"
#include "ui/panels/regions-panel.h"

typedef struct {
    NadirArena *arena;
    NadirProject *project;
    const NadirFeatureSet *set;
    NadirAttributeQuery query;
    const char *sorted_by;
    gboolean is_descending;

    const NadirAttributes *attributes;
    const guint *order;
    const char *error; /* why the table has only the features' own fields, or NULL */
} Tabulation;

struct _NadirAttributesPage {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirBackgroundTask *tabulating;
    guint64 key; /* of what the task was last given */
    char *band;  /* that the user has chosen, or NULL */
    int region;  /* that the table was last scrolled to */
    gboolean is_refreshing;
    GtkWidget *sets, *bands, *by_date, *colouring, *table, *plot_box, *plot, *status;
};

G_DEFINE_FINAL_TYPE(NadirAttributesPage, nadir_attributes_page, GTK_TYPE_BOX)

static void finalize(GObject *object)
{
    g_free(NADIR_ATTRIBUTES_PAGE(object)->band);
    G_OBJECT_CLASS(nadir_attributes_page_parent_class)->finalize(object);
}

static void nadir_attributes_page_class_init(NadirAttributesPageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_attributes_page_init(NadirAttributesPage *self)
{
}

static gboolean tabulate(gpointer data, NadirRun *run, GError **unused)
{
    Tabulation *job = data;
    NadirFeatures *features = job->set->features;
    g_autoptr(GError) error = NULL;
    job->attributes =
        nadir_attributes_measure(job->arena, job->project, features, &job->query, run, &error);
    if (job->attributes == NULL) {
        job->error = nadir_arena_string(job->arena, error->message);
        job->attributes = nadir_attributes_measure(job->arena, job->project, features,
                                                   &(NadirAttributeQuery){0}, run, NULL);
    }
    const int column = nadir_attributes_find_column(job->attributes, job->sorted_by);
    if (column >= 0)
        job->order = nadir_attributes_sort(job->attributes, job->arena, column, job->is_descending);
    return TRUE;
}

static void show_status(NadirAttributesPage *self)
{
    const Tabulation *last = nadir_background_task_last(self->tabulating);
    const gboolean is_stale = nadir_background_task_is_running(self->tabulating);
    g_autoptr(GString) text = g_string_new(NULL);
    if (last == NULL) {
        g_string_assign(text, _("Measuring…"));
    } else if (last->error != NULL) {
        g_string_assign(text, last->error);
    } else {
        const NadirAttributes *attributes = last->attributes;
        for (guint i = 0; i < attributes->notes->len; i++)
            g_string_append_printf(text, "%s ", (const char *)attributes->notes->pdata[i]);
        if (attributes->column_count > NADIR_MAX_SHOWN_COLUMNS)
            g_string_append_printf(text, _("%d of %d columns are shown. An export has them all."),
                                   NADIR_MAX_SHOWN_COLUMNS, attributes->column_count);
    }
    nadir_show_text(self->status, text->str);
    nadir_set_css_class(self->status, "error", last != NULL && last->error != NULL);
    nadir_set_css_class(GTK_WIDGET(self), "stale", is_stale);
}

static void show_plot(NadirAttributesPage *self, const Tabulation *last)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirPlot plot = {0};
    if (last != NULL)
        plot = nadir_plot_dates(arena, last->attributes, nadir_feature_set_name_field(last->set),
                                self->region);
    gtk_widget_set_visible(self->plot_box, plot.curve_count > 0);
    if (plot.curve_count > 0)
        nadir_plot_view_show(self->plot, &plot);
}

/* The view points into the task's last job, so this must follow whatever replaces that. */
static void show_last(NadirAttributesPage *self)
{
    const Tabulation *last = nadir_background_task_last(self->tabulating);
    const NadirAttributes *attributes = last != NULL ? last->attributes : NULL;
    const int region = nadir_selection_region(self->workspace->selection);
    nadir_attribute_view_show(self->table, attributes, last != NULL ? last->order : NULL);
    nadir_attribute_view_select(self->table, region, region != self->region);
    if (last != NULL)
        self->region = region;
    nadir_choropleth_controls_offer(self->colouring, attributes,
                                    last != NULL ? &last->query : NULL);
    show_plot(self, last);
    show_status(self);
}

static void take_table(gpointer self, gpointer job, const GError *error)
{
    show_last(self);
}

/* Rows of other features would select the wrong polygons. */
static void forget_other_features(NadirAttributesPage *self, const NadirFeatureSet *set)
{
    const Tabulation *last = nadir_background_task_last(self->tabulating);
    if (set != NULL && last != NULL && last->set->id == set->id &&
        last->attributes->row_count == set->features->items->len)
        return;
    nadir_attribute_view_show(self->table, NULL, NULL);
    nadir_choropleth_controls_offer(self->colouring, NULL, NULL);
    nadir_background_task_cancel(self->tabulating);
    gtk_widget_hide(self->plot_box);
}

static void list_sets(NadirAttributesPage *self, const NadirProject *project,
                      const NadirFeatureSet *set)
{
    nadir_drop_down_list_sets(self->sets, project, set);
    gtk_widget_set_visible(self->sets, project->sets->len > 1);
}

static const NadirImage *source_of(NadirAttributesPage *self, gboolean *is_by_date)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const NadirImage *dates = NULL;
    if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->by_date)))
        dates = nadir_attributes_source(frame, TRUE);
    *is_by_date = dates != NULL;
    return dates != NULL ? dates : nadir_attributes_source(frame, FALSE);
}

static char *name_band(const NadirImage *image, int band)
{
    return nadir_bands_to_text(image, (NadirBandChoice){.count = 1, .bands = {band}});
}

/* Lists the bands, and gives the query that the controls stand for. Its band is in the arena. */
static NadirAttributeQuery list_bands(NadirAttributesPage *self, NadirArena *arena)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    NadirAttributeQuery query = {.layer = frame->layer->id};
    const NadirImage *source = source_of(self, &query.is_by_date);
    int band = self->band != NULL ? nadir_image_find_band(source, self->band, NULL) : -1;
    if (band < 0)
        band = nadir_attributes_find_band(frame, source, &query, NULL);
    g_autofree const char **names = g_new0(const char *, source->band_count + 1);
    for (int i = 0; i < source->band_count; i++)
        names[i] = source->bands[i].name;
    nadir_drop_down_set_items(self->bands, names);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->bands), band);
    gtk_widget_set_visible(self->bands, source->band_count > 1);
    gtk_widget_set_visible(self->by_date, nadir_attributes_source(frame, TRUE) != NULL);
    query.band = nadir_arena_keep(arena, name_band(source, band), g_free);
    return query;
}

/* The task's jobs keep their features alive, so an address stands for one set of them. */
static guint64 key_of(const Tabulation *job, const NadirFrame *frame)
{
    const guint64 parts[] = {
        job->set->id, (guintptr)job->set->features, nadir_feature_set_name_field(job->set),
        job->sorted_by != NULL ? g_str_hash(job->sorted_by) : 0, job->is_descending};
    return nadir_hash_bytes(nadir_attributes_key(frame, &job->query), parts, sizeof parts);
}

static void update(NadirAttributesPage *self, const NadirFeatureSet *set)
{
    NadirProject *project = nadir_document_project(self->workspace->document);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Tabulation *job = nadir_arena_alloc(arena, Tabulation, 1);
    self->is_refreshing = TRUE;
    list_sets(self, project, set);
    *job = (Tabulation){.arena = arena,
                        .project = nadir_arena_keep(arena, nadir_project_ref(project),
                                                    (GDestroyNotify)nadir_project_unref),
                        .set = set,
                        .query = list_bands(self, arena)};
    self->is_refreshing = FALSE;
    job->sorted_by =
        nadir_arena_string(arena, nadir_attribute_view_sorting(self->table, &job->is_descending));
    const guint64 key = key_of(job, nadir_workspace_frame(self->workspace));
    if (key == self->key)
        return;
    self->key = key;
    forget_other_features(self, set);
    nadir_background_task_start(self->tabulating, g_steal_pointer(&arena), job);
    show_status(self);
}

static void refresh(NadirAttributesPage *self)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
    if (set == NULL) {
        forget_other_features(self, NULL);
        self->key = 0;
    } else if (gtk_widget_get_mapped(GTK_WIDGET(self))) {
        update(self, set);
    }
    gtk_widget_set_visible(GTK_WIDGET(self), set != NULL);
}

static void follow_selection(NadirAttributesPage *self)
{
    if (gtk_widget_get_mapped(GTK_WIDGET(self)) &&
        nadir_selection_region(self->workspace->selection) != self->region)
        show_last(self);
}

static void catch_up(NadirAttributesPage *self)
{
    refresh(self);
    follow_selection(self);
}

static void choose_row(NadirAttributesPage *self, guint row)
{
    const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
    if (set == NULL || row >= set->features->items->len)
        return;
    nadir_selection_set_focus(self->workspace->selection,
                              (NadirFocus){.kind = NADIR_FOCUS_REGION, .index = (int)row});
    gtk_widget_activate_action(GTK_WIDGET(self), "win.reveal-region", NULL);
}

static void choose_set(NadirAttributesPage *self)
{
    NadirDocument *document = self->workspace->document;
    const guint index = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->sets));
    if (!self->is_refreshing)
        nadir_document_select(document,
                              nadir_project_set_at(nadir_document_project(document), index)->id);
}

static void choose_band(NadirAttributesPage *self)
{
    if (self->is_refreshing)
        return;
    gboolean is_by_date;
    g_free(self->band);
    self->band = name_band(source_of(self, &is_by_date),
                           (int)gtk_drop_down_get_selected(GTK_DROP_DOWN(self->bands)));
    refresh(self);
}

const NadirResultTable *nadir_attributes_page_tabulate(GtkWidget *page, NadirArena *arena,
                                                       GError **error)
{
    NadirAttributesPage *self = NADIR_ATTRIBUTES_PAGE(page);
    const NadirFeatureSet *set = nadir_regions_set(self->workspace->document);
    if (set != NULL)
        update(self, set);
    const Tabulation *last = nadir_background_task_last(self->tabulating);
    if (last == NULL || nadir_background_task_is_running(self->tabulating)) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The table is still being measured. Export it when it is complete."));
        return NULL;
    }
    if (last->error != NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, "%s", last->error);
        return NULL;
    }
    nadir_arena_depend_on(arena, last->arena);
    return last->attributes->table;
}

static GtkWidget *add_list(NadirAttributesPage *self, GtkWidget *row, const char *name,
                           void (*choose)(NadirAttributesPage *))
{
    GtkWidget *list = nadir_pack(row, nadir_drop_down_new(NULL), NULL);
    nadir_set_name_and_tooltip(list, name);
    nadir_connect(list, "notify::selected", choose, self);
    return list;
}

static void add_controls(NadirAttributesPage *self)
{
    GtkWidget *row = nadir_pack_row(self, 8, NULL);
    self->sets = add_list(self, row, _("Vector layer"), choose_set);
    self->bands = add_list(self, row, _("Band"), choose_band);
    self->by_date = nadir_pack(row, gtk_toggle_button_new_with_label(_("By Date")), NULL);
    nadir_set_tooltip(self->by_date, _("Show the mean on each date, and its peak"));
    nadir_connect(self->by_date, "toggled", refresh, self);
    self->colouring = nadir_pack(row, nadir_choropleth_controls_new(self->workspace), NULL);

    g_autoptr(GMenu) menu = g_menu_new();
    g_menu_append(menu, _("_CSV…"), "win.export-attributes-csv");
    g_menu_append(menu, _("_GeoPackage…"), "win.export-attributes-gpkg");
    g_menu_append(menu, _("Geo_JSON…"), "win.export-attributes-geojson");
    g_menu_append(menu, _("_Shapefile…"), "win.export-attributes-shp");
    GtkWidget *export =
        nadir_pack(row, nadir_menu_button_new(NULL, _("Export Table"), G_MENU_MODEL(menu)), NULL);
    g_object_set(export, "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL);
}

static void add_table_and_plot(NadirAttributesPage *self)
{
    const int min_table_width = 300;
    const int min_plot_width = 260;
    self->table = nadir_attribute_view_new();
    gtk_widget_set_size_request(self->table, min_table_width, -1);
    nadir_connect(self->table, "sorted", refresh, self);
    nadir_connect(self->table, "chosen", choose_row, self);

    self->plot_box = g_object_new(GTK_TYPE_BOX, "visible", FALSE, "margin-start", 6,
                                  "width-request", min_plot_width, NULL);
    self->plot = nadir_pack(self->plot_box, nadir_plot_view_new(100), "figure");
    nadir_plot_view_allow_exploring(self->plot);
    gtk_widget_set_valign(nadir_plot_view_pack_button(self->plot, self->plot_box), GTK_ALIGN_START);
    nadir_pack(self,
               g_object_new(GTK_TYPE_PANED, "start-child", self->table, "end-child", self->plot_box,
                            "shrink-start-child", FALSE, "shrink-end-child", FALSE, "vexpand", TRUE,
                            NULL),
               NULL);
}

static void forget_work(NadirAttributesPage *self)
{
    self->key = 0;
}

GtkWidget *nadir_attributes_page_new(const NadirWorkspace *workspace)
{
    NadirAttributesPage *self =
        g_object_new(nadir_attributes_page_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "spacing", 4, "visible", FALSE, NULL);
    self->workspace = workspace;
    self->tabulating = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                                 tabulate, take_table);
    add_controls(self);
    add_table_and_plot(self);
    self->status = nadir_pack_paragraph(self, NULL, "caption");
    nadir_connect(workspace->document, "retrying", forget_work, self);
    nadir_connect(workspace->document, "changed", refresh, self);
    nadir_connect(workspace->selection, "changed", follow_selection, self);
    g_signal_connect_after(self, "map", G_CALLBACK(catch_up), NULL);
    return GTK_WIDGET(self);
}
