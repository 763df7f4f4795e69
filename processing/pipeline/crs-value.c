#include "pipeline/crs-value.h"

#include "source/formats/projection.h"

typedef struct {
    NadirArena *arena;
    const NadirProjection *projection;
} CrsValue;

void *nadir_crs_value_load(const char *text, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    CrsValue *crs = nadir_arena_alloc(arena, CrsValue, 1);
    if (*text != '\0')
        crs->projection = nadir_projection_from_text(arena, text);
    if (*text != '\0' && (crs->projection == NULL || crs->projection->definition == NULL)) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("“%s” is no known coordinate system. Give a code such as EPSG:32612, a PROJ "
                      "string or WKT."),
                    text);
        return NULL;
    }
    crs->arena = nadir_arena_ref(arena);
    return crs;
}

void nadir_crs_value_unload(void *contents)
{
    nadir_arena_unref(((CrsValue *)contents)->arena);
}

const NadirProjection *nadir_build_crs(const NadirBuild *build, const char *name)
{
    const NadirValue *value = nadir_step_get(build->step, name);
    return value != NULL ? ((const CrsValue *)value->contents)->projection : NULL;
}
