/* What CUDA gives to code inside a kernel: keywords, vector types, barriers, warp functions and
 * atomics. One thread runs at a time, until it ends or waits, so atomics are plain arithmetic. */
#pragma once

#include <cstdint>
#include <cstring>
#include <math.h>
#include <type_traits>

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static /* blocks run one after another */

/* Aligned as on a card, where a misaligned access is fatal. UndefinedBehaviorSanitizer
 * checks it. */
#define HOST_VECTORS(name, T)                                                                      \
    struct alignas(2 * sizeof(T)) name##2                                                          \
    {                                                                                              \
        T x, y;                                                                                    \
    };                                                                                             \
    struct name##3                                                                                 \
    {                                                                                              \
        T x, y, z;                                                                                 \
    };                                                                                             \
    struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4                                     \
    {                                                                                              \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    inline name##2 make_##name##2(T x, T y)                                                        \
    {                                                                                              \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##4 make_##name##4(T x, T y, T z, T w)                                              \
    {                                                                                              \
        return {x, y, z, w};                                                                       \
    }
HOST_VECTORS(uchar, unsigned char)
HOST_VECTORS(short, short)
HOST_VECTORS(ushort, unsigned short)
HOST_VECTORS(int, int)
HOST_VECTORS(uint, unsigned)
HOST_VECTORS(float, float)
HOST_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1)
        : x(across), y(down), z(deep)
    {
    }
};

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace host
{
/* The block's dynamic shared memory, which starts as NaN. */
extern void *shared_memory;

/* Gives the number of threads that voted. `line` tells barriers apart. */
int wait_for_block(bool vote, int line);

struct Exchange {
    uint64_t value;  /* the source lane's, or all ones if that takes no part */
    unsigned ballot; /* the lanes whose values are not zero */
};
Exchange exchange(unsigned mask, uint64_t value, int source_lane);

inline int lane()
{
    return (int)((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % warpSize;
}

template <typename To, typename From> To bits_as(From from)
{
    To to = {};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

/* `source` counts from the start of this lane's group of `width`. Outside it, a lane
 * reads itself. */
template <typename T> T shuffle(unsigned mask, T value, int source, int width)
{
    static_assert(std::is_arithmetic_v<T>);
    int from = source >= 0 && source < width ? lane() / width * width + source : lane();
    return bits_as<T>(exchange(mask, bits_as<uint64_t>(value), from).value);
}

template <typename T> T replace(T *address, T value)
{
    T old = *address;
    *address = value;
    return old;
}

template <typename T> using Same = std::common_type_t<T>;
} // namespace host

inline void __syncthreads(int line = __builtin_LINE())
{
    host::wait_for_block(false, line);
}

inline int __syncthreads_count(int vote, int line = __builtin_LINE())
{
    return host::wait_for_block(vote != 0, line);
}

inline int __syncthreads_or(int vote, int line = __builtin_LINE())
{
    return host::wait_for_block(vote != 0, line) != 0;
}

inline int __syncthreads_and(int vote, int line = __builtin_LINE())
{
    return host::wait_for_block(vote == 0, line) == 0;
}

inline unsigned __ballot_sync(unsigned mask, int vote)
{
    return host::exchange(mask, vote != 0, host::lane()).ballot;
}

#define __any_sync(mask, vote) (__ballot_sync(mask, vote) != 0)
#define __all_sync(mask, vote) (__ballot_sync(mask, !(vote)) == 0)

inline void __syncwarp(unsigned mask = ~0U)
{
    __ballot_sync(mask, 0);
}

template <typename T> T __shfl_sync(unsigned mask, T value, int source, int width = warpSize)
{
    return host::shuffle(mask, value, source & (width - 1), width);
}

template <typename T> T __shfl_up_sync(unsigned mask, T value, int delta, int width = warpSize)
{
    return host::shuffle(mask, value, host::lane() % width - delta, width);
}

template <typename T> T __shfl_down_sync(unsigned mask, T value, int delta, int width = warpSize)
{
    return host::shuffle(mask, value, host::lane() % width + delta, width);
}

template <typename T> T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize)
{
    return host::shuffle(mask, value, (host::lane() % width) ^ bits, width);
}

/* For floating point these are fmin and fmax, which drop NaN. */
template <typename A, typename B, typename T = std::common_type_t<A, B>> T min(A a, B b)
{
    return (T)a < (T)b || b != b ? a : b;
}

template <typename A, typename B, typename T = std::common_type_t<A, B>> T max(A a, B b)
{
    return (T)a > (T)b || b != b ? a : b;
}

#define HOST_ATOMIC(name, result)                                                                  \
    template <typename T> T atomic##name(T *address, host::Same<T> value)                          \
    {                                                                                              \
        return host::replace<T>(address, result);                                                  \
    }
HOST_ATOMIC(Add, *address + value)
HOST_ATOMIC(Min, min(*address, value))
HOST_ATOMIC(Max, max(*address, value))
HOST_ATOMIC(And, (*address) & value)
HOST_ATOMIC(Or, *address | value)
HOST_ATOMIC(Exch, value)

template <typename T> T atomicCAS(T *address, host::Same<T> expected, host::Same<T> value)
{
    return host::replace(address, *address == expected ? value : *address);
}

template <typename T> T __ldg(const T *address)
{
    return *address;
}

inline int __clz(unsigned bits)
{
    return bits == 0 ? 32 : __builtin_clz(bits);
}

inline unsigned __brev(unsigned bits)
{
    unsigned reversed = 0;
    for (int i = 0; i < 32; i++)
        reversed |= (bits >> i & 1) << (31 - i);
    return reversed;
}

#define __threadfence() ((void)0)
#define __popc __builtin_popcount
#define __ffs __builtin_ffs
#define __fmaf_rn fmaf
#define __float_as_int host::bits_as<int, float>
#define __float_as_uint host::bits_as<unsigned, float>
#define __int_as_float host::bits_as<float, int>
#define __uint_as_float host::bits_as<float, unsigned>
#define __double_as_longlong host::bits_as<long long, double>
#define __longlong_as_double host::bits_as<double, long long>
