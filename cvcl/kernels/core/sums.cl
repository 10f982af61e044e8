#include "core/precise.h"
#define ADD(a, b) P_ADD(DST_T, a, b)
#define MUL(a, b) P_MUL(DST_T, a, b)
#define SUB(a, b) P_SUB(DST_T, a, b)

#ifdef USE_halves
// 64-bit integers sum exactly as two 32-bit halves: first each channel's low one, then the high ones.
INLINE void FN(halves)(const SRC_T *pixel, long *out)
{
    EACH(c, SRC_CN) out[c] = pixel[c] & 0xFFFFFFFF, out[SRC_CN + c] = pixel[c] >> 32;
}
#endif

#ifdef USE_is_set
INLINE uchar FN(is_set)(SRC_T value)
{
    // By its bits, because a device may compare denormals as zero.
#if IS_FLOAT(SRC_T) && BYTES(SRC_T) < 8
    return as_uint(value) << 1 != 0;
#else
    return value != 0;
#endif
}
#endif

#ifdef USE_sums
// The total is the lanes' sums if PLAIN, then their sums of squares if SQUARES, then the pixel count if MASKED.
#define PIVOTED 0
#include "core/run_sums.cl"

INLINE void FN(sums_start)(DST_T *total) { EACH(k, TOTAL_N) total[k] = 0; }
INLINE void FN(sums_merge)(DST_T *total, const DST_T *other) { EACH(k, TOTAL_N) total[k] = ADD(total[k], other[k]); }

INLINE void FN(sums_add)(CTX, DST_T *total, RUNS, const int n, long index)
{
    SUM_T sum[LANES];
    SQUARE_T squares[LANES];
    const int count = FN(run_sums)(PASS_RUNS, n, 0, sum, squares);
    EACH(c, LANES) {
        if (PLAIN) total[c] = ADD(total[c], sum[c]);
        if (SQUARES) total[PLAIN * LANES + c] = ADD(total[PLAIN * LANES + c], squares[c]);
    }
    if (MASKED) total[TOTAL_N - 1] = ADD(total[TOTAL_N - 1], P_OF(DST_T, int, count));
}
#endif

#ifdef USE_products
INLINE void FN(products_start)(DST_T *total) { *total = 0; }
INLINE void FN(products_merge)(DST_T *total, const DST_T *other) { *total = ADD(*total, *other); }

INLINE void FN(products_add)(CTX, DST_T *total, const SRC_T *a, const SRC_T *b, const int n, long index)
{
    SUM_T sum = 0;
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN)
        sum = P_ADD(SUM_T, sum, P_MUL(SUM_T, P_OF(SUM_T, SRC_T, a[e]), P_OF(SUM_T, SRC_T, b[e])));
    *total = ADD(*total, sum);
}
#endif

#ifdef USE_spread
// Sums of distances from a pivot, which is one of the pixels, so that a large offset cancels before it is squared.
// The total is the lanes' sums, their sums of squares, their pivots, and the pixel count.
#define PIVOTED 1
#define PLAIN 1
#define SQUARES 1
#define SUM_T DST_T
#define SQUARE_T DST_T
#include "core/run_sums.cl"
#define SUM(total, c) total[c]
#define SQUARED(total, c) total[LANES + (c)]
#define PIVOT(total, c) total[2 * LANES + (c)]
#define COUNT(total) total[3 * LANES]

INLINE void FN(spread_start)(DST_T *total) { EACH(k, TOTAL_N) total[k] = 0; }

INLINE void FN(spread_merge)(DST_T *total, const DST_T *other)
{
    if (COUNT(other) == 0) return;
    EACH(c, LANES) {
        if (COUNT(total) == 0) PIVOT(total, c) = PIVOT(other, c);
        const DST_T shift = SUB(PIVOT(other, c), PIVOT(total, c)), sum = ADD(SUM(other, c), MUL(shift, COUNT(other)));
        SQUARED(total, c) = ADD(SQUARED(total, c), ADD(SQUARED(other, c), MUL(shift, ADD(SUM(other, c), sum))));
        SUM(total, c) = ADD(SUM(total, c), sum);
    }
    COUNT(total) = ADD(COUNT(total), COUNT(other));
}

INLINE void FN(spread_add)(CTX, DST_T *total, RUNS, const int n, long index)
{
    if (COUNT(total) == 0) {
        FOR_RUN(i, MASKED ? n : 1, RUN) if (SELECTED(i)) {
            EACH(c, LANES) {
                const SRC_T value = run[i * LANES + c];
                // An infinite pivot would make an infinite mean NaN.
                PIVOT(total, c) = P_OF(DST_T, SRC_T, value - value == 0 ? value : 0);
            }
        }
    }
    DST_T sum[LANES], squares[LANES];
    const int count = FN(run_sums)(PASS_RUNS, n, &PIVOT(total, 0), sum, squares);
    EACH(c, LANES) SUM(total, c) = ADD(SUM(total, c), sum[c]), SQUARED(total, c) = ADD(SQUARED(total, c), squares[c]);
    COUNT(total) = ADD(COUNT(total), P_OF(DST_T, int, count));
}
#endif
