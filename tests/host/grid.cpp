/* Runs a launch block by block. A thread gets a fibre of its own only once it has to wait, so a
 * kernel without barriers is a plain loop. To bring out a missing barrier, odd blocks start their
 * threads in reverse, and a warp runs as far ahead of the others as it can. */
#include "executor.h"
#include "fibre.h"

#include <cstdio>
#include <cstdlib>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace host
{
void *shared_memory;

namespace
{
constexpr int max_threads = 1024;

struct Thread {
    uint3 index;
    Fibre *fibre;
    unsigned mask; /* of the exchange that it waits in */
    int source_lane;
    uint64_t sent_value;
    Exchange received;
};

struct Warp {
    unsigned active, waiting; /* a bit for each lane */
};

const Call *kernel;
Thread threads[max_threads];
Warp warps[max_threads / warpSize];
int running; /* the index of the thread */
int active;  /* the number of threads that have not ended */

/* A stack: the thread on top runs next. */
int ready[max_threads], ready_count;

int at_barrier[max_threads], barrier_count, barrier_line, votes, counted_votes;

Fibre caller, *current_fibre, *idle[max_threads];
int idle_count;

void serve();

void switch_to(Fibre *next)
{
    if (next != current_fibre)
        std::exchange(current_fibre, next)->switch_to(*next);
}

/* Leaves the running fibre for the next thread's, or for the caller's once the block is done. */
void run_next()
{
    if (ready_count == 0 && active > 0)
        fault("deadlock: threads wait at a barrier or in a warp function that others never reach");
    if (ready_count == 0) {
        switch_to(&caller);
        return;
    }
    running = ready[--ready_count];
    Thread &thread = threads[running];
    if (thread.fibre == nullptr && idle_count > 0)
        thread.fibre = idle[--idle_count];
    else if (thread.fibre == nullptr)
        thread.fibre = new Fibre(serve);
    threadIdx = thread.index;
    switch_to(thread.fibre);
}

/* Threads that have ended are not waited for. */
void open_barrier_if_full()
{
    if (barrier_count < active)
        return;
    while (barrier_count > 0)
        ready[ready_count++] = at_barrier[--barrier_count];
    counted_votes = std::exchange(votes, 0);
}

template <typename Function> void for_lanes(unsigned lanes, Function function)
{
    for (; lanes != 0; lanes &= lanes - 1)
        function(__builtin_ctz(lanes));
}

void finish_exchange_if_full(int warp_index, unsigned mask)
{
    Warp &warp = warps[warp_index];
    Thread *lanes = &threads[(ptrdiff_t)warp_index * warpSize];
    unsigned members = mask & warp.active;
    unsigned ballot = 0;
    if ((warp.waiting & members) != members)
        return;
    bool agree = true;
    for_lanes(members, [&](int lane) {
        agree &= lanes[lane].mask == mask;
        ballot |= (unsigned)(lanes[lane].sent_value != 0) << lane;
    });
    if (!agree)
        return;
    warp.waiting &= ~members;
    for_lanes(members, [&](int lane) {
        int source = lanes[lane].source_lane;
        lanes[lane].received = {(members >> source & 1) ? lanes[source].sent_value : ~0ULL, ballot};
        ready[ready_count++] = warp_index * warpSize + lane;
    });
}

/* The body of every fibre: it runs one thread to its end, and then waits to be given another. */
void serve()
{
    for (;;) {
        kernel->run();

        int warp = running / warpSize;
        active--;
        warps[warp].active &= ~(1U << running % warpSize);
        for_lanes(warps[warp].waiting, [=](int lane) {
            finish_exchange_if_full(warp, threads[warp * warpSize + lane].mask);
        });
        open_barrier_if_full();
        idle[idle_count++] = current_fibre;
        run_next();
    }
}

uint3 position_in(dim3 size, size_t index)
{
    return {unsigned(index % size.x), unsigned(index / size.x % size.y),
            unsigned(index / size.x / size.y)};
}

void run_block(int thread_count, bool reversed)
{
    for (int i = 0; i < thread_count; i++) {
        threads[i].fibre = nullptr;
        warps[i / warpSize].active |= 1U << i % warpSize;
        ready[i] = reversed ? i : thread_count - 1 - i;
    }
    active = thread_count;
    ready_count = thread_count;
    current_fibre = &caller;
    run_next();
}
} // namespace

void fault(const char *cause)
{
    fprintf(stderr, "host executor: %s\n", cause);
    abort();
}

int wait_for_block(bool vote, int line)
{
    if (barrier_count > 0 && line != barrier_line)
        fault("the threads of a block wait at different barriers");
    barrier_line = line;
    at_barrier[barrier_count++] = running;
    votes += vote;
    open_barrier_if_full();
    run_next();
    return counted_votes;
}

Exchange exchange(unsigned mask, uint64_t value, int source_lane)
{
    unsigned own_bit = 1U << running % warpSize;
    if ((mask & own_bit) == 0)
        fault("a warp function's mask leaves out the lane that calls it");
    Thread &thread = threads[running];
    thread.mask = mask;
    thread.sent_value = value;
    thread.source_lane = source_lane;
    warps[running / warpSize].waiting |= own_bit;
    finish_exchange_if_full(running / warpSize, mask);
    run_next();
    return thread.received;
}

void run_grid(const cudaLaunchConfig_t &config, const Call &call)
{
    kernel = &call;
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    int thread_count = int(blockDim.x * blockDim.y * blockDim.z);
    for (int i = 0; i < thread_count; i++)
        threads[i].index = position_in(blockDim, i);

    shared_memory = malloc(config.dynamicSmemBytes);
    for (size_t block = (size_t)gridDim.x * gridDim.y * gridDim.z; block-- > 0;) {
        blockIdx = position_in(gridDim, block);
        memset(shared_memory, 0xFF, config.dynamicSmemBytes);
        run_block(thread_count, block % 2 == 1);
    }
    free(shared_memory);
}
} // namespace host
