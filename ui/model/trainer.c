#include "ui/model/trainer.h"

#include "base/error.h"
#include "methods/learning/class-colours.h"
#include "methods/learning/labels.h"
#include "methods/learning/region-growing.h"
#include "methods/learning/smoothing-maths.h"
#include "source/vector/painting.h"
#include "source/vector/vector-file.h"
#include "ui/model/background-task.h"
#include "ui/presets/class-edits.h"
#include "ui/presets/presets.h"

typedef struct {
    char *name;
    guint32 rgb;
    gboolean is_painted;
} ListedClass;

struct _NadirTrainer {
    GObject parent;
    NadirDocument *document;
    NadirBackgroundTask *growing, *loading;
    NadirBrush brush;
    char *name; /* of the chosen class; NULL until there is one */
    guint32 rgb;
    gboolean has_default_name; /* then the colour follows the first name that the user gives */

    GArray *listed; /* of ListedClass */
    guint layer;

    NadirArena *arena; /* of the following */
    NadirFeatures *features;
    int field, chosen;
    const NadirLabels *labels;
    NadirLegend classes;
};

G_DEFINE_FINAL_TYPE(NadirTrainer, nadir_trainer, G_TYPE_OBJECT)

static void finalize(GObject *object)
{
    g_clear_pointer(&NADIR_TRAINER(object)->arena, nadir_arena_unref);
    g_free(NADIR_TRAINER(object)->name);
    g_array_unref(NADIR_TRAINER(object)->listed);
    G_OBJECT_CLASS(nadir_trainer_parent_class)->finalize(object);
}

static void nadir_trainer_class_init(NadirTrainerClass *class)
{
    nadir_model_class_init(class, finalize);
    g_signal_new("refused", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void clear_listed_class(gpointer class)
{
    g_free(((ListedClass *)class)->name);
}

static void nadir_trainer_init(NadirTrainer *self)
{
    self->brush = (NadirBrush){.width = 12, .tolerance = 0.4};
    self->listed = g_array_new(FALSE, FALSE, sizeof(ListedClass));
    g_array_set_clear_func(self->listed, clear_listed_class);
}

static const NadirStep *step_of(const NadirLayer *layer)
{
    int position = nadir_preset_find_land_cover(layer, NADIR_LAND_COVER_TRAINING);
    return position >= 0 ? layer->steps->pdata[position] : NULL;
}

static NadirFeatureSet *set_of(const NadirProject *project, const NadirValue *port)
{
    return port != NULL && port->reference != NULL
               ? nadir_project_find_set(project, port->reference, NULL)
               : NULL;
}

static int find_class(const NadirLegend *legend, const char *name)
{
    int index = legend->count - 1;
    while (index >= 0 && g_strcmp0(legend->classes[index].name, name) != 0)
        index--;
    return index;
}

/* Takes the name. */
static void set_chosen(NadirTrainer *self, char *name, guint32 rgb)
{
    g_free(self->name);
    self->name = name;
    self->rgb = rgb;
    self->has_default_name = FALSE;
}

/* Chooses the colour of a class that takes the place `index` in the legend, or comes after its
 * last. */
static guint32 choose_colour(const NadirLegend *legend, int index, const char *name)
{
    g_autofree NadirClass *classes = g_new0(NadirClass, legend->count + 1);
    for (int i = 0; i < legend->count; i++)
        classes[i] = legend->classes[i];
    classes[index] = (NadirClass){.code = index + 1, .name = name, .rgb = NADIR_UNCOLOURED};
    nadir_colour_classes(classes, MAX(legend->count, index + 1));
    return classes[index].rgb;
}

static void choose_new_class(NadirTrainer *self, const NadirLegend *legend)
{
    int number = legend->count;
    do {
        number++;
        set_chosen(self, g_strdup_printf(_("Class %d"), number), 0);
    } while (find_class(legend, self->name) >= 0);
    self->rgb = choose_colour(legend, legend->count, self->name);
    self->has_default_name = TRUE;
}

static ListedClass *listed_at(NadirTrainer *self, guint index)
{
    return &g_array_index(self->listed, ListedClass, index);
}

static int find_listed(NadirTrainer *self, const char *name)
{
    for (guint i = 0; i < self->listed->len; i++)
        if (g_str_equal(listed_at(self, i)->name, name))
            return (int)i;
    return -1;
}

/* Brings the list up to date with the features' classes. One that replaces another, as when a
 * renaming is undone, takes its place. */
static void list_painted(NadirTrainer *self, const NadirLegend *painted)
{
    guint vacancy = G_MAXUINT;
    for (guint i = self->listed->len; i-- > 0;) {
        if (listed_at(self, i)->is_painted && find_class(painted, listed_at(self, i)->name) < 0) {
            g_array_remove_index(self->listed, i);
            vacancy = i;
        }
    }
    for (int i = 0; i < painted->count; i++) {
        const NadirClass *class = &painted->classes[i];
        if (find_listed(self, class->name) < 0) {
            ListedClass added = {.name = g_strdup(class->name)};
            g_array_insert_val(self->listed, MIN(vacancy, self->listed->len), added);
        }
        ListedClass *listed = listed_at(self, find_listed(self, class->name));
        listed->rgb = class->rgb;
        listed->is_painted = TRUE;
    }
}

static void copy_list_to_legend(NadirTrainer *self)
{
    NadirClass *classes = nadir_arena_alloc(self->arena, NadirClass, self->listed->len + 1);
    for (guint i = 0; i < self->listed->len; i++)
        classes[i] = (NadirClass){.code = (int)i + 1,
                                  .name = nadir_arena_string(self->arena, listed_at(self, i)->name),
                                  .rgb = listed_at(self, i)->rgb};
    self->classes = (NadirLegend){.classes = classes, .count = (int)self->listed->len};
}

static void list_classes(NadirTrainer *self)
{
    list_painted(self, self->labels != NULL ? &self->labels->legend : &(NadirLegend){0});
    if (self->name == NULL && self->listed->len > 0)
        set_chosen(self, g_strdup(listed_at(self, 0)->name), 0);
    else if (self->name == NULL)
        choose_new_class(self, &(NadirLegend){0});
    if (find_listed(self, self->name) < 0) {
        ListedClass added = {.name = g_strdup(self->name), .rgb = self->rgb};
        g_array_append_val(self->listed, added);
    }
    copy_list_to_legend(self);
    self->chosen = find_listed(self, self->name);
    self->rgb = listed_at(self, self->chosen)->rgb;
    nadir_model_changed(self);
}

/* Without this, the first stroke would wait for GDAL to load. */
static gboolean preload_gdal(gpointer job, NadirRun *run, GError **error)
{
    g_autoptr(NadirFeature) dot = nadir_area_of_stroke(&(NadirPosition){0, 0}, 1, 1, error);
    return dot != NULL;
}

static void report_preload_error(gpointer owner, gpointer job, const GError *error)
{
    if (error != NULL)
        g_signal_emit_by_name(owner, "refused", error->message);
}

/* Returns the features that a step trains on, or NULL. */
static NadirFeatures *find_features(NadirTrainer *self, const NadirStep *step)
{
    if (step == NULL)
        return NULL;
    const NadirValue *port = nadir_preset_features_of(step);
    if (port == NULL)
        return NULL;
    const NadirFeatureSet *set = set_of(nadir_document_project(self->document), port);
    return set != NULL ? set->features : port->features;
}

static void follow_document(NadirTrainer *self)
{
    const NadirStep *step = step_of(nadir_document_frame(self->document)->layer);
    if (step != NULL && nadir_background_task_last(self->loading) == NULL &&
        !nadir_background_task_is_running(self->loading))
        nadir_background_task_start(self->loading, nadir_arena_new(), self);
    NadirFeatures *features = find_features(self, step);
    int field = -1;
    if (features != NULL) {
        const NadirValue *label = nadir_step_get(step, "label");
        field = nadir_labels_find_field(features, label != NULL ? label->text : NULL, NULL);
    }
    const guint layer = nadir_document_project(self->document)->selected;
    gboolean is_same_layer = layer == self->layer;
    self->layer = layer;
    if (self->arena != NULL && features == self->features && field == self->field)
        return;

    /* The classes outlast the first stroke, which makes the features. */
    gboolean is_first_stroke = self->features == NULL && features != NULL && features->path == NULL;
    gboolean has_other_classes =
        self->features == NULL || (features != NULL && field != self->field);
    if (!is_same_layer || (has_other_classes && !is_first_stroke)) {
        set_chosen(self, NULL, 0);
        g_array_set_size(self->listed, 0);
    }
    g_clear_pointer(&self->arena, nadir_arena_unref);
    self->arena = nadir_arena_new();
    self->features = features;
    if (features != NULL)
        nadir_arena_keep(self->arena, nadir_features_ref(features),
                         (GDestroyNotify)nadir_features_unref);
    self->field = field;
    self->labels = field >= 0 ? nadir_labels_new(self->arena, features, field, NULL) : NULL;
    list_classes(self);
}

typedef struct {
    int class, colour;
} FieldIndices;

/* Returns the features of a copied project, which may be changed. They become a set if they are
 * none yet. */
static NadirFeatures *edit_features(NadirTrainer *self, NadirProject *project, FieldIndices *fields)
{
    const NadirStep *step = step_of(nadir_project_layer(project, project->selected));
    const NadirFeatureSet *set =
        set_of(project, step != NULL ? nadir_preset_features_of(step) : NULL);
    if (set == NULL) {
        g_autoptr(NadirFeatures) first =
            self->features != NULL
                ? nadir_features_ref(self->features)
                : nadir_regions_new_features(self->document, (const char *[]){NULL});
        set = nadir_project_add_set(project, _("Training"), first);
        NadirStep *own = nadir_preset_use_set(nadir_project_edit_layer(project, project->selected),
                                              NADIR_LAND_COVER_TRAINING, set->name);
        nadir_step_set(own, "label", self->field >= 0 ? first->fields[self->field] : NULL, NULL);
    }
    NadirFeatures *features = nadir_project_edit_set(project, set->id)->features;
    fields->class = self->field >= 0 ? self->field : nadir_features_ensure_field(features, "class");
    fields->colour = nadir_features_ensure_field(features, NADIR_COLOUR_FIELD);
    return features;
}

/* Takes the area, which is NULL if `cause` is set. */
static void paint(NadirTrainer *self, NadirFeature *taken, gboolean erases, GError *cause)
{
    g_autoptr(NadirFeature) area = taken;
    g_autoptr(GError) error = cause;
    g_autoptr(NadirProject) project = nadir_document_edit_project(self->document);
    if (area != NULL && (!erases || self->features != NULL)) {
        FieldIndices fields;
        NadirFeatures *features = edit_features(self, project, &fields);
        g_auto(GStrv) values = g_strdupv(features->fields);
        for (int i = 0; values[i] != NULL; i++) {
            g_free(values[i]);
            if (i == fields.colour)
                values[i] = g_strdup_printf("#%06x", self->rgb);
            else if (i == fields.class)
                values[i] = g_strdup(self->name);
            else
                values[i] = g_strdup("");
        }
        if (nadir_features_paint(features,
                                 &nadir_trainer_bands(nadir_document_frame(self->document))->grid,
                                 area, erases ? NULL : values, &error))
            nadir_document_commit_project(self->document, g_steal_pointer(&project), 0);
    }
    if (error != NULL)
        g_signal_emit_by_name(self, "refused", error->message);
}

void nadir_trainer_stroke(NadirTrainer *trainer, const NadirPosition *path, int count,
                          double radius, gboolean erases)
{
    GError *error = NULL;
    NadirFeature *area = nadir_area_of_stroke(path, count, radius, &error);
    paint(trainer, area, erases, error);
}

gboolean nadir_trainer_fill(NadirTrainer *trainer, const NadirPosition *corners, int count,
                            GError **error)
{
    g_autoptr(NadirFeature) area =
        nadir_feature_new(&(NadirFeature){.vertices = (NadirPosition *)corners,
                                          .vertex_count = count,
                                          .rings = &(NadirRing){.end = count},
                                          .ring_count = 1});
    if (!nadir_feature_check(area, error))
        return FALSE;
    paint(trainer, g_steal_pointer(&area), FALSE, NULL);
    return TRUE;
}

typedef struct {
    NadirArena *arena;
    const NadirImage *bands;
    int x, y;
    double tolerance;
    NadirFeature *area;
} Growing;

static gboolean grow(gpointer job, NadirRun *run, GError **error)
{
    Growing *growing = job;
    g_autoptr(GArray) runs =
        nadir_grow_region(run, growing->bands, growing->x, growing->y, growing->tolerance, error);
    if (runs == NULL)
        return FALSE;
    growing->area = nadir_area_of_runs((const NadirRunOfPixels *)runs->data, (int)runs->len, error);
    if (growing->area == NULL)
        return FALSE;
    nadir_arena_keep(growing->arena, growing->area, (GDestroyNotify)nadir_feature_unref);
    return TRUE;
}

static void take_grown(gpointer owner, gpointer job, const GError *error)
{
    NadirTrainer *self = owner;
    const Growing *growing = job;
    if (error != NULL)
        g_signal_emit_by_name(self, "refused", error->message);
    else if (nadir_grid_matches(&growing->bands->grid,
                                &nadir_trainer_bands(nadir_document_frame(self->document))->grid))
        paint(self, nadir_feature_ref(growing->area), FALSE, NULL);
}

void nadir_trainer_grow(NadirTrainer *trainer, int x, int y)
{
    const NadirFrame *frame = nadir_document_frame(trainer->document);
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    Growing growing = {.arena = arena,
                       .bands = nadir_trainer_bands(frame),
                       .x = x,
                       .y = y,
                       .tolerance = trainer->brush.tolerance};
    nadir_background_task_start(trainer->growing, arena,
                                nadir_arena_copy(arena, &growing, sizeof growing));
}

/* Without a `name` the features of the chosen class are removed. */
static void relabel(NadirTrainer *self, const char *name, guint32 rgb)
{
    const int old = self->labels != NULL ? find_class(&self->labels->legend, self->name) : -1;
    gboolean merges =
        name != NULL && find_listed(self, name) >= 0 && find_listed(self, name) != self->chosen;
    if (merges)
        rgb = listed_at(self, find_listed(self, name))->rgb;
    if (name == NULL || merges) {
        g_array_remove_index(self->listed, self->chosen);
    } else {
        ListedClass *listed = listed_at(self, self->chosen);
        g_free(listed->name);
        *listed = (ListedClass){.name = g_strdup(name), .rgb = rgb};
    }
    set_chosen(self, g_strdup(name), rgb);
    if (old < 0) {
        list_classes(self);
        return;
    }
    NadirProject *project = nadir_document_edit_project(self->document);
    FieldIndices fields;
    NadirFeatures *features = edit_features(self, project, &fields);
    nadir_preset_follow_trained_class(nadir_project_edit_layer(project, project->selected),
                                      self->labels->legend.classes[old].name, merges ? NULL : name);
    g_autofree char *colour = g_strdup_printf("#%06x", rgb);
    for (guint i = features->items->len; i-- > 0;) {
        if (self->labels->places[i] != old)
            continue;
        if (name == NULL) {
            g_ptr_array_remove_index(features->items, i);
        } else {
            nadir_features_set_value(features, i, fields.class, name);
            nadir_features_set_value(features, i, fields.colour, colour);
        }
    }
    nadir_document_commit_project(self->document, project, 0);
}

void nadir_trainer_restyle(NadirTrainer *trainer, const char *name, guint32 rgb)
{
    g_autofree char *stripped = g_strstrip(g_strdup(name));
    gboolean keeps_colour = rgb == trainer->rgb;
    if (*stripped == '\0' || (keeps_colour && g_str_equal(stripped, trainer->name)))
        return;
    if (trainer->has_default_name && keeps_colour)
        rgb = choose_colour(&trainer->classes, trainer->chosen, stripped);
    relabel(trainer, stripped, rgb);
}

void nadir_trainer_remove_class(NadirTrainer *trainer)
{
    relabel(trainer, NULL, 0);
}

void nadir_trainer_choose(NadirTrainer *trainer, int index)
{
    set_chosen(trainer, g_strdup(trainer->classes.classes[index].name),
               trainer->classes.classes[index].rgb);
    list_classes(trainer);
}

void nadir_trainer_begin_class(NadirTrainer *trainer)
{
    choose_new_class(trainer, &trainer->classes);
    list_classes(trainer);
}

NadirTrainer *nadir_trainer_new(NadirDocument *document)
{
    NadirTrainer *self = g_object_new(nadir_trainer_get_type(), NULL);
    self->document = document;
    self->growing =
        nadir_background_task_new(self, nadir_document_engine(document), grow, take_grown);
    self->loading = nadir_background_task_new(self, nadir_document_engine(document), preload_gdal,
                                              report_preload_error);
    nadir_connect(document, "changed", follow_document, self);
    return self;
}

int nadir_trainer_waiting_step(NadirTrainer *trainer)
{
    const NadirLayer *layer = nadir_document_frame(trainer->document)->layer;
    const NadirStep *step = step_of(layer);
    if (step == NULL || nadir_step_get(step, "model") != NULL)
        return -1;
    gboolean has_one_class_at_most = trainer->labels != NULL && trainer->labels->legend.count < 2 &&
                                     trainer->features->path == NULL;
    if (nadir_preset_features_of(step) != NULL && !has_one_class_at_most)
        return -1;
    return nadir_preset_find_land_cover(layer, NADIR_LAND_COVER_TRAINING);
}

const NadirLegend *nadir_trainer_classes(NadirTrainer *trainer)
{
    return &trainer->classes;
}

int nadir_trainer_chosen(NadirTrainer *trainer)
{
    return trainer->chosen;
}

NadirBrush *nadir_trainer_brush(NadirTrainer *trainer)
{
    return &trainer->brush;
}

gboolean nadir_trainer_flags_uncertain(NadirTrainer *trainer)
{
    const NadirStep *step = step_of(nadir_document_frame(trainer->document)->layer);
    return step != NULL && nadir_step_get(step, "output")->choice == NADIR_SHOW_FLAGGED;
}

void nadir_trainer_set_flags_uncertain(NadirTrainer *trainer, gboolean flags_uncertain)
{
    const int position = nadir_preset_find_land_cover(
        nadir_document_frame(trainer->document)->layer, NADIR_LAND_COVER_TRAINING);
    if (position < 0 || flags_uncertain == nadir_trainer_flags_uncertain(trainer))
        return;
    NadirLayer *layer = nadir_document_edit(trainer->document);
    nadir_step_set(layer->steps->pdata[position], "output", flags_uncertain ? "flagged" : "classes",
                   NULL);
    nadir_document_commit(trainer->document, layer, 0);
}

const NadirImage *nadir_trainer_bands(const NadirFrame *frame)
{
    return (frame->underived != NULL ? frame->underived : frame->all_steps)->output;
}
