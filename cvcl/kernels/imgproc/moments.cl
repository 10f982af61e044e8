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

// Sets the moments of as many of a piece's first pixels as fill whole vectors, and returns their number.
INLINE int FN(by_vectors)(const SRC_T *piece, const int n, PIECE_T *own)
{
#if SHUFFLES && IS_FLOAT(PIECE_T)
#pragma OPENCL FP_CONTRACT ON
    ANYWHERE(EightAt, PASTE(SRC_T, 8) all);
    typedef PASTE(PIECE_T, 8) Reals;
    Reals sums[4] = {0, 0, 0, 0}, at;
    EACH(j, 8) at[j] = j;
    for (long i = 0; i + 8 <= n; i += 8, at += 8) {
        Reals term = __builtin_convertvector(((const EightAt *)(piece + i))->all, Reals);
        EACH(k, 3) sums[k] += term, term = k < 2 ? term * at : term;
        sums[3] += term * at;
    }
    EACH(k, 4) EACH(j, 8) own[k] += sums[k][j];
    return n & ~7;
#else
    return 0;
#endif
}

INLINE void FN(add_in_row)(DST_T *total, const SRC_T *run, const int n, int x, int y)
{
    DST_T row[4] = {0, 0, 0, 0};
    for (int first = 0; first < (WIDE ? RUN : n); first += PIECE) {
        PIECE_T own[4] = {0, 0, 0, 0};
        const int done = FN(by_vectors)(run + first, MIN(PIECE, n - first), own);
        FOR_RUN(i, MIN(PIECE, n - first) - done, PIECE) {
            const PIECE_T value = P_OF(PIECE_T, SRC_T, run[first + done + i]);
            const POWER_T at = done + i, powers[4] = {1, at, at * at, at * at * at};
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

// A run in registers lies in one row. Any other may go on in the next.
INLINE void FN(moments_add)(CTX, DST_T *total, const SRC_T *run, const int n, long index)
{
    const int cols = ARG(cols);
    int y = index >> 32 ? index / cols : (uint)index / cols, x = index - (long)y * cols;
#if WIDE
    FN(add_in_row)(total, run, n, x, y);
#else
    for (int done = 0; done < n; done += cols - x, x = 0, y++)
        FN(add_in_row)(total, run + done, MIN(n - done, cols - x), x, y);
#endif
}
