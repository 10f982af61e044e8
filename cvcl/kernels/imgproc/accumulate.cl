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
INLINE DST_T FN(blend)(SRC_T a, SRC_T b, float weight_a, float weight_b)
{
    // cv2's guard against two zero weights.
    return SAT(DST_T, float, (a * weight_a + b * weight_b) / (weight_a + weight_b + 1e-5f));
}
#endif
