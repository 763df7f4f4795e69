/* Draws a stratified sample of the selected layer's classes, and leads through its points to have
 * them labelled. The map is hidden meanwhile, so that it does not bias the interpreter. */
#pragma once

#include "ui/controls/widgets.h"
#include "ui/model/workspace.h"

G_DECLARE_FINAL_TYPE(NadirSampleStepper, nadir_sample_stepper, NADIR, SAMPLE_STEPPER, GtkBox)

GtkWidget *nadir_sample_stepper_new(const NadirWorkspace *workspace);
