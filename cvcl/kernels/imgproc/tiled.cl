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
    WORK_T columns[4][DEPTH + KH - 1];
    EACH(row, DEPTH + KH - 1) {
        const int done = row - (KH - 1);
        if (first + MAX(done, 0) >= DST_ROWS) return;
        const PASTE(MID_T, 4) sum = sums[start + row * SPANS * SLOT];
        columns[0][row] = sum.x, columns[1][row] = sum.y, columns[2][row] = sum.z, columns[3][row] = sum.w;
        if (done < 0) continue;
        DST_T four[4];
        EACH(j, 4) four[j] = FN(finish)(ctx, FN(line)(columns[j] + done, ARG(down), KH, DOWN));
        if (in_words) {
            *(__global PASTE(DST_T, 4) *)out = (PASTE(DST_T, 4))(four[0], four[1], four[2], four[3]);
        } else {
            EACH(j, 4) if (element + j < width) out[j] = four[j];
        }
        out += width;
    }
}
