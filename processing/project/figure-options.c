#include "project/figure-options.h"

#include "base/error.h"

const char *const nadir_extent_words[] = {"auto", "scene", "features", "box", "window", NULL};
const char *const nadir_graticule_words[] = {"ticks", "lines", "none", NULL};
const char *const nadir_coordinates_words[] = {"degrees", "map", NULL};

const NadirPaper nadir_papers[] = {
    {"a4", N_("A4 portrait"), 210, 297},
    {"a4-landscape", N_("A4 landscape"), 297, 210},
    {"a3", N_("A3 portrait"), 297, 420},
    {"a3-landscape", N_("A3 landscape"), 420, 297},
    {"letter", N_("Letter portrait"), 215.9, 279.4},
    {"letter-landscape", N_("Letter landscape"), 279.4, 215.9},
    {0},
};

static int compare_names(gconstpointer a, gconstpointer b, gpointer unused)
{
    return strcmp(a, b);
}

static GTree *new_texts(void)
{
    return g_tree_new_full(compare_names, NULL, g_free, g_free);
}

NadirFigureOptions nadir_figure_options_new(void)
{
    return (NadirFigureOptions){
        .width_mm = NADIR_DEFAULT_WIDTH_MM, .dpi = NADIR_DEFAULT_DPI, .legend_texts = new_texts()};
}

NadirFigureOptions nadir_figure_options_copy(const NadirFigureOptions *options)
{
    NadirFigureOptions copy = *options;
    copy.title = g_strdup(options->title);
    copy.credit = g_strdup(options->credit);
    copy.legend_title = g_strdup(options->legend_title);
    copy.box_crs = g_strdup(options->box_crs);
    copy.legend_texts = new_texts();
    for (GTreeNode *node = g_tree_node_first(options->legend_texts); node != NULL;
         node = g_tree_node_next(node))
        nadir_figure_set_legend_text(&copy, g_tree_node_key(node), g_tree_node_value(node));
    return copy;
}

void nadir_figure_options_clear(NadirFigureOptions *options)
{
    g_clear_pointer(&options->title, g_free);
    g_clear_pointer(&options->credit, g_free);
    g_clear_pointer(&options->legend_title, g_free);
    g_clear_pointer(&options->box_crs, g_free);
    g_clear_pointer(&options->legend_texts, g_tree_unref);
}

static gboolean have_same_legend(const NadirFigureOptions *a, const NadirFigureOptions *b)
{
    for (GTreeNode *node = g_tree_node_first(a->legend_texts); node != NULL;
         node = g_tree_node_next(node)) {
        const char *other = g_tree_lookup(b->legend_texts, g_tree_node_key(node));
        if (g_strcmp0(g_tree_node_value(node), other) != 0)
            return FALSE;
    }
    return g_tree_nnodes(a->legend_texts) == g_tree_nnodes(b->legend_texts) &&
           a->hides_legend == b->hides_legend && g_strcmp0(a->legend_title, b->legend_title) == 0;
}

static gboolean have_same_extent(const NadirFigureOptions *a, const NadirFigureOptions *b)
{
    if (a->extent < NADIR_EXTENT_BOX)
        return a->extent == b->extent;
    return a->extent == b->extent && g_strcmp0(a->box_crs, b->box_crs) == 0 &&
           a->box.low.x == b->box.low.x && a->box.low.y == b->box.low.y &&
           a->box.high.x == b->box.high.x && a->box.high.y == b->box.high.y;
}

static gboolean have_same_panels(const NadirFigureOptions *a, const NadirFigureOptions *b)
{
    return a->has_panels == b->has_panels && a->panel_count == b->panel_count &&
           a->columns == b->columns &&
           memcmp(a->panels, b->panels, a->panel_count * sizeof *a->panels) == 0;
}

gboolean nadir_figure_options_equal(const NadirFigureOptions *a, const NadirFigureOptions *b)
{
    return a->width_mm == b->width_mm && a->height_mm == b->height_mm && a->dpi == b->dpi &&
           g_strcmp0(a->title, b->title) == 0 && g_strcmp0(a->credit, b->credit) == 0 &&
           a->graticule == b->graticule && a->coordinates == b->coordinates &&
           a->hides_features == b->hides_features && a->keeps_colours == b->keeps_colours &&
           have_same_legend(a, b) && have_same_extent(a, b) && have_same_panels(a, b);
}

gboolean nadir_figure_options_are_default(const NadirFigureOptions *options)
{
    g_auto(NadirFigureOptions) defaults = nadir_figure_options_new();
    return nadir_figure_options_equal(options, &defaults);
}

void nadir_figure_set_text(char **place, const char *text)
{
    g_autofree char *old = *place;
    *place = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
}

void nadir_figure_set_legend_text(NadirFigureOptions *options, const char *name, const char *text)
{
    if (text == NULL)
        g_tree_remove(options->legend_texts, name);
    else
        g_tree_replace(options->legend_texts, g_utf8_make_valid(name, -1),
                       g_utf8_make_valid(text, -1));
}

const NadirPaper *nadir_figure_find_paper(const NadirFigureOptions *options)
{
    for (const NadirPaper *paper = nadir_papers; paper->word != NULL; paper++)
        if (paper->width_mm == options->width_mm && paper->height_mm == options->height_mm)
            return paper;
    return NULL;
}
