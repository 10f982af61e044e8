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
#endif

#ifdef USE_boxes
INLINE DST_T FN(mean)(CTX, SUM_T sum)
{
#if TIES_UP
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
INLINE void FN(boxes_run)(CTX, int x, int y, const int n, DST_T *out)
{
    SRC_T rows[HEIGHT][RUN * WIDTH * SRC_CN] RUN_ALIGNED;
    EACH(k, HEIGHT) SRC_RUN(x * WIDTH, y * HEIGHT + k, n * WIDTH, rows[k]);
    FOR_RUN(i, n, RUN) {
        EACH(c, SRC_CN) {
            SUM_T sum = 0;
            EACH(k, HEIGHT) { EACH(j, WIDTH) sum += rows[k][(i * WIDTH + j) * SRC_CN + c]; }
            out[i * SRC_CN + c] = FN(mean)(ctx, sum);
        }
    }
}
#endif
#endif

#ifdef USE_weighted
#ifdef TAPS
#define EACH_TAP(k, count) EACH(k, TAPS)
#else
#define EACH_TAP(k, count) for (int k = 0; k < (count); k++)
#endif

INLINE DST_T FN(rounded)(WORK_T sum)
{
#if BITS
    return SAT(DST_T, WORK_T, (sum + ((WORK_T)1 << (BITS - 1))) >> BITS);
#else
    return SAT(DST_T, WORK_T, TIES_UP ? FLOOR(WORK_T, sum + 0.5f) : sum);
#endif
}

// Cells differ in width, and the weights that pad the narrow ones must not pick up a neighbour's NaN.
INLINE WORK_T FN(term)(WORK_T value, WORK_T weight) { return IS_FLOAT(SRC_T) && weight == 0 ? 0 : value * weight; }

INLINE void FN(weighted)(CTX, int x, int y, DST_T *out)
{
    const int left = TABLE(cols)[x], top = TABLE(rows)[y];
    WORK_T sum[SRC_CN];
    EACH(c, SRC_CN) sum[c] = 0;
    for (int k = 0; k < ARG(height); k++) {
        const int row = CLAMP(top + k, 0, SRC_ROWS - 1);
        WORK_T along[SRC_CN];
        EACH(c, SRC_CN) along[c] = 0;
        EACH_TAP(j, ARG(width)) {
            SRC_T pixel[SRC_CN];
            SRC(CLAMP(left + j, 0, SRC_COLS - 1), row, pixel);
            EACH(c, SRC_CN) along[c] += FN(term)(pixel[c], TABLE(across)[j * DST_COLS + x]);
        }
        EACH(c, SRC_CN) sum[c] += FN(term)(along[c], TABLE(down)[k * DST_ROWS + y]);
    }
    EACH(c, SRC_CN) out[c] = FN(rounded)(sum[c]);
}
#endif
