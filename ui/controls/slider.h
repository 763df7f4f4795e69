/* A titled slider with a number field and a unit. The field takes numbers beyond the slider's ends.
 *
 * Signal: "edited" (double value, guint drag). The value is NaN if the field was emptied. `drag` is
 * the same throughout one movement, and 0 for a typed number. */
#pragma once

#include "ui/controls/widgets.h"

G_DECLARE_FINAL_TYPE(NadirSlider, nadir_slider, NADIR, SLIDER, GtkBox)

/* `unit` may be NULL. Until it has a range there is only the field. */
GtkWidget *nadir_slider_new(const char *title, const char *unit);
void nadir_slider_set_unit(GtkWidget *slider, const char *unit);
void nadir_slider_set_range(GtkWidget *slider, double minimum, double maximum, gboolean logarithmic,
                            int digits);
/* Makes the handle skip to every `stride`th whole number from the minimum. */
void nadir_slider_set_stride(GtkWidget *slider, int stride);

/* A NaN `value` leaves the field empty with `placeholder` in it, and the handle at `resting`. */
void nadir_slider_show(GtkWidget *slider, double value, const char *placeholder, double resting);
void nadir_slider_mark_invalid(GtkWidget *slider);

/* Puts a control between the title and the field. */
void nadir_slider_add_control(GtkWidget *slider, GtkWidget *control);

/* Moves the handle as a drag would, to a position from 0 to 1. */
void nadir_slider_drag_to(GtkWidget *slider, double position);

/* Returns that position, or NaN if there is only the field. */
double nadir_slider_position(GtkWidget *slider);

/* Moves the handle by one step, as an arrow key would: up for 1, and down for -1. */
void nadir_slider_step(GtkWidget *slider, int direction);

/* Returns a new number for the `drag` of nadir_document_commit. */
guint nadir_new_drag(void);
