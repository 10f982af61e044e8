// INTER_LINEAR, and INTER_AREA when it enlarges (LISTED: positions come from tables). Needs two columns.
#define TAPS 2
#include "imgproc/neighbours.cl"

#define FIXED_POINT (BYTES(SRC_T) == 1)
#if FIXED_POINT
#define WEIGHT_T int
// 11 binary places, rounded by the addition.
#define WEIGHT(share) (as_int((share) + 0x1p12f) & 0xffff)
#else
#define WEIGHT_T WORK_T
#define WEIGHT(share) (WORK_T)(share)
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
// cv2 rounds a float64 position to float32. Carrying the product's error gives the same bits without float64.
INLINE int FN(locate)(int i, float high, float low, float *fraction)
{
    const float centre = i + 0.5f, product = centre * high;
    const float position = (product - 0.5f) + FMA(float, centre, low, FMA(float, centre, high, -product));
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
    const WORK_T first = REAL_TAP(*taps, c), second = REAL_TAP(*taps, SRC_CN + c);
    // A neighbour without weight must not pass on its NaN.
    const WORK_T sum = first * weights[0] + second * weights[1];
    return !IS_FLOAT(SRC_T) ? sum : fraction == 0 ? first : fraction == 1 ? second : sum;
#endif
}

INLINE void FN(blend)(const FN(Taps) *above, const FN(Taps) *below, float fraction, FN(Rows) rows, DST_T *out)
{
    EACH(c, SRC_CN) {
        const WEIGHT_T upper = FN(along)(above, c, fraction), lower = FN(along)(below, c, fraction);
#if FIXED_POINT
        // cv2 drops these bits to stay in 16-bit lanes.
        out[c] = ((rows.up * (upper >> 4) >> 16) + (rows.down * (lower >> 4) >> 16) + 2) >> 2;
#else
        out[c] = SAT(DST_T, WORK_T, upper * rows.up + lower * rows.down);
#endif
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

INLINE void FN(piece)(CTX, int x, int y, const int n, DST_T *out)
{
    int cols[PIECE] RUN_ALIGNED;
    float fractions[PIECE] RUN_ALIGNED;
    FOR_RUN(i, n, PIECE) cols[i] = FN(column)(ctx, x + i, fractions + i);
    const FN(Rows) rows = FN(rows)(ctx, y);
    // Two pixels more than the taps, which are copied as whole words.
    const int first = cols[0], length = MIN(cols[n - 1] + TAPS + 2 - first, LINE);
    SRC_T spare[2][LINE * SRC_CN] RUN_ALIGNED;
    const SRC_T *upper = SRC_PEEK(first, rows.upper, length, spare[0]);
    // At odd whole ratios, such as 1080p to 640x360, the lower row has no weight.
    const SRC_T *lower = FIXED_POINT && !rows.down ? upper : SRC_PEEK(first, rows.lower, length, spare[1]);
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
    FOR_COLLECTED(i, n) {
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
