#include "cli/figure-flags.h"

#include "base/number.h"

void nadir_figure_flags_clear(NadirFigureFlags *flags)
{
    g_free(flags->page);
    g_free(flags->width);
    g_free(flags->height);
    g_free(flags->dpi);
    g_free(flags->title);
    g_free(flags->credit);
    g_free(flags->legend_title);
    g_strfreev(flags->legend_entries);
    g_free(flags->extent);
    g_free(flags->graticule);
    g_free(flags->coordinates);
    g_free(flags->columns);
    g_free(flags->colour_by);
    g_free(flags->band);
    g_free(flags->breaks);
    g_free(flags->classes);
    g_free(flags->colours);
}

static gboolean parse_choice(const char *option, const char *text, const char *const *words,
                             int *index, GError **error)
{
    g_autofree char *joined = g_strjoinv("|", (char **)words);
    return nadir_parse_word(option, text, joined, index, error);
}

static gboolean parse_length(const char *option, const char *text, double *length_mm,
                             GError **error)
{
    if (text == NULL)
        return TRUE;
    *length_mm = nadir_number_parse(text);
    if (*length_mm >= NADIR_MIN_PAGE_MM && *length_mm <= NADIR_MAX_PAGE_MM)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s must be a number from %d to %d."), option,
                      NADIR_MIN_PAGE_MM, NADIR_MAX_PAGE_MM);
}

static gboolean parse_paper(const char *text, NadirFigureOptions *options, GError **error)
{
    if (text == NULL)
        return TRUE;
    g_autoptr(GString) words = g_string_new(nadir_papers->word);
    for (const NadirPaper *paper = nadir_papers + 1; paper->word != NULL; paper++)
        g_string_append_printf(words, "|%s", paper->word);
    g_autofree char *lower = g_ascii_strdown(text, -1);
    int index = 0;
    if (!nadir_parse_word("page", lower, words->str, &index, error))
        return FALSE;
    options->width_mm = nadir_papers[index].width_mm;
    options->height_mm = nadir_papers[index].height_mm;
    return TRUE;
}

static gboolean apply_page(const NadirFigureFlags *flags, NadirFigureOptions *options,
                           GError **error)
{
    if (!parse_paper(flags->page, options, error))
        return FALSE;
    if (g_strcmp0(flags->height, "auto") == 0)
        options->height_mm = 0;
    else if (!parse_length("height-mm", flags->height, &options->height_mm, error))
        return FALSE;
    return parse_length("width-mm", flags->width, &options->width_mm, error) &&
           nadir_parse_integer("dpi", flags->dpi, NADIR_MIN_DPI, NADIR_MAX_DPI, &options->dpi,
                               error);
}

/* The name of an entry ends at the first “=” that does not follow a backslash. Gives NULL without
 * one. */
static char *split_entry(const char *pair, const char **text)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = pair; *at != '\0'; at++) {
        if (*at == '=') {
            *text = at + 1;
            return g_strdup(name->str);
        }
        if (g_str_has_prefix(at, "\\="))
            at++;
        g_string_append_c(name, *at);
    }
    return NULL;
}

static gboolean apply_texts(const NadirFigureFlags *flags, NadirFigureOptions *options,
                            GError **error)
{
    if (flags->title != NULL)
        nadir_figure_set_text(&options->title, flags->title);
    if (flags->credit != NULL)
        nadir_figure_set_text(&options->credit, flags->credit);
    if (flags->legend_title != NULL)
        nadir_figure_set_text(&options->legend_title, flags->legend_title);
    for (char **pair = flags->legend_entries; pair != NULL && *pair != NULL; pair++) {
        const char *text = NULL;
        g_autofree char *name = split_entry(*pair, &text);
        if (name == NULL)
            return nadir_fail(error, NADIR_ERROR_USAGE,
                              _("--legend-entry must be NAME=TEXT, not “%s”."), *pair);
        nadir_figure_set_legend_text(options, name, text);
    }
    return TRUE;
}

static gboolean parse_extent(const char *text, NadirFigureOptions *options, GError **error)
{
    for (NadirExtentKind kind = 0; kind < NADIR_EXTENT_BOX; kind++) {
        if (g_str_equal(text, nadir_extent_words[kind])) {
            options->extent = kind;
            return TRUE;
        }
    }
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    double edges[4] = {0};
    for (guint i = 0; g_strv_length(parts) == G_N_ELEMENTS(edges) && parts[i] != NULL; i++)
        edges[i] = nadir_number_parse(parts[i]);
    if (!(edges[0] < edges[2] && edges[1] < edges[3]))
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--extent must be auto, scene, features or XMIN,YMIN,XMAX,YMAX in the "
                            "layer's coordinates, not “%s”."),
                          text);
    options->extent = NADIR_EXTENT_BOX;
    options->box = (NadirBox){.low = {edges[0], edges[1]}, .high = {edges[2], edges[3]}};
    nadir_figure_set_text(&options->box_crs, NULL);
    return TRUE;
}

static gboolean apply_extent(const NadirFigureFlags *flags, NadirFigureOptions *options,
                             GError **error)
{
    const NadirRect window = flags->window;
    if (nadir_rect_is_empty(window))
        return flags->extent == NULL || parse_extent(flags->extent, options, error);
    if (flags->extent != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Give either --extent or --window."));
    options->extent = NADIR_EXTENT_WINDOW;
    options->box = (NadirBox){.low = {window.x, window.y},
                              .high = {nadir_rect_right(window), nadir_rect_bottom(window)}};
    return TRUE;
}

gboolean nadir_figure_flags_apply(const NadirFigureFlags *flags, NadirFigureOptions *options,
                                  GError **error)
{
    int graticule = (int)options->graticule;
    int coordinates = (int)options->coordinates;
    if (!parse_choice("graticule", flags->graticule, nadir_graticule_words, &graticule, error) ||
        !parse_choice("coordinates", flags->coordinates, nadir_coordinates_words, &coordinates,
                      error))
        return FALSE;
    options->graticule = graticule;
    options->coordinates = coordinates;
    options->hides_legend |= flags->hides_legend;
    options->hides_features |= flags->hides_features;
    options->keeps_colours |= flags->keeps_colours;
    return apply_page(flags, options, error) && apply_texts(flags, options, error) &&
           apply_extent(flags, options, error) &&
           nadir_parse_integer("columns", flags->columns, 1, NADIR_MAX_MAPS, &options->columns,
                               error);
}

gboolean nadir_figure_flags_choose_panels(const NadirFigureFlags *flags, NadirProject *project,
                                          GError **error)
{
    if (flags->layers == NULL)
        return TRUE;
    if (g_strv_length(flags->layers) > NADIR_MAX_MAPS)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("A figure has at most %d maps."),
                          NADIR_MAX_MAPS);
    NadirFigureOptions *options = &project->figures[NADIR_FIGURE_MAP];
    options->has_panels = TRUE;
    options->panel_count = (int)g_strv_length(flags->layers);
    for (int i = 0; i < options->panel_count; i++) {
        const NadirLayer *layer = nadir_project_find_layer(project, flags->layers[i], error);
        if (layer == NULL)
            return FALSE;
        options->panels[i] = layer->id;
    }
    return TRUE;
}

static gboolean apply_classes(const NadirFigureFlags *flags, NadirChoroplethStyle *style,
                              GError **error)
{
    int breaks = (int)style->breaks;
    int map = (int)style->map;
    if (!parse_choice("breaks", flags->breaks, nadir_breaks_words, &breaks, error) ||
        !parse_choice("colours", flags->colours, nadir_colour_map_words, &map, error))
        return FALSE;
    style->breaks = breaks;
    style->map = map;
    return nadir_parse_integer("classes", flags->classes, NADIR_MIN_CHOROPLETH_CLASSES,
                               NADIR_MAX_CHOROPLETH_CLASSES, &style->class_count, error);
}

gboolean nadir_figure_flags_colour(const NadirFigureFlags *flags, NadirProject *project,
                                   GError **error)
{
    NadirFeatureSet *set = nadir_project_set(project, project->measured);
    if (flags->colour_by != NULL && set == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--colour-by needs features. Give them as --with NAME=FILE."));
    if (flags->colour_by == NULL && (flags->band != NULL || flags->is_by_date))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--band and --by-date need --colour-by."));
    if (flags->colour_by != NULL) {
        const gboolean is_field =
            nadir_features_find_field(set->features, flags->colour_by, NULL) >= 0;
        const NadirAttributeQuery query = {.layer = is_field ? 0 : project->selected,
                                           .band = flags->band,
                                           .is_by_date = flags->is_by_date};
        nadir_choropleth_style_set_column(&set->choropleth, flags->colour_by, &query);
        set->is_visible = TRUE;
    }
    if (set != NULL && set->choropleth.column != NULL)
        return apply_classes(flags, &set->choropleth, error);
    if (flags->breaks != NULL || flags->classes != NULL || flags->colours != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--breaks, --classes and --colours need --colour-by."));
    return TRUE;
}

const char *const *nadir_figure_flags_list_entries(const NadirFigureFlags *flags, NadirArena *arena)
{
    GPtrArray *names = nadir_arena_string_list(arena);
    for (char **pair = flags->legend_entries; pair != NULL && *pair != NULL; pair++) {
        const char *text = NULL;
        g_ptr_array_add(names, split_entry(*pair, &text));
    }
    g_ptr_array_add(names, NULL);
    return (const char *const *)names->pdata;
}
