// Medians of 3x3 and 5x5 windows by sorting networks. Neighbouring windows share their sorted lines.
#define ORDER(i, j) { const SRC_T least = MIN(v[i], v[j]); v[j] = MAX(v[i], v[j]); v[i] = least; }

#ifdef USE_median3
INLINE void FN(median3_row)(CTX, ROW, MID_T *v)
{
    EACH(k, 3) v[k] = ROW_TAP(k);
    ORDER(0, 1) ORDER(1, 2) ORDER(0, 1)
}

INLINE SRC_T FN(ranked)(SRC_T a, SRC_T b, SRC_T c, const int rank)
{
    SRC_T v[3] = {a, b, c};
    if (rank == 2) {
        ORDER(0, 1) ORDER(1, 2)
    } else {
        ORDER(1, 2) ORDER(0, 1) ORDER(1, 2)
    }
    return v[rank];
}

// With rows and columns sorted, the median is that of the rising diagonal.
INLINE DST_T FN(median3)(CTX, WINDOW)
{
    SRC_T diagonal[3];
    EACH(k, 3) diagonal[k] = FN(ranked)(TAP(k, 0), TAP(k, 1), TAP(k, 2), 2 - k);
    return FN(ranked)(diagonal[0], diagonal[1], diagonal[2], 1);
}
#endif

#ifdef USE_median5
#include "imgproc/extended.cl"
#define PITCH ((RUN + 4) * SRC_CN)

INLINE void FN(sort_five)(SRC_T *v)
{
    ORDER(0, 1) ORDER(3, 4) ORDER(2, 4) ORDER(2, 3) ORDER(0, 3) ORDER(0, 2) ORDER(1, 4) ORDER(1, 3) ORDER(1, 2)
}

// Batcher's merge of two sorted fives.
INLINE void FN(merge_fives)(const SRC_T *a, const SRC_T *b, SRC_T *ten)
{
    SRC_T v[10];
    EACH(k, 5) v[k] = a[k], v[k + 5] = b[k];
    ORDER(0, 5) ORDER(4, 9) ORDER(4, 5) ORDER(2, 7) ORDER(2, 4) ORDER(7, 5) ORDER(1, 6) ORDER(3, 8) ORDER(3, 6)
    ORDER(1, 2) ORDER(3, 4) ORDER(6, 7) ORDER(8, 5)
    EACH(k, 10) ten[k] = v[k < 5 || k == 9 ? k : k == 8 ? 5 : k + 1];
}

// Of twenty of a window's values, only the middle six can be its median.
INLINE void FN(middle_six)(const SRC_T *a, const SRC_T *b, SRC_T *six)
{
    SRC_T v[20];
    EACH(k, 10) v[k] = a[k], v[k + 10] = b[k];
    ORDER(0, 10) ORDER(8, 18) ORDER(8, 10) ORDER(4, 14) ORDER(4, 8) ORDER(14, 10) ORDER(2, 12) ORDER(6, 16) ORDER(6, 12)
    ORDER(6, 8) ORDER(12, 14) ORDER(1, 11) ORDER(9, 19) ORDER(9, 11) ORDER(5, 15) ORDER(5, 9) ORDER(15, 11) ORDER(3, 13)
    ORDER(7, 17) ORDER(7, 13) ORDER(7, 9) ORDER(13, 15) ORDER(7, 8) ORDER(9, 12) ORDER(13, 14)
    EACH(k, 6) six[k] = v[k < 3 ? k + 7 : k + 9];
}

INLINE SRC_T FN(median_of_eleven)(const SRC_T *six, const SRC_T *five)
{
    SRC_T median = six[5];
    EACH(k, 5) {
        const SRC_T higher = MAX(six[k], five[4 - k]);
        median = MIN(median, higher);
    }
    return median;
}

INLINE void FN(median5_run)(CTX, int x, int y, const int n, DST_T *out)
{
    SRC_T rows[5][PITCH] RUN_ALIGNED;
    EACH(k, 5) FN(extended_run)(ctx, x, y + k, n + 4, RUN + 4, rows[k]);
#if WIDE
    // Two results at a time share four columns, and the next two share two of those.
    EACH(c, SRC_CN) {
        SRC_T columns[RUN + 5][5], tens[RUN / 2 + 2][10], six[6];
        EACH(i, RUN + 4) {
            EACH(k, 5) columns[i][k] = rows[k][i * SRC_CN + c];
            FN(sort_five)(columns[i]);
            if (i >= 2 && i % 2 == 0) FN(merge_fives)(columns[i - 1], columns[i], tens[i / 2 - 1]);
            if (i >= 4 && i % 2 == 0) FN(middle_six)(tens[i / 2 - 2], tens[i / 2 - 1], six);
            if (i >= 4 && i - 4 < n) out[(i - 4) * SRC_CN + c] = FN(median_of_eleven)(six, columns[i % 2 ? i : i - 4]);
        }
    }
#else
    SRC_T tens[10][PITCH] RUN_ALIGNED;
    FOR_RUN(e, (n + 4) * SRC_CN, PITCH) {
        SRC_T five[5];
        EACH(k, 5) five[k] = rows[k][e];
        FN(sort_five)(five);
        EACH(k, 5) rows[k][e] = five[k];
    }
    FOR_RUN(e, (n + 2) * SRC_CN, PITCH) {
        SRC_T a[5], b[5], ten[10];
        EACH(k, 5) a[k] = rows[k][e], b[k] = rows[k][e + SRC_CN];
        FN(merge_fives)(a, b, ten);
        EACH(k, 10) tens[k][e] = ten[k];
    }
    FOR_RUN(e, n * SRC_CN, PITCH) {
        SRC_T a[10], b[10], six[6], five[5];
        EACH(k, 10) a[k] = tens[k][e], b[k] = tens[k][e + 2 * SRC_CN];
        EACH(k, 5) five[k] = rows[k][e + 4 * SRC_CN];
        FN(middle_six)(a, b, six);
        out[e] = FN(median_of_eleven)(six, five);
    }
#endif
}

INLINE void FN(median5)(CTX, int x, int y, DST_T *out)
{
    FN(median5_run)(ctx, x, y, 1, out);
}
#endif
