#ifdef USE_draw
// Random bits as DST_T, uint or ulong; as float, normal numbers. One use of the generator gives 64 bits of them.
#define AT_ONCE (8 / BYTES(DST_T))
#define REAL float
#include "core/elementary.cl"

// Philox-2x32-10 (Salmon et al., 2011) of a place, so that the schedule cannot change a value. Its key has only 32
// bits; two more words of the call's key move the counter.
INLINE void FN(philox)(uint left, uint right, uint key, DST_T *out)
{
    EACH(turn, 10) {
        const ulong product = (ulong)left * 0xD256D193u;
        left = (uint)(product >> 32) ^ right ^ (key + turn * 0x9E3779B9u);
        right = (uint)product;
    }
#if IS_FLOAT(DST_T)
    // Box and Muller's transform, in float as cv2's generator is.
    float exponent, lost, cosine;
    const float rest = FN(log_of_mantissa)((int)(left >> 1 | 1), &exponent, &lost);
    // The last term keeps the square above 0.
    const float radius = ordinary_root(FMA(float, 31 - exponent, 2 * M_LN2_F, FMA(float, -2.0f, rest, 0x1p-60f)));
    out[0] = radius * FN(turned)(as_int(right << 2) * (M_PI_4_F * 0x1p-31f), right >> 30, &cosine);
    out[1] = radius * cosine;
#elif AT_ONCE == 2
    out[0] = left, out[1] = right;
#else
    out[0] = (ulong)left << 32 | right;
#endif
}

INLINE void FN(draw_run)(CTX, int x, int y, const int n, DST_T *out)
{
    const int skip = x * DST_CN & (AT_ONCE - 1), count = (n * DST_CN + skip + AT_ONCE - 1) / AT_ONCE;
    const uint first = (x * DST_CN - skip) / AT_ONCE + TABLE(key)[0], row = y + TABLE(key)[1], key = TABLE(key)[2];
    DST_T drawn[RUN * DST_CN + AT_ONCE] RUN_ALIGNED;
    FOR_RUN(i, count, RUN * DST_CN / AT_ONCE + 1) FN(philox)(first + i, row, key, drawn + (long)i * AT_ONCE);
    FOR_RUN(e, n * DST_CN, RUN * DST_CN) out[e] = !WIDE ? drawn[e + skip] : skip ? drawn[e + 1] : drawn[e];
}

INLINE void FN(draw)(CTX, int x, int y, DST_T *out) { FN(draw_run)(ctx, x, y, 1, out); }
#endif

#ifdef USE_uniform_narrow
INLINE DST_T FN(uniform_narrow)(uint bits, int low, uint count)
{
    return SAT(DST_T, int, as_int(low + (uint)((ulong)bits * count >> 32)));
}
#endif

#ifdef USE_uniform_wide
INLINE DST_T FN(uniform_wide)(ulong bits, DST_T low, ulong count) { return (DST_T)(low + mul_hi(bits, count)); }
#endif

#ifdef USE_uniform_float
// The whole width of the range may overflow, and rounding may reach its open end, just above `highest`.
INLINE DST_T FN(uniform_float)(SRC_T bits, WORK_T low, WORK_T half_width, WORK_T highest)
{
    const WORK_T share = BYTES(WORK_T) == 4 ? (WORK_T)(int)(bits >> 8) * 0x1p-23f : (WORK_T)(bits >> 11) * 0x1p-52f;
    const WORK_T value = FMA(WORK_T, share, half_width, low);
    return SAT(DST_T, WORK_T, MIN(value, highest));
}
#endif

#ifdef USE_spread
INLINE DST_T FN(spread)(WORK_T normal, WORK_T mean, WORK_T deviation)
{
    return SAT(DST_T, WORK_T, FMA(WORK_T, normal, deviation, mean));
}
#endif
