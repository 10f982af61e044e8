// Winograd's three transforms. Each is `MATRIX * block * MATRIX^T`, with MATRIX of OUT by IN, for one block of each
// work-item. Transformed blocks lie as planes of `count` elements, one for each place in the block.
#include "core/quotient.h"

INLINE void FN(line)(const float *in, const int in_step, float *out, const int out_step)
{
    const float matrix[OUT * IN] = {MATRIX};
    EACH(i, OUT) {
        // Adding to -0 changes nothing, so the compiler drops it.
        float sum = -0.0f;
        EACH(j, IN) if (matrix[i * IN + j] != 0) sum = FMA(float, matrix[i * IN + j], in[j * in_step], sum);
        out[i * out_step] = sum;
    }
}

#ifdef USE_winograd_output
#define WORK_T float
#define STORE_N OUT
#include "core/epilogue.cl"
#endif

KERNEL
{
    CONTEXT;
    const int item = get_global_id(0);
    if (item >= ARG(count)) return;
#ifndef USE_winograd_filter
    const int strip = QUOTIENT(item, ARG(by_across)), plane = QUOTIENT(strip, ARG(by_down));
    const int channel = QUOTIENT(plane, ARG(by_images)), image = plane - channel * ARG(images);
    const int top = (strip - plane * ARG(down)) * TILE - ARG(padding_h);
    const int left = (item - strip * ARG(across)) * TILE - ARG(padding_w);
    const long corner = ((long)(image * ARG(channels) + channel) * ARG(height) + top) * ARG(width) + left;
#endif

    float block[IN * IN], half_done[OUT * IN], done[OUT * OUT];
    EACH(i, IN) {
        EACH(j, IN) {
#if defined(USE_winograd_filter)
            block[i * IN + j] = UNPACK(X_T, TABLE(x)[(long)item * (IN * IN) + i * IN + j]);
#elif defined(USE_winograd_input)
            const bool inside = ((uint)(top + i) < (uint)ARG(height)) & ((uint)(left + j) < (uint)ARG(width));
            block[i * IN + j] = inside ? UNPACK(X_T, TABLE(x)[corner + (long)i * ARG(width) + j]) : 0;
#else
            block[i * IN + j] = UNPACK(X_T, TABLE(x)[(long)(i * IN + j) * ARG(count) + item]);
#endif
        }
    }
    EACH(j, IN) FN(line)(block + j, IN, half_done + j, IN);
    EACH(i, OUT) FN(line)(half_done + i * IN, 1, done + i * OUT, 1);
#ifdef USE_winograd_output
    EACH(i, OUT) if (top + i < ARG(height))
        FN(finish)(ctx, done + i * OUT, channel, corner + (long)i * ARG(width), ARG(width) - left);
#else
    EACH(i, OUT * OUT) DST[(long)i * ARG(count) + item] = PACK(DST_T, done[i]);
#endif
}
