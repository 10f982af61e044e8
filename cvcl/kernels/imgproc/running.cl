// Box sums that slide: each result is its neighbour's, plus what enters the window and less what leaves it.
#include "imgproc/fold.cl"
#ifdef SPAN
#define LONGEST SPAN
#else
#define LONGEST RUN
#endif
#include "imgproc/extended.cl"

#ifdef USE_slide_down
// A work-item takes SPAN pixels down a band of rows.
KERNEL
{
    CONTEXT;
    const int x = get_global_id(0) * SPAN, top = get_global_id(1) * ARG(band);
    if (x >= DST_COLS) return;
    const int rows = MIN(ARG(band), DST_ROWS - top), inside = MIN(SPAN, DST_COLS - x), n = WIDE ? SPAN : inside;
    WORK_T totals[SPAN * SRC_CN] RUN_ALIGNED;
    SRC_T spare[2][SPAN * SRC_CN] RUN_ALIGNED;
    FOR_RUN(e, n * SRC_CN, SPAN * SRC_CN) totals[e] = 0;
    for (int dy = 0; dy < ARG(side) - 1; dy++) {
        const SRC_T *entering = FN(extended_peek)(ctx, x, top + dy, n, spare[0]);
        FOR_APART(e, n * SRC_CN, SPAN * SRC_CN) totals[e] += entering[e];
    }
    for (int y = top; y < top + rows; y++) {
        const SRC_T *entering = FN(extended_peek)(ctx, x, y + ARG(side) - 1, n, spare[0]);
        const SRC_T *leaving = FN(extended_peek)(ctx, x, y, n, spare[1]);
        __global DST_T *out = DST + ((long)y * DST_COLS + x) * DST_CN;
        FOR_APART(e, inside * SRC_CN, SPAN * SRC_CN) {
            const WORK_T total = totals[e] + entering[e];
            out[e] = total;
            totals[e] = total - leaving[e];
        }
    }
}
#endif

#ifdef USE_slide_across
#if WIDE
#define IN_ORDER(i, n) EACH(i, RUN) if (i < (n))
#else
#define IN_ORDER(i, n) for (int i = 0; i < (n); i++)
#endif

INLINE void FN(slide_across_run)(CTX, int x, int y, const int n, DST_T *out)
{
    SRC_T spare[2][RUN * SRC_CN] RUN_ALIGNED;
    WORK_T totals[RUN * SRC_CN] RUN_ALIGNED, total[SRC_CN];
    EACH(c, SRC_CN) total[c] = 0;
    for (int dx = 0; dx < ARG(side) - 1; dx += RUN) {
        const int count = MIN(RUN, ARG(side) - 1 - dx);
        const SRC_T *line = FN(extended_peek)(ctx, x + dx, y, WIDE ? RUN : count, spare[0]);
        IN_ORDER(i, count) { EACH(c, SRC_CN) total[c] += line[i * SRC_CN + c]; }
    }
    const SRC_T *entering = FN(extended_peek)(ctx, x + ARG(side) - 1, y, n, spare[0]);
    const SRC_T *leaving = FN(extended_peek)(ctx, x, y, n, spare[1]);
    IN_ORDER(i, n) {
        EACH(c, SRC_CN) {
            const int e = i * SRC_CN + c;
            totals[e] = total[c] + entering[e];
            total[c] += (WORK_T)entering[e] - leaving[e];
        }
    }
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) out[e] = FN(finish)(ctx, totals[e]);
}

INLINE void FN(slide_across)(CTX, int x, int y, DST_T *out)
{
    FN(slide_across_run)(ctx, x, y, 1, out);
}
#endif
