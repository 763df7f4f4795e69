#include "ui/canvas/tool-palette.h"

#include "ui/presets/presets.h"

G_DECLARE_FINAL_TYPE(NadirToolPalette, nadir_tool_palette, NADIR, TOOL_PALETTE, GtkBox)

struct _NadirToolPalette {
    GtkBox parent;
    GtkWidget *training_tools; /* those after the brush, for a layer that is being trained */
    GtkWidget *reading;
};

G_DEFINE_FINAL_TYPE(NadirToolPalette, nadir_tool_palette, GTK_TYPE_BOX)

static void nadir_tool_palette_class_init(NadirToolPaletteClass *class)
{
}

static void add_button(gpointer box, const NadirToolKind *tool)
{
    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "icon-name", tool->icon,
                                     "focus-on-click", FALSE, NULL);
    g_autofree char *key = g_ascii_strup(tool->key != NULL ? tool->key : "", -1);
    g_autofree char *with_key = g_strdup_printf("%s (%s)", _(tool->title), key);
    nadir_set_accessible_name(button, _(tool->title));
    nadir_set_tooltip(button, tool->key != NULL ? with_key : _(tool->title));
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", tool->name);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.tool");
    nadir_pack(box, button, "flat");
}

static void nadir_tool_palette_init(NadirToolPalette *self)
{
    for (NadirTool tool = 0; tool <= NADIR_TOOL_BRUSH; tool++) {
        if (tool == NADIR_TOOL_POINT || tool == NADIR_TOOL_BRUSH)
            nadir_pack(self, gtk_separator_new(GTK_ORIENTATION_VERTICAL), NULL);
        add_button(self, &nadir_tools[tool]);
    }
    self->training_tools = nadir_pack_row(self, 0, NULL);
    for (NadirTool tool = NADIR_TOOL_BRUSH + 1; tool < NADIR_TOOL_COUNT; tool++)
        add_button(self->training_tools, &nadir_tools[tool]);
    self->reading = nadir_pack_label(self, NULL, "numeric");
    g_object_set(self->reading, "selectable", TRUE, "visible", FALSE, NULL);
}

static void follow_document(NadirToolPalette *self, NadirChange change, NadirDocument *document)
{
    const NadirLayer *layer = nadir_document_frame(document)->layer;
    gtk_widget_set_visible(self->training_tools,
                           nadir_preset_find_land_cover(layer, NADIR_LAND_COVER_TRAINING) >= 0);
}

static void follow_canvas(NadirToolPalette *self, NadirCanvas *canvas)
{
    g_autofree char *text = nadir_canvas_describe_measurement(canvas);
    nadir_show_text(self->reading, text);
}

GtkWidget *nadir_tool_palette_new(const NadirWorkspace *workspace, NadirCanvas *canvas)
{
    GtkWidget *self = g_object_new(nadir_tool_palette_get_type(), "halign", GTK_ALIGN_START,
                                   "valign", GTK_ALIGN_START, "margin-end", 44, NULL);
    nadir_connect(workspace->document, "changed", follow_document, self);
    nadir_connect(canvas, "changed", follow_canvas, self);
    return nadir_pack(NULL, self, "floating tools palette");
}
