#include "core/precise.h"
#include "core/prefetch.h"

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

#if defined(USE_sums) || defined(USE_products) || defined(USE_spread)
#include "core/lanes.cl"
#define ADD(a, b) P_ADD(DST_T, a, b)
#define MUL(a, b) P_MUL(DST_T, a, b)
#define SUB(a, b) P_SUB(DST_T, a, b)
#endif

#ifdef USE_sums
// The total is the lanes' sums if PLAIN, then their sums of squares if SQUARES, then the pixel count if MASKED.
// A run is summed in SUM_T and SQUARE_T, which are narrower than the total where that is exact.
INLINE void FN(sums_start)(DST_T *total) { EACH(k, TOTAL_N) total[k] = 0; }
INLINE void FN(sums_merge)(DST_T *total, const DST_T *other) { EACH(k, TOTAL_N) total[k] = ADD(total[k], other[k]); }

#define TAKE(sum, squares, value) \
    do { \
        const SQUARE_T wide = P_OF(SQUARE_T, SRC_T, value); \
        if (PLAIN) sum = P_ADD(SUM_T, sum, P_OF(SUM_T, SRC_T, value)); \
        if (SQUARES) squares = P_ADD(SQUARE_T, squares, P_MUL(SQUARE_T, wide, wide)); \
    } while (0)

INLINE void FN(sums_add)(CTX, DST_T *total, RUNS, const int n, long index)
{
    SUM_T sum[LANES];
    SQUARE_T squares[LANES];
    int count = 0;
    EACH(c, LANES) sum[c] = 0, squares[c] = 0;
#if LOOPS && !MASKED && RUN >= 128 && LANES == SRC_CN && (LANES > 1 || (BYTES(SRC_T) == 1 && !SQUARES))
    // Sixteen elements first add up whatever their channel, which takes no shuffles. Bytes do so at once, in a short.
    // Wider types wait for memory instead, and so are read in order.
#if BYTES(SRC_T) == 1
#define SIXTEEN_T short
#define AT_ONCE 16
#else
#define SIXTEEN_T SUM_T
#define AT_ONCE 1
#endif
#define FOLDED (RUN / 16 * LANES)
    const bool folds = n == RUN;
    if (folds) {
        SIXTEEN_T folded[FOLDED] RUN_ALIGNED;
        SQUARE_T folded_squares[FOLDED] RUN_ALIGNED;
        FOR_RUN(e, AT_ONCE < 16 ? FOLDED : 0, FOLDED) folded[e] = 0, folded_squares[e] = 0;
        PRAGMA(nounroll) for (int first = 0; first < 16; first += AT_ONCE) {
            // A colour image outgrows the cache, and the next run usually follows this one.
            if (LANES > 1) EACH(line, AT_ONCE * FOLDED * (int)sizeof(SRC_T) / 64) {
                PREFETCH((const uchar *)(run + (first + 16) * FOLDED) + 64 * line);
            }
            FOR_RUN(e, FOLDED, FOLDED) {
                SIXTEEN_T sixteen = AT_ONCE < 16 ? folded[e] : 0;
                SQUARE_T squared = AT_ONCE < 16 ? folded_squares[e] : 0;
                EACH(k, AT_ONCE) TAKE(sixteen, squared, run[(first + k) * FOLDED + e]);
                folded[e] = sixteen, folded_squares[e] = squared;
            }
        }
#if BYTES(SRC_T) == 1 && !SQUARES
        FOR_RUN(i, RUN / 16, RUN) { EACH(c, LANES) sum[c] += folded[i * LANES + c]; }
#else
        // Halves add up, because a loop over wide channels would gather them.
        SUM_T widened[FOLDED] RUN_ALIGNED;
        FOR_RUN(e, FOLDED, FOLDED) widened[e] = folded[e];
        UNROLL for (int kept = FOLDED / 2; kept >= LANES; kept /= 2) EACH(e, kept) {
            widened[e] = P_ADD(SUM_T, widened[e], widened[kept + e]);
            folded_squares[e] = P_ADD(SQUARE_T, folded_squares[e], folded_squares[kept + e]);
        }
        EACH(c, LANES) sum[c] = widened[c], squares[c] = folded_squares[c];
#endif
    }
#else
    const bool folds = false;
#endif
    FOR_RUN(i, folds ? 0 : n, RUN) {
        count += SELECTED(i);
        EACH(c, SRC_CN) {
            const SRC_T read = run[i * SRC_CN + c], value = SELECTED(i) ? read : 0;
            TAKE(sum[LANE(c)], squares[LANE(c)], value);
        }
    }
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
#define SUM(total, c) total[c]
#define SQUARES(total, c) total[LANES + (c)]
#define PIVOT(total, c) total[2 * LANES + (c)]
#define COUNT(total) total[3 * LANES]

INLINE void FN(spread_start)(DST_T *total) { EACH(k, TOTAL_N) total[k] = 0; }

INLINE void FN(spread_merge)(DST_T *total, const DST_T *other)
{
    if (COUNT(other) == 0) return;
    EACH(c, LANES) {
        if (COUNT(total) == 0) PIVOT(total, c) = PIVOT(other, c);
        const DST_T shift = SUB(PIVOT(other, c), PIVOT(total, c)), sum = ADD(SUM(other, c), MUL(shift, COUNT(other)));
        SQUARES(total, c) = ADD(SQUARES(total, c), ADD(SQUARES(other, c), MUL(shift, ADD(SUM(other, c), sum))));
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
    int count = 0;
    EACH(c, LANES) sum[c] = squares[c] = 0;
    FOR_RUN(i, n, RUN) {
        count += SELECTED(i);
        EACH(c, LANES) {
            const DST_T any = SUB(P_OF(DST_T, SRC_T, run[i * LANES + c]), PIVOT(total, c)), off = SELECTED(i) ? any : 0;
            sum[c] = ADD(sum[c], off);
            squares[c] = ADD(squares[c], MUL(off, off));
        }
    }
    EACH(c, LANES) SUM(total, c) = ADD(SUM(total, c), sum[c]), SQUARES(total, c) = ADD(SQUARES(total, c), squares[c]);
    COUNT(total) = ADD(COUNT(total), P_OF(DST_T, int, count));
}
#endif
