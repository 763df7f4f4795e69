/* What is drawn over the scene: tie points, targets, pins, the divider and the scale bar.
 */
#include "raster/ground.h"
#include "ui/canvas/overlay.h"

static const guint32 accepted_colour = 0x57e389, rejected_colour = 0xff5a5f;

/* These are in the widget's pixels. At most one arrow of each kind is drawn in a cell. */
static const double arrow_cell = 26, typical_arrow = 12, longest_arrow = 60;

static void add_arrow(cairo_t *cairo, NadirPosition from, double dx, double dy)
{
    double length = fmin(hypot(dx, dy), longest_arrow);
    double angle = atan2(dy, dx);
    double head = fmin(length / 2, 4);
    NadirPosition tip = {from.x + length * cos(angle), from.y + length * sin(angle)};
    cairo_move_to(cairo, from.x, from.y);
    cairo_line_to(cairo, tip.x, tip.y);
    cairo_move_to(cairo, tip.x - head * cos(angle - 0.5), tip.y - head * sin(angle - 0.5));
    cairo_line_to(cairo, tip.x, tip.y);
    cairo_line_to(cairo, tip.x - head * cos(angle + 0.5), tip.y - head * sin(angle + 0.5));
}

/* The shapes tell the kinds apart without their colours. */
static void add_origin_marker(cairo_t *cairo, NadirPosition at, NadirMarkKind kind)
{
    cairo_new_sub_path(cairo);
    if (kind == NADIR_MARK_REJECTED)
        cairo_rectangle(cairo, at.x - 2.5, at.y - 2.5, 5, 5);
    else
        cairo_arc(cairo, at.x, at.y, 1.25, 0, 2 * G_PI);
}

/* Returns the number of marks of that kind, drawn or not. */
static int draw_arrows(NadirOverlay *overlay, const NadirInsight *insight, NadirMarkKind kind,
                       double scale)
{
    int columns = (int)(overlay->width / arrow_cell) + 1;
    int count = 0;
    g_autofree gboolean *is_taken =
        g_new0(gboolean, columns * (gsize)(overlay->height / arrow_cell + 1));
    for (int i = 0; i < insight->mark_count; i++) {
        const NadirMark *mark = &insight->marks[i];
        NadirPosition at = nadir_canvas_from_scene(overlay->canvas, mark->x + 0.5, mark->y + 0.5);
        if (mark->kind != kind)
            continue;
        count++;
        if (at.x < 0 || at.y < 0 || at.x >= overlay->width || at.y >= overlay->height)
            continue;
        gboolean *cell = &is_taken[(int)(at.y / arrow_cell) * columns + (int)(at.x / arrow_cell)];
        if (*cell)
            continue;
        *cell = TRUE;
        add_arrow(nadir_overlay_cairo(overlay), at, mark->dx * scale, mark->dy * scale);
        add_origin_marker(nadir_overlay_cairo(overlay), at, kind);
    }
    if (overlay->cairo != NULL)
        nadir_stroke_with_halo(
            overlay->cairo, kind == NADIR_MARK_ACCEPTED ? accepted_colour : rejected_colour, 1.25);
    return count;
}

static void draw_tie_points(NadirOverlay *overlay, const NadirInsight *insight)
{
    double total = 0;
    double count = 0;
    for (int i = 0; i < insight->mark_count; i++) {
        const NadirMark *mark = &insight->marks[i];
        if (mark->kind == NADIR_MARK_ACCEPTED) {
            total += hypot(mark->dx, mark->dy);
            count++;
        }
    }
    double key_length_px = nadir_round_step(count > 0 ? fmax(total / count * 1.5, 0.5) : 5);
    int rejected =
        draw_arrows(overlay, insight, NADIR_MARK_REJECTED, typical_arrow / key_length_px);
    int accepted =
        draw_arrows(overlay, insight, NADIR_MARK_ACCEPTED, typical_arrow / key_length_px);
    if (rejected + accepted == 0)
        return;
    g_autofree char *key =
        g_strdup_printf(_("Scale of the arrows: %s px. Green: used. Red, with a square: rejected."),
                        nadir_readable(key_length_px).text);
    double x = overlay->width - 18 - nadir_text_width(overlay->widget, key);
    double y = overlay->height - 52;
    add_arrow(nadir_overlay_cairo(overlay), (NadirPosition){x - typical_arrow - 12, y},
              typical_arrow, 0);
    nadir_stroke_with_halo(overlay->cairo, accepted_colour, 1.25);
    nadir_overlay_caption(overlay, key, x, y, 0, 0.5);
}

/* Whether a colour's approximate luma is above the middle of its range. */
static gboolean is_light(guint32 rgb)
{
    guint32 red = rgb >> 16;
    guint32 green = rgb >> 8 & 255;
    guint32 blue = rgb & 255;
    return 3 * red + 6 * green + blue > 1300;
}

static void draw_markers(NadirOverlay *overlay, const NadirInsight *insight)
{
    for (int i = insight->mark_count; i-- > 0;) {
        const NadirMark *mark = &insight->marks[i];
        if (mark->kind != NADIR_MARK_NUMBERED || mark->x < 0)
            continue;
        NadirPosition at = nadir_canvas_from_scene(overlay->canvas, mark->x + 0.5, mark->y + 0.5);
        gboolean is_focused = mark == nadir_workspace_focused_mark(overlay->canvas->workspace);
        cairo_arc(nadir_overlay_cairo(overlay), at.x, at.y, is_focused ? 14 : 10, 0, 2 * G_PI);
        nadir_set_rgb(overlay->cairo, mark->rgb, 1);
        cairo_fill_preserve(overlay->cairo);
        nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, is_focused ? 3 : 1.5);
        nadir_set_rgb(overlay->cairo, is_light(mark->rgb) ? NADIR_BLACK : NADIR_WHITE, 1);
        nadir_draw_text(overlay->cairo, overlay->widget, nadir_readable(i + 1).text, at.x, at.y,
                        0.5, 0.5);
    }
}

static void draw_points(NadirOverlay *overlay, const NadirInsight *insight)
{
    for (int i = 0; i < insight->mark_count; i++) {
        const NadirMark *mark = &insight->marks[i];
        if (mark->kind != NADIR_MARK_POINT)
            continue;
        NadirPosition at = nadir_canvas_from_scene(overlay->canvas, mark->x + 0.5, mark->y + 0.5);
        cairo_new_sub_path(nadir_overlay_cairo(overlay));
        cairo_arc(overlay->cairo, at.x, at.y, 2.5, 0, 2 * G_PI);
    }
    if (overlay->cairo != NULL)
        nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, 1.25);
}

static void draw_cross(NadirOverlay *overlay, NadirPosition at, guint32 rgb)
{
    for (int i = 0; i < 4; i++) {
        double dx = cos(i * G_PI_2);
        double dy = sin(i * G_PI_2);
        cairo_move_to(nadir_overlay_cairo(overlay), at.x + 4 * dx, at.y + 4 * dy);
        cairo_rel_line_to(overlay->cairo, 6 * dx, 6 * dy);
    }
    nadir_stroke_with_halo(overlay->cairo, rgb, 2);
}

static void draw_pin(NadirOverlay *overlay, NadirPixel pixel, int index)
{
    NadirPosition at = nadir_canvas_from_scene(overlay->canvas, pixel.x + 0.5, pixel.y + 0.5);
    draw_cross(overlay, at, nadir_series_colour(index));
}

static void draw_pins(NadirOverlay *overlay, NadirFocus focus)
{
    NadirSelection *survey = overlay->canvas->workspace->selection;
    const GArray *pins = nadir_selection_pins(survey);
    for (guint i = 0; i < pins->len; i++)
        draw_pin(overlay, g_array_index(pins, NadirPixel, i), (int)i);
    if (focus.kind == NADIR_FOCUS_PIXEL && nadir_selection_find_pin(survey, focus.pixel) < 0)
        draw_pin(overlay, focus.pixel, (int)pins->len);
}

static void draw_divider(NadirOverlay *overlay, double x)
{
    cairo_move_to(nadir_overlay_cairo(overlay), x, 0);
    cairo_line_to(overlay->cairo, x, overlay->height);
    nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, 2);
    cairo_arc(overlay->cairo, x, overlay->height / 2.0, 8, 0, 2 * G_PI);
    cairo_fill_preserve(overlay->cairo);
    nadir_stroke_with_halo(overlay->cairo, NADIR_WHITE, 1);
    const char *names[] = {_("Before"), _("After")};
    const NadirWorkspace *workspace = overlay->canvas->workspace;
    if (nadir_display_swipes_layers(workspace->display)) {
        const NadirProject *project = nadir_document_project(workspace->document);
        NadirDisplayOptions options = nadir_display_options(workspace->display);
        for (int i = 0; i < 2; i++)
            names[i] = nadir_project_layer(project, options.swipe_layers[i])->name;
    }
    nadir_overlay_caption(overlay, names[0], x - 20, overlay->height / 2.0, 1, 0.5);
    nadir_overlay_caption(overlay, names[1], x + 20, overlay->height / 2.0, 0, 0.5);
}

static void draw_scale_bar(NadirOverlay overlay, const NadirGrid *grid)
{
    const double max_width = 140;
    const double right = overlay.width - 14;
    const double bottom = overlay.height - 12;
    double steps[2];
    NadirPosition centre = overlay.canvas->viewport.centre;
    centre = (NadirPosition){CLAMP(centre.x, 0, grid->width), CLAMP(centre.y, 0, grid->height)};
    double metres = nadir_ground_pixel_sides(grid, centre, steps) ? steps[0] : NAN;
    double units_per_pixel = (isnan(metres) ? 1 : metres) *
                             gtk_widget_get_scale_factor(overlay.widget) /
                             overlay.canvas->viewport.zoom;
    double length = nadir_round_step(max_width * units_per_pixel);
    double left = right - length / units_per_pixel;
    g_autofree char *text = nadir_format_length(length, isnan(metres));
    cairo_t *cairo = gtk_snapshot_append_cairo(
        overlay.snapshot,
        &GRAPHENE_RECT_INIT(right - max_width - 4, bottom - 24, max_width + 8, 28));
    overlay.cairo = cairo;
    cairo_move_to(cairo, left, bottom - 5);
    cairo_line_to(cairo, left, bottom);
    cairo_line_to(cairo, right, bottom);
    cairo_line_to(cairo, right, bottom - 5);
    nadir_stroke_with_halo(cairo, NADIR_WHITE, 2);
    nadir_overlay_caption(&overlay, text, (left + right) / 2, bottom - 4, 0.5, 1);
    cairo_destroy(cairo);
}

void nadir_canvas_draw_marks(NadirCanvas *self, GtkSnapshot *snapshot)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    NadirFocus focus = nadir_selection_focus(self->workspace->selection);
    GtkWidget *widget = GTK_WIDGET(self);
    NadirOverlay overlay = {.canvas = self,
                            .widget = widget,
                            .snapshot = snapshot,
                            .width = gtk_widget_get_width(widget),
                            .height = gtk_widget_get_height(widget)};

    for (int i = 0; !options.hides_marks && i < frame->outcome_count; i++) {
        const NadirExplanation *explanation = nadir_insights_get(self->workspace->insights, i);
        if (explanation != NULL) {
            draw_tie_points(&overlay, &explanation->insight);
            draw_markers(&overlay, &explanation->insight);
            draw_points(&overlay, &explanation->insight);
        }
    }
    nadir_overlay_draw_features(&overlay);
    draw_pins(&overlay, focus);
    if (self->has_highlight)
        draw_cross(&overlay, nadir_overlay_from_scene(&overlay, self->highlight), NADIR_WHITE);
    if (self->uses_keys && nadir_workspace_focused_mark(self->workspace) == NULL)
        draw_cross(&overlay, nadir_canvas_cursor(self), NADIR_WHITE);
    if (options.shows_original)
        nadir_overlay_caption(&overlay, _("Original"), overlay.width / 2.0, 14, 0.5, 0);
    else if (options.swipes)
        draw_divider(&overlay, floor(options.divider * overlay.width));
    if (nadir_basemap_is_on(self->basemap) && *nadir_basemap_caption(self->basemap) != '\0')
        nadir_overlay_caption(&overlay, nadir_basemap_caption(self->basemap), overlay.width / 2.0,
                              overlay.height - 4, 0.5, 1);
    g_clear_pointer(&overlay.cairo, cairo_destroy);
    draw_scale_bar(overlay, &frame->result->output->grid);
}

void nadir_canvas_highlight(NadirCanvas *canvas, NadirPosition position)
{
    canvas->highlight = position;
    canvas->has_highlight = !isnan(position.x);
    gtk_widget_queue_draw(GTK_WIDGET(canvas));
}
