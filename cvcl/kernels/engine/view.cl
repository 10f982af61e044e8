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
    // A copy even on a CPU, which reads memory much faster forwards.
    SRC_T mirrored[RUN * SRC_CN];
    SRC_RUN(first - (n - 1), row, n, mirrored);
#if SHUFFLES
    // As many pixels as fit a vector at a time. The next vector overwrites the lanes that are left over.
#define MIRRORED(j, unused) ((32 - ((j) / DST_CN + 1) * DST_CN + (j) % DST_CN) % 16)
    SIXTEEN_OF(DST_T);
    long i = 0;
    PRAGMA(unroll 4) for (; i <= n - (DST_CN + 15) / DST_CN; i += 16 / DST_CN) {
        const Sixteen last = SIXTEEN_AT(mirrored + (n - i) * DST_CN - 16);
        SIXTEEN_AT(out + i * DST_CN) = SHUFFLE(last, last, MIRRORED, 0);
    }
    PRAGMA(clang loop vectorize(disable)) for (; i < n; i++)
#else
    FOR_RUN(i, n, RUN)
#endif
    { EACH(c, DST_CN) out[i * DST_CN + c] = mirrored[(n - 1 - i) * SRC_CN + c]; }
#endif
}
#endif
#endif
