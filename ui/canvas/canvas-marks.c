/* What is drawn over the scene: tie points, targets, regions, pins, the divider and the scale bar.
 */
#include "ui/canvas/canvas-private.h"
#include "ui/controls/drawing.h"

static const guint32 white = 0xffffff, black = 0x000000, accepted_colour = 0x57e389,
                     rejected_colour = 0xff5a5f;

/* In the widget's pixels. At most one arrow of each kind is drawn in a cell. */
static const double arrow_cell = 26, typical_arrow = 12, longest_arrow = 60;

/* A cairo node costs an upload of its whole area, so it is made only once something is drawn. */
typedef struct {
    NadirCanvas *canvas;
    GtkWidget *widget;
    GtkSnapshot *snapshot;
    int width, height;
    cairo_t *cairo;
} Sheet;

static cairo_t *pen(Sheet *sheet)
{
    if (sheet->cairo == NULL)
        sheet->cairo = gtk_snapshot_append_cairo(
            sheet->snapshot, &GRAPHENE_RECT_INIT(0, 0, sheet->width, sheet->height));
    return sheet->cairo;
}

/* With a dark edge, which shows on any ground. */
static void stroke(cairo_t *cairo, guint32 rgb, double width)
{
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    nadir_set_rgb(cairo, black, 0.6);
    cairo_set_line_width(cairo, width + 2);
    cairo_stroke_preserve(cairo);
    nadir_set_rgb(cairo, rgb, 1);
    cairo_set_line_width(cairo, width);
    cairo_stroke(cairo);
}

/* On a dark plate, for the same reason. */
static void caption(Sheet *sheet, const char *text, double x, double y, double across, double down)
{
    const double height = 18, width = nadir_text_width(sheet->widget, text);
    x -= across * width;
    y += (0.5 - down) * height;
    cairo_new_sub_path(pen(sheet));
    cairo_arc(sheet->cairo, x + 2, y, height / 2, G_PI_2, -G_PI_2);
    cairo_arc(sheet->cairo, x + width - 2, y, height / 2, -G_PI_2, G_PI_2);
    nadir_set_rgb(sheet->cairo, black, 0.7);
    cairo_fill(sheet->cairo);
    nadir_set_rgb(sheet->cairo, white, 1);
    nadir_draw_text(sheet->cairo, sheet->widget, text, x, y, 0, 0.5);
}

static void add_arrow(cairo_t *cairo, NadirPoint from, double dx, double dy)
{
    double length = fmin(hypot(dx, dy), longest_arrow), angle = atan2(dy, dx),
           head = fmin(length / 2, 4);
    NadirPoint tip = {from.x + length * cos(angle), from.y + length * sin(angle)};
    cairo_move_to(cairo, from.x, from.y);
    cairo_line_to(cairo, tip.x, tip.y);
    cairo_move_to(cairo, tip.x - head * cos(angle - 0.5), tip.y - head * sin(angle - 0.5));
    cairo_line_to(cairo, tip.x, tip.y);
    cairo_line_to(cairo, tip.x - head * cos(angle + 0.5), tip.y - head * sin(angle + 0.5));
}

/* The shapes tell the kinds apart without their colours. */
static void add_foot(cairo_t *cairo, NadirPoint at, NadirMarkKind kind)
{
    cairo_new_sub_path(cairo);
    if (kind == NADIR_MARK_REJECTED)
        cairo_rectangle(cairo, at.x - 2.5, at.y - 2.5, 5, 5);
    else
        cairo_arc(cairo, at.x, at.y, 1.25, 0, 2 * G_PI);
}

/* Gives how many there are. */
static int draw_arrows(Sheet *sheet, const NadirInsight *insight, NadirMarkKind kind, double scale)
{
    int columns = (int)(sheet->width / arrow_cell) + 1, count = 0;
    g_autofree gboolean *is_taken =
        g_new0(gboolean, columns * (gsize)(sheet->height / arrow_cell + 1));
    for (int i = 0; i < insight->mark_count; i++) {
        const NadirMark *mark = &insight->marks[i];
        NadirPoint at = nadir_canvas_from_scene(sheet->canvas, mark->x + 0.5, mark->y + 0.5);
        count += mark->kind == kind;
        if (mark->kind != kind || at.x < 0 || at.y < 0 || at.x >= sheet->width ||
            at.y >= sheet->height)
            continue;
        gboolean *cell = &is_taken[(int)(at.y / arrow_cell) * columns + (int)(at.x / arrow_cell)];
        if (!*cell)
            add_arrow(pen(sheet), at, mark->dx * scale, mark->dy * scale);
        if (!*cell)
            add_foot(pen(sheet), at, kind);
        *cell = TRUE;
    }
    if (sheet->cairo != NULL)
        stroke(sheet->cairo, kind == NADIR_MARK_ACCEPTED ? accepted_colour : rejected_colour, 1.25);
    return count;
}

static void draw_tie_points(Sheet *sheet, const NadirInsight *insight)
{
    double total = 0, count = 0;
    for (int i = 0; i < insight->mark_count; i++) {
        const NadirMark *mark = &insight->marks[i];
        total += mark->kind == NADIR_MARK_ACCEPTED ? hypot(mark->dx, mark->dy) : 0;
        count += mark->kind == NADIR_MARK_ACCEPTED;
    }
    double unit = nadir_round_step(count > 0 ? fmax(total / count * 1.5, 0.5) : 5);
    if (draw_arrows(sheet, insight, NADIR_MARK_REJECTED, typical_arrow / unit) +
            draw_arrows(sheet, insight, NADIR_MARK_ACCEPTED, typical_arrow / unit) ==
        0)
        return;
    g_autofree char *key = g_strdup_printf(
        _("Shift of %s px. Green: used. Red, with a square: rejected."), nadir_figure(unit).text);
    double x = sheet->width - 18 - nadir_text_width(sheet->widget, key), y = sheet->height - 52;
    add_arrow(pen(sheet), (NadirPoint){x - typical_arrow - 12, y}, typical_arrow, 0);
    stroke(sheet->cairo, accepted_colour, 1.25);
    caption(sheet, key, x, y, 0, 0.5);
}

static void draw_markers(Sheet *sheet, const NadirInsight *insight)
{
    for (int i = insight->mark_count; i-- > 0;) {
        const NadirMark *mark = &insight->marks[i];
        if (mark->kind != NADIR_MARK_NUMBERED)
            continue;
        NadirPoint at = nadir_canvas_from_scene(sheet->canvas, mark->x + 0.5, mark->y + 0.5);
        gboolean is_focused = mark == nadir_workspace_focused_mark(sheet->canvas->workspace);
        cairo_arc(pen(sheet), at.x, at.y, is_focused ? 14 : 10, 0, 2 * G_PI);
        nadir_set_rgb(sheet->cairo, mark->rgb, 1);
        cairo_fill_preserve(sheet->cairo);
        stroke(sheet->cairo, white, is_focused ? 3 : 1.5);
        gboolean is_light =
            3 * (mark->rgb >> 16) + 6 * (mark->rgb >> 8 & 255) + (mark->rgb & 255) > 1300;
        nadir_set_rgb(sheet->cairo, is_light ? black : white, 1);
        nadir_draw_text(sheet->cairo, sheet->widget, nadir_figure(i + 1).text, at.x, at.y, 0.5,
                        0.5);
    }
}

static void add_outline(Sheet *sheet, const GArray *vertices)
{
    for (guint i = 0; i < vertices->len; i++) {
        NadirVertex vertex = g_array_index(vertices, NadirVertex, i);
        NadirPoint at = nadir_canvas_from_scene(sheet->canvas, vertex.x, vertex.y);
        cairo_line_to(pen(sheet), at.x, at.y);
    }
}

static void draw_regions(Sheet *sheet, NadirFocus focus)
{
    const GPtrArray *regions = nadir_survey_regions(sheet->canvas->workspace->survey);
    for (guint i = 0; i < regions->len; i++) {
        const NadirDrawnRegion *region = regions->pdata[i];
        double left, top, right, bottom;
        add_outline(sheet, region->vertices);
        cairo_close_path(sheet->cairo);
        cairo_path_extents(sheet->cairo, &left, &top, &right, &bottom);
        stroke(sheet->cairo, 0xffe14d,
               focus.kind == NADIR_FOCUS_REGION && focus.index == (int)i ? 2.5 : 1.25);
        caption(sheet, region->name, (left + right) / 2, top - 4, 0.5, 1);
    }
}

static void draw_unfinished_region(Sheet *sheet)
{
    NadirCanvas *canvas = sheet->canvas;
    caption(sheet,
            canvas->tool == NADIR_TOOL_RECTANGLE
                ? _("Drag a rectangle. Esc cancels.")
                : _("Click each corner, and the last one twice. Esc cancels."),
            sheet->width / 2.0, sheet->height - 14, 0.5, 1);
    if (canvas->outline->len == 0)
        return;
    NadirPoint cursor = nadir_canvas_cursor(canvas), first;
    add_outline(sheet, canvas->outline);
    cairo_get_current_point(sheet->cairo, &first.x, &first.y);
    if (canvas->tool == NADIR_TOOL_RECTANGLE)
        cairo_rectangle(sheet->cairo, first.x, first.y, cursor.x - first.x, cursor.y - first.y);
    else
        cairo_line_to(sheet->cairo, cursor.x, cursor.y);
    cairo_close_path(sheet->cairo);
    stroke(sheet->cairo, white, 1.25);
}

static void draw_cross(Sheet *sheet, NadirPoint at, guint32 rgb)
{
    for (int i = 0; i < 4; i++) {
        double across = cos(i * G_PI_2), down = sin(i * G_PI_2);
        cairo_move_to(pen(sheet), at.x + 4 * across, at.y + 4 * down);
        cairo_rel_line_to(sheet->cairo, 6 * across, 6 * down);
    }
    stroke(sheet->cairo, rgb, 2);
}

static void draw_pins(Sheet *sheet, NadirFocus focus)
{
    NadirSurvey *survey = sheet->canvas->workspace->survey;
    const GArray *pins = nadir_survey_pins(survey);
    gboolean adds_focus =
        focus.kind == NADIR_FOCUS_PIXEL && nadir_survey_find_pin(survey, focus.pixel) < 0;
    for (guint i = 0; i < pins->len + adds_focus; i++) {
        NadirPixel pixel = i < pins->len ? g_array_index(pins, NadirPixel, i) : focus.pixel;
        draw_cross(sheet, nadir_canvas_from_scene(sheet->canvas, pixel.x + 0.5, pixel.y + 0.5),
                   nadir_series_colour((int)i));
    }
}

static void draw_divider(Sheet *sheet, double x)
{
    cairo_move_to(pen(sheet), x, 0);
    cairo_line_to(sheet->cairo, x, sheet->height);
    stroke(sheet->cairo, white, 2);
    cairo_arc(sheet->cairo, x, sheet->height / 2.0, 8, 0, 2 * G_PI);
    cairo_fill_preserve(sheet->cairo);
    stroke(sheet->cairo, white, 1);
    caption(sheet, _("Before"), x - 20, sheet->height / 2.0, 1, 0.5);
    caption(sheet, _("After"), x + 20, sheet->height / 2.0, 0, 0.5);
}

static void draw_scale_bar(Sheet sheet, const NadirGrid *grid)
{
    const double widest = 140, right = sheet.width - 14, bottom = sheet.height - 12;
    double metres = sqrt(nadir_grid_pixel_km2(grid)) * 1000;
    double per_point = (isnan(metres) ? 1 : metres) * gtk_widget_get_scale_factor(sheet.widget) /
                       sheet.canvas->viewport.zoom;
    double length = nadir_round_step(widest * per_point), left = right - length / per_point;
    g_autofree char *text = isnan(metres) ? g_strdup_printf(_("%s px"), nadir_figure(length).text)
                            : length >= 1000
                                ? g_strdup_printf(_("%s km"), nadir_figure(length / 1000).text)
                                : g_strdup_printf(_("%s m"), nadir_figure(length).text);
    cairo_t *cairo = sheet.cairo = gtk_snapshot_append_cairo(
        sheet.snapshot, &GRAPHENE_RECT_INIT(right - widest - 4, bottom - 24, widest + 8, 28));
    cairo_move_to(cairo, left, bottom - 5);
    cairo_line_to(cairo, left, bottom);
    cairo_line_to(cairo, right, bottom);
    cairo_line_to(cairo, right, bottom - 5);
    stroke(cairo, white, 2);
    caption(&sheet, text, (left + right) / 2, bottom - 4, 0.5, 1);
    cairo_destroy(cairo);
}

void nadir_canvas_draw_marks(NadirCanvas *self, GtkSnapshot *snapshot)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    NadirDisplayOptions options = nadir_display_options(self->workspace->display);
    NadirFocus focus = nadir_survey_focus(self->workspace->survey);
    GtkWidget *widget = GTK_WIDGET(self);
    Sheet sheet = {self, widget, snapshot, gtk_widget_get_width(widget),
                   gtk_widget_get_height(widget)};
    draw_scale_bar(sheet, &frame->result->output->grid);

    for (int i = 0; !options.hides_marks && i < frame->outcome_count; i++) {
        const NadirExplanation *explanation = nadir_insights_get(self->workspace->insights, i);
        if (explanation != NULL) {
            draw_tie_points(&sheet, &explanation->insight);
            draw_markers(&sheet, &explanation->insight);
        }
    }
    draw_regions(&sheet, focus);
    draw_pins(&sheet, focus);
    if (self->tool != NADIR_TOOL_PAN)
        draw_unfinished_region(&sheet);
    if (self->uses_keys && nadir_workspace_focused_mark(self->workspace) == NULL)
        draw_cross(&sheet, nadir_canvas_cursor(self), white);
    if (options.shows_original)
        caption(&sheet, _("Original"), sheet.width / 2.0, 14, 0.5, 0);
    else if (options.swipes)
        draw_divider(&sheet, floor(options.divider * sheet.width));
    g_clear_pointer(&sheet.cairo, cairo_destroy);
}
