// Powers, logarithms and polar coordinates, computed in WORK_T.
#define REAL WORK_T
#include "core/elementary.cl"

#ifdef USE_elementary
INLINE WORK_T FN(sqrt)(WORK_T x) { return SQRT(WORK_T, x); }
INLINE DST_T FN(elementary)(WORK_T x) { return SAT(DST_T, WORK_T, FUNCTION(x)); }
#endif

#ifdef USE_root
// As a power, the root of -0 is 0, and that of -infinity is infinity.
INLINE DST_T FN(root)(WORK_T x) { return SAT(DST_T, WORK_T, x == -INFINITY ? INFINITY : SQRT(WORK_T, x + 0)); }
#endif

#ifdef USE_small_power
// `exponent` is below 16. For integers, a product is exact until it saturates.
INLINE DST_T FN(small_power)(WORK_T x, int exponent)
{
    WORK_T result = 1;
    // Inverting first keeps results that are denormal from overflowing on the way.
    if (INVERSE) x = 1 / x;
    EACH(bit, 4) {
        result = exponent >> bit & 1 ? result * x : result;
        x *= x;
    }
    return SAT(DST_T, WORK_T, result);
}
#endif

#ifdef USE_any_power
INLINE DST_T FN(any_power)(WORK_T x, WORK_T power) { return SAT(DST_T, WORK_T, POWER(x, power)); }
#endif

#ifdef USE_magnitude
INLINE DST_T FN(magnitude)(SRC_T x, SRC_T y) { return SQRT(SRC_T, FMA(SRC_T, x, x, y * y)); }
#endif

#ifdef USE_phase
INLINE DST_T FN(phase)(SRC_T x, SRC_T y, SRC_T per_radian, SRC_T quarter)
{
    const SRC_T width = FN(size)(x), height = FN(size)(y);
    const bool steep = height > width;
    SRC_T angle = FN(atan)(steep ? width : height, steep ? height : width) * per_radian;
    angle = steep ? quarter - angle : angle;
    angle = x < 0 ? 2 * quarter - angle : angle;
    return y < 0 ? 4 * quarter - angle : angle;
}
#endif

#ifdef USE_wrapped
// The same direction, as an angle that `sincos` takes. A stage of its own, because builtins do not vectorise.
INLINE DST_T FN(wrapped)(SRC_T angle)
{
    if (!(angle * angle >= 0x1p60f)) return angle;
    return DEGREES ? fmod(angle, 360) : atan2(sin(angle), cos(angle));
}
#endif

#ifdef USE_cartesian
// Both coordinates of a point are uses of this function, and the compiler shares their work.
INLINE DST_T FN(cartesian)(SRC_T magnitude, SRC_T angle)
{
    SRC_T cosine;
    const SRC_T sine = FN(sincos)(angle, DEGREES, &cosine);
    return magnitude * (SINE ? sine : cosine);
}
#endif

#ifdef USE_patch
INLINE DST_T FN(patch)(SRC_T x, SRC_T replacement) { return x == x ? x : replacement; }
#endif
