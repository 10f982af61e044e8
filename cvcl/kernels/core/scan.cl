// A prefix sum in three launches. Rows are cut into runs of LENGTH pixels, and a block is TURNS * GROUP runs.
#include "core/scan.h"
GROUP_SCAN(FN(scan), int, 1)

#ifdef USE_block_starts
// One group turns the blocks' totals into the sums before each, and one more: the sum of all.
KERNEL
{
    CONTEXT;
    __local int shared[2 * GROUP];
    const int blocks = ARG(blocks), share = (blocks + GROUP - 1) / GROUP;
    const int first = get_local_id(0) * share, end = min(first + share, blocks);
    int sum = 0, total;
    PRAGMA(unroll 8) for (int at = first; at < end; at++) sum += TABLE(totals)[at];
    FN(scan)(&sum, &total, shared, GROUP);
    for (int at = first; at < end; at++) DST[at] = sum, sum += TABLE(totals)[at];
    if (get_local_id(0) == 0) DST[blocks] = total;
}
#else

// Reads this work-item's run of a turn, which is zeros past the image, and returns its sum.
INLINE int FN(load)(CTX, int turn, SRC_T *run, int *x, int *y)
{
    const uint place = (get_group_id(0) * TURNS + turn) * GROUP + get_local_id(0);
    const uint across = (SRC_COLS + LENGTH - 1) / LENGTH;
    *y = place / across, *x = (place - *y * across) * LENGTH;
    if (*y >= SRC_ROWS) return 0;
    const int n = min(LENGTH, SRC_COLS - *x);
    SRC_RUN(*x, *y, WIDE ? LENGTH : n, run);
    int sum = 0;
    FOR_RUN(i, n, LENGTH) sum += run[i];
    return sum;
}

KERNEL
{
    CONTEXT;
    __local int shared[2 * GROUP];
    SRC_T run[LENGTH] RUN_ALIGNED;
    int x, y, total;
#ifdef USE_block_totals
    int sum = 0;
    for (int turn = 0; turn < TURNS; turn++) sum += FN(load)(ctx, turn, run, &x, &y);
    FN(scan)(&sum, &total, shared, GROUP);
    if (get_local_id(0) == 0) DST[get_group_id(0)] = total;
#else
    int start = TABLE(starts)[get_group_id(0)];
    for (int turn = 0; turn < TURNS; turn++) {
        const int own = FN(load)(ctx, turn, run, &x, &y), n = y < SRC_ROWS ? min(LENGTH, SRC_COLS - x) : 0;
        int sum = own;
        FN(scan)(&sum, &total, shared, GROUP);
        sum += start, start += total;
#ifdef USE_prefix_sums
        for (int i = 0; i < (WIDE ? LENGTH : n); i++)
            if (i < n) DST[(long)y * SRC_COLS + x + i] = sum, sum += run[i];
#elif WIDE
        if (own) {
            FOR_RUN(i, n, LENGTH) if (run[i] && sum < DST_ROWS) ((__global int2 *)DST)[sum++] = (int2)(x + i, y);
        }
#else
        // The product gathers eight flags of a byte each into eight bits; then only the set ones cost a step.
        const int end = min(sum + own, DST_ROWS);
        for (int i = n; i % 64; i++) run[i] = 0;
        for (int first = 0; sum < end; first += 64) {
            ulong set = 0;
            EACH(k, 8) set |= (as_ulong(*(const uchar8 *)(run + first + 8 * k)) * 0x0102040810204080UL >> 56) << 8 * k;
            for (; set && sum < end; set &= set - 1)
                ((__global int2 *)DST)[sum++] = (int2)(x + first + popcount((set & -set) - 1), y);
        }
#endif
    }
#endif
}
#endif
