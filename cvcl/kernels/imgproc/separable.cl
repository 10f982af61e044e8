// A row pass, then a column pass. ACROSS and DOWN say what each knows of its weights.
#include "imgproc/fold.cl"
#define UNWEIGHTED 0
#define ANY_WEIGHTS 1
#define EVEN 2
#define ODD 3

INLINE WORK_T FN(line)(const WORK_T *taps, const WEIGHT_T *weights, const int count, const int kind)
{
    WORK_T total = taps[0];
    if (kind == UNWEIGHTED) {
        EACH(k, count - 1) total = FN(fold)(total, taps[k + 1]);
    } else if (kind == ANY_WEIGHTS) {
        total *= weights[0];
        EACH(k, count - 1) total = FN(weigh)(total, taps[k + 1], weights[k + 1]);
    } else {
        total = kind == EVEN ? taps[count / 2] * weights[count / 2] : 0;
        EACH(k, count / 2) {
            const WORK_T mirror = taps[count - 1 - k];
            total = FN(weigh)(total, kind == EVEN ? taps[k] + mirror : taps[k] - mirror, weights[k]);
        }
    }
    return total;
}

INLINE void FN(separable_row)(CTX, ROW, MID_T *out)
{
    WORK_T taps[KW];
    EACH(k, KW) taps[k] = ROW_TAP(k);
    *out = FN(line)(taps, ARG(across), KW, ACROSS);
}

INLINE DST_T FN(separable)(CTX, WINDOW)
{
    WORK_T taps[KH];
    EACH(k, KH) taps[k] = TAP(0, k);
    return FN(finish)(ctx, FN(line)(taps, ARG(down), KH, DOWN));
}
