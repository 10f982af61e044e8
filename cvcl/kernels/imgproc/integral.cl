// An integral image in two launches: column sums above each band of BAND rows, then each band by one work-group.
#if defined(USE_band_tops) || defined(USE_bands)
#include "core/scan.h"
#define ELEMENTS (LENGTH * SRC_CN)

INLINE void FN(add_row)(CTX, int x, int y, int n, DST_T *columns)
{
    SRC_T run[ELEMENTS] RUN_ALIGNED;
    const int used = WIDE ? LENGTH : n;
    SRC_RUN(x, y, used, run);
    FOR_RUN(e, used * SRC_CN, ELEMENTS) columns[e] += SQUARES ? (DST_T)run[e] * (DST_T)run[e] : (DST_T)run[e];
}
#endif

#ifdef USE_band_tops
// A group has one run of columns, and each of its work-items a band at a time.
GROUP_SCAN(FN(scan), DST_T, ELEMENTS)

KERNEL
{
    CONTEXT;
    __local DST_T shared[GROUP > 1 ? 2 * GROUP * ELEMENTS : 1];
    const int x = get_group_id(0) * LENGTH, n = min(LENGTH, SRC_COLS - x);
    DST_T above[ELEMENTS] RUN_ALIGNED, columns[ELEMENTS] RUN_ALIGNED, totals[ELEMENTS] RUN_ALIGNED;
    FOR_RUN(e, ELEMENTS, ELEMENTS) above[e] = 0;
    for (int first = 0; first < DST_ROWS; first += GROUP) {
        const int band = first + get_local_id(0), top = band * BAND;
        FOR_RUN(e, ELEMENTS, ELEMENTS) columns[e] = 0;
        PRAGMA(unroll TURNS) for (int row = 0; row < BAND; row++)
            if (top + row < SRC_ROWS) FN(add_row)(ctx, x, top + row, n, columns);
        FN(scan)(columns, totals, shared, GROUP);
        FOR_RUN(e, ELEMENTS, ELEMENTS) columns[e] += above[e], above[e] += totals[e];
        if (band < DST_ROWS) { FOR_RUN(e, n * SRC_CN, ELEMENTS) DST[((long)band * DST_COLS + x) * SRC_CN + e] = columns[e]; }
    }
}
#endif

#ifdef USE_bands
GROUP_SCAN(FN(scan), DST_T, SRC_CN)
// An odd pitch spreads the work-items over the banks of local memory.
#define PITCH (ELEMENTS | 1)

KERNEL
{
    CONTEXT;
    __local DST_T shared[2 * GROUP * SRC_CN], staged[GROUP > 1 ? GROUP * PITCH : 1];
    const int item = get_local_id(0), top = get_group_id(0) * BAND, rows = min(BAND, DST_ROWS - top);
    DST_T before[BAND * SRC_CN];
    for (int e = 0; e < BAND * SRC_CN; e++) before[e] = 0;
    for (int e = item; e < rows * SRC_CN; e += GROUP) DST[(long)(top + e / SRC_CN) * DST_COLS * SRC_CN + e % SRC_CN] = 0;

    for (int left = 0; left < SRC_COLS; left += GROUP * LENGTH) {
        const int x = left + item * LENGTH, n = clamp(SRC_COLS - x, 0, LENGTH), used = WIDE ? LENGTH : n;
        DST_T columns[ELEMENTS] RUN_ALIGNED;
        SRC1_RUN(min(x, SRC_COLS), get_group_id(0), used, columns);
        for (int row = 0; row < rows; row++) {
            __global DST_T *to = DST + ((long)(top + row) * DST_COLS + left + 1) * SRC_CN;
            DST_T sums[SRC_CN], totals[SRC_CN];
            if (row && n) FN(add_row)(ctx, x, top + row - 1, n, columns);
#if GROUP == 1
            EACH(c, SRC_CN) sums[c] = before[row * SRC_CN + c];
            PRAGMA(unroll 8) for (int i = 0; i < n; i++) {
                EACH(c, SRC_CN) to[i * SRC_CN + c] = sums[c] += columns[i * SRC_CN + c];
            }
            EACH(c, SRC_CN) before[row * SRC_CN + c] = sums[c];
#else
            // What lies past the row's end only reaches sums that are never stored.
            EACH(c, SRC_CN) sums[c] = 0;
            EACH(i, LENGTH) { EACH(c, SRC_CN) sums[c] += columns[i * SRC_CN + c]; }
            FN(scan)(sums, totals, shared, GROUP);
            EACH(c, SRC_CN) sums[c] += before[row * SRC_CN + c], before[row * SRC_CN + c] += totals[c];
            // Through local memory, so that neighbouring work-items store neighbouring elements.
            EACH(i, LENGTH) { EACH(c, SRC_CN) staged[item * PITCH + i * SRC_CN + c] = sums[c] += columns[i * SRC_CN + c]; }
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH(turn, ELEMENTS) {
                const uint e = turn * GROUP + item;
                if (e < (SRC_COLS - left) * SRC_CN) to[e] = staged[e / ELEMENTS * PITCH + e % ELEMENTS];
            }
#endif
        }
    }
}
#endif

#ifdef USE_diagonal
// A tilted sum is, over the rows above, a row's sum up to a rising diagonal less its sum up to a falling one. A work-item
// walks down one diagonal of one channel; the launch for the FALLING ones subtracts from that for the others.
KERNEL
{
    CONTEXT;
    const int width = DST_COLS - 1, height = DST_ROWS - 1, c = get_global_id(0) % DST_CN;
    const long diagonal = get_global_id(0) / DST_CN;
    if (diagonal > (long)width + height) return;
#define AT(x, y) (((long)(y) * DST_COLS + (x)) * DST_CN + c)
#define SUM(x, y) TABLE(sums)[AT(x, y)]
    int y = FALLING ? max(height - diagonal, 0L) : max(diagonal - width, 0L);
    int x = FALLING ? diagonal - height + y : diagonal - y;
    // A rising diagonal that enters from the right has had whole rows so far.
    DST_T total = FALLING ? 0 : SUM(x, y);
    for (; y <= height && x >= 0 && x <= width; y++, x += FALLING ? 1 : -1) {
        DST[AT(x, y)] = FALLING ? DST[AT(x, y)] - total : total;
        const int end = FALLING ? x : x - 1;
        if (y < height && end >= 0) total += SUM(end, y + 1) - SUM(end, y);
    }
}
#endif
