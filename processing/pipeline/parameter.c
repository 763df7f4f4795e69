#include "pipeline/parameter.h"

#include "base/error.h"
#include "base/number.h"
#include "source/input-path.h"
#include "source/products/scene-open.h"
#include "source/vector/vector-file.h"

static const struct {
    const char *name, *placeholder;
} types[] = {
    [NADIR_PARAMETER_NUMBER] = {"number", "NUMBER"},
    [NADIR_PARAMETER_INTEGER] = {"integer", "N"},
    [NADIR_PARAMETER_NUMBERS] = {"numbers", NULL},
    [NADIR_PARAMETER_PER_BAND] = {"per-band", "LIST"},
    [NADIR_PARAMETER_CHOICE] = {"choice", NULL},
    [NADIR_PARAMETER_BANDS] = {"bands", "BANDS"},
    [NADIR_PARAMETER_RASTER] = {"raster", "FILE"},
    [NADIR_PARAMETER_TEXT] = {"text", "TEXT"},
    [NADIR_PARAMETER_FILE] = {"file", "FILE"},
    [NADIR_PARAMETER_FEATURES] = {"features", "FILE"},
    [NADIR_PARAMETER_LIST] = {"list", "LIST"},
};

gboolean nadir_parameter_is_numeric(const NadirParameter *parameter)
{
    switch (parameter->type) {
    case NADIR_PARAMETER_NUMBER:
    case NADIR_PARAMETER_INTEGER:
    case NADIR_PARAMETER_NUMBERS:
    case NADIR_PARAMETER_PER_BAND:
    case NADIR_PARAMETER_LIST:
        return TRUE;
    default:
        return FALSE;
    }
}

gboolean nadir_parameter_names_file(const NadirParameter *parameter)
{
    return parameter->type == NADIR_PARAMETER_RASTER || parameter->type == NADIR_PARAMETER_FILE ||
           parameter->type == NADIR_PARAMETER_FEATURES;
}

const char *nadir_parameter_type_name(const NadirParameter *parameter)
{
    return types[parameter->type].name;
}

char *nadir_parameter_placeholder(const NadirParameter *parameter)
{
    const char *placeholder = types[parameter->type].placeholder;
    if (placeholder != NULL) {
        if (!parameter->may_be_automatic)
            return g_strdup(placeholder);
        const char *automatic = parameter->automatic != NULL ? parameter->automatic : "auto";
        return g_strconcat(placeholder, "|", automatic, NULL);
    }
    GString *words = g_string_new(NULL);
    for (const char *const *item = parameter->items; item != NULL && *item != NULL; item++)
        g_string_append(words, words->len > 0 ? ",N" : "N");
    for (const NadirChoice *choice = parameter->choices; choice != NULL && choice->word != NULL;
         choice++)
        g_string_append_printf(words, "%s%s", words->len > 0 ? "|" : "", choice->word);
    return g_string_free(words, FALSE);
}

static gboolean parse_list(const NadirParameter *parameter, NadirValue *value, GError **error)
{
    value->words = g_strsplit(value->text, ",", -1);
    value->count = (int)g_strv_length(value->words);
    gboolean complete = value->count > 0;
    for (int i = 0; i < value->count; i++) {
        g_strstrip(value->words[i]);
        if (*value->words[i] == '\0')
            complete = FALSE;
    }
    if (!complete)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s: a value is missing in “%s”."),
                          parameter->name, value->text);
    if (value->count <= NADIR_MAX_BANDS)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s takes at most %d values."), parameter->name,
                      NADIR_MAX_BANDS);
}

static gboolean parse_numbers(const NadirParameter *parameter, NadirValue *value, GError **error)
{
    int items = parameter->items != NULL ? (int)g_strv_length((char **)parameter->items) : 0;
    if (items > 0 && value->count != items)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--%s takes %d numbers with commas between them, not “%s”."),
                          parameter->name, items, value->text);
    gboolean is_scalar =
        parameter->type == NADIR_PARAMETER_NUMBER || parameter->type == NADIR_PARAMETER_INTEGER;
    if (is_scalar && value->count > 1)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--%s takes one number, written with a decimal point, not “%s”."),
                          parameter->name, value->text);

    value->numbers = g_new(double, value->count);
    for (int i = 0; i < value->count; i++) {
        double number = nadir_number_parse(value->words[i]);
        value->numbers[i] = number;
        if (parameter->may_be_automatic && (g_ascii_strcasecmp(value->words[i], "auto") == 0 ||
                                            g_strcmp0(value->words[i], parameter->automatic) == 0))
            continue;
        if (isnan(number))
            return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s: “%s” is not a number."),
                              parameter->name, value->words[i]);
        if (parameter->type == NADIR_PARAMETER_INTEGER && number != floor(number))
            return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s: “%s” is not a whole number."),
                              parameter->name, value->words[i]);
        if (number < parameter->range.minimum || number > parameter->range.maximum)
            return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s must be from %s to %s, not %s."),
                              parameter->name, nadir_number_text(parameter->range.minimum).text,
                              nadir_number_text(parameter->range.maximum).text, value->words[i]);
    }
    return TRUE;
}

static gboolean parse_choice(const NadirParameter *parameter, NadirValue *value, GError **error)
{
    for (int i = 0; parameter->choices[i].word != NULL; i++) {
        if (g_ascii_strcasecmp(parameter->choices[i].word, value->text) == 0) {
            value->choice = i;
            return TRUE;
        }
    }
    g_autofree char *words = nadir_parameter_placeholder(parameter);
    return nadir_fail(error, NADIR_ERROR_USAGE, _("--%s must be one of %s, not “%s”."),
                      parameter->name, words, value->text);
}

static gboolean parse_raster(NadirValue *value, GError **error)
{
    value->raster = nadir_scene_open_port(value->text, error);
    if (value->raster == NULL)
        return FALSE;
    value->reference = value->raster->reference;
    return TRUE;
}

static gboolean parse_features(NadirValue *value, GError **error)
{
    if (nadir_is_reference(value->text)) {
        value->reference = value->text + strlen("@");
        return TRUE;
    }
    value->features = nadir_features_load(value->text, error);
    return value->features != NULL;
}

static gboolean parse(const NadirParameter *parameter, NadirValue *value, GError **error)
{
    if (parameter->type == NADIR_PARAMETER_RASTER)
        return parse_raster(value, error);
    if (parameter->type == NADIR_PARAMETER_FEATURES)
        return parse_features(value, error);
    if (parameter->load != NULL) {
        value->contents = parameter->load(value->text, error);
        value->unload = parameter->unload;
        return value->contents != NULL;
    }
    g_strstrip(value->text);
    if (parameter->type == NADIR_PARAMETER_TEXT)
        return TRUE;
    if (parameter->type == NADIR_PARAMETER_CHOICE)
        return parse_choice(parameter, value, error);
    if (!parse_list(parameter, value, error))
        return FALSE;
    return !nadir_parameter_is_numeric(parameter) || parse_numbers(parameter, value, error);
}

NadirValue *nadir_value_parse(const NadirParameter *parameter, const char *text, GError **error)
{
    g_autoptr(NadirValue) value = g_atomic_rc_box_new0(NadirValue);
    value->text = g_strdup(text);
    return parse(parameter, value, error) ? g_steal_pointer(&value) : NULL;
}

NadirValue *nadir_value_ref(NadirValue *value)
{
    return g_atomic_rc_box_acquire(value);
}

static void clear_value(gpointer data)
{
    NadirValue *value = data;
    g_free(value->text);
    g_strfreev(value->words);
    g_free(value->numbers);
    g_clear_pointer(&value->raster, nadir_scene_unref);
    g_clear_pointer(&value->features, nadir_features_unref);
    g_clear_pointer(&value->contents, value->unload);
}

void nadir_value_unref(NadirValue *value)
{
    g_atomic_rc_box_release_full(value, clear_value);
}

double nadir_value_for_band(const NadirValue *value, int band)
{
    return value->numbers[value->count > 1 ? band : 0];
}
