#include "source/formats/class-table.h"

#include "base/number.h"
#include "display/colour-map.h"
#include "raster/class-map.h"
#include "source/formats/gdal.h"

enum {
    MAX_ENTRIES = 1 << 16,
    MAX_UNNAMED_ROWS = 255, /* more than that are a histogram */
};

typedef enum {
    COLUMN_CODE,
    COLUMN_NAME,
    COLUMN_RED,
    COLUMN_GREEN,
    COLUMN_BLUE,
    COLUMN_COUNT
} Column;

/* How the columns of an attribute table are known: by their declared use, or by their title. */
static const struct {
    GDALRATFieldUsage usage;
    const char *pattern;
} column_kinds[COLUMN_COUNT] = {
    [COLUMN_CODE] = {GFU_MinMax, "^(value|code)$"},
    [COLUMN_NAME] = {GFU_Name, "name|class|label|cover"},
    [COLUMN_RED] = {GFU_Red, "^r(ed)?$"},
    [COLUMN_GREEN] = {GFU_Green, "^g(reen)?$"},
    [COLUMN_BLUE] = {GFU_Blue, "^b(lue)?$"},
};

/* The best column so far of each kind. One with a score of 0 is missing. */
typedef struct {
    int indices[COLUMN_COUNT], scores[COLUMN_COUNT];
    gboolean has_fractional_colours; /* from 0 to 1, and not to 255 */
} Columns;

typedef struct {
    NadirClass class;
    gboolean has_colour;
} Entry;

struct NadirClassTable {
    NadirArena *arena;
    GTree *entries; /* by code */
};

static int compare_codes(gconstpointer a, gconstpointer b)
{
    return *(const int *)a - *(const int *)b;
}

NadirClassTable *nadir_class_table_new(NadirArena *arena)
{
    NadirClassTable table = {.arena = arena, .entries = g_tree_new(compare_codes)};
    nadir_arena_keep(arena, table.entries, (GDestroyNotify)g_tree_unref);
    return nadir_arena_copy(arena, &table, sizeof table);
}

/* Adds it if it is new. NULL past the limits. */
static Entry *find_entry(NadirClassTable *table, int code)
{
    if (code < -NADIR_MAX_CODE || code > NADIR_MAX_CODE)
        return NULL;
    Entry *entry = g_tree_lookup(table->entries, &code);
    if (entry != NULL || g_tree_nnodes(table->entries) == MAX_ENTRIES)
        return entry;
    entry = nadir_arena_alloc(table->arena, Entry, 1);
    entry->class = (NadirClass){.code = code, .rgb = nadir_colour_of_class(ABS(code))};
    g_tree_insert(table->entries, &entry->class.code, entry);
    return entry;
}

void nadir_class_table_set_name(NadirClassTable *table, int code, const char *name)
{
    if (name == NULL)
        return;
    g_autofree char *text = g_strstrip(g_utf8_make_valid(name, -1));
    Entry *entry = *text != '\0' ? find_entry(table, code) : NULL;
    if (entry != NULL && entry->class.name == NULL)
        entry->class.name = nadir_arena_string(table->arena, text);
}

void nadir_class_table_set_colour(NadirClassTable *table, int code, guint32 rgb)
{
    Entry *entry = find_entry(table, code);
    if (entry == NULL || entry->has_colour)
        return;
    entry->class.rgb = rgb;
    entry->has_colour = TRUE;
}

void nadir_class_table_set_palette_entry(NadirClassTable *table, int code, guint32 rgb)
{
    if (code <= G_MAXUINT8 || rgb != 0)
        nadir_class_table_set_colour(table, code, rgb);
}

static gboolean is_code(double value)
{
    return fabs(value) <= NADIR_MAX_CODE && value == floor(value);
}

/* Any column of text may hold the names, if none is better. */
static void consider_column(Columns *columns, int index, const char *title, GDALRATFieldUsage usage,
                            gboolean is_text, gboolean is_real)
{
    for (Column kind = 0; kind < COLUMN_COUNT; kind++) {
        if (is_text != (kind == COLUMN_NAME))
            continue;
        gboolean has_title = g_regex_match_simple(column_kinds[kind].pattern, title,
                                                  G_REGEX_CASELESS | G_REGEX_RAW, 0);
        int score = 4 * (usage == column_kinds[kind].usage) + 2 * has_title + is_text;
        if (score <= columns->scores[kind])
            continue;
        columns->indices[kind] = index;
        columns->scores[kind] = score;
        if (kind == COLUMN_RED)
            columns->has_fractional_colours = is_real;
    }
}

static gboolean has_colours(const Columns *columns)
{
    return columns->scores[COLUMN_RED] > 0 && columns->scores[COLUMN_GREEN] > 0 &&
           columns->scores[COLUMN_BLUE] > 0;
}

/* `cells` has the text in each kind of column, or NULL. */
static void add_row(NadirClassTable *table, const Columns *columns, double code, char *const *cells)
{
    if (!is_code(code))
        return;
    find_entry(table, (int)code);
    nadir_class_table_set_name(table, (int)code, cells[COLUMN_NAME]);
    if (!has_colours(columns))
        return;
    guint32 rgb = 0;
    for (Column kind = COLUMN_RED; kind <= COLUMN_BLUE; kind++) {
        double level = nadir_number_parse(cells[kind]);
        if (columns->has_fractional_colours && level <= 1)
            level *= G_MAXUINT8;
        rgb = rgb << 8 | (guint32)lround(fmin(fmax(level, 0), G_MAXUINT8));
    }
    nadir_class_table_set_colour(table, (int)code, rgb);
}

/* GDAL also keeps histograms and ranges of values in attribute tables. Those are no classes. */
static gboolean lists_classes(GDALRasterAttributeTableH rat, const Columns *columns)
{
    double first = 0;
    double width = 1;
    gdal.GDALRATGetLinearBinning(rat, &first, &width);
    if (columns->scores[COLUMN_CODE] == 0 &&
        (width != 1 || gdal.GDALRATGetColOfUsage(rat, GFU_Min) >= 0))
        return FALSE;
    return columns->scores[COLUMN_NAME] > 0 || has_colours(columns) ||
           (columns->scores[COLUMN_CODE] > 0 && gdal.GDALRATGetRowCount(rat) <= MAX_UNNAMED_ROWS);
}

static void take_attribute_table(NadirClassTable *table, GDALRasterAttributeTableH rat)
{
    Columns columns = {0};
    for (int i = 0; i < gdal.GDALRATGetColumnCount(rat); i++) {
        GDALRATFieldType type = gdal.GDALRATGetTypeOfCol(rat, i);
        consider_column(&columns, i, gdal.GDALRATGetNameOfCol(rat, i),
                        gdal.GDALRATGetUsageOfCol(rat, i), type == GFT_String, type == GFT_Real);
    }
    if (!lists_classes(rat, &columns))
        return;
    double first = 0;
    double width = 1;
    gdal.GDALRATGetLinearBinning(rat, &first, &width);
    for (int row = 0; row < MIN(gdal.GDALRATGetRowCount(rat), MAX_ENTRIES); row++) {
        char *cells[COLUMN_COUNT] = {0};
        for (Column kind = 0; kind < COLUMN_COUNT; kind++)
            if (columns.scores[kind] > 0)
                cells[kind] =
                    g_strdup(gdal.GDALRATGetValueAsString(rat, row, columns.indices[kind]));
        const char *code = cells[COLUMN_CODE];
        add_row(table, &columns, code != NULL ? nadir_number_parse(code) : ceil(first) + row,
                cells);
        for (Column kind = 0; kind < COLUMN_COUNT; kind++)
            g_free(cells[kind]);
    }
}

void nadir_class_table_read_dbf(NadirClassTable *table, const char *gdal_path)
{
    g_autoptr(NadirDataset) dataset = gdal.GDALOpenEx(
        gdal_path, GDAL_OF_VECTOR, (const char *const[]){"ESRI Shapefile", NULL}, NULL, NULL);
    OGRLayerH layer = dataset != NULL ? gdal.GDALDatasetGetLayer(dataset, 0) : NULL;
    if (layer == NULL)
        return;
    OGRFeatureDefnH fields = gdal.OGR_L_GetLayerDefn(layer);
    Columns columns = {0};
    for (int i = 0; i < gdal.OGR_FD_GetFieldCount(fields); i++) {
        OGRFieldDefnH field = gdal.OGR_FD_GetFieldDefn(fields, i);
        OGRFieldType type = gdal.OGR_Fld_GetType(field);
        consider_column(&columns, i, gdal.OGR_Fld_GetNameRef(field), GFU_Generic, type == OFTString,
                        type == OFTReal);
    }
    /* ArcGIS writes a table of mere counts for any raster of integers. */
    if (columns.scores[COLUMN_CODE] == 0 || columns.scores[COLUMN_NAME] == 0)
        return;
    for (int row = 0; row < MAX_ENTRIES; row++) {
        OGRFeatureH feature = gdal.OGR_L_GetNextFeature(layer);
        if (feature == NULL)
            return;
        char *cells[COLUMN_COUNT] = {0};
        for (Column kind = 0; kind < COLUMN_COUNT; kind++)
            if (columns.scores[kind] > 0)
                cells[kind] = g_strdup(gdal.OGR_F_GetFieldAsString(feature, columns.indices[kind]));
        add_row(table, &columns, nadir_number_parse(cells[COLUMN_CODE]), cells);
        for (Column kind = 0; kind < COLUMN_COUNT; kind++)
            g_free(cells[kind]);
        gdal.OGR_F_Destroy(feature);
    }
}

static double as_pixel_value(const NadirFlags *flags, double attribute)
{
    return flags->is_unsigned_byte && attribute < 0 ? attribute + 256 : attribute;
}

void nadir_class_table_add_flags(NadirClassTable *table, const NadirFlags *flags)
{
    g_auto(GStrv) codes = g_regex_split_simple(
        "[,\\s}]+", flags->values + strspn(flags->values, "{ "), G_REGEX_RAW, 0);
    g_auto(GStrv) names = g_regex_split_simple(
        "\\s+", flags->meanings + strspn(flags->meanings, " "), G_REGEX_RAW, 0);
    const double maximum = as_pixel_value(flags, flags->valid_maximum);
    for (int i = 0; codes[i] != NULL && names[i] != NULL; i++) {
        const double code = as_pixel_value(flags, nadir_number_parse(codes[i]));
        if (is_code(code) && code <= maximum)
            nadir_class_table_set_name(table, (int)code, g_strdelimit(names[i], "_", ' '));
    }
}

static void take_palette(NadirClassTable *table, GDALColorTableH palette)
{
    for (int code = 0; code < MIN(gdal.GDALGetColorEntryCount(palette), MAX_ENTRIES); code++) {
        const GDALColorEntry *entry = gdal.GDALGetColorEntry(palette, code);
        nadir_class_table_set_palette_entry(
            table, code,
            (guint32)((guint8)entry->c1 << 16 | (guint8)entry->c2 << 8 | (guint8)entry->c3));
    }
}

void nadir_class_table_take(NadirClassTable *table, void *band)
{
    char **names = gdal.GDALGetRasterCategoryNames(band);
    for (int code = 0; names != NULL && names[code] != NULL; code++)
        nadir_class_table_set_name(table, code, names[code]);
    GDALColorTableH palette = gdal.GDALGetRasterColorTable(band);
    if (palette != NULL)
        take_palette(table, palette);
    GDALRasterAttributeTableH rat = gdal.GDALGetDefaultRAT(band);
    if (rat != NULL)
        take_attribute_table(table, rat);
}

const NadirLegend *nadir_class_table_legend(const NadirClassTable *table, NadirSampleType type,
                                            double background)
{
    gboolean has_names = FALSE;
    GTreeNode *first = g_tree_node_first(table->entries);
    for (GTreeNode *node = first; node != NULL; node = g_tree_node_next(node))
        has_names |= ((const Entry *)g_tree_node_value(node))->class.name != NULL;
    /* Colours on floats are a ramp. */
    if (first == NULL || (!has_names && nadir_sample_is_float(type)))
        return NULL;

    NadirClass *classes =
        nadir_arena_alloc(table->arena, NadirClass, g_tree_nnodes(table->entries));
    NadirLegend legend = {.classes = classes};
    for (GTreeNode *node = first; node != NULL; node = g_tree_node_next(node)) {
        NadirClass class = ((const Entry *)g_tree_node_value(node))->class;
        class.is_background = class.code == background;
        if ((class.name != NULL || !has_names) && nadir_sample_holds(type, class.code))
            classes[legend.count++] = class;
    }
    return legend.count > 0 ? nadir_arena_copy(table->arena, &legend, sizeof legend) : NULL;
}
