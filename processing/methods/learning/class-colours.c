#include "methods/learning/class-colours.h"

#include "display/colour-map.h"

enum {
    SHADES = 3
};

/* The beginnings of words, in all languages at once, so that a map does not depend on the locale.
 * The first that fits counts. */
static const struct {
    const char *words;
    guint32 shades[SHADES];
} covers[] = {
    {"wetland|marsh|swamp|mangr|humedal|mangl|болот", {0x4cc3c7, 0x2f8f8a, 0x9adfd8}},
    {"water|lake|river|seas?\\b|ocean|agua|lago|río|mar\\b|вод|оз[её]р|рек[аи]\\b|мор[ея]",
     {0x3b7dd8, 0x27497f, 0x8fbdf0}},
    {"snow|ice\\b|glaci|nieve|hielo|снег|л[её]д", {0xeef6ff, 0xb9e2f2, 0xd9d0f0}},
    {"urban|built|develop|city|town|village|settle|road|ciudad|pueblo|город|застро|дорог",
     {0xd9503f, 0xe67fb4, 0x8f2a22}},
    {"crop|farm|field|agri|arable|cultiv|пол[ея]\\b|пашн", {0xe8b93c, 0xe8873a, 0xf3e08a}},
    {"grass|past[ou]|meadow|herb|shrub|prad|matorral|луг|трав|куст",
     {0xa9cf5a, 0x8a9a3c, 0xd0e6a0}},
    {"forest|tree|wood|conifer|deciduous|veget|bosque|лес|растит", {0x3f9b4f, 0x1f5f34, 0x74c48a}},
    {"soil|bare|barren|sand|rock|sediment|desert|suelo|arena|roca|почв|грунт|пес[ок]",
     {0xc4904f, 0x8c6a4a, 0xd8d2b0}},
    {"shadow|sombra|тен[ьи]", {0x27204d, 0x4a4560, 0x15151f}},
    {"cloud|nube|облак", {0xdcdcdc, 0xb4b4b4, 0x909090}},
};

/* Gives the class that colour, unless a class of another name has it. */
static gboolean claim_colour(NadirClass *classes, int count, NadirClass *class, guint32 rgb)
{
    for (int i = 0; i < count; i++)
        if (classes[i].rgb == rgb && !g_str_equal(classes[i].name, class->name))
            return FALSE;
    class->rgb = rgb;
    return TRUE;
}

static void colour_cover(NadirClass *classes, int count, int cover)
{
    /* The look-behind skips matches inside a word, and after a negation, as in "non-forest". */
    g_autofree char *pattern =
        g_strdup_printf("(?<!\\pL|\\bno.|\\bno[nt].|\\bне.)(?:%s)", covers[cover].words);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    for (NadirClass *class = classes; class < classes + count; class ++) {
        if (class->rgb != NADIR_UNCOLOURED || !g_utf8_validate(class->name, -1, NULL) ||
            !g_regex_match(regex, class->name, 0, NULL))
            continue;
        for (int shade = 0; shade < SHADES && class->rgb == NADIR_UNCOLOURED; shade++)
            claim_colour(classes, count, class, covers[cover].shades[shade]);
    }
}

/* Takes the colour of an earlier class of the same name, or else that of the code plus `shift`. */
static void colour_by_code(NadirClass *classes, int count, NadirClass *class, int shift)
{
    for (const NadirClass *other = classes; other < class; other++)
        if (g_str_equal(other->name, class->name))
            class->rgb = other->rgb;
    if (class->rgb != NADIR_UNCOLOURED ||
        claim_colour(classes, count, class, nadir_colour_of_class(class->code + shift)))
        return;
    if (shift == count)
        class->rgb = nadir_colour_of_class(class->code);
}

void nadir_colour_classes(NadirClass *classes, int count)
{
    for (int cover = 0; cover < (int)G_N_ELEMENTS(covers); cover++)
        colour_cover(classes, count, cover);
    /* Each has the first claim to the colour of its own code. */
    for (int shift = 0; shift <= count; shift++)
        for (int i = 0; i < count; i++)
            if (classes[i].rgb == NADIR_UNCOLOURED)
                colour_by_code(classes, count, &classes[i], shift);
}

NadirClass *nadir_colour_clusters(NadirArena *arena, char **names, int count)
{
    const int named = names != NULL ? (int)g_strv_length(names) : 0;
    NadirClass *clusters = nadir_arena_alloc(arena, NadirClass, count);
    for (int i = 0; i < count; i++) {
        gboolean has_name = i < named && *names[i] != '\0';
        const char *name = has_name ? names[i] : nadir_arena_printf(arena, "cluster %d", i + 1);
        clusters[i] = (NadirClass){.code = i + 1, .name = name, .rgb = NADIR_UNCOLOURED};
    }
    nadir_colour_classes(clusters, count);
    return clusters;
}
