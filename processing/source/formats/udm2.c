#include "source/formats/udm2.h"

#include "source/formats/source-area.h"
#include "source/formats/validity.h"

enum {
    CLASS_COUNT = 6
};

static void set_bit(const NadirPlane *flags, const NadirPlane *band, int bit)
{
    NadirRect area = flags->area;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        guint8 *to = nadir_plane_at(flags, area.x, y);
        const guint8 *from = nadir_plane_at(band, area.x, y);
        for (int x = 0; x < area.width; x++)
            to[x] |= (from[x] == 1) << bit;
    }
}

static gboolean read_flags(const NadirNode *node, const NadirPlane *flags, GError **error)
{
    const NadirSignal *classes = node->source;
    for (int y = 0; y < flags->area.height; y++)
        memset(flags->data + y * flags->pitch, 0, flags->area.width);

    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirPlane *planes = NULL;
    for (int bit = 0; bit < CLASS_COUNT; bit++) {
        /* Bands that are stored together are read once. */
        const NadirNode *source = classes[bit].node;
        if (bit == 0 || source != classes[bit - 1].node) {
            planes = nadir_source_planes_new(arena, source, flags->area, error);
            if (planes == NULL || !nadir_source_read_area(source, planes, error))
                return FALSE;
        }
        set_bit(flags, &planes[classes[bit].output], bit);
    }
    return TRUE;
}

gboolean nadir_udm2_probe(const NadirRaster *raster)
{
    return g_strcmp0(raster->variable, NADIR_UDM2_VARIABLE) == 0 &&
           nadir_tiff_is_named(raster->path);
}

/* NULL unless the image has a band of bytes for each class. */
static NadirSignal *list_classes(NadirArena *arena, const NadirImage *image)
{
    if (image->band_count < CLASS_COUNT)
        return NULL;
    NadirSignal *classes = nadir_arena_alloc(arena, NadirSignal, CLASS_COUNT);
    for (int i = 0; i < CLASS_COUNT; i++) {
        classes[i] = nadir_signal_stored(image->signals[i]);
        if (classes[i].node->encoding.type != NADIR_UINT8)
            return NULL;
    }
    return classes;
}

gboolean nadir_udm2_open(NadirScene *scene, NadirRaster *raster, GError **error)
{
    static const NadirOperation operation = {.name = "udm2", .read = read_flags};
    const NadirRaster *mask = nadir_raster_open(scene, raster->path, error);
    if (mask == NULL)
        return FALSE;
    NadirSignal *classes = list_classes(scene->arena, mask->image);
    if (classes == NULL)
        return nadir_fail_file(error, raster->path,
                               _("This is not Planet's UDM2, which has eight bands of bytes."));

    const NadirNode *stored = classes->node;
    NadirNode node = {.operation = &operation,
                      .encoding = {.type = NADIR_UINT8},
                      .width = stored->width,
                      .height = stored->height,
                      .block_width = stored->block_width,
                      .block_height = stored->block_height,
                      .row_step = stored->row_step,
                      .source = classes,
                      .key = nadir_node_new_identity()};
    NadirSignal flags = nadir_node_output(nadir_node_new(scene->arena, &node), 0);
    nadir_raster_begin(scene->arena, raster, mask->image->grid, &flags, 1);
    return TRUE;
}
