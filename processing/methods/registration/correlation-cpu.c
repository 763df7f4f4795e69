/* With the search window s as the real part and the fragment t, rotated by 180°, as the
 * imaginary part, the square of the spectrum is that of s∗s − t∗t + 2i s∗t. So one transform each
 * way gives the correlation, and the order of the frequencies never matters.
 *
 * A square is held as strips of NADIR_LANES columns, and every pass runs down a strip. */
#include "methods/registration/correlation-cpu.h"

typedef struct {
    NadirVector real, imaginary;
} Complex;

typedef struct {
    float real, imaginary;
} Twiddle;

typedef struct {
    int size;                               /* a power of two */
    Complex *spectrum, *boxes, *transposed; /* squares */
    Complex *strips;                        /* two */
    Twiddle twiddles[];
} Correlator;

void *nadir_correlator_new(const NadirTask *task, const NadirTieGrid *grid)
{
    int size = 16;
    while (size < nadir_search_side(grid))
        size *= 2;
    size_t square = (size_t)size * size / NADIR_LANES;
    Complex *squares = task->scratch(task, (3 * square + (size_t)2 * size) * sizeof(Complex));
    Correlator *correlator = task->scratch(task, sizeof *correlator + size * sizeof(Twiddle));
    if (squares == NULL || correlator == NULL)
        return NULL;

    *correlator = (Correlator){.size = size,

                               .spectrum = squares,
                               .boxes = squares + square,
                               .transposed = squares + 2 * square,
                               .strips = squares + 3 * square};
    const double angle = -2 * M_PI / size;
    const double cosine = cos(angle);
    const double sine = sin(angle);
    double real = 1;
    double imaginary = 0;
    for (int i = 0; i < size; i++) {
        correlator->twiddles[i] = (Twiddle){(float)real, (float)imaginary};
        double next = real * cosine - imaginary * sine;
        imaginary = real * sine + imaginary * cosine;
        real = next;
    }
    return correlator;
}

NADIR_INLINE Complex add(Complex a, Complex b)
{
    return (Complex){a.real + b.real, a.imaginary + b.imaginary};
}

NADIR_INLINE Complex subtract(Complex a, Complex b)
{
    return (Complex){a.real - b.real, a.imaginary - b.imaginary};
}

NADIR_INLINE Complex rotate(Complex a, Twiddle by, bool inverse)
{
    NadirVector rr = a.real * by.real;
    NadirVector ii = a.imaginary * by.imaginary;
    NadirVector ri = a.real * by.imaginary;
    NadirVector ir = a.imaginary * by.real;
    return inverse ? (Complex){rr + ii, ir - ri} : (Complex){rr - ii, ir + ri};
}

/* A radix-4 butterfly. Forwards the twiddles come after it, and backwards before it. */
NADIR_INLINE void butterfly(Complex *z, ptrdiff_t stride, const Twiddle *twiddles,
                            ptrdiff_t twiddle_step, bool has_twiddles, bool inverse)
{
    Complex v[4];
    NADIR_UNROLL
    for (int i = 0; i < 4; i++)
        v[i] = has_twiddles && inverse && i > 0
                   ? rotate(z[i * stride], twiddles[i * twiddle_step], true)
                   : z[i * stride];
    Complex even = add(v[0], v[2]);
    Complex odd = add(v[1], v[3]);
    Complex a = subtract(v[0], v[2]);
    Complex b = subtract(v[1], v[3]);
    v[0] = add(even, odd);
    v[2] = subtract(even, odd);
    v[inverse ? 3 : 1] = (Complex){a.real + b.imaginary, a.imaginary - b.real};
    v[inverse ? 1 : 3] = (Complex){a.real - b.imaginary, a.imaginary + b.real};
    NADIR_UNROLL
    for (int i = 0; i < 4; i++)
        z[i * stride] = has_twiddles && !inverse && i > 0
                            ? rotate(v[i], twiddles[i * twiddle_step], false)
                            : v[i];
}

/* One stage, on runs of `length`, which is 2 only in a size that is no power of four. */
NADIR_INLINE void stage(Complex *restrict z, int size, const Twiddle *restrict twiddles, int length,
                        bool inverse)
{
    if (length == 2) {
        for (int i = 0; i < size; i += 2) {
            Complex first = z[i];
            Complex second = z[i + 1];
            z[i] = add(first, second);
            z[i + 1] = subtract(first, second);
        }
        return;
    }
    const int stride = length / 4;
    const int runs = size / length;
    for (int i = 0; i < size; i += length)
        butterfly(z + i, stride, twiddles, 0, false, inverse);
    for (int j = 1; j < stride; j++)
        for (int i = j; i < size; i += length)
            butterfly(z + i, stride, twiddles, (ptrdiff_t)j * runs, true, inverse);
}

/* Leaves the frequencies shuffled, in the order that the inverse takes them. */
NADIR_INLINE void transform(const Correlator *correlator, Complex *strip, bool inverse)
{
    const int size = correlator->size;
    if (size == 64) {
        /* The usual size, with constant strides. */
        stage(strip, 64, correlator->twiddles, inverse ? 4 : 64, inverse);
        stage(strip, 64, correlator->twiddles, 16, inverse);
        stage(strip, 64, correlator->twiddles, inverse ? 64 : 4, inverse);
    } else if (inverse) {
        for (int length = __builtin_ctz(size) % 2 == 0 ? 4 : 2; length <= size; length *= 4)
            stage(strip, size, correlator->twiddles, length, true);
    } else {
        for (int length = size; length > 1; length /= 4)
            stage(strip, size, correlator->twiddles, length, false);
    }
}

static void transform_forward(const Correlator *correlator, Complex *strip)
{
    transform(correlator, strip, false);
}

static void transform_inverse(const Correlator *correlator, Complex *strip)
{
    transform(correlator, strip, true);
}

/* AVX2 shuffles quickly only within each half of a vector, so there the halves are transposed
 * apart and then exchanged. */
#if NADIR_LANES == 8
#define GROUP 4
#else
#define GROUP NADIR_LANES
#endif
#define ZIP_LOW(lane) ((lane) / GROUP * GROUP + (lane) % GROUP / 2 + (lane) % 2 * NADIR_LANES)
#define ZIP_HIGH(lane) (ZIP_LOW(lane) + GROUP / 2)
#define LOW_GROUPS(lane) ((lane) % GROUP + (lane) / GROUP * NADIR_LANES)
#define HIGH_GROUPS(lane) (LOW_GROUPS(lane) + GROUP)
#define REVERSED(lane) (NADIR_LANES - 1 - (lane))

NADIR_INLINE void transpose_group(NadirVector v[GROUP])
{
    NADIR_UNROLL
    for (int done = 1; done < GROUP; done *= 2) {
        NadirVector zipped[GROUP];
        NADIR_UNROLL
        for (ptrdiff_t i = 0; i < GROUP / 2; i++) {
            zipped[2 * i] = nadir_vector_shuffle(v[i], v[i + GROUP / 2], ZIP_LOW);
            zipped[2 * i + 1] = nadir_vector_shuffle(v[i], v[i + GROUP / 2], ZIP_HIGH);
        }
        NADIR_UNROLL
        for (int i = 0; i < GROUP; i++)
            v[i] = zipped[i];
    }
}

/* One part of NADIR_LANES complex rows, so every second vector. */
NADIR_INLINE void transpose_part(const NadirVector *from, NadirVector *to)
{
    NadirVector v[NADIR_LANES];
    NADIR_UNROLL
    for (ptrdiff_t i = 0; i < NADIR_LANES; i++)
        v[i] = from[2 * i];
    transpose_group(v);
#if GROUP < NADIR_LANES
    transpose_group(v + GROUP);
    NADIR_UNROLL
    for (int i = 0; i < GROUP; i++) {
        NadirVector upper = v[i];
        NadirVector lower = v[i + GROUP];
        v[i] = nadir_vector_shuffle(upper, lower, LOW_GROUPS);
        v[i + GROUP] = nadir_vector_shuffle(upper, lower, HIGH_GROUPS);
    }
#endif
    NADIR_UNROLL
    for (ptrdiff_t i = 0; i < NADIR_LANES; i++)
        to[2 * i] = v[i];
}

/* The strip of the columns from `x` on. */
NADIR_INLINE Complex *strip_at(const Correlator *correlator, Complex *square, int x)
{
    return square + (ptrdiff_t)(x / NADIR_LANES) * correlator->size;
}

/* Turns the rows `top` to `bottom` of the strip of column `x` into columns of `square`. */
static void transpose(const Correlator *correlator, const Complex *strip, int x, int top,
                      int bottom, Complex *square)
{
    for (int y = top; y < bottom; y += NADIR_LANES) {
        Complex *to = strip_at(correlator, square, y) + x;
        transpose_part((const NadirVector *)(strip + y), (NadirVector *)to);
        transpose_part((const NadirVector *)(strip + y) + 1, (NadirVector *)to + 1);
    }
}

NADIR_INLINE NadirVector finite_or_zero(NadirMask wanted, NadirVector lanes)
{
    return nadir_vector_keep(wanted & nadir_vector_is_finite(lanes), lanes);
}

static void load_strip(const NadirMatchWorkspace *work, int size, int x, Complex *restrict strip)
{
    const NadirSquare search = work->search;
    const NadirSquare fragment = work->fragment;
    const NadirVector zero = nadir_vector_of(0);
    int y = 0;
    NadirMask wanted = nadir_vector_columns(x) < (float)search.side;
    for (; x < search.side && y < search.side; y++)
        strip[y] = (Complex){
            finite_or_zero(wanted, nadir_vector_load(nadir_square_at(search, x, y))), zero};
    for (; y < size; y++)
        strip[y] = (Complex){zero, zero};

    wanted = nadir_vector_columns(x) < (float)fragment.side;
    for (y = 0; x < fragment.side && y < fragment.side; y++) {
        NadirVector row = nadir_vector_load(
            nadir_square_at(fragment, fragment.side - x - NADIR_LANES, fragment.side - 1 - y));
        strip[y].imaginary = finite_or_zero(wanted, nadir_vector_shuffle(row, row, REVERSED));
    }
}

NADIR_INLINE Complex box_term(Complex value, bool first_pass)
{
    return first_pass ? (Complex){value.real, value.real * value.real} : value;
}

/* Sums of `length` rows, each stored at its last. The first pass makes the sums of the real parts
 * and of their squares. */
NADIR_INLINE void slide_box(const Complex *strip, int rows, int length, bool first_pass,
                            Complex *restrict boxes)
{
    Complex sum = {nadir_vector_of(0), nadir_vector_of(0)};
    for (int y = 0; y < length; y++)
        boxes[y] = sum = add(sum, box_term(strip[y], first_pass));
    for (int y = length; y < rows; y++)
        boxes[y] = sum = add(
            sum, subtract(box_term(strip[y], first_pass), box_term(strip[y - length], first_pass)));
}

/* The offsets at which the fragment lies inside the window end in these rows and columns. */
typedef struct {
    int first, end;
} Ends;

/* Loads the windows. Leaves their transforms down the columns transposed in `spectrum`, and the
 * box sums of the search window in `boxes`. */
static void transform_columns(const Correlator *correlator, const NadirMatchWorkspace *work,
                              Ends ends)
{
    const int size = correlator->size;
    const int window = work->fragment.side;
    Complex *strip = correlator->strips;
    Complex *sums = strip + size;
    for (int x = 0; x < size; x += NADIR_LANES) {
        load_strip(work, size, x, strip);
        slide_box(strip, ends.end, window, true, sums);
        transpose(correlator, sums, x, ends.first, ends.end, correlator->transposed);
        transform_forward(correlator, strip);
        transpose(correlator, strip, x, 0, size, correlator->spectrum);
    }
    for (int y = ends.first; y < ends.end; y += NADIR_LANES) {
        slide_box(strip_at(correlator, correlator->transposed, y), ends.end, window, false, sums);
        transpose(correlator, sums, y, ends.first, ends.end, correlator->boxes);
    }
}

/* Squares the spectrum, and leaves it in `transposed` with only the columns still to transform
 * back. */
static void convolve_rows(const Correlator *correlator, Ends ends)
{
    const int size = correlator->size;
    const float scale = 1 / (float)(size * size);
    for (int y = 0; y < size; y += NADIR_LANES) {
        Complex *strip = strip_at(correlator, correlator->spectrum, y);
        transform_forward(correlator, strip);
        for (int x = 0; x < size; x++) {
            NadirVector a = strip[x].real;
            NadirVector b = strip[x].imaginary;
            strip[x] = (Complex){(a + b) * (a - b) * (scale / 2), a * b * scale};
        }
        transform_inverse(correlator, strip);
        transpose(correlator, strip, y, ends.first, ends.end, correlator->transposed);
    }
}

NadirPeak nadir_find_peak(const NadirMatchWorkspace *work, bool either_sign)
{
    const Correlator *correlator = work->correlator;
    const int window = work->fragment.side;
    const int side = work->search.side;
    const Ends ends = {(window - 1) / NADIR_LANES * NADIR_LANES, nadir_group_pitch(side)};
    transform_columns(correlator, work, ends);
    convolve_rows(correlator, ends);

    NadirPeak peak = {0, 0};
    float highest = 0;
    for (int x = ends.first; x < ends.end; x += NADIR_LANES) {
        Complex *products = strip_at(correlator, correlator->transposed, x);
        const Complex *boxes = strip_at(correlator, correlator->boxes, x);
        transform_inverse(correlator, products);
        NadirVector best = nadir_vector_of(0);
        NadirVector best_y = best;
        for (int y = window - 1; y < side; y++) {
            NadirVector score =
                nadir_peak_score(products[y].imaginary, boxes[y].real, boxes[y].imaginary,
                                 (float)(window * window), either_sign);
            NadirMask better = score > best;
            best = nadir_vector_select(better, score, best);
            best_y = nadir_vector_select(better, nadir_vector_of((float)(y - window + 1)), best_y);
        }
        for (int i = nadir_max(window - 1 - x, 0); i < nadir_min(side - x, NADIR_LANES); i++) {
            if (best[i] > highest || (best[i] == highest && (int)best_y[i] < peak.y)) {
                highest = best[i];
                peak = (NadirPeak){x + i - window + 1, (int)best_y[i]};
            }
        }
    }
    return peak;
}
