#include "raster/transformer.h"
#include "ui/dialogs/dialogs.h"

typedef enum {
    BY_PIXEL,
    BY_MAP,
    BY_DEGREES,
} Kind;

typedef struct {
    const NadirWorkspace *workspace;
    AdwMessageDialog *dialog;
    GtkWidget *kind, *entry, *hint;
    NadirPixel pixel;
} GoTo;

/* Two numbers, each perhaps with a degree sign and a hemisphere, which then gives their order. */
static gboolean parse_pair(const char *text, double pair[2])
{
#define NUMBER "([-+]?\\d+(?:[.,]\\d+)?)\\s*°?\\s*([NSEW]?)"
    g_autoptr(GRegex) pattern = g_regex_new("^[\\s(]*" NUMBER "\\s*[\\s,;]\\s*" NUMBER "[\\s)]*$",
                                            G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return FALSE;
    g_autofree char *first_letter = g_match_info_fetch(match, 2);
    gboolean is_longitude_first = strpbrk(first_letter, "EWew") != NULL;
    for (int i = 0; i < 2; i++) {
        g_autofree char *number = g_match_info_fetch(match, 2 * i + 1);
        g_autofree char *letter = g_match_info_fetch(match, 2 * i + 2);
        double value = nadir_readable_parse(number);
        if (letter != NULL && strpbrk(letter, "SWsw") != NULL)
            value = -value;
        pair[is_longitude_first ? 1 - i : i] = value;
    }
    return TRUE;
}

/* Converts a pair of coordinates to a column and a row. */
static gboolean to_pixel(const NadirGrid *grid, Kind kind, const double pair[2], double place[2])
{
    if (kind == BY_MAP)
        return nadir_grid_from_map(grid, pair, place);
    NadirPosition at = {pair[0], pair[1]};
    if (kind == BY_DEGREES) {
        at = (NadirPosition){.x = pair[1], .y = pair[0]};
        if (!nadir_grid_from_degrees(grid, &at, 1))
            return FALSE;
    }
    place[0] = at.x;
    place[1] = at.y;
    return TRUE;
}

/* Returns NULL, or why the text is no place in the scene. */
static const char *locate(GoTo *self, const char *text)
{
    static const char *const examples[] = {
        N_("Type the column and the row, such as 120, 340."),
        N_("Type the easting and the northing, such as 500000, 4000000."),
        N_("Type decimal degrees, such as 45.68, -111.04.")};
    const NadirGrid *grid = &nadir_workspace_frame(self->workspace)->result->output->grid;
    Kind kind = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->kind));
    double pair[2] = {0};
    double place[2];
    if (!parse_pair(text, pair) || (kind != BY_DEGREES && strpbrk(text, "NSEWnsew") != NULL))
        return _(examples[kind]);
    if (!to_pixel(grid, kind, pair, place) ||
        !(place[0] >= 0 && place[0] < grid->width && place[1] >= 0 && place[1] < grid->height))
        return _("That place lies outside the scene.");
    self->pixel = (NadirPixel){(int)place[0], (int)place[1]};
    return NULL;
}

static void check(GoTo *self)
{
    const char *problem = locate(self, gtk_editable_get_text(GTK_EDITABLE(self->entry)));
    g_autofree char *place = g_strdup_printf("x %d  y %d", self->pixel.x, self->pixel.y);
    nadir_show_text(self->hint, problem != NULL ? problem : place);
    adw_message_dialog_set_response_enabled(self->dialog, "go", problem == NULL);
}

static void go(GoTo *self)
{
    gtk_widget_activate_action(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self->dialog))),
                               "win.centre", "(ii)", self->pixel.x, self->pixel.y);
}

void nadir_show_go_to(GtkWindow *parent, const NadirWorkspace *workspace)
{
    GoTo *self = g_new0(GoTo, 1);
    self->workspace = workspace;
    self->dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(parent, _("Go to Coordinates"), NULL));
    g_object_set_data_full(G_OBJECT(self->dialog), "go-to", self, g_free);
    adw_message_dialog_add_responses(self->dialog, "cancel", _("_Cancel"), "go", _("_Go"), NULL);
    adw_message_dialog_set_response_appearance(self->dialog, "go", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(self->dialog, "go");
    adw_message_dialog_set_close_response(self->dialog, "cancel");

    const char *kinds[] = {_("Pixel"), _("Map coordinates"), _("Latitude and longitude"), NULL};
    const NadirGrid *grid = &nadir_workspace_frame(workspace)->result->output->grid;
    Kind last_kind = BY_PIXEL;
    if (nadir_grid_to_degrees(grid, &(NadirPosition){0}, 1))
        last_kind = BY_DEGREES;
    else if (grid->has_transform)
        last_kind = BY_MAP;
    kinds[last_kind + 1] = NULL;
    GtkWidget *column = nadir_pack_column(NULL, 8, NULL);
    self->kind = nadir_pack(column, gtk_drop_down_new_from_strings(kinds), NULL);
    nadir_set_accessible_name(self->kind, _("Kind of coordinates"));
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->kind), last_kind);
    self->entry =
        nadir_pack(column, g_object_new(GTK_TYPE_ENTRY, "activates-default", TRUE, NULL), NULL);
    nadir_set_accessible_name(self->entry, _("Coordinates"));
    self->hint = nadir_pack_paragraph(column, NULL, "caption dim-label");
    adw_message_dialog_set_extra_child(self->dialog, column);

    g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(check), self);
    g_signal_connect_swapped(self->kind, "notify::selected", G_CALLBACK(check), self);
    g_signal_connect_swapped(self->dialog, "response::go", G_CALLBACK(go), self);
    check(self);
    gtk_window_present(GTK_WINDOW(self->dialog));
    gtk_widget_grab_focus(self->entry);
}
