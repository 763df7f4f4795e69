#include "render/renderer.h"

#include "base/error.h"
#include "render/texture-feed.h"

#include <epoxy/gl.h>

/* Builds of one shader. Software renderers pay for every branch, even those not taken. */
typedef enum {
    VARIANT_ONE_BAND,
    VARIANT_THREE_BANDS,
    VARIANT_CLASSES,
    VARIANT_COUNT
} ShaderVariant;

struct NadirRenderer {
    GLuint programs[VARIANT_COUNT];
    GLuint vertex_array, palette;
    gboolean filters_floats;
    gboolean is_blank; /* nothing is under what is drawn next, so it needs no blending */
    NadirTextureFeed feed;
};

static void attach_shader(GLuint program, GLenum type, const char *resource, ShaderVariant variant)
{
    static const char *const definitions[] = {"#define ONE_BAND\n", "#define THREE_BANDS\n",
                                              "#define CLASSES\n"};
    g_autoptr(GBytes) body = g_resources_lookup_data(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    const char *parts[] = {
        epoxy_is_desktop_gl()
            ? "#version 150\n"
            : "#version 300 es\nprecision highp float;\nprecision highp sampler2DArray;\n",
        definitions[variant], g_bytes_get_data(body, NULL)};
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, G_N_ELEMENTS(parts), parts, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static gboolean link_program(GLuint program, ShaderVariant variant, GError **error)
{
    attach_shader(program, GL_VERTEX_SHADER, "/org/nadir/Nadir/shaders/tile.vert", variant);
    attach_shader(program, GL_FRAGMENT_SHADER, "/org/nadir/Nadir/shaders/tile.frag", variant);
    glLinkProgram(program);
    GLint linked;
    char log[1024] = "";
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return linked || nadir_fail(error, NADIR_ERROR_DEVICE, "%s", log);
}

static void set_sampling(GLenum target, GLint filter)
{
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

gboolean nadir_opengl_is_software(void)
{
    const char *name = (const char *)glGetString(GL_RENDERER);
    return name != NULL && g_str_has_prefix(name, "llvmpipe");
}

NadirRenderer *nadir_renderer_new(GError **error)
{
    g_autofree NadirRenderer *renderer = g_new0(NadirRenderer, 1);
    for (ShaderVariant variant = 0; variant < VARIANT_COUNT; variant++) {
        renderer->programs[variant] = glCreateProgram();
        if (!link_program(renderer->programs[variant], variant, error))
            return NULL;
    }
    glGenVertexArrays(1, &renderer->vertex_array);
    glGenTextures(1, &renderer->palette);
    renderer->filters_floats =
        epoxy_is_desktop_gl() || epoxy_has_gl_extension("GL_OES_texture_float_linear");
    return g_steal_pointer(&renderer);
}

static void delete_spare_textures(GArray *spare)
{
    glDeleteTextures((GLsizei)spare->len, (const GLuint *)spare->data);
    g_array_set_size(spare, 0);
}

void nadir_renderer_free(NadirRenderer *renderer, GArray *spare_textures)
{
    delete_spare_textures(spare_textures);
    nadir_texture_feed_clear(&renderer->feed);
    for (ShaderVariant variant = 0; variant < VARIANT_COUNT; variant++)
        glDeleteProgram(renderer->programs[variant]);
    glDeleteVertexArrays(1, &renderer->vertex_array);
    glDeleteTextures(1, &renderer->palette);
    g_free(renderer);
}

gboolean nadir_renderer_shares(NadirRenderer *renderer, const NadirDevice *device)
{
    return nadir_texture_feed_shares(&renderer->feed, device);
}

void nadir_renderer_begin(NadirRenderer *renderer, GArray *spare_textures)
{
    delete_spare_textures(spare_textures);
    renderer->is_blank = TRUE;
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    glBindVertexArray(renderer->vertex_array);
}

static void load_palette(const NadirRenderer *renderer, const NadirPalette *palette)
{
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, renderer->palette);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, NADIR_PALETTE_SIZE, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 palette->rgba);
    set_sampling(GL_TEXTURE_2D, GL_NEAREST);
    glActiveTexture(GL_TEXTURE0);
}

/* Clips in doubles, since floats are too coarse for a large scene that is zoomed far in. */
static void place_patch(GLuint program, const NadirViewport *viewport, const NadirTilePatch *patch,
                        int left, int right)
{
    NadirRect area = patch->area;
    NadirRect texels = patch->tile->area;
    const NadirPosition corners[2] = {{area.x, area.y},
                                      {nadir_rect_right(area), nadir_rect_bottom(area)}};
    GLfloat screen[2][2], source[2][2];
    for (int i = 0; i < 2; i++) {
        NadirPosition point = nadir_viewport_to_screen(viewport, corners[i]);
        point = (NadirPosition){CLAMP(point.x, left, right), CLAMP(point.y, 0, viewport->height)};
        screen[i][0] = (GLfloat)(2 * point.x / viewport->width - 1);
        screen[i][1] = (GLfloat)(1 - 2 * point.y / viewport->height);
        point = nadir_viewport_to_scene(viewport, point);
        source[i][0] =
            (GLfloat)((ldexp(point.x, -patch->tile->label.level) - texels.x) / texels.width);
        source[i][1] =
            (GLfloat)((ldexp(point.y, -patch->tile->label.level) - texels.y) / texels.height);
    }
    glUniform4fv(glGetUniformLocation(program, "screen_corners"), 1, screen[0]);
    glUniform4fv(glGetUniformLocation(program, "tile_corners"), 1, source[0]);
}

static ShaderVariant choose_variant(const NadirStoredTile *tile)
{
    if (tile->label.render_pass == NADIR_RENDER_PASS_CLASSES)
        return VARIANT_CLASSES;
    return tile->channel_count == 1 ? VARIANT_ONE_BAND : VARIANT_THREE_BANDS;
}

static GLuint use_program(const NadirRenderer *renderer, const NadirStoredTile *tile,
                          double opacity)
{
    GLuint program = renderer->programs[choose_variant(tile)];
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "tile"), 0);
    glUniform1i(glGetUniformLocation(program, "palette"), 1);
    glUniform3fv(glGetUniformLocation(program, "low"), 1, tile->label.paint->stretch.low);
    glUniform3fv(glGetUniformLocation(program, "high"), 1, tile->label.paint->stretch.high);
    glUniform1f(glGetUniformLocation(program, "opacity"), (GLfloat)opacity);
    return program;
}

void nadir_renderer_draw(NadirRenderer *renderer, NadirTileStore *store,
                         const NadirViewport *viewport, const NadirTileLabel *wanted,
                         double opacity, int left, int right)
{
    g_autoptr(GArray) patches = nadir_tile_store_cover(store, viewport, wanted);
    nadir_texture_feed_fill(&renderer->feed, patches);

    gboolean is_classes = wanted->render_pass == NADIR_RENDER_PASS_CLASSES;
    gboolean smooth = !is_classes && viewport->zoom < 1 && renderer->filters_floats;
    if (!renderer->is_blank)
        glEnable(GL_BLEND);
    renderer->is_blank = FALSE;
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    const NadirPaint *loaded = NULL;
    for (guint i = 0; i < patches->len; i++) {
        const NadirTilePatch *patch = &g_array_index(patches, NadirTilePatch, i);
        if (patch->tile->label.paint != loaded)
            load_palette(renderer, &patch->tile->label.paint->palette);
        loaded = patch->tile->label.paint;
        glBindTexture(GL_TEXTURE_2D_ARRAY, patch->tile->texture);
        set_sampling(GL_TEXTURE_2D_ARRAY, smooth ? GL_LINEAR : GL_NEAREST);
        GLuint program = use_program(renderer, patch->tile, opacity);
        place_patch(program, viewport, patch, left, right);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
    glDisable(GL_BLEND);
}
