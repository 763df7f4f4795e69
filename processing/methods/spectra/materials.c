#include "methods/spectra/materials.h"

#include "engine/analysis.h"
#include "methods/spectra/purify.h"

const NadirChoice nadir_purify_choices[] = {{"no", N_("No")}, {"yes", N_("Yes")}, {0}};

const NadirParameter nadir_material_parameters[] = {
    {"library", N_("Spectral library"), N_("Spectra by which to name the targets"),
     NADIR_LIBRARY_PARAMETER},
    {"match", N_("Matching method"),
     N_("The whole shape of a spectrum, or its absorption features, which tell minerals apart"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "angle", .choices = nadir_matching_choices},
    {"names", N_("Names"),
     N_("Your own, for the targets at some pixels, such as 2,5=alunite|7,34=clay"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Manual edits")},
    {"add", N_("Added targets"),
     N_("Further pixels, or spectra of the library by name, such as 19,1|Calcite WS272"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Manual edits")},
    {"without", N_("Excluded targets"),
     N_("The pixels of targets that do not count, such as 74,4|3,43"), .type = NADIR_PARAMETER_TEXT,
     .section = N_("Manual edits")},
    {0},
};

/* The settings of the node that applies the user's choices. Its inputs are analyses that give one
 * added spectrum each. */
typedef struct {
    int count;
    NadirPixel pixels[]; /* of the targets that are left out */
} Omissions;

static char **list_items(NadirArena *arena, const NadirStep *step, const char *parameter)
{
    const NadirValue *value = nadir_step_get(step, parameter);
    char **items = g_strsplit(value != NULL ? value->text : "", "|", -1);
    for (char **item = items; *item != NULL; item++)
        g_strstrip(*item);
    return nadir_arena_keep(arena, items, (GDestroyNotify)g_strfreev);
}

static gboolean parse_pixel(const char *text, NadirPixel *pixel)
{
    if (!g_regex_match_simple("^\\d{1,9} *, *\\d{1,9}$", text, G_REGEX_RAW, 0))
        return FALSE;
    *pixel = (NadirPixel){(int)g_ascii_strtoll(text, NULL, 10),
                          (int)g_ascii_strtoll(strchr(text, ',') + 1, NULL, 10)};
    return TRUE;
}

static const NadirNode *take_from_library(const NadirBuild *build, const NadirMatcher *matcher,
                                          const char *name, GError **error)
{
    for (int i = 0; matcher != NULL && i < matcher->fitted.library->count; i++) {
        if (g_ascii_strcasecmp(matcher->fitted.library->spectra[i].name, name) != 0)
            continue;
        const NadirCube *cube = matcher->fitted.cube;
        const NadirSpectralRange *all = nadir_cube_whole_range(cube, build->arena);
        g_autofree float *values = g_new0(float, all->count);
        const int covered = nadir_matcher_fill(matcher, i, all, values);
        if (!nadir_fitted_check_coverage(
                &matcher->fitted, i, covered, all->count,
                _("Leave the other bands out with --exclude, or use other spectra."), error))
            return NULL;
        if (covered < all->count)
            nadir_build_note(build, _("“%s” lacks %d of the bands, which are interpolated."), name,
                             all->count - covered);
        NadirSpectra *spectrum = nadir_spectra_new(1, cube->band_count);
        *nadir_spectra_pixels(spectrum) = (NadirPixel){-1, -1};
        for (int band = 0; band < all->count; band++)
            nadir_spectra_at(spectrum, 0)[all->bands[band]] = values[band];
        return nadir_constant_analysis(build->arena, nadir_spectra_to_bytes(spectrum));
    }
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("The library has no spectrum “%s”."),
                name);
    return NULL;
}

static gboolean is_omitted(const Omissions *omissions, NadirPixel pixel)
{
    const NadirPixel *pixels = omissions->pixels;
    for (int i = 0; i < omissions->count; i++)
        if (pixels[i].x == pixel.x && pixels[i].y == pixel.y)
            return TRUE;
    return FALSE;
}

static void copy_spectrum(NadirSpectra *to, int place, const NadirSpectra *from, int index)
{
    nadir_spectra_pixels(to)[place] = nadir_spectra_pixels(from)[index];
    memcpy(nadir_spectra_at(to, place), nadir_spectra_at(from, index),
           to->band_count * sizeof(float));
}

static GBytes *choose_targets(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirSpectra *found = nadir_run_result_of(run, node->analysis);
    int count = node->input_count;
    int place = 0;
    for (int i = 0; i < found->count; i++)
        count += !is_omitted(node->settings, nadir_spectra_pixels(found)[i]);
    if (count == 0) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("Every target is left out."));
        return NULL;
    }
    g_autofree NadirSpectra *kept = nadir_spectra_new(count, found->band_count);
    kept->wanted += found->wanted - found->count;
    for (int i = 0; i < found->count; i++)
        if (!is_omitted(node->settings, nadir_spectra_pixels(found)[i]))
            copy_spectrum(kept, place++, found, i);
    for (int i = 0; i < node->input_count; i++) {
        const NadirSpectra *added = nadir_run_analyse(run, node->inputs[i].node, error);
        if (added == NULL)
            return NULL;
        copy_spectrum(kept, place++, added, 0);
    }
    return nadir_spectra_to_bytes(g_steal_pointer(&kept));
}

/* A pixel that is added is left out of those that were found, so that it counts once. */
static gboolean apply_choices(const NadirBuild *build, NadirSpectraSource *source, GError **error)
{
    static const NadirOperation operation = {.name = "chosen-targets", .analyse = choose_targets};
    char **omitted = list_items(build->arena, build->step, "without");
    char **added = list_items(build->arena, build->step, "add");
    const int added_count = (int)g_strv_length(added);
    if (*omitted == NULL && added_count == 0)
        return TRUE;
    if (added_count > 0 && source->count + added_count >= NADIR_NO_CLASS)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("There can be at most %d targets."),
                          NADIR_NO_CLASS - 1);
    g_autofree Omissions *omissions =
        g_malloc0(sizeof *omissions + (g_strv_length(omitted) + added_count) * sizeof(NadirPixel));
    NadirPixel *pixels = omissions->pixels;
    for (; *omitted != NULL; omitted++) {
        if (!parse_pixel(*omitted, &pixels[omissions->count]))
            return nadir_fail(error, NADIR_ERROR_USAGE, _("“%s” is no pixel of the form X,Y."),
                              *omitted);
        omissions->count++;
    }
    g_autofree NadirSignal *inputs = g_new0(NadirSignal, (guint)added_count);
    for (int i = 0; i < added_count; i++) {
        NadirPixel pixel;
        if (parse_pixel(added[i], &pixel)) {
            pixels[omissions->count++] = pixel;
            inputs[i].node = nadir_spectra_of_pixel(build, source->cube, pixel, error);
        } else {
            inputs[i].node = take_from_library(build, source->matcher, added[i], error);
        }
        if (inputs[i].node == NULL)
            return FALSE;
    }
    source->count += added_count;
    source->spectra =
        nadir_build_node(build, (NadirNode){.operation = &operation,
                                            .inputs = inputs,
                                            .input_count = added_count,
                                            .analysis = source->spectra,
                                            .settings = omissions,
                                            .settings_size = sizeof *omissions +
                                                             omissions->count * sizeof *pixels})
            .node;
    return TRUE;
}

const char *nadir_material_handle(NadirArena *arena, const NadirStep *step,
                                  const NadirSpectra *spectra, int index)
{
    const NadirPixel pixel = nadir_spectra_pixels(spectra)[index];
    if (pixel.x >= 0)
        return nadir_arena_printf(arena, "%d,%d", pixel.x, pixel.y);
    char **added = list_items(arena, step, "add");
    return added[(int)g_strv_length(added) - spectra->count + index];
}

static const char *find_user_name(char **names, const char *handle)
{
    for (const size_t length = strlen(handle); *names != NULL; names++)
        if (strncmp(*names, handle, length) == 0 && (*names)[length] == '=' &&
            (*names)[length + 1] != '\0')
            return *names + length + 1;
    return NULL;
}

static const char *default_name(NadirArena *arena, const NadirMatcher *matcher,
                                const NadirSpectra *named, int index, const char *handle)
{
    if (nadir_spectra_pixels(named)[index].x < 0)
        return handle;
    NadirMatch matches[NADIR_MATCHES];
    if (nadir_matcher_find(matcher, nadir_spectra_at(named, index), matches) > 0)
        return nadir_arena_printf(arena, "target %d: %s", index + 1, matches->name);
    return nadir_arena_printf(arena, "target %d", index + 1);
}

const char **nadir_material_names(NadirArena *arena, const NadirStep *step,
                                  const NadirMatcher *matcher, const NadirSpectra *named)
{
    char **user_names = list_items(arena, step, "names");
    const char **names = nadir_arena_alloc(arena, const char *, named->count + 1);
    for (int i = 0; i < named->count; i++) {
        const char *handle = nadir_material_handle(arena, step, named, i);
        const char *name = find_user_name(user_names, handle);
        if (name == NULL)
            name = default_name(arena, matcher, named, i, handle);
        if (g_strv_contains(names, name))
            name = nadir_arena_printf(arena, "%s (%d)", name, i + 1);
        names[i] = name;
    }
    return names;
}

gboolean nadir_build_materials(const NadirBuild *build, const NadirImage *input,
                               NadirSearchMethod method, NadirSpectraSource *source, GError **error)
{
    const NadirCube *cube = nadir_cube_new(build, input, NADIR_CUBE_REFLECTANCE, NULL, error);
    if (cube == NULL)
        return FALSE;
    nadir_build_search(build, cube, method, source);
    if (nadir_step_get(build->step, "library") != NULL) {
        source->matcher = nadir_matcher_new(build, cube, nadir_build_choice(build, "match"), error);
        if (source->matcher == NULL)
            return FALSE;
    }
    const void *named;
    if (!apply_choices(build, source, error) ||
        !nadir_build_analysis_result(build, source->spectra, &named, error))
        return FALSE;
    source->named = source->spectra;
    if (nadir_build_choice(build, "purify"))
        source->spectra = nadir_build_purified(build, cube, source->named);
    if (named != NULL) {
        source->count = ((const NadirSpectra *)named)->count;
        source->names = nadir_material_names(build->arena, build->step, source->matcher, named);
        return TRUE;
    }
    source->names = nadir_arena_alloc(build->arena, const char *, source->count);
    for (int i = 0; i < source->count; i++)
        source->names[i] = nadir_arena_printf(build->arena, "target %d", i + 1);
    return TRUE;
}
