#include "formats/tiff-predictor.h"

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
    (size == 1   ? sum_uint8_t
     : size == 2 ? sum_uint16_t
     : size == 4 ? sum_uint32_t
                 : sum_uint64_t)(to, from, count * size);
}

/* The row holds the highest byte of every sample, then the next, and so on, all differenced. */
void nadir_predictor_undo_floating(void *to, void *from, size_t length, size_t count)
{
    sum_uint8_t(from, from, 4 * length);
    const uint8_t *restrict bytes = from;
    uint32_t *restrict words = to;
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)bytes[i] << 24 | bytes[length + i] << 16 | bytes[2 * length + i] << 8 |
                   bytes[3 * length + i];
}
