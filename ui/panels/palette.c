#include "ui/panels/palette.h"

#include "ui/controls/drawing.h"
#include "ui/controls/field.h"

struct _NadirPaletteView {
    GtkBox parent;
    NadirTrainer *trainer;
    GtkWidget *hint, *list, *name, *colour, *width, *tolerance, *uncertain;
};

G_DEFINE_FINAL_TYPE(NadirPaletteView, nadir_palette_view, GTK_TYPE_BOX)

static void nadir_palette_view_class_init(NadirPaletteViewClass *class)
{
}

static void nadir_palette_view_init(NadirPaletteView *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);
}

static const NadirClass *chosen_class(NadirPaletteView *self)
{
    return &nadir_trainer_classes(self->trainer)->classes[nadir_trainer_chosen(self->trainer)];
}

static void refresh(NadirPaletteView *self)
{
    const NadirLegend *legend = nadir_trainer_classes(self->trainer);
    GtkListBox *list = GTK_LIST_BOX(self->list);
    while (gtk_list_box_get_row_at_index(list, legend->count) != NULL)
        gtk_list_box_remove(list, GTK_WIDGET(gtk_list_box_get_row_at_index(list, legend->count)));
    for (int i = 0; i < legend->count; i++) {
        if (gtk_list_box_get_row_at_index(list, i) == NULL)
            gtk_list_box_append(list, gtk_list_box_row_new());
        GtkWidget *box = nadir_pack_row(NULL, 8, NULL);
        nadir_pack(box, nadir_swatch_new(legend->classes[i].rgb), NULL);
        nadir_pack_label(box, legend->classes[i].name, NULL);
        gtk_list_box_row_set_child(gtk_list_box_get_row_at_index(list, i), box);
        nadir_set_accessible_name(GTK_WIDGET(gtk_list_box_get_row_at_index(list, i)),
                                  legend->classes[i].name);
    }
    gtk_list_box_select_row(
        list, gtk_list_box_get_row_at_index(list, nadir_trainer_chosen(self->trainer)));
    const NadirClass *class = chosen_class(self);
    nadir_field_show(self->name, class->name);
    gtk_widget_set_visible(self->hint, nadir_trainer_waiting_step(self->trainer) >= 0);
    const GdkRGBA colour = nadir_rgba_from_rgb(class->rgb);
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(self->colour), &colour);
}

static void choose(NadirPaletteView *self, GtkListBoxRow *row)
{
    nadir_trainer_choose(self->trainer, gtk_list_box_row_get_index(row));
}

static void restyle(NadirPaletteView *self)
{
    GdkRGBA rgba;
    gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(self->colour), &rgba);
    nadir_trainer_restyle(self->trainer, nadir_field_text(self->name), nadir_rgb_from_rgba(rgba));
}

static void begin_class(NadirPaletteView *self)
{
    nadir_trainer_begin_class(self->trainer);
    gtk_widget_child_focus(self->name, GTK_DIR_TAB_FORWARD);
}

static void remove_class(NadirPaletteView *self)
{
    nadir_trainer_remove_class(self->trainer);
}

static void follow_scales(NadirPaletteView *self)
{
    *nadir_trainer_brush(self->trainer) =
        (NadirBrush){.width = gtk_range_get_value(GTK_RANGE(self->width)),
                     .tolerance = gtk_range_get_value(GTK_RANGE(self->tolerance))};
}

static void show_uncertain_switch(NadirPaletteView *self)
{
    gtk_switch_set_active(GTK_SWITCH(self->uncertain),
                          nadir_trainer_flags_uncertain(self->trainer));
}

static void follow_uncertain_switch(NadirPaletteView *self)
{
    nadir_trainer_set_flags_uncertain(self->trainer,
                                      gtk_switch_get_active(GTK_SWITCH(self->uncertain)));
}

static void add_uncertain_switch(NadirPaletteView *self, NadirDocument *document)
{
    self->uncertain =
        nadir_pack_titled(self, _("Show uncertain pixels"),
                          g_object_new(GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL));
    nadir_set_tooltip(self->uncertain, _("Marks where the classifier can hardly decide between two "
                                         "classes. A stroke there helps most."));
    show_uncertain_switch(self);
    nadir_connect(self->uncertain, "notify::active", follow_uncertain_switch, self);
    nadir_connect(document, "changed", show_uncertain_switch, self);
}

static void show_refusal(NadirPaletteView *self, const char *why)
{
    nadir_show_toast(self, "%s", why);
}

static GtkWidget *add_scale(NadirPaletteView *self, const char *title, double minimum,
                            double maximum, double value)
{
    GtkWidget *scale =
        nadir_pack_titled(self, title,
                          gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, minimum, maximum,
                                                   (maximum - minimum) / 40));
    gtk_widget_set_size_request(scale, 130, -1);
    gtk_range_set_value(GTK_RANGE(scale), value);
    nadir_connect(scale, "value-changed", follow_scales, self);
    return scale;
}

GtkWidget *nadir_palette_view_new(const NadirWorkspace *workspace)
{
    NadirPaletteView *self = g_object_new(nadir_palette_view_get_type(), NULL);
    self->trainer = workspace->trainer;
    self->list = nadir_pack(self, gtk_list_box_new(), "marks");
    nadir_set_accessible_name(self->list, _("Classes"));
    nadir_connect(self->list, "row-activated", choose, self);

    GtkWidget *row = nadir_pack_row(self, 2, NULL);
    self->colour = nadir_pack(row, gtk_color_button_new(), NULL);
    nadir_set_name_and_tooltip(gtk_widget_get_first_child(self->colour), _("Colour of the class"));
    nadir_connect(self->colour, "color-set", restyle, self);
    self->name = nadir_pack(row, nadir_field_new(_("Name of the class"), 0), NULL);
    nadir_connect(self->name, "entered", restyle, self);
    nadir_connect(nadir_pack_icon_button(row, "list-add-symbolic", _("Add a class")), "clicked",
                  begin_class, self);
    nadir_connect(nadir_pack_icon_button(row, "user-trash-symbolic", _("Remove the class")),
                  "clicked", remove_class, self);

    self->width =
        add_scale(self, _("Brush width"), 2, 62, nadir_trainer_brush(self->trainer)->width);
    self->tolerance = add_scale(self, _("Growing tolerance"), 0.05, 1.25,
                                nadir_trainer_brush(self->trainer)->tolerance);
    add_uncertain_switch(self, workspace->document);
    self->hint = nadir_pack_paragraph(
        self, _("Paint samples of at least two classes with the brush, or drop a vector file."),
        "caption dim-label");
    nadir_connect(self->trainer, "changed", refresh, self);
    nadir_connect(self->trainer, "refused", show_refusal, self);
    nadir_pack(self, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), NULL);
    refresh(self);
    return GTK_WIDGET(self);
}
