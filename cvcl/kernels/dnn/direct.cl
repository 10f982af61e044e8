// Convolution, or with TRANSPOSED its transpose, where each plane of the result reads DEPTH planes of the input: few.
// A work-item computes BLOCK_H by STORE_N results of FILTERS planes.
#include "core/quotient.h"
#define WORK_T float
#include "core/epilogue.cl"

#define BLOCK (BLOCK_H * STORE_N)

INLINE float FN(pixel)(CTX, __global const STORED(X_T) *plane, int y, int x)
{
    const bool inside = ((uint)y < (uint)ARG(image_h)) & ((uint)x < (uint)ARG(image_w));
    return inside ? UNPACK(X_T, plane[(long)y * ARG(image_w) + x]) : 0;
}

#ifdef KW
// With the geometry compiled in, a block's inputs are loaded once, a row at a time. A transposed block is whole
// strides, so all blocks meet the same taps. TAP is the one that joins result i to the input at `place`, if any.
#if TRANSPOSED
#define BEFORE(A) ((K##A - 1) / S##A)
#define ORIGIN(A, start, padding) ((start) / S##A + (padding) / S##A - BEFORE(A))
#define EXTENT(A, count) (((count) - 1 + PHASE_##A) / S##A + BEFORE(A) + 1)
#define GAP(A, i, place) ((i) + PHASE_##A + (BEFORE(A) - (place)) * S##A)
#else
#define ORIGIN(A, start, padding) ((start) * S##A - (padding))
#define EXTENT(A, count) (((count) - 1) * S##A + (K##A - 1) * D##A + 1)
#define GAP(A, i, place) ((place) - (i) * S##A)
#endif
#define TAP(A, i, place) (GAP(A, i, place) / D##A)
#define MEETS(A, i, place) (GAP(A, i, place) >= 0 && GAP(A, i, place) % D##A == 0 && TAP(A, i, place) < K##A)

INLINE void FN(add_row)(const float *pixels, __global const STORED(WEIGHT_T) *weights, float *sums)
{
    EACH(j, STORE_N) EACH(u, EXTENT(W, STORE_N)) if (MEETS(W, j, u))
        sums[j] = FMA(float, UNPACK(WEIGHT_T, weights[TAP(W, j, u)]), pixels[u], sums[j]);
}

INLINE void FN(block)(CTX, __global const STORED(X_T) *plane, long filter, int top, int left, float *sums)
{
    const int y = ORIGIN(H, top, ARG(padding_h)), x = ORIGIN(W, left, ARG(padding_w));
    __global const STORED(WEIGHT_T) *weights = TABLE(weight) + filter * (KH * KW);
    // A tall kernel's rows stay a loop, which keeps its code and its registers few.
#if KH > 8
    PRAGMA(unroll 1)
#else
    UNROLL
#endif
    for (int v = 0; v < EXTENT(H, BLOCK_H); v++) {
        float pixels[EXTENT(W, STORE_N)];
        EACH(u, EXTENT(W, STORE_N)) pixels[u] = FN(pixel)(ctx, plane, y + v, x + u);
        EACH(f, FILTERS) EACH(i, BLOCK_H) if (MEETS(H, i, v))
            FN(add_row)(pixels, weights + (f * DEPTH * KH + TAP(H, i, v)) * KW, sums + f * BLOCK + i * STORE_N);
    }
}
#else
// The taps that meet the image, and the pixel that each meets.
#if TRANSPOSED
#define FOR_TAPS(tap, at, start, A) \
    for (int at = MIN(((start) + ARG(padding_##A)) / ARG(stride_##A), ARG(image_##A) - 1), \
             tap = (start) + ARG(padding_##A) - at * ARG(stride_##A); \
         at >= 0 && tap < ARG(kernel_##A); at--, tap += ARG(stride_##A))
#else
#define FOR_TAPS(tap, at, start, A) \
    for (int tap = 0, at = (start) * ARG(stride_##A) - ARG(padding_##A); tap < ARG(kernel_##A); \
         tap++, at += ARG(dilation_##A))
#endif

INLINE void FN(block)(CTX, __global const STORED(X_T) *plane, long filter, int top, int left, float *sum)
{
    FOR_TAPS(a, y, top, h) FOR_TAPS(b, x, left, w) {
        const float weight = UNPACK(WEIGHT_T, TABLE(weight)[(filter * ARG(kernel_h) + a) * ARG(kernel_w) + b]);
        *sum = FMA(float, weight, FN(pixel)(ctx, plane, y, x), *sum);
    }
}
#endif

KERNEL
{
    CONTEXT;
    const int item = get_global_id(0);
    if (item >= ARG(count)) return;
    const int strip = QUOTIENT(item, ARG(by_across)), layer = QUOTIENT(strip, ARG(by_down));
    const int top = (strip - layer * ARG(down)) * BLOCK_H, left = (item - strip * ARG(across)) * STORE_N;
    const int plane = layer * FILTERS, channel = plane - QUOTIENT(plane, ARG(by_channels)) * ARG(channels);
    const long area = (long)ARG(image_h) * ARG(image_w), first = (long)QUOTIENT(plane, ARG(by_multiplier)) * DEPTH;

    float sums[FILTERS * BLOCK];
    EACH(i, FILTERS * BLOCK) sums[i] = 0;
    PRAGMA(unroll 1) for (int c = 0; c < DEPTH; c++)
        FN(block)(ctx, TABLE(x) + (first + c) * area, (long)channel * DEPTH + c, top, left, sums);
    EACH(f, FILTERS) EACH(i, BLOCK_H) if (top + i < ARG(result_h)) {
        const long at = ((long)(plane + f) * ARG(result_h) + top + i) * ARG(result_w) + left;
        FN(finish)(ctx, sums + f * BLOCK + i * STORE_N, channel + f, at, ARG(result_w) - left);
    }
}
