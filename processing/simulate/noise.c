#include "simulate/noise.h"

#include "base/hash.h"

#include <glib.h>

enum {
    FINEST_CELL = 3,
    ORIGIN = 1 << 12,         /* keeps the margins of an area at positive positions */
    ROTATED_ORIGIN = 1 << 21, /* does the same on a rotated lattice */
};

static uint64_t hash_at(uint64_t seed, int x, int y)
{
    return nadir_hash(seed, (uint64_t)(uint32_t)y << 32 | (uint32_t)x);
}

float nadir_uniform_at(uint64_t seed, int x, int y)
{
    return (float)(hash_at(seed, x, y) >> 48) / 65536.0F;
}

static float lattice_value(uint64_t seed, int x, int y)
{
    return 2 * nadir_uniform_at(seed, x, y) - 1;
}

static float smoothstep(int position, int cell)
{
    float t = (float)(position % cell) / (float)cell;
    return t * t * (3 - 2 * t);
}

/* Interpolates one row of the lattice along the area. */
static void fill_lattice_row(uint64_t seed, int cell, NadirRect area, int row, float *values)
{
    for (int x = 0; x < area.width;) {
        int column = (area.x + x) / cell;
        float left = lattice_value(seed, column, row);
        float right = lattice_value(seed, column + 1, row);
        for (; x < area.width && area.x + x < (column + 1) * cell; x++)
            values[x] = left + (right - left) * smoothstep(area.x + x, cell);
    }
}

static void add_octave(uint64_t seed, int cell, float amplitude, NadirRect area, float *values)
{
    /* Each octave has its own origin, or their lattices would line up. */
    area.x += ORIGIN + (int)(seed % (uint64_t)cell);
    area.y += ORIGIN + (int)((seed >> 32) % (uint64_t)cell);
    g_autofree float *above = g_new0(float, 2 * (size_t)area.width);
    float *below = above + area.width;
    for (int y = area.y; y < nadir_rect_bottom(area); y++, values += area.width) {
        if (y == area.y || y % cell == 0) {
            fill_lattice_row(seed, cell, area, y / cell, above);
            fill_lattice_row(seed, cell, area, y / cell + 1, below);
        }
        float weight = smoothstep(y, cell);
        for (int x = 0; x < area.width; x++)
            values[x] += amplitude * (above[x] + (below[x] - above[x]) * weight);
    }
}

/* Crests would betray an upright lattice, so each octave turns its own. */
static void add_ridges(uint64_t seed, int cell, float amplitude, NadirRect area, float *values)
{
    double angle = nadir_uniform_at(seed, 0, 0) * G_PI;
    double cosine = cos(angle) / cell;
    double sine = sin(angle) / cell;
    float corners[4] = {0};
    int column = -1;
    int row = -1;
    for (int y = area.y; y < nadir_rect_bottom(area); y++) {
        for (int x = area.x; x < nadir_rect_right(area); x++) {
            double u = x * cosine + y * sine + ROTATED_ORIGIN;
            double v = y * cosine - x * sine + ROTATED_ORIGIN;
            if ((int)u != column || (int)v != row) {
                column = (int)u;
                row = (int)v;
                for (int i = 0; i < 4; i++)
                    corners[i] = lattice_value(seed, column + i % 2, row + i / 2);
            }
            float x_fraction = (float)(u - column);
            float y_fraction = (float)(v - row);
            float above = corners[0] + (corners[1] - corners[0]) * x_fraction;
            float below = corners[2] + (corners[3] - corners[2]) * x_fraction;
            *values += amplitude * (0.7F - 2 * fabsf(above + (below - above) * y_fraction));
            values++;
        }
    }
}

/* Fractal value noise. The cells shrink by 2.1 and not by 2, so that the lattices do not line up.
 */
void nadir_fractal_fill(NadirFractal fractal, NadirRect area, float *values)
{
    memset(values, 0, sizeof(float) * area.width * area.height);
    float amplitude = 0.65F * sqrtf(1 - fractal.roughness * fractal.roughness);
    for (int cell = nadir_max(fractal.size, FINEST_CELL); cell >= FINEST_CELL;
         cell = cell * 10 / 21) {
        guint64 seed = nadir_hash(fractal.seed, cell);
        if (fractal.has_ridges)
            add_ridges(seed, cell, amplitude, area, values);
        else
            add_octave(seed, cell, amplitude, area, values);
        amplitude *= fractal.roughness;
    }
}

float nadir_noise_at(uint64_t seed, int x, int y)
{
    /* The sum of four uniform 16-bit numbers (Irwin-Hall), less its mean and over its deviation. */
    uint64_t bits = hash_at(seed, x, y);
    int sum =
        (int)((bits & 0xffff) + ((bits >> 16) & 0xffff) + ((bits >> 32) & 0xffff) + (bits >> 48));
    return (float)(sum - 2 * 65535) / 37837.0F;
}
