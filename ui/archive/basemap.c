#include "ui/archive/basemap.h"

#include "source/remote/network.h"
#include "source/remote/url.h"
#include "ui/archive/mercator.h"
#include "ui/archive/web-pictures.h"

enum {
    TILE_SIDE = 256,
    MAX_ZOOM = 19,
    CELL_SIDE = 64,     /* pixels of the widget, within which the projection is taken as affine */
    MAX_CELL_TILES = 3, /* across; more lie under a cell only near a pole or a projection's edge */
    MAX_COARSER_ZOOMS = 6, /* from which a tile may stand in for one that is not there */
};

static const char default_template[] = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
static const char default_attribution[] = "© OpenStreetMap contributors";

struct _NadirBasemap {
    GObject parent;
    NadirSettings *settings;
    char *template, *attribution;
    NadirWebPictures *tiles; /* NULL while it is off */

    /* Of the last drawing */
    gboolean has_drawn_tile;
    char *problem;
};

typedef struct {
    int zoom, x, y;
} Tile;

G_DEFINE_FINAL_TYPE(NadirBasemap, nadir_basemap, G_TYPE_OBJECT)

/* Tiles that have failed get another chance. */
static void restart(NadirBasemap *self, gboolean is_on)
{
    g_clear_object(&self->tiles);
    if (is_on) {
        self->tiles = nadir_web_pictures_new(TILE_SIDE);
        nadir_connect(self->tiles, "changed", nadir_model_changed, self);
    }
    nadir_model_changed(self);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *property)
{
    restart(NADIR_BASEMAP(object), g_value_get_boolean(value));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *property)
{
    g_value_set_boolean(value, nadir_basemap_is_on(NADIR_BASEMAP(object)));
}

static void finalize(GObject *object)
{
    NadirBasemap *self = NADIR_BASEMAP(object);
    g_clear_object(&self->tiles);
    g_free(self->template);
    g_free(self->attribution);
    g_free(self->problem);
    G_OBJECT_CLASS(nadir_basemap_parent_class)->finalize(object);
}

static void nadir_basemap_class_init(NadirBasemapClass *class)
{
    nadir_model_class_init(class, finalize);
    G_OBJECT_CLASS(class)->set_property = set_property;
    G_OBJECT_CLASS(class)->get_property = get_property;
    g_object_class_install_property(
        G_OBJECT_CLASS(class), 1,
        g_param_spec_boolean("is-on", NULL, NULL, FALSE, G_PARAM_READWRITE));
}

static void nadir_basemap_init(NadirBasemap *self)
{
}

static void replace_number(GString *url, const char *placeholder, int number)
{
    g_autofree char *text = g_strdup_printf("%d", number);
    g_string_replace(url, placeholder, text, 0);
}

static char *fill_template(const char *template, Tile tile)
{
    GString *url = g_string_new(template);
    replace_number(url, "{z}", tile.zoom);
    replace_number(url, "{x}", tile.x);
    replace_number(url, "{y}", tile.y);
    replace_number(url, "{-y}", (1 << tile.zoom) - 1 - tile.y);
    g_string_replace(url, "{s}", "a", 0);
    g_string_replace(url, "{r}", "", 0);
    return g_string_free(url, FALSE);
}

static char *find_host(const char *template)
{
    g_autofree char *url = fill_template(template, (Tile){0});
    return strchr(url, '{') == NULL ? nadir_url_host(url) : NULL;
}

gboolean nadir_basemap_template_is_valid(const char *template)
{
    g_autofree char *host = find_host(template);
    return host != NULL && strstr(template, "{z}") != NULL && strstr(template, "{x}") != NULL &&
           (strstr(template, "{y}") != NULL || strstr(template, "{-y}") != NULL);
}

static void read_source(NadirBasemap *self)
{
    g_free(self->template);
    g_free(self->attribution);
    g_autofree char *template = g_key_file_get_string(self->settings->file, "basemap", "url", NULL);
    if (template != NULL && nadir_basemap_template_is_valid(template)) {
        self->template = g_steal_pointer(&template);
        self->attribution =
            g_key_file_get_string(self->settings->file, "basemap", "attribution", NULL);
    } else {
        self->template = g_strdup(default_template);
        self->attribution = g_strdup(default_attribution);
    }
}

NadirBasemap *nadir_basemap_new(NadirSettings *settings)
{
    NadirBasemap *self = g_object_new(nadir_basemap_get_type(), NULL);
    self->settings = settings;
    read_source(self);
    return self;
}

gboolean nadir_basemap_is_on(NadirBasemap *basemap)
{
    return basemap->tiles != NULL;
}

const char *nadir_basemap_template(NadirBasemap *basemap)
{
    return basemap->template;
}

const char *nadir_basemap_attribution(NadirBasemap *basemap)
{
    return basemap->attribution != NULL ? basemap->attribution : "";
}

void nadir_basemap_set_source(NadirBasemap *basemap, const char *template, const char *attribution)
{
    g_key_file_set_string(basemap->settings->file, "basemap", "url", template);
    g_key_file_set_string(basemap->settings->file, "basemap", "attribution", attribution);
    read_source(basemap);
    restart(basemap, nadir_basemap_is_on(basemap));
}

/* Gives the tile's picture, or else that of a coarser tile that holds it, and the zooms between. */
static cairo_surface_t *find_picture(NadirBasemap *self, Tile tile, int *coarser)
{
    gboolean is_wanted = TRUE;
    for (int up = 0; up <= MIN(tile.zoom, MAX_COARSER_ZOOMS); up++) {
        g_autofree char *url = fill_template(
            self->template, (Tile){.zoom = tile.zoom - up, .x = tile.x >> up, .y = tile.y >> up});
        if (is_wanted)
            nadir_web_pictures_request(self->tiles, url);
        cairo_surface_t *picture = nadir_web_pictures_find(self->tiles, url);
        *coarser = up;
        if (picture != NULL)
            return picture;
        const GError *error = nadir_web_pictures_error(self->tiles, url);
        if (error != NULL && self->problem == NULL)
            self->problem = g_strdup(error->message);
        is_wanted = nadir_is_network_error(error, NADIR_NETWORK_ERROR_MISSING);
    }
    return NULL;
}

/* Into the unit square. */
static void draw_tile(NadirBasemap *self, cairo_t *cairo, Tile tile)
{
    int coarser = 0;
    cairo_surface_t *picture = find_picture(self, tile, &coarser);
    if (picture == NULL)
        return;
    self->has_drawn_tile = TRUE;
    const int parts = 1 << coarser;
    cairo_rectangle(cairo, 0, 0, 1, 1);
    cairo_translate(cairo, -(tile.x % parts), -(tile.y % parts));
    cairo_scale(cairo, (double)parts / cairo_image_surface_get_width(picture),
                (double)parts / cairo_image_surface_get_height(picture));
    cairo_set_source_surface(cairo, picture, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_BILINEAR);
    cairo_fill(cairo);
}

/* The shorter way round the world. */
static NadirPosition find_step(NadirPosition from, NadirPosition to, double scale)
{
    return (NadirPosition){remainder(to.x - from.x, 1) * scale, (to.y - from.y) * scale};
}

/* Into the unit square. `corner` points into a mesh with `stride` positions in a row. */
static void draw_cell(NadirBasemap *self, cairo_t *cairo, const NadirPosition *corner, int stride,
                      int zoom)
{
    const int tiles_across = 1 << zoom;
    const NadirPosition start = {corner->x * tiles_across, corner->y * tiles_across};
    const NadirPosition right = find_step(*corner, corner[1], tiles_across);
    const NadirPosition down = find_step(*corner, corner[stride], tiles_across);
    const NadirPosition size = {fabs(right.x) + fabs(down.x), fabs(right.y) + fabs(down.y)};
    cairo_matrix_t matrix = {.xx = right.x, .yx = right.y, .xy = down.x, .yy = down.y};
    if (!(size.x < MAX_CELL_TILES && size.y < MAX_CELL_TILES) ||
        cairo_matrix_invert(&matrix) != CAIRO_STATUS_SUCCESS)
        return;
    cairo_rectangle(cairo, 0, 0, 1, 1);
    cairo_clip(cairo);
    cairo_transform(cairo, &matrix);

    const double left = start.x + fmin(right.x, 0) + fmin(down.x, 0);
    const double top = start.y + fmin(right.y, 0) + fmin(down.y, 0);
    for (int y = MAX((int)floor(top), 0); y < MIN(top + size.y, tiles_across); y++) {
        for (int x = (int)floor(left); x < left + size.x; x++) {
            const int column = (x % tiles_across + tiles_across) % tiles_across;
            cairo_save(cairo);
            cairo_translate(cairo, x - start.x, y - start.y);
            draw_tile(self, cairo, (Tile){.zoom = zoom, .x = column, .y = y});
            cairo_restore(cairo);
        }
    }
}

/* The zoom whose pixels are nearest in size to the widget's, or -1 where there is no ground. */
static int choose_zoom(const NadirPosition *corner)
{
    const NadirPosition step = find_step(corner[0], corner[1], (double)TILE_SIDE / CELL_SIDE);
    const double zoom = round(-log2(hypot(step.x, step.y)));
    return isnan(zoom) ? -1 : (int)CLAMP(zoom, 0, MAX_ZOOM);
}

void nadir_basemap_draw(NadirBasemap *basemap, cairo_t *cairo, GtkWidget *widget,
                        NadirPointsToDegrees to_degrees)
{
    const int columns = gtk_widget_get_width(widget) / CELL_SIDE + 1;
    const int rows = gtk_widget_get_height(widget) / CELL_SIDE + 1;
    const int stride = columns + 1;
    const int count = stride * (rows + 1);
    g_autofree NadirPosition *mesh = g_new0(NadirPosition, count);
    for (int row = 0; row <= rows; row++)
        for (int column = 0; column <= columns; column++)
            mesh[row * stride + column] = (NadirPosition){column * CELL_SIDE, row * CELL_SIDE};
    basemap->has_drawn_tile = FALSE;
    g_clear_pointer(&basemap->problem, g_free);
    if (!to_degrees(widget, mesh, count)) {
        basemap->problem = g_strdup(_("A basemap needs a layer with a known coordinate system."));
        return;
    }
    for (int i = 0; i < count; i++)
        mesh[i] = nadir_mercator_from_degrees(mesh[i]);
    const int zoom = choose_zoom(&mesh[rows / 2 * stride + columns / 2]);

    g_autofree char *host = find_host(basemap->template);
    nadir_network_allow_host(host);
    nadir_web_pictures_clear_queue(basemap->tiles);
    for (int row = 0; zoom >= 0 && row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            cairo_save(cairo);
            cairo_set_antialias(cairo, CAIRO_ANTIALIAS_NONE); /* which would leave seams */
            cairo_scale(cairo, CELL_SIDE, CELL_SIDE);
            cairo_translate(cairo, column, row);
            draw_cell(basemap, cairo, &mesh[row * stride + column], stride, zoom);
            cairo_restore(cairo);
        }
    }
}

const char *nadir_basemap_caption(NadirBasemap *basemap)
{
    if (!basemap->has_drawn_tile && basemap->problem != NULL)
        return basemap->problem;
    return nadir_basemap_attribution(basemap);
}
