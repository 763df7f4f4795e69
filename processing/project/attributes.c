/* Reading and sorting an attribute table. attributes-measure.c makes one. */
#include "project/attributes.h"

#include "base/number.h"

NadirCell nadir_attributes_cell(const NadirAttributes *attributes, guint row, int column)
{
    const NadirAttributeColumn *own = &attributes->columns[column];
    if (own->texts != NULL)
        return nadir_text_cell(own->texts[row]);
    if (own->numbers != NULL && own->type == NADIR_CELL_INTEGER)
        return nadir_integer_cell(own->numbers[row]);
    if (own->numbers != NULL)
        return nadir_real_cell(own->numbers[row]);
    const char *text = nadir_features_at(attributes->table->features, row)->values[column];
    return (NadirCell){.type = *text != '\0' ? own->type : NADIR_CELL_EMPTY,
                       .number = nadir_number_parse(text),
                       .text = text};
}

double nadir_attributes_number(const NadirAttributes *attributes, guint row, int column)
{
    const NadirCell cell = nadir_attributes_cell(attributes, row, column);
    if (cell.type == NADIR_CELL_EMPTY || cell.type == NADIR_CELL_TEXT)
        return NAN;
    return cell.number;
}

int nadir_attributes_find_column(const NadirAttributes *attributes, const char *name)
{
    for (int i = 0; i < attributes->column_count; i++)
        if (g_strcmp0(attributes->columns[i].name, name) == 0)
            return i;
    return -1;
}

typedef struct {
    guint row;
    gboolean is_empty;
    double number;
    char *collation; /* of a text, or NULL */
} SortKey;

static int compare_keys(gconstpointer first, gconstpointer second, gpointer direction)
{
    const SortKey *a = first;
    const SortKey *b = second;
    if (a->is_empty || b->is_empty)
        return a->is_empty - b->is_empty;
    int order = (a->number > b->number) - (a->number < b->number);
    if (a->collation != NULL)
        order = strcmp(a->collation, b->collation);
    return *(const int *)direction * order;
}

/* Texts are ordered like file names, so that "Field 2" comes before "Field 10". */
const guint *nadir_attributes_sort(const NadirAttributes *attributes, NadirArena *arena, int column,
                                   gboolean is_descending)
{
    const guint count = attributes->row_count;
    g_autofree SortKey *keys = g_new(SortKey, count + 1);
    for (guint row = 0; row < count; row++) {
        const NadirCell cell = nadir_attributes_cell(attributes, row, column);
        keys[row] =
            (SortKey){.row = row, .is_empty = cell.type == NADIR_CELL_EMPTY, .number = cell.number};
        if (cell.type == NADIR_CELL_TEXT)
            keys[row].collation = g_utf8_collate_key_for_filename(cell.text, -1);
    }
    int direction = is_descending ? -1 : 1;
    g_qsort_with_data(keys, (int)count, sizeof *keys, compare_keys, &direction);
    guint *rows = nadir_arena_alloc(arena, guint, count);
    for (guint i = 0; i < count; i++) {
        rows[i] = keys[i].row;
        g_free(keys[i].collation);
    }
    return rows;
}
