// Packs a mask into bits. With PAIRED defined it also plants a forest, in which SEEDED answers -1 for values over 1.
#include "imgproc/regions/bits.h"
#ifdef PAIRED
#include "imgproc/regions/forest.cl"
#endif

// A bit for each of 8 bytes that has any of the bits `tested`.
INLINE uint FN(bits_of)(ulong bytes, uchar tested)
{
    // Adding carries any low bit into its byte's top bit, and the product lines those up.
    const ulong ones = 0x0101010101010101, low = 0x7F * ones;
    const ulong kept = bytes & tested * ones, tops = (((kept & low) + low) | kept) & ~low;
    return tops * 0x0002040810204081 >> 56;
}

INLINE uint FN(word_of)(const ulong *bytes, uchar tested)
{
    uint word = 0;
    EACH(k, 4) word |= FN(bits_of)(bytes[k], tested) << 8 * k;
    return word;
}

KERNEL
{
    CONTEXT;
    union { SRC_T pixels[32 * BATCH]; ulong bytes[4 * BATCH]; } run RUN_ALIGNED;
    union { uchar bytes[4 * BATCH]; uint words[BATCH]; } batch RUN_ALIGNED;
#ifdef PAIRED
    // A work-item that has the whole row links each stretch's segments to its first, `head`, without atomics.
    int head = 0;
    bool open = false;
#endif
    FOR_WORDS(column, at) {
        const int left = SRC_COLS - column * 32;
        const int n = BATCH == 1 ? 32 : MIN(32 * BATCH, (left | 31) + 1);
        if (column % BATCH == 0) {
            SRC_RUN(column * 32, y, n, run.pixels);
            if (BATCH > 1) { FOR_RUN(k, 4 * BATCH, 4 * BATCH) batch.bytes[k] = FN(bits_of)(run.bytes[k], 0xFF); }
        }
        const ulong *own = run.bytes + column % BATCH * 4;
        const uint all = BATCH > 1 ? batch.words[column % BATCH] : FN(word_of)(own, 0xFF);
        const uint word = all & (left < 32 ? bits_below(left) : ~0u);
        DST[at] = word;
#ifdef PAIRED
        const uint seeds = SEEDED && word ? FN(word_of)(own, 0xFE) : 0;
        for (uint rest = word; rest; rest = later_segments(rest)) {
            const int node = NODE(column, lowest_bit(rest), y);
            if (!(BY_ROWS && open && rest & 1)) head = node;
            DST[PLACE(node)] = head;
            if (seeds & (rest ^ later_segments(rest))) DST[PLACE(head)] = -1;
        }
        open = word >> 31;
#endif
    }
}
