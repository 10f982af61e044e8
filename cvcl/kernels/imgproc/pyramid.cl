// Both steps sum down the columns first, then along the row, for a pixel and a run alike.
#include "engine/border.h"

INLINE DST_T FN(divided)(SUM_T sum, const int bits)
{
#if IS_FLOAT(SUM_T)
    return sum * (1.0f / (1 << bits));
#else
    return (SUM_T)(sum + (1 << (bits - 1))) >> bits;
#endif
}

#ifdef USE_pyr_down
#define HEIGHT 5
#define MOST (2 * RUN + 3)

INLINE SUM_T FN(binomial)(SUM_T a, SUM_T b, SUM_T c, SUM_T d, SUM_T e) { return c * 6 + (b + d) * 4 + a + e; }
INLINE int FN(row)(CTX, int y, int k) { return border_index(2 * y - 2 + k, SRC_ROWS, BORDER); }
INLINE int FN(col)(CTX, int col) { return border_index(col, SRC_COLS, BORDER); }
#define DOWN_COLUMN(y, of, e) FN(binomial)(of[0][e], of[1][e], of[2][e], of[3][e], of[4][e])
#else
#define HEIGHT 3
#define MOST (RUN / 2 + 3)

// An even position weighs three pixels 1, 6, 1. An odd one lies between the last two.
INLINE SUM_T FN(spread)(int position, SUM_T a, SUM_T b, SUM_T c) { return position & 1 ? (b + c) * 4 : a + b * 6 + c; }

// cv2 reflects at the start and repeats at the end. A row past twice the height is the last even one again.
INLINE int FN(edge)(int i, int size) { return MIN(i < 0 ? 1 : i, size - 1); }
INLINE int FN(row)(CTX, int y, int k) { return FN(edge)(MIN(y >> 1, SRC_ROWS - 1) - 1 + k, SRC_ROWS); }
INLINE int FN(col)(CTX, int col) { return FN(edge)(col, SRC_COLS); }
#define DOWN_COLUMN(y, of, e) FN(spread)(y, of[0][e], of[1][e], of[2][e])
#endif

// All are found before any is read: a branch between two loads would make one wait for the other.
INLINE void FN(rows)(CTX, int y, int *rows) { EACH(k, HEIGHT) rows[k] = FN(row)(ctx, y, k); }

INLINE void FN(column)(CTX, int col, int y, SUM_T *sum)
{
    SRC_T pixels[HEIGHT][SRC_CN];
    int rows[HEIGHT];
    FN(rows)(ctx, y, rows);
    col = FN(col)(ctx, col);
    EACH(k, HEIGHT) SRC(col, rows[k], pixels[k]);
    EACH(c, SRC_CN) sum[c] = DOWN_COLUMN(y, pixels, c);
}

INLINE void FN(columns)(CTX, int first, int y, const int n, SUM_T *sums)
{
    SRC_T spare[HEIGHT][MOST * SRC_CN] RUN_ALIGNED;
    const SRC_T *lines[HEIGHT];
    EACH(k, HEIGHT) lines[k] = SRC_PEEK(first, FN(row)(ctx, y, k), n, spare[k]);
    FOR_RUN(e, n * SRC_CN, MOST * SRC_CN) sums[e] = DOWN_COLUMN(y, lines, e);
}

#define SUM(k) sums[(k) * SRC_CN]

#ifdef USE_pyr_down
INLINE DST_T FN(along)(const SUM_T *sums)
{
    return FN(divided)(FN(binomial)(SUM(0), SUM(1), SUM(2), SUM(3), SUM(4)), 8);
}

#define TAPS 5
#include "imgproc/neighbours.cl"

INLINE void FN(pyr_down)(CTX, int x, int y, DST_T *out)
{
    SUM_T sums[TAPS * SRC_CN];
    const int first = 2 * x - 2, top = 2 * y - 2;
    // All taps of many channels at once would take more private memory than a GPU has.
    if (!MANY_CHANNELS && FN(holds)(ctx, first, top)) {
        FN(Taps) rows[HEIGHT];
        EACH(k, HEIGHT) FN(read_below)(ctx, SITE(first, top), k, rows + k);
        EACH(e, TAPS * SRC_CN) {
            sums[e] = FN(binomial)(TAP(rows[0], e), TAP(rows[1], e), TAP(rows[2], e), TAP(rows[3], e), TAP(rows[4], e));
        }
    } else {
        // The sums move down a place each time, since an index that varies would take them out of registers.
        PRAGMA(unroll 1) for (int k = 0; k < TAPS; k++) {
            EACH(e, (TAPS - 1) * SRC_CN) sums[e] = sums[e + SRC_CN];
            FN(column)(ctx, first + k, y, &SUM(TAPS - 1));
        }
    }
    EACH(c, SRC_CN) out[c] = FN(along)(sums + c);
}

#include "imgproc/halve.cl"
#include "imgproc/singly.cl"
#include "imgproc/thinned.cl"

// Pixels whose taps cross the border at the sides are left for last.
INLINE void FN(pyr_down_run)(CTX, int x, int y, const int n, DST_T *out)
{
    const int end = HALVES || LOOPS ? (SRC_COLS - 1) / 2 : 0;
#if HALVES
    const int weights[] = {1, 4, 6, 4, 1};
    int rows[HEIGHT];
    FN(rows)(ctx, y, rows);
    FN(halve)(ctx, 2 * x - 2, rows, TAPS, weights, n, out);
#elif LOOPS
    const int first = MAX(x, 1), count = MIN(x + n, end) - first;
    if (count > 0) {
        SUM_T sums[MOST * SRC_CN] RUN_ALIGNED;
        DST_T *to = out + (first - x) * DST_CN;
        FN(columns)(ctx, 2 * first - 2, y, 2 * count + 3, sums);
#if THINS
        DST_T results[2 * RUN * SRC_CN] RUN_ALIGNED;
        FOR_RUN(e, (2 * count - 1) * SRC_CN, 2 * RUN * SRC_CN) results[e] = FN(along)(sums + e);
        FN(thin)(results, 2, count, to);
#else
        FOR_RUN(i, count, RUN) { EACH(c, SRC_CN) to[i * SRC_CN + c] = FN(along)(&SUM(2 * i) + c); }
#endif
    }
#endif
    FN(singly)(ctx, x, y, n, 1, end, out);
}
#else
INLINE DST_T FN(along)(int x, const SUM_T *sums) { return FN(divided)(FN(spread)(x, SUM(0), SUM(1), SUM(2)), 6); }

INLINE void FN(pyr_up)(CTX, int x, int y, DST_T *out)
{
    SUM_T sums[3 * SRC_CN];
    EACH(k, 3) FN(column)(ctx, (x >> 1) - 1 + k, y, &SUM(k));
    EACH(c, SRC_CN) out[c] = FN(along)(x, sums + c);
}

INLINE void FN(pyr_up_run)(CTX, int x, int y, const int n, DST_T *out)
{
    SUM_T sums[MOST * SRC_CN] RUN_ALIGNED;
    const int first = (x >> 1) - 1;
    FN(columns)(ctx, first, y, n / 2 + 3, sums);
    // Only the nearest columns past either end reach a pixel of the result.
    FOR_OUTSIDE(i, first, n / 2 + 3, MOST, SRC_COLS) {
        if (first + i >= -1 && first + i < SRC_COLS + 2) FN(column)(ctx, first + i, y, &SUM(i));
    }
    // Whole pairs from an even position, of which the run may not want the first pixel.
    DST_T pairs[(RUN / 2 + 1) * 2 * SRC_CN] RUN_ALIGNED;
    FOR_RUN(i, n / 2 + 1, RUN / 2 + 1) {
        EACH(e, 2 * SRC_CN) pairs[i * 2 * SRC_CN + e] = FN(along)(e / SRC_CN, &SUM(i) + e % SRC_CN);
    }
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) out[e] = x & 1 ? pairs[e + SRC_CN] : pairs[e];
}
#endif
