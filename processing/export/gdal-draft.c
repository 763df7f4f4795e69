#include "export/gdal-draft.h"

#include "source/formats/gdal.h"

#include <errno.h>
#include <unistd.h>

#define PREFIX "/vsinadirdraft/"

struct NadirGdalDraft {
    char *target;
    char *stem;        /* of its files' names below the prefix, up to the dot */
    char *name;        /* for GDAL */
    GHashTable *files; /* by their extensions, in lower case */
    GError *error;
};

typedef struct {
    NadirGdalDraft *draft;
    NadirStagedFile *file;
    gint64 position;
    gboolean is_at_end;
} Handle;

static GMutex lock;
static GSList *drafts;

/* Sets `extension` to that in the name. */
static NadirGdalDraft *find_draft(const char *name, char **extension)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (const GSList *link = drafts; link != NULL; link = link->next) {
        NadirGdalDraft *draft = link->data;
        if (g_str_has_prefix(name, draft->stem)) {
            *extension = g_ascii_strdown(name + strlen(draft->stem), -1);
            return draft;
        }
    }
    return NULL;
}

/* Only the first error is kept. */
static GError **first_error_slot(NadirGdalDraft *draft)
{
    return draft->error == NULL ? &draft->error : NULL;
}

static gint64 size_of(const NadirStagedFile *file)
{
    return lseek(file->descriptor, 0, SEEK_END);
}

static NadirStagedFile *create_file(NadirGdalDraft *draft, const char *extension)
{
    g_autofree char *path = nadir_path_has_extension(draft->target, extension)
                                ? g_strdup(draft->target)
                                : nadir_path_with_extension(draft->target, extension);
    NadirStagedFile *file = nadir_staged_file_new(path, first_error_slot(draft));
    if (file != NULL)
        g_hash_table_insert(draft->files, g_strdup(extension), file);
    return file;
}

static int truncate_file(void *data, vsi_l_offset size)
{
    Handle *handle = data;
    if (ftruncate(handle->file->descriptor, (off_t)size) == 0)
        return 0;
    nadir_set_file_error(first_error_slot(handle->draft), handle->file->target,
                         _("It cannot be written: %s."), g_strerror(errno));
    return -1;
}

static void *open_file(void *unused, const char *name, const char *access)
{
    g_autofree char *extension = NULL;
    NadirGdalDraft *draft = find_draft(name, &extension);
    NadirStagedFile *file = draft != NULL ? g_hash_table_lookup(draft->files, extension) : NULL;
    if (draft != NULL && file == NULL && *access != 'r')
        file = create_file(draft, extension);
    if (file == NULL) {
        errno = ENOENT;
        return NULL;
    }
    Handle *handle = g_new(Handle, 1);
    *handle =
        (Handle){.draft = draft, .file = file, .position = *access == 'a' ? size_of(file) : 0};
    if (*access == 'w')
        truncate_file(handle, 0);
    return handle;
}

static int stat_file(void *unused, const char *name, VSIStatBufL *status, int flags)
{
    g_autofree char *extension = NULL;
    const NadirGdalDraft *draft = find_draft(name, &extension);
    const NadirStagedFile *file =
        draft != NULL ? g_hash_table_lookup(draft->files, extension) : NULL;
    if (file == NULL) {
        errno = ENOENT;
        return -1;
    }
    *status = (VSIStatBufL){.st_mode = S_IFREG, .st_size = size_of(file)};
    return 0;
}

/* The file may still be open, so it stays. Whatever is not taken out goes with the draft. */
static int unlink_file(void *unused, const char *name)
{
    return 0;
}

static size_t read_file(void *data, void *bytes, size_t size, size_t count)
{
    Handle *handle = data;
    ssize_t bytes_read = pread(handle->file->descriptor, bytes, size * count, handle->position);
    handle->is_at_end = bytes_read < (ssize_t)(size * count);
    if (bytes_read <= 0)
        return 0;
    handle->position += bytes_read;
    return bytes_read / size;
}

static size_t write_file(void *data, const void *bytes, size_t size, size_t count)
{
    Handle *handle = data;
    if (!nadir_staged_file_write(handle->file, handle->position, bytes, size * count,
                                 first_error_slot(handle->draft)))
        return 0;
    handle->position += (gint64)(size * count);
    return count;
}

static int seek_file(void *data, vsi_l_offset offset, int whence)
{
    Handle *handle = data;
    if (whence == SEEK_SET)
        handle->position = 0;
    else if (whence == SEEK_END)
        handle->position = size_of(handle->file);
    handle->position += (gint64)offset;
    handle->is_at_end = FALSE;
    return 0;
}

static vsi_l_offset tell_position(void *handle)
{
    return ((const Handle *)handle)->position;
}

static int is_at_end_of_file(void *handle)
{
    return ((const Handle *)handle)->is_at_end;
}

static int flush_file(void *handle)
{
    return 0;
}

static int close_file(void *handle)
{
    g_free(handle);
    return 0;
}

static gpointer install_file_system(gpointer unused)
{
    VSIFilesystemPluginCallbacksStruct *callbacks = gdal.VSIAllocFilesystemPluginCallbacksStruct();
    callbacks->open = open_file;
    callbacks->stat = stat_file;
    callbacks->unlink = unlink_file;
    callbacks->read = read_file;
    callbacks->write = write_file;
    callbacks->seek = seek_file;
    callbacks->tell = tell_position;
    callbacks->eof = is_at_end_of_file;
    callbacks->truncate = truncate_file;
    callbacks->flush = flush_file;
    callbacks->close = close_file;
    gdal.VSIInstallPluginHandler(PREFIX, callbacks);
    return callbacks;
}

NadirGdalDraft *nadir_gdal_draft_new(const char *target)
{
    static GOnce installed = G_ONCE_INIT;
    static int count;
    g_once(&installed, install_file_system, NULL);

    NadirGdalDraft *draft = g_new0(NadirGdalDraft, 1);
    g_autofree char *extension = g_ascii_strdown(strrchr(target, '.') + 1, -1);
    draft->target = g_strdup(target);
    draft->stem = g_strdup_printf("%d/draft.", g_atomic_int_add(&count, 1));
    draft->name = g_strconcat(PREFIX, draft->stem, extension, NULL);
    draft->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)nadir_staged_file_free);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    drafts = g_slist_prepend(drafts, draft);
    return draft;
}

void nadir_gdal_draft_free(NadirGdalDraft *draft)
{
    g_mutex_lock(&lock);
    drafts = g_slist_remove(drafts, draft);
    g_mutex_unlock(&lock);
    g_hash_table_unref(draft->files);
    g_clear_error(&draft->error);
    g_free(draft->target);
    g_free(draft->stem);
    g_free(draft->name);
    g_free(draft);
}

const char *nadir_gdal_draft_name(const NadirGdalDraft *draft)
{
    return draft->name;
}

gboolean nadir_gdal_draft_check(const NadirGdalDraft *draft, GError **error)
{
    if (draft->error != NULL)
        g_propagate_error(error, g_error_copy(draft->error));
    return draft->error == NULL;
}

NadirStagedFile *nadir_gdal_draft_take(NadirGdalDraft *draft, const char *extension)
{
    g_autofree gpointer key = NULL;
    gpointer file = NULL;
    g_hash_table_steal_extended(draft->files, extension, &key, &file);
    return file;
}
