// Saturating arithmetic. WORK_T holds both operands and their result.

// Where all are of one unsigned type, that type is enough, and a CPU has an instruction for each of these forms.
#define NARROW (!IS_SIGNED(WORK_T))

#ifdef USE_add
INLINE DST_T FN(add)(WORK_T a, WORK_T b)
{
    const WORK_T sum = a + b;
    return NARROW ? (sum < a ? (WORK_T)-1 : sum) : SAT(DST_T, WORK_T, sum);
}
#endif

#ifdef USE_subtract
INLINE DST_T FN(subtract)(WORK_T a, WORK_T b)
{
    const WORK_T difference = (NARROW ? MAX(a, b) : a) - b;
    return SAT(DST_T, WORK_T, difference);
}
#endif

#ifdef USE_absdiff
INLINE DST_T FN(absdiff)(WORK_T a, WORK_T b)
{
#if WIDE && !IS_FLOAT(WORK_T)
    return SAT(DST_T, WORK_T, (WORK_T)abs_diff(a, b));
#else
    const WORK_T distance = IS_FLOAT(WORK_T) ? (a > b ? a - b : b - a) : MAX(a, b) - MIN(a, b);
    return SAT(DST_T, WORK_T, distance);
#endif
}
#endif

#ifdef USE_product
INLINE DST_T FN(product)(WORK_T a, WORK_T b) { return SAT(DST_T, WORK_T, a * b); }
#endif

// In these, the order of the operations is cv2's, and decides how ties round.
#ifdef USE_multiply
INLINE DST_T FN(multiply)(WORK_T a, WORK_T b, WORK_T scale) { return SAT(DST_T, WORK_T, a * scale * b); }
#endif

#ifdef USE_divide
#include "core/ordinary.h"

INLINE DST_T FN(divide)(WORK_T a, WORK_T b, WORK_T scale)
{
#if BYTES(WORK_T) == 4 && !IS_FLOAT(SRC_T) && !IS_FLOAT(SRC1_T) && !IS_FLOAT(DST_T)
    // A larger scale would saturate too.
    const float quotient = ordinary_quotient(a * (scale > 1e20f ? 1e20f : scale < -1e20f ? -1e20f : scale), b, true);
#else
    const WORK_T quotient = a * scale / b;
#endif
    return SAT(DST_T, WORK_T, INTEGERS && b == 0 ? 0 : quotient);
}
#endif

#ifdef USE_weighted
INLINE DST_T FN(weighted)(WORK_T a, WORK_T b, WORK_T alpha, WORK_T beta, WORK_T gamma)
{
    return SAT(DST_T, WORK_T, FMA(WORK_T, a, alpha, FMA(WORK_T, b, beta, gamma)));
}
#endif

#ifdef USE_scale_add
INLINE DST_T FN(scale_add)(WORK_T a, WORK_T b, WORK_T alpha) { return SAT(DST_T, WORK_T, FMA(WORK_T, a, alpha, b)); }
#endif

#ifdef LONG_SUM
// No type holds the sum of two 64-bit integers, so it is `high` * 2^64 + `low`.
INLINE DST_T FN(narrowed)(int high, ulong low)
{
    if (high == 0) return SAT(DST_T, ulong, low);
    if (high == -1 && (long)low < 0) return SAT(DST_T, long, (long)low);
    return high > 0 ? HIGHEST(DST_T) : LOWEST(DST_T);
}

INLINE int FN(high_difference)(SRC_T a, SRC1_T b) { return (b < 0) - (a < 0) - ((ulong)a < (ulong)b); }

INLINE DST_T FN(long_add)(SRC_T a, SRC1_T b)
{
    const ulong low = (ulong)a + (ulong)b;
    return FN(narrowed)((low < (ulong)a) - (a < 0) - (b < 0), low);
}

INLINE DST_T FN(long_subtract)(SRC_T a, SRC1_T b)
{
    return FN(narrowed)(FN(high_difference)(a, b), (ulong)a - (ulong)b);
}

INLINE DST_T FN(long_absdiff)(SRC_T a, SRC1_T b)
{
    const int high = FN(high_difference)(a, b);
    const ulong low = (ulong)a - (ulong)b;
    return high < 0 ? FN(narrowed)(-high - (low != 0), -low) : FN(narrowed)(high, low);
}
#endif
