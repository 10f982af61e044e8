// INTER_LINEAR, and INTER_AREA when it enlarges (LISTED: positions come from tables).
#define FIXED_POINT (BYTES(SRC_T) == 1)
#if FIXED_POINT
#define WEIGHT_T int
#define WEIGHT(share) (int)ROUND(float, (share) * 2048)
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

// Past either end of a row one pixel has all the weight; rows are only clamped.
INLINE int FN(column)(CTX, int x, WEIGHT_T *left, WEIGHT_T *right)
{
    float fraction;
    const int col = LOCATE(x, cols, across, &fraction);
    fraction = (uint)col < (uint)(SRC_COLS - 1) ? fraction : 0;
    *left = WEIGHT(1 - fraction);
    *right = WEIGHT(fraction);
    return CLAMP(col, 0, SRC_COLS - 1);
}

typedef struct { int upper, lower; WEIGHT_T up, down; } FN(Rows);

INLINE FN(Rows) FN(rows)(CTX, int y)
{
    float fraction;
    const int row = LOCATE(y, rows, down, &fraction), last = SRC_ROWS - 1;
    const FN(Rows) rows = {CLAMP(row, 0, last), CLAMP(row + 1, 0, last), WEIGHT(1 - fraction), WEIGHT(fraction)};
    return rows;
}

INLINE WEIGHT_T FN(along)(SRC_T first, SRC_T second, WEIGHT_T left, WEIGHT_T right)
{
    // The pixel after the row's last holds anything, NaN too.
    return first * left + (IS_FLOAT(SRC_T) && right == 0 ? 0 : second * right);
}

INLINE DST_T FN(between)(WEIGHT_T upper, WEIGHT_T lower, FN(Rows) rows)
{
#if FIXED_POINT
    // cv2 drops these bits to stay in 16-bit lanes.
    return ((rows.up * (upper >> 4) >> 16) + (rows.down * (lower >> 4) >> 16) + 2) >> 2;
#else
    return SAT(DST_T, WORK_T, upper * rows.up + lower * rows.down);
#endif
}

INLINE void FN(linear)(CTX, int x, int y, DST_T *out)
{
    WEIGHT_T left, right;
    const int col = FN(column)(ctx, x, &left, &right);
    const FN(Rows) rows = FN(rows)(ctx, y);
    SRC_T upper[2 * SRC_CN], lower[2 * SRC_CN];
#if WIDE
    SRC_RUN(col, rows.upper, 2, upper);
    SRC_RUN(col, rows.lower, 2, lower);
#else
    EACH(k, 2) {
        SRC(MIN(col + k, SRC_COLS - 1), rows.upper, upper + k * SRC_CN);
        SRC(MIN(col + k, SRC_COLS - 1), rows.lower, lower + k * SRC_CN);
    }
#endif
    EACH(c, SRC_CN) {
        out[c] = FN(between)(
            FN(along)(upper[c], upper[SRC_CN + c], left, right), FN(along)(lower[c], lower[SRC_CN + c], left, right), rows);
    }
}
