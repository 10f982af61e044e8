// A work-item transforms LANES lines, one in each lane of its vectors. The length is an argument, up to CAPACITY.
#include "core/fourier/complex.cl"
#include "core/fourier/ends.cl"

#if SLOTS > 0
#define SLOT 0
#include "core/fourier/lanes_pass.cl"
#undef SLOT
#endif
#if SLOTS > 1
#define SLOT 1
#include "core/fourier/lanes_pass.cl"
#undef SLOT
#endif
#if SLOTS > 2
#define SLOT 2
#include "core/fourier/lanes_pass.cl"
#undef SLOT
#endif
#if SLOTS > 3
#define SLOT 3
#include "core/fourier/lanes_pass.cl"
#undef SLOT
#endif
#if SLOTS > 4
#define SLOT 4
#include "core/fourier/lanes_pass.cl"
#undef SLOT
#endif
#if SLOTS > 5
#define SLOT 5
#include "core/fourier/lanes_pass.cl"
#undef SLOT
#endif

KERNEL
{
    CONTEXT;
    __local Complex line[CAPACITY];
    __local Real *reals = (__local Real *)line;
    const int length = ARG(length), first = get_global_id(0) * LANES;
    const int last = ARG(lines) * ARG(parts) - 1;
    Piece pieces[LANES];
    for (int lane = 0; lane < LANES; lane++) pieces[lane] = piece_of(ctx, MIN(first + lane, last), length);

    for (int i = 0; i < length; i++) {
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            const Pair value = load(ctx, pieces[lane], i);
            reals[2 * i * LANES + lane] = value.x;
            reals[(2 * i + 1) * LANES + lane] = value.y;
        }
    }
    __global const Pair *twiddles = PAIRS(twiddles);
    for (int span = length, at = 0; span > 1; at++) {
        const int radix = TABLE(radices)[at];
        switch (radix) {
        case RADIX0: pass0(line, length, span, twiddles); break;
        case RADIX1: pass1(line, length, span, twiddles); break;
        case RADIX2: pass2(line, length, span, twiddles); break;
        case RADIX3: pass3(line, length, span, twiddles); break;
        case RADIX4: pass4(line, length, span, twiddles); break;
        case RADIX5: pass5(line, length, span, twiddles); break;
        }
        twiddles += span - span / radix;
        span /= radix;
    }
    for (int i = 0; i < length; i++) {
        __local const Real *from = reals + 2 * LANES * TABLE(order)[i];
        // Lanes past the last line repeat it, and write the same values again.
        UNROLL for (int lane = 0; lane < LANES; lane++)
            store(ctx, pieces[lane], i, (Pair)(from[lane], from[LANES + lane]));
    }
}
