// Folds any list of taps. The table has the (dx, dy) of `strips` strips of STRIP taps along a row, then of single taps.
#include "imgproc/fold.cl"
#define LONGEST (RUN + STRIP - 1)
#include "imgproc/extended.cl"

INLINE void FN(add_strip)(CTX, int x, int y, const int n, const int taps, int entry, int first_weight, WORK_T *totals)
{
    SRC_T spare[LONGEST * SRC_CN] RUN_ALIGNED;
    const int dx = TABLE(places)[2 * entry], dy = TABLE(places)[2 * entry + 1];
    const SRC_T *line = FN(extended_peek)(ctx, x + dx, y + dy, n + taps - 1, spare);
    // Told that the step is 1, a CPU's compiler carries taps from one element to the next, and does not vectorise.
    const int step = WIDE ? SRC_CN : ARG(step);
#ifdef WEIGHTS_T
    WEIGHTS_T weights[STRIP];
    EACH(k, STRIP) if (k < taps) weights[k] = TABLE(weights)[first_weight + k];
#endif
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) {
        WORK_T total = totals[e];
#ifdef WEIGHTS_T
        EACH(k, STRIP) if (k < taps) total = FN(weigh)(total, line[e + k * step], weights[k]);
#else
        EACH(k, STRIP) if (k < taps) total = FN(fold)(total, line[e + k * step]);
#endif
        totals[e] = total;
    }
}

INLINE void FN(sweep_run)(CTX, int x, int y, const int n, DST_T *out)
{
    WORK_T totals[RUN * SRC_CN] RUN_ALIGNED;
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) totals[e] = NEUTRAL;
#if STRIP > 1
    for (int k = 0; k < ARG(strips); k++) FN(add_strip)(ctx, x, y, n, STRIP, k, k * STRIP, totals);
#endif
    for (int k = ARG(strips); k < ARG(entries); k++)
        FN(add_strip)(ctx, x, y, n, 1, k, k + ARG(strips) * (STRIP - 1), totals);
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) out[e] = FN(finish)(ctx, totals[e]);
}

INLINE void FN(sweep)(CTX, int x, int y, DST_T *out)
{
    FN(sweep_run)(ctx, x, y, 1, out);
}
