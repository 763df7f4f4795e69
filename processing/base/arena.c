#include "base/arena.h"

typedef struct {
    void *pointer;
    GDestroyNotify destroy;
} Resource;

struct NadirArena {
    GArray *resources;
};

NadirArena *nadir_arena_new(void)
{
    NadirArena *arena = g_atomic_rc_box_new(NadirArena);
    arena->resources = g_array_new(FALSE, FALSE, sizeof(Resource));
    return arena;
}

NadirArena *nadir_arena_new_child(NadirArena *parent)
{
    NadirArena *arena = nadir_arena_new();
    nadir_arena_depend_on(arena, parent);
    return arena;
}

NadirArena *nadir_arena_ref(NadirArena *arena)
{
    return g_atomic_rc_box_acquire(arena);
}

static void clear(gpointer data)
{
    NadirArena *arena = data;
    for (guint i = arena->resources->len; i-- > 0;) {
        const Resource *resource = &g_array_index(arena->resources, Resource, i);
        resource->destroy(resource->pointer);
    }
    g_array_unref(arena->resources);
}

void nadir_arena_unref(NadirArena *arena)
{
    g_atomic_rc_box_release_full(arena, clear);
}

void *nadir_arena_keep(NadirArena *arena, void *pointer, GDestroyNotify destroy)
{
    if (pointer != NULL)
        g_array_append_vals(arena->resources, &(Resource){.pointer = pointer, .destroy = destroy},
                            1);
    return pointer;
}

void nadir_arena_depend_on(NadirArena *arena, NadirArena *other)
{
    nadir_arena_keep(arena, nadir_arena_ref(other), (GDestroyNotify)nadir_arena_unref);
}

void *nadir_arena_copy(NadirArena *arena, const void *bytes, size_t size)
{
    return nadir_arena_keep(arena, g_memdup2(bytes, size), g_free);
}

const char *nadir_arena_string(NadirArena *arena, const char *text)
{
    return nadir_arena_keep(arena, g_strdup(text), g_free);
}

const char *nadir_arena_printf(NadirArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return nadir_arena_keep(arena, text, g_free);
}

GPtrArray *nadir_arena_string_list(NadirArena *arena)
{
    return nadir_arena_keep(arena, g_ptr_array_new_with_free_func(g_free),
                            (GDestroyNotify)g_ptr_array_unref);
}
