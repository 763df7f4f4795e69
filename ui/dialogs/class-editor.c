/* The dialog that renames, recolours or merges a class. */
#include "ui/controls/drawing.h"
#include "ui/dialogs/dialogs.h"
#include "ui/presets/class-edits.h"

typedef struct {
    NadirArena *arena; /* that keeps the legend */
    NadirDocument *document;
    const NadirLegend *legend;
    const NadirClass *class;
    int *targets; /* the code behind each item of `merging` */
    GtkWidget *dialog, *name, *colour, *merging, *problem;
} Editor;

/* The name as the legend shows it. */
static const char *name_of(const NadirClass *class)
{
    return class->name != NULL && *class->name != '\0' ? _(class->name) : "";
}

static int chosen_target(const Editor *editor)
{
    return editor->targets[gtk_drop_down_get_selected(GTK_DROP_DOWN(editor->merging))];
}

static char *typed_name(const Editor *editor)
{
    return g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(editor->name))));
}

/* Classes are joined and assessed by their names, so two must not share one. */
static gboolean is_name_taken(const Editor *editor)
{
    g_autofree char *name = typed_name(editor);
    if (*name == '\0' || g_str_equal(name, name_of(editor->class)))
        return FALSE;
    for (int i = 0; i < editor->legend->count; i++)
        if (g_str_equal(name, name_of(&editor->legend->classes[i])))
            return TRUE;
    return FALSE;
}

static void check(Editor *editor)
{
    gboolean stays = chosen_target(editor) == editor->class->code;
    gboolean is_refused = stays && is_name_taken(editor);
    gtk_widget_set_sensitive(editor->name, stays);
    gtk_widget_set_sensitive(editor->colour, stays);
    gtk_widget_set_visible(editor->problem, is_refused);
    adw_message_dialog_set_response_enabled(ADW_MESSAGE_DIALOG(editor->dialog), "apply",
                                            !is_refused);
}

static void apply(Editor *editor)
{
    GdkRGBA colour;
    gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(editor->colour), &colour);
    g_autofree char *name = typed_name(editor);
    const NadirClassEdit edit = {.code = editor->class->code,
                                 .name = g_str_equal(name, name_of(editor->class)) ? NULL : name,
                                 .rgb = nadir_rgb_from_rgba(colour),
                                 .into = chosen_target(editor)};
    if (edit.name == NULL && edit.rgb == editor->class->rgb && edit.into == edit.code)
        return;
    g_autoptr(GError) error = NULL;
    NadirProject *project =
        nadir_preset_edit_class(nadir_document_frame(editor->document), edit, &error);
    if (project != NULL)
        nadir_document_commit_project(editor->document, project, 0);
    else
        nadir_show_error(gtk_window_get_transient_for(GTK_WINDOW(editor->dialog)),
                         _("The Class Was Not Changed"), error->message);
}

static GtkWidget *new_target_list(Editor *editor)
{
    const NadirLegend *legend = editor->legend;
    const char **titles = nadir_arena_alloc(editor->arena, const char *, legend->count + 2);
    editor->targets = nadir_arena_alloc(editor->arena, int, legend->count + 1);
    titles[0] = _("Keep separate");
    editor->targets[0] = editor->class->code;
    int count = 1;
    for (int i = 0; i < legend->count; i++) {
        if (&legend->classes[i] == editor->class)
            continue;
        titles[count] =
            nadir_arena_keep(editor->arena, nadir_class_title(legend, &legend->classes[i]), g_free);
        editor->targets[count] = legend->classes[i].code;
        count++;
    }
    titles[count] = _("No data");
    editor->targets[count] = NADIR_CODE_NODATA;
    return nadir_drop_down_new(titles);
}

static GtkWidget *new_form(Editor *editor)
{
    GtkWidget *form = nadir_pack_column(NULL, 8, NULL);
    editor->name = nadir_pack_titled(form, _("Name"),
                                     g_object_new(GTK_TYPE_ENTRY, "text", name_of(editor->class),
                                                  "activates-default", TRUE, NULL));
    const GdkRGBA colour = nadir_rgba_from_rgb(editor->class->rgb);
    editor->colour = nadir_pack_titled(form, _("Colour"), gtk_color_button_new_with_rgba(&colour));
    nadir_set_accessible_name(gtk_widget_get_first_child(editor->colour), _("Colour"));
    editor->merging = nadir_pack_titled(form, _("Merge into"), new_target_list(editor));
    editor->problem = nadir_pack_paragraph(
        form, _("Another class has this name. Choose it under “Merge into” to join them."),
        "caption error");
    g_signal_connect_swapped(editor->name, "changed", G_CALLBACK(check), editor);
    g_signal_connect_swapped(editor->merging, "notify::selected", G_CALLBACK(check), editor);
    return form;
}

void nadir_show_class_editor(GtkWindow *parent, NadirDocument *document, int code)
{
    const NadirFrame *frame = nadir_document_frame(document);
    NadirArena *arena = nadir_arena_new_child(frame->arena);
    Editor *editor = nadir_arena_alloc(arena, Editor, 1);
    const NadirLegend *legend = nadir_image_legend(frame->result->output);
    *editor = (Editor){.arena = arena,
                       .document = document,
                       .legend = legend,
                       .class = nadir_legend_find(legend, code),
                       .dialog = adw_message_dialog_new(parent, _("Edit Class"), NULL)};
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(editor->dialog);
    g_object_set_data_full(G_OBJECT(dialog), "arena", arena, (GDestroyNotify)nadir_arena_unref);
    adw_message_dialog_set_extra_child(dialog, new_form(editor));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "apply", _("_Apply"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "apply", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "apply");
    g_signal_connect_swapped(dialog, "response::apply", G_CALLBACK(apply), editor);
    check(editor);
    gtk_window_set_focus(GTK_WINDOW(dialog), editor->name);
    nadir_present_dialog(editor->dialog);
}
