#include "ui/model/presenter.h"

#include "base/hash.h"
#include "project/draft.h"

/* An exact picture that comes as fast as this needs no preview. */
static const double instant_milliseconds = 33;

struct _NadirPresenter {
    GObject parent;
    NadirDocument *document;
    NadirDisplay *display;
    NadirLive *live;
    GSource *wake_source; /* wakes the main thread */
    GPtrArray *tilings;
    GArray *spare_textures;
    gboolean has_lost_device;

    NadirViewport viewport;
    guint64 requested_hash;
    guint draft_epoch; /* of the tiling that has a draft, until the picture is exact; else 0 */
    int draft_level;

    gboolean is_dragging, is_timing, is_instant;
    guint64 colours_hash; /* a hash of how the tiles were last to be drawn */
    NadirPresenterStatus status;
    char *error;
};

G_DEFINE_FINAL_TYPE(NadirPresenter, nadir_presenter, G_TYPE_OBJECT)

static void finalize(GObject *object)
{
    NadirPresenter *self = NADIR_PRESENTER(object);
    nadir_live_free(self->live);
    g_source_destroy(self->wake_source);
    g_source_unref(self->wake_source);
    g_ptr_array_unref(self->tilings);
    g_array_unref(self->spare_textures);
    g_free(self->error);
    G_OBJECT_CLASS(nadir_presenter_parent_class)->finalize(object);
}

static void nadir_presenter_class_init(NadirPresenterClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_presenter_init(NadirPresenter *self)
{
    self->tilings = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_tiling_free);
    self->spare_textures = g_array_new(FALSE, FALSE, sizeof(unsigned));
}

static NadirFrame *frame_of(NadirPresenter *self, const NadirTiling *tiling)
{
    return nadir_document_frame_of(self->document, tiling->layer);
}

static const NadirGrid *selected_grid(NadirPresenter *self)
{
    return &nadir_document_frame(self->document)->result->output->grid;
}

static gboolean is_of_layer(gconstpointer tiling, gconstpointer layer)
{
    return ((const NadirTiling *)tiling)->layer == GPOINTER_TO_UINT(layer);
}

/* Makes a tiling for each layer that is drawn. Those that stay keep their tiles. */
static void list_tilings(NadirPresenter *self)
{
    const GArray *colourings = nadir_display_colourings(self->display);
    g_autoptr(GPtrArray) before = self->tilings;
    self->tilings = g_ptr_array_new_with_free_func((GDestroyNotify)nadir_tiling_free);
    for (guint i = 0; i < colourings->len; i++) {
        const NadirColouring *colouring = &g_array_index(colourings, NadirColouring, i);
        if (!colouring->is_drawn)
            continue;
        NadirTiling *tiling;
        guint index;
        if (g_ptr_array_find_with_equal_func(before, GUINT_TO_POINTER(colouring->layer),
                                             is_of_layer, &index))
            tiling = g_ptr_array_steal_index(before, index);
        else
            tiling = nadir_tiling_new(colouring->layer, self->spare_textures);
        nadir_tiling_place(tiling, frame_of(self, tiling), selected_grid(self));
        g_ptr_array_add(self->tilings, tiling);
    }
}

/* Returns a hash of all that decides which tiles are wanted. */
static guint64 choose_tiles(NadirPresenter *self)
{
    guint64 key = 1;
    for (guint i = 0; i < self->tilings->len; i++) {
        NadirTiling *tiling = self->tilings->pdata[i];
        key = nadir_hash(key,
                         nadir_tiling_choose(tiling, frame_of(self, tiling),
                                             nadir_display_colouring(self->display, tiling->layer),
                                             &self->viewport));
    }
    return key;
}

/* The top layer comes first. Only the first error is kept. */
static void add_passes(NadirPresenter *self, NadirPass template_pass, NadirArena *arena,
                       GArray *passes, GError **error)
{
    guint selected = nadir_document_frame(self->document)->layer->id;
    template_pass.stay_on_device = self->status.uses_interop;
    for (guint i = self->tilings->len; i-- > 0;) {
        NadirTiling *tiling = self->tilings->pdata[i];
        template_pass.is_untimed = tiling->layer != selected;
        nadir_tiling_add_passes(tiling, frame_of(self, tiling), selected_grid(self), template_pass,
                                arena, passes, *error == NULL ? error : NULL);
    }
}

/* Whether the selected layer's imagery has the paint of its draft, and no look yet. */
static gboolean is_drafting(NadirPresenter *self)
{
    guint selected = nadir_document_frame(self->document)->layer->id;
    const NadirColouring *colouring = nadir_display_colouring(self->display, selected);
    return colouring != NULL && colouring->paints[NADIR_RENDER_PASS_IMAGERY] != NULL &&
           nadir_display_look(self->display) == NULL;
}

/* A copy that shares the tiling's store, and wants imagery no finer than the draft. */
static NadirTiling at_draft_level(NadirPresenter *self, const NadirTiling *tiling)
{
    NadirTiling coarse = *tiling;
    NadirTileLabel *label = &coarse.labels[NADIR_RENDER_PASS_IMAGERY];
    label->level = MAX(label->level, self->draft_level);
    return coarse;
}

/* A failure is left for the other passes to meet. */
static void add_draft_pass(NadirPresenter *self, NadirFrame *frame, NadirArena *arena,
                           GArray *passes)
{
    guint index;
    if (!g_ptr_array_find_with_equal_func(self->tilings, GUINT_TO_POINTER(frame->layer->id),
                                          is_of_layer, &index))
        return;
    NadirDraft draft = nadir_draft_new(frame);
    if (draft.frame == NULL)
        return;
    const NadirTiling *tiling = self->tilings->pdata[index];
    self->draft_epoch = tiling->epoch;
    self->draft_level = draft.level;
    NadirTiling coarse = at_draft_level(self, tiling);
    coarse.is_wanted[NADIR_RENDER_PASS_ORIGINAL] = FALSE;
    coarse.is_wanted[NADIR_RENDER_PASS_CLASSES] = FALSE;
    nadir_tiling_add_passes(&coarse, draft.frame, selected_grid(self),
                            (NadirPass){.is_preview = TRUE}, arena, passes, NULL);
}

/* A draft comes first, and all previews come before the exact pictures. */
static void request(NadirPresenter *self, NadirFrame *frame)
{
    g_autoptr(NadirArena) arena = nadir_arena_new_child(frame->arena);
    g_autoptr(GError) error = NULL;
    GArray *passes = g_array_new(FALSE, FALSE, sizeof(NadirPass));
    gboolean has_device = nadir_engine_device(nadir_document_engine(self->document)) != NULL;
    gboolean is_reduced = nadir_level_for_zoom(self->viewport.zoom) > 0;
    gboolean previews = is_reduced ? !(self->is_dragging && self->is_instant) : !has_device;
    if (is_drafting(self))
        add_draft_pass(self, frame, arena, passes);
    if (previews)
        add_passes(self, (NadirPass){.is_preview = TRUE}, arena, passes, &error);
    NadirPass exact = {.follows_preview = passes->len > 0 || (previews && is_reduced)};
    add_passes(self, exact, arena, passes, &error);
    self->is_timing = self->is_dragging && is_reduced;
    self->is_dragging = FALSE;
    g_free(self->error);
    self->error = error != NULL ? g_strdup(error->message) : NULL;
    nadir_live_request(self->live, arena, passes);
    self->status.is_busy = TRUE;
}

static void take_news(NadirPresenter *self)
{
    g_auto(NadirLiveUpdate) news = nadir_live_take_update(self->live);
    for (guint i = 0; i < news.tiles->len; i++)
        for (guint j = 0; news.tiles->pdata[i] != NULL && j < self->tilings->len; j++)
            if (nadir_tiling_take(self->tilings->pdata[j], news.tiles->pdata[i]))
                news.tiles->pdata[i] = NULL;
    if (news.error != NULL && self->error == NULL && !news.is_busy)
        self->error = g_strdup(news.error->message);
    for (int i = 0; news.has_times && i < NADIR_MAX_STEPS; i++)
        if (news.step_milliseconds[i + 1] > 0)
            self->status.stage_milliseconds[i] = news.step_milliseconds[i + 1];
    if (news.has_times && self->is_timing)
        self->is_instant = news.exact_milliseconds < instant_milliseconds;
    for (int i = 0; i < 2; i++)
        self->status.last_tile_at[i] = MAX(self->status.last_tile_at[i], news.last_tile_at[i]);
    self->status.needs_redraw = news.tiles->len > 0;
    self->status.is_busy = news.is_busy;
    self->status.progress = news.progress;
    self->status.is_previewing = news.is_busy && news.is_previewing;
}

static gboolean has_draft(NadirPresenter *self, const NadirTiling *tiling)
{
    if (self->draft_epoch == 0 || tiling->epoch != self->draft_epoch)
        return FALSE;
    NadirTiling coarse = at_draft_level(self, tiling);
    return nadir_tiling_has_all(&coarse, TRUE);
}

static gboolean has_all(NadirPresenter *self, gboolean previews_count)
{
    gboolean lacks_paint = nadir_display_progress(self->display) >= 0;
    if (is_drafting(self) ? !previews_count : lacks_paint)
        return FALSE;
    for (guint i = 0; i < self->tilings->len; i++) {
        NadirTiling *tiling = self->tilings->pdata[i];
        if (!nadir_tiling_has_all(tiling, previews_count) &&
            !(previews_count && has_draft(self, tiling)))
            return FALSE;
    }
    return TRUE;
}

static guint64 hash_colours(NadirPresenter *self)
{
    NadirDisplayOptions options = nadir_display_options(self->display);
    guint64 key = nadir_hash_bytes(0, options.opacities, sizeof options.opacities);
    key = nadir_hash_bytes(key, &options.divider, sizeof options.divider);
    key = nadir_hash_bytes(key, options.swipe_layers, sizeof options.swipe_layers);
    key = nadir_hash(nadir_hash(key, options.swipes), options.shows_original);
    key = nadir_hash(key, options.hides_marks);
    for (guint i = 0; i < self->tilings->len; i++) {
        const NadirTiling *tiling = self->tilings->pdata[i];
        key = nadir_hash_bytes(nadir_hash(key, tiling->epoch),
                               &frame_of(self, tiling)->layer->opacity, sizeof(double));
        for (NadirRenderPass render_pass = 0; render_pass < NADIR_RENDER_PASS_COUNT;
             render_pass++) {
            const NadirTileLabel *label = nadir_presenter_label(self, tiling, render_pass);
            key = label != NULL ? nadir_hash_bytes(key, label->paint, sizeof *label->paint) : ~key;
        }
    }
    return key;
}

static gboolean update(GSource *wake_source, GSourceFunc unused, gpointer data)
{
    NadirPresenter *self = data;
    g_source_set_ready_time(wake_source, -1);
    if (!self->has_lost_device &&
        nadir_engine_device_failure(nadir_document_engine(self->document)) != NULL) {
        self->has_lost_device = TRUE;
        nadir_presenter_drop_tiles(self);
    }
    NadirFrame *frame = nadir_document_frame(self->document);
    if (frame != NULL)
        list_tilings(self);
    take_news(self);

    if (frame != NULL && self->viewport.width > 0) {
        guint64 key = choose_tiles(self);
        gboolean is_new = key != self->requested_hash;
        if (is_new)
            request(self, frame);
        self->requested_hash = key;
        for (guint i = 0; i < self->tilings->len; i++) {
            NadirTiling *tiling = self->tilings->pdata[i];
            nadir_tile_store_trim(tiling->store, &tiling->viewport);
        }
        self->status.is_complete = has_all(self, TRUE);
        self->status.is_exact = has_all(self, FALSE);
        if (self->status.is_exact)
            self->draft_epoch = 0;
        guint64 colours_hash = hash_colours(self);
        /* Tiles of this picture may be in the store already, under others that were drawn. */
        self->status.needs_redraw |=
            colours_hash != self->colours_hash || (is_new && self->status.is_complete);
        self->colours_hash = colours_hash;
    }
    const char *display_error = nadir_display_error(self->display);
    self->status.error = display_error != NULL ? display_error : self->error;
    nadir_model_changed(self);
    return G_SOURCE_CONTINUE;
}

/* Any thread may call it, and many calls make one update. */
static void wake(gpointer self)
{
    g_source_set_ready_time(((NadirPresenter *)self)->wake_source, 0);
}

static void follow_document(NadirPresenter *self, NadirChange change)
{
    self->is_dragging = change == NADIR_CHANGE_DRAG;
    self->status.is_complete = FALSE;
    self->status.is_exact = FALSE;
    if (change == NADIR_CHANGE_SCENE)
        self->viewport.width = 0;
    /* What has failed is tried again, since a server may be back. */
    if (self->error != NULL)
        self->requested_hash = 0;
    if (change != NADIR_CHANGE_DRAG) {
        self->is_instant = nadir_engine_device(nadir_document_engine(self->document)) != NULL;
        memset(self->status.stage_milliseconds, 0, sizeof self->status.stage_milliseconds);
    }
    wake(self);
}

NadirPresenter *nadir_presenter_new(NadirDocument *document, NadirDisplay *display)
{
    static GSourceFuncs source_functions = {.dispatch = update};
    NadirPresenter *self = g_object_new(nadir_presenter_get_type(), NULL);
    self->document = document;
    self->display = display;
    self->wake_source = g_source_new(&source_functions, sizeof(GSource));
    g_source_set_callback(self->wake_source, NULL, self, NULL);
    g_source_set_priority(self->wake_source, G_PRIORITY_HIGH_IDLE);
    g_source_attach(self->wake_source, NULL);
    self->live = nadir_live_new(nadir_document_engine(document), wake, self);
    nadir_connect(document, "changed", follow_document, self);
    nadir_connect(display, "changed", wake, self);
    return self;
}

void nadir_presenter_set_viewport(NadirPresenter *presenter, const NadirViewport *viewport,
                                  gboolean shares_device)
{
    gboolean same = nadir_viewport_equal(viewport, &presenter->viewport) &&
                    shares_device == presenter->status.uses_interop;
    presenter->viewport = *viewport;
    presenter->status.uses_interop = shares_device;
    if (same)
        return;
    presenter->status.is_complete = FALSE;
    presenter->status.is_exact = FALSE;
    nadir_display_set_visible(presenter->display, nadir_viewport_visible(viewport, 0));
    wake(presenter);
}

const GPtrArray *nadir_presenter_tilings(NadirPresenter *presenter)
{
    return presenter->tilings;
}

const NadirTileLabel *nadir_presenter_label(NadirPresenter *presenter, const NadirTiling *tiling,
                                            NadirRenderPass render_pass)
{
    /* Imagery that classes will hide is drawn only until they have all come. */
    gboolean is_drawn = tiling->is_wanted[render_pass] || !presenter->status.is_complete;
    return is_drawn && tiling->labels[render_pass].paint != NULL ? &tiling->labels[render_pass]
                                                                 : NULL;
}

NadirRect nadir_presenter_extent(NadirPresenter *presenter)
{
    NadirRect extent = {0};
    for (guint i = 0; i < presenter->tilings->len; i++) {
        const NadirTiling *tiling = presenter->tilings->pdata[i];
        extent = nadir_rect_union(extent, nadir_layer_placement_bounds(&tiling->placement));
    }
    return extent;
}

GArray *nadir_presenter_spare_textures(NadirPresenter *presenter)
{
    return presenter->spare_textures;
}

void nadir_presenter_drop_tiles(NadirPresenter *presenter)
{
    g_ptr_array_set_size(presenter->tilings, 0);
}

const NadirPresenterStatus *nadir_presenter_status(NadirPresenter *presenter)
{
    return &presenter->status;
}

gboolean nadir_presenter_is_streaming(NadirPresenter *presenter)
{
    const NadirFrame *frame = nadir_document_frame(presenter->document);
    return frame != NULL && !presenter->status.is_exact && presenter->status.error == NULL &&
           nadir_image_is_remote(frame->result->output);
}
