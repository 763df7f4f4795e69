#include "ui/panels/warnings-bar.h"

#include "ui/model/warnings.h"
#include "ui/panels/parameter-row.h"

enum {
    WIDTH_IN_CHARACTERS = 64,
    HEADLINE_CHARACTERS = 44,
    MAX_HEIGHT = 300,
};

struct _NadirWarningsBar {
    GtkBox parent;
    const NadirWorkspace *workspace;
    GtkWidget *button, *count, *headline, *list;
    GArray *shown; /* of NadirWarning */
};

G_DECLARE_FINAL_TYPE(NadirWarningsBar, nadir_warnings_bar, NADIR, WARNINGS_BAR, GtkBox)
G_DEFINE_FINAL_TYPE(NadirWarningsBar, nadir_warnings_bar, GTK_TYPE_BOX)

static void finalize(GObject *object)
{
    g_array_unref(NADIR_WARNINGS_BAR(object)->shown);
    G_OBJECT_CLASS(nadir_warnings_bar_parent_class)->finalize(object);
}

static void nadir_warnings_bar_class_init(NadirWarningsBarClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void nadir_warnings_bar_init(NadirWarningsBar *self)
{
    GtkWidget *content = nadir_pack_row(NULL, 6, NULL);
    nadir_pack(content, gtk_image_new_from_icon_name("dialog-warning-symbolic"), "warning");
    self->count = nadir_pack(content, gtk_label_new(NULL), "caption-heading numeric");
    self->headline = nadir_pack_label(content, NULL, "caption");
    gtk_label_set_max_width_chars(GTK_LABEL(self->headline), HEADLINE_CHARACTERS);

    self->list = nadir_pack_column(NULL, 0, NULL);
    GtkWidget *scroller = nadir_scroller_new(self->list);
    g_object_set(scroller, "propagate-natural-width", TRUE, "propagate-natural-height", TRUE,
                 "max-content-height", MAX_HEIGHT, NULL);
    self->button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "child", content, "always-show-arrow", TRUE, "popover",
                     g_object_new(GTK_TYPE_POPOVER, "child", scroller, NULL), NULL);
    nadir_set_name_and_tooltip(nadir_pack(self, self->button, "flat"), _("Warnings"));
}

/* Returns the row's text. */
static const char *add_row(NadirWarningsBar *self, const NadirWarning *warning)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    g_autofree char *reworded = nadir_reword_flags(warning->text, frame->recipe);
    g_autofree char *text =
        warning->position >= 0
            ? g_strdup_printf("%s: %s", _(frame->outcomes[warning->position].step->module->title),
                              reworded)
            : g_strdup(reworded);
    GtkWidget *label = nadir_pack_paragraph(NULL, NULL, "caption");
    nadir_show_text(label, text);
    g_object_set(label, "max-width-chars", WIDTH_IN_CHARACTERS, "selectable", FALSE, NULL);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", label, NULL);
    nadir_set_accessible_name(button, gtk_label_get_text(GTK_LABEL(label)));
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", warning->position);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.reveal-step");
    nadir_connect(nadir_pack(self->list, button, "flat"), "clicked", gtk_menu_button_popdown,
                  self->button);
    return gtk_label_get_text(GTK_LABEL(label));
}

static gboolean are_equal(const GArray *first, const GArray *second)
{
    if (first->len != second->len)
        return FALSE;
    for (guint i = 0; i < first->len; i++) {
        const NadirWarning *a = &g_array_index(first, NadirWarning, i);
        const NadirWarning *b = &g_array_index(second, NadirWarning, i);
        if (a->position != b->position || !g_str_equal(a->text, b->text))
            return FALSE;
    }
    return TRUE;
}

static void refresh(NadirWarningsBar *self)
{
    g_autoptr(GArray) warnings = nadir_warnings_list(self->workspace);
    if (are_equal(warnings, self->shown))
        return;
    nadir_empty_box(self->list);
    for (guint i = 0; i < warnings->len; i++) {
        const NadirWarning *warning = &g_array_index(warnings, NadirWarning, i);
        const char *text = add_row(self, warning);
        if (i == 0 || !nadir_warnings_contain(self->shown, warning->text)) {
            g_autofree char *line = g_strdelimit(g_strdup(text), "\n", ' ');
            nadir_show_text(self->headline, line);
        }
    }
    gtk_label_set_text(GTK_LABEL(self->count), nadir_readable(warnings->len).text);
    gtk_widget_set_visible(GTK_WIDGET(self), warnings->len > 0);
    g_array_unref(self->shown);
    self->shown = g_steal_pointer(&warnings);
}

GtkWidget *nadir_warnings_bar_new(const NadirWorkspace *workspace)
{
    NadirWarningsBar *self =
        g_object_new(nadir_warnings_bar_get_type(), "halign", GTK_ALIGN_START, "valign",
                     GTK_ALIGN_START, "margin-end", 48, "visible", FALSE, NULL);
    self->workspace = workspace;
    self->shown = nadir_warnings_list(workspace);
    /* The insights follow every change of the document. Reading pixels can warn too. */
    nadir_connect(workspace->insights, "changed", refresh, self);
    nadir_connect(workspace->presenter, "changed", refresh, self);
    return nadir_pack(NULL, GTK_WIDGET(self), "floating warnings");
}
