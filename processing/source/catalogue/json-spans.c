#include "source/catalogue/json-spans.h"

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* From its opening quote to after its closing one. */
static const char *skip_string(const char *at)
{
    at++;
    for (;;) {
        at += strcspn(at, "\"\\");
        if (*at == '"')
            return at + 1;
        if (*at == '\0' || at[1] == '\0')
            return at + strlen(at);
        at += 2;
    }
}

/* To the comma or the bracket that follows it. */
static const char *skip_value(const char *at)
{
    size_t depth = 0;
    for (;;) {
        at += strcspn(at, depth > 0 ? "\"{}[]" : "\"{}[],");
        gboolean opens = *at == '{' || *at == '[';
        if (*at == '"') {
            at = skip_string(at);
            continue;
        }
        if (*at == '\0' || (depth == 0 && !opens))
            return at;
        if (opens)
            depth++;
        else
            depth--;
        at++;
    }
}

/* The list's opening bracket, or NULL. */
static const char *find_features(const char *text)
{
    const char *at = skip_spaces(text);
    if (*at != '{')
        return *at == '[' ? at : NULL;
    do {
        const char *name = skip_spaces(at + 1);
        if (*name != '"')
            return NULL;
        at = skip_spaces(skip_string(name));
        if (*at != ':')
            return NULL;
        at = skip_spaces(at + 1);
        if (*at == '[' && strncmp(name, "\"features\"", strlen("\"features\"")) == 0)
            return at;
        at = skip_value(at);
    } while (*at == ',');
    return NULL;
}

char *nadir_json_split_features(const char *text, guint limit, GArray *spans)
{
    const char *list = find_features(text);
    if (list == NULL)
        return NULL;
    const char *at = skip_spaces(list + 1);
    gboolean has_more = *at != ']';
    while (has_more && spans->len <= limit) {
        const char *end = skip_value(at);
        g_array_append_vals(spans, &(NadirTextSpan){.start = at, .length = end - at}, 1);
        has_more = *end == ',';
        at = has_more ? end + 1 : end;
    }
    GString *rest = g_string_new_len(text, list + 1 - text);
    if (!has_more)
        g_string_append(rest, at);
    return g_string_free(rest, FALSE);
}
