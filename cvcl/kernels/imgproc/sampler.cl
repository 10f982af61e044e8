// Reads the source between its pixels, for every warp. Needs FN(spot), TAPS (pixels read along an axis) and BORDER.
// With ON_GRID, fractions are multiples of 1/32, and the arithmetic is that of cv2's tables of weights.
#include "engine/border.h"
#include "imgproc/neighbours.cl"

#define HAS_OUTSIDE (BORDER == BORDER_CONSTANT || BORDER == BORDER_TRANSPARENT)
// On the grid, a transparent border keeps or replaces a pixel as a whole. Elsewhere the old pixel is blended in.
#define ALL_OR_NOTHING (BORDER == BORDER_TRANSPARENT && ON_GRID)
#define TAP_BORDER (!ALL_OR_NOTHING ? BORDER : TAPS == 2 ? BORDER_REPLICATE : BORDER_REFLECT_101)
#define BEFORE ((TAPS - 1) / 2)

// Whether every tap lies inside the source.
INLINE bool FN(inside)(CTX, Spot spot)
{
    return ((uint)(spot.x - BEFORE) < (uint)MAX(SRC_COLS - (TAPS - 1), 0))
        & ((uint)(spot.y - BEFORE) < (uint)MAX(SRC_ROWS - (TAPS - 1), 0));
}

// Whether no tap does.
INLINE bool FN(beyond)(CTX, Spot spot)
{
    const int reach = ALL_OR_NOTHING ? 0 : TAPS / 2, span = ALL_OR_NOTHING ? 0 : TAPS - 1;
    return ((uint)(spot.x + reach) >= (uint)(SRC_COLS + span)) | ((uint)(spot.y + reach) >= (uint)(SRC_ROWS + span));
}

INLINE void FN(outside)(CTX, int x, int y, SRC_T *out)
{
#ifdef OLD
    OLD(x, y, out);
#else
    EACH(c, SRC_CN) out[c] = ARG(value)[c];
#endif
}

INLINE void FN(tap)(CTX, int col, int row, const SRC_T *outside, SRC_T *out)
{
    col = border_index(col, SRC_COLS, TAP_BORDER);
    row = border_index(row, SRC_ROWS, TAP_BORDER);
    if (HAS_OUTSIDE && (col | row) < 0) {
        EACH(c, SRC_CN) out[c] = outside[c];
    } else {
        SRC(col, row, out);
    }
}

// TAPS pixels of a row.
INLINE void FN(taps)(CTX, int col, int row, const bool inside, const SRC_T *outside, SRC_T *out)
{
    if (!inside) {
        EACH(k, TAPS) FN(tap)(ctx, col + k, row, outside, out + k * SRC_CN);
    } else if (WIDE && TAPS > 1) {
        SRC_RUN(col, row, TAPS, out);
    } else {
        EACH(k, TAPS) SRC(col + k, row, out + k * SRC_CN);
    }
}

#if TAPS == 1

INLINE void FN(interpolate)(CTX, Spot spot, const bool inside, const SRC_T *outside, DST_T *out)
{
    FN(taps)(ctx, spot.x, spot.y, inside, outside, out);
}

#elif TAPS == 2

INLINE DST_T FN(blend)(SRC_T a, SRC_T b, SRC_T c, SRC_T d, float across, float down)
{
#if ON_GRID
    const WORK_T sum = (WORK_T)a * ((1 - down) * (1 - across)) + (WORK_T)b * ((1 - down) * across)
        + (WORK_T)c * (down * (1 - across)) + (WORK_T)d * (down * across);
    // The sum of bytes is exact, and cv2 rounds it in fixed point.
    return BYTES(SRC_T) == 1 ? (DST_T)(int)(sum + 0.5f) : SAT(DST_T, WORK_T, sum);
#else
    // An integer in the low bits of BIAS is a float without a conversion, which GPUs do slowly. Differences are exact.
#if IS_FLOAT(SRC_T)
#define BIASED(v) (v)
#define UNBIASED(v) (v)
#else
#define BIAS 0x1p23f
#define BIASED(v) as_float(as_uint(BIAS) | (v))
#define UNBIASED(v) (BIASED(v) - BIAS)
#endif
    const float upper = FMA(float, across, BIASED(b) - BIASED(a), UNBIASED(a));
    const float lower = FMA(float, across, BIASED(d) - BIASED(c), UNBIASED(c));
    const float value = FMA(float, down, lower - upper, upper);
#if IS_FLOAT(SRC_T)
    return value;
#else
    return (DST_T)as_uint(value + BIAS);
#endif
#endif
}

INLINE void FN(blend_pairs)(const FN(Pair) *upper, const FN(Pair) *lower, float across, float down, DST_T *out)
{
    EACH(c, SRC_CN) {
        out[c] = FN(blend)(
            OF_PAIR(*upper, c), OF_PAIR(*upper, SRC_CN + c), OF_PAIR(*lower, c), OF_PAIR(*lower, SRC_CN + c),
            across, down);
    }
}

INLINE void FN(interpolate)(CTX, Spot spot, const bool inside, const SRC_T *outside, DST_T *out)
{
    FN(Pair) upper = {0}, lower = {0};
    FN(taps)(ctx, spot.x, spot.y, inside, outside, upper.element);
    FN(taps)(ctx, spot.x, spot.y + 1, inside, outside, lower.element);
    FN(blend_pairs)(&upper, &lower, spot.across, spot.down, out);
}

#else

INLINE void FN(weights)(CTX, float t, float *weights)
{
#if TAPS == 4
    // Keys' cubic with a = -0.75.
    const float rest = 1 - t;
    weights[0] = -0.75f * t * rest * rest;
    weights[1] = FMA(float, t * t, FMA(float, 1.25f, t, -2.25f), 1);
    weights[3] = -0.75f * t * t * rest;
    weights[2] = 1 - weights[0] - weights[1] - weights[3];
#else
    EACH(k, TAPS) weights[k] = TABLE(lanczos)[(int)(t * 32) * TAPS + k];
#endif
}

#define FIXED_POINT (ON_GRID && BYTES(SRC_T) == 1)
#if FIXED_POINT
#define SUM_T int
// A weight with 15 binary places, rounded by the addition. Like cv2's it must fit a short.
INLINE int FN(fixed)(float down, float across)
{
    return MIN(as_int(down * across + 0x1.8p8f) - as_int(0x1.8p8f), SHRT_MAX);
}
#else
#define SUM_T WORK_T
#endif

INLINE void FN(interpolate)(CTX, Spot spot, const bool inside, const SRC_T *outside, DST_T *out)
{
    float across[TAPS], down[TAPS];
    FN(weights)(ctx, spot.across, across);
    FN(weights)(ctx, spot.down, down);
    SUM_T sum[SRC_CN];
    EACH(c, SRC_CN) sum[c] = 0;
#if FIXED_POINT
    int missing = 1 << 15;
#endif
#if TAPS == 4
    UNROLL
#endif
    for (int j = 0; j < TAPS; j++) {
        SRC_T line[TAPS * SRC_CN];
        FN(taps)(ctx, spot.x - BEFORE, spot.y - BEFORE + j, inside, outside, line);
#if FIXED_POINT
        EACH(k, TAPS) {
            const int weight = FN(fixed)(down[j], across[k]);
            missing -= weight;
            EACH(c, SRC_CN) sum[c] += line[k * SRC_CN + c] * weight;
        }
#else
        EACH(c, SRC_CN) {
            WORK_T along = (WORK_T)line[c] * across[0];
            EACH(k, TAPS - 1) along = FMA(WORK_T, (WORK_T)line[(k + 1) * SRC_CN + c], (WORK_T)across[k + 1], along);
            sum[c] = FMA(WORK_T, along, (WORK_T)down[j], sum[c]);
        }
#endif
    }
#if FIXED_POINT
    // cv2 gives what rounding lost to the greatest of four weights past the centre, or takes it from the least.
    int chosen = 0, best = INT_MIN;
    EACH(k, 4) {
        const int merit = FN(fixed)(down[TAPS / 2 + k / 2], across[TAPS / 2 + k % 2]) * (missing > 0 ? 1 : -1);
        chosen = merit > best ? k : chosen;
        best = MAX(best, merit);
    }
    SRC_T pixel[SRC_CN];
    FN(tap)(ctx, spot.x + 1 + chosen % 2, spot.y + 1 + chosen / 2, outside, pixel);
    EACH(c, SRC_CN) out[c] = SAT(DST_T, int, (sum[c] + pixel[c] * missing + (1 << 14)) >> 15);
#else
    EACH(c, SRC_CN) out[c] = SAT(DST_T, WORK_T, sum[c]);
#endif
}

#endif

INLINE void FN(sample_at)(CTX, int x, int y, Spot spot, DST_T *out)
{
    if (FN(inside)(ctx, spot)) {
        FN(interpolate)(ctx, spot, true, 0, out);
        return;
    }
    SRC_T outside[SRC_CN];
    FN(outside)(ctx, x, y, outside);
    if (HAS_OUTSIDE && FN(beyond)(ctx, spot)) {
        EACH(c, SRC_CN) out[c] = outside[c];
    } else {
        FN(interpolate)(ctx, spot, false, outside, out);
    }
}
