#include "core/elementary.h"

#ifdef USE_bits
// Philox-2x32-10 (Salmon et al., 2011) of an element's place, so that the schedule cannot change a value. Its key has
// only 32 bits; two more words of the call's key move the counter.
INLINE ulong FN(philox)(uint left, uint right, uint key)
{
    EACH(turn, 10) {
        const ulong product = (ulong)left * 0xD256D193u;
        left = (uint)(product >> 32) ^ right ^ (key + turn * 0x9E3779B9u);
        right = (uint)product;
    }
    return (ulong)left << 32 | right;
}

INLINE void FN(bits_run)(CTX, int x, int y, const int n, ulong *out)
{
    const uint first = x * DST_CN + TABLE(key)[0], row = y + TABLE(key)[1], key = TABLE(key)[2];
    FOR_RUN(e, n * DST_CN, RUN * DST_CN) out[e] = FN(philox)(first + e, row, key);
}

INLINE void FN(bits)(CTX, int x, int y, ulong *out) { FN(bits_run)(ctx, x, y, 1, out); }
#endif

#ifdef USE_uniform_narrow
INLINE DST_T FN(uniform_narrow)(ulong bits, int low, uint count)
{
    return SAT(DST_T, int, low + (int)((bits >> 32) * count >> 32));
}
#endif

#ifdef USE_uniform_wide
INLINE DST_T FN(uniform_wide)(ulong bits, DST_T low, ulong count) { return (DST_T)(low + mul_hi(bits, count)); }
#endif

#ifdef USE_uniform_float
// The whole width of the range may overflow, and rounding may reach its open end, just above `highest`.
INLINE DST_T FN(uniform_float)(ulong bits, WORK_T low, WORK_T half_width, WORK_T highest)
{
    const WORK_T share = BYTES(WORK_T) == 4 ? (WORK_T)(int)(bits >> 40) * 0x1p-23f : (WORK_T)(bits >> 11) * 0x1p-52f;
    const WORK_T value = FMA(WORK_T, share, half_width, low);
    return SAT(DST_T, WORK_T, MIN(value, highest));
}
#endif

#ifdef USE_normal
// Box and Muller's transform, in float as cv2's generator is.
INLINE float FN(normal)(ulong bits)
{
    const float radius = SQRT(float, -2 * LOG(float, ((float)(int)(bits >> 33) + 0.5f) * 0x1p-31f));
    float cosine;
    return radius * SINCOS(float, (int)(uint)bits * (M_PI_F * 0x1p-31f), false, &cosine);
}
#endif

#ifdef USE_spread
INLINE DST_T FN(spread)(WORK_T normal, WORK_T mean, WORK_T deviation)
{
    return SAT(DST_T, WORK_T, FMA(WORK_T, normal, deviation, mean));
}
#endif
