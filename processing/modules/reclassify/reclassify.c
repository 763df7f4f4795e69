/* Merges, renames and recolours classes. Only a change of codes needs a kernel. */
#include "methods/classes/class-list.h"
#include "methods/classes/codes.h"
#include "modules/reclassify/reclassification.h"
#include "modules/reclassify/reclassify-maths.h"
#include "pipeline/class-report.h"
#include "raster/class-map.h"

#define PAIRS                                                                                      \
    .type = NADIR_PARAMETER_TEXT, .load = nadir_class_list_load_pairs,                             \
    .unload = nadir_class_list_free

static const NadirParameter parameters[] = {
    {"codes", N_("New classes"),
     N_("What classes become, by code or by name, such as 1=2,pine=forest,5=nodata. Others stay"),
     PAIRS},
    {"names", N_("Names"), N_("For classes of the result, such as 2=Forest,water=Lake"), PAIRS},
    {"colours", N_("Colours"), N_("For classes of the result, such as 2=#3f9b4f"), PAIRS},
    {0},
};

static gboolean has_pixels_without_data(NadirEncoding encoding, const NadirLegend *input,
                                        const int *new_codes)
{
    for (int i = 0; i < input->count; i++)
        if (new_codes[i] == NADIR_CODE_NODATA)
            return TRUE;
    return encoding.has_fill;
}

/* The value for no data stays unless a class takes it. It is then the highest code that is free. */
static NadirEncoding choose_encoding(NadirEncoding encoding, const NadirLegend *input,
                                     const NadirReclassification *reclassification)
{
    const NadirLegend *output = &reclassification->legend;
    if (!has_pixels_without_data(encoding, input, reclassification->new_codes))
        return encoding;
    if (encoding.has_fill && nadir_legend_find(output, (int)encoding.fill) == NULL)
        return encoding;
    NadirEncoding chosen = NADIR_CLASSES;
    while (chosen.fill > 0 && nadir_legend_find(output, (int)chosen.fill) != NULL)
        chosen.fill--;
    return chosen;
}

static gboolean fits_bytes(const NadirLegend *input, const int *new_codes)
{
    for (int i = 0; i < input->count; i++) {
        const int code = new_codes[i];
        const gboolean is_byte = code >= 0 && code < NADIR_NO_CLASS;
        if (!is_byte && code != NADIR_CODE_NODATA && code != input->classes[i].code)
            return FALSE;
    }
    return TRUE;
}

static void fill_table(NadirCodeTable *table, const NadirLegend *input, const int *new_codes,
                       NadirEncoding from, NadirEncoding to)
{
    for (int code = 0; code < NADIR_BYTE_CODES; code++)
        table->codes[code] = (uint8_t)code;
    for (int i = 0; i < input->count; i++) {
        const int code = input->classes[i].code;
        if (new_codes[i] == NADIR_CODE_NODATA)
            table->codes[code] = (uint8_t)to.fill;
        else
            table->codes[code] = (uint8_t)new_codes[i];
    }
    if (from.has_fill)
        table->codes[from.fill] = (uint8_t)to.fill;
}

static gboolean changes_nothing(const NadirCodeTable *table, NadirEncoding from, NadirEncoding to)
{
    for (int code = 0; code < NADIR_BYTE_CODES; code++)
        if (table->codes[code] != code)
            return FALSE;
    return from.has_fill == to.has_fill;
}

/* A file's palette may have an entry for its value for no data, which is no class. */
static const NadirLegend *legend_without_fill(NadirArena *arena, const NadirImage *map)
{
    const NadirLegend *legend = nadir_image_legend(map);
    const NadirEncoding encoding = map->signals->node->encoding;
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, legend->count);
    int count = 0;
    for (int i = 0; i < legend->count; i++)
        if (!encoding.has_fill || legend->classes[i].code != encoding.fill)
            classes[count++] = legend->classes[i];
    return nadir_legend_keep(arena, classes, count);
}

/* The result has bytes if all of its codes allow that. */
static const NadirImage *recode_wide_map(const NadirBuild *build, const NadirImage *map,
                                         const NadirLegend *input,
                                         const NadirReclassification *reclassification,
                                         GError **error)
{
    g_autofree NadirCodePair *pairs = g_new(NadirCodePair, input->count);
    NadirCodeMapping mapping = {
        .pairs = pairs, .count = input->count, .encoding = NADIR_CLASSES, .step = build->position};
    for (int i = 0; i < input->count; i++) {
        const int code = reclassification->new_codes[i];
        pairs[i] = (NadirCodePair){.from = (float)input->classes[i].code, .to = NAN};
        if (code == NADIR_CODE_NODATA)
            continue;
        if (abs(code) > NADIR_MAX_CODE) {
            g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                        _("A new code must be from %d to %d, not %d."), -NADIR_MAX_CODE,
                        NADIR_MAX_CODE, code);
            return NULL;
        }
        pairs[i].to = (float)code;
        if (nadir_code_of(pairs[i].to) == NADIR_NO_CLASS)
            mapping.encoding = NADIR_VALUES;
    }
    return nadir_class_map_recode(build->arena, map, reclassification->legend, mapping);
}

static const NadirImage *recode_bytes(const NadirBuild *build, const NadirImage *map,
                                      const NadirLegend *legend,
                                      const NadirReclassification *reclassification)
{
    static const NadirOperation operation = {.name = "reclassify"};
    const NadirEncoding from = map->signals->node->encoding;
    const NadirEncoding to = choose_encoding(from, legend, reclassification);
    NadirCodeTable table;
    fill_table(&table, legend, reclassification->new_codes, from, to);

    NadirImage *output = nadir_image_copy(build->arena, map);
    output->bands->legend = &reclassification->legend;
    if (changes_nothing(&table, from, to))
        return output;
    output->bands->grid = NULL;
    output->bands->has_nodata = to.has_fill;
    output->bands->nodata = to.has_fill ? (double)to.fill : NAN;
    *output->signals = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                           .inputs = map->signals,
                                                           .input_count = 1,
                                                           NADIR_SETTINGS(table),
                                                           .encoding = to});
    return output;
}

static const char *name_or_code(NadirArena *arena, const NadirClass *class)
{
    if (class->name != NULL && *class->name != '\0')
        return class->name;
    return nadir_arena_printf(arena, "%d", class->code);
}

/* They let reference data with the earlier classes assess the new map. */
static const char *const *list_aliases(NadirArena *arena, const NadirImage *map,
                                       const NadirLegend *input,
                                       const NadirReclassification *reclassification)
{
    GPtrArray *aliases = nadir_arena_keep(arena, g_ptr_array_new_null_terminated(1, NULL, TRUE),
                                          (GDestroyNotify)g_ptr_array_unref);
    for (const char *const *item = map->class_aliases; item != NULL && *item != NULL; item++)
        g_ptr_array_add(aliases, (gpointer)*item);
    for (int i = 0; i < input->count; i++) {
        const NadirClass *before = &input->classes[i];
        const NadirClass *after =
            nadir_legend_find(&reclassification->legend, reclassification->new_codes[i]);
        if (after == NULL)
            continue;
        const char *earlier[] = {name_or_code(arena, before),
                                 nadir_arena_printf(arena, "%d", before->code)};
        for (guint j = 0; j < G_N_ELEMENTS(earlier); j++) {
            g_ptr_array_add(aliases, (gpointer)earlier[j]);
            g_ptr_array_add(aliases, (gpointer)name_or_code(arena, after));
        }
    }
    return (const char *const *)aliases->pdata;
}

static const NadirImage *build_reclassify(NadirBuild *build, const NadirImage *input,
                                          GError **error)
{
    const gboolean is_wide = nadir_image_legend(input) != NULL && !nadir_image_is_class_map(input);
    const NadirImage *map = is_wide ? input : nadir_build_codes(build, input, error);
    if (map == NULL)
        return NULL;
    const NadirLegend *legend = legend_without_fill(build->arena, map);
    const NadirReclassification *reclassification =
        nadir_reclassification_new(build->arena, build->step, legend, build->notes, error);
    if (reclassification == NULL)
        return NULL;
    if (reclassification->legend.count == 0) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE, _("No class would be left."));
        return NULL;
    }
    const NadirImage *recoded = is_wide || !fits_bytes(legend, reclassification->new_codes)
                                    ? recode_wide_map(build, map, legend, reclassification, error)
                                    : recode_bytes(build, map, legend, reclassification);
    if (recoded == NULL)
        return NULL;
    NadirImage *output = nadir_image_copy(build->arena, recoded);
    output->class_aliases = list_aliases(build->arena, input, legend, reclassification);
    return output;
}

const NadirModule nadir_module_reclassify = {
    .name = "reclassify",
    .title = N_("Reclassify"),
    .help = N_("Merges, renames and recolours the classes of a class map."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples =
        (const char *const[]){"--codes 1=2,4=nodata --names 2=low --colours low=#3f9b4f", NULL},
    .example_input = "slice --band nir --limits 40,55,70",
    .effect = NADIR_EFFECT_CLASSIFIES,
    .takes_classes = TRUE,
    .build = build_reclassify,
    .report = nadir_report_classes,
};
