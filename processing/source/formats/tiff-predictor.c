#include "source/formats/tiff-predictor.h"

/* Sixteen bytes, which every x86-64 and Arm core has registers for. */
#define VECTOR(T) T __attribute__((vector_size(16)))
typedef VECTOR(uint8_t) Bytes;

/* Moves every byte `n` places up, and zeros in below. */
#define SHIFT(vector, n)                                                                           \
    __builtin_shufflevector((Bytes){0}, (Bytes)(vector), 16 - (n), 17 - (n), 18 - (n), 19 - (n),   \
                            20 - (n), 21 - (n), 22 - (n), 23 - (n), 24 - (n), 25 - (n), 26 - (n),  \
                            27 - (n), 28 - (n), 29 - (n), 30 - (n), 31 - (n))

/* Running sums within a vector take a shift and an addition for each doubling. The total so far is
 * a scalar, so that one addition is all that a vector waits for from the one before. */
#define DEFINE_SUM(T)                                                                              \
    static void sum_##T(char *to, const char *from, size_t size)                                   \
    {                                                                                              \
        T total = 0;                                                                               \
        size_t done = 0;                                                                           \
        for (; done + 16 <= size; done += 16) {                                                    \
            VECTOR(T) sums;                                                                        \
            memcpy(&sums, from + done, 16);                                                        \
            if (sizeof(T) <= 1)                                                                    \
                sums += (VECTOR(T))SHIFT(sums, 1);                                                 \
            if (sizeof(T) <= 2)                                                                    \
                sums += (VECTOR(T))SHIFT(sums, 2);                                                 \
            if (sizeof(T) <= 4)                                                                    \
                sums += (VECTOR(T))SHIFT(sums, 4);                                                 \
            sums += (VECTOR(T))SHIFT(sums, 8);                                                     \
            T own = sums[16 / sizeof(T) - 1];                                                      \
            sums += total;                                                                         \
            total += own;                                                                          \
            memcpy(to + done, &sums, 16);                                                          \
        }                                                                                          \
        for (; done < size; done += sizeof(T)) {                                                   \
            T difference;                                                                          \
            memcpy(&difference, from + done, sizeof(T));                                           \
            total += difference;                                                                   \
            memcpy(to + done, &total, sizeof(T));                                                  \
        }                                                                                          \
    }

DEFINE_SUM(uint8_t)
DEFINE_SUM(uint16_t)
DEFINE_SUM(uint32_t)
DEFINE_SUM(uint64_t)

void nadir_predictor_undo_horizontal(NadirSampleType type, void *to, const void *from, size_t count)
{
    size_t size = nadir_sample_size(type);
    if (size == 1)
        sum_uint8_t(to, from, count * size);
    else if (size == 2)
        sum_uint16_t(to, from, count * size);
    else if (size == 4)
        sum_uint32_t(to, from, count * size);
    else
        sum_uint64_t(to, from, count * size);
}

void nadir_predictor_apply_horizontal(NadirSampleType type, void *restrict to,
                                      const void *restrict from, size_t count, size_t step)
{
    size_t size = nadir_sample_size(type);
    memcpy(to, from, step * size);
#define SUBTRACT(T)                                                                                \
    for (size_t i = step; size == sizeof(T) && i < count; i++)                                     \
        ((T *)to)[i] = (T)(((const T *)from)[i] - ((const T *)from)[i - step]);
    SUBTRACT(uint8_t)
    SUBTRACT(uint16_t)
    SUBTRACT(uint32_t)
    SUBTRACT(uint64_t)
}

/* The row holds the highest byte of every sample, then the next, and so on, all differenced. */
NADIR_INLINE void ungroup_bytes(uint8_t *restrict row, const uint8_t *restrict grouped, size_t size,
                                size_t length, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            row[i * size + byte] = grouped[(size - 1 - byte) * length + i];
}

NADIR_INLINE void group_bytes(uint8_t *restrict grouped, const uint8_t *restrict row, size_t size,
                              size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            grouped[(size - 1 - byte) * count + i] = row[i * size + byte];
}

void nadir_predictor_undo_floating(NadirSampleType type, void *to, void *from, size_t length,
                                   size_t count)
{
    sum_uint8_t(from, from, nadir_sample_size(type) * length);
    if (type == NADIR_FLOAT32)
        ungroup_bytes(to, from, sizeof(float), length, count);
    else
        ungroup_bytes(to, from, sizeof(double), length, count);
}

void nadir_predictor_apply_floating(NadirSampleType type, void *to, void *from, size_t count)
{
    size_t bytes = count * nadir_sample_size(type);
    if (type == NADIR_FLOAT32)
        group_bytes(to, from, sizeof(float), count);
    else
        group_bytes(to, from, sizeof(double), count);
    memcpy(from, to, bytes);
    nadir_predictor_apply_horizontal(NADIR_UINT8, to, from, bytes, 1);
}
