/* What the program remembers between runs, in nadir/settings.ini of the user's configuration
 * folder. Keys that this release does not know are kept. */
#pragma once

#include <glib.h>

enum {
    NADIR_MAX_RECENT = 8
};

typedef struct {
    GKeyFile *file;
    char *backend; /* as --backend takes it */
    int memory_mib;
    int width, height;
    gboolean is_maximized;
    GPtrArray *recent; /* the paths of each scene, newest first */
} NadirSettings;

NadirSettings *nadir_settings_load(void);
void nadir_settings_save(const NadirSettings *settings);
void nadir_settings_free(NadirSettings *settings);

void nadir_settings_add_recent(NadirSettings *settings, const char *const *paths);
