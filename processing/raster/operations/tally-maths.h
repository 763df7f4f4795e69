/* A histogram of the codes of a class map. */
#pragma once

#include "engine/plane.h"

typedef struct {
    uint64_t pixels[256];
} NadirTally;

/* Adds the codes of a class plane in host memory. Neighbours are mostly equal, so four tables keep
 * each increment from waiting for the one before. */
static inline void nadir_tally_add(NadirTally *tally, const NadirPlane *classes)
{
    uint32_t tables[4][256] = {{0}};
    for (int y = 0; y < classes->area.height; y++) {
        const uint8_t *codes = (const uint8_t *)classes->data + y * classes->pitch;
        int x = 0;
        for (; x + 8 <= classes->area.width; x += 8) {
            uint64_t word;
            memcpy(&word, codes + x, sizeof word);
            /* Are all eight bytes equal? */
            if (word == (word & 255) * UINT64_C(0x0101010101010101)) {
                tables[x / 8 % 4][word & 255] += 8;
                continue;
            }
            for (int i = 0; i < 8; i++)
                tables[i % 4][(word >> (8 * i)) & 255]++;
        }
        for (; x < classes->area.width; x++)
            tables[0][codes[x]]++;
    }
    for (int code = 0; code < 256; code++)
        tally->pixels[code] +=
            tables[0][code] + tables[1][code] + tables[2][code] + tables[3][code];
}
