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
INLINE bool FN(inside)(CTX, Spot spot) { return FN(holds)(ctx, spot.x - BEFORE, spot.y - BEFORE); }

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

// Row j of a spot's taps.
INLINE void FN(taps)(CTX, Spot spot, int j, const bool inside, const SRC_T *outside, FN(Taps) *taps)
{
    const int col = spot.x - BEFORE, row = spot.y - BEFORE + j;
    if (inside) FN(read_below)(ctx, SITE(col, spot.y - BEFORE), j, taps);
    else EACH(k, TAPS) FN(tap)(ctx, col + k, row, outside, taps->element + k * SRC_CN);
}

#if TAPS == 1

INLINE void FN(blend)(const FN(Taps) *rows, float across, float down, DST_T *out)
{
    EACH(c, SRC_CN) out[c] = rows->element[c];
}

#elif TAPS == 2

#if !ON_GRID
INLINE float FN(between)(const FN(Taps) *rows, const int c, float across, float down)
{
#define ALONG(taps) FMA(float, across, BIASED_TAP(taps, SRC_CN + c) - BIASED_TAP(taps, c), REAL_TAP(taps, c))
    const float upper = ALONG(rows[0]);
    return FMA(float, down, ALONG(rows[1]) - upper, upper);
}
#endif

INLINE void FN(blend)(const FN(Taps) *rows, float across, float down, DST_T *out)
{
    EACH(c, SRC_CN) {
#if ON_GRID
        const WORK_T sum = REAL_TAP(rows[0], c) * ((1 - down) * (1 - across))
            + REAL_TAP(rows[0], SRC_CN + c) * ((1 - down) * across) + REAL_TAP(rows[1], c) * (down * (1 - across))
            + REAL_TAP(rows[1], SRC_CN + c) * (down * across);
        // The sum of bytes is exact, and cv2 rounds it in fixed point.
        out[c] = BYTES(SRC_T) == 1 ? (DST_T)(int)(sum + 0.5f) : SAT(DST_T, WORK_T, sum);
#else
        const float value = FN(between)(rows, c, across, down);
        // The addition rounds, and a blend cannot leave its type's range.
        out[c] = IS_FLOAT(DST_T) ? (DST_T)value : (DST_T)as_uint(value + 0x1p23f);
#endif
    }
}

#else

INLINE void FN(add_row)(const FN(Taps) *taps, const float *across, WORK_T down, WORK_T *sum)
{
    EACH(c, SRC_CN) {
        WORK_T along = REAL_TAP(*taps, c) * across[0];
        EACH(k, TAPS - 1) along = FMA(WORK_T, REAL_TAP(*taps, (k + 1) * SRC_CN + c), (WORK_T)across[k + 1], along);
        sum[c] = FMA(WORK_T, along, down, sum[c]);
    }
}

#endif

#if TAPS == 4

// Keys' cubic with a = -0.75.
INLINE void FN(cubic)(float t, float *weights)
{
    const float rest = 1 - t;
    weights[0] = -0.75f * t * rest * rest;
    weights[1] = FMA(float, t * t, FMA(float, 1.25f, t, -2.25f), 1);
    weights[3] = -0.75f * t * t * rest;
    weights[2] = 1 - weights[0] - weights[1] - weights[3];
}

INLINE void FN(blend)(const FN(Taps) *rows, float across, float down, DST_T *out)
{
    float of_col[TAPS], of_row[TAPS];
    FN(cubic)(across, of_col);
    FN(cubic)(down, of_row);
    WORK_T sum[SRC_CN] = {0};
    EACH(j, TAPS) FN(add_row)(rows + j, of_col, of_row[j], sum);
    EACH(c, SRC_CN) out[c] = SAT(DST_T, WORK_T, sum[c]);
}

#endif

#if TAPS <= 4

INLINE void FN(interpolate)(CTX, Spot spot, const bool inside, const SRC_T *outside, DST_T *out)
{
    FN(Taps) rows[TAPS] = {0};
    EACH(j, TAPS) FN(taps)(ctx, spot, j, inside, outside, rows + j);
    FN(blend)(rows, spot.across, spot.down, out);
}

#elif TAPS == 8

#define FIXED_POINT (BYTES(SRC_T) == 1)

// A weight with 15 binary places, rounded by the addition. Like cv2's it must fit a short.
INLINE int FN(fixed)(float down, float across)
{
    return MIN(as_int(down * across + 0x1.8p8f) - as_int(0x1.8p8f), SHRT_MAX);
}

INLINE void FN(interpolate)(CTX, Spot spot, const bool inside, const SRC_T *outside, DST_T *out)
{
    __global const float *down = TABLE(lanczos) + (int)(spot.down * 32) * TAPS;
    float across[TAPS];
    EACH(k, TAPS) across[k] = TABLE(lanczos)[(int)(spot.across * 32) * TAPS + k];
#if FIXED_POINT
    int sum[SRC_CN] = {0}, missing = 1 << 15;
#else
    WORK_T sum[SRC_CN] = {0};
#endif
    PRAGMA(unroll 1) for (int j = 0; j < TAPS; j++) {
        FN(Taps) taps = {0};
        FN(taps)(ctx, spot, j, inside, outside, &taps);
#if FIXED_POINT
        int weights[TAPS];
        EACH(k, TAPS) missing -= weights[k] = FN(fixed)(down[j], across[k]);
        EACH(c, SRC_CN) sum[c] += FN(weigh)(&taps, c, weights);
#else
        FN(add_row)(&taps, across, down[j], sum);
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
