/* Unsaved work is copied to a project in the user's state folder soon after each change. Its window
 * holds a lock on a file beside it, which the system drops however the program ends. So a copy
 * whose lock is free is work that was never saved or given up. */
#include "base/staged-file.h"
#include "project/project-file.h"
#include "ui/window/window-private.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

enum {
    DELAY_MILLISECONDS = 400
};

typedef struct {
    char *path;
    int lock; /* a descriptor */
} LockedFile;

struct NadirRecovery {
    NadirBackgroundTask *task;
    guint delay;
    gboolean has_failed;
    LockedFile offered;

    GMutex mutex; /* of the rest, which the worker uses too */
    LockedFile own;
    gboolean has_ended;
};

/* Without a project it removes the copy. */
typedef struct {
    NadirRecovery *recovery;
    NadirProject *project;
    const NadirViewState *view_state;
    const char *home;
} Copying;

static char *find_folder(void)
{
    return g_build_filename(g_get_user_state_dir(), "nadir", "recovery", NULL);
}

/* The result has no path if another window holds the lock. */
static LockedFile try_lock(const char *path)
{
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    int lock = g_open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return (LockedFile){0};
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        close(lock);
        return (LockedFile){0};
    }
    return (LockedFile){.path = g_strdup(path), .lock = lock};
}

static void release(LockedFile *file, gboolean removes)
{
    if (file->path == NULL)
        return;
    g_autofree char *path = g_steal_pointer(&file->path);
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    if (removes) {
        g_unlink(path);
        g_unlink(lock_path);
    }
    close(file->lock);
}

static gboolean copy_on_worker(gpointer job, NadirRun *run, GError **error)
{
    const Copying *copying = job;
    NadirRecovery *recovery = copying->recovery;
    g_autofree char *folder = find_folder();
    g_autofree char *name = g_uuid_string_random();
    g_autofree char *fresh = g_strdup_printf("%s/%s.nadir", folder, name);
    g_autofree char *text =
        copying->project != NULL
            ? nadir_project_to_text(copying->project, copying->view_state, fresh, copying->home)
            : NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recovery->mutex);
    if (text == NULL || recovery->has_ended) {
        release(&recovery->own, TRUE);
        return TRUE;
    }
    g_mkdir_with_parents(folder, 0700);
    if (recovery->own.path == NULL)
        recovery->own = try_lock(fresh);
    return nadir_file_replace(recovery->own.path != NULL ? recovery->own.path : fresh, text,
                              strlen(text), error);
}

static void take_copied(gpointer owner, gpointer job, const GError *error)
{
    NadirRecovery *recovery = ((const Copying *)job)->recovery;
    if (error != NULL && !recovery->has_failed)
        nadir_show_toast(owner, _("Unsaved work would not outlive a crash. %s"), error->message);
    recovery->has_failed = error != NULL;
}

static gboolean start_copying(gpointer data)
{
    NadirWindow *self = data;
    NadirDocument *document = self->workspace.document;
    NadirArena *arena = nadir_arena_new();
    Copying copying = {.recovery = nadir_arena_keep(arena, g_atomic_rc_box_acquire(self->recovery),
                                                    g_atomic_rc_box_release)};
    if (!nadir_document_is_saved(document)) {
        copying.project =
            nadir_arena_keep(arena, nadir_project_ref(nadir_document_project(document)),
                             (GDestroyNotify)nadir_project_unref);
        copying.view_state = nadir_arena_keep(arena, nadir_window_view_state(self),
                                              (GDestroyNotify)nadir_view_state_free);
        copying.home = nadir_arena_string(arena, nadir_document_path(document));
    }
    self->recovery->delay = 0;
    nadir_background_task_start(self->recovery->task, arena,
                                nadir_arena_copy(arena, &copying, sizeof copying));
    return G_SOURCE_REMOVE;
}

void nadir_window_schedule_recovery_copy(NadirWindow *self)
{
    if (self->recovery == NULL)
        return;
    g_clear_handle_id(&self->recovery->delay, g_source_remove);
    self->recovery->delay = g_timeout_add(DELAY_MILLISECONDS, start_copying, self);
}

void nadir_window_end_recovery(NadirWindow *self)
{
    NadirRecovery *recovery = g_steal_pointer(&self->recovery);
    if (recovery == NULL)
        return;
    g_clear_handle_id(&recovery->delay, g_source_remove);
    release(&recovery->offered, FALSE);
    g_mutex_lock(&recovery->mutex);
    recovery->has_ended = TRUE;
    release(&recovery->own, TRUE);
    g_mutex_unlock(&recovery->mutex);
    g_atomic_rc_box_release(recovery);
}

void nadir_window_adopt_recovery(NadirWindow *self)
{
    NadirRecovery *recovery = self->recovery;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&recovery->mutex);
    release(&recovery->own, TRUE);
    recovery->own = recovery->offered;
    recovery->offered = (LockedFile){0};
}

static void take_answer(NadirWindow *self, const char *response)
{
    if (self->recovery == NULL)
        return;
    if (g_str_equal(response, "recover"))
        nadir_window_open_project(self, self->recovery->offered.path, NULL, TRUE);
    else
        release(&self->recovery->offered, g_str_equal(response, "discard"));
}

static void offer(NadirWindow *self, gint64 modified)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(modified);
    g_autofree char *when = g_date_time_format(time, "%x %X");
    GtkWidget *widget = adw_message_dialog_new(GTK_WINDOW(self), _("Recover Unsaved Work?"), NULL);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    adw_message_dialog_format_body(dialog, _("Nadir ended before its work of %s was saved."), when);
    adw_message_dialog_add_responses(dialog, "cancel", _("_Later"), "discard", _("_Discard"),
                                     "recover", _("_Recover"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(dialog, "recover", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "recover");
    nadir_connect(dialog, "response", take_answer, self);
    nadir_present_dialog(widget);
}

/* The newest copy is offered, and any others at later starts. */
void nadir_window_start_recovery(NadirWindow *window)
{
    NadirRecovery *recovery = g_atomic_rc_box_new0(NadirRecovery);
    window->recovery = recovery;
    recovery->task = nadir_background_task_new(
        window, nadir_document_engine(window->workspace.document), copy_on_worker, take_copied);

    g_autofree char *folder = find_folder();
    g_autoptr(GPtrArray) paths = nadir_folder_list(folder);
    gint64 newest = 0;
    for (guint i = 0; i < paths->len; i++) {
        GStatBuf status;
        const char *path = paths->pdata[i];
        if (!nadir_is_project_path(path) || g_stat(path, &status) != 0 || status.st_mtime <= newest)
            continue;
        LockedFile found = try_lock(path);
        if (found.path == NULL)
            continue;
        release(&recovery->offered, FALSE);
        recovery->offered = found;
        newest = status.st_mtime;
    }
    if (recovery->offered.path != NULL)
        offer(window, newest);
}
