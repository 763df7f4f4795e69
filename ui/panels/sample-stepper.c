#include "ui/panels/sample-stepper.h"

#include "methods/learning/labels.h"
#include "methods/learning/strata.h"
#include "raster/class-map.h"
#include "ui/controls/action-button.h"
#include "ui/controls/drawing.h"
#include "ui/controls/field.h"
#include "ui/model/background-task.h"
#include "ui/presets/presets.h"

enum {
    MIN_POINTS = 2,
    MAX_POINTS = 20000,
};

struct _NadirSampleStepper {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirBackgroundTask *drawing;
    GtkWidget *count, *stepping, *place, *answers;
    guint index;
    guint64 listed; /* a hash of the answers' names and colours */
};

G_DEFINE_FINAL_TYPE(NadirSampleStepper, nadir_sample_stepper, GTK_TYPE_BOX)

static void nadir_sample_stepper_class_init(NadirSampleStepperClass *class)
{
}

static void nadir_sample_stepper_init(NadirSampleStepper *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
}

static const NadirImage *map_of(NadirSampleStepper *self)
{
    const NadirImage *image = nadir_workspace_frame(self->workspace)->all_steps->output;
    return nadir_image_legend(image) != NULL ? image : NULL;
}

/* Returns the layer's validation points, or NULL. */
static const NadirFeatureSet *find_sample(NadirSampleStepper *self, int *field)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    int position = nadir_preset_find_land_cover(frame->layer, NADIR_LAND_COVER_ACCURACY);
    if (position < 0)
        return NULL;
    const NadirStep *step = frame->layer->steps->pdata[position];
    const NadirValue *port = nadir_preset_features_of(step);
    if (port == NULL || port->reference == NULL)
        return NULL;
    const NadirFeatureSet *set = nadir_project_find_set(frame->project, port->reference, NULL);
    if (set == NULL || set->features->items->len == 0 ||
        nadir_features_at(set->features, 0)->ring_count > 0)
        return NULL;
    const NadirValue *label = nadir_step_get(step, "label");
    *field = nadir_labels_find_field(set->features, label != NULL ? label->text : NULL, NULL);
    return *field >= 0 ? set : NULL;
}

static void answer(NadirSampleStepper *self, GtkButton *button);

static void list_answers(NadirSampleStepper *self, const NadirLegend *legend)
{
    guint64 key = 1;
    for (int i = 0; i < legend->count; i++)
        key = key * 31 + legend->classes[i].rgb +
              (legend->classes[i].name != NULL ? g_str_hash(legend->classes[i].name) : 0);
    if (key == self->listed)
        return;
    nadir_empty_box(self->answers);
    for (int i = 0; i < legend->count; i++) {
        const char *name = legend->classes[i].name;
        if (name == NULL || legend->classes[i].is_untested)
            continue;
        GtkWidget *content = nadir_pack_row(NULL, 6, NULL);
        nadir_pack(content, nadir_swatch_new(legend->classes[i].rgb), NULL);
        nadir_pack(content, gtk_label_new(_(name)), NULL);
        GtkWidget *button = nadir_pack(
            self->answers, g_object_new(GTK_TYPE_BUTTON, "child", content, NULL), "flat");
        nadir_set_accessible_name(button, _(name));
        g_object_set_data_full(G_OBJECT(button), "label", g_strdup(name), g_free);
        nadir_connect(button, "clicked", answer, self);
    }
    self->listed = key;
}

static void refresh(NadirSampleStepper *self)
{
    int field = -1;
    const NadirFeatureSet *set = map_of(self) != NULL ? find_sample(self, &field) : NULL;
    gtk_widget_set_visible(GTK_WIDGET(self), map_of(self) != NULL);
    gtk_widget_set_visible(self->stepping, set != NULL);
    if (set == NULL)
        return;
    self->index = MIN(self->index, set->features->items->len - 1);
    const char *label = nadir_features_at(set->features, self->index)->values[field];
    g_autofree char *text =
        g_strdup_printf(_("Point %u of %u: %s"), self->index + 1, set->features->items->len,
                        *label != '\0' ? _(label) : _("which class?"));
    nadir_show_text(self->place, text);
    list_answers(self, nadir_image_legend(map_of(self)));
}

static void go_to(NadirSampleStepper *self, guint index)
{
    int field;
    const NadirFeatureSet *set = find_sample(self, &field);
    if (set == NULL)
        return;
    self->index = index % set->features->items->len;
    nadir_document_select(self->workspace->document, set->id);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirShapes *shapes = nadir_regions_place(
        self->workspace->document, find_sample(self, &field)->features, arena, NULL);
    if (shapes != NULL && !nadir_rect_is_empty(shapes->at[self->index].bounds))
        gtk_widget_activate_action(GTK_WIDGET(self), "win.centre", "(ii)",
                                   shapes->at[self->index].bounds.x,
                                   shapes->at[self->index].bounds.y);
    nadir_selection_set_region(self->workspace->selection, (int)self->index);
    refresh(self);
}

static void go_back(NadirSampleStepper *self)
{
    int field;
    const NadirFeatureSet *set = find_sample(self, &field);
    if (set != NULL)
        go_to(self, self->index + set->features->items->len - 1);
}

static void go_forward(NadirSampleStepper *self)
{
    go_to(self, self->index + 1);
}

/* After the last answer the map comes back, with its accuracy. */
static void answer(NadirSampleStepper *self, GtkButton *button)
{
    int field;
    const NadirFeatureSet *set = find_sample(self, &field);
    if (set == NULL)
        return;
    NadirProject *project = nadir_document_edit_project(self->workspace->document);
    NadirFeatures *features = nadir_project_edit_set(project, set->id)->features;
    nadir_features_set_value(features, self->index, field,
                             g_object_get_data(G_OBJECT(button), "label"));
    guint ahead = 1;
    guint count = features->items->len;
    while (ahead < count &&
           *nadir_features_at(features, (self->index + ahead) % count)->values[field] != '\0')
        ahead++;
    if (ahead == count)
        nadir_project_edit_layer(project, project->selected)->view = NADIR_VIEW_BANDS;
    nadir_document_commit_project(self->workspace->document, project, 0);
    if (ahead < count)
        go_to(self, self->index + ahead);
}

typedef struct {
    NadirArena *arena;
    const NadirImage *map;
    const NadirLegend *strata; /* which has the points' codes */
    int count, seed;
    GArray *points;
} SampleJob;

static gboolean draw_sample(gpointer job, NadirRun *run, GError **error)
{
    SampleJob *drawing = job;
    const NadirImage *indexed = nadir_class_map_index(drawing->arena, drawing->map, run, error);
    if (indexed == NULL)
        return FALSE;
    drawing->strata = nadir_image_legend(indexed);
    const NadirImage *eligible = nadir_map_without_training(drawing->arena, indexed);
    drawing->points =
        nadir_draw_stratified(run, *eligible->signals, drawing->count, drawing->seed, error);
    nadir_arena_keep(drawing->arena, drawing->points, (GDestroyNotify)g_array_unref);
    return drawing->points != NULL;
}

static void take_sample(gpointer owner, gpointer job, const GError *error)
{
    NadirSampleStepper *self = owner;
    NadirDocument *document = self->workspace->document;
    const SampleJob *drawing = job;
    if (error != NULL) {
        nadir_show_toast(self, "%s", error->message);
        return;
    }
    if (map_of(self) == NULL || nadir_image_key(map_of(self)) != nadir_image_key(drawing->map))
        return;
    g_autoptr(NadirFeatures) features =
        nadir_regions_new_features(document, (const char *[]){"class", "stratum", NULL});
    for (guint i = 0; i < drawing->points->len; i++) {
        const NadirStratifiedPoint *point =
            &g_array_index(drawing->points, NadirStratifiedPoint, i);
        NadirPosition at = {point->x + 0.5, point->y + 0.5};
        g_autofree char *stratum =
            g_strdup_printf("%d", nadir_legend_original_code(drawing->strata, point->code));
        NadirFeature drawn = {
            .vertices = &at, .vertex_count = 1, .values = (char *[]){"", stratum, NULL}};
        g_ptr_array_add(features->items, nadir_features_convert_from_pixels(
                                             features, &drawing->map->grid, &drawn, NULL));
    }
    NadirProject *project = nadir_document_edit_project(document);
    NadirLayer *layer = nadir_project_edit_layer(project, project->selected);
    nadir_preset_use_set(layer, NADIR_LAND_COVER_ACCURACY,
                         nadir_project_add_set(project, _("Sample"), features)->name);
    layer->view = NADIR_VIEW_NATURAL;
    nadir_document_commit_project(document, project, 0);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.tool", "s", "pan");
    go_to(self, 0);
}

/* Each new sample of a project has another seed. */
static void start_drawing(NadirSampleStepper *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    double count = nadir_readable_parse(nadir_field_text(self->count));
    if (!(count >= MIN_POINTS && count <= MAX_POINTS)) {
        nadir_field_mark_invalid(self->count);
        nadir_show_toast(self, _("Give a number from %d to %d."), MIN_POINTS, MAX_POINTS);
        return;
    }
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    SampleJob drawing = {.arena = arena,
                         .map = map_of(self),
                         .count = (int)count,
                         .seed = (int)frame->project->last_id};
    nadir_background_task_start(self->drawing, arena,
                                nadir_arena_copy(arena, &drawing, sizeof drawing));
}

GtkWidget *nadir_sample_stepper_new(const NadirWorkspace *workspace)
{
    NadirSampleStepper *self = g_object_new(nadir_sample_stepper_get_type(), NULL);
    self->workspace = workspace;
    self->drawing = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                              draw_sample, take_sample);
    GtkWidget *row = nadir_pack_row(self, 6, NULL);
    nadir_pack_label(row, _("Validation points"), NULL);
    self->count = nadir_pack(row, nadir_field_new(_("Validation points"), 5), NULL);
    nadir_field_show(self->count, "200");
    GtkWidget *draw = nadir_pack_action(row, "nadir-point-symbolic", _("Draw a Sample"));
    nadir_set_tooltip(draw, _("A stratified random sample, for you to label"));
    nadir_connect(draw, "clicked", start_drawing, self);

    self->stepping = nadir_pack_column(self, 0, NULL);
    row = nadir_pack_row(self->stepping, 2, NULL);
    nadir_connect(nadir_pack_icon_button(row, "go-previous-symbolic", _("Previous point")),
                  "clicked", go_back, self);
    nadir_connect(nadir_pack_icon_button(row, "go-next-symbolic", _("Next point")), "clicked",
                  go_forward, self);
    self->place = nadir_pack_label(row, NULL, "numeric");
    self->answers = nadir_pack_row(NULL, 2, NULL);
    nadir_pack(self->stepping,
               g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->answers, "vscrollbar-policy",
                            GTK_POLICY_NEVER, NULL),
               NULL);
    nadir_connect(workspace->document, "changed", refresh, self);
    return GTK_WIDGET(self);
}
