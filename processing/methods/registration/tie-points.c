#include "methods/registration/tie-points.h"

#include "engine/analysis.h"

enum {
    MIN_POINTS = 25,
    MAX_POINTS = 1 << 20,
    MAX_BLOCK_SIDE = 16,
};

const NadirParameter nadir_matching_parameters[] = {
    {"reference", N_("Reference"),
     N_("The band to match against. Unless given it is the first, or for a mosaic the near "
        "infrared if there is one"),
     .type = NADIR_PARAMETER_BANDS},
    {"threshold", N_("Correlation threshold"),
     N_("Tie points with a lower peak correlation are left out"), .type = NADIR_PARAMETER_NUMBER,
     .default_value = "0.6", .range = {0, 1}, .slider = {0, 1}, .digits = 2},
    {"match", N_("Match"),
     N_("What is correlated. Auto takes the best of intensity, inverted intensity and gradient"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "auto",
     .choices = (const NadirChoice[]){{"intensity", N_("Intensity")},
                                      {"gradient", N_("Gradient")},
                                      {"auto", N_("Automatic")},
                                      {0}},
     .section = N_("Matching")},
    {"floor", N_("Minimum contrast"),
     N_("An informative template has at least this standard deviation, in the band's units"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0", .range = {0, 1e30}, .slider = {0, 10},
     .digits = 3, .section = N_("Matching"), .is_threshold = TRUE},
    {0},
};

typedef struct {
    NadirTieGrid grid;
    NadirRect zone;
} Settings;

typedef struct {
    NadirTiePoints *found;
    int per_block;
} Collection;

gboolean nadir_build_matching(const NadirBuild *build, NadirMatching *matching, GError **error)
{
    int window = (int)nadir_build_number(build, "window");
    int search = (int)nadir_build_number(build, "search");
    *matching = (NadirMatching){.window = window,
                                .reach = (search - window) / 2,
                                .method = nadir_build_choice(build, "match"),
                                .floor = (float)nadir_build_number(build, "floor")};
    return matching->reach > 0 ||
           nadir_fail(error, NADIR_ERROR_USAGE,
                      _("--search is %d, but it must exceed --window, which is %d, by twice the "
                        "largest shift."),
                      search, window);
}

int nadir_build_reference(const NadirBuild *build, const NadirImage *image, int fallback,
                          GError **error)
{
    const NadirValue *value = nadir_step_get(build->step, "reference");
    if (value == NULL)
        return fallback;
    if (value->count == 1)
        return nadir_image_find_band(image, value->words[0], error);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE, _("--reference takes one band, not %d."),
                value->count);
    return -1;
}

static void collect(void *total, const void *partial)
{
    const Collection *collection = total;
    const NadirTiePoint *points = partial;
    for (int i = 0; i < collection->per_block; i++)
        if (points[i].kind != NADIR_TIE_NONE)
            collection->found->points[collection->found->count++] = points[i];
}

static GBytes *find_points(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    const NadirTieGrid *grid = &settings->grid;
    int laid = grid->columns * grid->rows;
    size_t size = sizeof(NadirTiePoints) + laid * sizeof(NadirTiePoint);
    g_autofree NadirTiePoints *found = g_malloc0(size);
    found->zone = settings->zone;
    found->attempted = laid;

    Collection collection = {.found = found, .per_block = grid->block_side * grid->block_side};
    NadirReduction reduction = {.kernel = "tie-points",
                                .settings = grid,
                                .partial_size = collection.per_block * sizeof(NadirTiePoint),
                                .block_size = grid->block_side * grid->spacing,
                                .merge = collect};
    if (!nadir_reduce(run, node, &reduction, grid->cells, &collection, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&found), size);
}

static int count_along(int length, int window, int spacing)
{
    return MAX(length - window - 2 * NADIR_SEARCH_MARGIN, 0) / spacing + 1;
}

static double count_points(NadirRect zone, int window, int spacing)
{
    return (double)count_along(zone.width, window, spacing) *
           count_along(zone.height, window, spacing);
}

/* Centres the points in the zone, and gives each a cell. */
static NadirTieGrid lay_grid(NadirRect zone, NadirMatching matching)
{
    int window = matching.window;
    int spacing = matching.spacing;
    int min_points = MIN_POINTS;
    while (count_points(zone, window, spacing) < min_points && spacing >= window) {
        spacing /= 2;
        /* After the first halving, half as many points will do. */
        min_points = MIN_POINTS / 2;
    }
    while (count_points(zone, window, spacing) > MAX_POINTS)
        spacing *= 2;

    NadirTieGrid grid = {.window = window,
                         .reach = matching.reach,
                         .method = matching.method,
                         .spacing = spacing,
                         .columns = count_along(zone.width, window, spacing),
                         .rows = count_along(zone.height, window, spacing),
                         .block_side = CLAMP(NADIR_TILE / spacing, 1, MAX_BLOCK_SIDE)};
    if (matching.is_informative) {
        grid.max_offset = CLAMP(spacing / 3, 1, matching.reach);
        grid.floor = matching.floor;
    }
    int centre_x = zone.x + (zone.width - (grid.columns - 1) * spacing) / 2;
    int centre_y = zone.y + (zone.height - (grid.rows - 1) * spacing) / 2;
    grid.first_x = centre_x - window / 2;
    grid.first_y = centre_y - window / 2;
    grid.cells =
        nadir_rect_intersect(zone, (NadirRect){centre_x - spacing / 2, centre_y - spacing / 2,
                                               grid.columns * spacing, grid.rows * spacing});
    return grid;
}

/* How far the search windows reach beyond their cells. A cell that the zone cuts short moves all
 * the others. */
static int find_halo(const NadirTieGrid *grid)
{
    int before = MIN(grid->first_x - grid->cells.x, grid->first_y - grid->cells.y);
    int after = grid->spacing - grid->window -
                MAX(grid->first_x - grid->cells.x, grid->first_y - grid->cells.y);
    int last_x = grid->first_x + (grid->columns - 1) * grid->spacing + grid->window;
    int last_y = grid->first_y + (grid->rows - 1) * grid->spacing + grid->window;
    after = MIN(after, MIN(nadir_rect_right(grid->cells) - last_x,
                           nadir_rect_bottom(grid->cells) - last_y));
    return MAX(grid->reach + grid->max_offset + NADIR_SEARCH_MARGIN - MIN(before, after), 0);
}

const NadirNode *nadir_build_tie_points(const NadirBuild *build, NadirSignal reference,
                                        NadirSignal other, NadirRect zone, NadirMatching matching)
{
    static const NadirOperation tie_points = {.name = "tie-points", .analyse = find_points};
    Settings settings = {.grid = lay_grid(zone, matching), .zone = zone};
    NadirNode node = {.operation = &tie_points,
                      .inputs = (const NadirSignal[]){reference, other},
                      .input_count = 2,
                      NADIR_SETTINGS(settings),
                      .halo = find_halo(&settings.grid)};
    return nadir_build_node(build, node).node;
}
