/* The catalogue, collection, dates and cloud limit of a search. It starts as it was last used. */
#pragma once

#include "source/catalogue/search.h"
#include "ui/controls/widgets.h"
#include "ui/model/settings.h"

G_DECLARE_FINAL_TYPE(NadirSearchForm, nadir_search_form, NADIR, SEARCH_FORM, GtkBox)

NadirSearchForm *nadir_search_form_new(NadirSettings *settings);

/* Gives a search without an area, whose strings live in the arena, and remembers it. */
NadirSearch nadir_search_form_submit(NadirSearchForm *form, NadirArena *arena);
