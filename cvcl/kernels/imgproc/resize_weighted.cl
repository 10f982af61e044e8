// A separable filter of TAPS weights from tables: down the columns first, then along the row.
#include "engine/peers.h"
#include "imgproc/neighbours.cl"

INLINE DST_T FN(rounded)(WORK_T sum)
{
#if BITS
    return SAT(DST_T, WORK_T, (sum + ((WORK_T)1 << (BITS - 1))) >> BITS);
#else
    return SAT(DST_T, WORK_T, TIES_UP ? FLOOR(WORK_T, sum + 0.5f) : sum);
#endif
}

#if IS_FLOAT(WORK_T)
#define MULTIPLY_ADD(a, b, c) FMA(WORK_T, a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif
#define ROW(k) CLAMP(TABLE(rows)[y] + (k), 0, SRC_ROWS - 1)

// A position's weights, in as few loads as their size allows.
INLINE void FN(weights)(__global const WEIGHTS_T *table, uint position, WORK_T *weights)
{
#if TAPS * BYTES(WEIGHTS_T) == 4
#define CHUNK_T uint
#elif TAPS * BYTES(WEIGHTS_T) == 8
#define CHUNK_T uint2
#else
#define CHUNK_T uint4
#endif
#define CHUNKS (int)(TAPS * sizeof(WEIGHTS_T) / sizeof(CHUNK_T))
    union { CHUNK_T chunk[CHUNKS]; WEIGHTS_T weight[TAPS]; } loaded;
    EACH(k, CHUNKS) loaded.chunk[k] = ((__global const CHUNK_T *)table)[position * CHUNKS + k];
    EACH(k, TAPS) weights[k] = loaded.weight[k];
}

// The order in which every path adds along a row: that of a vector of four, folded.
#if TAPS == 2
#define ALONG(term) (term(0) + term(1))
#elif TAPS == 4
#define ALONG(term) ((term(0) + term(1)) + (term(2) + term(3)))
#else
#define ALONG(term) (((term(0) + term(4)) + (term(1) + term(5))) + ((term(2) + term(6)) + (term(3) + term(7))))
#endif
#define TERM(j) (from[(j) * SRC_CN + c] * across[j])

// The order of integer sums does not matter, and a GPU weighs a row's bytes without taking them apart.
#define ROWS_FIRST (WIDE && BYTES(SRC_T) == 1 && BYTES(WORK_T) == 4)
#define SUMS ((ROWS_FIRST ? 1 : TAPS) * SRC_CN)

INLINE void FN(add_row)(const FN(Taps) *taps, const WORK_T *across, WORK_T down, WORK_T *sums)
{
#if ROWS_FIRST
    EACH(c, SUMS) sums[c] += FN(weigh)(taps, c, across) * down;
#elif IS_FLOAT(WORK_T)
    EACH(e, SUMS) sums[e] = MULTIPLY_ADD(REAL_TAP(*taps, e), down, sums[e]);
#else
    EACH(e, SUMS) sums[e] += TAP(*taps, e) * down;
#endif
}

// Bytes are quicker to weigh by rows.
#if PEERS && WIDE && RUN == 1 && TAPS > 2 && BYTES(WORK_T) == 4 && !ROWS_FIRST
#define SHARES_COLUMNS
// The most columns under a warp for which that pays.
#define WIDEST (16 * TAPS)

// Where a warp's pixels lie side by side, each work-item sums one column in 32 for them all.
INLINE bool FN(from_shared_columns)(CTX, int left, int y, const WORK_T *across, const WORK_T *down, DST_T *out)
{
    if (ARG(across)[0] * 31 > WIDEST - TAPS || present_lanes() != ALL_PEERS) return false;
    const int first = from_lane(ALL_PEERS, 0, left), last = (int)from_lane(ALL_PEERS, 31, left) + TAPS - 1;
    const bool is_near = (y == from_lane(ALL_PEERS, 0, y)) & (left >= first) & (left + TAPS - 1 <= last);
    if (lanes_with(ALL_PEERS, is_near) != ALL_PEERS || last - first >= WIDEST) return false;
    WORK_T from[TAPS * SRC_CN] = {0};
    PRAGMA(unroll 1) for (int start = first; start <= last; start += 32) {
        const int own = MIN(start + (int)own_lane(), last);
        WORK_T column[SRC_CN] = {0};
        EACH(k, TAPS) {
            SRC_T pixel[SRC_CN];
            SRC(CLAMP(own, 0, SRC_COLS - 1), ROW(k), pixel);
            EACH(c, SRC_CN) column[c] = MULTIPLY_ADD((WORK_T)pixel[c], down[k], column[c]);
        }
        EACH(j, TAPS) EACH(c, SRC_CN) {
            const WORK_T sum = PASTE(as_, WORK_T)(from_lane(ALL_PEERS, left + j - start, as_uint(column[c])));
            if (left + j >= start) from[j * SRC_CN + c] = sum;
        }
    }
    EACH(c, SRC_CN) out[c] = FN(rounded)(ALONG(TERM));
    return true;
}
#endif

INLINE void FN(weighted)(CTX, int x, int y, DST_T *out)
{
    const int left = TABLE(cols)[x], top = TABLE(rows)[y];
    WORK_T across[TAPS], down[TAPS], sums[SUMS];
    // Only a CPU's weights lie tap by tap.
    if (LOOPS) { EACH(j, TAPS) across[j] = ACROSS(j, x); }
    else FN(weights)(TABLE(weights), x, across);
    FN(weights)(TABLE(downs), y, down);
#ifdef SHARES_COLUMNS
    if (FN(from_shared_columns)(ctx, left, y, across, down, out)) return;
#endif
    EACH(e, SUMS) sums[e] = 0;
    FN(Taps) taps = {0};
    // One test for all rows lets their loads overlap.
    if (FN(holds)(ctx, left, top)) {
        EACH(k, TAPS) {
            FN(read_below)(ctx, SITE(left, top), k, &taps);
            FN(add_row)(&taps, across, down[k], sums);
        }
    } else {
        PRAGMA(unroll 1) for (int k = 0; k < TAPS; k++) {
            FN(read_clamped)(ctx, left, ROW(k), &taps);
            FN(add_row)(&taps, across, TABLE(downs)[y * TAPS + k], sums);
        }
    }
#if ROWS_FIRST
    EACH(c, SRC_CN) out[c] = FN(rounded)(sums[c]);
#else
    const WORK_T *from = sums;
    EACH(c, SRC_CN) out[c] = FN(rounded)(ALONG(TERM));
#endif
}

#if LOOPS
#include "imgproc/resize_pieces.cl"

INLINE void FN(piece)(CTX, int x, int y, const int n, DST_T *out)
{
    __global const int *cols = TABLE(cols) + x;
    const int first = cols[0], length = MIN(cols[n - 1] + TAPS - first, LINE);
    SRC_T spare[TAPS][LINE * SRC_CN] RUN_ALIGNED;
    const SRC_T *lines[TAPS];
    WORK_T down[TAPS];
    PRAGMA(unroll 1) for (int k = 0; k < TAPS; k++) {
        lines[k] = SRC_PEEK(first, ROW(k), IN_VECTORS(length), spare[k]);
        FOR_OUTSIDE(i, first, length, LINE, SRC_COLS)
            SRC(first + i < 0 ? 0 : SRC_COLS - 1, ROW(k), spare[k] + i * SRC_CN);
        down[k] = TABLE(downs)[y * TAPS + k];
    }
    // With room for the unused lanes of a last vector.
    WORK_T columns[LINE * SRC_CN + 16] RUN_ALIGNED, sums[PIECE * SRC_CN + 16] RUN_ALIGNED;
    FOR_APART(e, IN_VECTORS(length) * SRC_CN, LINE * SRC_CN) {
        WORK_T sum = 0;
        EACH(k, TAPS) sum = MULTIPLY_ADD((WORK_T)lines[k][e], down[k], sum);
        columns[e] = sum;
    }
#if IN_BLOCKS
    const int block = BLOCK;
    if (block > 2) {
        for (long i = 0; i < n; i += block) {
            const int16 lanes = LANES_OF(__global, cols + i);
#define BLOCK_WEIGHTS(j) SPREAD(CONVERTED(WORK_T, VECTOR_AT(__global, WEIGHTS_T, &ACROSS(j, x + i))))
#define BLOCK_TERM(j) (TAP_OF(WORK_T, WORK_T, columns, cols[i] - first + j, lanes) * BLOCK_WEIGHTS(j))
            VECTOR_AT(__private, WORK_T, sums + i * SRC_CN) = ALONG(BLOCK_TERM);
        }
    } else
#endif
    FOR_SCATTERED(i, n) {
        const WORK_T *from = columns + (cols[i] - first) * SRC_CN;
        WORK_T across[TAPS];
        EACH(j, TAPS) across[j] = ACROSS(j, x + i);
#if SRC_CN > 1 && SRC_CN <= 4
#define PIXEL_TERM(j) (vload4(0, from + (j) * SRC_CN) * across[j])
        vstore4(ALONG(PIXEL_TERM), 0, sums + i * SRC_CN);
#else
        EACH(c, SRC_CN) sums[i * SRC_CN + c] = ALONG(TERM);
#endif
    }
    FOR_RUN(e, n * SRC_CN, PIECE * SRC_CN) out[e] = FN(rounded)(sums[e]);
}

INLINE void FN(weighted_run)(CTX, int x, int y, const int n, DST_T *out) { FN(in_pieces)(ctx, x, y, n, out); }
#endif
