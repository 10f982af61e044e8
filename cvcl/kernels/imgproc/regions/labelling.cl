#include "imgproc/regions/forest.cl"

#ifdef USE_join
INLINE int FN(node_at)(CTX, int x, int y)
{
    return NODE(x >> 5, segment_start(DST[y * ARG(across) + (x >> 5)], x & 31), y);
}

// Unites the components of pixels (x, y) and (x + dx, y + dy).
INLINE void FN(unite)(CTX, int x, int y, int dx, int dy)
{
    int a = FN(node_at)(ctx, x, y), b = FN(node_at)(ctx, x + dx, y + dy);
    for (;;) {
        a = FN(find)(ctx, DST, a), b = FN(find)(ctx, DST, b);
        const int high = MAX(a, b);
        if (a == b || atomic_cmpxchg(DST + PLACE(high), high, MIN(a, b)) == high) return;
    }
}

// Unites touching segments, leaving out the contacts that others imply.
KERNEL
{
    CONTEXT;
    __global const uint *words = (__global const uint *)DST;
    FOR_WORDS(column, at) {
        const uint word = words[at];
        if (!word) continue;
        const int x = column * 32, above = at - ARG(across);
        const uint west = left_neighbours(words, at);
        const uint north = y ? words[above] : 0, north_west = y ? left_neighbours(words, above) : 0;
#if BY_ROWS
        FOR_BITS(bit, word & north & ~(west & north_west)) FN(unite)(ctx, x + bit, y, 0, -1);
#else
        FOR_BITS(bit, segment_starts(word & north)) FN(unite)(ctx, x + bit, y, 0, -1);
        if (word & west & ~(north & north_west) & 1) FN(unite)(ctx, x, y, -1, 0);
#endif
#if DIAGONALS
        if (!y) continue;
        const uint east = word >> 1 | (word >> 31 ? words[at + 1] << 31 : 0);
        const uint north_east = north >> 1 | words[above + 1] << 31;
        FOR_BITS(bit, word & ~north & north_west & ~west) FN(unite)(ctx, x + bit, y, -1, -1);
        FOR_BITS(bit, word & ~north & north_east & ~east) FN(unite)(ctx, x + bit, y, 1, -1);
#endif
    }
}
#endif

#ifdef USE_roots
// For each cell, the bits at which roots start. Two roots never share a column of a cell, since they would touch.
KERNEL
{
    CONTEXT;
    FOR_WORDS(column, cell) {
        uint roots = 0;
        for (int row = y << PAIRED; row < MIN((y + 1) << PAIRED, ARG(rows)); row++) {
            FOR_BITS(bit, segment_starts(TABLE(forest)[row * ARG(across) + column])) {
                const int node = NODE(column, bit, row);
                roots |= (uint)(TABLE(forest)[PLACE(node)] == node) << bit;
            }
        }
        DST[cell] = roots;
    }
}
#endif

#ifdef USE_settle
// Gives every segment its answer, as ~parent: the number of its component.
KERNEL
{
    CONTEXT;
    FOR_WORDS(column, at) {
        FOR_BITS(bit, segment_starts(DST[at])) {
            const int node = NODE(column, bit, y), root = FN(find)(ctx, DST, node), cell = CELL(root);
            int answer = root;
#if SEEDED
            // Other roots stay as they are, and painting tells the two apart by sign.
#else
            if (root >= 0) answer = ~(TABLE(before)[cell] + popcount(TABLE(roots)[cell] & bits_below(BIT(root))) + 1);
#endif
            POKE(DST + PLACE(node), answer);
        }
    }
#if !SEEDED
    const int last = (ARG(plane) >> PAIRED) - 1;
    if (!get_global_id(0)) DST[(DST_ROWS - 1) * ARG(plane)] = TABLE(before)[last] + popcount(TABLE(roots)[last]) + 1;
#endif
}
#endif

#ifdef USE_paint
INLINE DST_T FN(answer)(CTX, int column, int start, int y)
{
    const int parent = TABLE(forest)[PLACE(NODE(column, start, y))];
    return SEEDED ? (parent < 0 ? 255 : 0) : ~parent;
}

INLINE void FN(paint)(CTX, int x, int y, DST_T *out)
{
    const uint word = TABLE(forest)[y * ARG(across) + (x >> 5)];
    *out = word >> (x & 31) & 1 ? FN(answer)(ctx, x >> 5, segment_start(word, x & 31), y) : 0;
}

INLINE void FN(paint_run)(CTX, int x, int y, const int n, DST_T *out)
{
#if LOOPS
    // Whole words are painted without loops, whose varying lengths a CPU would mispredict.
    int done = 0;
    const int head = MIN(x < 0 ? -x : -x & 31, n);
    for (; done < head; done++) FN(paint)(ctx, CLAMP(x + done, 0, DST_COLS - 1), y, out + done);
    for (; done + 32 <= n && x + done < DST_COLS; done += 32) {
        const int column = (x + done) >> 5;
        const uint16 bits = (uint16)1 << (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        int16 low = 0, high = 0;
        for (uint rest = TABLE(forest)[y * ARG(across) + column]; rest; rest = later_segments(rest)) {
            // Later segments paint over this one's answer.
            const int16 answer = FN(answer)(ctx, column, lowest_bit(rest), y);
            low = (bits & rest) != 0 ? answer : low, high = (bits & (rest >> 16)) != 0 ? answer : high;
        }
        // PoCL would split convert and vstore16.
        const union { int16 half_word[2]; int at[32]; } answers = {{low, high}};
        EACH(i, 32) out[done + i] = answers.at[i];
    }
    for (; done < n; done++) FN(paint)(ctx, CLAMP(x + done, 0, DST_COLS - 1), y, out + done);
#else
    FOR_RUN(i, n, RUN) out[i] = 0;
    for (int column = MAX(x, 0) >> 5; column <= MIN(x + n - 1, DST_COLS - 1) >> 5; column++) {
        const uint word = TABLE(forest)[y * ARG(across) + column];
        const int shift = column * 32 - x;
        uint rest = word & ~bits_below(MAX(-shift, 0)) & (n - shift < 32 ? bits_below(n - shift) : ~0u);
        for (; rest; rest = later_segments(rest)) {
            const int bit = lowest_bit(rest), from = shift + bit, count = popcount(rest ^ later_segments(rest));
            const DST_T answer = FN(answer)(ctx, column, segment_start(word, bit), y);
            FOR_RUN(i, n, RUN) out[i] = (uint)(i - from) < (uint)count ? answer : out[i];
        }
    }
#endif
}
#endif
