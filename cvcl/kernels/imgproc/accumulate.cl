#ifdef USE_accumulate
INLINE DST_T FN(accumulate)(DST_T total, SRC1_T value) { return total + (DST_T)value; }
#endif

#ifdef USE_accumulate_product
INLINE DST_T FN(accumulate_product)(DST_T total, SRC1_T a, SRC1_T b) { return FMA(DST_T, (DST_T)a, (DST_T)b, total); }
#endif

#ifdef USE_accumulate_weighted
INLINE DST_T FN(accumulate_weighted)(DST_T total, SRC1_T value, DST_T alpha)
{
    return FMA(DST_T, total, 1 - alpha, (DST_T)value * alpha);
}
#endif

#ifdef USE_blend
INLINE void FN(blend)(const SRC_T *a, const SRC_T *b, const float *weight_a, const float *weight_b, DST_T *out)
{
    // cv2's guard against two zero weights.
    const float unit = 1 / (*weight_a + *weight_b + 1e-5f);
    EACH(c, DST_CN) out[c] = SAT(DST_T, float, (a[c] * *weight_a + b[c] * *weight_b) * unit);
}
#endif
