// The two passes of a separable window. ACROSS and DOWN say what each knows of its weights.
// With PAIRS of 1 the row pass, and with 2 both passes, take elements e and e + 2 of a run in one uint. Each of the two
// names the same total, which the compiler computes once.
#define PAIRS (FOLD == SUM || PAIRS_EXTREMES ? MIN(PAIRED_PASSES, MOST_PAIRED) : 0)
#include "imgproc/fold.cl"
#define UNWEIGHTED 0
#define ANY_WEIGHTS 1
#define EVEN 2
#define ODD 3

// PoCL only unrolls a loop whose count is a constant before inlining.
#define EACH_TAP(k, count) EACH(k, MAX(KW, KH)) if (k < (count))

INLINE WORK_T FN(line)(const WORK_T *taps, const WEIGHT_T *weights, const int count, const int kind)
{
    WORK_T total = taps[0];
    if (kind == UNWEIGHTED) {
        EACH_TAP(k, count - 1) total = FN(fold)(total, taps[k + 1]);
    } else if (kind == ANY_WEIGHTS) {
        total *= weights[0];
        EACH_TAP(k, count - 1) total = FN(weigh)(total, taps[k + 1], weights[k + 1]);
    } else {
        total = kind == EVEN ? taps[count / 2] * weights[count / 2] : 0;
        EACH_TAP(k, count / 2) {
            const WORK_T mirror = taps[count - 1 - k];
            total = FN(weigh)(total, kind == EVEN ? taps[k] + mirror : taps[k] - mirror, weights[k]);
        }
    }
    return total;
}

#define LANE(index) ((index) >> 1 & 1)

// The row pass for element `index` of a row of `length`. Its taps are `step` apart.
INLINE MID_T FN(along_row)(CTX, const SRC_T *row, const int length, const int step, const int index)
{
    WORK_T taps[KW];
#if PAIRS
    const int low = index - 2 * LANE(index);
    EACH(k, KW) taps[k] = byte_pair(row, length, low + k * step, low + k * step + 2, FOLD != SUM);
    const uint both = FN(line)(taps, ARG(across), KW, ACROSS);
    return PAIRS == 2 ? both : half_of(both, LANE(index));
#else
    EACH(k, KW) taps[k] = row[index + k * step];
    return FN(line)(taps, ARG(across), KW, ACROSS);
#endif
}
