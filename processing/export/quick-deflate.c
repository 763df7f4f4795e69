#include "export/quick-deflate.h"

#include <libdeflate.h>

enum {
    END_OF_BLOCK = 256,
    SYMBOL_COUNT = 286, /* literals, the end, and the lengths of matches */
    WORD = 8,           /* bytes that are compared at once, and so the shortest match */
    MAX_MATCH = 257,    /* Deflate's longest, 258, breaks the pattern of the length symbols */
    MAX_CODE_BITS = 14, /* four codes fit in a word, beside the bits that are not yet written */
    MAX_MATCH_EXTRA_BITS = 5 + 1 + 13,
    MAX_FRAMING_BYTES = 256, /* the headers, the checksum, and the overrun of the last word */
};

/* Below this share of the input, libdeflate gives markedly smaller tiles, and is quick. */
static const double min_ratio = 0.3;

typedef struct {
    guint32 start;
    guint16 length;
    guint16 is_row_above; /* or else it repeats the byte before */
} Match;

/* A length or a distance, as a symbol and the extra bits that follow its code. */
typedef struct {
    int symbol, extra, extra_bits;
} Ranged;

typedef struct {
    guint16 codes[SYMBOL_COUNT]; /* with their bits reversed, as they are written */
    guint8 lengths[SYMBOL_COUNT];
} Code;

typedef struct {
    guint8 *next;
    guint64 bits;
    unsigned count;
} BitWriter;

/* Matches */

static inline guint64 load_word(const guint8 *bytes)
{
    guint64 word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Grows a matching word at `at` both ways, but not back beyond `earliest`. */
static Match extend_match(const guint8 *bytes, size_t size, size_t earliest, size_t at,
                          size_t distance)
{
    const guint8 *start = bytes + at;
    const guint8 *end = start + WORD;
    const guint8 *first = bytes + MAX(earliest, distance);
    while (start > first && start[-1] == *(start - 1 - distance))
        start--;
    const guint8 *last = start + MIN(MAX_MATCH, bytes + size - start);
    end = MIN(end, last);
    while (end + WORD <= last && load_word(end) == load_word(end - distance))
        end += WORD;
    while (end < last && *end == *(end - distance))
        end++;
    return (Match){.start = start - bytes, .length = end - start, .is_row_above = distance > 1};
}

/* The list ends with an empty match at `size`. */
static void find_matches(const guint8 *bytes, size_t size, size_t row_bytes, Match *matches)
{
    size_t covered = 0;
    for (size_t at = 1; at + WORD <= size;) {
        const guint64 word = load_word(bytes + at);
        const gboolean is_run = word == load_word(bytes + at - 1);
        if (!is_run && (at < row_bytes || word != load_word(bytes + at - row_bytes))) {
            at += WORD;
            continue;
        }
        *matches = extend_match(bytes, size, covered, at, is_run ? 1 : row_bytes);
        covered = matches->start + matches->length;
        at = covered;
        matches++;
    }
    *matches = (Match){.start = size};
}

/* Deflate has 2^`precision` symbols for each doubling of a value. */
static Ranged split_value(int value, int precision)
{
    const int extra_bits = MAX((int)g_bit_storage(value) - precision - 1, 0);
    return (Ranged){.symbol = (extra_bits << precision) + (value >> extra_bits),
                    .extra = value & ((1 << extra_bits) - 1),
                    .extra_bits = extra_bits};
}

static Ranged split_length(int length)
{
    Ranged ranged = split_value(length - 3, 2);
    ranged.symbol += END_OF_BLOCK + 1;
    return ranged;
}

/* Gives the number of matches. Four tables keep a frequent byte from waiting for its own count. */
static size_t count_symbols(const guint8 *bytes, const Match *matches, guint32 counts[SYMBOL_COUNT])
{
    guint32 tables[4][256] = {0};
    size_t at = 0;
    const Match *match = matches;
    for (;; match++) {
        for (const size_t end = match->start; at + 4 <= end; at += 4)
            for (int i = 0; i < 4; i++)
                tables[i][bytes[at + i]]++;
        for (; at < match->start; at++)
            counts[bytes[at]]++;
        if (match->length == 0)
            break;
        counts[split_length(match->length).symbol]++;
        at += match->length;
    }
    for (int byte = 0; byte < 256; byte++)
        counts[byte] += tables[0][byte] + tables[1][byte] + tables[2][byte] + tables[3][byte];
    counts[END_OF_BLOCK] = 1;
    return match - matches;
}

/* The Huffman code */

typedef struct {
    guint32 weight;
    guint16 symbol, parent;
} TreeNode;

static int compare_weights(const void *a, const void *b)
{
    const TreeNode *first = a;
    const TreeNode *second = b;
    if (first->weight != second->weight)
        return first->weight < second->weight ? -1 : 1;
    return first->symbol - second->symbol;
}

/* Huffman's algorithm with two queues: the sorted leaves, and after them the branches as they are
 * made. No symbol that occurs weighs less than `min_weight`. Gives the longest length. */
static int find_lengths(const guint32 *counts, guint32 min_weight, guint8 *lengths)
{
    TreeNode nodes[2 * SYMBOL_COUNT];
    int leaf_count = 0;
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (counts[symbol] > 0)
            nodes[leaf_count++] =
                (TreeNode){.weight = MAX(counts[symbol], min_weight), .symbol = symbol};
    qsort(nodes, leaf_count, sizeof *nodes, compare_weights);

    const int root = 2 * leaf_count - 2;
    int leaf = 0;
    int branch = leaf_count;
    for (int parent = leaf_count; parent <= root; parent++) {
        nodes[parent] = (TreeNode){0};
        for (int side = 0; side < 2; side++) {
            const gboolean takes_leaf =
                leaf < leaf_count &&
                (branch == parent || nodes[leaf].weight <= nodes[branch].weight);
            TreeNode *child = takes_leaf ? &nodes[leaf++] : &nodes[branch++];
            child->parent = parent;
            nodes[parent].weight += child->weight;
        }
    }

    guint8 depths[2 * SYMBOL_COUNT] = {0};
    int longest = 0;
    for (int i = root - 1; i >= 0; i--) {
        depths[i] = depths[nodes[i].parent] + 1;
        longest = MAX(longest, depths[i]);
        if (i < leaf_count)
            lengths[nodes[i].symbol] = depths[i];
    }
    return longest;
}

static unsigned reverse_bits(unsigned value, int count)
{
    unsigned reversed = 0;
    for (int i = 0; i < count; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

/* The canonical code of RFC 1951, 3.2.2. Rare symbols count as more frequent until none is too
 * long. */
static void make_code(const guint32 *counts, size_t size, Code *code)
{
    guint32 min_weight = (size >> MAX_CODE_BITS) + 1;
    while (find_lengths(counts, min_weight, code->lengths) > MAX_CODE_BITS)
        min_weight *= 2;

    unsigned of_length[MAX_CODE_BITS + 1] = {0};
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        of_length[code->lengths[symbol]]++;
    unsigned next[MAX_CODE_BITS + 1] = {0};
    for (int length = 2; length <= MAX_CODE_BITS; length++)
        next[length] = (next[length - 1] + of_length[length - 1]) << 1;
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        const int length = code->lengths[symbol];
        code->codes[symbol] = reverse_bits(next[length], length);
        next[length]++;
    }
}

/* Writing */

/* At most 56 bits. It stores a whole word, of which later calls overwrite the unfinished part. */
static inline void put_bits(BitWriter *writer, guint64 bits, unsigned count)
{
    writer->bits |= bits << writer->count;
    writer->count += count;
    const guint64 word = GUINT64_TO_LE(writer->bits);
    memcpy(writer->next, &word, sizeof word);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count / 8 * 8;
    writer->count %= 8;
}

static inline void put_symbol(BitWriter *writer, const Code *code, int symbol)
{
    put_bits(writer, code->codes[symbol], code->lengths[symbol]);
}

/* RFC 1951, 3.2.7. Each code length takes four bits, and the two distances have codes of one. */
static void put_block_header(BitWriter *writer, const Code *code, int row_symbol)
{
    put_bits(writer, 1, 1); /* the last block */
    put_bits(writer, 2, 2); /* with its own codes */
    put_bits(writer, SYMBOL_COUNT - 257, 5);
    put_bits(writer, row_symbol, 5);
    put_bits(writer, 19 - 4, 4);
    for (int i = 0; i < 19; i++)
        put_bits(writer, i < 3 ? 0 : 4, 3); /* the three symbols for repeats come first */
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        put_bits(writer, reverse_bits(code->lengths[symbol], 4), 4);
    for (int symbol = 0; symbol <= row_symbol; symbol++)
        put_bits(writer, reverse_bits(symbol == 0 || symbol == row_symbol, 4), 4);
}

static inline void put_literals(BitWriter *writer, const Code *code, const guint8 *bytes,
                                const guint8 *end)
{
    for (; bytes + 4 <= end; bytes += 4) {
        guint64 bits = 0;
        unsigned count = 0;
        for (int i = 3; i >= 0; i--) {
            bits = bits << code->lengths[bytes[i]] | code->codes[bytes[i]];
            count += code->lengths[bytes[i]];
        }
        put_bits(writer, bits, count);
    }
    for (; bytes < end; bytes++)
        put_symbol(writer, code, *bytes);
}

static inline void put_match(BitWriter *writer, const Code *code, Match match, Ranged row)
{
    const Ranged length = split_length(match.length);
    put_symbol(writer, code, length.symbol);
    put_bits(writer, length.extra, length.extra_bits);
    put_bits(writer, match.is_row_above, 1);
    if (match.is_row_above)
        put_bits(writer, row.extra, row.extra_bits);
}

/* Gives the end of the block. */
static guint8 *put_block(guint8 *output, const Code *code, const guint8 *bytes,
                         const Match *matches, size_t row_bytes)
{
    BitWriter writer = {.next = output};
    const Ranged row = split_value((int)row_bytes - 1, 1);
    put_block_header(&writer, code, row.symbol);
    size_t at = 0;
    for (const Match *match = matches;; match++) {
        put_literals(&writer, code, bytes + at, bytes + match->start);
        if (match->length == 0)
            break;
        put_match(&writer, code, *match, row);
        at = match->start + match->length;
    }
    put_symbol(&writer, code, END_OF_BLOCK);
    put_bits(&writer, 0, 7); /* completes the last byte */
    return writer.next;
}

GBytes *nadir_quick_deflate(const guint8 *bytes, size_t size, size_t row_bytes)
{
    static const guint8 zlib_header[] = {0x78, 0x01};
    g_autofree Match *matches = g_new(Match, size / WORD + 1);
    find_matches(bytes, size, row_bytes, matches);
    guint32 counts[SYMBOL_COUNT] = {0};
    size_t most_bits = MAX_MATCH_EXTRA_BITS * count_symbols(bytes, matches, counts);
    Code code = {0};
    make_code(counts, size, &code);
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        most_bits += (size_t)counts[symbol] * code.lengths[symbol];
    if ((double)most_bits < 8 * min_ratio * (double)size)
        return NULL;

    guint8 *stream = g_malloc(most_bits / 8 + MAX_FRAMING_BYTES);
    memcpy(stream, zlib_header, sizeof zlib_header);
    guint8 *end = put_block(stream + sizeof zlib_header, &code, bytes, matches, row_bytes);
    const guint32 checksum = GUINT32_TO_BE(libdeflate_adler32(1, bytes, size));
    memcpy(end, &checksum, sizeof checksum);
    return g_bytes_new_take(stream, end + sizeof checksum - stream);
}
