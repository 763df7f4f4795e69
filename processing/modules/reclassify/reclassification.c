#include "modules/reclassify/reclassification.h"

#include "base/error.h"
#include "methods/classes/class-list.h"

/* What becomes of one class of the input. */
typedef struct {
    const NadirClassWord *target; /* NULL if it stays */
    NadirClass class;             /* as which it goes into the output's legend */
    gboolean has_code;            /* FALSE while a new name awaits one */
} Move;

static int count_items(const NadirStep *step, const char *name, const NadirClassItem **items)
{
    const NadirValue *value = nadir_step_get(step, name);
    if (value == NULL)
        return 0;
    const GArray *list = value->contents;
    *items = (const NadirClassItem *)list->data;
    return (int)list->len;
}

/* A map that has lost a class, as after training again, keeps the edits of its other classes. */
static gboolean check_key(NadirClassWord key, const NadirLegend *legend, GPtrArray *notes,
                          GError **error)
{
    int code;
    if (!nadir_class_word_is_code(key, &code))
        return nadir_class_word_find(key, legend, error) >= 0;
    if (nadir_legend_find(legend, code) == NULL)
        nadir_notes_add(notes, _("The map has no class %d, so that is left out."), code);
    return TRUE;
}

static gboolean find_targets(const NadirStep *step, const NadirLegend *input, Move *moves,
                             GPtrArray *notes, GError **error)
{
    const NadirClassItem *items = NULL;
    const int count = count_items(step, "codes", &items);
    for (int item = 0; item < count; item++) {
        const NadirClassWord key = items[item].key;
        if (!check_key(key, input, notes, error))
            return FALSE;
        if (*items[item].value.text == '\0')
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("--codes does not say what class “%s” becomes."), key.text);
        for (int i = 0; i < input->count; i++) {
            if (!nadir_class_word_matches(key, input, i))
                continue;
            if (moves[i].target != NULL)
                return nadir_fail(error, NADIR_ERROR_USAGE, _("--codes lists class “%s” twice."),
                                  key.text);
            moves[i].target = &items[item].value;
        }
    }
    return TRUE;
}

static void follow_target(NadirArena *arena, const NadirLegend *input, Move *move)
{
    const NadirClassWord target = *move->target;
    if (nadir_class_word_is_nodata(target)) {
        move->class.code = NADIR_CODE_NODATA;
        return;
    }
    if (nadir_class_word_is_code(target, &move->class.code))
        return;
    const int index = nadir_class_word_find(target, input, NULL);
    if (index >= 0) {
        move->class = input->classes[index];
        return;
    }
    move->class.name = nadir_arena_string(arena, target.text);
    move->has_code = FALSE;
}

static gboolean is_taken(const Move *moves, int count, int code)
{
    for (int i = 0; i < count; i++)
        if (moves[i].has_code && moves[i].class.code == code)
            return TRUE;
    return FALSE;
}

/* Classes with the same new name take the code and the colour of the first, or the next free code.
 */
static void code_new_names(Move *moves, int count)
{
    for (int first = 0; first < count; first++) {
        if (moves[first].has_code)
            continue;
        NadirClass class = moves[first].class;
        while (is_taken(moves, count, class.code))
            class.code++;
        for (int i = first; i < count; i++) {
            if (!moves[i].has_code && g_str_equal(moves[i].class.name, class.name)) {
                moves[i].class = class;
                moves[i].has_code = TRUE;
            }
        }
    }
}

static int compare_codes(const void *a, const void *b)
{
    const int first = ((const NadirClass *)a)->code;
    const int second = ((const NadirClass *)b)->code;
    return (first > second) - (first < second);
}

/* Of the classes that share a code, one that had it before gives the name and the colour. Otherwise
 * the first does. A named class comes before any without a name. */
static int rank_as_model(const Move *move, const NadirClass *before)
{
    return 2 * (move->class.name != NULL) + (move->class.code == before->code);
}

static int list_classes(const Move *moves, const NadirLegend *input, NadirClass *classes)
{
    g_autofree int *ranks = g_new(int, input->count + 1);
    int count = 0;
    for (int i = 0; i < input->count; i++) {
        const NadirClass *class = &moves[i].class;
        if (class->code == NADIR_CODE_NODATA)
            continue;
        const int rank = rank_as_model(&moves[i], &input->classes[i]);
        int place = 0;
        while (place < count && classes[place].code != class->code)
            place++;
        if (place == count || rank > ranks[place]) {
            classes[place] = *class;
            ranks[place] = rank;
        }
        count = MAX(count, place + 1);
    }
    qsort(classes, count, sizeof *classes, compare_codes);
    return count;
}

typedef gboolean (*EditFunc)(NadirArena *arena, const char *text, NadirClass *class,
                             GError **error);

static gboolean set_name(NadirArena *arena, const char *text, NadirClass *class, GError **error)
{
    class->name = *text != '\0' ? nadir_arena_string(arena, text) : NULL;
    return TRUE;
}

static gboolean set_colour(NadirArena *arena, const char *text, NadirClass *class, GError **error)
{
    class->is_background = FALSE;
    return nadir_colour_parse(text, &class->rgb, error);
}

/* `classes` are those of `merged`, as edited so far. A key may use a name of either. */
static gboolean edit_classes(NadirArena *arena, const NadirClassItem *items, int count,
                             EditFunc edit, const NadirLegend *merged, NadirClass *classes,
                             GPtrArray *notes, GError **error)
{
    const NadirLegend edited = {
        .classes = nadir_arena_copy(arena, classes, merged->count * sizeof *classes),
        .count = merged->count};
    for (int item = 0; item < count; item++) {
        const NadirClassWord key = items[item].key;
        const gboolean is_new_name = nadir_class_word_find(key, &edited, NULL) >= 0;
        const NadirLegend *legend = is_new_name ? &edited : merged;
        if (!check_key(key, legend, notes, error))
            return FALSE;
        for (int i = 0; i < legend->count; i++)
            if (nadir_class_word_matches(key, legend, i) &&
                !edit(arena, items[item].value.text, &classes[i], error))
                return FALSE;
    }
    return TRUE;
}

const NadirReclassification *nadir_reclassification_new(NadirArena *arena, const NadirStep *step,
                                                        const NadirLegend *input, GPtrArray *notes,
                                                        GError **error)
{
    Move *moves = nadir_arena_alloc(arena, Move, input->count);
    if (!find_targets(step, input, moves, notes, error))
        return NULL;
    for (int i = 0; i < input->count; i++) {
        moves[i].class = input->classes[i];
        moves[i].has_code = TRUE;
        if (moves[i].target != NULL)
            follow_target(arena, input, &moves[i]);
    }
    code_new_names(moves, input->count);

    NadirReclassification *result = nadir_arena_alloc(arena, NadirReclassification, 1);
    result->new_codes = nadir_arena_alloc(arena, int, input->count);
    for (int i = 0; i < input->count; i++)
        result->new_codes[i] = moves[i].class.code;
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, input->count);
    const int count = list_classes(moves, input, classes);
    result->legend = (NadirLegend){.classes = classes, .count = count};

    const NadirLegend merged = {
        .classes = nadir_arena_copy(arena, classes, count * sizeof *classes), .count = count};
    const NadirClassItem *names = NULL;
    const NadirClassItem *colours = NULL;
    const int name_count = count_items(step, "names", &names);
    const int colour_count = count_items(step, "colours", &colours);
    if (!edit_classes(arena, names, name_count, set_name, &merged, classes, notes, error) ||
        !edit_classes(arena, colours, colour_count, set_colour, &merged, classes, notes, error))
        return NULL;
    return result;
}
