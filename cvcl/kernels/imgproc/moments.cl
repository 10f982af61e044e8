// The total is m00, m10, m20, m30, m01, m11, m21, m02, m12, m03: by the power of y, then of x.
#include "core/precise.h"
#define ADD(a, b) P_ADD(DST_T, a, b)
#define MUL(a, b) P_MUL(DST_T, a, b)

INLINE void FN(moments_start)(DST_T *total) { EACH(k, 10) total[k] = 0; }
INLINE void FN(moments_merge)(DST_T *total, const DST_T *other) { EACH(k, 10) total[k] = ADD(total[k], other[k]); }

#if LOOPS && IS_FLOAT(PIECE_T)
// Each piece ends in sums across a vector, so the longer the better.
#define PIECE RUN
#define POWER_T PIECE_T
#else
// A piece of a run is short enough for its own moments of bytes to fit an int.
#define PIECE MIN(RUN, 64)
#define POWER_T int
#endif

INLINE void FN(moments_add)(CTX, DST_T *total, const SRC_T *run, const int n, long index)
{
    const int y = index >> 32 ? index / SRC_COLS : (uint)index / SRC_COLS, x = index - (long)y * SRC_COLS;
    DST_T row[4] = {0, 0, 0, 0};
    for (int first = 0; first < (WIDE ? RUN : n); first += PIECE) {
        PIECE_T own[4] = {0, 0, 0, 0};
        FOR_RUN(i, MIN(PIECE, n - first), PIECE) {
            const PIECE_T value = P_OF(PIECE_T, SRC_T, run[first + i]);
            const POWER_T at = i, powers[4] = {1, at, at * at, at * at * at};
            EACH(k, 4) own[k] = P_ADD(PIECE_T, own[k], P_MUL(PIECE_T, value, P_OF(PIECE_T, float, powers[k])));
        }
        // Pascal's triangle moves the origin from the piece's start to the row's.
        DST_T moved[4];
        const DST_T start = P_OF(DST_T, int, x + first);
        EACH(k, 4) moved[k] = BYTES(PIECE_T) == 4 ? P_OF(DST_T, int, own[k]) : own[k];
        EACH(round, 3) EACH(k, 3) if (k < 3 - round) moved[3 - k] = ADD(moved[3 - k], MUL(start, moved[2 - k]));
        EACH(k, 4) row[k] = ADD(row[k], moved[k]);
    }
    const DST_T height = P_OF(DST_T, int, y);
    EACH(q, 4) EACH(p, 4) if (p + q < 4) {
        total[q * (9 - q) / 2 + p] = ADD(total[q * (9 - q) / 2 + p], row[p]);
        row[p] = MUL(row[p], height);
    }
}
