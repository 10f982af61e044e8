// numpy's operators. Both operands have the type SRC_T.

// Unsigned arithmetic wraps where signed overflow is undefined.
#if IS_FLOAT(SRC_T)
#define WRAPPING_T SRC_T
#elif BYTES(SRC_T) == 8
#define WRAPPING_T ulong
#else
#define WRAPPING_T uint
#endif
// Rounds a float16 result, and makes a bool 0 or 1; other results just narrow.
#if IS_FLOAT(DST_T)
#define RESULT(FROM, v) SAT(DST_T, FROM, v)
#else
#define RESULT(FROM, v) (HIGHEST(DST_T) == 1 ? (DST_T)((v) != 0) : (DST_T)(v))
#endif

#ifdef USE_cast
INLINE DST_T FN(cast)(SRC_T a)
{
#if IS_FLOAT(SRC_T) && !IS_FLOAT(DST_T)
    // numpy leaves values out of range to the CPU. These are x86's results, for values that fit the wider type.
    if (HIGHEST(DST_T) == 1) return a != 0;
    if (BYTES(DST_T) < 4) return (DST_T)(a > -2e9f && a < 2e9f ? (int)a : 0);
    return BYTES(DST_T) == 8 && !IS_SIGNED(DST_T) && a > 0 ? (DST_T)convert_ulong_sat(a) : (DST_T)convert_long_sat(a);
#else
    return RESULT(SRC_T, a);
#endif
}
#endif

#ifdef USE_plain
INLINE DST_T FN(plain)(SRC_T a, SRC_T b) { return RESULT(SRC_T, (WRAPPING_T)a OPERATOR (WRAPPING_T)b); }
#endif

#ifdef USE_comparison
INLINE DST_T FN(comparison)(SRC_T a, SRC_T b) { return a OPERATOR b; }
#endif

#if defined(USE_floor_divide) || defined(USE_remainder)
// Python's divmod: the remainder has the divisor's sign. An integer over zero gives 0 for both.
INLINE SRC_T FN(divmod)(SRC_T a, SRC_T b, SRC_T *rest)
{
#if IS_FLOAT(SRC_T)
    *rest = fmod(a, b);
    if (b == 0) return a / b;
    SRC_T quotient = (a - *rest) / b;
    if (*rest != 0 && (*rest < 0) != (b < 0)) *rest += b, quotient -= 1;
    else if (*rest == 0) *rest = copysign((SRC_T)0, b);
    if (quotient == 0) return copysign((SRC_T)0, a / b);
    return floor(quotient) + (quotient - floor(quotient) > 0.5f);
#else
    *rest = 0;
    if (b == 0) return 0;
    if (IS_SIGNED(SRC_T) && b == (SRC_T)-1) return -(WRAPPING_T)a;
    const bool behind = a % b != 0 && (a < 0) != (b < 0);
    *rest = a % b + (behind ? b : 0);
    return a / b - behind;
#endif
}

INLINE DST_T FN(floor_divide)(SRC_T a, SRC_T b)
{
    SRC_T rest;
    return RESULT(SRC_T, FN(divmod)(a, b, &rest));
}

INLINE DST_T FN(remainder)(SRC_T a, SRC_T b)
{
    SRC_T rest;
    FN(divmod)(a, b, &rest);
    return RESULT(SRC_T, rest);
}
#endif

#ifdef USE_power
INLINE DST_T FN(power)(SRC_T a, SRC_T b)
{
#if IS_FLOAT(SRC_T)
    // The usual exponents are exact in numpy.
    return RESULT(SRC_T, b == 2 ? a * a : b == 0.5f ? sqrt(a) : b == 1 ? a : b == -1 ? 1 / a : pow(a, b));
#else
    WRAPPING_T result = 1, square = a;
    for (; b > 0; b >>= 1, square *= square) result *= b & 1 ? square : 1;
    return result;
#endif
}
#endif

#ifdef USE_left_shift
INLINE DST_T FN(left_shift)(SRC_T a, SRC_T b) { return (ulong)b < 8 * BYTES(SRC_T) ? (WRAPPING_T)a << b : 0; }
#endif

#ifdef USE_right_shift
INLINE DST_T FN(right_shift)(SRC_T a, SRC_T b) { return (ulong)b < 8 * BYTES(SRC_T) ? a >> b : -(a < 0); }
#endif

#ifdef USE_negative
INLINE DST_T FN(negative)(SRC_T a) { return -(WRAPPING_T)a; }
#endif

#ifdef USE_positive
INLINE DST_T FN(positive)(SRC_T a) { return a; }
#endif

#ifdef USE_absolute
INLINE DST_T FN(absolute)(SRC_T a) { return a <= 0 ? 0 - (WRAPPING_T)a : a; }
#endif

#ifdef USE_invert
INLINE DST_T FN(invert)(SRC_T a) { return HIGHEST(DST_T) == 1 ? !a : ~a; }
#endif
