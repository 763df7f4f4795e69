#include "ui/panels/add-step.h"

#include "ui/controls/finder.h"
#include "ui/presets/presets.h"

typedef struct {
    const NadirModule *module;
    const NadirParameter *parameter; /* that is set to the choice, or NULL */
    const NadirChoice *choice;
} Offer;

/* A step that wants features starts with those that are being measured. */
static void suggest_features(NadirDocument *document, NadirStep *step)
{
    const NadirFeatureSet *set = nadir_regions_set(document);
    if (set == NULL ||
        (step->module->overlays_imagery && (set->is_sketch || set->features->items->len < 2)))
        return; /* that is a study area, and holds no classes */
    g_autofree char *reference = g_strconcat("@", set->name, NULL);
    const NadirParameter *first = nadir_module_parameter(step->module, 0);
    if (first != NULL && first->type == NADIR_PARAMETER_FEATURES)
        nadir_step_set(step, first->name, reference, NULL);
}

static void add_step(GtkMenuButton *button, int index)
{
    NadirDocument *document = g_object_get_data(G_OBJECT(button), "document");
    const Offer *offer =
        &g_array_index((GArray *)g_object_get_data(G_OBJECT(button), "offers"), Offer, index);
    gtk_menu_button_popdown(button);
    gtk_widget_grab_focus(GTK_WIDGET(button));
    NadirProject *project = nadir_document_edit_project(document);
    nadir_preset_add_backdrop(project, offer->module);
    NadirLayer *layer = nadir_project_edit_layer(project, project->selected);
    NadirStep *step = nadir_layer_add_step(layer, offer->module);
    if (offer->parameter != NULL)
        nadir_step_set(step, offer->parameter->name, offer->choice->word, NULL);
    suggest_features(document, step);
    nadir_document_commit_project(document, project, 0);
}

static void offer_module(GtkWidget *finder, GArray *offers, const NadirModule *module)
{
    static const char *const groups[NADIR_EFFECT_COUNT] = {
        N_("Preprocessing"), N_("Indices and Transforms"), N_("Classification"),
        N_("Several Scenes"), N_("Statistics")};
    g_autofree char *help = g_strdup_printf("%s (%s)", _(module->help), module->name);
    nadir_finder_add(finder, _(module->title), _(groups[module->effect]), help);
    g_array_append_val(offers, (Offer){.module = module});
    for (int i = 0; nadir_module_parameter(module, i) != NULL; i++) {
        const NadirParameter *parameter = nadir_module_parameter(module, i);
        if (!parameter->is_offered)
            continue;
        for (const NadirChoice *choice = parameter->choices; choice->word != NULL; choice++) {
            nadir_finder_add(finder, _(choice->title), _(groups[module->effect]), _(module->title));
            Offer offer = {.module = module, .parameter = parameter, .choice = choice};
            g_array_append_val(offers, offer);
        }
    }
}

GtkWidget *nadir_add_step_button_new(const NadirWorkspace *workspace)
{
    GtkWidget *finder = nadir_finder_new(_("Search the steps"), 260);
    GArray *offers = g_array_new(FALSE, FALSE, sizeof(Offer));
    for (NadirEffect effect = 0; effect < NADIR_EFFECT_COUNT; effect++)
        for (const NadirModule *const *module = nadir_modules; *module != NULL; module++)
            if ((*module)->effect == effect && nadir_view_of_module(*module) == NADIR_VIEW_BANDS)
                offer_module(finder, offers, *module);
    GtkWidget *button = nadir_menu_button_new(NULL, _("Add Step"), NULL);
    g_object_set(button, "halign", GTK_ALIGN_CENTER, "popover",
                 g_object_new(GTK_TYPE_POPOVER, "child", finder, NULL), NULL);
    g_object_set_data_full(G_OBJECT(button), "offers", offers, (GDestroyNotify)g_array_unref);
    g_object_set_data(G_OBJECT(button), "document", workspace->document);
    nadir_connect(finder, "chosen", add_step, button);
    return button;
}
