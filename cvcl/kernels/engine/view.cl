// Stages that move values without changing them.

#ifdef USE_copy
INLINE DST_T FN(copy)(SRC_T value) { return value; }
#endif

#ifdef USE_pick
INLINE void FN(pick)(const SRC_T *pixel, DST_T *out)
{
    EACH(c, DST_CN) out[c] = pixel[FIRST + c * STEP];
}
#endif

#ifdef USE_view
INLINE void FN(view)(CTX, int x, int y, DST_T *out)
{
    SRC(ARG(x0) + x * ARG(xx) + y * ARG(xy), ARG(y0) + x * ARG(yx) + y * ARG(yy), out);
}

#if DIRECTION
INLINE void FN(view_run)(CTX, int x, int y, const int n, DST_T *out)
{
    const int first = ARG(x0) + x * DIRECTION + y * ARG(xy), row = ARG(y0) + y * ARG(yy);
#if DIRECTION > 0
    SRC_RUN(first, row, n, out);
#else
    SRC_T mirrored[RUN * SRC_CN];
    SRC_RUN(first - (n - 1), row, n, mirrored);
    FOR_RUN(i, n, RUN) { EACH(c, DST_CN) out[i * DST_CN + c] = mirrored[(n - 1 - i) * SRC_CN + c]; }
#endif
}
#endif
#endif
