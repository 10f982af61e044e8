// Needs: BLUE, HLS (else HSV), and TURN, the hue of a whole turn.
#include "core/ordinary.h"
#include "imgproc/color/colour.h"

#if defined(USE_to_hue) && !HLS && !IS_FLOAT(SRC_T)
// cv2's `value * round(4096 * scale / by)` in 12-bit fixed point. No such quotient is within 4 ulp of a tie, so a
// float reciprocal replaces its tables. Where `by` is 0, so is `value`.
INLINE int FN(scaled)(int value, float scale, int by)
{
    const int factor = as_uint(FMA(float, 4096 * scale, reciprocal(by), INTEGER_BIAS)) - as_uint(INTEGER_BIAS);
    return (value * factor + 2048) >> 12;
}

INLINE void FN(to_hue)(const SRC_T *pixel, DST_T *out)
{
    const int b = pixel[BLUE], g = pixel[1], r = pixel[BLUE ^ 2];
    const int top = MAX(MAX(b, g), r), chroma = top - MIN(MIN(b, g), r);
    // Nested conditionals would become branches.
    const int near_red = g - b, near_green = b - r + 2 * chroma, near_blue = r - g + 4 * chroma;
    const int not_red = top == g ? near_green : near_blue;
    const int hue = FN(scaled)(top == r ? near_red : not_red, TURN / 6.0f, chroma);
    out[0] = hue < 0 ? hue + TURN : hue;
    out[1] = FN(scaled)(chroma, 255, top);
    out[2] = top;
}

#elif defined(USE_to_hue)
INLINE float FN(divided)(float a, float b) { return IS_FLOAT(SRC_T) ? a / b : ordinary_quotient(a, b, true); }

// The steps are in cv2's order, which decides how the many ties of uint8 round.
INLINE void FN(to_hue)(const SRC_T *pixel, DST_T *out)
{
    const float unit = 1.0f / WHITE(SRC_T), b = pixel[BLUE] * unit, g = pixel[1] * unit, r = pixel[BLUE ^ 2] * unit;
    const float top = MAX(MAX(b, g), r), bottom = MIN(MIN(b, g), r), chroma = top - bottom;
    const float near_red = g - b, near_green = b - r, near_blue = r - g, red = g < b ? 360 : 0;
    const float other_side = top == g ? near_green : near_blue, other = top == g ? 120 : 240;
    const float side = top == r ? near_red : other_side, start = top == r ? red : other;
    const float hue = FMA(float, side, FN(divided)(60, HLS ? chroma : chroma + FLT_EPSILON), start) * (TURN / 360.0f);
#if HLS
    const float sum = top + bottom, saturation = FN(divided)(chroma, MIN(sum, 2 - sum));
    out[0] = SAT(DST_T, float, chroma > FLT_EPSILON ? hue : 0);
    out[1] = SAT(DST_T, float, sum * (0.5f * WHITE(DST_T)));
    out[2] = SAT(DST_T, float, chroma > FLT_EPSILON ? saturation * WHITE(DST_T) : 0);
#else
    out[0] = hue;
    out[1] = chroma / (magnitude(top) + FLT_EPSILON);
    out[2] = top;
#endif
}
#endif

#ifdef USE_from_hue
// Each channel falls from the top value by a share of the chroma that is a trapezoid in the hue.
INLINE void FN(from_hue)(const SRC_T *pixel, DST_T *out)
{
    const float white = WHITE(SRC_T), level = pixel[HLS ? 1 : 2], saturation = pixel[HLS ? 2 : 1] * (1 / white);
    const float chroma = saturation * (HLS ? 2 * MIN(level, white - level) : level);
    const float top = HLS ? FMA(float, chroma, 0.5f, level) : level;
    float sixths = pixel[0] * (6.0f / TURN);
#if IS_FLOAT(SRC_T)
    sixths = FMA(float, FLOOR(float, sixths * (1.0f / 6)), -6, sixths);
#elif TURN < 255
    sixths = sixths < 6 ? sixths : sixths - 6;
#endif
    const float falls[3] = {magnitude(sixths - 4) - 1, magnitude(sixths - 2) - 1, 2 - magnitude(sixths - 3)};
    EACH(c, 3) {
        const float share = within_unit(falls[c == 1 ? 1 : c ^ BLUE]);
#if IS_FLOAT(SRC_T)
        out[c] = FMA(float, -chroma, share, top);
#elif HLS
        out[c] = as_uint(FMA(float, -chroma, share, top) + 1.5f * INTEGER_BIAS);
#else
        out[c] = as_uint(FMA(float, -chroma, share, top + 1.5f * INTEGER_BIAS));
#endif
    }
    if (DST_CN == 4) out[3] = WHITE(DST_T);
}
#endif
