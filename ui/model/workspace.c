#include "ui/model/workspace.h"

void nadir_workspace_init(NadirWorkspace *workspace, NadirEngine *engine)
{
    workspace->document = nadir_document_new(engine);
    workspace->display = nadir_display_new(workspace->document);
    workspace->presenter = nadir_presenter_new(workspace->document, workspace->display);
    workspace->selection = nadir_selection_new(workspace->document, workspace->presenter);
    workspace->trainer = nadir_trainer_new(workspace->document);
    workspace->insights = nadir_insights_new(workspace->document, workspace->presenter);
    workspace->choropleths = nadir_choropleths_new(workspace->document);
}

void nadir_workspace_clear(NadirWorkspace *workspace)
{
    g_clear_object(&workspace->choropleths);
    g_clear_object(&workspace->trainer);
    g_clear_object(&workspace->selection);
    g_clear_object(&workspace->insights);
    g_clear_object(&workspace->presenter);
    g_clear_object(&workspace->display);
    g_clear_object(&workspace->document);
}

const NadirMark *nadir_workspace_focused_mark(const NadirWorkspace *workspace)
{
    NadirFocus focus = nadir_selection_focus(workspace->selection);
    if (focus.kind != NADIR_FOCUS_MARK)
        return NULL;
    const NadirExplanation *explanation = nadir_insights_get(workspace->insights, focus.position);
    if (explanation == NULL || focus.index >= explanation->insight.mark_count)
        return NULL;
    return &explanation->insight.marks[focus.index];
}
