/* The window and the network: finding scenes, the basemap, asking for consent, and the bar that
 * shows what the picture is fetching. */
#include "source/remote/network.h"
#include "base/notes.h"
#include "source/catalogue/hosts.h"
#include "source/remote/transfer.h"
#include "ui/archive/find-scenes.h"
#include "ui/controls/activity.h"
#include "ui/window/window-private.h"

enum {
    POLL_MILLISECONDS = 200,
    HOST_LIST_HEIGHT = 160,
    BAR_MARGIN = 80, /* clears the legend of a colour ramp */
};

struct NadirNetworkState {
    GPtrArray *hosts;    /* that the project's files name, or that have been refused */
    gboolean is_stopped; /* by the user */
    gboolean is_fetching;
    gboolean is_previewing; /* the bar runs once for a preview, and again for the exact picture */
    gint64 received_before; /* the present work */
    GtkWidget *bar, *title, *label, *progress, *cancel, *allow, *retry;
    guint poll;
};

/* A question for consent, which lives in its arena. */
typedef struct {
    NadirArena *arena;
    GPtrArray *hosts;
    NadirContinuation continuation;
} Question;

void nadir_add_hosts_of(GPtrArray *hosts, const char *path)
{
    g_autoptr(GPtrArray) named = nadir_list_hosts(path);
    nadir_notes_add_all(hosts, named);
}

void nadir_window_note_hosts(NadirWindow *self, const GPtrArray *hosts)
{
    nadir_notes_add_all(self->network->hosts, hosts);
}

/* Adds the refused hosts that a message names, or all without one. Others were refused where the
 * cache could stand in. */
static void take_refusals(GPtrArray *hosts, const char *message)
{
    g_auto(GStrv) refused = nadir_network_take_refused_hosts();
    for (char **host = refused; *host != NULL; host++)
        if (message == NULL || strstr(message, *host) != NULL)
            nadir_notes_add(hosts, "%s", *host);
}

/* The cause of a failure is found in its message, since readers and models keep only that. */
static const char *find_named_host(const GPtrArray *hosts, const char *message, gboolean is_allowed)
{
    for (guint i = 0; message != NULL && i < hosts->len; i++)
        if (strstr(message, hosts->pdata[i]) != NULL &&
            nadir_network_allows(hosts->pdata[i]) == is_allowed)
            return hosts->pdata[i];
    return NULL;
}

static void try_again(NadirWindow *self)
{
    nadir_document_retry(self->workspace.document);
}

static void give_consent(NadirWindow *self, const char *response, GObject *dialog)
{
    const Question *question = g_object_get_data(dialog, "question");
    for (guint i = 0; i < question->hosts->len; i++)
        nadir_network_allow_host(question->hosts->pdata[i]);
    self->network->is_stopped = FALSE;
    try_again(self);
    if (question->continuation.call != NULL)
        question->continuation.call(self, question->continuation.data);
}

static void show_question(NadirWindow *self, const Question *question)
{
    GtkWidget *widget = adw_message_dialog_new(
        GTK_WINDOW(self), _("Allow the Network?"),
        _("This needs data that is not in the cache. If you allow it, Nadir fetches from these "
          "servers until it quits:"));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    GtkWidget *hosts = nadir_pack_paragraph(NULL, NULL, "heading");
    g_object_set(hosts, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, "max-width-chars", 40, NULL);
    nadir_show_lines(hosts, question->hosts);
    GtkWidget *scroller = nadir_scroller_new(hosts);
    g_object_set(scroller, "propagate-natural-height", TRUE, "max-content-height", HOST_LIST_HEIGHT,
                 "overlay-scrolling", FALSE, NULL);
    adw_message_dialog_set_extra_child(dialog, scroller);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "allow", _("_Allow"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "allow", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "cancel");
    g_object_set_data(G_OBJECT(dialog), "question", (gpointer)question);
    g_object_set_data_full(G_OBJECT(dialog), "arena", nadir_arena_ref(question->arena),
                           (GDestroyNotify)nadir_arena_unref);
    nadir_connect(dialog, "response::allow", give_consent, self);
    nadir_present_dialog(widget);
}

/* Returns FALSE if no host lacks consent. */
static gboolean ask(NadirWindow *self, const GPtrArray *hosts, NadirContinuation continuation)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    if (continuation.arena != NULL)
        nadir_arena_depend_on(arena, continuation.arena);
    const Question question = {
        .arena = arena, .hosts = nadir_arena_string_list(arena), .continuation = continuation};
    for (guint i = 0; i < hosts->len; i++)
        if (!nadir_network_allows(hosts->pdata[i]))
            g_ptr_array_add(question.hosts, g_strdup(hosts->pdata[i]));
    if (question.hosts->len == 0)
        return FALSE;
    show_question(self, nadir_arena_copy(arena, &question, sizeof question));
    return TRUE;
}

gboolean nadir_window_ask_consent(NadirWindow *self, const GError *error, GPtrArray *hosts,
                                  NadirContinuation continuation)
{
    if (error == NULL)
        return FALSE;
    if (hosts == NULL)
        hosts = self->network->hosts;
    take_refusals(hosts, error->message);
    return find_named_host(hosts, error->message, FALSE) != NULL && ask(self, hosts, continuation);
}

static void allow_network(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    take_refusals(self->network->hosts, NULL);
    if (!ask(self, self->network->hosts, (NadirContinuation){0}))
        nadir_show_toast(self, _("Nothing is waiting for the network."));
}

/* What has arrived stays on screen and in the cache. */
static void stop_fetching(NadirWindow *self)
{
    nadir_network_withdraw_consent();
    nadir_transfer_abandon_all();
    self->network->is_stopped = TRUE;
    nadir_window_follow_network(self);
}

static void show_progress(NadirNetworkState *state)
{
    const double received = (double)(nadir_transfer_count_received() - state->received_before);
    const double pending = (double)nadir_io_count_pending_bytes();
    g_autofree char *text = nadir_describe_fetching(state->received_before);
    nadir_show_text(state->title,
                    state->is_previewing ? _("Loading a preview") : _("Loading the exact picture"));
    nadir_show_text(state->label, text);
    /* Headers do not count, and what follows them is not known yet. */
    if (pending > 0)
        gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(state->progress),
                                      received / (received + pending));
}

static gboolean is_working(NadirWindow *self)
{
    return nadir_presenter_status(self->workspace.presenter)->is_busy ||
           nadir_display_progress(self->workspace.display) >= 0;
}

/* The sample for the stretch comes from a preview too. */
static gboolean is_preparing_preview(NadirWindow *self)
{
    return nadir_presenter_status(self->workspace.presenter)->is_previewing ||
           nadir_display_progress(self->workspace.display) >= 0;
}

/* Slow disks have pending bytes too. Exports and opening show their own. */
static void update_fetching(NadirWindow *self)
{
    NadirNetworkState *state = self->network;
    const gint64 received = nadir_transfer_count_received();
    const gboolean is_previewing = is_preparing_preview(self);
    if (state->is_fetching && is_previewing != state->is_previewing)
        state->received_before = received;
    state->is_previewing = is_previewing;
    if (!is_working(self) || state->is_stopped || nadir_window_is_opening(self) ||
        nadir_background_task_is_running(self->exporting)) {
        state->is_fetching = FALSE;
        state->received_before = received;
    } else if (nadir_io_count_pending_bytes() > 0 && received > state->received_before) {
        state->is_fetching = TRUE;
    }
}

static gboolean poll_network(gpointer self)
{
    ((NadirWindow *)self)->network->poll = 0;
    nadir_window_follow_network(self);
    return G_SOURCE_REMOVE;
}

static void show_bar(NadirNetworkState *state, gboolean needs_consent, gboolean has_failed)
{
    GtkWidget *button = NULL;
    if (needs_consent) {
        button = state->allow;
        nadir_show_text(state->label,
                        state->is_stopped
                            ? _("Fetching has stopped, and the picture is incomplete.")
                            : _("The picture needs data that is not in the cache."));
    } else if (state->is_fetching) {
        button = state->cancel;
        show_progress(state);
    } else if (has_failed) {
        button = state->retry;
        nadir_show_text(state->label, _("Some data could not be fetched."));
    }
    gtk_widget_set_visible(state->bar, button != NULL);
    gtk_widget_set_visible(state->allow, button == state->allow);
    gtk_widget_set_visible(state->retry, button == state->retry);
    gtk_widget_set_visible(state->cancel, button == state->cancel);
    gtk_widget_set_visible(state->title, button == state->cancel);
    gtk_widget_set_visible(state->progress, button == state->cancel);
}

void nadir_window_follow_network(NadirWindow *self)
{
    NadirNetworkState *state = self->network;
    const char *problem = nadir_canvas_problem(self->canvas);
    if (problem != NULL && !nadir_window_is_opening(self))
        take_refusals(state->hosts, problem);
    if (problem == NULL && nadir_presenter_status(self->workspace.presenter)->is_exact)
        state->is_stopped = FALSE;
    update_fetching(self);
    const gboolean is_refused = find_named_host(state->hosts, problem, FALSE) != NULL;
    show_bar(state, is_refused || state->is_stopped,
             find_named_host(state->hosts, problem, TRUE) != NULL);
    nadir_show_text(self->problem, is_refused ? NULL : problem);
    if (state->poll == 0 && is_working(self))
        state->poll = g_timeout_add(POLL_MILLISECONDS, poll_network, self);
}

void nadir_window_forget_hosts(NadirWindow *self)
{
    NadirNetworkState *state = self->network;
    g_strfreev(nadir_network_take_refused_hosts());
    g_ptr_array_set_size(state->hosts, 0);
    state->is_stopped = FALSE;
    gtk_widget_hide(state->bar);
}

static void find_scenes(GSimpleAction *action, GVariant *unused, gpointer data)
{
    NadirWindow *self = data;
    NadirRect view = {0};
    if (nadir_workspace_frame(&self->workspace) != NULL)
        view = nadir_viewport_visible(nadir_canvas_viewport(self->canvas), 0);
    NadirFindScenes *dialog = nadir_show_find_scenes(GTK_WINDOW(self), &self->workspace, view,
                                                     self->settings, self->basemap);
    nadir_connect(dialog, "chosen", nadir_window_add_files, self);
}

static void choose_basemap(GSimpleAction *action, GVariant *unused, gpointer self)
{
    nadir_show_basemap_source(self, ((NadirWindow *)self)->basemap);
}

static void stop_polling(NadirNetworkState *state)
{
    g_clear_handle_id(&state->poll, g_source_remove);
}

static void free_state(gpointer data)
{
    NadirNetworkState *state = data;
    stop_polling(state);
    g_ptr_array_unref(state->hosts);
    g_free(state);
}

static void add_bar(NadirWindow *self)
{
    NadirNetworkState *state = self->network;
    state->bar = nadir_pack_row(NULL, 12, "floating activity");
    g_object_set(state->bar, "visible", FALSE, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_END,
                 "margin-bottom", BAR_MARGIN, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(self->overlay), state->bar);
    GtkWidget *column = nadir_pack_column(state->bar, 6, NULL);
    g_object_set(column, "width-request", 280, "valign", GTK_ALIGN_CENTER, NULL);
    state->title = nadir_pack_label(column, NULL, "caption-heading");
    state->label = nadir_pack_label(column, NULL, "numeric");
    state->progress = nadir_pack(column, gtk_progress_bar_new(), NULL);
    nadir_set_accessible_name(state->progress, _("Fetching"));
    state->cancel = nadir_pack(state->bar, gtk_button_new_with_label(_("Cancel")), NULL);
    gtk_widget_set_valign(state->cancel, GTK_ALIGN_CENTER);
    nadir_connect(state->cancel, "clicked", stop_fetching, self);
    state->allow = nadir_pack(state->bar, gtk_button_new_with_label(_("Fetch It…")), NULL);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(state->allow), "win.allow-network");
    state->retry = nadir_pack(state->bar, gtk_button_new_with_label(_("Try Again")), NULL);
    nadir_connect(state->retry, "clicked", try_again, self);
    g_signal_connect_swapped(self, "destroy", G_CALLBACK(stop_polling), state);
}

void nadir_window_set_up_network(NadirWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "find-scenes", .activate = find_scenes},
        {.name = "allow-network", .activate = allow_network},
        {.name = "basemap-source", .activate = choose_basemap},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    self->basemap = nadir_basemap_new(self->settings);
    g_autoptr(GPropertyAction) action = g_property_action_new("basemap", self->basemap, "is-on");
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));

    self->network = g_new0(NadirNetworkState, 1);
    self->network->hosts = g_ptr_array_new_with_free_func(g_free);
    g_object_set_data_full(G_OBJECT(self), "network", self->network, free_state);
    add_bar(self);
    nadir_network_set_advice(_("Allow it under “Basemap and Network” in the main menu."));
}
