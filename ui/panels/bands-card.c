#include "ui/panels/bands-card.h"

#include "ui/controls/slider.h"

enum {
    THREE_BANDS = -1, /* in place of a composite's index */
    ONE_BAND = -2,
    MAX_MODES = 16,
};

struct _NadirBandsCard {
    GtkBox parent;
    const NadirWorkspace *workspace;
    GtkWidget *mode, *channels[3], *single, *scrubber;
    int modes[MAX_MODES]; /* behind the items of `mode` */
    gboolean is_refreshing, wants_any_three;
};

G_DEFINE_FINAL_TYPE(NadirBandsCard, nadir_bands_card, GTK_TYPE_BOX)

static void nadir_bands_card_class_init(NadirBandsCardClass *class)
{
}

static void nadir_bands_card_init(NadirBandsCard *self)
{
}

static void choose(NadirBandsCard *self, NadirBandChoice choice, guint drag)
{
    g_autofree char *text =
        nadir_bands_to_text(nadir_workspace_frame(self->workspace)->bands->output, choice);
    NadirLayer *layer = nadir_document_edit(self->workspace->document);
    nadir_step_set(layer->view_steps->pdata[NADIR_VIEW_BANDS], "bands", text, NULL);
    nadir_document_commit(self->workspace->document, layer, drag);
}

static int selected(GtkWidget *drop_down)
{
    return (int)gtk_drop_down_get_selected(GTK_DROP_DOWN(drop_down));
}

static void follow_mode(NadirBandsCard *self)
{
    if (self->is_refreshing)
        return;
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const NadirImage *image = frame->bands->output;
    int mode = self->modes[selected(self->mode)];
    self->wants_any_three = mode == THREE_BANDS;
    if (mode >= 0) {
        choose(self, nadir_bands_of_composite(image, &nadir_composites[mode], NULL), 0);
        return;
    }
    NadirBandChoice choice = frame->shown;
    if (choice.count != 3)
        choice = nadir_bands_by_default(image, nadir_composites + 1);
    choice.count = mode == ONE_BAND ? 1 : 3;
    choose(self, choice, 0);
}

static void follow_channel(NadirBandsCard *self, GParamSpec *property, GtkWidget *drop_down)
{
    if (self->is_refreshing)
        return;
    if (drop_down == self->single) {
        choose(self, (NadirBandChoice){.count = 1, .bands = {selected(self->single)}}, 0);
        return;
    }
    NadirBandChoice choice = {.count = 3};
    for (int i = 0; i < 3; i++)
        choice.bands[i] = selected(self->channels[i]);
    choose(self, choice, 0);
}

static void follow_scrubber(NadirBandsCard *self, double number, guint drag)
{
    if (number >= 1 && number <= nadir_workspace_frame(self->workspace)->bands->output->band_count)
        choose(self, (NadirBandChoice){.count = 1, .bands = {(int)number - 1}}, drag);
    else
        nadir_slider_mark_invalid(self->scrubber);
}

static void list_modes(NadirBandsCard *self, const NadirImage *image, NadirBandChoice shown)
{
    const char *titles[MAX_MODES + 1] = {0};
    int count = 0;
    int match = -1;
    for (int i = 1; nadir_composites[i].title != NULL; i++) {
        NadirBandChoice choice = nadir_bands_of_composite(image, &nadir_composites[i], NULL);
        if (choice.count == 0)
            continue;
        if (memcmp(&choice, &shown, sizeof shown) == 0 && !self->wants_any_three)
            match = count;
        titles[count] = _(nadir_composites[i].title);
        self->modes[count] = i;
        count++;
    }
    titles[count] = _("Custom RGB");
    titles[count + 1] = _("Single band");
    self->modes[count] = THREE_BANDS;
    self->modes[count + 1] = ONE_BAND;
    nadir_drop_down_set_items(self->mode, titles);
    if (match < 0)
        match = shown.count == 1 ? count + 1 : count;
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->mode), match);
}

static void show_band(GtkWidget *drop_down, char **titles, int band, gboolean is_used)
{
    gtk_widget_set_visible(gtk_widget_get_parent(drop_down), is_used);
    if (!is_used)
        return;
    nadir_drop_down_set_items(drop_down, (const char *const *)titles);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(drop_down), band);
}

static void refresh(NadirBandsCard *self)
{
    const NadirFrame *frame = nadir_workspace_frame(self->workspace);
    const NadirImage *image = frame->bands->output;
    gtk_widget_set_visible(GTK_WIDGET(self),
                           frame->view == NADIR_VIEW_BANDS && image->band_count > 1);
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        return;

    g_auto(GStrv) titles = g_new0(char *, image->band_count + 1);
    for (int i = 0; i < image->band_count; i++)
        titles[i] = nadir_band_title(&image->bands[i]);
    self->is_refreshing = TRUE;
    list_modes(self, image, frame->shown);
    for (int i = 0; i < 3; i++)
        show_band(self->channels[i], titles, frame->shown.bands[i], frame->shown.count == 3);
    show_band(self->single, titles, frame->shown.bands[0], frame->shown.count == 1);
    nadir_slider_set_range(self->scrubber, 1, image->band_count, FALSE, 0);
    nadir_slider_show(self->scrubber,
                      frame->shown.count == 1 ? (double)frame->shown.bands[0] + 1 : NAN, NULL,
                      frame->shown.bands[0] + 1);
    self->is_refreshing = FALSE;
}

static GtkWidget *add_band_list(NadirBandsCard *self, GtkWidget *body, const char *title)
{
    GtkWidget *drop_down = nadir_pack_titled(body, title, nadir_drop_down_new(NULL));
    gtk_widget_set_size_request(drop_down, 190, -1);
    nadir_connect(drop_down, "notify::selected", follow_channel, self);
    return drop_down;
}

GtkWidget *nadir_bands_card_new(const NadirWorkspace *workspace)
{
    NadirBandsCard *self =
        g_object_new(nadir_bands_card_get_type(), "orientation", GTK_ORIENTATION_VERTICAL,
                     "spacing", 4, "visible", FALSE, NULL);
    self->workspace = workspace;
    self->mode = nadir_pack_titled(self, _("Rendering"), nadir_drop_down_new(NULL));
    gtk_widget_set_size_request(self->mode, 190, -1);
    nadir_connect(self->mode, "notify::selected", follow_mode, self);
    const char *titles[] = {_("Red"), _("Green"), _("Blue")};
    for (int i = 0; i < 3; i++)
        self->channels[i] = add_band_list(self, GTK_WIDGET(self), titles[i]);
    self->single = add_band_list(self, GTK_WIDGET(self), _("Band"));
    self->scrubber = nadir_pack(self, nadir_slider_new(_("Step through the bands"), NULL), NULL);
    nadir_connect(self->scrubber, "edited", follow_scrubber, self);
    nadir_connect(workspace->document, "changed", refresh, self);
    return nadir_pack(NULL, GTK_WIDGET(self), "card padded");
}
