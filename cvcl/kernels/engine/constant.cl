// An image of one colour.
INLINE void FN(at)(CTX, int x, int y, DST_T *out)
{
    EACH(c, DST_CN) out[c] = ARG(value)[c];
}

INLINE void FN(run)(CTX, int x, int y, const int n, DST_T *out)
{
#if LOOPS && DST_CN > 1
    // Doubling what is there needs no shuffles.
    FN(at)(ctx, x, y, out);
    for (int done = DST_CN; done < n * DST_CN; done *= 2) {
        FOR_RUN(e, MIN(done, n * DST_CN - done), RUN * DST_CN) out[done + e] = out[e];
    }
#else
    FOR_RUN(i, n, RUN) FN(at)(ctx, x, y, out + i * DST_CN);
#endif
}
