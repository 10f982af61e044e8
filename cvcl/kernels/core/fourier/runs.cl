// `load` and `store` for a run: LANES neighbours in memory, from element p of line b on. They are elements of one
// line, or with COLUMNS one element of several. Runs that hold a special element go through ends.cl one at a time.
#include "engine/cache.h"

#define LOAD_LANES(pointer) PASTE(vload, LANES)(0, pointer)
#define STORE_LANES(value, pointer) PASTE(vstore, LANES)(value, 0, pointer)
#define REVERSED_4 s3210
#define REVERSED_8 s76543210
#define REVERSED_16 sfedcba9876543210
#define REVERSED(lanes) (lanes).PASTE(REVERSED_, LANES)
// A run's last element, and whether all of it lies strictly within the near or the far half of a spectrum of n.
#define LAST_P (COLUMNS ? p : p + LANES - 1)
#define NEAR_HALF (p && 2 * LAST_P < n)
#define FAR_HALF (2 * p > n)

// Runs lie too far apart for a CPU to foresee, so each fetches the one that follows it by this many columns and rows.
#define AHEAD_X (COLUMNS ? 0 : 2 * LANES)
#define AHEAD_Y (COLUMNS ? LANES * (SPLIT ? ARG(parts) : 1) : 0)

INLINE void expect(__global const Real *run, const int vectors)
{
    EACH(k, vectors) PREFETCH(run + k * LANES);
}

INLINE Complex unzipped(Lanes a, Lanes b) { return (Complex){(Lanes)(a.even, b.even), (Lanes)(a.odd, b.odd)}; }
INLINE Complex reversed(Complex a) { return (Complex){REVERSED(a.re), REVERSED(a.im)}; }
INLINE Complex mirrored(Complex a) { return reversed((Complex){a.re, -a.im}); }
#define LOAD_PAIRS(reals) unzipped(LOAD_LANES(reals), LOAD_LANES((reals) + LANES))

INLINE void store_pairs(Complex value, __global Real *to)
{
    Lanes low, high;
    low.even = value.re.lo, low.odd = value.im.lo, high.even = value.re.hi, high.odd = value.im.hi;
    STORE_LANES(low, to), STORE_LANES(high, to + LANES);
}

INLINE Complex times(Complex a, Complex b)
{
    return (Complex){fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

INLINE Complex weighted(Complex a, __global const Real *weights, int p, const bool alike)
{
    weights += 2L * p;
    return times(a, alike ? (Complex){(Lanes)weights[0], (Lanes)weights[1]} : LOAD_PAIRS(weights));
}

#ifdef SRC_T
// With `paired`, a pixel's neighbour or second channel is its imaginary part.
INLINE Complex source_run(CTX, int x, int y, const bool paired)
{
    SRC_T spare[2 * LANES] RUN_ALIGNED;
    const SRC_T *reals = SRC_PEEK(x, y, (1 + paired) * LANES / SRC_CN, spare);
#ifdef SRC_BUFFER
    expect((__global const Real *)(SRC_BUFFER + SRC_ROW(y + AHEAD_Y)) + (x + 2L * AHEAD_X) * SRC_CN, 2 + paired);
#endif
    return paired ? LOAD_PAIRS(reals) : (Complex){LOAD_LANES(reals), (Lanes)0};
}
#else
#define HELD_REALS(x, y) ((__global const Real *)&HELD(x, y))

INLINE Complex held_run(CTX, int x, int y)
{
    const int skew = HELD_STRIP ? (uint)x % LANES : 0;
    expect(HELD_REALS(x + AHEAD_X, y + AHEAD_Y), 2);
    if (!skew) return LOAD_PAIRS(HELD_REALS(x, y));
    Lanes both[4];
    EACH(k, 4) both[k] = LOAD_LANES(HELD_REALS(x - skew + k * (LANES / 2), y));
    return LOAD_PAIRS((const Real *)both + 2 * skew);
}
#endif

INLINE bool fetch_run(CTX, int b, int p, Complex *out)
{
    const int n = ARG(count);
#if defined(READ_plain)
    *out = source_run(ctx, X, Y, SRC_CN > 1);
#elif defined(READ_shuffled) && COLUMNS
    *out = source_run(ctx, b, SHUFFLED(p, n), false);
#elif defined(READ_shuffled)
    if (NEAR_HALF && 2 * LAST_P + 1 < n) out->re = source_run(ctx, 2 * p, b, true).re;
    else if (FAR_HALF) out->re = REVERSED(source_run(ctx, SHUFFLED(LAST_P, n) - 1, b, true).im);
    else return false;
    out->im = 0;
#elif defined(READ_buffer)
    *out = held_run(ctx, X, Y);
#elif defined(READ_column_pairs)
    if (2 * (b + LANES) > SRC_COLS) return false;
    *out = source_run(ctx, 2 * b, p, true);
#elif defined(READ_packed_columns)
    if (!b || 2 * (b + LANES) - 1 > SRC_COLS) return false;
    *out = source_run(ctx, 2 * b - 1, p, true);
#elif defined(READ_unpaired)
    if (SPLIT && p % (HELD_STRIP ? LANES : 2)) return false;
    const Lanes up = LOAD_LANES(HELD_REALS(p / 2, b)), down = LOAD_LANES(HELD_REALS(p / 2, b ? ARG(height) - b : 0));
    expect(HELD_REALS(p / 2 + AHEAD_X, b), 1), expect(HELD_REALS(p / 2 + AHEAD_X, ARG(height) - b), 1);
    Lanes im;
    im.even = (up - down).odd, im.odd = (down - up).even;
    *out = (Complex){up + down, im};
#elif defined(READ_half_pairs)
    if (!NEAR_HALF && !FAR_HALF) return false;
    const int k = FAR_HALF ? n - LAST_P : p;
    const Complex one = held_run(ctx, k, 2 * b);
    const Complex other = quarter_turn(held_run(ctx, k, MIN(2 * b + 1, ARG(height) - 1)));
    *out = FAR_HALF ? mirrored(plus(one, other)) : minus(one, other);
#elif defined(READ_half_row) || defined(READ_packed_row)
    if (!NEAR_HALF && !FAR_HALF) return false;
    const int k = FAR_HALF ? n - LAST_P : p;
    *out = source_run(ctx, SRC_CN > 1 ? k : 2 * k - 1, b, true);
    if (FAR_HALF) *out = mirrored(*out);
#endif
    return true;
}

INLINE bool put_run(CTX, int b, int p, Complex value)
{
    const int n = ARG(kept);
#if defined(WRITE_complex)
    expect(DST + 2 * OUT(X + AHEAD_X, Y + AHEAD_Y), 2);
    store_pairs(value, DST + 2 * OUT(X, Y));
#elif defined(WRITE_real)
    expect(DST + OUT(X + AHEAD_X, Y + AHEAD_Y), 1);
    STORE_LANES(value.re, DST + OUT(X, Y));
#elif defined(WRITE_shuffled) && COLUMNS
    STORE_LANES(value.re, DST + OUT(b, SHUFFLED(p, n)));
#elif defined(WRITE_row_pairs)
    EACH(k, 2) expect(DST + OUT(p + AHEAD_X, 2 * b + k), 1);
    STORE_LANES(value.re, DST + OUT(p, 2 * b));
    if (2 * b + 1 < DST_ROWS) STORE_LANES(value.im, DST + OUT(p, 2 * b + 1));
#elif defined(WRITE_mirrored)
    if (!p) return false;
    store_pairs(value, DST + 2 * OUT(p, b));
    if (HAS_MIRROR) store_pairs(mirrored(value), DST + 2 * OUT(n - LAST_P, MIRROR));
#elif defined(WRITE_packed) || defined(WRITE_packed_row)
    expect(DST + (FAR_HALF ? OUT(2 * (n - LAST_P - AHEAD_X), MIRROR) : OUT(2 * (p + AHEAD_X), b)), 2);
    if (NEAR_HALF) store_pairs(value, DST + OUT(2 * p - 1, b));
    else if (!FAR_HALF) return false;
#ifdef WRITE_packed
    else if (HAS_MIRROR) store_pairs(mirrored(value), DST + OUT(2 * (n - LAST_P) - 1, MIRROR));
#endif
#else
    return false;
#endif
    return true;
}

INLINE bool load_run(CTX, Piece piece, int i, Complex *out)
{
    const int p = READ_AT(piece, i);
    if (PADDED && p >= ARG(count)) {
        out->re = out->im = 0;
        return true;
    }
    if (LAST_P >= ARG(count) || !fetch_run(ctx, piece.b, p, out)) return false;
    out->im *= ARG(sign);
#ifdef BEFORE_T
    *out = weighted(*out, TABLE(before), p, COLUMNS);
#endif
#if defined(COARSE_T) && COLUMNS
    *out = turned(*out, root_of(ctx, piece.phase * i));
#elif defined(COARSE_T)
    // Phases differ along a row. The roots for their distances from the first are the same for every run.
    *out = weighted(turned(*out, root_of(ctx, piece.phase * i)), TABLE(spread), i * LANES, false);
#endif
    return true;
}

INLINE bool store_run(CTX, Piece piece, int i, Complex value)
{
    const int p = WRITTEN_AT(piece, i);
    if (LAST_P >= ARG(kept)) return false;
#ifdef AFTER_T
    value = weighted(value, TABLE(after), p, COLUMNS);
#endif
    return put_run(ctx, piece.b, p, (Complex){value.re * ARG(gain)[0], value.im * ARG(gain)[1]});
}
