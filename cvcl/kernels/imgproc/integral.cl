// An integral image in three launches: the column sums of each band of BAND rows, those above each band, and then each
// band by one work-group.

// Integer sums wrap, which only an unsigned type may.
#if IS_FLOAT(DST_T)
#define SUM_T DST_T
#else
#define SUM_T UNSIGNED(DST_T)
#endif

#ifdef USE_band_tops
// A group has WIDTH columns, and its work-items share the bands of each.
#define WIDTH (GROUP / LANES)

KERNEL
{
    CONTEXT;
    const int item = get_local_id(0), lane = item / WIDTH, share = (DST_ROWS + LANES - 1) / LANES;
    const long pitch = (long)DST_COLS * DST_CN, column = get_group_id(0) * WIDTH + item % WIDTH;
    const int first = lane * share, end = column < pitch ? min(first + share, DST_ROWS) : 0;
#define ABOVE(band) TABLE(sums)[((band) - 1) * pitch + column]
    SUM_T sum = 0;
#if LANES > 1
    __local SUM_T shared[GROUP];
    PRAGMA(unroll 8) for (int band = max(first, 1); band < end; band++) sum += ABOVE(band);
    shared[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int earlier = 0; earlier < lane; earlier++) sum += shared[earlier * WIDTH + item % WIDTH];
#endif
    // Loads come before stores, so that several are in flight.
    for (int band = first; band < end; band += 8) {
        SUM_T next[8];
        EACH(k, 8) next[k] = band + k > 0 && band + k < end ? ABOVE(band + k) : 0;
        EACH(k, 8) if (band + k < end) DST[(band + k) * pitch + column] = sum += next[k];
    }
}
#endif

#ifdef USE_bands
#include "core/scan.h"
GROUP_SCAN(FN(scan), SUM_T, SRC_CN)
#define ELEMENTS (LENGTH * SRC_CN)
// An odd pitch spreads the work-items over the banks of local memory.
#define PITCH (ELEMENTS | 1)
#define EARLIER(k, by) (16 + (k) - (by))
#define LAST_PIXEL(k, cn) (16 - (cn) + (k) % (cn))

KERNEL
{
    CONTEXT;
    __local SUM_T shared[2 * GROUP * SRC_CN], staged[GROUP > 1 ? GROUP * PITCH : 1];
    const int item = get_local_id(0), top = get_group_id(0) * BAND, rows = min(BAND, DST_ROWS - top);
    SUM_T before[BAND * SRC_CN];
    for (int e = 0; e < BAND * SRC_CN; e++) before[e] = 0;
    for (int e = item; e < rows * SRC_CN; e += GROUP)
        DST[(long)(top + e / SRC_CN) * DST_COLS * SRC_CN + e % SRC_CN] = 0;

    for (int left = 0; left < SRC_COLS; left += GROUP * LENGTH) {
        const int x = left + item * LENGTH, n = clamp(SRC_COLS - x, 0, LENGTH), used = WIDE ? LENGTH : n;
        SUM_T columns[ELEMENTS] __attribute__((aligned(128)));
        SRC_T spare[ELEMENTS] RUN_ALIGNED;
        // NVIDIA's compiler mistakes a register that enters a loop unset.
        if (WIDE) { EACH(e, ELEMENTS) spare[e] = 0; }
        const SRC_T *run = spare;
        SRC1_RUN(min(x, SRC_COLS), get_group_id(0), used, (DST_T *)columns);
        for (int row = 0; row < rows; row++) {
            __global SUM_T *to = (__global SUM_T *)DST + ((long)(top + row) * DST_COLS + left + 1) * SRC_CN;
            SUM_T sums[SRC_CN], totals[SRC_CN];
            if (row) {
                FOR_APART(e, used * SRC_CN, ELEMENTS) columns[e] += (SUM_T)run[e] * (SQUARES ? (SUM_T)run[e] : 1);
            }
            // The next row is on its way while this one is summed.
            run = SRC_PEEK(min(x, SRC_COLS), min(top + row, SRC_ROWS - 1), used, spare);
#if GROUP == 1
            EACH(c, SRC_CN) sums[c] = before[row * SRC_CN + c];
            int i = 0;
#if LOOPS && defined(__clang__) && (SRC_CN == 1 || (SRC_CN <= 4 && !IS_FLOAT(SUM_T)))
            // Sixteen sums in four steps, which no compiler finds by itself.
            typedef PASTE(SUM_T, 16) Vector;
            // PoCL's vstore16 stores in pieces.
            typedef Vector __attribute__((aligned(BYTES(SUM_T)))) Unaligned;
            const Vector zeros = 0;
            Vector carried;
            EACH(k, 16) carried[k] = sums[k % SRC_CN];
            for (; i + 16 <= n; i += 16) EACH(part, SRC_CN) {
                const int e = i * SRC_CN + 16 * part;
                Vector v = *(const Vector *)(columns + e);
                v += SHUFFLE(zeros, v, EARLIER, SRC_CN);
                v += SHUFFLE(zeros, v, EARLIER, 2 * SRC_CN);
                v += SHUFFLE(zeros, v, EARLIER, 4 * SRC_CN);
                if (SRC_CN == 1) v += SHUFFLE(zeros, v, EARLIER, 8);
                *(__global Unaligned *)(to + e) = v + carried;
                if (16 % SRC_CN) carried = SHUFFLE(carried, zeros, LAST_PIXEL, SRC_CN);
                carried += SHUFFLE(v, zeros, LAST_PIXEL, SRC_CN);
            }
            EACH(c, SRC_CN) sums[c] = carried[c];
#endif
            PRAGMA(clang loop vectorize(disable)) for (; i < n; i++) {
                EACH(c, SRC_CN) to[i * SRC_CN + c] = sums[c] += columns[i * SRC_CN + c];
            }
            EACH(c, SRC_CN) before[row * SRC_CN + c] = sums[c];
#else
            // What lies past the row's end only reaches sums that are never stored.
            EACH(c, SRC_CN) sums[c] = 0;
            EACH(e, ELEMENTS) sums[e % SRC_CN] += columns[e];
            FN(scan)(sums, totals, shared, GROUP);
            EACH(c, SRC_CN) sums[c] += before[row * SRC_CN + c], before[row * SRC_CN + c] += totals[c];
            // Through local memory, so that neighbouring work-items store neighbouring elements.
            EACH(e, ELEMENTS) staged[item * PITCH + e] = sums[e % SRC_CN] += columns[e];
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
// A tilted sum is, over the rows above, a row's sum up to a rising diagonal less its sum up to a falling one. A
// work-item walks down one diagonal of one channel; the launch for the FALLING ones subtracts from the other's result.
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
    SUM_T total = FALLING ? 0 : SUM(x, y);
    for (; y <= height && x >= 0 && x <= width; y++, x += FALLING ? 1 : -1) {
        DST[AT(x, y)] = FALLING ? DST[AT(x, y)] - total : total;
        const int end = FALLING ? x : x - 1;
        if (y < height && end >= 0) total += (SUM_T)SUM(end, y + 1) - SUM(end, y);
    }
}
#endif
