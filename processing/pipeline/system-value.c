#include "pipeline/system-value.h"

#include "source/formats/projection.h"

typedef struct {
    NadirArena *arena;
    const NadirProjection *projection;
} System;

void *nadir_system_value_load(const char *text, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    System *system = nadir_arena_alloc(arena, System, 1);
    system->projection = *text != '\0' ? nadir_projection_from_text(arena, text) : NULL;
    if (*text != '\0' && (system->projection == NULL || system->projection->definition == NULL)) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("“%s” is no known coordinate system. Give a code such as EPSG:32612, a PROJ "
                      "string or WKT."),
                    text);
        return NULL;
    }
    system->arena = nadir_arena_ref(arena);
    return system;
}

void nadir_system_value_unload(void *contents)
{
    nadir_arena_unref(((System *)contents)->arena);
}

const NadirProjection *nadir_build_system(const NadirBuild *build, const char *name)
{
    const NadirValue *value = nadir_step_get(build->step, name);
    return value != NULL ? ((const System *)value->contents)->projection : NULL;
}
