// Medians of 3x3 and 5x5 windows by sorting networks. Each row of a window is sorted once, and kept for those below.
#include "core/keys.cl"
#include "core/pairs.h"

// Lanes hold what is sorted: an integer that orders as its element does or, with PAIRS, two elements APART.
#define ELEMENTS (RUN * SRC_CN)
#define PAIRS (PAIRED && WIDE && ELEMENTS % 2 == 0)
#define APART (ELEMENTS % 4 || BYTES(SRC_T) > 1 ? 1 : 2)
#if PAIRS
#define LANES_T uint
#define LESSER pair_min
#define GREATER pair_max
#else
#define LANES_T KEY_T
// MIN and MAX promote their operands, and compilers then sort bytes as ints.
INLINE KEY_T FN(lesser)(KEY_T a, KEY_T b) { if (b < a) a = b; return a; }
INLINE KEY_T FN(greater)(KEY_T a, KEY_T b) { if (b > a) a = b; return a; }
#define LESSER FN(lesser)
#define GREATER FN(greater)
#endif

INLINE LANES_T FN(lanes)(CTX, const SRC_T *line, const int i, const int dx)
{
    // See sweep.cl: a known step of 1 can keep a CPU from vectorising.
    const int e = (PAIRS ? i / APART * APART + i : i) + dx * (WIDE ? PIXEL_STEP : ARG(step));
#if PAIRS && BYTES(SRC_T) == 1
    return byte_pair(line, (RUN + HALO) * SRC_CN, e, e + APART, false);
#elif PAIRS
    return in_halves(line[e], line[e + APART]);
#elif IS_FLOAT(SRC_T)
    // As an integer, a NaN has a place in the order. Not `key`, which would turn -0 into 0.
    return FLIPPED(PASTE(as_, KEY_T)(line[e]));
#else
    return line[e];
#endif
}

// A quarter of the exchanges between bytes go to other units of the device.
#define ORDER(i, j) FN(order)(v + i, v + j, __COUNTER__ % 4 == 0);
INLINE void FN(order)(LANES_T *low, LANES_T *high, const bool aside)
{
#if PAIRS && BYTES(SRC_T) == 1
    if (aside) return order_as_halves(low, high);
#endif
    const LANES_T least = LESSER(*low, *high);
    *high = GREATER(*low, *high), *low = least;
}

// On a CPU, planes a power of two apart would share the same few cache lines.
typedef struct { LANES_T planes[KW == 3 ? 7 : 27][(ELEMENTS >> PAIRS) + (LOOPS ? 64 : 0)] RUN_ALIGNED; } FN(State);
#define KEPT(plane) state->planes[plane][i]
#define MEDIAN 0
// Puts a value in place of the older of two, `size` planes apart. Registers move up; memory takes turns.
#define OLDER(plane, size, turn) KEPT((plane) + (WIDE ? 0 : (turn) % 2 * (size)))
#define REPLACE(plane, size, turn, value) \
    if (WIDE) KEPT(plane) = KEPT((plane) + (size)), KEPT((plane) + (size)) = value; else OLDER(plane, size, turn) = value
// A CPU also sorts what lies past a short run, up to a whole vector, where a scalar tail would be slow.
#define FOR_LANES(i) FOR_RUN(i, WIDE ? ELEMENTS >> PAIRS : MIN((n * SRC_CN + 63) & -64, ELEMENTS), ELEMENTS >> PAIRS)

#if KW == 3
INLINE LANES_T FN(ranked)(LANES_T a, LANES_T b, LANES_T c, const int rank)
{
    const LANES_T low = LESSER(a, b), high = GREATER(a, b), capped = LESSER(high, c);
    return rank == 0 ? LESSER(low, c) : rank == 1 ? GREATER(low, capped) : GREATER(high, c);
}

// With rows and then columns sorted, the median is that of the rising diagonal.
INLINE void FN(push_in_turn)(CTX, FN(State) *state, const SRC_T *line, const int n, const int turn)
{
    FOR_LANES(i) {
        LANES_T v[3], rising[3];
        EACH(k, 3) v[k] = FN(lanes)(ctx, line, i, k);
        ORDER(0, 1) ORDER(1, 2) ORDER(0, 1)
        EACH(k, 3) {
            rising[k] = FN(ranked)(KEPT(1 + k), KEPT(4 + k), v[k], 2 - k);
            REPLACE(1 + k, 3, turn, v[k]);
        }
        KEPT(MEDIAN) = FN(ranked)(rising[0], rising[1], rising[2], 1);
    }
}

// A CPU's compiler must see which planes a loop writes, to vectorise it.
INLINE void FN(median_push)(CTX, FN(State) *state, const SRC_T *line, const int n, int turn)
{
    if (!WIDE && turn & 1) FN(push_in_turn)(ctx, state, line, n, 1);
    else FN(push_in_turn)(ctx, state, line, n, 0);
}

#else
INLINE void FN(sorted_five)(CTX, const SRC_T *line, const int i, LANES_T *v)
{
    EACH(k, 5) v[k] = FN(lanes)(ctx, line, i, k);
    ORDER(0, 1) ORDER(3, 4) ORDER(2, 4) ORDER(2, 3) ORDER(0, 3) ORDER(0, 2) ORDER(1, 4) ORDER(1, 3) ORDER(1, 2)
}

// Batcher's merge of two sorted fives.
INLINE void FN(merge_fives)(LANES_T *v, LANES_T *ten)
{
    ORDER(0, 5) ORDER(4, 9) ORDER(4, 5) ORDER(2, 7) ORDER(2, 4) ORDER(7, 5) ORDER(1, 6) ORDER(3, 8) ORDER(3, 6)
    ORDER(1, 2) ORDER(3, 4) ORDER(6, 7) ORDER(8, 5)
    EACH(k, 10) ten[k] = v[k < 5 || k == 9 ? k : k == 8 ? 5 : k + 1];
}

// Of two sorted tens of a window's values, only the middle six can be its median.
INLINE void FN(middle_six)(LANES_T *v, LANES_T *six)
{
    ORDER(0, 10) ORDER(8, 18) ORDER(8, 10) ORDER(4, 14) ORDER(4, 8) ORDER(14, 10) ORDER(2, 12) ORDER(6, 16) ORDER(6, 12)
    ORDER(6, 8) ORDER(12, 14) ORDER(1, 11) ORDER(9, 19) ORDER(9, 11) ORDER(5, 15) ORDER(5, 9) ORDER(15, 11) ORDER(3, 13)
    ORDER(7, 17) ORDER(7, 13) ORDER(7, 9) ORDER(13, 15) ORDER(7, 8) ORDER(9, 12) ORDER(13, 14)
    EACH(k, 6) six[k] = v[k < 3 ? k + 7 : k + 9];
}

INLINE LANES_T FN(median_of_eleven)(const LANES_T *six, const LANES_T *five)
{
    LANES_T median = six[5];
    EACH(k, 5) median = LESSER(median, GREATER(six[k], five[4 - k]));
    return median;
}

// Two results share four rows, and the next two share two of those. Kept are the last two even rows, the merge of the
// last even row and the one before it, and in turn the middle six and the odd row.
#define EVENS 1
#define TEN 11
#define SHARED 21
INLINE void FN(median_push)(CTX, FN(State) *state, const SRC_T *line, const int n, int turn)
{
    if (turn & 1) {
        FOR_LANES(i) {
            LANES_T five[5], six[6];
            FN(sorted_five)(ctx, line, i, five);
            EACH(k, 6) six[k] = KEPT(SHARED + k);
            KEPT(MEDIAN) = FN(median_of_eleven)(six, five);
            EACH(k, 5) KEPT(SHARED + k) = five[k];
        }
        return;
    }
    FOR_LANES(i) {
        LANES_T fives[10], tens[20], six[6], top[5];
        FN(sorted_five)(ctx, line, i, fives);
        EACH(k, 5) {
            top[k] = OLDER(EVENS + k, 5, turn / 2), fives[5 + k] = KEPT(SHARED + k);
            REPLACE(EVENS + k, 5, turn / 2, fives[k]);
        }
        FN(merge_fives)(fives, tens);
        EACH(k, 10) tens[10 + k] = KEPT(TEN + k), KEPT(TEN + k) = tens[k];
        FN(middle_six)(tens, six);
        KEPT(MEDIAN) = FN(median_of_eleven)(six, top);
        EACH(k, 6) KEPT(SHARED + k) = six[k];
    }
}
#endif

INLINE void FN(median)(CTX, const FN(State) *state, const int n, DST_T *out)
{
    const LANES_T *medians = state->planes[MEDIAN];
    FOR_RUN(e, n * SRC_CN, ELEMENTS) {
#if PAIRS && APART == 2
        out[e] = permute(medians[e / 4 * 2], medians[e / 4 * 2 + 1], 0x6240) >> e % 4 * 8;
#elif PAIRS
        out[e] = half_of(medians[e / 2], e % 2);
#else
        out[e] = VALUE_OF(medians[e]);
#endif
    }
}
