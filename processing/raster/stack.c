#include "raster/stack.h"

#include "base/date-in-name.h"

/* What tells a band of a stack from the others. */
typedef struct {
    double days;
    const char *date;
    const char *variable; /* what it measures; "" if names do not tell */
    NadirRole role;
    int scene;
} Label;

static const char dates_and_serials[] =
    "(?<!\\d)(19|20)\\d\\d[-_.]?\\d\\d[-_.]?\\d\\d"
    "([T _]\\d\\d[-:_]?\\d\\d([-:_]?\\d\\d(\\.\\d+)?)?Z?)?(?!\\d)[-_. ]*|\\d{5,}[-_. ]*";

const char *nadir_band_date(NadirArena *arena, const NadirBand *band)
{
    if (band->acquisition != NULL && band->acquisition->date != NULL)
        return band->acquisition->date;
    return nadir_date_in_name(arena, band->name);
}

/* Takes as each band's variable its name without what matches `pattern`. */
static void name_variables(NadirArena *arena, const NadirImage *stack, const char *pattern,
                           Label *labels)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (int i = 0; i < stack->band_count; i++) {
        const NadirBand *band = &stack->bands[i];
        if (band->acquisition != NULL && band->alias != NULL) {
            labels[i].variable = band->alias;
            continue;
        }
        char *rest = g_regex_replace_literal(regex, band->name, -1, 0, "", 0, NULL);
        for (size_t end = strlen(rest); end > 0 && strchr("-_. ", rest[end - 1]) != NULL; end--)
            rest[end - 1] = '\0';
        labels[i].variable = nadir_arena_keep(arena, rest, g_free);
    }
}

static gboolean recurs(const Label *labels, int count, const Label *label)
{
    for (const Label *other = labels; other < labels + count; other++)
        if (other->days != label->days && g_str_equal(other->variable, label->variable))
            return TRUE;
    return FALSE;
}

/* Names tell variables apart if one date has two that other dates have too. */
static gboolean has_variables(const Label *labels, int count)
{
    for (const Label *label = labels; label < labels + count; label++)
        for (const Label *other = labels; other < label; other++)
            if (other->days == label->days && !g_str_equal(other->variable, label->variable) &&
                recurs(labels, count, label) && recurs(labels, count, other))
                return TRUE;
    return FALSE;
}

static void find_variables(NadirArena *arena, const NadirImage *stack, Label *labels)
{
    static const char *const patterns[] = {dates_and_serials, "_\\d+$"};
    for (guint i = 0; i < G_N_ELEMENTS(patterns); i++) {
        name_variables(arena, stack, patterns[i], labels);
        if (has_variables(labels, stack->band_count))
            return;
    }
    for (int i = 0; i < stack->band_count; i++)
        labels[i].variable = "";
}

/* The second band of a date that measures the same begins that date's second scene, and so on. */
static int assign_scenes(Label *labels, int count)
{
    g_autofree int *repeats = g_new0(int, count);
    int scene_count = 0;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++)
            repeats[i] += labels[j].days == labels[i].days && labels[j].role == labels[i].role &&
                          g_str_equal(labels[j].variable, labels[i].variable);
        int peer = 0;
        while (labels[peer].days != labels[i].days || repeats[peer] != repeats[i])
            peer++;
        labels[i].scene = peer < i ? labels[peer].scene : scene_count++;
    }
    return scene_count;
}

static const char *name_band(const Label *labels, int count, const Label *label)
{
    int with_role = 0;
    for (const Label *other = labels; other < labels + count; other++)
        with_role += other->scene == label->scene && other->role == label->role;
    if (label->role != NADIR_ROLE_NONE && with_role == 1)
        return nadir_role_name(label->role);
    return *label->variable != '\0' ? label->variable : "value";
}

static NadirStackScene gather_scene(NadirArena *arena, const NadirImage *stack, const Label *labels,
                                    int index)
{
    int band_count = 0;
    for (int i = 0; i < stack->band_count; i++)
        band_count += labels[i].scene == index;
    NadirStackScene scene = {.image = nadir_image_new(arena, stack, band_count)};
    int next = 0;
    for (int i = 0; i < stack->band_count; i++) {
        if (labels[i].scene != index)
            continue;
        if (next == 0) {
            scene.name = stack->bands[i].name;
            scene.image->acquisition = *nadir_image_acquisition(stack, i);
            scene.image->acquisition.date = labels[i].date;
        }
        NadirBand *band = &scene.image->bands[next];
        *band = stack->bands[i];
        band->name = name_band(labels, stack->band_count, &labels[i]);
        band->acquisition = NULL;
        if (band->alias == NULL && *labels[i].variable != '\0')
            band->alias = labels[i].variable;
        if (band->role == NADIR_ROLE_NONE)
            band->role = nadir_role_from_name(band->name);
        scene.image->signals[next] = stack->signals[i];
        next++;
    }
    return scene;
}

const NadirStackScene *nadir_stack_split(NadirArena *arena, const NadirImage *stack, int *count)
{
    g_autofree Label *labels = g_new0(Label, stack->band_count);
    gboolean has_own_dates = FALSE;
    for (int i = 0; i < stack->band_count; i++)
        has_own_dates |= stack->bands[i].acquisition != NULL;
    gboolean has_several_dates = FALSE;
    for (int i = 0; i < stack->band_count; i++) {
        const NadirBand *band = &stack->bands[i];
        /* Of stacked files, only those that differ from the first have their own acquisition. */
        const char *date = nadir_band_date(arena, band);
        if (date == NULL && has_own_dates)
            date = stack->acquisition.date;
        labels[i] = (Label){.days = nadir_date_to_days(date), .date = date, .role = band->role};
        if (isnan(labels[i].days))
            return NULL;
        has_several_dates |= labels[i].days != labels[0].days;
    }
    if (!has_several_dates)
        return NULL;
    find_variables(arena, stack, labels);
    *count = assign_scenes(labels, stack->band_count);
    NadirStackScene *scenes = nadir_arena_alloc(arena, NadirStackScene, *count);
    for (int i = 0; i < *count; i++)
        scenes[i] = gather_scene(arena, stack, labels, i);
    return scenes;
}
