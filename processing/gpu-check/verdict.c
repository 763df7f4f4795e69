#include "gpu-check/verdict.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

#include <glib/gstdio.h>

typedef struct {
    gboolean is_known;
    const char *wrong_case;   /* interned; NULL if the GPU has passed */
    const char *wrong_kernel; /* interned, or NULL */
} Verdict;

static char *make_key(const NadirDevice *device)
{
    g_autofree char *identity =
        g_strjoin("\n", device->name, device->uuid, device->driver, device->build, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
}

/* A file for each key, so that processes on different cards never write the same one. */
static char *make_path(const char *key)
{
    return g_strdup_printf("%s/nadir/gpu-check-%.16s.json", g_get_user_cache_dir(), key);
}

static Verdict load_verdict(const NadirDevice *device)
{
    g_autofree char *key = make_key(device);
    g_autofree char *path = make_path(key);
    g_autofree char *text = nadir_text_load(path, NULL);
    g_autoptr(JsonNode) root = text != NULL ? nadir_json_parse(text, path, NULL) : NULL;
    if (root == NULL || g_strcmp0(nadir_json_text(root, "key"), key) != 0)
        return (Verdict){0};
    if (nadir_json_flag(root, "passed", FALSE))
        return (Verdict){.is_known = TRUE};

    const char *wrong_case = nadir_json_text(root, "case");
    return (Verdict){.is_known = wrong_case != NULL,
                     .wrong_case = g_intern_string(wrong_case),
                     .wrong_kernel = g_intern_string(nadir_json_text(root, "kernel"))};
}

/* A verdict that cannot be stored only means another check. */
static void store_verdict(const NadirDevice *device, Verdict verdict)
{
    g_autofree char *key = make_key(device);
    g_autofree char *path = make_path(key);
    g_autoptr(JsonObject) root = json_object_new();
    nadir_json_set_string(root, "key", key);
    nadir_json_set_string(root, "card", device->name);
    nadir_json_set_string(root, "driver", device->driver);
    nadir_json_set_string(root, "build", device->build);
    json_object_set_boolean_member(root, "passed", verdict.wrong_case == NULL);
    nadir_json_set_string(root, "case", verdict.wrong_case);
    nadir_json_set_string(root, "kernel", verdict.wrong_kernel);

    g_autofree char *text = nadir_json_object_to_text(root, TRUE);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents(path, text, -1, NULL);
}

/* Fails if the check could not finish. A mismatch before that is a verdict all the same. */
static gboolean run_check(NadirGpuCheck *check, gboolean stops_at_mismatch, Verdict *verdict,
                          GError **error)
{
    for (int i = 0; i < nadir_gpu_check_count_cases(check); i++) {
        const NadirGpuComparison *comparison = nadir_gpu_check_compare(check, i, error);
        if (comparison == NULL)
            return FALSE;
        if (comparison->mismatch == NULL || verdict->is_known)
            continue;
        *verdict = (Verdict){.is_known = TRUE,
                             .wrong_case = g_intern_string(comparison->name),
                             .wrong_kernel = g_intern_string(comparison->wrong_kernel)};
        if (stops_at_mismatch)
            return TRUE;
    }

    const char *unchecked = nadir_gpu_check_find_unchecked(check);
    if (unchecked != NULL)
        return nadir_fail(error, NADIR_ERROR_DEVICE, _("No example runs the kernel “%s”."),
                          unchecked);
    verdict->is_known = TRUE;
    return TRUE;
}

/* The error is for a verdict that stays unknown. */
static Verdict reach_verdict(const NadirDevice *device, NadirGpuCheck *check,
                             gboolean stops_at_mismatch, GError **error)
{
    Verdict verdict = {0};
    g_autoptr(GError) failure = NULL;
    run_check(check, stops_at_mismatch, &verdict, &failure);
    if (verdict.is_known)
        store_verdict(device, verdict);
    else
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s ",
                                   _("CUDA is off: the GPU could not be checked."));
    return verdict;
}

static gboolean has_passed(Verdict verdict, GError **error)
{
    if (verdict.wrong_kernel != NULL)
        return nadir_fail(
            error, NADIR_ERROR_DEVICE,
            _("CUDA is off: the GPU and the CPU disagree at the kernel “%s” in “%s”."),
            verdict.wrong_kernel, verdict.wrong_case);
    if (verdict.wrong_case != NULL)
        return nadir_fail(error, NADIR_ERROR_DEVICE,
                          _("CUDA is off: the GPU and the CPU disagree on the results of “%s”."),
                          verdict.wrong_case);
    return verdict.is_known;
}

gboolean nadir_gpu_verify(const NadirDevice *device, GCancellable *cancellable, GError **error)
{
    static GMutex lock;
    static Verdict verdict;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!verdict.is_known)
        verdict = load_verdict(device);
    if (!verdict.is_known) {
        g_autoptr(NadirGpuCheck) check = nadir_gpu_check_new(device, cancellable);
        verdict = reach_verdict(device, check, TRUE, error);
    }
    return has_passed(verdict, error);
}

gboolean nadir_gpu_recheck(const NadirDevice *device, NadirGpuCheck *check, GError **error)
{
    return has_passed(reach_verdict(device, check, FALSE, error), error);
}
