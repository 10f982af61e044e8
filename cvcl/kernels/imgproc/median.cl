// Medians of 3x3 and 5x5 windows by sorting networks. Neighbouring windows share their sorted lines.
#include "imgproc/pairs.h"

// With PAIRS, a run's two halves are sorted side by side.
#if PAIRS_EXTREMES && WIDE && RUN % 4 == 0 && BYTES(SRC_T) <= 2 && !IS_SIGNED(SRC_T)
#define PAIRS 1
#define LANES_T uint
#define LESSER pair_min
#define GREATER pair_max
#else
#define PAIRS 0
#define LANES_T SRC_T
// MIN and MAX promote their operands, and compilers then sort bytes as ints.
INLINE SRC_T FN(lesser)(SRC_T a, SRC_T b) { if (b < a) a = b; return a; }
INLINE SRC_T FN(greater)(SRC_T a, SRC_T b) { if (b > a) a = b; return a; }
#define LESSER FN(lesser)
#define GREATER FN(greater)
#endif
// A CPU takes a run in pieces whose sorted lines stay in its nearest cache.
#define PIECE (WIDE ? RUN : MIN(RUN, MAX(1024 / BYTES(SRC_T) / SRC_CN, 1)))
#define PART (PIECE >> PAIRS)
// Half of the exchanges between bytes go to other units of the device.
#define ORDER(i, j) FN(order)(v + i, v + j, __COUNTER__ % 2);
INLINE void FN(order)(LANES_T *low, LANES_T *high, const bool aside)
{
#if PAIRS && BYTES(SRC_T) == 1
    if (aside) return order_as_halves(low, high);
#endif
    const LANES_T least = LESSER(*low, *high);
    *high = GREATER(*low, *high), *low = least;
}

#define LONGEST (PIECE + SIDE - 1)
#define AT_ONCE SIDE
#include "imgproc/extended.cl"
#define PITCH ((LONGEST * SRC_CN + 63) / 64 * 64)

// FOR_RUN for loops that may repeat an item. The last vector overlaps the others, where a scalar tail would be slow.
#if WIDE
#define FOR_ALL FOR_RUN
#else
#define FOR_ALL(e, count, most) \
    for (int start = 0, size = (count) & -64, step = 0; step < 1 + ((count) % 64 > 0); \
         step++, size = MIN(count, 64), start = (count) - size) \
        FOR_RUN(at, size, most) for (int e = start + at, once = 1; once; once = 0)
#endif

// The lanes for element e of a row, and the results in them.
INLINE LANES_T FN(lanes)(const SRC_T *row, const int e)
{
#if PAIRS && BYTES(SRC_T) == 1
    return byte_pair(row, LONGEST * SRC_CN, e, e + PART * SRC_CN, false);
#elif PAIRS
    return in_halves(row[e], row[e + PART * SRC_CN]);
#else
    return row[e];
#endif
}

INLINE void FN(put)(DST_T *out, const int n, const int e, LANES_T medians)
{
    if (!WIDE || e < n * SRC_CN) out[e] = medians;
#if PAIRS
    if (e < (n - PART) * SRC_CN) out[e + PART * SRC_CN] = half_of(medians, 1);
#endif
}

#if SIDE == 3
INLINE LANES_T FN(ranked)(LANES_T a, LANES_T b, LANES_T c, const int rank)
{
    const LANES_T low = LESSER(a, b), high = GREATER(a, b), capped = LESSER(high, c);
    return rank == 0 ? LESSER(low, c) : rank == 1 ? GREATER(low, capped) : GREATER(high, c);
}

// With columns and then rows sorted, the median is that of the rising diagonal.
INLINE void FN(medians)(const SRC_T *const *rows, const int n, DST_T *out)
{
    LANES_T sorted[3][PITCH] RUN_ALIGNED;
    const int count = WIDE ? PART : n;
    FOR_ALL(e, (count + 2) * SRC_CN, (PART + 2) * SRC_CN) {
        EACH(k, 3) sorted[k][e] = FN(ranked)(FN(lanes)(rows[0], e), FN(lanes)(rows[1], e), FN(lanes)(rows[2], e), k);
    }
    FOR_ALL(e, count * SRC_CN, PART * SRC_CN) {
        LANES_T rising[3];
        EACH(k, 3) rising[k] = FN(ranked)(sorted[k][e], sorted[k][e + SRC_CN], sorted[k][e + 2 * SRC_CN], 2 - k);
        FN(put)(out, n, e, FN(ranked)(rising[0], rising[1], rising[2], 1));
    }
}

#else
INLINE void FN(sort_five)(LANES_T *v)
{
    ORDER(0, 1) ORDER(3, 4) ORDER(2, 4) ORDER(2, 3) ORDER(0, 3) ORDER(0, 2) ORDER(1, 4) ORDER(1, 3) ORDER(1, 2)
}

// Batcher's merge of two sorted fives.
INLINE void FN(merge_fives)(const LANES_T *a, const LANES_T *b, LANES_T *ten)
{
    LANES_T v[10];
    EACH(k, 5) v[k] = a[k], v[k + 5] = b[k];
    ORDER(0, 5) ORDER(4, 9) ORDER(4, 5) ORDER(2, 7) ORDER(2, 4) ORDER(7, 5) ORDER(1, 6) ORDER(3, 8) ORDER(3, 6)
    ORDER(1, 2) ORDER(3, 4) ORDER(6, 7) ORDER(8, 5)
    EACH(k, 10) ten[k] = v[k < 5 || k == 9 ? k : k == 8 ? 5 : k + 1];
}

// Of twenty of a window's values, only the middle six can be its median.
INLINE void FN(middle_six)(const LANES_T *a, const LANES_T *b, LANES_T *six)
{
    LANES_T v[20];
    EACH(k, 10) v[k] = a[k], v[k + 10] = b[k];
    ORDER(0, 10) ORDER(8, 18) ORDER(8, 10) ORDER(4, 14) ORDER(4, 8) ORDER(14, 10) ORDER(2, 12) ORDER(6, 16) ORDER(6, 12)
    ORDER(6, 8) ORDER(12, 14) ORDER(1, 11) ORDER(9, 19) ORDER(9, 11) ORDER(5, 15) ORDER(5, 9) ORDER(15, 11) ORDER(3, 13)
    ORDER(7, 17) ORDER(7, 13) ORDER(7, 9) ORDER(13, 15) ORDER(7, 8) ORDER(9, 12) ORDER(13, 14)
    EACH(k, 6) six[k] = v[k < 3 ? k + 7 : k + 9];
}

INLINE LANES_T FN(median_of_eleven)(const LANES_T *six, const LANES_T *five)
{
    LANES_T median = six[5];
    EACH(k, 5) {
        const LANES_T higher = GREATER(six[k], five[4 - k]);
        median = LESSER(median, higher);
    }
    return median;
}

INLINE void FN(medians)(const SRC_T *const *rows, const int n, DST_T *out)
{
#if WIDE
    // Two results at a time share four columns, and the next two share two of those.
    EACH(c, SRC_CN) {
        LANES_T columns[PART + 4][5], tens[PART / 2 + 2][10], six[6];
        EACH(i, PART + 4) {
            EACH(k, 5) columns[i][k] = FN(lanes)(rows[k], i * SRC_CN + c);
            FN(sort_five)(columns[i]);
            if (i >= 2 && i % 2 == 0) FN(merge_fives)(columns[i - 1], columns[i], tens[i / 2 - 1]);
            if (i < 4) continue;
            if (i % 2 == 0) FN(middle_six)(tens[i / 2 - 2], tens[i / 2 - 1], six);
            FN(put)(out, n, (i - 4) * SRC_CN + c, FN(median_of_eleven)(six, columns[i % 2 ? i : i - 4]));
        }
    }
#else
    SRC_T columns[5][PITCH] RUN_ALIGNED, tens[10][PITCH] RUN_ALIGNED;
    FOR_ALL(e, (n + 4) * SRC_CN, PITCH) {
        SRC_T five[5];
        EACH(k, 5) five[k] = rows[k][e];
        FN(sort_five)(five);
        EACH(k, 5) columns[k][e] = five[k];
    }
    FOR_ALL(e, (n + 2) * SRC_CN, PITCH) {
        SRC_T a[5], b[5], ten[10];
        EACH(k, 5) a[k] = columns[k][e], b[k] = columns[k][e + SRC_CN];
        FN(merge_fives)(a, b, ten);
        EACH(k, 10) tens[k][e] = ten[k];
    }
    FOR_ALL(e, n * SRC_CN, PITCH) {
        SRC_T a[10], b[10], six[6], five[5];
        EACH(k, 10) a[k] = tens[k][e], b[k] = tens[k][e + 2 * SRC_CN];
        EACH(k, 5) five[k] = columns[k][e + 4 * SRC_CN];
        FN(middle_six)(a, b, six);
        out[e] = FN(median_of_eleven)(six, five);
    }
#endif
}
#endif

INLINE void FN(median_run)(CTX, int x, int y, const int n, DST_T *out)
{
    for (int done = 0; done < n; done += PIECE) {
        const int count = MIN(PIECE, n - done);
        SRC_T spare[SIDE][PITCH] RUN_ALIGNED;
        const SRC_T *rows[SIDE];
#if WIDE
        FN(extended_run)(ctx, x, y, count + SIDE - 1, (SRC_T *)spare);
        EACH(k, SIDE) rows[k] = (SRC_T *)spare + k * LONGEST * SRC_CN;
#else
        EACH(k, SIDE) rows[k] = FN(extended_peek)(ctx, x + done, y + k, count + SIDE - 1, spare[k]);
#endif
        FN(medians)(rows, count, out + done * DST_CN);
    }
}

INLINE void FN(median)(CTX, int x, int y, DST_T *out)
{
    FN(median_run)(ctx, x, y, 1, out);
}
