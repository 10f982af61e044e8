// Sums a run into LANES sums if PLAIN, and as many sums of squares if SQUARES, and returns how many pixels counted.
// SUM_T and SQUARE_T need only hold a run's. With PIVOTED, each lane's values are measured from its pivot.
#include "core/lanes.cl"
#include "core/precise.h"
#include "engine/cache.h"
#include "core/pairs.h"

// Each `quick_sums` takes as many of a run's first pixels as suits it, and returns their number.
#if SHUFFLES && !MASKED && IS_SIGNED(SUM_T)
// Whole vectors add up whatever the channels in them, which takes no shuffles. Bytes do so in shorts.
#define VECTORS (LANES & (LANES - 1) ? LANES : 2)
#if BYTES(SRC_T) == 1 && !IS_FLOAT(SUM_T) && RUN * SRC_CN <= 128 * 32 * VECTORS
#define PART_T short
#define WIDTH 32
#define SIXTEEN HALVED
#else
#define PART_T SUM_T
#define WIDTH 16
#define SIXTEEN(v) v
#endif
#define VECTOR(T) T __attribute__((ext_vector_type(WIDTH)))
// Neighbouring shorts' products add up in one instruction.
#define IN_PAIRS (SQUARES && LANES == 1 && WIDTH == 32 && BYTES(SQUARE_T) == 4)
#define HALVED(v) ((v).lo + (v).hi)
#define LANE_TOTAL(total, T, vectors, c) \
    do { \
        typedef VECTOR(T) Totals; \
        Totals own = 0, lanes; \
        EACH(k, VECTORS) { \
            EACH(j, WIDTH) lanes[j] = (k * WIDTH + j) % LANES; \
            own += lanes == (T)(c) ? __builtin_convertvector(vectors[k], Totals) : (Totals)0; \
        } \
        const PASTE(T, 8) eight = HALVED(SIXTEEN(own)); \
        const PASTE(T, 2) two = HALVED(HALVED(eight)); \
        total = HALVED(two); \
    } while (0)

INLINE int FN(quick_sums)(const SRC_T *run, const int n, const SUM_T *pivots, SUM_T *sum, SQUARE_T *squares)
{
#pragma OPENCL FP_CONTRACT ON
    typedef VECTOR(SRC_T) Values;
    typedef VECTOR(PART_T) Parts;
    typedef VECTOR(SQUARE_T) Squares;
    ANYWHERE(ValuesAt, Values all);
    Parts parts[VECTORS], from[VECTORS];
    Squares squared[VECTORS];
    EACH(k, VECTORS) parts[k] = 0, squared[k] = 0;
    // An operation with a hidden zero keeps LLVM from adding the products in another order, which unpairs them.
    volatile const int hidden = 0;
    const int zero = IN_PAIRS ? hidden : 0;
    EACH(e, WIDTH * VECTORS) from[e / WIDTH][e % WIDTH] = PIVOTED ? pivots[e % LANES] : 0;
    // With one lane, the channels of a pixel may fall on both sides of the last step.
    const int steps = n * SRC_CN / (WIDTH * VECTORS) / (SRC_CN / LANES) * (SRC_CN / LANES);
    for (long step = 0; step < steps; step++) EACH(k, VECTORS) {
        if (sizeof(Values) >= 64 || k % 2 == 0) PREFETCH(run + n * SRC_CN + (step * VECTORS + k) * WIDTH);
        const Parts values = __builtin_convertvector(((const ValuesAt *)run)[step * VECTORS + k].all, Parts) - from[k];
        const Squares wide = __builtin_convertvector(values, Squares);
        if (PLAIN) parts[k] += values;
#if IN_PAIRS
        squared[k].lo += ((wide * wide).even + (wide * wide).odd) | zero;
#else
        if (SQUARES) squared[k] += wide * wide;
#endif
    }
    EACH(c, LANES) {
        if (PLAIN) LANE_TOTAL(sum[c], SUM_T, parts, c);
        if (SQUARES) LANE_TOTAL(squares[c], SQUARE_T, squared, c);
    }
    return steps * (WIDTH * VECTORS) / SRC_CN;
}

#elif PTX >= 61 && WIDE && !MASKED && BYTES(SRC_T) == 1 && !IS_SIGNED(SRC_T) && BYTES(SQUARE_T) == 4 && RUN % 4 == 0
INLINE int FN(quick_sums)(const uchar *run, const int n, const int *pivots, int *sum, int *squares)
{
    if (n < RUN) return 0;
    EACH(w, RUN * SRC_CN / 4) EACH(c, LANES) {
        uint word = word_of(run, RUN * SRC_CN, w), ones = 0;
        EACH(k, 4) ones |= ((4 * w + k) % LANES == c) << 8 * k;
        if (PLAIN && ones) sum[c] = dot_four(word, ones, sum[c]);
        if (SQUARES && ones) squares[c] = dot_four(word, word & ones * 255, squares[c]);
    }
    return n;
}

#else
INLINE int FN(quick_sums)(const SRC_T *run, const int n, const SUM_T *pivots, SUM_T *sum, SQUARE_T *squares)
{
    return 0;
}
#endif

INLINE int FN(run_sums)(RUNS, const int n, const SUM_T *pivots, SUM_T *sum, SQUARE_T *squares)
{
    EACH(c, LANES) sum[c] = 0, squares[c] = 0;
    const int done = FN(quick_sums)(run, n, pivots, sum, squares);
    int count = done;
    if (LOOPS) run += (long)done * SRC_CN;
    FOR_RUN(i, n - done, RUN) {
        count += SELECTED(i);
        EACH(c, SRC_CN) {
            const SRC_T read = run[i * SRC_CN + c], value = PIVOTED || SELECTED(i) ? read : 0;
            SUM_T term = P_OF(SUM_T, SRC_T, value);
            if (PIVOTED) term = SELECTED(i) ? P_SUB(SUM_T, term, pivots[c]) : 0;
            if (PLAIN) sum[LANE(c)] = P_ADD(SUM_T, sum[LANE(c)], term);
            if (SQUARES) squares[LANE(c)] = P_ADD(SQUARE_T, squares[LANE(c)], P_MUL(SQUARE_T, (SQUARE_T)term, term));
        }
    }
    return count;
}
