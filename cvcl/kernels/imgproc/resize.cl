#ifdef USE_nearest
// floor(i * step) as float64 gives it: the product is rounded to 53 bits first, which decides where it is nearly whole.
INLINE int FN(scaled)(uint i, uint low, uint high, uint places, int size)
{
    const ulong lower = (ulong)i * low, upper = (ulong)i * high;
    const ulong half_ulp = (1UL << 42) >> clz((upper + (lower >> 32)) | 1);
    const int index = ((upper << 12) + ((lower + half_ulp) >> 20)) >> (places - 20);
    return MIN(index, size - 1);
}
#define SCALED(i, step, size) FN(scaled)(i, ARG(step)[0], ARG(step)[1], ARG(step)[2], size)

INLINE void FN(nearest)(CTX, int x, int y, DST_T *out)
{
    SRC(SCALED(x, across, SRC_COLS), SCALED(y, down, SRC_ROWS), out);
}
#endif

#ifdef USE_listed
INLINE void FN(listed)(CTX, int x, int y, DST_T *out) { SRC(TABLE(cols)[x], TABLE(rows)[y], out); }

#if LOOPS
INLINE void FN(listed_run)(CTX, int x, int y, const int n, DST_T *out)
{
    // Read once, since the compiler cannot tell that the stores leave it alone.
    const int row = TABLE(rows)[y];
    __global const int *cols = TABLE(cols) + x;
    const long end = MIN(n, DST_COLS - x);
    PRAGMA(clang loop vectorize(disable) unroll_count(4)) for (long i = MAX(-x, 0); i < end; i++) {
        SRC_T pixel[SRC_CN];
        SRC(cols[i], row, pixel);
        EACH(c, SRC_CN) out[i * SRC_CN + c] = pixel[c];
    }
}
#endif
#endif

#ifdef USE_boxes
INLINE DST_T FN(mean)(CTX, SUM_T sum)
{
#if SUMS
    return sum;
#elif TIES_UP
    return (sum + 2) >> 2;
#else
    return SAT(DST_T, WORK_T, (WORK_T)sum * ARG(share));
#endif
}

INLINE void FN(boxes)(CTX, int x, int y, DST_T *out)
{
    const int left = x * ARG(width), top = y * ARG(height);
    const int width = MIN(ARG(width), SRC_COLS - left), height = MIN(ARG(height), SRC_ROWS - top);
    SUM_T sum[SRC_CN];
    EACH(c, SRC_CN) sum[c] = 0;
    for (int row = top; row < top + height; row++) {
        for (int col = left; col < left + width; col++) {
            SRC_T pixel[SRC_CN];
            SRC(col, row, pixel);
            EACH(c, SRC_CN) sum[c] += pixel[c];
        }
    }
    if (width == ARG(width) && height == ARG(height)) {
        EACH(c, SRC_CN) out[c] = FN(mean)(ctx, sum[c]);
    } else {
        EACH(c, SRC_CN) out[c] = SAT(DST_T, WORK_T, (WORK_T)sum[c] / ((WORK_T)width * height));
    }
}

#ifdef WIDTH
#include "imgproc/halve.cl"
#include "imgproc/singly.cl"
#include "imgproc/thinned.cl"

// The mean of the block that starts at element e of `rows`.
INLINE DST_T FN(block)(CTX, const SRC_T *const *rows, int e)
{
    SUM_T sum = 0;
    EACH(k, HEIGHT) { EACH(j, WIDTH) sum += rows[k][e + j * SRC_CN]; }
    return FN(mean)(ctx, sum);
}

INLINE void FN(boxes_run)(CTX, int x, int y, const int n, DST_T *out)
{
#define ROW(k) MIN(y * HEIGHT + (k), SRC_ROWS - 1)
#if HALVES && TIES_UP
    const int rows[] = {ROW(0), ROW(1)}, weights[] = {8, 8};
    FN(halve)(ctx, 2 * x, rows, 2, weights, n, out);
#else
    SRC_T spare[HEIGHT][RUN * WIDTH * SRC_CN] RUN_ALIGNED;
    const SRC_T *rows[HEIGHT];
    EACH(k, HEIGHT) rows[k] = SRC_PEEK(x * WIDTH, ROW(k), n * WIDTH, spare[k]);
#if THINS
    DST_T means[RUN * WIDTH * SRC_CN] RUN_ALIGNED;
    FOR_RUN(e, ((n - 1) * WIDTH + 1) * SRC_CN, RUN * WIDTH * SRC_CN) means[e] = FN(block)(ctx, rows, e);
    FN(thin)(means, WIDTH, n, out);
#else
    FOR_RUN(i, n, RUN) { EACH(c, SRC_CN) out[i * SRC_CN + c] = FN(block)(ctx, rows, i * WIDTH * SRC_CN + c); }
#endif
#endif
#if CUT
    FN(singly)(ctx, x, y, n, 0, (y + 1) * HEIGHT > SRC_ROWS ? 0 : SRC_COLS / WIDTH, out);
#endif
}
#endif
#endif
