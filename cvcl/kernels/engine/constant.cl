// An image of one colour.
INLINE void FN(at)(CTX, int x, int y, DST_T *out)
{
    EACH(c, DST_CN) out[c] = ARG(value)[c];
}

INLINE void FN(run)(CTX, int x, int y, const int n, DST_T *out)
{
    FOR_RUN(i, n, RUN) FN(at)(ctx, x, y, out + i * DST_CN);
}
