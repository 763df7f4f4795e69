#include "cli/results.h"

#include "base/error.h"
#include "base/json.h"

#include <stdio.h>

/* Longer lists, such as spectra, are left to --report. */
enum {
    MAX_ITEMS = 8,
    MAX_ROWS = 300,
};

static void print_value(JsonNode *node);

static void print_field(JsonObject *object, const char *name, JsonNode *node, gpointer unused)
{
    printf("  %s ", name);
    print_value(node);
}

static void print_list(JsonArray *list)
{
    guint length = json_array_get_length(list);
    putchar('[');
    for (guint i = 0; i < MIN(length, MAX_ITEMS); i++) {
        fputs(i > 0 ? ", " : "", stdout);
        print_value(json_array_get_element(list, i));
    }
    fputs(length > MAX_ITEMS ? ", ...]" : "]", stdout);
}

static void print_value(JsonNode *node)
{
    if (JSON_NODE_HOLDS_ARRAY(node)) {
        print_list(json_node_get_array(node));
    } else if (JSON_NODE_HOLDS_OBJECT(node)) {
        json_object_foreach_member(json_node_get_object(node), print_field, NULL);
    } else if (json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        fputs(g_ascii_formatd(text, sizeof text, "%.7g", json_node_get_double(node)), stdout);
    } else {
        g_autofree char *text = json_to_string(node, FALSE);
        fputs(text, stdout);
    }
}

static void print_omitted_count(const char *module, guint length)
{
    if (length > MAX_ROWS)
        printf(_("%s:  and %u more, which --table or --report gives\n"), module, length - MAX_ROWS);
}

static void print_row(const char *module, JsonNode *row)
{
    printf("%s:", module);
    print_value(row);
    putchar('\n');
}

static void print_member(const char *module, const char *name, JsonNode *node,
                         const NadirLazyJson *report)
{
    const NadirLazyList *lazy = nadir_lazy_json_find(report, node);
    guint length = nadir_json_length(node);
    if (lazy != NULL) {
        for (guint i = 0; i < MIN(lazy->count, MAX_ROWS); i++) {
            g_autofree char *text = lazy->make_item(lazy->data, i);
            g_autoptr(JsonNode) row = json_from_string(text, NULL);
            print_row(module, row);
        }
        print_omitted_count(module, lazy->count);
    } else if (length > 0 && JSON_NODE_HOLDS_OBJECT(nadir_json_item(node, 0))) {
        for (guint i = 0; i < MIN(length, MAX_ROWS); i++)
            print_row(module, nadir_json_item(node, i));
        print_omitted_count(module, length);
    } else {
        printf("%s:", module);
        print_field(NULL, name, node, NULL);
        putchar('\n');
    }
}

void nadir_results_print(JsonArray *steps, const NadirLazyJson *report)
{
    for (guint i = 0; i < json_array_get_length(steps); i++) {
        JsonObject *step = json_array_get_object_element(steps, i);
        JsonObjectIter members;
        json_object_iter_init_ordered(&members, json_object_get_object_member(step, "result"));
        const char *name;
        JsonNode *node;
        while (json_object_iter_next_ordered(&members, &name, &node))
            print_member(json_object_get_string_member(step, "module"), name, node, report);
    }
}
