// A work-item transforms LANES lines, one in each lane of its vectors. The length is an argument, up to CAPACITY.
#include "core/fourier/complex.cl"
#include "core/fourier/ends.cl"
#include "core/fourier/runs.cl"
#include "core/fourier/passes.cl"

// Leaves the spectrum's elements out of order. `backwards`, it starts from that order and ends in the plain one.
INLINE void transform(CTX, __local Complex *line, int length, const bool backwards)
{
    for (int at = 0, behind = 1; at < ARG(passes); at++) {
        const int radix = TABLE(radices)[backwards ? ARG(passes) - 1 - at : at];
        const int span = backwards ? behind * radix : length / behind;
        __global const Pair *twiddles = PAIRS(twiddles) + (length - span);
        switch (radix) {
        case RADIX0: pass0(line, length, span, twiddles, backwards); break;
        case RADIX1: pass1(line, length, span, twiddles, backwards); break;
        case RADIX2: pass2(line, length, span, twiddles, backwards); break;
        case RADIX3: pass3(line, length, span, twiddles, backwards); break;
        case RADIX4: pass4(line, length, span, twiddles, backwards); break;
        case RADIX5: pass5(line, length, span, twiddles, backwards); break;
        }
        behind *= radix;
    }
}

// Turns LANES runs of different lines into LANES elements of all of them, and back.
INLINE void transpose(Lanes *tile)
{
    UNROLL for (int round = 1; round < LANES; round *= 2) {
        Complex next[LANES / 2];
        UNROLL for (int k = 0; k < LANES / 2; k++) next[k] = unzipped(tile[2 * k], tile[2 * k + 1]);
        UNROLL for (int k = 0; k < LANES / 2; k++) tile[k] = next[k].re, tile[k + LANES / 2] = next[k].im;
    }
}

// Lines are read and written in tiles of LANES runs. Place `at` of run k is element ELEMENT_OF of line LANE_OF.
#define LANE_OF(k, at) (BY_ELEMENTS ? at : k)
#define ELEMENT_OF(k, at) (start + (BY_ELEMENTS ? k : at))
#define FOR_RUNS(k) PRAGMA(unroll 1) for (int k = 0; k < (BY_ELEMENTS ? count : LANES); k++)
#define FOR_PLACES(at) for (int at = 0; at < (BY_ELEMENTS ? LANES : count); at++)
#define WHOLE_RUNS (BY_ELEMENTS ? side_by_side : count == LANES)
// The first step of a split row reads its pieces side by side, and writes them one after the other.
#ifdef COARSE_T
#define LATER_STEP 1
#else
#define LATER_STEP 0
#endif
#define NEIGHBOUR(piece) (COLUMNS ? (piece).b : LATER_STEP ? (piece).phase : (piece).part)

KERNEL
{
    CONTEXT;
    __local Complex line[CAPACITY];
    const int length = ARG(length), first = get_global_id(0) * LANES;
    const int last = ARG(lines) * ARG(parts) - 1;
    // Lanes past the last line repeat it, and write the same values again.
    Piece pieces[LANES];
    for (int lane = 0; lane < LANES; lane++) pieces[lane] = piece_of(ctx, MIN(first + lane, last));
    const bool side_by_side = NEIGHBOUR(pieces[LANES - 1]) - NEIGHBOUR(pieces[0]) == LANES - 1;
    Lanes tile[2][LANES], *const re = tile[0], *const im = tile[1];

#define BY_ELEMENTS (COLUMNS || SPLIT)
    for (int start = 0; start < length; start += LANES) {
        const int count = MIN(LANES, length - start);
        FOR_RUNS(k) {
            Complex run;
            const bool whole = WHOLE_RUNS && load_run(ctx, pieces[LANE_OF(k, 0)], ELEMENT_OF(k, 0), &run);
            if (whole) re[k] = run.re, im[k] = run.im;
            else FOR_PLACES(at) {
                const Pair value = load(ctx, pieces[LANE_OF(k, at)], ELEMENT_OF(k, at), false);
                ((Real *)re)[k * LANES + at] = value.x, ((Real *)im)[k * LANES + at] = value.y;
            }
        }
        if (!BY_ELEMENTS) { PRAGMA(unroll 1) for (int part = 0; part < 2; part++) transpose(tile[part]); }
        for (int k = 0; k < count; k++) line[start + k] = (Complex){re[k], im[k]};
    }

    transform(ctx, line, length, false);
#ifdef FILTER_T
    // A convolution: the conjugate of the product is transformed again.
    for (int i = 0; i < length; i++)
        line[i] = weighted((Complex){line[i].re, -line[i].im}, TABLE(filter), TABLE(elements)[i], true);
    transform(ctx, line, length, true);
#define PLACE(i) (i)
#else
#define PLACE(i) TABLE(order)[i]
#endif

#undef BY_ELEMENTS
#define BY_ELEMENTS (COLUMNS || LATER_STEP)
    const int wanted = SPLIT ? ARG(factor) : ARG(kept);
    for (int start = 0; start < wanted; start += LANES) {
        const int count = MIN(LANES, wanted - start);
        for (int k = 0; k < count; k++) {
            const Complex value = line[PLACE(start + k)];
            re[k] = value.re, im[k] = value.im;
        }
        if (!BY_ELEMENTS) { PRAGMA(unroll 1) for (int part = 0; part < 2; part++) transpose(tile[part]); }
        FOR_RUNS(k) {
            const Complex run = {re[k], im[k]};
            if (WHOLE_RUNS && store_run(ctx, pieces[LANE_OF(k, 0)], ELEMENT_OF(k, 0), run)) continue;
            FOR_PLACES(at) {
                const Pair value = (Pair)(((Real *)re)[k * LANES + at], ((Real *)im)[k * LANES + at]);
                store(ctx, pieces[LANE_OF(k, at)], ELEMENT_OF(k, at), value);
            }
        }
    }
}
