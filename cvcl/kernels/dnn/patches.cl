// im2col: the matrix whose entries are the pixels under a kernel, for each place of the kernel.
#include "core/quotient.h"

#if defined(USE_patch_columns) || defined(USE_patches_nhwc)
#include "dnn/taps.cl"

INLINE DST_T FN(under)(CTX, FN(Tap) tap) { return tap.inside ? UNPACK(X_T, TABLE(x)[tap.at]) : ARG(outside); }
#endif

#ifdef USE_patch_columns
INLINE void FN(patch_columns)(CTX, int x, int y, DST_T *out) { *out = FN(under)(ctx, FN(planar_tap)(ctx, x, y)); }
#endif

#ifdef USE_patches_nhwc
// x runs over (kh, kw, c) and y over (n, group, oh, ow).
INLINE void FN(patches_nhwc)(CTX, int x, int y, DST_T *out)
{
    const int block = QUOTIENT(y, ARG(by_places)), image = QUOTIENT(block, ARG(by_groups));
    const int tap = QUOTIENT(x, ARG(by_depth)), group = block - image * ARG(groups);
    const INDEX_T first = image * ((INDEX_T)ARG(image_h) * ARG(image_w) * ARG(channels)) + group * ARG(depth);
    const FN(Tap) found = FN(tap)(ctx, first, x - tap * ARG(depth), ARG(channels), y - block * PLACES, tap);
    *out = tap < TAPS ? FN(under)(ctx, found) : 1;
}
#endif

#ifdef USE_patch_rows
// Turns patch_columns into (n, group, place, k). Local memory lets both reads and writes go along rows.
#if LANES * LINES < 128
#define SHARE(i, first, step) for (int i = (first); i < SIDE; i += (step))
#else
#define SHARE(i, first, step) UNROLL for (int turn = 0, i = (first); turn < SIDE / (step); turn++, i += (step))
#endif

KERNEL
{
    CONTEXT;
    __local STORED(DST_T) tile[SIDE][SIDE + 1];
    const int lane = (uint)get_local_id(0) % LANES, line = (uint)get_local_id(0) / LANES;
    const int id = get_group_id(0), strip = QUOTIENT(id, ARG(by_across)), k0 = (id - strip * ARG(across)) * SIDE;
    const int block = QUOTIENT(strip, ARG(by_groups)), group = strip - block * ARG(groups), x0 = block * SIDE;

    SHARE(k, line, LINES) SHARE(x, lane, LANES) {
        SRC_T value;
        SRC(MIN(x0 + x, SRC_COLS - 1), group * ARG(terms) + MIN(k0 + k, ARG(terms) - 1), &value);
        tile[k][x] = PACK(DST_T, k0 + k < ARG(terms) ? value : 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    SHARE(x, line, LINES) {
        const int image = GROUPED ? QUOTIENT(x0 + x, ARG(by_places)) : 0;
        const int row = x0 + x + (image * (ARG(groups) - 1) + group) * ARG(places);
        __global STORED(DST_T) *to = DST + ((long)row * DST_COLS + k0);
        SHARE(k, lane, LANES) if (x0 + x < SRC_COLS && k0 + k < DST_COLS) to[k] = tile[k][x];
    }
}
#endif
