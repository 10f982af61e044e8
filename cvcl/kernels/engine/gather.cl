// Gives a gather's device function the two forms in which later stages read it.
INLINE void FN(at)(CTX, int x, int y, DST_T *out)
{
    GATHER(ctx, x, y, out);
}

INLINE void FN(run)(CTX, int x, int y, const int n, DST_T *ALONE out)
{
#ifdef GATHER_RUN
    GATHER_RUN(ctx, x, y, n, out);
#elif WIDE
    FOR_RUN(i, n, RUN) GATHER(ctx, clamp(x + i, 0, DST_COLS - 1), y, out + i * DST_CN);
#else
    for (int i = 0; i < n; i++) GATHER(ctx, CLAMP(x + i, 0, DST_COLS - 1), y, out + i * DST_CN);
#endif
}
