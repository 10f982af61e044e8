#ifdef USE_stack
// The second source below the first.
INLINE void FN(stack)(CTX, int x, int y, DST_T *out)
{
    if (y < SRC_ROWS) SRC(x, y, out);
    else SRC1(x, y - SRC_ROWS, out);
}

INLINE void FN(stack_run)(CTX, int x, int y, const int n, DST_T *out)
{
    if (y < SRC_ROWS) SRC_RUN(x, y, n, out);
    else SRC1_RUN(x, y - SRC_ROWS, n, out);
}
#endif

#ifdef USE_abut
// The second source to the right of the first.
INLINE void FN(abut)(CTX, int x, int y, DST_T *out)
{
    if (x < SRC_COLS) SRC(x, y, out);
    else SRC1(x - SRC_COLS, y, out);
}

INLINE void FN(abut_run)(CTX, int x, int y, const int n, DST_T *out)
{
    const int seam = SRC_COLS - x;
#if WIDE
    // A run in registers has a fixed length, so one across the seam is read whole from both sides.
    if (seam > 0) SRC_RUN(x, y, n, out);
    if (seam < n) {
        DST_T right[RUN * DST_CN];
        SRC1_RUN(-seam, y, n, right);
        FOR_RUN(e, n * DST_CN, RUN * DST_CN) if (e >= seam * DST_CN) out[e] = right[e];
    }
#else
    const int own = CLAMP(seam, 0, n);
    if (own > 0) SRC_RUN(x, y, own, out);
    if (own < n) SRC1_RUN(own - seam, y, n - own, out + own * DST_CN);
#endif
}
#endif

#ifdef USE_diagonal
// 1 on the diagonal, and 0 elsewhere.
INLINE void FN(diagonal)(CTX, int x, int y, DST_T *out) { *out = x == y; }

INLINE void FN(diagonal_run)(CTX, int x, int y, const int n, DST_T *out)
{
    FOR_RUN(i, n, RUN) out[i] = !LOOPS && x + i == y;
    if (LOOPS && (uint)(y - x) < (uint)n) out[y - x] = 1;
}
#endif
