#include "ui/panels/step-card.h"

#include "methods/time/series.h"
#include "raster/stack.h"
#include "ui/controls/action-button.h"
#include "ui/controls/slider.h"
#include "ui/panels/cluster-names.h"
#include "ui/panels/insight-view.h"
#include "ui/panels/palette.h"
#include "ui/panels/parameter-row.h"
#include "ui/presets/presets.h"

struct _NadirStepCard {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int position;
    const NadirModule *module;
    gboolean is_view, was_enabled, is_refreshing;

    GtkWidget *fold, *arrow, *time, *toggle, *error, *unused_note, *body;
    GtkWidget *main_rows;

    /* These have an item for each parameter. A row is NULL until it is first seen, since a card may
     * have sixty. A section is NULL for a parameter outside any. */
    GPtrArray *rows, *sections;
    guint row_idle; /* the source that makes the next row */
};

G_DEFINE_FINAL_TYPE(NadirStepCard, nadir_step_card, GTK_TYPE_BOX)

static const NadirStepOutcome *outcome_of(NadirStepCard *self)
{
    return &nadir_workspace_frame(self->workspace)->outcomes[self->position];
}

static void reset(GtkWidget *card, const char *action, GVariant *unused)
{
    NadirStepCard *self = NADIR_STEP_CARD(card);
    NadirLayer *layer = nadir_document_edit(self->workspace->document);
    nadir_layer_reset_step(
        layer, nadir_document_step_in(self->workspace->document, layer, self->position));
    nadir_document_commit(self->workspace->document, layer, 0);
}

static void rearrange(GtkWidget *card, const char *action, GVariant *unused)
{
    NadirStepCard *self = NADIR_STEP_CARD(card);
    NadirLayer *layer = nadir_document_edit(self->workspace->document);
    if (g_str_equal(action, "step.remove")) {
        nadir_layer_remove_step(layer, self->position);
    } else {
        int direction = g_str_equal(action, "step.earlier") ? -1 : 1;
        NadirStep *step = g_ptr_array_steal_index(layer->steps, self->position);
        g_ptr_array_insert(layer->steps, self->position + direction, step);
    }
    nadir_document_commit(self->workspace->document, layer, 0);
}

static void finalize(GObject *object)
{
    g_clear_handle_id(&NADIR_STEP_CARD(object)->row_idle, g_source_remove);
    g_ptr_array_unref(NADIR_STEP_CARD(object)->rows);
    g_ptr_array_unref(NADIR_STEP_CARD(object)->sections);
    G_OBJECT_CLASS(nadir_step_card_parent_class)->finalize(object);
}

static void nadir_step_card_class_init(NadirStepCardClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "step.reset", NULL, reset);
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "step.earlier", NULL, rearrange);
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "step.later", NULL, rearrange);
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "step.remove", NULL, rearrange);
}

static void nadir_step_card_init(NadirStepCard *self)
{
    self->rows = g_ptr_array_new();
    self->sections = g_ptr_array_new();
}

static void follow_toggle(NadirStepCard *self)
{
    if (self->is_refreshing)
        return;
    NadirLayer *layer = nadir_document_edit(self->workspace->document);
    NadirStep *step = nadir_document_step_in(self->workspace->document, layer, self->position);
    if (gtk_switch_get_active(GTK_SWITCH(self->toggle)))
        nadir_layer_enable(layer, step);
    else
        step->enabled = FALSE;
    nadir_document_commit(self->workspace->document, layer, 0);
}

static void add_row(NadirStepCard *self, guint index)
{
    GtkExpander *section = self->sections->pdata[index];
    GtkWidget *before = NULL;
    for (guint i = 0; i < index; i++)
        if (self->sections->pdata[i] == section && self->rows->pdata[i] != NULL)
            before = self->rows->pdata[i];
    self->rows->pdata[index] = nadir_parameter_row_new(self->workspace, self->position, (int)index);
    gtk_box_insert_child_after(
        GTK_BOX(section != NULL ? gtk_expander_get_child(section) : self->main_rows),
        self->rows->pdata[index], before);
}

static gboolean has_several_dates(const NadirFrame *frame)
{
    if (frame->all_steps->scene_count > 1)
        return nadir_layer_find_joining(frame->layer) < 0;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    int count = 0;
    return nadir_stack_split(arena, frame->all_steps->output, &count) != NULL;
}

static gboolean is_series_parameter(const NadirParameter *parameter)
{
    for (const NadirParameter *shared = nadir_series_parameters; shared->name != NULL; shared++)
        if (shared == parameter)
            return TRUE;
    return FALSE;
}

/* A step that measures a single date has no dates to choose from. */
static gboolean shows_parameter(NadirStepCard *self, int index)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const NadirStep *step = outcome_of(self)->step;
    const NadirParameter *parameter = nadir_module_parameter(self->module, index);
    if (self->module->measures_each_date && is_series_parameter(parameter) &&
        nadir_step_is_default(step, index) && !has_several_dates(frame))
        return FALSE;
    return nadir_stage_uses(nadir_frame_stage(frame, self->position), step, parameter);
}

static void refresh_rows(NadirStepCard *self);

/* The first row that should be on view and has not been made, or -1. */
static int find_missing_row(NadirStepCard *self)
{
    for (guint i = 0; gtk_widget_get_visible(self->body) && i < self->rows->len; i++) {
        GtkExpander *section = self->sections->pdata[i];
        const gboolean is_unfolded = section == NULL || gtk_expander_get_expanded(section);
        if (self->rows->pdata[i] == NULL && is_unfolded && shows_parameter(self, (int)i))
            return (int)i;
    }
    return -1;
}

static gboolean add_missing_row(gpointer card)
{
    NadirStepCard *self = card;
    self->row_idle = 0;
    const int missing = nadir_step_card_fits(card) ? find_missing_row(self) : -1;
    if (missing >= 0) {
        add_row(self, missing);
        refresh_rows(self);
    }
    return G_SOURCE_REMOVE;
}

/* A row takes a millisecond or two to make, so each gets a turn of the main loop. These turns come
 * before the next frame. */
static void refresh_rows(NadirStepCard *self)
{
    if (self->row_idle == 0 && find_missing_row(self) >= 0)
        self->row_idle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, add_missing_row, self, NULL);
    g_autoptr(GHashTable) used_sections = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->rows->len; i++) {
        if (shows_parameter(self, (int)i))
            g_hash_table_add(used_sections, self->sections->pdata[i]);
        if (self->rows->pdata[i] != NULL)
            nadir_parameter_row_refresh(self->rows->pdata[i]);
    }
    for (guint i = 0; i < self->sections->len; i++)
        if (self->sections->pdata[i] != NULL)
            gtk_widget_set_visible(self->sections->pdata[i],
                                   g_hash_table_contains(used_sections, self->sections->pdata[i]));
}

static void set_open(NadirStepCard *self, gboolean is_open)
{
    gtk_widget_set_visible(self->body, is_open);
    gtk_image_set_from_icon_name(GTK_IMAGE(self->arrow),
                                 is_open ? "pan-down-symbolic" : "pan-end-symbolic");
    gtk_accessible_update_state(GTK_ACCESSIBLE(self->fold), GTK_ACCESSIBLE_STATE_EXPANDED, is_open,
                                -1);
}

static void fold(NadirStepCard *self)
{
    set_open(self, !gtk_widget_get_visible(self->body));
    refresh_rows(self);
}

static void add_menu(NadirStepCard *self, GtkWidget *header)
{
    g_autoptr(GMenu) menu = g_menu_new();
    g_menu_append(menu, _("_Reset"), "step.reset");
    if (!self->is_view) {
        g_menu_append(menu, _("Move _Up"), "step.earlier");
        g_menu_append(menu, _("Move _Down"), "step.later");
        g_menu_append(menu, _("Re_move"), "step.remove");
    }
    g_autofree char *name = g_strdup_printf(_("Options for: %s"), _(self->module->title));
    nadir_pack(header, nadir_menu_button_new("view-more-symbolic", name, G_MENU_MODEL(menu)),
               "flat");
}

static void add_header(NadirStepCard *self)
{
    GtkWidget *header = nadir_pack_row(self, 2, "header");
    GtkWidget *title = nadir_pack_row(NULL, 4, NULL);
    self->arrow = nadir_pack(title, gtk_image_new(), NULL);
    nadir_pack_label(title, _(self->module->title), "heading");
    self->fold = nadir_pack(
        header, g_object_new(GTK_TYPE_BUTTON, "child", title, "hexpand", TRUE, NULL), "flat");
    nadir_set_tooltip(self->fold, _(self->module->help));
    nadir_set_accessible_name(self->fold, _(self->module->title));
    nadir_connect(self->fold, "clicked", fold, self);

    self->time = nadir_pack(header, gtk_label_new(NULL), "caption dim-label numeric");
    nadir_set_tooltip(self->time, _("The step's own time for the last exact picture. "
                                    "Gains and calibration run inside the next step."));
    add_menu(self, header);
    self->toggle = nadir_pack(
        header,
        g_object_new(GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, "visible", !self->is_view, NULL),
        NULL);
    nadir_set_accessible_name(self->toggle, _(self->module->title));
    nadir_connect(self->toggle, "notify::active", follow_toggle, self);
}

static GtkWidget *find_section(NadirStepCard *self, const char *title)
{
    for (guint i = 0; i < self->sections->len; i++)
        if (self->sections->pdata[i] != NULL &&
            g_str_equal(gtk_expander_get_label(self->sections->pdata[i]), title))
            return self->sections->pdata[i];
    GtkWidget *section = nadir_pack(self->body, gtk_expander_new(title), NULL);
    nadir_set_accessible_name(section, title);
    nadir_connect(section, "notify::expanded", refresh_rows, self);
    gtk_expander_set_child(GTK_EXPANDER(section), nadir_pack_column(NULL, 4, "section"));
    return section;
}

static void add_save_button(NadirStepCard *self, const char *title, const char *action)
{
    GtkWidget *button = nadir_pack_action(self->body, "document-save-symbolic", title);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", self->position);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
}

static void add_body(NadirStepCard *self)
{
    self->body = nadir_pack_column(self, 6, "body");
    const NadirLayer *layer = nadir_workspace_frame(self->workspace)->layer;
    if (self->position == nadir_preset_find_land_cover(layer, NADIR_LAND_COVER_TRAINING))
        nadir_pack(self->body, nadir_palette_view_new(self->workspace), NULL);
    self->main_rows = nadir_pack_column(self->body, 4, NULL);
    if (self->position == nadir_preset_find_land_cover(layer, NADIR_LAND_COVER_CLUSTERS))
        nadir_pack(self->body, nadir_cluster_names_new(self->workspace), NULL);
    if (self->module->explain != NULL || self->module->check != NULL)
        nadir_pack(self->body, nadir_insight_view_new(self->workspace, self->position), NULL);
    if (self->module->tabulate != NULL)
        add_save_button(self, _("Export Table…"), "win.export-table");
    if (self->module->store != NULL)
        add_save_button(self, _("Save the Model…"), "win.save-model");
    gboolean shows_slider = FALSE;
    for (int i = 0; nadir_module_parameter(self->module, i) != NULL; i++) {
        const NadirParameter *parameter = nadir_module_parameter(self->module, i);
        GtkWidget *section =
            parameter->section != NULL ? find_section(self, _(parameter->section)) : NULL;
        g_ptr_array_add(self->rows, NULL);
        g_ptr_array_add(self->sections, section);

        /* Sliders are what a card is for, so the first is never folded away. */
        gboolean has_slider = parameter->slider.maximum > parameter->slider.minimum;
        if (has_slider && !shows_slider && section != NULL)
            gtk_expander_set_expanded(GTK_EXPANDER(section), TRUE);
        if (has_slider)
            shows_slider = TRUE;
    }
}

GtkWidget *nadir_step_card_new(const NadirWorkspace *workspace, int position)
{
    NadirStepCard *self =
        g_object_new(nadir_step_card_get_type(), "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    self->workspace = workspace;
    self->position = position;
    self->module = outcome_of(self)->step->module;
    self->is_view = position == nadir_workspace_frame(workspace)->outcome_count - 1;
    self->was_enabled = outcome_of(self)->step->enabled;
    add_header(self);
    add_body(self);
    self->error = nadir_pack_paragraph(self, NULL, "error caption body");
    self->unused_note = nadir_pack_paragraph(
        self, _("This view does not use this step. Press 2 to see the result."),
        "dim-label caption body");

    /* The first card is open to invite a try. */
    set_open(self, position == 0 || (self->was_enabled && !nadir_preset_is_routine(self->module)));
    return nadir_pack(NULL, GTK_WIDGET(self), "card step");
}

void nadir_step_card_open(GtkWidget *card)
{
    set_open(NADIR_STEP_CARD(card), TRUE);
    refresh_rows(NADIR_STEP_CARD(card));
}

gboolean nadir_step_card_fits(GtkWidget *card)
{
    NadirStepCard *self = NADIR_STEP_CARD(card);
    int last = nadir_workspace_frame(self->workspace)->outcome_count - 1;
    return self->position <= last && self->is_view == (self->position == last) &&
           outcome_of(self)->step->module == self->module;
}

gboolean nadir_step_card_is_switching_on(GtkWidget *card)
{
    NadirStepCard *self = NADIR_STEP_CARD(card);
    return outcome_of(self)->step->enabled && !self->was_enabled;
}

void nadir_step_card_refresh(GtkWidget *card)
{
    NadirStepCard *self = NADIR_STEP_CARD(card);
    const NadirStepOutcome *outcome = outcome_of(self);
    self->is_refreshing = TRUE;
    gtk_switch_set_active(GTK_SWITCH(self->toggle), outcome->step->enabled);
    self->is_refreshing = FALSE;
    if (nadir_step_card_is_switching_on(card))
        set_open(self, TRUE);
    self->was_enabled = outcome->step->enabled;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_ptr_array_add(steps, (gpointer)outcome->step);
    gboolean is_waiting = self->position == nadir_trainer_waiting_step(self->workspace->trainer);
    g_autofree char *error =
        outcome->error != NULL && !is_waiting ? nadir_reword_flags(outcome->error, steps) : NULL;
    nadir_show_text(self->error, error);
    gtk_widget_set_visible(self->unused_note,
                           outcome->step->enabled && outcome->stage < 0 && outcome->error == NULL);
    gtk_widget_action_set_enabled(card, "step.earlier", self->position > 0);
    gtk_widget_action_set_enabled(card, "step.later",
                                  self->position <
                                      nadir_workspace_frame(self->workspace)->outcome_count - 2);
    refresh_rows(self);
}

void nadir_step_card_show_time(GtkWidget *card)
{
    NadirStepCard *self = NADIR_STEP_CARD(card);
    const NadirPresenterStatus *status = nadir_presenter_status(self->workspace->presenter);
    int stage = outcome_of(self)->stage;
    if (stage >= 0 && (!status->is_exact || status->is_busy))
        return;
    g_autofree char *text =
        stage >= 0 ? g_strdup_printf(_("%.0f ms"), status->stage_milliseconds[stage]) : NULL;
    nadir_show_text(self->time, text);
}

GtkWidget *nadir_step_card_reveal_slider(GtkWidget *card, int parameter)
{
    NadirStepCard *self = NADIR_STEP_CARD(card);
    if (self->rows->pdata[parameter] == NULL)
        add_row(self, parameter);
    if (self->sections->pdata[parameter] != NULL)
        gtk_expander_set_expanded(self->sections->pdata[parameter], TRUE);
    nadir_step_card_open(card);
    GtkWidget *slider = nadir_parameter_row_slider(self->rows->pdata[parameter]);
    return slider != NULL && !isnan(nadir_slider_position(slider)) ? slider : NULL;
}
