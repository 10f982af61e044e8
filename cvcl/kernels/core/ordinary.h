// Division and roots of floats of ordinary size. NVIDIA's own take the same steps, after a test for zeros and extreme
// values and a slow branch for those.

// 1 / v within 2.5 ulp.
INLINE float reciprocal(float v)
{
#if PTX
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(v));
    return v;
#else
    return 1 / v;
#endif
}

// a / b, where `a` may also be 0. `for_integers` of up to 16 bits, a rough reciprocal is enough.
INLINE float ordinary_quotient(float a, float b, const bool for_integers)
{
    if (!PTX) return a / b;
    float inverse = reciprocal(b);
    if (!for_integers) inverse = FMA(float, FMA(float, -b, inverse, 1.0f), inverse, inverse);
    const float rough = a * inverse;
    return FMA(float, FMA(float, -b, rough, a), inverse, rough);
}

INLINE float ordinary_root(float v)
{
#if PTX
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(v));
    const float rough = v * inverse;
    return FMA(float, FMA(float, -rough, rough, v), 0.5f * inverse, rough);
#else
    return SQRT(float, v);
#endif
}
