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
    // Four results at a time, joined here so that a store finds its word ready.
    uint pairs[2];
    EACH(j, 2) {
        EACH(k, KH) taps[k] = CHANNEL_TAP(0, k, j - run_index % 4);
        pairs[j] = FN(line)(taps, ARG(down), KH, DOWN);
    }
#if FINISH == SHIFT_DOWN
    const uint word = permute(pairs[0] + 0x800080, pairs[1] + 0x800080, 0x7351);
#elif FINISH == KEEP && BYTES(DST_T) == 1
    const uint word = permute(pairs[0], pairs[1], 0x6240);
#elif FINISH == DIVIDE
    int tops[4];
    EACH(j, 4) tops[j] = half_of(pairs[j % 2], j / 2) * ARG(inverse) + ARG(rounding);
    const uint word = packed_bytes(tops, 3);
#else
    const uint word = 0;
    return FN(finish)(ctx, half_of(pairs[run_index % 2], LANE(run_index)));
#endif
    return word >> run_index % 4 * 8;
#else
    EACH(k, KH) taps[k] = TAP(0, k);
    return FN(finish)(ctx, FN(line)(taps, ARG(down), KH, DOWN));
#endif
}
