// Folds the taps of a small window whose bits are set in TAPS.
#include "imgproc/fold.cl"

INLINE DST_T FN(dense)(CTX, WINDOW)
{
    WORK_T total = NEUTRAL;
    EACH(k, KW * KH) if (TAPS >> k & 1) {
#if WEIGHTED
        total = FN(weigh)(total, TAP(k % KW, k / KW), ARG(weights)[k]);
#else
        total = FN(fold)(total, TAP(k % KW, k / KW));
#endif
    }
    return FN(finish)(ctx, total);
}
