// An image of one colour.
INLINE void FN(at)(CTX, int x, int y, DST_T *out)
{
    EACH(c, DST_CN) out[c] = ARG(value)[c];
}

INLINE void FN(run)(CTX, int x, int y, const int n, DST_T *out)
{
#if SHUFFLES && DST_CN > 1
    // The pattern repeats after as many vectors as there are channels.
    SIXTEEN_OF(DST_T);
    Sixteen pattern[DST_CN];
    EACH(e, 16 * DST_CN) pattern[e / 16][e % 16] = ARG(value)[e % DST_CN];
    long i = 0;
    PRAGMA(unroll 4)
    for (; i + 16 <= n; i += 16) { EACH(k, DST_CN) SIXTEEN_AT(out + i * DST_CN + 16 * k) = pattern[k]; }
    PRAGMA(clang loop vectorize(disable)) for (; i < n; i++) FN(at)(ctx, x, y, out + i * DST_CN);
#else
    FOR_RUN(i, n, RUN) FN(at)(ctx, x, y, out + i * DST_CN);
#endif
}
