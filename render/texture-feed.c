#include "render/texture-feed.h"

#include <epoxy/gl.h>

enum {
    BATCH_TILES = 48, /* for each mapping of the shared buffer */
    ROW_BYTES = NADIR_TILE * sizeof(float),
    CHANNEL_BYTES = NADIR_TILE * ROW_BYTES,
    TILE_BYTES = NADIR_TILE_CHANNELS * CHANNEL_BYTES,
};

gboolean nadir_texture_feed_shares(NadirTextureFeed *feed, const NadirDevice *device)
{
    if (device != NULL && feed->device == NULL) {
        feed->device = device;
        glGenBuffers(1, &feed->buffer);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, feed->buffer);
        glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)BATCH_TILES * TILE_BYTES, NULL,
                     GL_STREAM_DRAW);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        feed->shared = device->share(feed->buffer);
    }
    return device != NULL && feed->shared != NULL;
}

void nadir_texture_feed_clear(NadirTextureFeed *feed)
{
    if (feed->shared != NULL)
        feed->device->unshare(feed->shared);
    glDeleteBuffers(1, &feed->buffer);
    feed->shared = NULL;
    feed->buffer = 0;
}

/* `channels` are addresses, or offsets while an unpack buffer is bound. */
static void fill_texture(NadirStoredTile *tile, const char *const *channels,
                         const ptrdiff_t *pitches)
{
    gboolean is_bytes = tile->label.render_pass == NADIR_RENDER_PASS_CLASSES;
    GLenum type = is_bytes ? GL_UNSIGNED_BYTE : GL_FLOAT;
    GLint unpack_buffer;
    glGetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &unpack_buffer);
    if (tile->texture == 0)
        glGenTextures(1, &tile->texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, tile->texture);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, is_bytes ? GL_R8 : GL_R32F, tile->area.width,
                 tile->area.height, tile->channel_count, 0, GL_RED, type, NULL);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, unpack_buffer);

    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (int i = 0; i < tile->channel_count; i++) {
        glPixelStorei(GL_UNPACK_ROW_LENGTH,
                      (GLint)(is_bytes ? pitches[i] : pitches[i] / (ptrdiff_t)sizeof(float)));
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, i, tile->area.width, tile->area.height, 1,
                        GL_RED, type, channels[i]);
    }
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    g_clear_pointer(&tile->pixels, nadir_tile_free);
}

static void fill_from_host(NadirStoredTile *tile)
{
    const char *channels[NADIR_TILE_CHANNELS] = {0};
    ptrdiff_t pitches[NADIR_TILE_CHANNELS] = {0};
    for (int i = 0; i < tile->channel_count; i++) {
        channels[i] = tile->pixels->channels[i].data;
        pitches[i] = tile->pixels->channels[i].pitch;
    }
    fill_texture(tile, channels, pitches);
}

static void pack(const NadirDevice *device, NadirStoredTile *const *tiles, size_t count,
                 char *memory)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < (size_t)tiles[i]->channel_count; j++) {
            const NadirPlane *plane = &tiles[i]->pixels->channels[j];
            device->copy(memory + i * TILE_BYTES + j * CHANNEL_BYTES, ROW_BYTES, plane->data,
                         plane->pitch,
                         (size_t)plane->area.width * nadir_sample_size(plane->encoding.type),
                         plane->area.height);
        }
    }
}

/* If the buffer cannot be mapped, sharing ends, and these tiles take the way through the host. */
static void fill_from_device(NadirTextureFeed *feed, NadirStoredTile *const *tiles, size_t count)
{
    const NadirDevice *device = tiles[0]->pixels->device;
    char *mapped = feed->shared != NULL ? device->map(feed->shared) : NULL;
    g_autofree char *downloaded = mapped == NULL ? g_malloc(count * TILE_BYTES) : NULL;
    pack(device, tiles, count, mapped != NULL ? mapped : downloaded);
    if (mapped != NULL) {
        device->unmap(feed->shared);
    } else {
        device->finish();
        nadir_texture_feed_clear(feed);
    }

    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, feed->buffer);
    for (size_t i = 0; i < count; i++) {
        const char *channels[NADIR_TILE_CHANNELS];
        /* Without a download, these are offsets into the shared buffer. */
        for (size_t j = 0; j < NADIR_TILE_CHANNELS; j++)
            channels[j] =
                (const char *)((uintptr_t)downloaded + i * TILE_BYTES + j * CHANNEL_BYTES);
        fill_texture(tiles[i], channels, (const ptrdiff_t[]){ROW_BYTES, ROW_BYTES, ROW_BYTES});
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

void nadir_texture_feed_fill(NadirTextureFeed *feed, const GArray *patches)
{
    g_autoptr(GPtrArray) on_device = g_ptr_array_new();
    for (guint i = 0; i < patches->len; i++) {
        NadirStoredTile *tile = g_array_index(patches, NadirTilePatch, i).tile;
        if (tile->pixels != NULL && tile->pixels->device == NULL)
            fill_from_host(tile);
        else if (tile->pixels != NULL && !g_ptr_array_find(on_device, tile, NULL))
            g_ptr_array_add(on_device, tile);
    }
    for (guint i = 0; i < on_device->len; i += BATCH_TILES)
        fill_from_device(feed, (NadirStoredTile *const *)on_device->pdata + i,
                         MIN(on_device->len - i, BATCH_TILES));
}
