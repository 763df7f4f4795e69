#include "methods/learning/confusion.h"

#include "base/error.h"
#include "base/json-rows.h"
#include "base/json.h"

double nadir_confusion_sum(NadirConfusion confusion, int mapped, int actual)
{
    const int count = confusion.legend->count;
    double sum = 0;
    const int end_row = mapped < 0 ? count : mapped + 1;
    const int end_column = actual < 0 ? count : actual + 1;
    for (int row = MAX(mapped, 0); row < end_row; row++)
        for (int column = MAX(actual, 0); column < end_column; column++)
            sum += nadir_confusion_at(confusion, row, column);
    return sum;
}

double nadir_confusion_overall(NadirConfusion confusion)
{
    double correct = 0;
    for (int i = 0; i < confusion.legend->count; i++)
        correct += nadir_confusion_at(confusion, i, i);
    return correct / nadir_confusion_sum(confusion, -1, -1);
}

/* Cohen's kappa. */
static double kappa_of(NadirConfusion confusion)
{
    double chance = 0;
    double all = nadir_confusion_sum(confusion, -1, -1);
    for (int i = 0; i < confusion.legend->count; i++)
        chance += nadir_confusion_sum(confusion, i, -1) * nadir_confusion_sum(confusion, -1, i) /
                  (all * all);
    return (nadir_confusion_overall(confusion) - chance) / (1 - chance);
}

JsonArray *nadir_confusion_report(NadirConfusion confusion, JsonObject *result)
{
    nadir_json_set_number(result, "overall", nadir_confusion_overall(confusion));
    nadir_json_set_number(result, "kappa", kappa_of(confusion));
    JsonArray *matrix = nadir_json_add_list(result, "matrix");
    JsonArray *classes = nadir_json_add_list(result, "classes");
    for (int i = 0; i < confusion.legend->count; i++) {
        JsonArray *row = json_array_new();
        for (int j = 0; j < confusion.legend->count; j++)
            json_array_add_int_element(row, (gint64)nadir_confusion_at(confusion, i, j));
        json_array_add_array_element(matrix, row);
        JsonObject *entry = nadir_rows_add(classes);
        nadir_json_set_string(entry, "name", confusion.legend->classes[i].name);
        nadir_json_set_number(entry, "producers",
                              nadir_confusion_at(confusion, i, i) /
                                  nadir_confusion_sum(confusion, -1, i));
        nadir_json_set_number(entry, "users",
                              nadir_confusion_at(confusion, i, i) /
                                  nadir_confusion_sum(confusion, i, -1));
    }
    return classes;
}

static const char *format_percent(NadirArena *arena, double share)
{
    return isnan(share) ? "–" : nadir_arena_printf(arena, _("%.1f %%"), 100 * share);
}

static void set_cell(NadirCells *table, int row, int column, const char *text)
{
    table->cells[row * table->columns + column] = text;
}

NadirCells nadir_confusion_table(NadirConfusion confusion, NadirArena *arena)
{
    const int count = confusion.legend->count;
    const int totals = count + 1;
    const int accuracies = count + 2;
    const int side = count + 3;
    const double kappa = kappa_of(confusion);
    NadirCells table = {
        .title = nadir_arena_printf(arena, _("Overall accuracy: %s. Kappa: %s."),
                                    format_percent(arena, nadir_confusion_overall(confusion)),
                                    isnan(kappa) ? "–" : nadir_arena_printf(arena, "%.3f", kappa)),
        .rows = side,
        .columns = side,
        .cells = nadir_arena_alloc(arena, const char *, (size_t)side *side)};
    set_cell(&table, 0, 0, _("Map ↓  Reference →"));
    set_cell(&table, 0, totals, _("Total"));
    set_cell(&table, totals, 0, _("Total"));
    set_cell(&table, 0, accuracies, _("User’s accuracy"));
    set_cell(&table, accuracies, 0, _("Producer’s accuracy"));
    for (int i = 0; i < count; i++) {
        const double correct = nadir_confusion_at(confusion, i, i);
        set_cell(&table, 0, i + 1, confusion.legend->classes[i].name);
        set_cell(&table, i + 1, 0, confusion.legend->classes[i].name);
        set_cell(&table, i + 1, accuracies,
                 format_percent(arena, correct / nadir_confusion_sum(confusion, i, -1)));
        set_cell(&table, accuracies, i + 1,
                 format_percent(arena, correct / nadir_confusion_sum(confusion, -1, i)));
    }
    for (int row = 0; row <= count; row++) {
        for (int column = 0; column <= count; column++) {
            double sum = nadir_confusion_sum(confusion, row < count ? row : -1,
                                             column < count ? column : -1);
            set_cell(&table, row + 1, column + 1, nadir_arena_printf(arena, "%.0f", sum));
        }
    }
    return table;
}
