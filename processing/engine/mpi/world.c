/* An error inside MPI ends the whole job, which is its default, so no call is checked. */
#include "engine/mpi/world.h"

#include <mpi.h>
#include <stdatomic.h>

enum {
    TAG_DATA,
    TAG_ALARM,
};

enum {
    MAX_BYTES = 1 << 30, /* MPI counts in int */
    MAX_POLL_MICROSECONDS = 2000,
};

static NadirWorld world;
static GThread *main_thread;
static MPI_Request *alarms; /* one for each rank, once this one has raised its alarm */
static atomic_bool is_stopping;

/* MPI's own waiting spins, which takes a core from ranks and threads that still have work. */
static void wait_for(MPI_Request *request)
{
    gint64 start = g_get_monotonic_time();
    while (TRUE) {
        int done = 0;
        MPI_Request_get_status(*request, &done, MPI_STATUS_IGNORE);
        if (done)
            return;
        g_usleep(MIN((g_get_monotonic_time() - start) / 8, MAX_POLL_MICROSECONDS));
    }
}

static void gather(const void *mine, void *all, size_t size)
{
    MPI_Request request;
    MPI_Iallgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, MPI_COMM_WORLD, &request);
    wait_for(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void broadcast(void *data, size_t size, int sender)
{
    for (size_t at = 0; at < size; at += MAX_BYTES)
        MPI_Bcast((char *)data + at, (int)MIN(size - at, MAX_BYTES), MPI_BYTE, sender,
                  MPI_COMM_WORLD);
}

static void send_bytes(const void *data, size_t size, int receiver)
{
    MPI_Send(data, (int)size, MPI_BYTE, receiver, TAG_DATA, MPI_COMM_WORLD);
}

static void receive_bytes(void *data, size_t size, int sender)
{
    MPI_Recv(data, (int)size, MPI_BYTE, sender, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int probe(int tag)
{
    int found;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status);
    return found ? status.MPI_SOURCE : -1;
}

static int find_sender(void)
{
    return probe(TAG_DATA);
}

static void raise_alarm(void)
{
    alarms = g_new(MPI_Request, world.ranks.count);
    for (int rank = 0; rank < world.ranks.count; rank++)
        MPI_Isend(NULL, 0, MPI_BYTE, rank, TAG_ALARM, MPI_COMM_WORLD, &alarms[rank]);
}

static gboolean is_alarmed(void)
{
    if (g_thread_self() == main_thread && probe(TAG_ALARM) >= 0)
        is_stopping = TRUE;
    return is_stopping;
}

static void divide_node(void)
{
    MPI_Comm node;
    int mine, count;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &mine);
    MPI_Comm_size(node, &count);

    NadirRankResources resources = nadir_rank_resources_get();
    g_autofree NadirRankResources *all = g_new(NadirRankResources, count);
    MPI_Allgather(&resources, sizeof resources, MPI_BYTE, all, sizeof resources, MPI_BYTE, node);
    MPI_Comm_free(&node);
    world.thread_count = nadir_placement_count_threads(all, count, mine);
    world.gpu = nadir_placement_share_gpu(all, count, mine);
}

NadirWorld *nadir_world_start(GError **error)
{
    static const NadirTransport transport = {.gather = gather,
                                             .broadcast = broadcast,
                                             .send = send_bytes,
                                             .receive = receive_bytes,
                                             .find_sender = find_sender,
                                             .raise_alarm = raise_alarm,
                                             .is_alarmed = is_alarmed};
    int support;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &support);
    main_thread = g_thread_self();
    world.ranks.transport = &transport;
    MPI_Comm_rank(MPI_COMM_WORLD, &world.ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.ranks.count);
    divide_node();
    return &world;
}

/* MPI wants every message received before it ends. */
static void collect_alarms(void)
{
    int mine = alarms != NULL, raised;
    MPI_Allreduce(&mine, &raised, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < raised; i++)
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG_ALARM, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (alarms != NULL)
        MPI_Waitall(world.ranks.count, alarms, MPI_STATUSES_IGNORE);
    g_clear_pointer(&alarms, g_free);
}

void nadir_world_finish(NadirWorld *finished)
{
    collect_alarms();
    g_clear_error(&finished->ranks.failure);
    MPI_Finalize();
}
