#include "engine/ranks.h"

#include "base/error.h"

/* A cause outranks the cancellations that follow from it. */
typedef enum {
    RUNNING,
    CANCELLED,
    FAILED,
} State;

/* What each rank sends at a synchronisation. After a failure, `size` is that of its message. */
typedef struct {
    guint64 topic, size;
    guint32 state;
    gint32 code;
} RankStatus;

gboolean nadir_ranks_is_first(const NadirRanks *ranks)
{
    return ranks == NULL || ranks->rank == 0;
}

int nadir_ranks_count(const NadirRanks *ranks)
{
    return ranks != NULL ? ranks->count : 1;
}

NadirRect nadir_ranks_strip(const NadirRanks *ranks, NadirRect area, int rows)
{
    if (ranks == NULL)
        return area;
    gint64 units = nadir_divide_up(area.height, rows);
    int first = (int)((units * ranks->rank + ranks->count - 1) / ranks->count);
    int end = (int)((units * (ranks->rank + 1) + ranks->count - 1) / ranks->count);
    return nadir_rect_intersect(
        area, (NadirRect){area.x, area.y + first * rows, area.width, (end - first) * rows});
}

static int error_code_of(const GError *failure)
{
    if (failure->domain == NADIR_ERROR)
        return failure->code;
    return failure->domain == G_OPTION_ERROR ? NADIR_ERROR_USAGE : NADIR_ERROR_FILE;
}

static RankStatus describe_failure(const GError *failure)
{
    gboolean cancelled = g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    return (RankStatus){.size = strlen(failure->message) + 1,
                        .state = cancelled ? CANCELLED : FAILED,
                        .code = error_code_of(failure)};
}

/* The worst failure of any rank, or NULL. `mine` is this rank's. */
static GError *learn_failure(const NadirRanks *ranks, const RankStatus *all, const GError *mine)
{
    int worst = 0;
    gboolean same_topic = TRUE;
    for (int i = 1; i < ranks->count; i++) {
        if (all[i].state > all[worst].state)
            worst = i;
        if (all[i].topic != all[0].topic)
            same_topic = FALSE;
    }
    if (all[worst].state == RUNNING && same_topic)
        return NULL;
    if (all[worst].state == RUNNING)
        return g_error_new(NADIR_ERROR, NADIR_ERROR_SCENE,
                           _("The ranks are not doing the same work. Give all of them "
                             "the same program, arguments and files."));

    g_autofree char *message =
        worst == ranks->rank && mine != NULL ? g_strdup(mine->message) : g_malloc(all[worst].size);
    ranks->transport->broadcast(message, all[worst].size, worst);
    if (all[worst].state == CANCELLED)
        return g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED, message);
    if (worst == 0)
        return g_error_new_literal(NADIR_ERROR, all[worst].code, message);
    return g_error_new(NADIR_ERROR, all[worst].code, _("On rank %d: %s"), worst, message);
}

/* Gives every rank's status, or NULL once the ranks have failed. */
static RankStatus *synchronise(NadirRanks *ranks, RankStatus status, const GError *failure)
{
    if (ranks->failure != NULL)
        return NULL;
    if (failure != NULL) {
        status = describe_failure(failure);
        ranks->transport->raise_alarm();
    }
    g_autofree RankStatus *all = g_new(RankStatus, ranks->count);
    ranks->transport->gather(&status, all, sizeof status);
    ranks->failure = learn_failure(ranks, all, failure);
    return ranks->failure == NULL ? g_steal_pointer(&all) : NULL;
}

static void pass_part(const NadirRanks *ranks, const NadirSharing *sharing, int sender, size_t size)
{
    gboolean sends = sender == ranks->rank;
    gboolean takes = !sharing->for_first_rank || ranks->rank == 0;
    g_autofree void *received = takes && !sends ? g_malloc(size) : NULL;
    void *part = sends ? (void *)sharing->data : received;

    if (!sharing->for_first_rank)
        ranks->transport->broadcast(part, size, sender);
    else if (sends && !takes)
        ranks->transport->send(part, size, 0);
    else if (takes && !sends)
        ranks->transport->receive(part, size, sender);
    if (takes)
        sharing->take(part, size, sharing->taker);
}

gboolean nadir_ranks_share(NadirRanks *ranks, const NadirSharing *sharing, GError **error)
{
    if (ranks == NULL) {
        if (sharing->size > 0)
            sharing->take(sharing->data, sharing->size, sharing->taker);
        return TRUE;
    }
    g_autofree RankStatus *all =
        synchronise(ranks, (RankStatus){.topic = sharing->topic, .size = sharing->size}, NULL);
    if (all == NULL) {
        g_propagate_error(error, g_error_copy(ranks->failure));
        return FALSE;
    }
    for (int sender = 0; sender < ranks->count; sender++)
        if (all[sender].size > 0)
            pass_part(ranks, sharing, sender, all[sender].size);
    return TRUE;
}

gboolean nadir_ranks_agree(NadirRanks *ranks, GError **failure)
{
    if (ranks == NULL)
        return *failure == NULL;
    g_free(synchronise(ranks, (RankStatus){0}, *failure));
    if (ranks->failure == NULL)
        return TRUE;
    g_clear_error(failure);
    *failure = g_error_copy(ranks->failure);
    return FALSE;
}

gboolean nadir_ranks_check(const NadirRanks *ranks, GError **error)
{
    if (ranks == NULL || !ranks->transport->is_alarmed())
        return TRUE;
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("Another rank has failed."));
    return FALSE;
}
