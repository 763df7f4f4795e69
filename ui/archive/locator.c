#include "ui/archive/locator-private.h"

enum {
    MIN_WORLD_SIDE = 256,
    MAX_WORLD_SIDE = 256 << 16,
    MIN_BOX_SIDE = 4, /* pixels, below which a drag is a click */
};

G_DEFINE_FINAL_TYPE(NadirLocator, nadir_locator, ADW_TYPE_BIN)

static void finalize(GObject *object)
{
    NadirLocator *self = NADIR_LOCATOR(object);
    g_object_unref(self->basemap);
    g_array_unref(self->layers);
    g_clear_pointer(&self->results, nadir_item_list_unref);
    G_OBJECT_CLASS(nadir_locator_parent_class)->finalize(object);
}

static void nadir_locator_class_init(NadirLocatorClass *class)
{
    nadir_model_class_init(class, finalize);
}

static void nadir_locator_init(NadirLocator *self)
{
    self->area.west = NAN;
    self->layers = g_array_new(FALSE, FALSE, sizeof(NadirArea));
}

static NadirPosition middle(NadirLocator *self)
{
    return (NadirPosition){gtk_widget_get_width(self->map) / 2.0,
                           gtk_widget_get_height(self->map) / 2.0};
}

static NadirPosition to_mercator(NadirLocator *self, NadirPosition point)
{
    return (NadirPosition){self->centre.x + (point.x - middle(self).x) / self->world_side,
                           self->centre.y + (point.y - middle(self).y) / self->world_side};
}

NadirPosition nadir_locator_to_degrees(NadirLocator *self, NadirPosition point)
{
    return nadir_mercator_to_degrees(to_mercator(self, point));
}

static double limit_side(NadirLocator *self, double world_side)
{
    const int min_side = MAX(gtk_widget_get_width(self->map), MIN_WORLD_SIDE);
    return CLAMP(world_side, min_side, MAX_WORLD_SIDE);
}

static void look_at(NadirLocator *self, NadirPosition centre, double world_side)
{
    self->world_side = limit_side(self, world_side);
    self->centre = (NadirPosition){centre.x - floor(centre.x), CLAMP(centre.y, 0, 1)};
    gtk_widget_queue_draw(self->map);
}

/* Shows the area with its surroundings and the results, or the world if there is no area. */
static void fit(NadirLocator *self)
{
    const double area_share = 0.4;
    const double results_share = 0.9;
    const NadirArea area = self->area;
    if (gtk_widget_get_width(self->map) == 0)
        return;
    if (!nadir_area_is_valid(area)) {
        look_at(self, (NadirPosition){0.5, 0.5}, 0);
        return;
    }
    const NadirPosition from = nadir_mercator_from_degrees((NadirPosition){area.west, area.north});
    const NadirPosition to = nadir_mercator_from_degrees(
        (NadirPosition){area.west + nadir_area_width(area), area.south});
    const NadirPosition centre = {(from.x + to.x) / 2, (from.y + to.y) / 2};
    double reach = fmax(to.x - centre.x, to.y - centre.y) / area_share;
    for (guint i = 0; self->results != NULL && i < self->results->items->len; i++) {
        const NadirArea box = ((const NadirItem *)self->results->items->pdata[i])->area;
        const NadirPosition corners[] = {{box.west, box.north}, {box.east, box.south}};
        for (int j = 0; nadir_area_is_valid(box) && j < 2; j++) {
            const NadirPosition at = nadir_mercator_from_degrees(corners[j]);
            double offset = fmax(fabs(remainder(at.x - centre.x, 1)), fabs(at.y - centre.y));
            reach = fmax(reach, offset / results_share);
        }
    }
    look_at(self, centre, fmin(middle(self).x, middle(self).y) / fmax(reach, DBL_EPSILON));
}

static void follow_size(NadirLocator *self)
{
    if (self->world_side == 0)
        fit(self);
}

static void zoom_at(NadirLocator *self, double factor, NadirPosition point)
{
    const NadirPosition fixed = to_mercator(self, point);
    const double side = limit_side(self, self->world_side * factor);
    look_at(self,
            (NadirPosition){fixed.x - (point.x - middle(self).x) / side,
                            fixed.y - (point.y - middle(self).y) / side},
            side);
}

static void zoom_in(NadirLocator *self)
{
    zoom_at(self, 2, middle(self));
}

static void zoom_out(NadirLocator *self)
{
    zoom_at(self, 0.5, middle(self));
}

static gboolean scroll(NadirLocator *self, double dx, double dy)
{
    zoom_at(self, exp2(-dy / 2), self->pointer);
    return TRUE;
}

static void follow_pointer(NadirLocator *self, double x, double y)
{
    self->pointer = (NadirPosition){x, y};
    const NadirPosition at = nadir_locator_to_degrees(self, self->pointer);
    const double longitude = remainder(at.x, 360);
    g_autofree char *text = g_strdup_printf(
        "%.3f° %s  %.3f° %s", fabs(at.y), at.y < 0 ? C_("compass", "S") : C_("compass", "N"),
        fabs(longitude), longitude < 0 ? C_("compass", "W") : C_("compass", "E"));
    gtk_label_set_text(GTK_LABEL(self->position), text);
}

static gboolean draws(NadirLocator *self)
{
    return gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->draw_button));
}

static void show_cursor(NadirLocator *self)
{
    gtk_widget_set_cursor_from_name(self->map, draws(self) ? "crosshair" : "grab");
}

static void begin_drag(NadirLocator *self, double x, double y)
{
    self->drag_start = (NadirPosition){x, y};
    self->centre_before_drag = self->centre;
}

static NadirArea area_between(NadirLocator *self, NadirPosition a, NadirPosition b)
{
    const NadirPosition low =
        nadir_locator_to_degrees(self, (NadirPosition){fmin(a.x, b.x), fmax(a.y, b.y)});
    const NadirPosition high =
        nadir_locator_to_degrees(self, (NadirPosition){fmax(a.x, b.x), fmin(a.y, b.y)});
    if (high.x - low.x >= 360)
        return (NadirArea){.west = -180, .south = low.y, .east = 180, .north = high.y};
    return (NadirArea){.west = remainder(low.x, 360),
                       .south = low.y,
                       .east = remainder(high.x, 360),
                       .north = high.y};
}

static void drag(NadirLocator *self, double dx, double dy, GtkGestureSingle *gesture)
{
    if (!draws(self) || gtk_gesture_single_get_current_button(gesture) != GDK_BUTTON_PRIMARY) {
        look_at(self,
                (NadirPosition){self->centre_before_drag.x - dx / self->world_side,
                                self->centre_before_drag.y - dy / self->world_side},
                self->world_side);
    } else if (fmin(fabs(dx), fabs(dy)) >= MIN_BOX_SIDE) {
        const NadirPosition start = self->drag_start;
        self->area = area_between(self, start, (NadirPosition){start.x + dx, start.y + dy});
        self->is_drawing = TRUE;
        gtk_widget_queue_draw(self->map);
    }
}

static void end_drag(NadirLocator *self)
{
    if (!self->is_drawing)
        return;
    self->is_drawing = FALSE;
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->draw_button), FALSE);
    nadir_model_changed(self);
}

static void add_map(NadirLocator *self, GtkWidget *column)
{
    self->map = g_object_new(GTK_TYPE_DRAWING_AREA, "hexpand", TRUE, "vexpand", TRUE,
                             "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
    nadir_set_accessible_name(nadir_pack(column, self->map, "canvas"), _("Locator map"));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->map), nadir_locator_draw, self, NULL);
    nadir_connect(self->map, "resize", follow_size, self);

    GtkGesture *dragging = g_object_new(GTK_TYPE_GESTURE_DRAG, "button", 0, NULL);
    nadir_connect(dragging, "drag-begin", begin_drag, self);
    nadir_connect(dragging, "drag-update", drag, self);
    nadir_connect(dragging, "drag-end", end_drag, self);
    gtk_widget_add_controller(self->map, GTK_EVENT_CONTROLLER(dragging));
    GtkEventController *wheel =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
    nadir_connect(wheel, "scroll", scroll, self);
    gtk_widget_add_controller(self->map, wheel);
    GtkEventController *motion = gtk_event_controller_motion_new();
    nadir_connect(motion, "motion", follow_pointer, self);
    gtk_widget_add_controller(self->map, motion);
}

static void add_tools(NadirLocator *self, GtkWidget *column)
{
    GtkWidget *row = nadir_pack_row(column, 4, "toolbar");
    self->draw_button =
        nadir_pack(row, gtk_toggle_button_new_with_label(_("Draw a Box")), "raised");
    nadir_connect(self->draw_button, "toggled", show_cursor, self);
    nadir_connect(nadir_pack_icon_button(row, "zoom-in-symbolic", _("Zoom In")), "clicked", zoom_in,
                  self);
    nadir_connect(nadir_pack_icon_button(row, "zoom-out-symbolic", _("Zoom Out")), "clicked",
                  zoom_out, self);
    nadir_connect(nadir_pack_icon_button(row, "zoom-fit-best-symbolic", _("Zoom to the Area")),
                  "clicked", fit, self);
    self->position = nadir_pack_label(row, NULL, "caption numeric dim-label");
    g_object_set(self->position, "hexpand", TRUE, "xalign", 0.5, "max-width-chars", 1, NULL);
    GtkWidget *check = nadir_pack(row, gtk_check_button_new_with_label(_("Basemap")), NULL);
    nadir_set_tooltip(check, _("Fetches map tiles from the internet"));
    g_object_bind_property(self->basemap, "is-on", check, "active",
                           G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

NadirLocator *nadir_locator_new(NadirBasemap *basemap)
{
    GtkWidget *column = nadir_pack_column(NULL, 0, NULL);
    NadirLocator *self = g_object_new(nadir_locator_get_type(), "child", column, NULL);
    self->basemap = g_object_ref(basemap);
    add_tools(self, column);
    add_map(self, column);
    show_cursor(self);
    nadir_connect(basemap, "changed", gtk_widget_queue_draw, self->map);
    return self;
}

NadirArea nadir_locator_area(NadirLocator *locator)
{
    return locator->area;
}

void nadir_locator_set_area(NadirLocator *locator, NadirArea area)
{
    locator->area = area;
    if (nadir_area_is_valid(area))
        fit(locator);
    gtk_widget_queue_draw(locator->map);
}

void nadir_locator_add_layer(NadirLocator *locator, NadirArea extent)
{
    g_array_append_val(locator->layers, extent);
}

void nadir_locator_show_results(NadirLocator *locator, NadirItemList *list,
                                const NadirItem *highlighted)
{
    g_autoptr(NadirItemList) old = locator->results;
    locator->results = list != NULL ? nadir_item_list_ref(list) : NULL;
    locator->highlighted = highlighted;
    if (list != NULL && list != old)
        fit(locator);
    gtk_widget_queue_draw(locator->map);
}
