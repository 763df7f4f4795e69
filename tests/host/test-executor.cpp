/* The executor gives the answers that CUDA's manual promises, and objects to faulty kernels. */
#include <glib.h> /* first, because it cannot follow CUDA's __noinline__ */
#include <vector>

#include "open.h"
#include "runtime.cuh"

namespace
{
constexpr unsigned all_lanes = ~0U;

/* Two blocks, so that threads start in both orders. */
std::vector<int> run(void (*kernel)(int *), int threads, size_t shared_bytes = 0)
{
    const char *reason;
    const NadirDevice *device = nadir_cuda_open(&reason);
    std::vector<int> results(2UL * threads);
    auto *memory = static_cast<int *>(device->allocate(results.size() * sizeof(int)));
    nadir_launch_shared(kernel, dim3(2), dim3(threads), shared_bytes, memory);
    nadir_copy(results.data(), memory, results.size());
    device->release(memory);
    return device->finish() == nullptr ? results : std::vector<int>();
}

int &result(int *results)
{
    return results[blockIdx.x * blockDim.x + threadIdx.x];
}

template <typename Function> void expect(const std::vector<int> &results, Function answer)
{
    g_assert_false(results.empty());
    for (size_t i = 0; i < results.size(); i++)
        g_assert_cmpint(results[i], ==, answer(int(i % (results.size() / 2))));
}

template <bool waits> __global__ void reverse(int *results)
{
    int *values = nadir_shared_memory<int>();
    values[threadIdx.x] = (int)threadIdx.x;
    if (waits)
        __syncthreads();
    result(results) = values[blockDim.x - 1 - threadIdx.x];
}

void test_barrier()
{
    expect(run(reverse<true>, 1000, 4000), [](int i) { return 999 - i; });
    g_assert_true(run(reverse<false>, 1000, 4000) != run(reverse<true>, 1000, 4000));
}

__global__ void sum_block(int *results)
{
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    double sum = threadIdx.x;
    for (int delta = warpSize / 2; delta > 0; delta /= 2)
        sum += __shfl_down_sync(all_lanes, sum, delta);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(&total, (int)sum);
    int odd_threads = __syncthreads_count((int)threadIdx.x % 2);
    result(results) = total + odd_threads;
}

__global__ void shuffle_in_eights(int *results)
{
    int own = (int)threadIdx.x;
    result(results) = __shfl_sync(all_lanes, own, 3, 8) +
                      100 * __shfl_up_sync(all_lanes, own, 1, 8) +
                      10000 * __shfl_xor_sync(all_lanes, own, 5);
}

__global__ void vote_after_exits(int *results)
{
    result(results) = 0;
    if (threadIdx.x < 6)
        result(results) = (int)__ballot_sync(all_lanes, (int)threadIdx.x % 2);
}

void test_warp_functions()
{
    expect(run(sum_block, 256), [](int) { return 255 * 256 / 2 + 128; });
    expect(run(shuffle_in_eights, 64),
           [](int i) { return i / 8 * 8 + 3 + 100 * (i % 8 ? i - 1 : i) + 10000 * (i ^ 5); });
    expect(run(vote_after_exits, 32), [](int i) { return i < 6 ? 0x2A : 0; });
}

void test_launch_limits()
{
    g_assert_true(run(vote_after_exits, 1025).empty());
    g_assert_true(run(reverse<true>, 32, nadir_max_shared_bytes + 1).empty());
    g_assert_false(run(reverse<true>, 32, nadir_max_shared_bytes).empty());
}

__global__ void wait_apart(int *)
{
    if (threadIdx.x == 0)
        __syncthreads();
    else
        __syncwarp();
}

void expect_abort(void (*mistake)(), const char *message)
{
    if (g_test_subprocess()) {
        mistake();
        return;
    }
    g_test_trap_subprocess(nullptr, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_failed();
    g_test_trap_assert_stderr(message);
}

void test_deadlock()
{
    expect_abort([] { run(wait_apart, 32); }, "*deadlock*");
}

void test_host_pointer()
{
    static int on_host;
    expect_abort([] { nadir_launch(vote_after_exits, dim3(1), dim3(1), &on_host); },
                 "*pointer to host memory*");
}

#ifdef __SANITIZE_ADDRESS__
void test_overrun()
{
    expect_abort([] { run(reverse<true>, 64, 63 * sizeof(int)); }, "*heap-buffer-overflow*");
}
#endif
} // namespace

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/executor/barrier", test_barrier);
    g_test_add_func("/executor/warp-functions", test_warp_functions);
    g_test_add_func("/executor/launch-limits", test_launch_limits);
    g_test_add_func("/executor/deadlock", test_deadlock);
    g_test_add_func("/executor/host-pointer", test_host_pointer);
#ifdef __SANITIZE_ADDRESS__
    g_test_add_func("/executor/overrun", test_overrun);
#endif
    return g_test_run();
}
