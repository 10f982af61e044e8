// Sums that lose nothing that matters: SUM_T, or with PAIRED, a float and its rounding error, which needs no float64.
#if PAIRED
typedef float2 Sum;
typedef float Factor;

INLINE Sum sum_of(float value) { return (Sum)(value, 0); }
INLINE float rounded(Sum a) { return a.x + a.y; }

INLINE Sum plus(Sum a, Sum b)
{
    const float high = a.x + b.x, taken = high - a.x;
    const float low = (a.x - (high - taken)) + (b.x - taken) + (a.y + b.y), total = high + low;
    return (Sum)(total, low - (total - high));
}

INLINE Sum times(Sum a, float b)
{
    const float high = a.x * b;
    return (Sum)(high, FMA(float, a.y, b, FMA(float, a.x, b, -high)));
}
#else
typedef SUM_T Sum;
typedef PROMOTED(IMAGE_T) Factor;

INLINE Sum sum_of(Factor value) { return value; }
INLINE float rounded(Sum a) { return a; }
INLINE Sum plus(Sum a, Sum b) { return a + b; }
INLINE Sum times(Sum a, Factor b) { return a * b; }
#endif
