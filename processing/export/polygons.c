#include "export/polygons.h"

#include "base/error.h"
#include "engine/gather.h"
#include "export/outlines.h"
#include "export/vector-writer.h"
#include "raster/class-map.h"

typedef struct {
    const NadirImage *image;
    NadirRect area;
    NadirTracer *tracer; /* NULL on the other ranks */
    NadirVectorWriter *writer;
    GCancellable *cancellable;
    GError *error;
} Polygonizer;

static const char *crs_of(const NadirImage *image)
{
    return image->grid.has_transform ? nadir_grid_definition(&image->grid) : NULL;
}

gboolean nadir_export_check_polygons(const NadirImage *image, const char *path, GError **error)
{
    if (nadir_image_legend(image) == NULL)
        return nadir_fail_file(
            error, path,
            _("Only a class map can be written as polygons. “slice” makes one of any band."));
    return nadir_vector_check_crs(path, crs_of(image), error);
}

static void write_outline(const NadirOutline *outline, gpointer data)
{
    Polygonizer *self = data;
    if (self->error != NULL ||
        g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
        return;
    NadirFeature *polygon = outline->polygon;
    for (int i = 0; i < polygon->vertex_count; i++) {
        double map[2];
        nadir_grid_to_map(&self->image->grid, polygon->vertices[i].x, polygon->vertices[i].y, map);
        polygon->vertices[i] = (NadirPosition){map[0], map[1]};
    }
    const NadirLegend *legend = nadir_image_legend(self->image);
    const NadirClass *class = nadir_legend_find(legend, outline->code);
    /* A square kilometre is 100 hectares, which are rounded to eight decimals. */
    const double hectares = round(1e10 * outline->km2) / 1e8;
    const NadirCell cells[] = {
        nadir_integer_cell(nadir_legend_original_code(legend, outline->code)),
        nadir_text_cell(class != NULL ? class->name : NULL), nadir_real_cell(hectares)};
    nadir_vector_writer_add(self->writer, polygon, cells, &self->error);
}

static void trace_strip(NadirRect strip, const guint8 *codes, gpointer data)
{
    const Polygonizer *self = data;
    NadirRect part = nadir_rect_intersect(strip, self->area);
    if (self->tracer == NULL || nadir_rect_is_empty(part))
        return;
    for (int y = part.y; self->error == NULL && y < nadir_rect_bottom(part); y++)
        nadir_tracer_add_row(self->tracer, codes + (size_t)(y - strip.y) * strip.width + part.x);
}

gboolean nadir_export_polygons(NadirRun *run, const NadirExport *export, const char *path,
                               GPtrArray *files, GPtrArray *notes, GError **error)
{
    static const char *const names[] = {"code", "name", "hectares"};
    static const NadirCellType types[] = {NADIR_CELL_INTEGER, NADIR_CELL_TEXT, NADIR_CELL_REAL};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirImage *image = nadir_class_map_index(arena, export->image, run, error);
    if (image == NULL)
        return FALSE;
    Polygonizer self = {.image = image, .area = export->area, .cancellable = run->cancellable};
    if (!nadir_ranks_is_first(run->ranks))
        return nadir_scan_codes(run, image->signals[0], trace_strip, &self, error);

    NadirVectorFields fields = {.names = names, .types = types, .count = G_N_ELEMENTS(names)};
    g_autoptr(NadirVectorWriter) writer =
        nadir_vector_writer_new(path, crs_of(image), fields, notes, error);
    if (writer == NULL)
        return FALSE;

    NadirEncoding encoding = image->signals[0].node->encoding;
    g_autoptr(NadirTracer) tracer =
        nadir_tracer_new(self.area, encoding.has_fill ? (int)encoding.fill : -1,
                         nadir_ground_measure(arena, &image->grid), write_outline, &self);
    self.writer = writer;
    self.tracer = tracer;
    if (!nadir_scan_codes(run, image->signals[0], trace_strip, &self, error)) {
        g_clear_error(&self.error);
        return FALSE;
    }
    if (self.error != NULL) {
        g_propagate_error(error, self.error);
        return FALSE;
    }
    return nadir_vector_writer_finish(writer, files, error);
}
