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

// Whether two neighbours of the source can be read as one aligned Pair.
#if defined(SRC_BUFFER) && !LOOPS && (defined(READ_column_pairs) || (defined(READ_plain) && SRC_CN == 2))
#define READS_PAIRS ((SRC_ROW(0) | SRC_ROW(1) | SRC_COLS * SRC_CN * sizeof(Real)) % sizeof(Pair) == 0)
#endif

INLINE Pair fetch(CTX, int b, int p, const bool aligned)
{
#ifdef READS_PAIRS
    if (aligned) return ((__global const Pair *)(SRC_BUFFER + SRC_ROW(Y)))[X];
#endif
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
#elif defined(READ_column_pairs)
    SRC_T both[2];
    SRC_RUN(2 * b, p, 2, both);
    return (Pair)(both[0], 2 * b + 1 < SRC_COLS ? both[1] : 0);
#elif defined(READ_unpaired)
    // Twice the spectrum of one column of a pair, from the pair's at b and -b.
    const Pair up = HELD((uint)p / 2, b), down = HELD((uint)p / 2, b ? ARG(height) - b : 0);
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

// Row b of a real image's spectrum also gives row -b, unless that is the same row.
#define MIRROR (DST_ROWS - b)
#define HAS_MIRROR (b && b != MIRROR)

INLINE void put(CTX, int b, int p, Pair value)
{
    const int n = ARG(kept);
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
#elif defined(WRITE_mirrored)
    put_pair(ctx, OUT(p, b), value);
    if (HAS_MIRROR) put_pair(ctx, OUT(p ? n - p : 0, MIRROR), (Pair)(value.x, -value.y));
#elif defined(WRITE_packed_row)
    if (2 * p <= n) DST[OUT(MAX(2 * p - 1, 0), b)] = value.x;
    if (p && 2 * p < n) DST[OUT(2 * p, b)] = value.y;
#elif defined(WRITE_packed)
    if (p == 0 || 2 * p == n) {
        DST[OUT(MAX(2 * p - 1, 0), MAX(2 * b - 1, 0))] = value.x;
        if (HAS_MIRROR) DST[OUT(MAX(2 * p - 1, 0), 2 * b)] = value.y;
    } else if (2 * p < n) {
        vstore2(value, 0, DST + OUT(2 * p - 1, b));
    } else if (HAS_MIRROR) {
        vstore2((Pair)(value.x, -value.y), 0, DST + OUT(2 * (n - p) - 1, MIRROR));
    }
#endif
}

#if defined(WRITE_packed) || defined(WRITE_packed_row)
// A packed row's complex numbers start at odd elements, and a GPU is several times slower to write parts of its memory
// words. So this writes aligned pairs of a line of even length, each made with what element p + 1 lends.
#define LENT(p, n, value) (2 * (p) <= (n) ? (value).re : (value).im)

INLINE void put_aligned(CTX, int b, int p, const int n, Pair value, Real lent)
{
#ifdef WRITE_packed_row
    if (2 * p < n) put_pair(ctx, OUT(0, b) / 2 + p, (Pair)(p ? value.y : value.x, lent));
#else
    const bool near = 2 * p < n;
    const int k = near ? p : n - 1 - p;
    const INDEX_T at = OUT(0, near ? b : MIRROR) / 2 + k;
    const Pair pair = near ? (Pair)(value.y, lent) : (Pair)(-lent, value.x);
    if (p == 0 || 2 * p == n) put(ctx, b, p, value);
    if (!near && !HAS_MIRROR) return;
    if (k && k < n / 2 - 1) put_pair(ctx, at, pair);
    else DST[2 * at + !k] = k ? pair.x : pair.y;
#endif
}
#endif

// What one work-item transforms. A line too long for one kernel is SPLIT: each kernel is then one self-sorting step,
// and takes `parts` interleaved pieces of each line, after steps whose lengths multiply to `done`.
typedef struct { int b, part, phase, first; } Piece;

INLINE Piece piece_of(CTX, uint index)
{
#if SPLIT
    const uint b = COLUMNS ? index % ARG(lines) : index / ARG(parts);
    const uint part = COLUMNS ? index / ARG(lines) : index % ARG(parts), phase = part % ARG(done);
    return (Piece){b, part, phase, (part - phase) * ARG(factor) + phase};
#else
    return (Piece){index, 0, 0, 0};
#endif
}

// Where in its line a piece's element i is read, and where it is written.
#define READ_AT(piece, i) (SPLIT ? (piece).part + (i) * ARG(parts) : (i))
#define WRITTEN_AT(piece, i) (SPLIT ? (piece).first + (i) * ARG(done) : (i))

#ifdef COARSE_T
// The fine table holds its roots less 1, so that the product of the two is hardly less exact than one root.
INLINE Pair root_of(CTX, int angle)
{
    const Pair coarse = PAIRS(coarse)[angle >> FINE_BITS];
    return coarse + product(coarse, PAIRS(fine)[angle & ((1 << FINE_BITS) - 1)]);
}
#endif

INLINE Pair load(CTX, Piece piece, int i, const bool aligned)
{
    const int p = READ_AT(piece, i);
    if (PADDED && p >= ARG(count)) return 0;
    Pair value = fetch(ctx, piece.b, p, aligned);
    value.y *= ARG(sign);
#ifdef BEFORE_T
    value = product(value, PAIRS(before)[p]);
#endif
#ifdef COARSE_T
    value = product(value, root_of(ctx, piece.phase * i));
#endif
    return value;
}

INLINE void store(CTX, Piece piece, int i, Pair value)
{
    const int p = WRITTEN_AT(piece, i);
    if (CUT && p >= ARG(kept)) return;
#ifdef FILTER_T
    // A convolution is longer than the piece that it transforms.
    if (i >= ARG(factor)) return;
#endif
#ifdef AFTER_T
    value = product(value, PAIRS(after)[p]);
#endif
    put(ctx, piece.b, p, value * (Pair)(ARG(gain)[0], ARG(gain)[1]));
}
