// Elementary functions, as NAME(T, ...) for T float or double. The float ones are plain arithmetic, good to about two
// units in the last place: they vectorise where builtins do not, and give the same bits on every device.
#define SQRT(T, v) PASTE(root_, T)(v)
#define EXP(T, v) PASTE(exp_, T)(v)
#define LOG(T, v) PASTE(log_, T)(v)
#define ATAN(T, low, high) PASTE(atan_, T)(low, high)
#define SINCOS(T, angle, degrees, cosine) PASTE(sincos_, T)(angle, degrees, cosine)

#if LOOPS && defined(__clang__)
#define root_float __builtin_sqrtf
#define root_double __builtin_sqrt
#else
#define root_float sqrt
#define root_double sqrt
#endif
#define exp_double exp
#define log_double log
#define atan_double atan2
#define HORNER(rest, x, term) FMA(float, rest, x, term)
// ln 2 as a sum of two floats.
#define LN2_HIGH 0x1.62e43p-1f
#define LN2_LOW -0x1.05c61p-29f

// e^r * 2^n, for |r| up to about ln(2) / 2 and a whole n.
INLINE float scaled_exp(float r, float n)
{
    float sum = HORNER(HORNER(HORNER(1.f / 5040, r, 1.f / 720), r, 1.f / 120), r, 1.f / 24);
    sum = HORNER(HORNER(HORNER(HORNER(sum, r, 1.f / 6), r, 0.5f), r, 1.f), r, 1.f);
    // Two factors reach both the denormals and infinity.
    const int whole = (int)CLAMP(n, -200.f, 200.f), first = whole >> 1;
    return sum * as_float((first + 127) << 23) * as_float((whole - first + 127) << 23);
}

INLINE float exp_float(float x)
{
    x = x > 100 ? 100 : x < -120 ? -120 : x;
    const float n = ROUND(float, x * M_LOG2E_F);
    return scaled_exp(FMA(float, n, -LN2_LOW, FMA(float, n, -LN2_HIGH, x)), n);
}

// Splits a positive, finite x into m * 2^exponent with m within a factor of sqrt(2) of 1, and returns ln m.
INLINE float log_of_mantissa(float x, float *exponent)
{
    const bool denormal = x < FLT_MIN;
    const uint bits = as_uint(denormal ? x * 0x1p24f : x);
    const int shift = (int)(bits - as_uint(M_SQRT1_2_F)) >> 23;
    *exponent = shift - (denormal ? 24 : 0);
    // ln(1 + f) = 2 atanh(s), and 2 s = f - s f.
    const float f = as_float(bits - ((uint)shift << 23)) - 1, s = f / (2 + f), z = s * s;
    const float tail = z * HORNER(HORNER(HORNER(2.f / 9, z, 2.f / 7), z, 2.f / 5), z, 2.f / 3);
    return FMA(float, s, tail - f, f);
}

INLINE float log_float(float x)
{
    float exponent;
    const float rest = log_of_mantissa(x, &exponent);
    const float result = FMA(float, exponent, LN2_HIGH, FMA(float, exponent, LN2_LOW, rest));
    return x > 0 ? (x < INFINITY ? result : x) : x == 0 ? -INFINITY : NAN;
}

// x^power for a power that is not whole. The error grows with the power, so that must be small.
INLINE float fractional_power(float x, float power)
{
    float exponent;
    const float rest = power * log_of_mantissa(x, &exponent), twos = power * exponent;
    const float n = ROUND(float, FMA(float, rest, M_LOG2E_F, twos));
    const float result = scaled_exp(FMA(float, FMA(float, power, exponent, -n), LN2_HIGH, rest), n);
    const bool infinite = (x == INFINITY) | (x == -INFINITY);
    return infinite | (x == 0) ? (infinite == (power > 0) ? INFINITY : 0) : x > 0 ? result : NAN;
}

// atan(low / high), for 0 <= low <= high.
INLINE float atan_float(float low, float high)
{
    // Past 22.5 degrees, the angle is measured from the diagonal.
    const bool far = low > 0.41421356f * high;
    const float t = (far ? 0.5f * (low - high) : low) / (far ? 0.5f * low + 0.5f * high : high == 0 ? 1 : high);
    const float z = t * t;
    float sum = HORNER(HORNER(HORNER(-1.f / 15, z, 1.f / 13), z, -1.f / 11), z, 1.f / 9);
    sum = HORNER(HORNER(HORNER(sum, z, -1.f / 7), z, 1.f / 5), z, -1.f / 3);
    return FMA(float, sum * z, t, t) + (far ? M_PI_4_F : 0);
}

INLINE float sincos_float(float angle, const bool degrees, float *cosine)
{
    const float quarters = ROUND(float, angle * (degrees ? 1.f / 90 : M_2_PI_F));
    float r = degrees ? FMA(float, quarters, -90.f, angle) * (M_PI_F / 180)
                      : FMA(float, quarters, 0x1.777a5cp-25f, FMA(float, quarters, -0x1.921fb6p0f, angle));
    // Past some ten million radians the reduction fails, and neighbouring floats are a radian apart.
    r = r > 1 ? 1 : r < -1 ? -1 : r;
    const float z = r * r;
    const float odd = HORNER(HORNER(HORNER(1.f / 362880, z, -1.f / 5040), z, 1.f / 120), z, -1.f / 6);
    const float even = HORNER(HORNER(HORNER(-1.f / 3628800, z, 1.f / 40320), z, -1.f / 720), z, 1.f / 24);
    const float s = FMA(float, odd * z, r, r), c = HORNER(HORNER(even, z, -0.5f), z, 1.f);
    const int quadrant = (int)CLAMP(quarters, -0x1p30f, 0x1p30f);
    const float along = quadrant & 1 ? -s : c, across = quadrant & 1 ? c : s;
    *cosine = quadrant & 2 ? -along : along;
    return quadrant & 2 ? -across : across;
}

#define sincos_double(angle, degrees, cosine) \
    ((degrees) ? (*(cosine) = cospi((angle) / 180), sinpi((angle) / 180)) : sincos(angle, cosine))
