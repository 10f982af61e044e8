// Products of spectra. `sign` is -1 to conjugate the second.
INLINE DST_T FN(real_part)(SRC_T a, SRC_T ai, SRC_T b, SRC_T bi) { return FMA(DST_T, a, b, -(ai * bi)); }
INLINE DST_T FN(imaginary_part)(SRC_T a, SRC_T ai, SRC_T b, SRC_T bi) { return FMA(DST_T, a, bi, ai * b); }

INLINE void FN(complex_product)(const SRC_T *a, const SRC1_T *b, DST_T *out, DST_T sign)
{
    out[0] = FN(real_part)(a[0], a[1], b[0], b[1] * sign);
    out[1] = FN(imaginary_part)(a[0], a[1], b[0], b[1] * sign);
}

#ifdef USE_packed_product
// One element of a packed product, from its own values and those of the other part of its complex number.
INLINE DST_T FN(part)(CTX, bool is_real, SRC_T a, SRC_T a_other, SRC_T b, SRC_T b_other)
{
    const DST_T re = FN(real_part)(a, a_other, b, b_other * ARG(sign));
    const DST_T im = FN(imaginary_part)(a_other, a, b_other, b * ARG(sign));
    return is_real ? re : im;
}

INLINE void FN(packed_product)(CTX, int x, int y, DST_T *out)
{
    // The first column, and the last of an even width, are packed downwards, or hold plain real numbers.
    const bool edge = x == 0 || (x == DST_COLS - 1 && x & 1);
    const int at = edge ? y : x, other = at & 1 ? at + 1 : at - 1;
    SRC_T a, b, a_other, b_other;
    SRC(x, y, &a);
    SRC1(x, y, &b);
    if (edge && (ARG(by_rows) || other < 0 || other == DST_ROWS)) {
        *out = a * b;
        return;
    }
    SRC(edge ? x : other, edge ? other : y, &a_other);
    SRC1(edge ? x : other, edge ? other : y, &b_other);
    *out = FN(part)(ctx, at & 1, a, a_other, b, b_other);
}

INLINE void FN(packed_product_run)(CTX, int x, int y, const int n, DST_T *out)
{
#if LOOPS
    // A loop over whole complex numbers vectorises; either end of the run may hold half of one.
    SRC_T a_spare[RUN] RUN_ALIGNED, b_spare[RUN] RUN_ALIGNED;
    const int first = ~x & 1;
    const SRC_T *a = SRC_PEEK(x, y, n, a_spare) + first, *b = SRC1_PEEK(x, y, n, b_spare) + first;
    FOR_RUN(i, (n - first) / 2, RUN / 2) FN(complex_product)(a + 2L * i, b + 2L * i, out + first + 2L * i, ARG(sign));
    for (int i = 0; i < n; i += MAX(n - 1, 1)) FN(packed_product)(ctx, CLAMP(x + i, 0, DST_COLS - 1), y, out + i);
#else
    SRC_T a[RUN + 2], b[RUN + 2];
    SRC_RUN(x - 1, y, n + 2, a);
    SRC1_RUN(x - 1, y, n + 2, b);
    FOR_RUN(i, n, RUN) {
        const bool is_real = (x + i) & 1;
        const SRC_T a0 = a[i], a2 = a[i + 2], b0 = b[i], b2 = b[i + 2];
        out[i] = FN(part)(ctx, is_real, a[i + 1], is_real ? a2 : a0, b[i + 1], is_real ? b2 : b0);
    }
#endif
    FOR_OUTSIDE(i, x - 1, n, RUN, MAX(DST_COLS - 2, 0)) {
        if (x + i == 0 || x + i == DST_COLS - 1) FN(packed_product)(ctx, x + i, y, out + i);
    }
}
#endif
