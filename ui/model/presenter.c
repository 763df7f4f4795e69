#include "ui/model/presenter.h"

#include "core/hash.h"
#include "operations/pointwise.h"
#include "operations/pyramid.h"

/* An exact picture that comes as fast as this needs no preview. */
static const double instant_milliseconds = 33;

typedef struct {
    NadirTileLabel label; /* first, so that the store can read it */
    guint epoch;
} Label;

struct _NadirPresenter {
    GObject parent;
    NadirDocument *document;
    NadirDisplay *display;
    NadirLive *live;
    GSource *alarm; /* wakes the main thread */
    NadirTileStore *store;
    guint epoch; /* tiles of an earlier one are of another place, or of a GPU that failed */
    gboolean has_lost_device;

    NadirViewport viewport;
    NadirTileLabel labels[NADIR_LAYER_COUNT]; /* without a paint if there is nothing to draw */
    gboolean is_wanted[NADIR_LAYER_COUNT];    /* else its old tiles are only drawn */
    guint64 requested;

    gboolean is_dragging, is_timing, is_instant;
    guint64 colours; /* a hash of how the tiles were last to be drawn */
    NadirPresence presence;
    char *error;
};

G_DEFINE_FINAL_TYPE(NadirPresenter, nadir_presenter, G_TYPE_OBJECT)

static void forget_layer(NadirPresenter *self, NadirLayer layer)
{
    if (self->labels[layer].paint != NULL)
        nadir_tile_store_drop_layer(self->store, layer);
    g_clear_pointer(&self->labels[layer].paint, g_atomic_rc_box_release);
}

static void begin_epoch(NadirPresenter *self)
{
    self->epoch++;
    for (NadirLayer layer = 0; layer < NADIR_LAYER_COUNT; layer++)
        forget_layer(self, layer);
}

static void finalize(GObject *object)
{
    NadirPresenter *self = NADIR_PRESENTER(object);
    nadir_live_free(self->live);
    g_source_destroy(self->alarm);
    g_source_unref(self->alarm);
    begin_epoch(self);
    nadir_tile_store_free(self->store);
    g_free(self->error);
    G_OBJECT_CLASS(nadir_presenter_parent_class)->finalize(object);
}

static void nadir_presenter_class_init(NadirPresenterClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_presenter_init(NadirPresenter *self)
{
    self->store = nadir_tile_store_new();
}

/* Gives a hash of all that decides which tiles are wanted. */
static guint64 choose_labels(NadirPresenter *self, NadirFrame *frame)
{
    int level = MIN(nadir_level_for_zoom(self->viewport.zoom), NADIR_LEVEL_COUNT - 1);
    NadirRect seen = nadir_viewport_visible(&self->viewport, level);
    const int cells[] = {level, seen.x / NADIR_TILE, seen.y / NADIR_TILE,
                         nadir_divide_up(nadir_rect_right(seen), NADIR_TILE),
                         nadir_divide_up(nadir_rect_bottom(seen), NADIR_TILE)};
    guint64 key = nadir_hash_bytes(self->epoch, cells, sizeof cells);
    for (NadirLayer layer = 0; layer < NADIR_LAYER_COUNT; layer++) {
        NadirTileLabel *label = &self->labels[layer];
        NadirPaint *paint = nadir_display_paint(self->display, layer);
        const NadirImage *image = paint != NULL ? nadir_frame_layer(frame, layer) : NULL;
        self->is_wanted[layer] = image != NULL;
        label->level = level;
        if (image != NULL) {
            g_clear_pointer(&label->paint, g_atomic_rc_box_release);
            *label = (NadirTileLabel){layer, level, nadir_image_key(image),
                                      .paint = g_atomic_rc_box_acquire(paint)};
        } else if (layer != NADIR_LAYER_IMAGERY || nadir_frame_layer(frame, layer) == NULL) {
            forget_layer(self, layer);
        }
        key = nadir_hash(key, image != NULL ? label->content : 0);
    }
    return key;
}

static const NadirImage *drawable(NadirArena *arena, const NadirImage *image, NadirLayer layer,
                                  int reduction)
{
    if (layer == NADIR_LAYER_CLASSES)
        return nadir_image_reduce(arena, image, reduction);
    NadirImage *values = nadir_image_copy(arena, image);
    for (int i = 0; i < values->band_count; i++)
        values->bands[i].legend = NULL;
    values = nadir_image_copy(arena, nadir_image_reduce(arena, values, reduction));
    for (int i = 0; i < values->band_count; i++)
        values->signals[i] = nadir_signal_resolve(arena, values->signals[i], 0);
    return values;
}

static void add_pass(NadirPresenter *self, NadirArena *arena, NadirTileLabel wanted,
                     gboolean follows_preview, GArray *passes)
{
    NadirFrame *frame = nadir_document_frame(self->document);
    const NadirImage *exact = nadir_frame_layer(frame, wanted.layer);
    const NadirImage *image =
        wanted.is_preview ? nadir_frame_preview(frame, wanted.layer, wanted.level) : exact;
    if (image == NULL || (wanted.is_preview && nadir_image_key(image) == wanted.content))
        return;
    nadir_arena_keep(arena, g_atomic_rc_box_acquire(wanted.paint), g_atomic_rc_box_release);
    NadirPass pass = {
        .image = drawable(arena, image, wanted.layer, wanted.is_preview ? 0 : wanted.level),
        .is_preview = wanted.is_preview,
        .follows_preview = follows_preview,
        .stay_on_device = self->presence.uses_interop,
        .label = nadir_arena_copy(arena, &(Label){wanted, self->epoch}, sizeof(Label)),
        .stands_in_for = wanted.is_preview && wanted.level == 0 ? exact : NULL};
    pass.tiles =
        nadir_tile_store_list_missing(self->store, &self->viewport, &wanted, &pass.tile_count);
    if (pass.tile_count > 0)
        g_array_append_val(passes, pass);
    else
        g_free(pass.tiles);
}

static void request(NadirPresenter *self, NadirFrame *frame)
{
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    GArray *passes = g_array_new(FALSE, FALSE, sizeof(NadirPass));
    gboolean has_device = nadir_engine_device(nadir_document_engine(self->document)) != NULL;
    gboolean previews =
        self->labels[0].level > 0 ? !(self->is_dragging && self->is_instant) : !has_device;
    for (int is_preview = previews; is_preview >= 0; is_preview--) {
        gboolean follows_preview =
            passes->len > 0 || (!is_preview && previews && self->labels[0].level > 0);
        for (NadirLayer layer = 0; layer < NADIR_LAYER_COUNT; layer++) {
            NadirTileLabel wanted = self->labels[layer];
            wanted.is_preview = is_preview;
            if (self->is_wanted[layer])
                add_pass(self, arena, wanted, follows_preview, passes);
        }
    }
    self->is_timing = self->is_dragging && self->labels[0].level > 0;
    self->is_dragging = FALSE;
    g_clear_pointer(&self->error, g_free);
    nadir_live_request(self->live, arena, passes);
    self->presence.is_busy = TRUE;
}

static void take_news(NadirPresenter *self)
{
    g_auto(NadirLiveNews) news = nadir_live_take_news(self->live);
    for (guint i = 0; i < news.tiles->len; i++) {
        const Label *label = ((const NadirTile *)news.tiles->pdata[i])->label;
        const NadirTileLabel *wanted = &self->labels[label->label.layer];
        if (label->epoch == self->epoch && wanted->paint != NULL)
            nadir_tile_store_add(self->store, g_steal_pointer(&news.tiles->pdata[i]), wanted);
    }
    if (news.error != NULL && self->error == NULL && !news.is_busy)
        self->error = g_strdup(news.error->message);
    for (int i = 0; news.has_times && i < NADIR_MAX_STEPS; i++)
        if (news.step_milliseconds[i + 1] > 0)
            self->presence.stage_milliseconds[i] = news.step_milliseconds[i + 1];
    if (news.has_times && self->is_timing)
        self->is_instant = news.exact_milliseconds < instant_milliseconds;
    for (int i = 0; i < 2; i++)
        self->presence.last_tile_at[i] = MAX(self->presence.last_tile_at[i], news.last_tile_at[i]);
    self->presence.looks_different = news.tiles->len > 0;
    self->presence.is_busy = news.is_busy;
    self->presence.progress = news.progress;
}

static gboolean has_all(NadirPresenter *self, gboolean previews_count)
{
    int missing = nadir_display_progress(self->display) >= 0;
    for (NadirLayer layer = 0; missing == 0 && layer < NADIR_LAYER_COUNT; layer++) {
        NadirTileLabel wanted = self->labels[layer];
        wanted.is_preview = previews_count;
        if (self->is_wanted[layer])
            g_free(nadir_tile_store_list_missing(self->store, &self->viewport, &wanted, &missing));
    }
    return missing == 0;
}

static guint64 hash_colours(NadirPresenter *self)
{
    NadirDisplayOptions options = nadir_display_options(self->display);
    guint64 key = nadir_hash_bytes(self->epoch, options.opacities, sizeof options.opacities);
    key = nadir_hash_bytes(key, &options.divider, sizeof options.divider);
    key = nadir_hash(nadir_hash(key, options.swipes), options.shows_original);
    key = nadir_hash(key, options.hides_marks);
    for (NadirLayer layer = 0; layer < NADIR_LAYER_COUNT; layer++) {
        const NadirTileLabel *label = nadir_presenter_label(self, layer);
        key = label != NULL ? nadir_hash_bytes(key, label->paint, sizeof *label->paint) : ~key;
    }
    return key;
}

static gboolean update(GSource *alarm, GSourceFunc unused, gpointer data)
{
    NadirPresenter *self = data;
    g_source_set_ready_time(alarm, -1);
    if (!self->has_lost_device &&
        nadir_engine_device_failure(nadir_document_engine(self->document)) != NULL) {
        self->has_lost_device = TRUE;
        begin_epoch(self);
    }
    take_news(self);

    NadirFrame *frame = nadir_document_frame(self->document);
    if (frame != NULL && self->viewport.width > 0) {
        guint64 key = choose_labels(self, frame);
        gboolean is_new = key != self->requested;
        if (is_new)
            request(self, frame);
        self->requested = key;
        nadir_tile_store_trim(self->store, &self->viewport);
        self->presence.is_complete = has_all(self, TRUE);
        self->presence.is_exact = has_all(self, FALSE);
        guint64 colours = hash_colours(self);
        /* Tiles of this picture may be in the store already, under others that were drawn. */
        self->presence.looks_different |=
            colours != self->colours || (is_new && self->presence.is_complete);
        self->colours = colours;
    }
    self->presence.error = nadir_display_error(self->display) != NULL
                               ? nadir_display_error(self->display)
                               : self->error;
    nadir_model_changed(self);
    return G_SOURCE_CONTINUE;
}

/* Any thread may call it, and many calls make one update. */
static void wake(gpointer self)
{
    g_source_set_ready_time(((NadirPresenter *)self)->alarm, 0);
}

static void follow_document(NadirPresenter *self, NadirChange change)
{
    self->is_dragging = change == NADIR_CHANGE_DRAG;
    self->presence.is_complete = self->presence.is_exact = FALSE;
    if (change == NADIR_CHANGE_SCENE) {
        begin_epoch(self);
        self->viewport.width = 0;
    }
    if (change != NADIR_CHANGE_DRAG) {
        self->is_instant = nadir_engine_device(nadir_document_engine(self->document)) != NULL;
        memset(self->presence.stage_milliseconds, 0, sizeof self->presence.stage_milliseconds);
    }
    wake(self);
}

NadirPresenter *nadir_presenter_new(NadirDocument *document, NadirDisplay *display)
{
    static GSourceFuncs alarm_functions = {.dispatch = update};
    NadirPresenter *self = g_object_new(nadir_presenter_get_type(), NULL);
    self->document = document;
    self->display = display;
    self->alarm = g_source_new(&alarm_functions, sizeof(GSource));
    g_source_set_callback(self->alarm, NULL, self, NULL);
    g_source_set_priority(self->alarm, G_PRIORITY_HIGH_IDLE);
    g_source_attach(self->alarm, NULL);
    self->live = nadir_live_new(nadir_document_engine(document), wake, self);
    nadir_connect(document, "changed", follow_document, self);
    nadir_connect(display, "changed", wake, self);
    return self;
}

void nadir_presenter_look_at(NadirPresenter *presenter, const NadirViewport *viewport,
                             gboolean shares_device)
{
    gboolean same = nadir_viewport_equal(viewport, &presenter->viewport) &&
                    shares_device == presenter->presence.uses_interop;
    presenter->viewport = *viewport;
    presenter->presence.uses_interop = shares_device;
    if (same)
        return;
    presenter->presence.is_complete = presenter->presence.is_exact = FALSE;
    nadir_display_set_visible(presenter->display, nadir_viewport_visible(viewport, 0));
    wake(presenter);
}

NadirTileStore *nadir_presenter_store(NadirPresenter *presenter)
{
    return presenter->store;
}

const NadirTileLabel *nadir_presenter_label(NadirPresenter *presenter, NadirLayer layer)
{
    /* Imagery that classes will hide is drawn only until they have all come. */
    gboolean is_drawn = presenter->is_wanted[layer] || !presenter->presence.is_complete;
    return is_drawn && presenter->labels[layer].paint != NULL ? &presenter->labels[layer] : NULL;
}

const NadirPresence *nadir_presenter_presence(NadirPresenter *presenter)
{
    return &presenter->presence;
}
