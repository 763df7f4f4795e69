#include "engine/mpi/dispatch.h"

enum {
    POLL_MICROSECONDS = 2000
};

/* The first rank, whose main thread serves the others while a second one does its share. */
typedef struct {
    const NadirRanks *ranks;
    const NadirDispatch *dispatch;
    GThreadPool *worker;
    GAsyncQueue *outcomes; /* of that thread */
} Dispatcher;

/* NULL travels as well. */
static void send_text(const NadirRanks *ranks, const char *text, int receiver)
{
    guint64 size = text != NULL ? strlen(text) + 1 : 0;
    ranks->transport->send(&size, sizeof size, receiver);
    ranks->transport->send(text, size, receiver);
}

static char *receive_text(const NadirRanks *ranks, int sender)
{
    guint64 size;
    ranks->transport->receive(&size, sizeof size, sender);
    char *text = g_malloc(size);
    ranks->transport->receive(text, size, sender);
    return text;
}

static void work_for_first_rank(const NadirRanks *ranks, const NadirDispatch *dispatch)
{
    while (TRUE) {
        g_autofree char *task = receive_text(ranks, 0);
        if (task == NULL)
            return;
        g_autofree char *outcome = dispatch->work(task, dispatch->data);
        send_text(ranks, outcome, 0);
    }
}

static void work_in_thread(gpointer task, gpointer data)
{
    const Dispatcher *dispatcher = data;
    const NadirDispatch *dispatch = dispatcher->dispatch;
    g_async_queue_push(dispatcher->outcomes, dispatch->work(task, dispatch->data));
    g_free(task);
}

/* Gives FALSE if the rank was dismissed instead. */
static gboolean hand_out(const Dispatcher *dispatcher, int rank)
{
    g_autofree char *task = dispatcher->dispatch->next(dispatcher->dispatch->data);
    if (rank != 0)
        send_text(dispatcher->ranks, task, rank);
    else if (task != NULL)
        g_thread_pool_push(dispatcher->worker, g_strdup(task), NULL);
    return task != NULL;
}

static char *wait_for_outcome(const Dispatcher *dispatcher, int *rank)
{
    *rank = 0;
    if (dispatcher->ranks == NULL)
        return g_async_queue_pop(dispatcher->outcomes);
    for (;;) {
        char *own = g_async_queue_try_pop(dispatcher->outcomes);
        if (own != NULL)
            return own;
        int sender = dispatcher->ranks->transport->find_sender();
        if (sender >= 0) {
            *rank = sender;
            return receive_text(dispatcher->ranks, sender);
        }
        g_usleep(POLL_MICROSECONDS);
    }
}

void nadir_dispatch(const NadirRanks *ranks, const NadirDispatch *dispatch)
{
    if (!nadir_ranks_is_first(ranks)) {
        work_for_first_rank(ranks, dispatch);
        return;
    }
    g_autoptr(GAsyncQueue) outcomes = g_async_queue_new();
    Dispatcher dispatcher = {.ranks = ranks, .dispatch = dispatch, .outcomes = outcomes};
    dispatcher.worker = g_thread_pool_new(work_in_thread, &dispatcher, 1, TRUE, NULL);

    int busy = 0;
    for (int rank = 0; rank < nadir_ranks_count(ranks); rank++)
        if (hand_out(&dispatcher, rank))
            busy++;
    while (busy > 0) {
        int rank;
        g_autofree char *outcome = wait_for_outcome(&dispatcher, &rank);
        dispatch->conclude(outcome, dispatch->data);
        if (!hand_out(&dispatcher, rank))
            busy--;
    }
    g_thread_pool_free(dispatcher.worker, FALSE, TRUE);
}
