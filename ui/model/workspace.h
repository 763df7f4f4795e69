/* The models of one window, which its widgets share. They outlive the widgets. */
#pragma once

#include "ui/model/choropleths.h"
#include "ui/model/insights.h"
#include "ui/model/presenter.h"
#include "ui/model/selection.h"
#include "ui/model/trainer.h"

typedef struct {
    NadirDocument *document;
    NadirDisplay *display;
    NadirPresenter *presenter;
    NadirInsights *insights;
    NadirSelection *selection;
    NadirTrainer *trainer;
    NadirChoropleths *choropleths;
} NadirWorkspace;

void nadir_workspace_init(NadirWorkspace *workspace, NadirEngine *engine);
void nadir_workspace_clear(NadirWorkspace *workspace);

/* Returns NULL until a scene is open. */
static inline NadirFrame *nadir_workspace_frame(const NadirWorkspace *workspace)
{
    return nadir_document_frame(workspace->document);
}

/* The mark that has the focus, or NULL. */
const NadirMark *nadir_workspace_focused_mark(const NadirWorkspace *workspace);
