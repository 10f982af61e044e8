// How element p of line b is read before a transform and written after it. Packing and unpacking of real spectra
// happen here, so that they cost no pass over memory. READ_<reader> and WRITE_<writer> choose; see core/fft.py.
#define X (COLUMNS ? b : p)
#define Y (COLUMNS ? p : b)
// A buffer between passes is stored in strips of `strip` columns, or in plain rows if that is 0.
#define CELL(x, y, strip, step) \
    (strip ? (INDEX_T)((uint)(x) / MAX(strip, 1)) * (step) + (INDEX_T)(y) * strip + (uint)(x) % MAX(strip, 1) \
           : (INDEX_T)(y) * (step) + (x))
#define HELD(x, y) PAIRS(held)[CELL(x, y, HELD_STRIP, ARG(held_step))]
#define OUT(x, y) CELL(x, y, DST_STRIP, ARG(dst_step))
// The cosine transform's order: even samples upwards, then odd ones downwards.
#define SHUFFLED(p, n) (2 * (p) < (n) ? 2 * (p) : 2 * ((n) - (p)) - 1)

#ifdef SRC_T
INLINE Pair source(CTX, int x, int y)
{
    SRC_T pixel[SRC_CN];
    SRC(x, y, pixel);
    return (Pair)(pixel[0], SRC_CN > 1 ? pixel[SRC_CN - 1] : 0);
}
#endif

INLINE Pair fetch(CTX, int b, int p)
{
    // A real line's spectrum is stored up to k; its ends have no imaginary part.
    const int n = ARG(count), k = MIN(p, n - p);
    const bool end = k == 0 || 2 * k == n;
    const Real side = end ? 0 : k == p ? 1 : -1;
#if defined(READ_plain)
    return source(ctx, X, Y);
#elif defined(READ_shuffled)
    p = SHUFFLED(p, n);
    return source(ctx, X, Y);
#elif defined(READ_buffer)
    return HELD(X, Y);
#elif defined(READ_row_pairs)
    const Real below = source(ctx, p, MIN(2 * b + 1, SRC_ROWS - 1)).x;
    return (Pair)(source(ctx, p, 2 * b).x, 2 * b + 1 < SRC_ROWS ? below : 0);
#elif defined(READ_folded)
    // Twice the spectrum of one row of a pair, from the pair's at b and -b.
    const Pair up = HELD(b, p & ~1), down = HELD(b, p | 1);
    return p & 1 ? (Pair)(up.y + down.y, down.x - up.x) : (Pair)(up.x + down.x, up.y - down.y);
#elif defined(READ_half_pairs)
    const Pair one = HELD(k, 2 * b), other = HELD(k, MIN(2 * b + 1, ARG(height) - 1));
    return (Pair)(FMA(DST_T, other.y, -side, one.x), FMA(DST_T, one.y, side, other.x));
#elif defined(READ_half_row)
    const Pair value = source(ctx, k, b);
    return (Pair)(value.x, end ? 0 : value.y * side);
#elif defined(READ_packed_row)
    return (Pair)(source(ctx, MAX(2 * k - 1, 0), b).x, end ? 0 : source(ctx, 2 * k, b).x * side);
#elif defined(READ_packed_columns)
    const bool edge = b == 0 || 2 * b == SRC_COLS;
    const int x = MAX(2 * b - 1, 0);
    const Real re = source(ctx, x, edge ? MAX(2 * k - 1, 0) : p).x;
    const Real im = source(ctx, edge ? x : x + 1, edge ? MIN(2 * k, n - 1) : p).x;
    return (Pair)(re, edge ? im * side : im);
#endif
}

INLINE void put_pair(CTX, INDEX_T at, Pair value)
{
    // A caller's dst may start at any element.
    if (DST_STRIP || (size_t)DST % sizeof(Pair) == 0) ((__global Pair *)DST)[at] = value;
    else vstore2(value, at, DST);
}

INLINE void put(CTX, int b, int p, Pair value)
{
    const int n = ARG(kept), width = ARG(dst_step);
#if defined(WRITE_complex)
    put_pair(ctx, OUT(X, Y), value);
#elif defined(WRITE_real)
    DST[OUT(X, Y)] = value.x;
#elif defined(WRITE_shuffled)
    p = SHUFFLED(p, n);
    DST[OUT(X, Y)] = value.x;
#elif defined(WRITE_row_pairs)
    DST[OUT(p, 2 * b)] = value.x;
    if (2 * b + 1 < DST_ROWS) DST[OUT(p, 2 * b + 1)] = value.y;
#elif defined(WRITE_folded)
    const int k = MIN(p, n - p);
    put_pair(ctx, OUT(k, 2 * b + (k != p)), value);
    if (p == 0 || 2 * p == n) put_pair(ctx, OUT(p, 2 * b + 1), value);
#elif defined(WRITE_mirrored)
    put_pair(ctx, OUT(b, p), value);
    if (b && 2 * b != width) put_pair(ctx, OUT(width - b, p ? n - p : 0), (Pair)(value.x, -value.y));
#elif defined(WRITE_packed_row)
    if (2 * p <= n) DST[OUT(MAX(2 * p - 1, 0), b)] = value.x;
    if (p && 2 * p < n) DST[OUT(2 * p, b)] = value.y;
#elif defined(WRITE_packed_columns)
    if (b && 2 * b != width) {
        vstore2(value, 0, DST + OUT(2 * b - 1, p));
    } else {
        const int x = MAX(2 * b - 1, 0);
        if (2 * p <= n) DST[OUT(x, MAX(2 * p - 1, 0))] = value.x;
        if (p && 2 * p < n) DST[OUT(x, 2 * p)] = value.y;
    }
#endif
}

// What one work-item transforms. A line too long for one kernel is SPLIT: each kernel is then one self-sorting step,
// and takes `parts` interleaved pieces of each line, after steps whose lengths multiply to `done`.
typedef struct { int b, part, phase, first; } Piece;

INLINE Piece piece_of(CTX, uint index, int length)
{
#if SPLIT
    const uint b = COLUMNS ? index % ARG(lines) : index / ARG(parts);
    const uint part = COLUMNS ? index / ARG(lines) : index % ARG(parts), phase = part % ARG(done);
    return (Piece){b, part, phase, (part - phase) * length + phase};
#else
    return (Piece){index, 0, 0, 0};
#endif
}

INLINE Pair load(CTX, Piece piece, int i)
{
    const int p = SPLIT ? piece.part + i * ARG(parts) : i;
    if (PADDED && p >= ARG(count)) return 0;
    Pair value = fetch(ctx, piece.b, p);
    value.y *= ARG(sign);
#ifdef BEFORE_T
    value = product(value, PAIRS(before)[p]);
#endif
#ifdef COARSE_T
    // The fine table holds its roots less 1, so that the product of the two is hardly less exact than one root.
    const int angle = piece.phase * i;
    const Pair coarse = PAIRS(coarse)[angle >> FINE_BITS];
    value = product(value, coarse + product(coarse, PAIRS(fine)[angle & ((1 << FINE_BITS) - 1)]));
#endif
    return value;
}

INLINE void store(CTX, Piece piece, int i, Pair value)
{
    const int p = SPLIT ? piece.first + i * ARG(done) : i;
    if (CUT && p >= ARG(kept)) return;
#ifdef AFTER_T
    value = product(value, PAIRS(after)[p]);
#endif
    put(ctx, piece.b, p, value * (Pair)(ARG(gain)[0], ARG(gain)[1]));
}
