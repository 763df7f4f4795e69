#include "ui/panels/break-pictures.h"

#include "display/colour-map.h"
#include "engine/sweep.h"
#include "methods/statistics/quantile.h"
#include "ui/model/background-task.h"
#include "ui/model/timeline.h"

enum {
    MARGIN = 32,     /* of the scene's pixels around the place */
    MAX_SIDE = 256,  /* likewise */
    CANDIDATES = 4,  /* dates on each side of a break, of which the clearest is shown */
    SHOWN_SIDE = 130 /* on the screen */
};

typedef struct {
    const NadirDate *date; /* NULL if the place has no data on that side of the break */
    float *values;         /* band after band */
    GBytes *rgba;
} Picture;

typedef struct {
    NadirArena *arena;
    NadirPlaceBreaks breaks;
    double day; /* of the chosen break */
    NadirRect area;
    NadirBandChoice bands;
    Picture pictures[2]; /* before and after */
} Pair;

struct _NadirBreakPictures {
    GtkBox parent;
    const NadirWorkspace *workspace;
    NadirBackgroundTask *reading;
    NadirPlaceBreaks breaks; /* it holds their arena */
    GtkWidget *chooser, *buttons[2], *images[2], *labels[2];
};

G_DEFINE_FINAL_TYPE(NadirBreakPictures, nadir_break_pictures, GTK_TYPE_BOX)

static void finalize(GObject *object)
{
    g_clear_pointer(&NADIR_BREAK_PICTURES(object)->breaks.arena, nadir_arena_unref);
    G_OBJECT_CLASS(nadir_break_pictures_parent_class)->finalize(object);
}

static void nadir_break_pictures_class_init(NadirBreakPicturesClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_break_pictures_init(NadirBreakPictures *self)
{
}

static size_t count_pixels(const Pair *pair)
{
    return (size_t)pair->area.width * pair->area.height;
}

/* Tries the dates on which the place has data, from `first` on in a direction. */
static gboolean find_clearest(Pair *pair, NadirRun *run, int first, int direction, Picture *picture,
                              GError **error)
{
    const NadirSeriesModel *model = pair->breaks.series->model;
    size_t most = 0;
    int tried = 0;
    for (int date = first; date >= 0 && date < model->date_count; date += direction) {
        if (isnan(pair->breaks.values[date]))
            continue;
        NadirSignal signals[3];
        for (int i = 0; i < pair->bands.count; i++)
            signals[i] = model->dates[date]->image->signals[pair->bands.bands[i]];
        float *values = nadir_read_values(run, signals, pair->bands.count, pair->area, error);
        if (nadir_arena_keep(pair->arena, values, g_free) == NULL)
            return FALSE;
        size_t clear = 0;
        for (size_t i = 0; i < count_pixels(pair); i++)
            clear += !isnan(values[i]);
        if (clear > most) {
            most = clear;
            *picture = (Picture){.date = model->dates[date], .values = values};
        }
        tried++;
        if (clear == count_pixels(pair) || tried == CANDIDATES)
            break;
    }
    return TRUE;
}

typedef struct {
    float low, high;
} Limits;

/* One stretch for both pictures and all their bands, so that they compare. */
static Limits find_limits(const Pair *pair)
{
    const size_t length = count_pixels(pair) * pair->bands.count;
    g_autofree float *values = g_new(float, 2 * length);
    size_t count = 0;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; pair->pictures[side].date != NULL && i < length; i++)
            if (isfinite(pair->pictures[side].values[i]))
                values[count++] = pair->pictures[side].values[i];
    if (count == 0)
        return (Limits){0};
    return (Limits){.low = (float)nadir_quantile_of(values, count, 0.01),
                    .high = (float)nadir_quantile_of(values, count, 0.995)};
}

/* A frame around the place, two pixels out. */
static gboolean is_on_frame(const Pair *pair, size_t pixel)
{
    const NadirRect at = {pair->area.x + (int)(pixel % pair->area.width),
                          pair->area.y + (int)(pixel / pair->area.width), 1, 1};
    return !nadir_rect_is_empty(nadir_rect_intersect(at, nadir_rect_grow(pair->breaks.place, 2))) &&
           nadir_rect_is_empty(nadir_rect_intersect(at, nadir_rect_grow(pair->breaks.place, 1)));
}

static void paint(const Pair *pair, Limits limits, Picture *picture)
{
    static const guint8 yellow[] = {255, 220, 0, 255};
    const size_t count = count_pixels(pair);
    const NadirColourMap map =
        nadir_colour_map_for_band(&picture->date->image->bands[pair->bands.bands[0]]);
    guint8 *rgba = g_malloc0(4 * count);
    for (size_t i = 0; i < count; i++) {
        double rgb[3] = {0};
        for (int band = 0; band < pair->bands.count; band++) {
            const float value = picture->values[band * count + i];
            rgb[band] = fmin(fmax((value - limits.low) / (limits.high - limits.low), 0), 1);
        }
        if (pair->bands.count == 1)
            nadir_colour_map_sample(map, rgb[0], rgb);
        for (int channel = 0; channel < 3; channel++)
            rgba[4 * i + channel] = (guint8)lround(rgb[channel] * UINT8_MAX);
        rgba[4 * i + 3] = isnan(picture->values[i]) ? 0 : UINT8_MAX;
        if (is_on_frame(pair, i))
            memcpy(rgba + 4 * i, yellow, sizeof yellow);
    }
    picture->rgba = nadir_arena_keep(pair->arena, g_bytes_new_take(rgba, 4 * count),
                                     (GDestroyNotify)g_bytes_unref);
}

static gboolean read_pair(gpointer job, NadirRun *run, GError **error)
{
    Pair *pair = job;
    const NadirSeriesModel *model = pair->breaks.series->model;
    int first_after = 0;
    while (model->dates[first_after]->days < pair->day)
        first_after++;
    if (!find_clearest(pair, run, first_after - 1, -1, &pair->pictures[0], error) ||
        !find_clearest(pair, run, first_after, 1, &pair->pictures[1], error))
        return FALSE;
    const Limits limits = find_limits(pair);
    for (int side = 0; side < 2; side++)
        if (pair->pictures[side].date != NULL)
            paint(pair, limits, &pair->pictures[side]);
    return TRUE;
}

static void show_pair(gpointer owner, gpointer job, const GError *error)
{
    NadirBreakPictures *self = owner;
    const Pair *pair = job;
    if (error != NULL)
        nadir_show_toast(self, "%s", error->message);
    for (int side = 0; side < 2; side++) {
        const Picture *picture = &pair->pictures[side];
        gtk_widget_set_visible(self->buttons[side], picture->rgba != NULL);
        if (picture->rgba == NULL)
            continue;
        g_autoptr(GdkTexture) texture =
            gdk_memory_texture_new(pair->area.width, pair->area.height, GDK_MEMORY_R8G8B8A8,
                                   picture->rgba, (gsize)4 * pair->area.width);
        gtk_image_set_from_paintable(GTK_IMAGE(self->images[side]), GDK_PAINTABLE(texture));
        g_autofree char *title =
            g_strdup_printf(side == 0 ? _("Before: %s") : _("After: %s"), picture->date->date);
        nadir_show_text(self->labels[side], title);
        nadir_set_accessible_name(self->buttons[side], title);
    }
}

static NadirRect find_area(const NadirPlaceBreaks *breaks)
{
    const NadirRect place = breaks->place;
    const int side = MIN(MAX(place.width, place.height) + 2 * MARGIN, MAX_SIDE);
    const NadirRect square = {place.x + (place.width - side) / 2,
                              place.y + (place.height - side) / 2, side, side};
    return nadir_rect_intersect(square, nadir_grid_bounds(&breaks->series->grid));
}

static void start_reading(NadirBreakPictures *self)
{
    const guint chosen = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->chooser));
    if (chosen >= (guint)self->breaks.fit.break_count)
        return;
    NadirArena *arena = nadir_arena_new_child(self->breaks.arena);
    const Pair pair = {
        .arena = arena,
        .breaks = self->breaks,
        .day = self->breaks.fit.breaks[chosen],
        .area = find_area(&self->breaks),
        .bands = nadir_bands_by_default(self->breaks.series->dates->image, nadir_composites)};
    nadir_background_task_start(self->reading, arena, nadir_arena_copy(arena, &pair, sizeof pair));
}

void nadir_break_pictures_show(GtkWidget *pictures, NadirPlaceBreaks breaks)
{
    NadirBreakPictures *self = NADIR_BREAK_PICTURES(pictures);
    g_autoptr(NadirArena) old_arena = self->breaks.arena;
    self->breaks = breaks;
    nadir_arena_ref(breaks.arena);
    gtk_widget_set_visible(pictures, breaks.fit.break_count > 0);
    if (breaks.fit.break_count == 0)
        return;
    const NadirSeriesModel *model = breaks.series->model;
    const char **dates = nadir_arena_alloc(breaks.arena, const char *, breaks.fit.break_count + 1);
    for (int i = 0, found = 0; found < breaks.fit.break_count; i++)
        if (model->dates[i]->days == breaks.fit.breaks[found])
            dates[found++] = model->dates[i]->date;
    nadir_drop_down_set_items(self->chooser, dates);
    start_reading(self);
}

static void show_on_map(NadirBreakPictures *self, GtkWidget *button)
{
    const Pair *pair = nadir_background_task_last(self->reading);
    const NadirSeries *series = nadir_timeline_series(nadir_workspace_frame(self->workspace));
    const NadirDate *date = pair != NULL ? pair->pictures[button == self->buttons[1]].date : NULL;
    for (int i = 0; date != NULL && series != NULL && i < series->count; i++) {
        if (series->dates[i].days == date->days) {
            nadir_timeline_show(self->workspace->document, i, 0);
            return;
        }
    }
}

GtkWidget *nadir_break_pictures_new(const NadirWorkspace *workspace)
{
    NadirBreakPictures *self =
        g_object_new(nadir_break_pictures_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "spacing", 2, "visible", FALSE, "hexpand", FALSE, NULL);
    self->workspace = workspace;
    self->reading = nadir_background_task_new(self, nadir_document_engine(workspace->document),
                                              read_pair, show_pair);
    self->chooser = nadir_pack_titled(self, _("Break"), nadir_drop_down_new(NULL));
    nadir_connect(self->chooser, "notify::selected", start_reading, self);
    GtkWidget *row = nadir_pack_row(self, 0, NULL);
    for (int side = 0; side < 2; side++) {
        GtkWidget *content = nadir_pack_column(NULL, 0, NULL);
        self->images[side] =
            nadir_pack(content, g_object_new(GTK_TYPE_IMAGE, "pixel-size", SHOWN_SIDE, NULL), NULL);
        self->labels[side] = nadir_pack_label(content, NULL, "caption numeric");
        self->buttons[side] =
            nadir_pack(row, g_object_new(GTK_TYPE_BUTTON, "child", content, NULL), "flat");
        nadir_set_tooltip(self->buttons[side], _("Show this date on the map"));
        nadir_connect(self->buttons[side], "clicked", show_on_map, self);
    }
    return GTK_WIDGET(self);
}
