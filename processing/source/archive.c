#include "source/archive.h"

#include "base/error.h"
#include "source/archive-unpack.h"
#include "source/location-kind.h"

#include <errno.h>

/* The members are private copies, so they stay as they are whatever becomes of the archive. */
struct NadirArchive {
    const char *folder;
    gint64 version;
    GPtrArray *members;
};

static NadirArchiveMember *find_member(const NadirArchive *archive, const char *name)
{
    for (guint i = 0; i < archive->members->len; i++) {
        NadirArchiveMember *member = archive->members->pdata[i];
        if (g_str_equal(member->name, name))
            return member;
    }
    return NULL;
}

static NadirLocationInfo query(void *volume, const char *name)
{
    const NadirArchive *archive = volume;
    if (*name == '\0')
        return (NadirLocationInfo){.type = NADIR_LOCATION_FOLDER, .version = archive->version};
    const NadirArchiveMember *member = find_member(archive, name);
    if (member == NULL)
        return (NadirLocationInfo){.type = NADIR_LOCATION_MISSING, .error_number = ENOENT};
    return (NadirLocationInfo){
        .type = NADIR_LOCATION_FILE, .size = member->size, .version = archive->version};
}

static gboolean list(void *volume, const char *name, guint limit, GPtrArray *names, GError **error)
{
    const NadirArchive *archive = volume;
    if (*name != '\0')
        return nadir_fail_file(error, name, "%s.", g_strerror(ENOTDIR));
    for (guint i = 0; i < archive->members->len; i++) {
        const NadirArchiveMember *member = archive->members->pdata[i];
        g_ptr_array_add(names, g_strdup(member->name));
    }
    return TRUE;
}

static void *open_member(void *volume, const char *name, NadirLocation *file, GError **error)
{
    const NadirArchive *archive = volume;
    NadirArchiveMember *member = find_member(archive, name);
    if (member == NULL) {
        nadir_set_file_error(error, file->address, "%s.", g_strerror(ENOENT));
        return NULL;
    }
    member->was_opened = TRUE;
    file->size = member->size;
    file->version = archive->version;
    return member;
}

static gboolean read_member(void *handle, NadirByteRange range, void *bytes, GError **error)
{
    const NadirArchiveMember *member = handle;
    return nadir_temporary_read(member->storage.descriptor, member->storage.start + range.offset,
                                bytes, range.size, error);
}

static char *local_path(void *volume, const char *name)
{
    const NadirArchiveMember *member = find_member(volume, name);
    if (member == NULL || !member->has_own_descriptor)
        return NULL;
    return g_strdup_printf("/proc/self/fd/%d", member->storage.descriptor);
}

static const NadirLocationKind archive_kind = {
    .query = query,
    .list = list,
    .open = open_member,
    .read = read_member,
    .local_path = local_path,
};

static void free_archive(gpointer data)
{
    NadirArchive *archive = data;
    g_ptr_array_unref(archive->members);
    g_free(archive);
}

NadirArchive *nadir_archive_mount(NadirArena *arena, const char *address, GError **error)
{
    g_autoptr(NadirArena) unpacking = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(unpacking, address, error);
    if (file == NULL)
        return NULL;
    GPtrArray *members = nadir_archive_unpack(file, error);
    if (members == NULL)
        return NULL;

    NadirArchive *archive = g_new(NadirArchive, 1);
    *archive = (NadirArchive){.version = file->version, .members = members};
    g_autofree char *name = g_path_get_basename(address);
    archive->folder = nadir_location_mount(arena, name, &archive_kind, archive, free_archive);
    return archive;
}

const char *nadir_archive_folder(const NadirArchive *archive)
{
    return archive->folder;
}

void nadir_archive_drop_unused(NadirArchive *archive)
{
    for (guint i = archive->members->len; i-- > 0;) {
        const NadirArchiveMember *member = archive->members->pdata[i];
        if (!member->was_opened)
            g_ptr_array_remove_index(archive->members, i);
    }
}
