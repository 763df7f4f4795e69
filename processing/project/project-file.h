/* Projects as JSON. docs/projects.md describes the format, which every later release must read. */
#pragma once

#include "project/project.h"
#include "project/view-state.h"
#include "source/relocation.h"

enum {
    NADIR_MAX_PROJECT_MIB = 256
};

gboolean nadir_is_project_path(const char *path);

typedef struct {
    const char *const *moves;  /* as in NadirRelocation, or NULL */
    GCancellable *cancellable; /* or NULL */

    /* What was read */
    NadirProject *project;
    NadirViewState *view_state;
    char *original_path; /* of a copy for recovery: the file that it belongs in, or NULL */
    char *missing;       /* after a failure: the file that was nowhere, or NULL */
} NadirProjectReading;

void nadir_project_reading_clear(NadirProjectReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirProjectReading, nadir_project_reading_clear)

/* These open every scene and file that it names. `path` is where the text came from. */
gboolean nadir_project_load(NadirProjectReading *reading, const char *path, GError **error);
gboolean nadir_project_parse(NadirProjectReading *reading, const char *text, const char *path,
                             GError **error);

/* Names its files from the folder of `path`. `view_state` and `original_path` may be NULL. */
char *nadir_project_to_text(const NadirProject *project, const NadirViewState *view_state,
                            const char *path, const char *original_path);
