#include "gpu-check/examples.h"

const char *const *nadir_example_scene_choices(const NadirModule *module)
{
    static const char *const single[] = {"landsat", "cube.img", "raw.tif", "quality.tif", NULL};
    static const char *const series[] = {
        "2001-06-30.tif 2004-06-30.tif 2002-06-30.tif 2009-06-30.tif", "forest", NULL};
    static const char *const neighbours[] = {"west.tif east.tif", NULL};
    static const char *const two_dates[] = {"2001-06-30.tif 2004-06-30.tif",
                                            "old-mask.tif new-mask.tif", NULL};
    if (!module->takes_scenes)
        return single;
    if (module->takes_series)
        return series;
    if (g_str_equal(module->name, "change"))
        return two_dates;
    return neighbours;
}

GArray *nadir_examples_list(NadirArena *arena)
{
    GArray *examples = g_array_new(FALSE, FALSE, sizeof(NadirExample));
    for (int i = 0; nadir_modules[i] != NULL; i++) {
        const NadirModule *module = nadir_modules[i];
        for (const char *const *flags = module->examples; *flags != NULL; flags++) {
            NadirExample example = {.module = module,
                                    .steps =
                                        nadir_arena_printf(arena, "%s %s", module->name, *flags),
                                    .scene_choices = nadir_example_scene_choices(module)};
            if (module->example_input != NULL)
                example.steps =
                    nadir_arena_printf(arena, "%s ! %s", module->example_input, example.steps);
            g_array_append_val(examples, example);
        }
    }
    return nadir_arena_keep(arena, examples, (GDestroyNotify)g_array_unref);
}

/* The working folder belongs to the whole process, so names are made absolute instead. */
static void locate_words(char **words, const char *folder, GFileTest kind)
{
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *path = g_build_filename(folder, *word, NULL);
        if (g_file_test(path, kind)) {
            g_free(*word);
            *word = g_steal_pointer(&path);
        }
    }
}

static gboolean parse_steps(GPtrArray *pipeline, const char *folder, const char *steps,
                            GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(steps, NULL, &words, error))
        return FALSE;
    locate_words(words, folder, G_FILE_TEST_IS_REGULAR);
    return nadir_pipeline_parse(pipeline, (const char *const *)words, error);
}

NadirPlan *nadir_example_plan(NadirArena *arena, const char *folder, const char *steps,
                              const char *scenes, GError **error)
{
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new();
    if (steps != NULL && !parse_steps(pipeline, folder, steps, error))
        return NULL;

    g_auto(GStrv) paths = g_strsplit(scenes, " ", -1);
    locate_words(paths, folder, G_FILE_TEST_EXISTS);
    GPtrArray *opened =
        nadir_pipeline_open_scenes(pipeline, (const char *const *)paths, NULL, error);
    if (opened == NULL)
        return NULL;
    nadir_arena_keep(arena, opened, (GDestroyNotify)g_ptr_array_unref);

    NadirPlan *plan = nadir_plan_new(arena, (NadirScene **)opened->pdata, (int)opened->len);
    return nadir_plan_add_steps(plan, pipeline, error) ? plan : NULL;
}
