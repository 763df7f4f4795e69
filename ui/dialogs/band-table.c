/* What each band is taken to be and why, as a table in which users can say otherwise. That becomes
 * the layer's first step. */
#include "base/number.h"
#include "raster/packing.h"
#include "ui/dialogs/dialogs.h"
#include "ui/presets/presets.h"

enum {
    MAX_ROWS = 500
};

typedef enum {
    NAME,
    WAVELENGTH,
    SCALE,
    OFFSET,
    ENTRY_COUNT
} Entry;

/* The column of the roles comes between the first two entries. */
enum {
    ROLE_COLUMN = 1
};
static const int entry_columns[ENTRY_COUNT] = {
    [NAME] = 0, [WAVELENGTH] = 2, [SCALE] = 3, [OFFSET] = 4};

typedef struct {
    GtkWidget *entries[ENTRY_COUNT], *role;
} Row;

typedef struct {
    const char *parameter, *title;
} AcquisitionField;

static const AcquisitionField acquisition_fields[] = {
    {"sensor", N_("Sensor")}, {"date", N_("Date")}, {"sun-elevation", N_("Sun elevation")}};

typedef struct {
    NadirArena *arena;
    NadirDocument *document;
    NadirLayer *layer; /* a copy, which has the step */
    NadirStep *step;
    const NadirImage *image; /* as the step described it when the table was opened */
    GtkWidget *window, *acquisition_fields[G_N_ELEMENTS(acquisition_fields)], *quantity, *error;
    Row *rows;
    int row_count;
} Table;

static const char *text_of(GtkWidget *entry)
{
    return gtk_editable_get_text(GTK_EDITABLE(entry));
}

static int quantity_parameter(const Table *self)
{
    return nadir_module_find_parameter(self->step->module, "quantity", NULL);
}

/* Rewrites a number with a decimal point. Other text stays, so that the step refuses it. */
static const char *read_number(Table *self, GtkWidget *entry, double fallback)
{
    double value = *text_of(entry) != '\0' ? nadir_readable_parse(text_of(entry)) : fallback;
    return isnan(value) ? text_of(entry)
                        : nadir_arena_string(self->arena, nadir_number_text(value).text);
}

static gboolean set_list(Table *self, const char *parameter, GPtrArray *items, gboolean is_wanted,
                         GError **error)
{
    g_ptr_array_add(items, NULL);
    g_autofree char *text = g_strjoinv(",", (char **)items->pdata);
    return nadir_step_set(self->step, parameter, is_wanted ? text : NULL, error);
}

static gboolean read_identities(Table *self, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) roles = g_ptr_array_new();
    g_autoptr(GPtrArray) wavelengths = g_ptr_array_new();
    gboolean has_names = FALSE;
    gboolean has_wavelengths = FALSE;
    gboolean has_roles = nadir_step_get(self->step, "roles") != NULL;
    for (int i = 0; i < self->row_count; i++) {
        const Row *row = &self->rows[i];
        NadirRole role = gtk_drop_down_get_selected(GTK_DROP_DOWN(row->role));
        g_ptr_array_add(names, (gpointer)text_of(row->entries[NAME]));
        g_ptr_array_add(roles, (gpointer)(role != NADIR_ROLE_NONE ? nadir_role_name(role) : "-"));
        g_ptr_array_add(wavelengths, (gpointer)read_number(self, row->entries[WAVELENGTH],
                                                           self->image->bands[i].wavelength_nm));
        has_names |= *text_of(row->entries[NAME]) != '\0';
        has_roles |= role != self->image->bands[i].role;
        has_wavelengths |= *text_of(row->entries[WAVELENGTH]) != '\0';
    }
    return set_list(self, "names", names, has_names, error) &&
           set_list(self, "roles", roles, has_roles, error) &&
           set_list(self, "wavelengths", wavelengths, has_wavelengths, error);
}

static gboolean read_scales(Table *self, GError **error)
{
    g_autoptr(GPtrArray) scales = g_ptr_array_new();
    g_autoptr(GPtrArray) offsets = g_ptr_array_new();
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (int i = 0; i < self->row_count; i++) {
        GtkWidget *const *entries = self->rows[i].entries;
        NadirScale product_scale = nadir_band_as_stored(&self->image->bands[i]).calibration.product;
        g_ptr_array_add(scales,
                        (gpointer)read_number(self, entries[SCALE],
                                              product_scale.gain != 0 ? product_scale.gain : 1));
        g_ptr_array_add(offsets,
                        (gpointer)read_number(self, entries[OFFSET], product_scale.offset));
        if (*text_of(entries[SCALE]) != '\0' || *text_of(entries[OFFSET]) != '\0')
            g_ptr_array_add(chosen, (gpointer)nadir_arena_printf(self->arena, "%d", i + 1));
    }
    int count = (int)chosen->len;
    return set_list(self, "scale", scales, count > 0, error) &&
           set_list(self, "offset", offsets, count > 0, error) &&
           set_list(self, "only", chosen, count > 0 && count < self->row_count, error);
}

static gboolean read_acquisition(Table *self, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(acquisition_fields); i++) {
        const char *text = *text_of(self->acquisition_fields[i]) != '\0'
                               ? read_number(self, self->acquisition_fields[i], 0)
                               : NULL;
        if (!nadir_step_set(self->step, acquisition_fields[i].parameter, text, error))
            return FALSE;
    }
    const NadirChoice *choices =
        nadir_module_parameter(self->step->module, quantity_parameter(self))->choices;
    return nadir_step_set(self->step, "quantity",
                          choices[gtk_drop_down_get_selected(GTK_DROP_DOWN(self->quantity))].word,
                          error);
}

static void apply(Table *self)
{
    g_autoptr(GError) error = NULL;
    if (!read_acquisition(self, &error) ||
        (self->row_count > 0 && (!read_identities(self, &error) || !read_scales(self, &error)))) {
        nadir_show_text(self->error, error->message);
        return;
    }
    const NadirFrame *trial = nadir_frame_new_alone(nadir_layer_copy(self->layer));
    g_autoptr(NadirArena) arena = trial->arena;
    nadir_show_text(self->error, trial->outcomes->error);
    if (trial->outcomes->error != NULL)
        return;
    nadir_document_commit(self->document, nadir_layer_copy(self->layer), 0);
    gtk_window_close(GTK_WINDOW(self->window));
}

/* The hint is the detected value, and the text is the user's. */
static GtkWidget *new_entry(const char *name, const char *hint, const char *text, int width)
{
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", hint, "text",
                                    text != NULL ? text : "", "width-chars", width,
                                    "max-width-chars", width, "activates-default", TRUE, NULL);
    nadir_set_accessible_name(entry, name);
    return entry;
}

static const char *format_number(Table *self, double value, gboolean is_shown)
{
    return is_shown ? nadir_arena_printf(self->arena, "%.8g", value) : NULL;
}

static void add_row(Table *self, GtkGrid *grid, const char *const *titles, const char *const *roles,
                    int index)
{
    const NadirBand *band = &self->image->bands[index];
    NadirQuantity scaled_quantity;
    const NadirBand stored = nadir_band_as_stored(band);
    NadirScale scale = nadir_band_scale(&stored, &scaled_quantity);
    gboolean has_scale = band->value_evidence == NADIR_EVIDENCE_USER &&
                         nadir_step_get(self->step, "scale") != NULL && scale.gain != 0;
    const char *hints[] = {band->name,
                           format_number(self, band->wavelength_nm, band->wavelength_nm > 0),
                           format_number(self, scale.gain, scale.gain != 0),
                           format_number(self, scale.offset, scale.gain != 0)};
    const gboolean is_set_by_user[] = {nadir_step_get(self->step, "names") != NULL,
                                       nadir_step_get(self->step, "wavelengths") != NULL, has_scale,
                                       has_scale};
    Row *row = &self->rows[index];
    for (Entry entry = 0; entry < ENTRY_COUNT; entry++) {
        row->entries[entry] = new_entry(
            nadir_arena_printf(self->arena, "%s %d", titles[entry_columns[entry]], index + 1),
            hints[entry], is_set_by_user[entry] ? hints[entry] : NULL,
            entry == WAVELENGTH ? 7 : 10);
        gtk_grid_attach(grid, row->entries[entry], entry_columns[entry], index + 1, 1, 1);
    }
    row->role = gtk_drop_down_new_from_strings(roles);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(row->role), band->role);
    nadir_set_accessible_name(
        row->role, nadir_arena_printf(self->arena, "%s %d", titles[ROLE_COLUMN], index + 1));
    gtk_grid_attach(grid, row->role, ROLE_COLUMN, index + 1, 1, 1);

    NadirBand result = nadir_band_derived("", scaled_quantity);
    const char *values = scaled_quantity != NADIR_QUANTITY_UNKNOWN ? nadir_band_unit(&result)
                                                                   : nadir_band_unit(band);
    const char *labels[] = {values, nadir_evidence_title(band->role_evidence),
                            nadir_evidence_title(band->value_evidence)};
    for (int i = 0; i < (int)G_N_ELEMENTS(labels); i++)
        gtk_grid_attach(grid, nadir_pack_label(NULL, labels[i], i > 0 ? "dim-label" : NULL),
                        ENTRY_COUNT + 1 + i, index + 1, 1, 1);
}

static GtkWidget *new_grid(Table *self)
{
    const char *titles[] = {_("Name"),   _("Role"),     _("Wavelength"), _("Scale"),
                            _("Offset"), _("Quantity"), _("Role from"),  _("Values from")};
    const char *roles[NADIR_ROLE_COUNT + 1] = {"–"};
    for (NadirRole role = NADIR_ROLE_NONE + 1; role < NADIR_ROLE_COUNT; role++)
        roles[role] = nadir_role_title(role);
    if (self->image->band_count > MAX_ROWS)
        return nadir_pack_paragraph(
            NULL, _("There are too many bands for a table. The step “Describe bands” takes lists."),
            "dim-label");
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 8, NULL);
    for (int i = 0; i < (int)G_N_ELEMENTS(titles); i++)
        gtk_grid_attach(grid, nadir_pack_label(NULL, titles[i], "caption-heading"), i, 0, 1, 1);
    self->row_count = self->image->band_count;
    self->rows = nadir_arena_alloc(self->arena, Row, self->row_count);
    for (int i = 0; i < self->row_count; i++)
        add_row(self, grid, titles, roles, i);
    return GTK_WIDGET(grid);
}

static void add_acquisition(Table *self, GtkWidget *column)
{
    const NadirAcquisition *acquisition = &self->image->acquisition;
    const char *hints[] = {acquisition->sensor,
                           acquisition->date != NULL ? acquisition->date : _("YYYY-MM-DD"),
                           format_number(self, round(acquisition->sun_elevation * 100) / 100,
                                         !isnan(acquisition->sun_elevation))};
    GtkWidget *row = nadir_pack_row(column, 18, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(acquisition_fields); i++) {
        const NadirValue *value = nadir_step_get(self->step, acquisition_fields[i].parameter);
        self->acquisition_fields[i] =
            nadir_pack_titled(row, _(acquisition_fields[i].title),
                              new_entry(_(acquisition_fields[i].title), hints[i],
                                        value != NULL ? value->text : NULL, i < 2 ? 11 : 6));
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const NadirChoice *choice =
             nadir_module_parameter(self->step->module, quantity_parameter(self))->choices;
         choice->word != NULL; choice++)
        g_strv_builder_add(builder, _(choice->title));
    g_auto(GStrv) choices = g_strv_builder_end(builder);
    self->quantity =
        nadir_pack_titled(row, _("Quantity"), nadir_drop_down_new((const char *const *)choices));
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->quantity),
                               self->step->values[quantity_parameter(self)]->choice);
}

void nadir_show_band_table(GtkWindow *parent, NadirDocument *document)
{
    NadirArena *arena = nadir_arena_new();
    Table *self = nadir_arena_alloc(arena, Table, 1);
    *self = (Table){.arena = arena,
                    .document = document,
                    .layer = nadir_arena_keep(arena, nadir_document_edit(document),
                                              (GDestroyNotify)nadir_layer_unref)};
    self->step = nadir_preset_description(self->layer);
    const NadirScene *scene = nadir_layer_scene(self->layer);
    const NadirFrame *frame = nadir_frame_new_alone(nadir_layer_copy(self->layer));
    nadir_arena_keep(arena, frame->arena, (GDestroyNotify)nadir_arena_unref);
    self->image =
        nadir_frame_stage(frame, 0) != NULL ? nadir_frame_stage(frame, 0)->output : scene->image;

    GtkWidget *column = nadir_pack_column(NULL, 12, "padded");
    nadir_show_lines(nadir_pack_paragraph(column, NULL, "warning"), scene->notes);
    add_acquisition(self, column);
    self->error = nadir_pack_paragraph(column, NULL, "error");
    nadir_show_text(self->error, NULL);
    nadir_pack(column, new_grid(self), NULL);
    GtkWidget *button =
        nadir_pack(NULL, gtk_button_new_with_mnemonic(_("_Apply")), "suggested-action");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(apply), self);
    self->window = nadir_page_dialog_new(parent, _("Describe the Bands"), column, button, 940);
    g_object_set_data_full(G_OBJECT(self->window), "arena", arena,
                           (GDestroyNotify)nadir_arena_unref);
    gtk_window_present(GTK_WINDOW(self->window));
}
