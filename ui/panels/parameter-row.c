#include "ui/panels/parameter-row.h"

#include "base/number.h"
#include "ui/controls/field.h"
#include "ui/controls/finder.h"
#include "ui/controls/slider.h"
#include "ui/panels/port-button.h"

enum {
    MAX_SLIDERS = 8
};

struct _NadirParameterRow {
    GtkBox parent;
    const NadirWorkspace *workspace;
    int position, index;
    const NadirParameter *parameter;
    gboolean is_refreshing;

    GtkWidget *sliders[MAX_SLIDERS];
    int slider_count;
    GtkWidget *drop_down; /* of choices, of fields, or of the band that a slider is for */
    GtkWidget *field;
    guint typing_drag;
    GtkWidget *port;
    GtkWidget *error_label;
};

G_DEFINE_FINAL_TYPE(NadirParameterRow, nadir_parameter_row, GTK_TYPE_BOX)

static void nadir_parameter_row_class_init(NadirParameterRowClass *class)
{
}

static void nadir_parameter_row_init(NadirParameterRow *self)
{
}

static const NadirStep *step_of(NadirParameterRow *self)
{
    return nadir_workspace_frame(self->workspace)->outcomes[self->position].step;
}

static void commit(NadirParameterRow *self, NadirValue *value, guint drag)
{
    const NadirValue *old = step_of(self)->values[self->index];
    nadir_show_text(self->error_label, NULL);
    gboolean same =
        value == NULL || old == NULL ? value == old : g_str_equal(value->text, old->text);
    if (same && !nadir_parameter_names_file(self->parameter))
        nadir_parameter_row_refresh(GTK_WIDGET(self));
    else
        nadir_document_set_value(self->workspace->document, self->position, self->index, value,
                                 drag);
}

/* Empty text restores the default. */
static gboolean commit_text(NadirParameterRow *self, const char *text, guint drag, GError **error)
{
    if (*text == '\0')
        text = self->parameter->default_value;
    g_autoptr(NadirValue) value =
        text != NULL ? nadir_value_parse(self->parameter, text, error) : NULL;
    if (text != NULL && value == NULL)
        return FALSE;
    commit(self, value, drag);
    return TRUE;
}

static const NadirImage *input_of(NadirParameterRow *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    for (int i = self->position; i-- > 0;)
        if (nadir_frame_stage(frame, i) != NULL)
            return nadir_frame_stage(frame, i)->output;
    return frame->result->source;
}

/* The band that the slider of a PER_BAND parameter is for, or -1 for all. */
static int chosen_band(NadirParameterRow *self)
{
    if (self->drop_down == NULL)
        return -1;
    guint selected = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->drop_down));
    return selected != GTK_INVALID_LIST_POSITION ? (int)selected - 1 : -1;
}

/* The first number stands in for those that the value lacks. */
static double number_at(const NadirValue *value, int item)
{
    if (value == NULL)
        return NAN;
    if (item < 0 || item >= value->count)
        return value->numbers[0];
    return value->numbers[item];
}

static void follow_slider(NadirParameterRow *self, double number, guint drag, GtkWidget *slider)
{
    int item = MAX(chosen_band(self), 0);
    int count = chosen_band(self) >= 0 ? input_of(self)->band_count : self->slider_count;
    const NadirValue *value = step_of(self)->values[self->index];
    if (self->parameter->type == NADIR_PARAMETER_LIST)
        count = value != NULL ? value->count : 0;
    while (self->slider_count > 1 && self->sliders[item] != slider)
        item++;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; !isnan(number) && i < count; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "," : "",
                               nadir_number_text(i == item ? number : number_at(value, i)).text);
    g_autoptr(GError) error = NULL;
    if (!commit_text(self, text->str, drag, &error)) {
        nadir_slider_mark_invalid(slider);
        nadir_show_text(self->error_label, error->message);
    }
}

static void add_slider(NadirParameterRow *self, const char *title)
{
    const NadirParameter *parameter = self->parameter;
    GtkWidget *slider = nadir_pack(self, nadir_slider_new(title, parameter->unit), NULL);
    self->sliders[self->slider_count] = slider;
    self->slider_count++;
    nadir_slider_set_stride(slider, parameter->stride);
    nadir_slider_set_range(slider, parameter->slider.minimum, parameter->slider.maximum,
                           parameter->logarithmic, parameter->digits);
    nadir_connect(slider, "edited", follow_slider, self);
}

static void follow_drop_down(NadirParameterRow *self)
{
    if (self->is_refreshing)
        return;
    if (self->parameter->choices == NULL) {
        nadir_parameter_row_refresh(GTK_WIDGET(self));
        return;
    }
    guint selected = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->drop_down));
    commit_text(self, self->parameter->choices[selected].word, 0, NULL);
}

static void add_drop_down(NadirParameterRow *self)
{
    const NadirParameter *parameter = self->parameter;
    g_autoptr(GPtrArray) titles = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const NadirChoice *choice = parameter->choices; choice != NULL && choice->word != NULL;
         choice++)
        g_ptr_array_add(titles, (gpointer)_(choice->title));
    self->drop_down = nadir_drop_down_new((const char *const *)titles->pdata);
    nadir_connect(self->drop_down, "notify::selected", follow_drop_down, self);
    if (parameter->choices != NULL) {
        nadir_pack_titled(self, _(parameter->title), self->drop_down);
        return;
    }
    g_autofree char *name = g_strdup_printf(_("Bands for: %s"), _(parameter->title));
    nadir_set_accessible_name(self->drop_down, name);
    nadir_slider_add_control(self->sliders[0], nadir_pack(NULL, self->drop_down, "quiet"));
}

/* The first item leaves the choice to the step. */
static void follow_field_list(NadirParameterRow *self)
{
    if (self->is_refreshing)
        return;
    GtkDropDown *list = GTK_DROP_DOWN(self->drop_down);
    g_autofree char *name =
        g_strdup(gtk_string_object_get_string(gtk_drop_down_get_selected_item(list)));
    commit_text(self, gtk_drop_down_get_selected(list) > 0 ? name : "", 0, NULL);
}

static void follow_field(NadirParameterRow *self)
{
    g_autoptr(GError) error = NULL;
    if (!commit_text(self, nadir_field_text(self->field), 0, &error)) {
        nadir_field_mark_invalid(self->field);
        nadir_show_text(self->error_label, error->message);
    }
    self->typing_drag = nadir_new_drag();
}

/* Half-typed text is not yet an error. */
static void follow_typing(NadirParameterRow *self)
{
    if (*nadir_field_text(self->field) != '\0')
        commit_text(self, nadir_field_text(self->field), self->typing_drag, NULL);
}

static gboolean names_one_band(const NadirParameter *parameter)
{
    return parameter->type == NADIR_PARAMETER_TEXT && g_str_equal(parameter->name, "band");
}

static gboolean names_bands(const NadirParameter *parameter)
{
    return parameter->type == NADIR_PARAMETER_BANDS || names_one_band(parameter);
}

/* A band is added to a list, and otherwise replaces the one that is there. */
static void take_band(NadirParameterRow *self, int band, GtkWidget *finder)
{
    gtk_popover_popdown(GTK_POPOVER(gtk_widget_get_ancestor(finder, GTK_TYPE_POPOVER)));
    const NadirValue *value = step_of(self)->values[self->index];
    g_autofree char *word =
        nadir_bands_to_text(input_of(self), (NadirBandChoice){.count = 1, .bands = {band}});
    g_autofree char *text = value != NULL && !names_one_band(self->parameter)
                                ? g_strconcat(value->text, ",", word, NULL)
                                : g_strdup(word);
    commit_text(self, text, 0, NULL);
}

static void fill_band_menu(GtkMenuButton *button, gpointer self)
{
    const NadirImage *input = input_of(self);
    GtkWidget *finder = nadir_finder_new(_("Search the bands"), 200);
    for (int i = 0; i < input->band_count; i++) {
        g_autofree char *title = nadir_band_title(&input->bands[i]);
        nadir_finder_add(finder, title, NULL, NULL);
    }
    nadir_connect(finder, "chosen", take_band, self);
    gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", finder, NULL));
}

static void add_band_menu(NadirParameterRow *self, GtkWidget *row)
{
    g_autofree char *name = g_strdup_printf(_("Choose a band for: %s"), _(self->parameter->title));
    GtkWidget *button =
        nadir_pack(row, nadir_menu_button_new("pan-down-symbolic", name, NULL), "flat snug");
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), fill_band_menu, self, NULL);
}

static void add_field(NadirParameterRow *self)
{
    nadir_pack_paragraph(self, _(self->parameter->title), NULL);
    GtkWidget *row = nadir_pack_row(self, 2, NULL);
    self->field = nadir_pack(row, nadir_field_new(_(self->parameter->title), 0), NULL);
    if (names_bands(self->parameter))
        add_band_menu(self, row);
    g_autoptr(GString) items = g_string_new(NULL);
    for (const char *const *item = self->parameter->items; item != NULL && *item != NULL; item++)
        g_string_append_printf(items, "%s%s", items->len > 0 ? ", " : "", _(*item));
    nadir_field_hint(self->field, items->str);
    self->typing_drag = nadir_new_drag();
    nadir_connect(self->field, "entered", follow_field, self);
    if (self->parameter->load != NULL)
        nadir_connect(self->field, "typed", follow_typing, self);
}

static void take_file(NadirParameterRow *self, NadirValue *value)
{
    commit(self, value, 0);
}

static void refuse_file(NadirParameterRow *self, const char *cause)
{
    nadir_show_text(self->error_label, cause);
}

static void add_port(NadirParameterRow *self)
{
    self->port =
        nadir_pack_titled(self, _(self->parameter->title),
                          nadir_port_button_new(self->workspace->document, self->parameter));
    nadir_connect(self->port, "chosen", take_file, self);
    nadir_connect(self->port, "failed", refuse_file, self);
}

/* A field for all the numbers, and a slider for each of the first few. */
static void add_list(NadirParameterRow *self)
{
    add_field(self);
    for (int i = 0; i < MAX_SLIDERS; i++) {
        g_autofree char *title = g_strdup_printf("%s: %d", _(self->parameter->title), i + 1);
        add_slider(self, title);
    }
}

GtkWidget *nadir_parameter_row_new(const NadirWorkspace *workspace, int position, int index)
{
    NadirParameterRow *self = g_object_new(nadir_parameter_row_get_type(), "orientation",
                                           GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
    self->workspace = workspace;
    self->position = position;
    self->index = index;
    const NadirParameter *parameter = nadir_module_parameter(step_of(self)->module, index);
    self->parameter = parameter;
    nadir_set_tooltip(GTK_WIDGET(self), _(parameter->help));

    if (parameter->type == NADIR_PARAMETER_LIST) {
        add_list(self);
    } else if (parameter->items != NULL && parameter->default_value != NULL &&
               parameter->slider.maximum > parameter->slider.minimum) {
        for (int i = 0; i < MAX_SLIDERS && parameter->items[i] != NULL; i++) {
            g_autofree char *title =
                g_strdup_printf("%s: %s", _(parameter->title), _(parameter->items[i]));
            add_slider(self, title);
        }
    } else if (nadir_parameter_is_numeric(parameter) && parameter->items == NULL) {
        add_slider(self, _(parameter->title));
    } else if (nadir_parameter_names_file(parameter)) {
        add_port(self);
    } else if (parameter->field_of != NULL) {
        self->drop_down = nadir_pack_titled(self, _(parameter->title), nadir_drop_down_new(NULL));
        nadir_connect(self->drop_down, "notify::selected", follow_field_list, self);
    } else if (parameter->choices == NULL) {
        add_field(self);
    }
    if (parameter->choices != NULL || parameter->type == NADIR_PARAMETER_PER_BAND)
        add_drop_down(self);
    self->error_label = nadir_pack_paragraph(self, NULL, "error caption");
    return GTK_WIDGET(self);
}

static void list_bands(NadirParameterRow *self)
{
    const NadirImage *input = input_of(self);
    g_autofree const char **names = g_new0(const char *, input->band_count + 2);
    names[0] = _("All bands");
    for (int i = 0; i < input->band_count; i++)
        names[i + 1] = input->bands[i].name;
    nadir_drop_down_set_items(self->drop_down, names);
    gtk_widget_set_visible(self->drop_down, input->band_count > 1);
}

/* Returns the step's insight if it gives a range to this parameter's slider, or else NULL. */
static const NadirInsight *find_insight(NadirParameterRow *self)
{
    const NadirExplanation *explanation =
        nadir_insights_get(self->workspace->insights, self->position);
    if (explanation == NULL ||
        g_strcmp0(explanation->insight.parameter, self->parameter->name) != 0)
        return NULL;
    return &explanation->insight;
}

static void set_slider_ranges(NadirParameterRow *self, const NadirInsight *insight)
{
    const NadirParameter *parameter = self->parameter;
    int digits = 0;
    if (parameter->type != NADIR_PARAMETER_INTEGER)
        digits = (int)CLAMP(2 - floor(log10(insight->slider_maximum)), 0, 12);
    int count = parameter->type == NADIR_PARAMETER_LIST ? self->slider_count : 1;
    for (int i = 0; i < count; i++)
        nadir_slider_set_range(self->sliders[i], insight->slider_minimum, insight->slider_maximum,
                               parameter->logarithmic, digits);
}

static void refresh_sliders(NadirParameterRow *self, const NadirValue *value)
{
    const NadirParameter *parameter = self->parameter;
    const NadirInsight *insight = find_insight(self);
    if (insight != NULL && insight->slider_maximum > insight->slider_minimum)
        set_slider_ranges(self, insight);
    if (parameter->type == NADIR_PARAMETER_LIST) {
        for (int i = 0; i < self->slider_count; i++)
            gtk_widget_set_visible(self->sliders[i], value != NULL && i < value->count);
    }

    gboolean varies = parameter->type == NADIR_PARAMETER_PER_BAND && chosen_band(self) < 0 &&
                      value != NULL && value->count > 1;
    const char *placeholder = parameter->automatic;
    if (varies)
        placeholder = _("varies");
    else if (parameter->may_be_automatic && placeholder == NULL)
        placeholder = _("auto");
    const char *unit = parameter->unit;
    if (insight != NULL && insight->slider_unit != NULL)
        unit = nadir_band_unit(&(NadirBand){.unit = insight->slider_unit});
    double resting = insight != NULL ? insight->automatic_value : NAN;
    for (int i = 0; i < self->slider_count; i++) {
        double number = varies ? NAN : number_at(value, MAX(i, chosen_band(self)));
        nadir_slider_show(self->sliders[i], number, placeholder, resting);
        nadir_slider_set_unit(self->sliders[i], unit);
    }
}

static void suggest_band(NadirParameterRow *self)
{
    g_autofree char *hint =
        g_strdup_printf(_("A name such as %s, or a number"), input_of(self)->bands->name);
    nadir_field_hint(self->field, hint);
}

/* Returns the features whose field the parameter names, or NULL. */
static const NadirFeatures *find_features(NadirParameterRow *self)
{
    const NadirValue *port = nadir_step_get(step_of(self), self->parameter->field_of);
    if (port == NULL)
        return NULL;
    if (port->reference == NULL)
        return port->features;
    const NadirFeatureSet *set = nadir_project_find_set(
        nadir_document_project(self->workspace->document), port->reference, NULL);
    return set != NULL ? set->features : port->features;
}

/* A name that the features lack is listed too, since it is the step's value. */
static void list_fields(NadirParameterRow *self, const NadirValue *value)
{
    const NadirFeatures *features = find_features(self);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (int i = 0; features != NULL && features->fields[i] != NULL; i++)
        g_ptr_array_add(names, features->fields[i]);
    guint index = names->len;
    if (value != NULL && !g_ptr_array_find_with_equal_func(names, value->text, g_str_equal, &index))
        g_ptr_array_add(names, value->text);
    g_ptr_array_insert(names, 0, (gpointer)_("Automatic"));
    nadir_drop_down_set_items(self->drop_down, (const char *const *)names->pdata);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->drop_down), value != NULL ? index + 1 : 0);
}

void nadir_parameter_row_refresh(GtkWidget *row)
{
    NadirParameterRow *self = NADIR_PARAMETER_ROW(row);
    const NadirValue *value = step_of(self)->values[self->index];
    gtk_widget_set_visible(
        row,
        nadir_stage_uses(nadir_frame_stage(nadir_workspace_frame(self->workspace), self->position),
                         step_of(self), self->parameter));
    self->is_refreshing = TRUE;
    if (self->parameter->type == NADIR_PARAMETER_PER_BAND)
        list_bands(self);
    if (self->slider_count > 0)
        refresh_sliders(self, value);
    if (self->parameter->choices != NULL)
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->drop_down), value->choice);
    if (self->field != NULL)
        nadir_field_show(self->field, value != NULL ? value->text : "");
    if (self->parameter->type == NADIR_PARAMETER_BANDS)
        suggest_band(self);
    if (self->parameter->field_of != NULL)
        list_fields(self, value);
    if (self->port != NULL)
        nadir_port_button_show(self->port, value);
    self->is_refreshing = FALSE;
}

GtkWidget *nadir_parameter_row_slider(GtkWidget *row)
{
    return NADIR_PARAMETER_ROW(row)->sliders[0];
}

static gboolean reword_flag(const GMatchInfo *match, GString *text, gpointer data)
{
    const GPtrArray *steps = data;
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *rest = g_match_info_fetch(match, 2);
    const NadirParameter *parameter = NULL;
    for (guint i = 0; i < steps->len; i++) {
        const NadirStep *step = steps->pdata[i];
        const int index = nadir_module_find_parameter(step->module, name, NULL);
        if (index >= 0 && (step->enabled || parameter == NULL))
            parameter = nadir_module_parameter(step->module, index);
    }
    if (parameter == NULL) {
        g_string_append(text, whole);
        return FALSE;
    }
    const NadirChoice *choice = *rest != '\0' ? parameter->choices : NULL;
    while (choice != NULL && choice->word != NULL && !g_str_equal(choice->word, rest + 1))
        choice++;
    if (choice != NULL && choice->word != NULL)
        g_string_append_printf(text, _("“%s: %s”"), _(parameter->title), _(choice->title));
    else
        g_string_append_printf(text, _("“%s”%s"), _(parameter->title),
                               g_regex_match_simple("^ [A-Z,]+$", rest, 0, 0) ? "" : rest);
    return FALSE;
}

char *nadir_reword_flags(const char *message, const GPtrArray *steps)
{
    g_autoptr(GRegex) flag =
        g_regex_new("(?<![\\w-])--([a-z][a-z0-9-]*)((?: [A-Z]+(?:,[A-Z])?| [a-z0-9-]+)?)",
                    G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(flag, message, -1, 0, 0, reword_flag, (gpointer)steps, NULL);
}
