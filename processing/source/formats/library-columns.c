/* Tables with a column for each spectrum. The spectra share a column of wavelengths, or each
 * follows its own, or they have none and there is a row for each band. */
#include "base/error.h"
#include "base/notes.h"
#include "base/number.h"
#include "base/path.h"
#include "source/formats/library-private.h"
#include "source/formats/table-cells.h"

#include <math.h>

typedef struct {
    NadirLibraryReader *reader;
    const NadirTable *table;
    const char *path;
    const char **names; /* of the columns, some perhaps "" */
    int first;          /* past any column of band numbers */
    gboolean *is_wavelength;
    gboolean is_in_percent; /* by its title */
    int spectrum_count;
} Columns;

static double value_at(const NadirTable *table, int row, int column)
{
    return table->values[(size_t)row * table->column_count + column];
}

/* A column of wavelengths may end before the others. */
static int count_filled_rows(const NadirTable *table, int column)
{
    int count = table->row_count;
    while (count > 1 && isnan(value_at(table, count - 1, column)))
        count--;
    return count;
}

/* ENVI's plot files name the columns in lines such as "Column 2: leaf~~3", with a colour after the
 * tildes. */
static gboolean read_envi_names(Columns *self)
{
    g_autoptr(GRegex) pattern = g_regex_new("^;? *Column (\\d+): *(.*?)(~~.*)?$",
                                            G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gboolean has_names = g_regex_match(pattern, self->table->title, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        double column = nadir_number_parse(number);
        if (column >= 1 && column <= self->table->column_count)
            self->names[(int)column - 1] = nadir_arena_string(self->reader->arena, name);
    }
    return has_names;
}

static void read_names(Columns *self)
{
    const NadirTable *table = self->table;
    for (int i = 0; i < table->column_count; i++)
        self->names[i] = "";
    if (read_envi_names(self))
        return;
    self->is_in_percent = nadir_text_matches(NADIR_PERCENT_TITLE, table->title);
    for (int i = 0; table->names != NULL && i < table->column_count; i++)
        self->names[i] = table->names[i];
}

static gboolean begins_with_band_numbers(const Columns *self)
{
    const NadirTable *table = self->table;
    if (table->column_count == 1 || nadir_text_matches("wave|lambda", self->names[0]))
        return FALSE;
    const gboolean may_skip = nadir_text_matches(NADIR_BAND_HEADING, self->names[0]);
    const double first = value_at(table, 0, 0);
    for (int row = 0; row < table->row_count; row++) {
        double value = value_at(table, row, 0);
        if (value != floor(value) || (value != first + row && !may_skip))
            return FALSE;
    }
    return first < 100 && table->row_count > 2;
}

/* Wavelengths run one way, but for the few places where an instrument's spectrometers overlap. */
static gboolean runs_like_wavelengths(const NadirTable *table, int column, int count)
{
    const double shortest = value_at(table, 0, column) < 100 ? 0.2 : 200;
    int rises = 0;
    int falls = 0;
    for (int row = 0; row < count; row++) {
        double value = value_at(table, row, column);
        if (!(value >= shortest))
            return FALSE;
        if (row > 0 && value > value_at(table, row - 1, column))
            rises++;
        if (row > 0 && value < value_at(table, row - 1, column))
            falls++;
    }
    return MAX(rises, falls) >= 0.9 * (count - 1);
}

static gboolean is_near(double a, double b)
{
    return fabs(a - b) <= 0.25 * fmax(a, b);
}

/* Whether a column is a second spectrum's wavelengths, although its name does not say so. */
static gboolean is_like_first_column(const Columns *self, int column)
{
    const NadirTable *table = self->table;
    const int first = self->first;
    const int count = count_filled_rows(table, column);
    if (!self->is_wavelength[first] || self->is_wavelength[column - 1] ||
        !runs_like_wavelengths(table, column, count))
        return FALSE;
    if (*self->names[first] != '\0' && g_str_has_prefix(self->names[column], self->names[first]))
        return TRUE;
    return count >= 5 && is_near(value_at(table, 0, column), value_at(table, 0, first)) &&
           is_near(value_at(table, count - 1, column),
                   value_at(table, count_filled_rows(table, first) - 1, first));
}

/* Returns the first such column, or -1. */
static int find_wavelength_columns(Columns *self)
{
    const NadirTable *table = self->table;
    const int last = table->column_count - 1;
    if (self->first >= last)
        return -1;
    int found = -1;
    for (int column = last; column >= self->first; column--) {
        self->is_wavelength[column] =
            nadir_text_matches(NADIR_WAVELENGTH_HEADING, self->names[column]);
        if (self->is_wavelength[column])
            found = column;
    }
    const char *first_name = self->names[self->first];
    gboolean has_named_axis = found == self->first || found == self->first + 1 || found == last;
    if (!has_named_axis &&
        runs_like_wavelengths(table, self->first, count_filled_rows(table, self->first))) {
        found = self->first;
        self->is_wavelength[found] = TRUE;
        if (*first_name != '\0')
            nadir_notes_add(self->reader->notes, _("The column “%s” is taken as wavelengths."),
                            first_name);
    }
    for (int column = self->first + 2; column < last; column++)
        if (!self->is_wavelength[column])
            self->is_wavelength[column] = is_like_first_column(self, column);
    return found;
}

static double *read_wavelengths(const Columns *self, int column, int count, GError **error)
{
    const char *unit = self->table->units[column];
    if (*unit == '\0')
        unit = self->names[column];
    double *wavelengths = nadir_table_copy_column(self->reader->arena, self->table, column);
    return nadir_library_convert_wavelengths(wavelengths, count, unit, self->path, error)
               ? wavelengths
               : NULL;
}

static gboolean is_spectrum(const Columns *self, int column)
{
    return !self->is_wavelength[column] && g_ascii_strncasecmp(self->names[column], "fwhm", 4) != 0;
}

static double find_scale(const Columns *self, int column)
{
    gboolean is_in_percent = self->is_in_percent ||
                             nadir_library_is_in_percent(self->names[column]) ||
                             nadir_text_matches("%|percent", self->table->units[column]);
    return is_in_percent ? 100 : 1;
}

/* `number` counts the spectra from 1. */
static const char *name_spectrum(const Columns *self, int column, int number)
{
    if (*self->names[column] != '\0')
        return self->names[column];
    const char *title = nadir_path_title(self->reader->arena, self->path);
    if (self->spectrum_count == 1)
        return title;
    return nadir_arena_printf(self->reader->arena, "%s %d", title, number);
}

/* `axis` is the first column of wavelengths, or -1. */
static gboolean add_spectra(const Columns *self, int axis, GError **error)
{
    const NadirTable *table = self->table;
    const double *wavelengths = NULL;
    int count = table->row_count;
    int number = 0;
    for (int column = self->first; column < table->column_count; column++) {
        if (self->is_wavelength[column])
            axis = column;
        if (axis >= 0 && (wavelengths == NULL || axis == column)) {
            count = count_filled_rows(table, axis);
            wavelengths = read_wavelengths(self, axis, count, error);
            if (wavelengths == NULL)
                return FALSE;
        }
        if (!is_spectrum(self, column))
            continue;
        if (count_filled_rows(table, column) > count)
            return nadir_fail_file(error, self->path,
                                   _("One of its wavelengths is missing or negative."));
        number++;
        nadir_library_add(self->reader, name_spectrum(self, column, number), wavelengths,
                          nadir_table_copy_column(self->reader->arena, table, column), count,
                          find_scale(self, column));
    }
    return TRUE;
}

/* Whether the column lists its wavelengths again and again, as that of a table in long form does.
 */
static gboolean has_repeats(const NadirTable *table, int column)
{
    const int count = count_filled_rows(table, column);
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_double_hash, g_double_equal);
    for (int row = 0; row < count; row++)
        g_hash_table_add(distinct,
                         (gpointer)&table->values[(size_t)row * table->column_count + column]);
    return g_hash_table_size(distinct) <= 0.6 * count;
}

static void add_rows_as_spectrum(const Columns *self, const GArray *rows,
                                 const double *all_wavelengths, int column)
{
    double *wavelengths = nadir_arena_alloc(self->reader->arena, double, rows->len);
    double *values = nadir_arena_alloc(self->reader->arena, double, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        int row = g_array_index(rows, int, i);
        wavelengths[i] = all_wavelengths[row];
        values[i] = value_at(self->table, row, column);
    }
    const char *name = self->table->labels[g_array_index(rows, int, 0)];
    nadir_library_add(self->reader, name, wavelengths, values, (int)rows->len,
                      find_scale(self, column));
}

/* A table in long form has a row for each spectrum and wavelength. */
static gboolean add_long_form(const Columns *self, int axis, GError **error)
{
    const NadirTable *table = self->table;
    if (table->labels == NULL || self->spectrum_count != 1)
        return nadir_fail_file(error, self->path,
                               _("Its wavelengths repeat. A table with one spectrum under another "
                                 "needs three columns: name, wavelength and value."));
    const double *wavelengths = read_wavelengths(self, axis, table->row_count, error);
    if (wavelengths == NULL)
        return FALSE;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    for (int row = 0; row < table->row_count; row++) {
        GArray *rows = g_hash_table_lookup(by_label, table->labels[row]);
        if (rows == NULL) {
            rows = g_array_new(FALSE, FALSE, sizeof(int));
            g_ptr_array_add(groups, rows);
            g_hash_table_insert(by_label, (gpointer)table->labels[row], rows);
        }
        g_array_append_val(rows, row);
    }
    int column = self->first;
    while (!is_spectrum(self, column))
        column++;
    for (guint i = 0; i < groups->len; i++)
        add_rows_as_spectrum(self, groups->pdata[i], wavelengths, column);
    return TRUE;
}

gboolean nadir_library_read_columns(NadirLibraryReader *reader, const NadirTable *table,
                                    const char *path, GError **error)
{
    g_autofree const char **names = g_new0(const char *, table->column_count);
    g_autofree gboolean *is_wavelength = g_new0(gboolean, table->column_count);
    Columns self = {.reader = reader,
                    .table = table,
                    .path = path,
                    .names = names,
                    .is_wavelength = is_wavelength};
    read_names(&self);
    if (begins_with_band_numbers(&self))
        self.first = 1;
    const int axis = find_wavelength_columns(&self);
    for (int column = self.first; column < table->column_count; column++)
        if (is_spectrum(&self, column))
            self.spectrum_count++;
    if (axis >= 0 && has_repeats(table, axis))
        return add_long_form(&self, axis, error);

    const gboolean has_labels =
        table->labels != NULL && !nadir_text_matches(NADIR_BAND_HEADING, table->label_name);
    const gboolean has_named_axis =
        axis >= 0 && nadir_text_matches(NADIR_WAVELENGTH_HEADING, names[axis]);
    if (has_labels && table->labels_come_first && !has_named_axis)
        return nadir_fail_file(
            error, path,
            _("The table is ambiguous: its rows may be spectra or bands. Head the columns with "
              "their wavelengths, or call the column of names “band”."));
    if (has_labels)
        nadir_notes_add(reader->notes, _("The column “%s” holds text, and is left out."),
                        table->label_name);
    return add_spectra(&self, axis, error);
}
