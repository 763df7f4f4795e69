/* What both programs do first. */
#pragma once

#include <glib.h>

enum {
    NADIR_EXIT_USAGE = 2 /* the exit status for a wrong command line */
};

typedef enum {
    NADIR_BACKEND_AUTO,
    NADIR_BACKEND_CPU,
    NADIR_BACKEND_CUDA,
} NadirBackendChoice;

void nadir_start_locale(void);

/* Reads the value of --backend. NULL means auto. */
gboolean nadir_backend_choice_parse(const char *word, NadirBackendChoice *choice, GError **error);
