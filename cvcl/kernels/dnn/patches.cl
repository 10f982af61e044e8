// im2col: the matrix whose entries are the pixels under a kernel, for each place of the kernel.
#include "core/quotient.h"

#if defined(USE_patch_columns) || defined(USE_patches_nhwc)
#ifdef KW
#define TAPS (KH * KW)
#define BY_TAPS(n) ((uint)(n) / TAPS)
#define BY_KW(n) ((uint)(n) / KW)
#else
#define KW ARG(kernel_w)
#define TAPS (ARG(kernel_h) * KW)
#define BY_TAPS(n) QUOTIENT(n, ARG(by_taps))
#define BY_KW(n) QUOTIENT(n, ARG(by_kernel_w))
#endif
#define PLACES (ARG(result_h) * ARG(result_w))

// `first` numbers the plane's first element, and `pitch` is the distance between its pixels.
INLINE DST_T FN(tap)(CTX, INDEX_T first, INDEX_T channel, int pitch, int place, int tap)
{
    const int row = QUOTIENT(place, ARG(by_result_w)), tap_row = BY_KW(tap);
    const int top = row * ARG(stride_h) - ARG(padding_h);
    const int left = (place - row * ARG(result_w)) * ARG(stride_w) - ARG(padding_w);
    const int dy = tap_row * ARG(dilation_h), dx = (tap - tap_row * KW) * ARG(dilation_w);
    // One term depends only on the place and one only on the tap, so that neighbouring reads share them.
    const INDEX_T corner = first + ((INDEX_T)top * ARG(image_w) + left) * pitch;
    const INDEX_T offset = channel + ((INDEX_T)dy * ARG(image_w) + dx) * pitch;
    const bool inside = ((uint)(top + dy) < (uint)ARG(image_h)) & ((uint)(left + dx) < (uint)ARG(image_w));
    return inside ? UNPACK(X_T, TABLE(x)[corner + offset]) : ARG(outside);
}
#endif

#ifdef USE_patch_columns
// For NCHW: x runs over (n, oh, ow) and y over (c, kh, kw).
INLINE void FN(patch_columns)(CTX, int x, int y, DST_T *out)
{
    const int image = QUOTIENT(x, ARG(by_places)), channel = BY_TAPS(y);
    const INDEX_T plane = (INDEX_T)ARG(image_h) * ARG(image_w);
    *out = FN(tap)(ctx, image * (plane * ARG(channels)), channel * plane, 1, x - image * PLACES, y - channel * TAPS);
}
#endif

#ifdef USE_patches_nhwc
// x runs over (kh, kw, c) and y over (n, group, oh, ow).
INLINE void FN(patches_nhwc)(CTX, int x, int y, DST_T *out)
{
    const int block = QUOTIENT(y, ARG(by_places)), image = QUOTIENT(block, ARG(by_groups));
    const int tap = QUOTIENT(x, ARG(by_depth)), group = block - image * ARG(groups);
    const INDEX_T first = image * ((INDEX_T)ARG(image_h) * ARG(image_w) * ARG(channels)) + group * ARG(depth);
    *out = tap < TAPS ? FN(tap)(ctx, first, x - tap * ARG(depth), ARG(channels), y - block * PLACES, tap) : 1;
}
#endif

#ifdef USE_channel_pairs
// y runs over (block, pair, tap).
INLINE void FN(channel_pairs)(CTX, int x, int y, float *out)
{
    const int strip = QUOTIENT(y, ARG(by_taps)), block = QUOTIENT(strip, ARG(by_pairs));
    const int channel = 2 * (strip - block * ARG(pairs)), tap = y - strip * ARG(taps);
    const long row = block * ARG(block_step) + (long)channel * ARG(channel_step) + tap;
    __global const ushort *first = TABLE(x) + row + (long)x * COLUMN_STEP;
    *out = as_float(first[0] | (channel + 1 < ARG(depth) ? (uint)first[ARG(channel_step)] << 16 : 0));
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
