#include "export/class-sidecar.h"

#include "base/error.h"
#include "base/notes.h"
#include "base/text.h"
#include "source/formats/class-table.h"

#include <gdal.h>
#include <glib/gstdio.h>

/* Category names are a list with an entry for every code from 0 on. */
enum {
    MAX_CATEGORY_CODE = 65535
};

/* Unlike a comment, this survives when GDAL adds statistics to the file. */
#define SIGNATURE "<MDI key=\"NADIR_SIDECAR\">classes</MDI>"

static gboolean has_names(const NadirLegend *legend)
{
    for (int i = 0; legend != NULL && i < legend->count; i++)
        if (legend->classes[i].name != NULL)
            return TRUE;
    return FALSE;
}

static void append_element(GString *xml, const char *tag, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text != NULL ? text : "", -1);
    g_string_append_printf(xml, "<%s>%s</%s>", tag, escaped, tag);
}

static void append_category_names(GString *xml, const NadirLegend *legend)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int i = 0; i < legend->count; i++) {
        const int code = nadir_legend_original_code(legend, legend->classes[i].code);
        if (legend->classes[i].name == NULL || code < 0 || code > MAX_CATEGORY_CODE)
            continue;
        g_ptr_array_set_size(names, MAX((int)names->len, code + 1));
        names->pdata[code] = (gpointer)legend->classes[i].name;
    }
    g_string_append(xml, "    <CategoryNames>\n");
    for (guint code = 0; code < names->len; code++) {
        g_string_append(xml, "      ");
        append_element(xml, "Category", names->pdata[code]);
        g_string_append_c(xml, '\n');
    }
    g_string_append(xml, "    </CategoryNames>\n");
}

static void append_attribute_table(GString *xml, const NadirLegend *legend)
{
    static const struct {
        const char *name;
        GDALRATFieldType type;
        GDALRATFieldUsage usage;
    } columns[] = {{"Value", GFT_Integer, GFU_MinMax},
                   {"Class", GFT_String, GFU_Name},
                   {"Red", GFT_Integer, GFU_Red},
                   {"Green", GFT_Integer, GFU_Green},
                   {"Blue", GFT_Integer, GFU_Blue}};
    g_string_append(xml, "    <GDALRasterAttributeTable tableType=\"thematic\">\n");
    for (guint i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(
            xml,
            "      <FieldDefn "
            "index=\"%u\"><Name>%s</Name><Type>%d</Type><Usage>%d</Usage></FieldDefn>\n",
            i, columns[i].name, (int)columns[i].type, (int)columns[i].usage);
    int row = 0;
    for (int i = 0; i < legend->count; i++) {
        const NadirClass *class = &legend->classes[i];
        if (class->name == NULL)
            continue;
        g_string_append_printf(xml, "      <Row index=\"%d\"><F>%d</F>", row,
                               nadir_legend_original_code(legend, class->code));
        append_element(xml, "F", class->name);
        g_string_append_printf(xml, "<F>%u</F><F>%u</F><F>%u</F></Row>\n", class->rgb >> 16 & 255,
                               class->rgb >> 8 & 255, class->rgb & 255);
        row++;
    }
    g_string_append(xml, "    </GDALRasterAttributeTable>\n");
}

static GString *describe_classes(const NadirLegend *legend)
{
    GString *xml = g_string_new("<PAMDataset>\n  " NADIR_REDUNDANT_SIDECAR "\n"
                                "  <Metadata domain=\"NADIR\">" SIGNATURE "</Metadata>\n"
                                "  <PAMRasterBand band=\"1\">\n");
    append_category_names(xml, legend);
    append_attribute_table(xml, legend);
    return g_string_append(xml, "  </PAMRasterBand>\n</PAMDataset>\n");
}

/* The sidecar of a map that has been deleted would give its classes to the new file. Returns FALSE
 * if another program's is in the way. */
static gboolean remove_orphan(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autofree char *xml = nadir_text_load(path, NULL);
    return xml != NULL && strstr(xml, SIGNATURE) != NULL && g_unlink(path) == 0;
}

gboolean nadir_class_sidecar_write(const NadirStagedFile *tiff, const NadirLegend *legend,
                                   GPtrArray *files, GPtrArray *notes, GError **error)
{
    g_autofree char *path = g_strconcat(tiff->target, ".aux.xml", NULL);
    /* A file that is replaced takes its sidecar with it. */
    const gboolean is_free = g_file_test(tiff->target, G_FILE_TEST_EXISTS) || remove_orphan(path);
    if (!has_names(legend))
        return TRUE;
    if (!is_free) {
        g_autofree char *name = g_filename_display_basename(path);
        nadir_notes_add(
            notes,
            _("%s exists and is left alone, so QGIS will not show the names of the classes."),
            name);
        return TRUE;
    }
    NadirStagedFile *file = nadir_staged_file_new(path, error);
    if (file == NULL)
        return FALSE;
    g_ptr_array_add(files, file);
    g_autoptr(GString) xml = describe_classes(legend);
    return nadir_staged_file_append(file, xml->str, xml->len, error);
}
