/* The CUDA back end apart from the modules: falling back, pictures, and OpenGL interop. It is built
 * for the host executor and for a card. */
#include "engine/sweep.h"
#include "open.h"
#include "raster/operations/picture.h"
#include "simulate/landscape.h"

#ifdef NADIR_HAS_WINDOW
#include <epoxy/egl.h>
#endif

enum {
    WIDTH = 301,
    HEIGHT = 77,
    MEMORY = 64 << 20
};

static const NadirDevice *open_or_skip(void)
{
    const char *reason;
    const NadirDevice *device = nadir_cuda_open(&reason);
    if (device == NULL)
        g_test_skip(reason);
    return device;
}

static NadirEngine *start_engine(const NadirDevice *device)
{
    NadirEngine *engine = nadir_engine_new(&(NadirEngineOptions){.memory = MEMORY});
    if (device != NULL)
        nadir_engine_use_device(engine, device);
    return engine;
}

/* Three simulated bands under the true classes. */
static GBytes *paint(NadirEngine *engine)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirImage *bands =
        nadir_image_copy(arena, nadir_landscape_new(arena, WIDTH, HEIGHT, 1, FALSE));
    int last = bands->band_count - 1;
    const NadirImage *classes =
        nadir_image_new_single(arena, bands, bands->bands[last], bands->signals[last]);
    bands->band_count = 3;

    g_autoptr(GError) error = NULL;
    g_auto(NadirRun) run = {.engine = engine};
    NadirPaint colours = {.stretch = {.low = {20, 10, 5}, .high = {120, 80, 90}}};
    for (int i = 0; i < NADIR_PALETTE_SIZE; i++)
        memcpy(colours.palette.rgba[i], (uint8_t[]){i, 255 - i, 7 * i, 255}, 4);
    const NadirImage *picture =
        nadir_picture_new(arena, bands, &colours, classes, &colours.palette, 0.5);
    float *values =
        nadir_read_values(&run, picture->signals, 3, nadir_grid_bounds(&picture->grid), &error);
    g_assert_no_error(error);
    return g_bytes_new_take(values, sizeof *values * 3 * WIDTH * HEIGHT);
}

static void check_against_cpu(NadirEngine *engine)
{
    g_autoptr(NadirEngine) cpu = start_engine(NULL);
    g_autoptr(GBytes) expected = paint(cpu);
    g_autoptr(GBytes) found = paint(engine);
    g_assert_true(g_bytes_equal(expected, found));
}

static void test_picture(void)
{
    const NadirDevice *device = open_or_skip();
    if (device == NULL)
        return;
    g_autoptr(NadirEngine) engine = start_engine(device);
    check_against_cpu(engine);
    g_assert_cmpstr(nadir_engine_backend_name(engine), ==, "cuda");
}

/* As when another program fills the card after Nadir has started. */
static void test_memory_taken(void)
{
    const NadirDevice *device = open_or_skip();
    if (device == NULL)
        return;
    g_autoptr(NadirEngine) engine = start_engine(device);
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(device->release);
    for (size_t size = device->free_memory; size >= 1024;) {
        void *memory = device->allocate(size);
        if (memory != NULL)
            g_ptr_array_add(taken, memory);
        else
            size /= 2;
    }

    check_against_cpu(engine);
    g_assert_nonnull(strstr(nadir_engine_device_failure(engine), "Out of memory"));
}

#ifdef NADIR_HAS_WINDOW
/* Tries a context on each of the machine's EGL devices, which need no display. */
static NadirSharedBuffer *share_new_buffer(const NadirDevice *device, GLsizeiptr size)
{
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    eglQueryDevicesEXT(G_N_ELEMENTS(devices), devices, &count);
    for (int i = 0; i < count; i++) {
        EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
            continue;
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
        if (context == EGL_NO_CONTEXT || !eglMakeCurrent(display, NULL, NULL, context))
            continue;
        GLuint buffer;
        glGenBuffers(1, &buffer);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
        glBufferData(GL_PIXEL_UNPACK_BUFFER, size, NULL, GL_STREAM_DRAW);
        NadirSharedBuffer *shared = device->share(buffer);
        if (shared != NULL)
            return shared;
    }
    return NULL;
}

static void test_interop(void)
{
    const NadirDevice *device = open_or_skip();
    if (device == NULL)
        return;
    g_autoptr(NadirEngine) engine = start_engine(device);
    g_autoptr(GBytes) picture = paint(engine);
    size_t size;
    const void *pixels = g_bytes_get_data(picture, &size);
    NadirSharedBuffer *shared = share_new_buffer(device, (GLsizeiptr)size);
    g_assert_nonnull(shared);

    void *mapped = device->map(shared);
    g_assert_nonnull(mapped);
    device->copy(mapped, size, pixels, size, size, 1);
    device->unmap(shared);
    g_assert_null(device->finish());

    g_autofree void *drawn = g_malloc(size);
    glGetBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, (GLsizeiptr)size, drawn);
    g_assert_cmpmem(drawn, size, pixels, size);
    device->unshare(shared);
}
#endif

int main(int argc, char **argv)
{
    g_setenv("NADIR_HOST_MEMORY", "20000000", TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/device/picture", test_picture);
    g_test_add_func("/device/memory-taken", test_memory_taken);
#ifdef NADIR_HAS_WINDOW
    g_test_add_func("/device/interop", test_interop);
#endif
    return g_test_run();
}
