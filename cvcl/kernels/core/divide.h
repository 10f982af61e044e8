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

// a / b for a finite `a` and a `b` of ordinary size, without NVIDIA's slow branch for zeros and extreme values.
INLINE float ordinary_quotient(float a, float b)
{
    if (!PTX) return a / b;
    const float inverse = reciprocal(b), rough = a * inverse;
    return FMA(float, FMA(float, -b, rough, a), inverse, rough);
}
