#ifdef USE_convert
INLINE DST_T FN(convert)(SRC_T value) { return SAT(DST_T, SRC_T, value); }
#endif

#ifdef USE_scale
INLINE DST_T FN(scale)(SRC_T value, WORK_T alpha, WORK_T beta)
{
    // An explicit fma rounds once on every device, fused or not.
    const WORK_T scaled = FMA(WORK_T, (WORK_T)value, alpha, beta);
    return SAT(DST_T, WORK_T, ABSOLUTE && scaled < 0 ? -scaled : scaled);
}
#endif
