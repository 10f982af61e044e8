// Where the sums of a batch of matrix products go.
#include "core/quotient.h"
#include "core/epilogue.cl"

// Stores STORE_N neighbours of a row, or on a CPU as many as are left.
// Each `width` columns are one image of the result, `image_step` after the last.
INLINE void FN(emit)(CTX, int batch, int m, int n, WORK_T *sums)
{
    if (m >= ARG(m) || n >= ARG(n)) return;
    EACH(i, STORE_N) {
#if SCALED
        sums[i] *= ARG(alpha);
#endif
#ifdef ADDEND
        WORK_T addend;
        const int column = MIN(n + i, ARG(n) - 1);
        ADDEND(C_TRANSPOSED ? m : column, C_TRANSPOSED ? column : m, &addend);
        sums[i] = FMA(WORK_T, ARG(beta), addend, sums[i]);
#endif
    }
    const int image = FOLDED ? QUOTIENT(n, ARG(by_width)) : 0;
    const long at = ((long)batch * ARG(m) + m) * ARG(width) + (n - image * ARG(width)) + image * ARG(image_step);
    FN(finish)(ctx, sums, (uint)batch % ARG(a_batches) * ARG(m) + m, at, LOOPS && !FOLDED ? ARG(n) - n : STORE_N);
}

#ifdef BM
// A work-group's BM by BN results, and its terms. `layer` counts the batches of all parts of the terms.
typedef struct { int m0, n0, layer, batch, first_k, end_k; } FN(Share);

INLINE FN(Share) FN(share)(CTX)
{
    const int tile = get_group_id(0), strip = QUOTIENT(tile, ARG(by_down)), layer = QUOTIENT(strip, ARG(by_across));
    const int m0 = (tile - strip * ARG(down)) * BM, n0 = (strip - layer * ARG(across)) * BN;
    const int part = QUOTIENT(layer, ARG(by_batches)), first_k = part * ARG(part_k);
    const FN(Share) share = {m0, n0, layer, layer - part * ARG(batches), first_k, min(first_k + ARG(part_k), ARG(k))};
    return share;
}
#endif
