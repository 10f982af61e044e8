// Each label's row, which starts as zeros: how far the component reaches from the image's right, bottom, left and top
// edge, its area, and the low and high words of its sums of x and of y.
#include "imgproc/regions/forest.cl"

typedef struct { int label, reach[4], area; ulong sums[2]; } Tally;

INLINE void FN(restart)(Tally *tally, int label)
{
    tally->label = label, tally->area = 0, tally->sums[0] = tally->sums[1] = 0;
    EACH(k, 4) tally->reach[k] = 0;
}

// Adds the pixels of a word that starts at (x, y). At least one bit is set.
INLINE void FN(add)(CTX, Tally *tally, uint bits, int x, int y)
{
    const int reach[4] = {ARG(cols) - x - lowest_bit(bits), ARG(rows) - y, x + 32 - (int)clz(bits), y + 1};
    const int area = popcount(bits);
    const int places = popcount(bits & 0xAAAAAAAA) + 2 * popcount(bits & 0xCCCCCCCC) + 4 * popcount(bits & 0xF0F0F0F0)
        + 8 * popcount(bits & 0xFF00FF00) + 16 * popcount(bits >> 16);
    EACH(k, 4) tally->reach[k] = MAX(tally->reach[k], reach[k]);
    tally->area += area, tally->sums[0] += (ulong)x * area + places, tally->sums[1] += (ulong)y * area;
}

INLINE void FN(flush)(CTX, const Tally *tally)
{
    if (!tally->area) return;
    __global int *row = DST + (long)tally->label * DST_COLS;
    EACH(k, 4) if (PEEK(row + k) < tally->reach[k]) atomic_max(row + k, tally->reach[k]);
    atomic_add(row + 4, tally->area);
    EACH(k, 2) {
        const uint low = tally->sums[k], before = atomic_add((__global uint *)row + 5 + 2 * k, low);
        const int high = (tally->sums[k] >> 32) + (before + low < before);
        if (high) atomic_add(row + 6 + 2 * k, high);
    }
}

// A work-item tallies a tile of words in private, for the background and for RECENT components that it met lately, so
// that most segments cost no atomics.
KERNEL
{
    CONTEXT;
    const int item = get_global_id(0), tiles = (ARG(across) + TILE_WIDTH - 1) / TILE_WIDTH;
    const int top = item / tiles * TILE_HEIGHT, left = item % tiles * TILE_WIDTH;
    Tally background, recent[RECENT];
    FN(restart)(&background, 0);
    for (int k = 0; k < RECENT; k++) FN(restart)(recent + k, 0);
    for (int y = top; y < MIN(top + TILE_HEIGHT, ARG(rows)); y++) {
        for (int column = left; column < MIN(left + TILE_WIDTH, ARG(across)); column++) {
            const int x = column * 32;
            const uint word = TABLE(forest)[y * ARG(across) + column];
            const uint zeros = ~word & (ARG(cols) - x < 32 ? bits_below(ARG(cols) - x) : ~0u);
            if (zeros) FN(add)(ctx, &background, zeros, x, y);
            for (uint rest = word; rest; rest = later_segments(rest)) {
                const int label = ~TABLE(forest)[PLACE(NODE(column, lowest_bit(rest), y))];
                Tally *tally = recent + (uint)label % RECENT;
                if (label != tally->label) FN(flush)(ctx, tally), FN(restart)(tally, label);
                FN(add)(ctx, tally, rest ^ later_segments(rest), x, y);
            }
        }
    }
    FN(flush)(ctx, &background);
    for (int k = 0; k < RECENT; k++) FN(flush)(ctx, recent + k);
}
