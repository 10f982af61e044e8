// A rank is a score above a pixel's index along the axis. A line's lowest rank, or with LAST its highest, is the one
// that is sought. A value of 64 bits leaves no room, and is scored by whether it equals its line's extreme, in SRC1.
#include "core/keys.cl"

INLINE void FN(ranks_run)(CTX, int x, int y, const int n, long *out)
{
    SRC_T spare[RUN] RUN_ALIGNED;
    const SRC_T *run = SRC_PEEK(x, y, n, spare);
    const int line = DOWN ? y / ARG(span) : y;
#ifdef SRC1_T
    SRC_T best[RUN] RUN_ALIGNED;
    if (DOWN) SRC1_RUN(x, line, n, best);
    else SRC1(0, line, best);
#endif
    FOR_RUN(i, n, RUN) {
#ifdef SRC1_T
        const int merit = run[i] == best[DOWN ? i : 0];
#else
        const int key = as_int((uint)FN(key)(run[i]) ^ (IS_SIGNED(SRC_T) ? 0 : 0x80000000u));
        const int merit = run[i] != run[i] ? INT_MIN : GREATEST ? key : ~key;
#endif
        out[i] = (long)(LAST ? merit : ~merit) * (1L << 32) | (uint)(DOWN ? y - line * ARG(span) : x + i);
    }
}

INLINE void FN(ranks)(CTX, int x, int y, long *out) { FN(ranks_run)(ctx, x, y, 1, out); }
