// A work-group transforms TILE lines of LENGTH elements. They stay in registers, and change hands through local memory
// between passes: whole, or the real and the imaginary parts in turn (HALVES is 2), which takes half the room.
// With two SHARERS, lines are twice as long: two groups read them, and compute their even and their odd outputs.
#include "core/fourier/complex.cl"
#include "core/fourier/ends.cl"

#if HALVES == 2
typedef Real Shared;
#define SHARED(value, which) (which ? value.im : value.re)
#define UNSHARE(to, which, value) *(which ? &to.im : &to.re) = value
#else
typedef Pair Shared;
#define SHARED(value, which) (Pair)(value.re, value.im)
#define UNSHARE(to, which, value) to = (Complex){value.x, value.y}
#endif
// Neighbouring work-items take neighbouring lines where those are neighbours in memory.
#define ACROSS (COLUMNS || SPLIT)
// A gap after each first butterfly of even radix spreads its writes over the banks.
#define SPACED(i) ((i) + (RADIX0 % 2 ? 0 : (i) / RADIX0))
#define PLACE(i) (SPACED(i) * (ACROSS ? TILE : 1))
// This work-item's butterflies of a pass: J is one's number, and MINE its value r.
#define J (thread + turn * THREADS)
#define BUTTERFLIES(radix) \
    UNROLL for (uint turn = 0; turn < (LENGTH / radix + THREADS - 1) / THREADS; turn++) \
        if ((turn + 1) * THREADS <= LENGTH / radix || J < LENGTH / radix)
#define MINE(radix) v[turn * radix + r]

#include "core/fourier/passes.cl"

#define LAST_RADIX PASTE(RADIX, LAST)
// This work-item's elements of the finished transform: OUTPUT is one's number.
#define OUTPUTS BUTTERFLIES(LAST_RADIX) UNROLL for (int r = 0; r < LAST_RADIX; r++)
#define OUTPUT (J + r * (LENGTH / LAST_RADIX))
#define RESULT ((Pair)(MINE(LAST_RADIX).re, MINE(LAST_RADIX).im))
#define EXCHANGE(from, to, is_first) \
    UNROLL for (int which = 0; which < HALVES; which++) { \
        if (which || !is_first) barrier(CLK_LOCAL_MEM_FENCE); \
        PASTE(send, from)(v, line, thread, which); \
        barrier(CLK_LOCAL_MEM_FENCE); \
        PASTE(receive, to)(v, line, thread, which); \
    }

INLINE void transform(CTX, Complex *v, __local Shared *line, uint thread, const bool is_first)
{
    compute0(ctx, v, thread);
#if SLOTS > 1
    EXCHANGE(0, 1, is_first)
    compute1(ctx, v, thread);
#endif
#if SLOTS > 2
    EXCHANGE(1, 2, false)
    compute2(ctx, v, thread);
#endif
#if SLOTS > 3
    EXCHANGE(2, 3, false)
    compute3(ctx, v, thread);
#endif
}

INLINE void load_line(CTX, Piece piece, uint thread, uint parity, const bool aligned, Complex *v)
{
    BUTTERFLIES(RADIX0) {
        UNROLL for (int r = 0; r < RADIX0; r++) {
            const int i = J + r * (LENGTH / RADIX0);
            Pair value = load(ctx, piece, i, aligned);
#if SHARERS == 2
            const Pair other = load(ctx, piece, i + LENGTH, aligned);
            const Real sign = parity ? -1 : 1;
            value = (Pair)(FMA(DST_T, other.x, sign, value.x), FMA(DST_T, other.y, sign, value.y));
#endif
            MINE(RADIX0) = (Complex){value.x, value.y};
        }
    }
}

KERNEL
{
    CONTEXT;
    __local Shared shared[SLOTS > 1 ? SPACED(LENGTH) * TILE : 1];
    const uint id = get_local_id(0);
    const uint thread = ACROSS ? id / TILE : id % THREADS, member = ACROSS ? id % TILE : id / THREADS;
    __local Shared *line = shared + (SLOTS == 1 ? 0 : ACROSS ? member : member * SPACED(LENGTH));
    const uint index = (uint)get_group_id(0) / SHARERS * TILE + member, pieces = ARG(lines) * ARG(parts);
    const uint parity = get_group_id(0) % SHARERS;
    const Piece piece = piece_of(ctx, min(index, pieces - 1));

    Complex v[HELD_VALUES];
#ifdef READS_PAIRS
    if (READS_PAIRS) load_line(ctx, piece, thread, parity, true, v);
    else
#endif
    load_line(ctx, piece, thread, parity, false, v);
#if SHARERS == 2
    if (parity) {
        BUTTERFLIES(RADIX0) {
            UNROLL for (int r = 0; r < RADIX0; r++)
                MINE(RADIX0) = turned(MINE(RADIX0), PAIRS(odd_roots)[J + r * (LENGTH / RADIX0)]);
        }
    }
#endif
    transform(ctx, v, line, thread, true);
#ifdef FILTER_T
    // A convolution: the conjugate of the product is transformed again.
    OUTPUTS MINE(LAST_RADIX) = turned((Complex){RESULT.x, -RESULT.y}, PAIRS(filter)[OUTPUT]);
#if LAST_RADIX != RADIX0
    EXCHANGE(LAST, 0, false)
#endif
    transform(ctx, v, line, thread, false);
#endif
#if defined(LENT) && !ACROSS && !defined(AFTER_T) && SLOTS > 1 && LENGTH % 2 == 0
    __local Real *lent = (__local Real *)line;
    barrier(CLK_LOCAL_MEM_FENCE);
    OUTPUTS lent[OUTPUT] = LENT(OUTPUT, LENGTH, MINE(LAST_RADIX));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (index >= pieces) return;
    const Real gain = ARG(gain)[0];
    OUTPUTS put_aligned(ctx, piece.b, OUTPUT, LENGTH, RESULT * gain, lent[MIN(OUTPUT + 1, LENGTH - 1)] * gain);
#else
    if (index >= pieces) return;
    OUTPUTS store(ctx, piece, OUTPUT * SHARERS + parity, RESULT);
#endif
}
