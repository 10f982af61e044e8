// A separable window that is too tall for a work-item's registers. A work-group passes TILE_ROWS rows of its tile into
// local memory, SPAN pixels to a work-item; then each work-item takes four elements down DEPTH results.
#define LONGEST (SPAN + KW - 1)
#define MOST_PAIRED 1
#include "imgproc/line.cl"
#include "imgproc/extended.cl"

#define QUADS (SPAN * SRC_CN / 4)
// An odd pitch spreads the row pass's stores over the banks.
#define SLOT (QUADS | 1)
#define PARTS (TILE_ROWS / QUADS)

// Fixed-point weights fit a byte, and one instruction then weighs two rows.
#define DOTS (PTX >= 61 && PAIRS && DOWN != UNWEIGHTED)

// Result `top` of one of the four columns in `rows`.
INLINE WORK_T FN(down_column)(CTX, const PASTE(MID_T, 4) *rows, const int top, const int column)
{
#if DOTS
#define WEIGHT(row) ((row) >= top && (row) < top + KH ? (uint)ARG(down)[(row) - top] : 0)
#define WORD(row) (column < 2 ? as_uint2(rows[row]).x : as_uint2(rows[row]).y)
    uint total = 0;
    // Pairs start on even rows, so that all results share them.
    EACH(k, KH / 2 + 1) {
        const int row = top / 2 * 2 + 2 * k;
        const uint pair = permute(WORD(row), WORD(MIN(row + 1, top + KH - 1)), column % 2 ? 0x7632 : 0x5410);
        asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(total) : "r"(pair), "r"(WEIGHT(row) + WEIGHT(row + 1) * 256));
    }
    return total;
#else
    WORK_T taps[KH];
    EACH(k, KH) taps[k] = ((const MID_T *)(rows + top + k))[column];
    return FN(line)(taps, ARG(down), KH, DOWN);
#endif
}

KERNEL
{
    CONTEXT;
    __local PASTE(MID_T, 4) sums[TILE_ROWS * SPANS * SLOT];
    const int item = get_local_id(0), left = get_group_id(0) * (SPANS * SPAN), top = get_group_id(1) * (PARTS * DEPTH);

    const int x = left + item % SPANS * SPAN, y = top + item / SPANS;
    if (x < DST_COLS && y < MIN(top + PARTS * DEPTH, DST_ROWS) + KH - 1) {
        SRC_T line[LONGEST * SRC_CN];
        FN(extended_run)(ctx, x, y, LONGEST, line);
        EACH(quad, QUADS) {
            MID_T four[4];
            EACH(j, 4) four[j] = FN(along_row)(ctx, line, LONGEST * SRC_CN, SRC_CN, 4 * quad + j);
            sums[item * SLOT + quad] = (PASTE(MID_T, 4))(four[0], four[1], four[2], four[3]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int part = item / (SPANS * QUADS), quad = item % (SPANS * QUADS), first = top + part * DEPTH;
    const long width = (long)DST_COLS * DST_CN, element = (long)left * DST_CN + 4 * quad;
    if (part >= PARTS || element >= width) return;
    const int start = (part * DEPTH * SPANS + quad / QUADS) * SLOT + quad % QUADS;
    const bool in_words = width % 4 == 0 && (size_t)DST % (4 * sizeof(DST_T)) == 0;
    __global DST_T *out = DST + first * width + element;
    PASTE(MID_T, 4) rows[DEPTH + KH - 1];
    EACH(row, DEPTH + KH - 1) {
        const int done = row - (KH - 1);
        if (first + MAX(done, 0) >= DST_ROWS) return;
        rows[row] = sums[start + row * SPANS * SLOT];
        if (done < 0) continue;
        DST_T four[4];
        EACH(j, 4) four[j] = FN(finish)(ctx, FN(down_column)(ctx, rows, done, j));
        if (in_words) {
            *(__global PASTE(DST_T, 4) *)out = (PASTE(DST_T, 4))(four[0], four[1], four[2], four[3]);
        } else {
            EACH(j, 4) if (element + j < width) out[j] = four[j];
        }
        out += width;
    }
}
