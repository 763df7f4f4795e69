#include "ui/panels/pipeline-panel.h"

#include "ui/controls/action-button.h"
#include "ui/panels/add-step.h"
#include "ui/panels/bands-card.h"
#include "ui/panels/step-card.h"

struct _NadirPipelinePanel {
    AdwBin parent;
    const NadirWorkspace *workspace;
    GtkWidget *scroller, *column, *describe, *steps, *add, *view, *bands;
    GtkWidget *before_join, *from_join; /* headings */
    GPtrArray *cards;                   /* by position; the colour views have none */
    guint card_idle;                    /* the source that makes the next card */
    gboolean scrolls_to_next_card;
    NadirView shown_view;
    GtkWidget *scroll_target; /* weak; to scroll to once it has its place */
    int target_height;        /* at the last tick, or -1 */
};

G_DEFINE_FINAL_TYPE(NadirPipelinePanel, nadir_pipeline_panel, ADW_TYPE_BIN)

static gboolean reveal_scroll_target(GtkWidget *panel, GdkFrameClock *clock, gpointer unused)
{
    NadirPipelinePanel *self = NADIR_PIPELINE_PANEL(panel);
    graphene_rect_t bounds;
    if (self->scroll_target == NULL || !gtk_widget_get_visible(self->scroll_target))
        return G_SOURCE_REMOVE;
    /* Ticks come before a frame's layout, and a card gets its rows one by one. */
    const int last_height = self->target_height;
    self->target_height = gtk_widget_get_height(self->scroll_target);
    if (self->target_height != last_height || self->target_height == 0 ||
        !gtk_widget_compute_bounds(self->scroll_target, self->column, &bounds))
        return G_SOURCE_CONTINUE;
    gtk_adjustment_clamp_page(
        gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->scroller)), bounds.origin.y,
        bounds.origin.y + bounds.size.height + 20);
    g_clear_weak_pointer(&self->scroll_target);
    return G_SOURCE_REMOVE;
}

static void scroll_to(NadirPipelinePanel *self, GtkWidget *card)
{
    if (card != NULL && g_set_weak_pointer(&self->scroll_target, card))
        gtk_widget_add_tick_callback(GTK_WIDGET(self), reveal_scroll_target, NULL, NULL);
    self->target_height = -1;
}

static void dispose(GObject *object)
{
    g_clear_handle_id(&NADIR_PIPELINE_PANEL(object)->card_idle, g_source_remove);
    G_OBJECT_CLASS(nadir_pipeline_panel_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    g_clear_weak_pointer(&NADIR_PIPELINE_PANEL(object)->scroll_target);
    g_ptr_array_unref(NADIR_PIPELINE_PANEL(object)->cards);
    G_OBJECT_CLASS(nadir_pipeline_panel_parent_class)->finalize(object);
}

static void nadir_pipeline_panel_class_init(NadirPipelinePanelClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_pipeline_panel_init(NadirPipelinePanel *self)
{
    self->cards = g_ptr_array_new();
}

static void show_headings(NadirPipelinePanel *self, const NadirFrame *frame)
{
    const int joining = nadir_layer_find_joining(frame->layer);
    gtk_widget_set_visible(self->before_join, joining > 0);
    gtk_widget_set_visible(self->from_join, joining > 0);
    if (joining <= 0 || joining > (int)self->cards->len)
        return;
    const gboolean is_series = frame->outcomes[joining].step->module->takes_series;
    gtk_label_set_text(GTK_LABEL(self->before_join),
                       is_series ? _("For each date") : _("For each scene"));
    gtk_label_set_text(GTK_LABEL(self->from_join),
                       is_series ? _("All dates together") : _("All scenes together"));
    gtk_box_reorder_child_after(GTK_BOX(self->steps), self->from_join,
                                self->cards->pdata[joining - 1]);
}

static void offer_description(NadirPipelinePanel *self, const NadirFrame *frame)
{
    const NadirScene *scene = nadir_layer_scene(frame->layer);
    gboolean has_roles = FALSE;
    for (int i = 0; scene->image != NULL && i < scene->image->band_count; i++)
        has_roles |= scene->image->bands[i].role != NADIR_ROLE_NONE;
    gtk_widget_set_visible(self->describe,
                           scene->image != NULL && (scene->notes->len > 0 ||
                                                    (!has_roles && scene->image->band_count > 1)));
}

static void refresh_cards(NadirPipelinePanel *self)
{
    for (guint i = 0; i < self->cards->len; i++)
        if (nadir_step_card_fits(self->cards->pdata[i]))
            nadir_step_card_refresh(self->cards->pdata[i]);
}

static void show_times(NadirPipelinePanel *self)
{
    for (guint i = 0; i < self->cards->len; i++)
        nadir_step_card_show_time(self->cards->pdata[i]);
}

static guint count_cards(NadirPipelinePanel *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    if (frame == NULL)
        return 0;
    const gboolean view_has_card = frame->view > NADIR_VIEW_BANDS;
    return view_has_card ? frame->outcome_count : frame->outcome_count - 1;
}

/* From the first that no longer fits its step. Returns whether there was one. */
static gboolean remove_stale_cards(NadirPipelinePanel *self)
{
    const guint old_count = self->cards->len;
    guint kept = 0;
    while (kept < MIN(old_count, count_cards(self)) &&
           nadir_step_card_fits(self->cards->pdata[kept]))
        kept++;
    while (self->cards->len > kept) {
        GtkWidget *card = g_ptr_array_steal_index(self->cards, self->cards->len - 1);
        gtk_box_remove(GTK_BOX(gtk_widget_get_parent(card)), card);
    }
    return kept < old_count;
}

static void add_card(NadirPipelinePanel *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const int position = (int)self->cards->len;
    GtkWidget *box = position < frame->outcome_count - 1 ? self->steps : self->view;
    GtkWidget *card = nadir_pack(box, nadir_step_card_new(self->workspace, position), NULL);
    g_ptr_array_add(self->cards, card);
    nadir_step_card_refresh(card);
    nadir_step_card_show_time(card);
    show_headings(self, frame);
    if (self->scrolls_to_next_card)
        scroll_to(self, card);
    self->scrolls_to_next_card = FALSE;
}

/* Each card gets a turn of the main loop. These turns come before the next frame. */
static gboolean add_missing_card(gpointer panel)
{
    NadirPipelinePanel *self = panel;
    if (self->cards->len < count_cards(self)) {
        add_card(self);
        return G_SOURCE_CONTINUE;
    }
    self->card_idle = 0;
    return G_SOURCE_REMOVE;
}

/* Makes it at once if it is still missing. Returns NULL if the position has no card. */
static GtkWidget *obtain_card(NadirPipelinePanel *self, guint position)
{
    if (position >= count_cards(self))
        return NULL;
    while (self->cards->len <= position)
        add_card(self);
    return self->cards->pdata[position];
}

/* Returns the card that has just been switched on or shown, or NULL. */
static GtkWidget *find_activated_card(NadirPipelinePanel *self, const NadirFrame *frame,
                                      NadirChange change)
{
    if (change == NADIR_CHANGE_EDIT) {
        for (guint i = self->cards->len; i-- > 0;)
            if (nadir_step_card_is_switching_on(self->cards->pdata[i]))
                return self->cards->pdata[i];
    }
    if (frame->view == NADIR_VIEW_BANDS && self->shown_view != frame->view)
        return self->bands;
    return NULL;
}

static void follow_document(NadirPipelinePanel *self, NadirChange change)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const gboolean has_removed = remove_stale_cards(self);
    if (self->cards->len == count_cards(self)) {
        scroll_to(self, find_activated_card(self, frame, change));
    } else if (self->card_idle == 0) {
        self->scrolls_to_next_card = TRUE;
        self->card_idle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, add_missing_card, self, NULL);
    } else if (has_removed) {
        self->scrolls_to_next_card = TRUE;
    }
    self->shown_view = frame->view;
    gtk_widget_set_sensitive(self->add, frame->outcome_count < NADIR_MAX_STEPS - 1);
    refresh_cards(self);
    show_times(self);
    show_headings(self, frame);
    offer_description(self, frame);
}

GtkWidget *nadir_pipeline_panel_new(const NadirWorkspace *workspace)
{
    NadirPipelinePanel *self = g_object_new(nadir_pipeline_panel_get_type(), NULL);
    self->workspace = workspace;
    self->column = nadir_pack_column(NULL, 8, "panel");
    self->scroller = nadir_scroller_new(self->column);
    adw_bin_set_child(ADW_BIN(self), self->scroller);
    self->steps = nadir_pack_column(self->column, 8, NULL);
    self->before_join = nadir_pack_label(self->steps, NULL, "caption-heading dim-label");
    self->from_join = nadir_pack_label(self->steps, NULL, "caption-heading dim-label");
    self->add = nadir_pack(self->column, nadir_add_step_button_new(workspace), "flat");
    self->bands = nadir_pack(self->column, nadir_bands_card_new(workspace), NULL);
    self->view = nadir_pack_column(self->column, 0, NULL);
    self->describe =
        nadir_pack_action(self->column, "document-edit-symbolic", _("Describe the Bands…"));
    g_object_set(self->describe, "action-name", "win.describe", "halign", GTK_ALIGN_CENTER, NULL);
    nadir_connect(workspace->document, "changed", follow_document, self);
    nadir_connect(workspace->insights, "changed", refresh_cards, self);
    nadir_connect(workspace->presenter, "changed", show_times, self);
    return GTK_WIDGET(self);
}

GtkWidget *nadir_pipeline_panel_reveal_slider(GtkWidget *panel, int position, int parameter)
{
    GtkWidget *card = obtain_card(NADIR_PIPELINE_PANEL(panel), position);
    return card != NULL ? nadir_step_card_reveal_slider(card, parameter) : NULL;
}

void nadir_pipeline_panel_reveal(GtkWidget *panel, int position)
{
    NadirPipelinePanel *self = NADIR_PIPELINE_PANEL(panel);
    GtkWidget *card = obtain_card(self, position);
    if (card == NULL)
        return;
    nadir_step_card_open(card);
    self->scrolls_to_next_card = FALSE;
    scroll_to(self, card);
}
