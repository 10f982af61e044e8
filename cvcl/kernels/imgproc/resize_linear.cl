// INTER_LINEAR, and INTER_AREA when it enlarges (LISTED: positions come from tables). Needs two columns.
#define TAPS 2
#include "imgproc/neighbours.cl"

#define FIXED_POINT (BYTES(SRC_T) == 1)
#if FIXED_POINT
#define WEIGHT_T int
// 11 binary places, rounded by the addition.
#define WEIGHT(share) (as_int((share) + 0x1p12f) & 0xffff)
// cv2 drops these bits to stay in 16-bit lanes.
#define DOWN(upper, lower, rows) (((rows.up * (upper >> 4) >> 16) + (rows.down * (lower >> 4) >> 16) + 2) >> 2)
#define RESULT(sum) (DST_T)(sum)
#else
#define WEIGHT_T WORK_T
#define WEIGHT(share) (WORK_T)(share)
#define DOWN(upper, lower, rows) (upper * rows.up + lower * rows.down)
#define RESULT(sum) SAT(DST_T, WORK_T, sum)
#endif
// This and DOWN take numbers or vectors.
#if IS_FLOAT(SRC_T)
// A neighbour without weight must not pass on its NaN.
#define ALONG(first, second, left, right) (right == 0 ? first : left == 0 ? second : first * left + second * right)
#else
#define ALONG(first, second, left, right) (first * left + second * right)
#endif

// The pixel at or before a position, and the position's fraction.
#if LISTED
#define LOCATE(i, table, step, fraction) FN(locate)(i, TABLE(table), fraction)
INLINE int FN(locate)(int i, __global const int *table, float *fraction)
{
    *fraction = as_float(table[2 * i + 1]);
    return table[2 * i];
}
#else
#define LOCATE(i, table, step, fraction) FN(locate)(i, ARG(step)[0], ARG(step)[1], fraction)
// cv2 rounds a float64 position to float32. Carrying each step's error gives the same bits without float64.
INLINE int FN(locate)(int i, float high, float low, float *fraction)
{
    const float centre = i + 0.5f, product = centre * high, nearly = product - 0.5f;
    const float lost = FMA(float, centre, high, -product) + (product - nearly - 0.5f);
    const float position = nearly + FMA(float, centre, low, lost);
    const float whole = FLOOR(float, position);
    *fraction = position - whole;
    return (int)whole;
}
#endif

// The first of two columns. Past either end of a row one of them has all the weight; rows are only clamped.
INLINE int FN(column)(CTX, int x, float *fraction)
{
    const int col = LOCATE(x, cols, across, fraction), last = SRC_COLS - 2;
    *fraction = col < 0 ? 0 : col > last ? 1 : *fraction;
    return MAX(MIN(col, last), 0);
}

typedef struct { int upper, lower; WEIGHT_T up, down; } FN(Rows);

INLINE FN(Rows) FN(rows)(CTX, int y)
{
    float fraction;
    const int row = LOCATE(y, rows, down, &fraction), last = SRC_ROWS - 1;
    const FN(Rows) rows = {CLAMP(row, 0, last), CLAMP(row + 1, 0, last), WEIGHT(1 - fraction), WEIGHT(fraction)};
    return rows;
}

INLINE WEIGHT_T FN(along)(const FN(Taps) *taps, const int c, float fraction)
{
    const WEIGHT_T weights[] = {WEIGHT(1 - fraction), WEIGHT(fraction)};
#if FIXED_POINT
    return FN(weigh)(taps, c, weights);
#else
    return ALONG(REAL_TAP(*taps, c), REAL_TAP(*taps, SRC_CN + c), weights[0], weights[1]);
#endif
}

INLINE void FN(blend)(const FN(Taps) *above, const FN(Taps) *below, float fraction, FN(Rows) rows, DST_T *out)
{
    EACH(c, SRC_CN) {
        const WEIGHT_T upper = FN(along)(above, c, fraction), lower = FN(along)(below, c, fraction);
        out[c] = RESULT(DOWN(upper, lower, rows));
    }
}

INLINE void FN(linear)(CTX, int x, int y, DST_T *out)
{
    float fraction;
    const int col = FN(column)(ctx, x, &fraction);
    const FN(Rows) rows = FN(rows)(ctx, y);
    FN(Taps) above = {0}, below = {0};
    FN(read_taps)(ctx, col, rows.upper, &above);
    FN(read_taps)(ctx, col, rows.lower, &below);
    FN(blend)(&above, &below, fraction, rows, out);
}

#if LOOPS
#include "imgproc/resize_pieces.cl"

#if IN_BLOCKS
INLINE void FN(in_blocks)(CTX, const SRC_T *above, const SRC_T *below, const int *cols, const float *fractions,
                          FN(Rows) rows, const int n, DST_T *out)
{
    WEIGHT_T lefts[PIECE + 16] RUN_ALIGNED, rights[PIECE + 16] RUN_ALIGNED, sums[PIECE * SRC_CN + 16] RUN_ALIGNED;
    FOR_SIXTEENS(i, n) lefts[i] = WEIGHT(1 - fractions[i]), rights[i] = WEIGHT(fractions[i]);
    for (long i = 0, block = BLOCK; i < n; i += block) {
        const int16 lanes = LANES_OF(__private, cols + i);
        const PASTE(WEIGHT_T, 16) left = SPREAD(VECTOR_AT(__private, WEIGHT_T, lefts + i));
        const PASTE(WEIGHT_T, 16) right = SPREAD(VECTOR_AT(__private, WEIGHT_T, rights + i));
#define NEAR(line, j) TAP_OF(WEIGHT_T, SRC_T, line, cols[i] - *cols + j, lanes)
        const PASTE(WEIGHT_T, 16) upper = ALONG(NEAR(above, 0), NEAR(above, 1), left, right);
        const PASTE(WEIGHT_T, 16) lower = ALONG(NEAR(below, 0), NEAR(below, 1), left, right);
        VECTOR_AT(__private, WEIGHT_T, sums + i * SRC_CN) = DOWN(upper, lower, rows);
    }
    FOR_RUN(e, n * SRC_CN, PIECE * SRC_CN) out[e] = RESULT(sums[e]);
}
#endif

INLINE void FN(piece)(CTX, int x, int y, const int n, DST_T *out)
{
    int cols[PIECE + 16] RUN_ALIGNED;
    float fractions[PIECE] RUN_ALIGNED;
    FOR_SIXTEENS(i, n) cols[i] = FN(column)(ctx, x + i, fractions + i);
    const FN(Rows) rows = FN(rows)(ctx, y);
    // Taps are read as whole words or vectors, which reach past the last one.
    const int first = cols[0], length = MIN(cols[n - 1] + TAPS + OVERREACH - first, LINE);
    SRC_T spare[2][LINE * SRC_CN] RUN_ALIGNED;
    const SRC_T *upper = SRC_PEEK(first, rows.upper, length, spare[0]);
    // At odd whole ratios, such as 1080p to 640x360, the lower row has no weight.
    const SRC_T *lower = FIXED_POINT && !rows.down ? upper : SRC_PEEK(first, rows.lower, length, spare[1]);
#if IN_BLOCKS
    if (BLOCK > (IN_LANES ? 3 : 1)) {
        FN(in_blocks)(ctx, upper, lower, cols, fractions, rows, n, out);
        return;
    }
#endif
#define TAPS_IN(line, i, taps) COPY_TAPS(&taps, __private, line + (size_t)(uint)(cols[i] - first) * SRC_CN)
    FN(Taps) above, below;
#if IN_LANES
    FN(Collected) collected[2];
    FOR_SCATTERED(i, n) {
        TAPS_IN(upper, i, above);
        TAPS_IN(lower, i, below);
        COLLECT(collected[0], i, above);
        COLLECT(collected[1], i, below);
    }
    FOR_SIXTEENS(i, n) {
        RECALL(collected[0], i, above);
        RECALL(collected[1], i, below);
#else
    FOR_SCATTERED(i, n) {
        TAPS_IN(upper, i, above);
        TAPS_IN(lower, i, below);
#endif
        FN(blend)(&above, &below, fractions[i], rows, out + i * DST_CN);
    }
}

INLINE void FN(linear_run)(CTX, int x, int y, const int n, DST_T *out) { FN(in_pieces)(ctx, x, y, n, out); }
#endif
