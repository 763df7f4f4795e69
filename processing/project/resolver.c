#include "project/resolver.h"

#include "base/error.h"
#include "pipeline/plan.h"

enum {
    MAX_DEPTH = 16, /* of layers that are made from each other */
    LEVEL_COUNT = 32,
};

typedef struct {
    const NadirLayer *layer;
    const NadirPlan *levels[LEVEL_COUNT];
} PlannedLayer;

/* What the resolvers of a layer and of the layers that it is made from have in common. */
typedef struct {
    NadirArena *arena;
    const NadirProject *project;
    GPtrArray *planned;
    GPtrArray *chain; /* the names of the layers being planned, outermost first */
    gboolean was_used;
} SharedState;

typedef struct {
    NadirNames names;
    SharedState *shared;
} Resolver;

static NadirNames *new_names(SharedState *shared, const char *own);

static gboolean has_layer(NadirNames *names, const char *name)
{
    return nadir_project_find_layer(((Resolver *)names)->shared->project, name, NULL) != NULL;
}

static gboolean check_recursion(const GPtrArray *chain, const char *name, GError **error)
{
    guint first;
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)chain, name, g_str_equal, &first)) {
        if (chain->len <= MAX_DEPTH)
            return TRUE;
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("At most %d layers can be made from each other in a row."), MAX_DEPTH);
    }
    g_autoptr(GString) cycle = g_string_new(NULL);
    for (guint i = first; i < chain->len; i++)
        g_string_append_printf(cycle, "%s → ", (const char *)chain->pdata[i]);
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The layers refer to each other in a circle: %s%s."), cycle->str, name);
}

static const NadirPlan *plan_layer(SharedState *shared, const NadirLayer *layer, NadirRun *run,
                                   GError **error)
{
    if (!check_recursion(shared->chain, layer->name, error))
        return NULL;
    g_ptr_array_add(shared->chain, layer->name);
    NadirPlan *plan =
        nadir_plan_begin(shared->arena, layer->scenes, new_names(shared, layer->name), run, error);
    if (plan != NULL)
        plan->skips_step_timing = TRUE;
    gboolean done = plan != NULL && nadir_plan_add_steps(plan, layer->steps, error);
    g_ptr_array_set_size(shared->chain, (int)shared->chain->len - 1);
    if (done)
        return plan;
    g_prefix_error(error, _("Layer “%s”: "), layer->name);
    return NULL;
}

static PlannedLayer *find_planned(SharedState *shared, const NadirLayer *layer, NadirRun *run,
                                  GError **error)
{
    for (guint i = 0; i < shared->planned->len; i++)
        if (((PlannedLayer *)shared->planned->pdata[i])->layer == layer)
            return shared->planned->pdata[i];
    PlannedLayer planned = {.layer = layer, .levels = {plan_layer(shared, layer, run, error)}};
    if (planned.levels[0] == NULL)
        return NULL;
    PlannedLayer *kept = nadir_arena_copy(shared->arena, &planned, sizeof planned);
    g_ptr_array_add(shared->planned, kept);
    return kept;
}

static const NadirImage *find_layer(NadirNames *names, const char *name, int level, NadirRun *run,
                                    GError **error)
{
    SharedState *shared = ((Resolver *)names)->shared;
    shared->was_used = TRUE;
    if (shared->project->layers->len == 1 && !has_layer(names, name)) {
        nadir_names_fail(name, error);
        return NULL;
    }
    const NadirLayer *layer = nadir_project_find_layer(shared->project, name, error);
    if (layer == NULL)
        return NULL;
    PlannedLayer *planned = find_planned(shared, layer, run, error);
    if (planned == NULL)
        return NULL;
    if (planned->levels[level] == NULL)
        planned->levels[level] = nadir_plan_new_preview(planned->levels[0], level, error);
    return planned->levels[level] != NULL ? planned->levels[level]->output : NULL;
}

static NadirFeatures *find_features(NadirNames *names, const char *name, GError **error)
{
    SharedState *shared = ((Resolver *)names)->shared;
    shared->was_used = TRUE;
    const NadirFeatureSet *set = nadir_project_find_set(shared->project, name, error);
    return set != NULL ? set->features : NULL;
}

static NadirNames *new_names(SharedState *shared, const char *own)
{
    Resolver resolver = {.names = {.layer_name = own,
                                   .analysis_results = shared->project->analysis_results,
                                   .has_layer = has_layer,
                                   .find_layer = find_layer,
                                   .find_features = find_features},
                         .shared = shared};
    return nadir_arena_copy(shared->arena, &resolver, sizeof resolver);
}

NadirNames *nadir_resolver_new(NadirArena *arena, NadirProject *project, const char *own)
{
    SharedState shared = {
        .arena = arena,
        .project = nadir_arena_keep(arena, nadir_project_ref(project),
                                    (GDestroyNotify)nadir_project_unref),
        .planned = nadir_arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .chain = nadir_arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref)};
    own = nadir_arena_string(arena, own);
    if (own != NULL)
        g_ptr_array_add(shared.chain, (gpointer)own);
    return new_names(nadir_arena_copy(arena, &shared, sizeof shared), own);
}

gboolean nadir_resolver_was_used(const NadirNames *names)
{
    return ((const Resolver *)names)->shared->was_used;
}

void nadir_resolver_add_notes(const NadirNames *names, GPtrArray *notes)
{
    const GPtrArray *all = ((const Resolver *)names)->shared->planned;
    for (guint i = 0; i < all->len; i++) {
        const PlannedLayer *planned = all->pdata[i];
        const GPtrArray *lists[] = {nadir_layer_scene(planned->layer)->notes,
                                    planned->levels[0]->notes};
        for (guint list = 0; list < G_N_ELEMENTS(lists); list++)
            for (guint j = 0; j < lists[list]->len; j++)
                nadir_notes_add(notes, "%s: %s", planned->layer->name,
                                (const char *)lists[list]->pdata[j]);
    }
}

gboolean nadir_resolver_has_planned(const NadirNames *names, const NadirLayer *layer)
{
    const GPtrArray *all = ((const Resolver *)names)->shared->planned;
    for (guint i = 0; i < all->len; i++)
        if (((const PlannedLayer *)all->pdata[i])->layer == layer)
            return TRUE;
    return FALSE;
}
