// Elementary functions as plain arithmetic, good to about two units in the last place. They vectorise where builtins
// do not, and give the same bits on every device. Needs: REAL, which is float or double.
#include "core/ordinary.h"

#if BYTES(REAL) == 8
#define BY_WIDTH(single, wide) wide
#else
#define BY_WIDTH(single, wide) single
#endif
#define BITS_T UNSIGNED(REAL)
#define SIGNED_T BY_WIDTH(int, long)
#define AS_REAL PASTE(as_, REAL)
#define AS_BITS PASTE(as_, BITS_T)
#define MAD(a, b, c) FMA(REAL, a, b, c)
#define FRACTION_BITS BY_WIDTH(23, 52)
#define BIAS BY_WIDTH(127, 1023)
#define LOG2_E BY_WIDTH(M_LOG2E_F, M_LOG2E)
// ln 2 as a sum of two numbers.
#define LN2_HIGH BY_WIDTH(0x1.62e43p-1f, 0x1.62e42fefa39efp-1)
#define LN2_LOW BY_WIDTH(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)

INLINE REAL FN(size)(REAL x) { return AS_REAL(AS_BITS(x) & HIGHEST(SIGNED_T)); }

// Declares `sum` as that of `term` * x^k for k below `count`. The terms are constants once the loop is unrolled.
#define SERIES(sum, x, count, term) \
    REAL sum = 0; \
    UNROLL for (int k = (count) - 1; k >= 0; k--) sum = k == (count) - 1 ? (term) : MAD(sum, x, term)

INLINE REAL FN(over_factorial)(const int n)
{
    const REAL one = 1, inverses[] = {
        one, one, one / 2, one / 6, one / 24, one / 120, one / 720, one / 5040, one / 40320, one / 362880,
        one / 3628800, one / 39916800, one / 479001600, one / 6227020800, one / 87178291200, one / 1307674368000,
        one / 20922789888000, one / 355687428096000};
    return inverses[n];
}

// Adding this rounds a number to a whole n, and leaves n + 2 BIAS in the sum's low bits.
#define ROUNDER (BY_WIDTH(0x1.8p23f, 0x1.8p52) + 2 * BIAS)

// e^r * 2^n, for |r| up to about ln(2) / 2 and |n| below 2 BIAS. `rounded` is n + ROUNDER.
INLINE REAL FN(scaled_exp)(REAL r, REAL rounded)
{
    SERIES(sum, r, BY_WIDTH(8, 14), FN(over_factorial)(k));
    // Two factors reach both the denormals and infinity.
    const BITS_T both = AS_BITS(rounded), first = both >> 1;
    return sum * AS_REAL(first << FRACTION_BITS) * AS_REAL((both - first) << FRACTION_BITS);
}

INLINE REAL FN(exp)(REAL x)
{
    x = x > BIAS ? BIAS : x;
    x = x < -BIAS ? -BIAS : x;
    const REAL rounded = MAD(x, LOG2_E, ROUNDER), n = rounded - ROUNDER;
    return FN(scaled_exp)(MAD(n, -LN2_LOW, MAD(n, -LN2_HIGH, x)), rounded);
}

// Splits a positive, finite x into m * 2^exponent with m within a factor of sqrt(2) of 1, and returns ln m. Its
// rounding left out `lost`.
INLINE REAL FN(log_of_mantissa)(REAL x, REAL *exponent, REAL *lost)
{
    const bool denormal = x < BY_WIDTH(FLT_MIN, DBL_MIN);
    const BITS_T bits = AS_BITS(denormal ? x * BY_WIDTH(0x1p23f, 0x1p52) : x);
    const SIGNED_T shift = (SIGNED_T)(bits - AS_BITS(BY_WIDTH(M_SQRT1_2_F, M_SQRT1_2))) >> FRACTION_BITS;
    *exponent = AS_REAL(AS_BITS((REAL)ROUNDER) + shift) - (denormal ? ROUNDER + FRACTION_BITS : ROUNDER);
    // ln(1 + f) = 2 atanh(s), and 2 s = f - s f.
    const REAL f = AS_REAL(bits - ((BITS_T)shift << FRACTION_BITS)) - 1;
    const REAL s = BY_WIDTH(ordinary_quotient(f, 2 + f, false), f / (2 + f)), z = s * s;
    // For a double, the series is interpolated at Chebyshev's points, which saves three terms.
    const REAL terms[] = {
#if BYTES(REAL) == 8
        0.666666666666667, 0.3999999999989945, 0.2857142862600142, 0.2222221113056116, 0.18182889433734495,
        0.1533171134729309, 0.1461657641503577
#else
        2.f / 3, 2.f / 5, 2.f / 7, 2.f / 9
#endif
    };
    SERIES(tail, z, BY_WIDTH(4, 7), terms[k]);
    const REAL factor = z * tail - f, result = MAD(s, factor, f);
    *lost = MAD(s, factor, f - result);
    return result;
}

INLINE REAL FN(log)(REAL x)
{
    REAL exponent, lost;
    const REAL rest = FN(log_of_mantissa)(x, &exponent, &lost);
    const REAL result = MAD(exponent, LN2_HIGH, MAD(exponent, LN2_LOW, rest));
    return x > 0 ? (x < INFINITY ? result : x) : x == 0 ? -INFINITY : NAN;
}

// x^power for a power that is not whole. The error grows with the power, so that must be small.
INLINE REAL FN(fractional_power)(REAL x, REAL power)
{
    REAL exponent, lost;
    const REAL logarithm = FN(log_of_mantissa)(x, &exponent, &lost), rest = power * logarithm, twos = power * exponent;
    const REAL n = ROUND(REAL, MAD(rest, LOG2_E, twos));
#if BYTES(REAL) == 8
    const REAL of_rest = MAD(power, lost, MAD(power, logarithm, -rest)), of_twos = MAD(power, exponent, -twos);
    const REAL r = MAD(twos - n, LN2_HIGH, rest) + MAD(twos - n, LN2_LOW, MAD(of_twos, LN2_HIGH, of_rest));
#else
    const REAL r = MAD(MAD(power, exponent, -n), LN2_HIGH, rest);
#endif
    const REAL result = FN(scaled_exp)(r, CLAMP(n, 2 - 2 * BIAS, 2 * BIAS - 2) + ROUNDER);
    const bool infinite = (x == INFINITY) | (x == -INFINITY);
    return infinite | (x == 0) ? (infinite == (power > 0) ? INFINITY : 0) : x > 0 ? result : NAN;
}

// atan(low / high), for 0 <= low <= high.
INLINE REAL FN(atan)(REAL low, REAL high)
{
    // Past 22.5 degrees, the angle is measured from the diagonal. Halving keeps a large sum finite.
    const bool far = low > 0.41421356f * high;
    const REAL scale = high > 1 ? 0.5f : 1, scaled = scale * high, nonzero = high == 0 ? 1 : high;
    const REAL t = (far ? MAD(scale, low, -scaled) : low) / (far ? MAD(scale, low, scaled) : nonzero), z = t * t;
    // Taylor's series is slow here. These interpolate (atan(t) - t) / t^3 at Chebyshev's points.
    const REAL terms[] = {
#if BYTES(REAL) == 8
        -0.3333333333333333, 0.19999999999995519, -0.14285714284666184, 0.11111111015227575, -0.09090904576954204,
        0.076921831636525, -0.06664511064617755, 0.05858145587760262, -0.050854323382778434, 0.039231155634011736,
        -0.019176271532280173
#else
        -0.3333333f, 0.1999954f, -0.14263953f, 0.10743705f, -0.064518414f
#endif
    };
    SERIES(tail, z, BY_WIDTH(5, 11), terms[k]);
    return MAD(tail * z, t, t) + (far ? BY_WIDTH(M_PI_4_F, M_PI_4) : 0);
}

// The sine, and the cosine, of an angle within 45 degrees of `quadrant` right angles; `r` is the rest, in radians.
INLINE REAL FN(turned)(REAL r, int quadrant, REAL *cosine)
{
    const REAL z = r * r;
    SERIES(odd, z, BY_WIDTH(4, 8), (k % 2 ? 1 : -1) * FN(over_factorial)(2 * k + 3));
    SERIES(c, z, BY_WIDTH(6, 9), (k % 2 ? -1 : 1) * FN(over_factorial)(2 * k));
    const REAL s = MAD(odd * z, r, r), along = quadrant & 1 ? -s : c, across = quadrant & 1 ? c : s;
    *cosine = quadrant & 2 ? -along : along;
    return quadrant & 2 ? -across : across;
}

// A double angle must lie within 2^30.
INLINE REAL FN(sincos)(REAL angle, const bool degrees, REAL *cosine)
{
    const REAL quarters = ROUND(REAL, angle * (degrees ? (REAL)1 / 90 : BY_WIDTH(M_2_PI_F, M_2_PI)));
    // pi / 2 as a sum of two floats, or three doubles.
    REAL r = MAD(quarters, BY_WIDTH(-0x1.921fb6p0f, -0x1.921fb54442d18p0), angle);
    r = MAD(quarters, BY_WIDTH(0x1.777a5cp-25f, -0x1.1a62633145c07p-54), r);
    r = BY_WIDTH(r, MAD(quarters, 0x1.f1976b7ed8fbcp-110, r));
    if (degrees) r = MAD(quarters, -90, angle) * (BY_WIDTH(M_PI_F, M_PI) / 180);
    // Past some ten million radians a float's reduction fails, and its neighbours are a radian away.
    r = r > 1 ? 1 : r < -1 ? -1 : r;
    return FN(turned)(r, (int)CLAMP(quarters, -0x1p30f, 0x1p30f), cosine);
}
