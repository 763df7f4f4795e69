/* An owner for allocations that are freed together, so that they can point at each other freely. An
 * arena is filled by one thread; after that any thread may read it, or take and drop references. */
#pragma once

#include <glib.h>

typedef struct NadirArena NadirArena;

NadirArena *nadir_arena_new(void);
/* An arena that keeps `parent` alive. */
NadirArena *nadir_arena_new_child(NadirArena *parent);
NadirArena *nadir_arena_ref(NadirArena *arena);
void nadir_arena_unref(NadirArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirArena, nadir_arena_unref)

/* Takes ownership of `pointer`, which may be NULL, and returns it. */
void *nadir_arena_keep(NadirArena *arena, void *pointer, GDestroyNotify destroy);
/* Keeps `other` alive for as long as `arena` lives. */
void nadir_arena_depend_on(NadirArena *arena, NadirArena *other);

/* Zeroed memory. */
#define nadir_arena_alloc(arena, Type, count)                                                      \
    ((Type *)nadir_arena_keep(arena, g_new0(Type, MAX(count, 1)), g_free))
void *nadir_arena_copy(NadirArena *arena, const void *bytes, size_t size);
const char *nadir_arena_string(NadirArena *arena, const char *text);
const char *nadir_arena_printf(NadirArena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An empty array that frees the strings that are added to it. */
GPtrArray *nadir_arena_string_list(NadirArena *arena);
