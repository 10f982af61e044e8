// Packs a mask into bits. With PAIRED defined it also plants a forest, in which SEEDED answers -1 for values over 1.
#include "imgproc/regions/bits.h"
#ifdef PAIRED
#include "imgproc/regions/forest.cl"
#endif

KERNEL
{
    CONTEXT;
    SRC_T pixels[32 * BATCH] RUN_ALIGNED;
    FOR_WORDS(column, at) {
        const int left = SRC_COLS - column * 32;
        if (column % BATCH == 0) SRC_RUN(column * 32, y, BATCH == 1 ? 32 : MIN(32 * BATCH, (left | 31) + 1), pixels);
        const SRC_T *own = pixels + column % BATCH * 32;
        uint word = 0;
        FOR_RUN(i, 32, 32) word |= own[i] ? 1u << i : 0;
        word &= left < 32 ? bits_below(left) : ~0u;
        DST[at] = word;
#ifdef PAIRED
        uint seeds = 0;
        if (SEEDED && word) { FOR_RUN(i, 32, 32) seeds |= own[i] > 1 ? 1u << i : 0; }
        for (uint rest = word; rest; rest = later_segments(rest)) {
            const int node = NODE(column, lowest_bit(rest), y);
            DST[PLACE(node)] = seeds & (rest ^ later_segments(rest)) ? -1 : node;
        }
#endif
    }
}
