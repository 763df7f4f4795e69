#include "cli/results.h"

#include "core/error.h"

#include <stdio.h>

/* Longer lists, such as spectra, are left to --report. */
enum {
    MOST_ITEMS = 8,
    MOST_ROWS = 300,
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
    for (guint i = 0; i < MIN(length, MOST_ITEMS); i++) {
        fputs(i > 0 ? ", " : "", stdout);
        print_value(json_array_get_element(list, i));
    }
    fputs(length > MOST_ITEMS ? ", ...]" : "]", stdout);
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

static void print_member(JsonObject *result, const char *name, JsonNode *node, gpointer module)
{
    JsonArray *list = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    guint length = list != NULL ? json_array_get_length(list) : 0;
    gboolean is_table = length > 0 && JSON_NODE_HOLDS_OBJECT(json_array_get_element(list, 0));
    for (guint i = 0; i < (is_table ? MIN(length, MOST_ROWS) : 1); i++) {
        printf("%s:", (const char *)module);
        if (is_table)
            print_value(json_array_get_element(list, i));
        else
            print_field(result, name, node, NULL);
        putchar('\n');
    }
    if (is_table && length > MOST_ROWS)
        printf(_("%s:  and %u more, which --table or --report gives\n"), (const char *)module,
               length - MOST_ROWS);
}

void nadir_results_print(JsonArray *steps)
{
    for (guint i = 0; i < json_array_get_length(steps); i++) {
        JsonObject *step = json_array_get_object_element(steps, i);
        json_object_foreach_member(json_object_get_object_member(step, "result"), print_member,
                                   (gpointer)json_object_get_string_member(step, "module"));
    }
}
