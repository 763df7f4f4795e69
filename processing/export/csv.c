#include "export/csv.h"

#include "base/number.h"

static void append_text(GString *csv, const char *text)
{
    const char *quote = strpbrk(text, ",;\"\r\n") != NULL ? "\"" : "";
    g_string_append(csv, quote);
    if (*text != '\0' && strchr("=+-@\t\r", *text) != NULL)
        g_string_append_c(csv, '\'');
    for (const char *character = text; *character != '\0'; character++) {
        if (*character == '"')
            g_string_append_c(csv, '"');
        g_string_append_c(csv, *character);
    }
    g_string_append(csv, quote);
}

static void append_cell(GString *csv, NadirCell cell)
{
    if (cell.type == NADIR_CELL_TEXT)
        append_text(csv, cell.text);
    else if (cell.type == NADIR_CELL_BOOLEAN)
        g_string_append(csv, cell.number != 0 ? "true" : "false");
    else if (cell.type != NADIR_CELL_EMPTY)
        g_string_append(csv, nadir_number_text(cell.number).text);
}

void nadir_csv_append_header(GString *text, const char *const *columns, int count)
{
    for (int i = 0; i < count; i++) {
        if (i > 0)
            g_string_append_c(text, ',');
        append_text(text, columns[i]);
    }
    g_string_append_c(text, '\n');
}

void nadir_csv_append_row(GString *text, const NadirCell *cells, int count)
{
    for (int i = 0; i < count; i++) {
        if (i > 0)
            g_string_append_c(text, ',');
        append_cell(text, cells[i]);
    }
    g_string_append_c(text, '\n');
}

gboolean nadir_csv_write(const NadirResultTable *table, const NadirStagedFile *file, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree NadirCell *cells = g_new(NadirCell, table->column_count + 1);
    nadir_csv_append_header(text, table->columns, table->column_count);
    for (gint64 row = 0; row < table->row_count; row++) {
        if (table->read_row(table, row, cells))
            nadir_csv_append_row(text, cells, table->column_count);
        if (!nadir_staged_file_drain(file, text, error))
            return FALSE;
    }
    return nadir_staged_file_append(file, text->str, text->len, error);
}
