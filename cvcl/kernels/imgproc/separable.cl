// A separable window as one stencil.
#define MOST_PAIRED (WIDE && RUN * SRC_CN % 4 == 0 ? 2 : 0)
#include "imgproc/line.cl"

INLINE void FN(separable_row)(CTX, ROW, MID_T *out)
{
    // See sweep.cl: a known step of 1 can keep a CPU from vectorising.
    const int step = WIDE || (FOLD == SUM && !(LOOPS && PIXEL_STEP == 1)) ? PIXEL_STEP : ARG(step);
    *out = FN(along_row)(ctx, &ROW_TAP(0) - run_index, (RUN + HALO) * SRC_CN, step, run_index);
}

INLINE DST_T FN(separable)(CTX, WINDOW)
{
    WORK_T taps[KH];
#if PAIRS == 2
    EACH(k, KH) taps[k] = CHANNEL_TAP(0, k, -2 * LANE(run_index));
    const uint both = FN(line)(taps, ARG(down), KH, DOWN);
    if (FINISH == SHIFT_DOWN) return (both + 0x800080) >> (16 * LANE(run_index) + 8);
    return FN(finish)(ctx, half_of(both, LANE(run_index)));
#else
    EACH(k, KH) taps[k] = TAP(0, k);
    return FN(finish)(ctx, FN(line)(taps, ARG(down), KH, DOWN));
#endif
}
