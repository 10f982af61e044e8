#include "core/precise.h"

// An integer's distance is in the unsigned type of its size, which always holds it.
#if IS_FLOAT(DST_T)
#define DISTANCE(a, b) ((a) - (b) < 0 ? (b) - (a) : (a) - (b))
#elif WIDE && BYTES(DST_T) <= 2
#define DISTANCE(a, b) abs_diff((int)(a), (int)(b))
#elif defined(USE_size_of) || defined(USE_distance)
// As functions, these stay in a narrow type's width when they are vectorised.
INLINE SRC_T FN(lesser)(SRC_T a, SRC_T b) { return MIN(a, b); }
INLINE SRC_T FN(greater)(SRC_T a, SRC_T b) { return MAX(a, b); }
#define DISTANCE(a, b) ((DST_T)FN(greater)(a, b) - (DST_T)FN(lesser)(a, b))
#endif

#ifdef USE_size_of
INLINE DST_T FN(size_of)(SRC_T a) { return DISTANCE(a, (SRC_T)0); }
#endif

#ifdef USE_distance
INLINE DST_T FN(distance)(SRC_T a, SRC_T b) { return DISTANCE(a, b); }

#if PTX && BYTES(SRC_T) == 1 && !IS_SIGNED(SRC_T)
#include "core/pairs.h"

INLINE void FN(distance_run)(const uchar *a, const uchar *b, const int n, uchar *out)
{
    FOR_RUN(w, (n * SRC_CN + 3) / 4, (RUN * SRC_CN + 3) / 4) {
        uint word = word_of(a, n * SRC_CN, w);
        asm("vabsdiff4.u32.u32.u32 %0, %0, %1, %2;" : "+r"(word) : "r"(word_of(b, n * SRC_CN, w)), "r"(0));
        EACH(k, 4) if (4 * w + k < n * SRC_CN) out[4 * w + k] = word >> 8 * k;
    }
}
#endif
#endif

#if defined(USE_bits) || defined(USE_bits_apart)
INLINE uchar FN(bits)(uchar byte)
{
    const uchar pairs = PAIRS ? (byte | byte >> 1) & 0x55 : byte - (byte >> 1 & 0x55);
    const uchar nibbles = (pairs & 0x33) + (pairs >> 2 & 0x33);
    return (nibbles + (nibbles >> 4)) & 15;
}

INLINE uchar FN(bits_apart)(uchar a, uchar b) { return FN(bits)(a ^ b); }
#endif

#ifdef USE_gain
// One work-item turns a norm, or with RANGE the two bounds, into the factor and the offset of `normalize`.
#define TOTAL(k) (IS_REAL ? (REAL_T)TABLE(totals)[k] : P_OF(REAL_T, TOTALS_T, TABLE(totals)[k]))

KERNEL
{
    CONTEXT;
    const REAL_T low = RANGE ? TOTAL(0) : 0, high = TOTAL(LAST);
    const REAL_T span = ROOT ? P_SQRT(REAL_T, high) : P_SUB(REAL_T, high, low);
    const bool scales = P_AS(REAL_T, float, span) > 0x1p-52f;
    const REAL_T factor = scales ? P_DIV(REAL_T, ARG(width), span) : 0;
    DST[0] = P_AS(REAL_T, DST_T, factor);
    // From the factor as it is stored, so that the lowest value lands on the range's start.
    const REAL_T moved = scales ? P_MUL(REAL_T, low, P_OF(REAL_T, DST_T, DST[0])) : 0;
    DST[1] = P_AS(REAL_T, DST_T, P_SUB(REAL_T, ARG(start), moved));
}
#endif

#ifdef USE_rescale
INLINE DST_T FN(rescale)(SRC_T value, __global const GAIN_T *gain)
{
    return SAT(DST_T, GAIN_T, FMA(GAIN_T, (GAIN_T)value, gain[0], gain[1]));
}
#endif
