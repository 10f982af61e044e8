// Contours as cycles of cracks. A crack is a place in a row where the mask changes; crack x lies left of pixel x.
// They are numbered in row-major order, so even ones open a stretch and odd ones close it. A border runs down the
// even ones and up the odd ones, and the lowest number in its cycle, its head, is where cv2 starts to trace it.
#include "imgproc/regions/bits.h"

#define WORDS ((__global const uint *)TABLE(bits))
#define CRACKS(at) (WORDS[at] ^ left_neighbours(WORDS, at))
// `before` counts the cracks before each word, and has one more row.
#define CRACK_COUNT TABLE(before)[ARG(rows) * ARG(across)]
#define FOR_CRACKS(crack) \
    for (int crack = get_global_id(0) * BATCH, end_ = MIN(crack + BATCH, CRACK_COUNT); crack < end_; crack++)
// A window is a stretch of a cycle: (the crack after it, its lowest crack, the points before that one, all its points).
#define WINDOWS(name) ((__global const int4 *)TABLE(name))

#ifdef USE_counts
INLINE void FN(counts)(CTX, int x, int y, int *out)
{
    *out = y < ARG(rows) ? popcount(CRACKS(y * ARG(across) + x)) : 0;
}
#endif

#ifdef USE_locate
KERNEL
{
    CONTEXT;
    FOR_WORDS(column, at) {
        __global int2 *place = (__global int2 *)DST + TABLE(before)[at];
        FOR_BITS(bit, CRACKS(at)) *place++ = (int2)(column * 32 + bit, y);
    }
}
#endif

#if defined(USE_link) || defined(USE_emit)
#define PLACES ((__global const int2 *)TABLE(places))

// The way from a crack's pixel to that of the next crack: perhaps one step to the next row, some steps along a row,
// and perhaps one diagonal step. A point is the pixel from which a step starts; with SIMPLE, only where the way turns.
typedef struct { int next, along; int2 start, first, side; bool has_first, has_last, straight, alone; } Way;

INLINE bool FN(is_set)(CTX, int x, int y)
{
    return x >= 0 && (uint)y < (uint)ARG(rows) && WORDS[y * ARG(across) + (x >> 5)] >> (x & 31) & 1;
}

INLINE void FN(way)(CTX, int crack, Way *out)
{
    // An odd crack is an even one turned half round: multiplying by d makes "ahead" mean right in both.
    const int d = crack & 1 ? -1 : 1, x = PLACES[crack].x, y = PLACES[crack].y, row = y + d;
    // The next row's cracks are `from` to `to`, and `ahead` is the first of them that does not lie behind this one.
    int from = 0, to = 0, ahead = crack & 1 ? -1 : 0;
    if ((uint)row < (uint)ARG(rows)) {
        const int at = row * ARG(across) + (x >> 5);
        const uint left = crack & 1 ? bits_below(x & 31) << 1 | 1 : bits_below(x & 31);
        from = TABLE(before)[row * ARG(across)], to = TABLE(before)[(row + 1) * ARG(across)];
        ahead += TABLE(before)[at] + popcount(CRACKS(at) & left);
    }
    Way way;
    way.start = (int2)(x - (crack & 1), y);
    if ((ahead ^ crack) & 1) {
        // The next row's stretch began behind: go back along it, to its start or to the previous stretch of this row.
        const int other = crack - d, opening = PLACES[ahead - d].x;
        const bool turns = other >= 0 && other < CRACK_COUNT && PLACES[other].y == y
            && (PLACES[other].x - opening) * d >= 0;
        way.next = turns ? other : ahead - d;
        way.along = (x - PLACES[way.next].x) * d - 1;
        way.has_first = true, way.first = (int2)(-d, d), way.side = (int2)(-d, 0);
        way.has_last = turns;
    } else {
        // Go along this stretch, until one of the next row touches it or it ends.
        const bool touches = ahead >= from && ahead < to && (PLACES[crack + d].x - PLACES[ahead].x) * d >= 0;
        way.next = touches ? ahead : crack + d;
        const int length = (PLACES[way.next].x - x) * d;
        way.along = MAX(length - 1, 0);
        way.has_first = !length, way.first = (int2)(0, d), way.side = (int2)(d, 0);
        way.has_last = touches && length;
    }
    // The border came from the first of these three pixels of the previous row that is set, if any is.
    int came = 2;
    const bool still = !way.has_first && !way.along && !way.has_last;
    if (SIMPLE || still) { EACH(k, 3) came = FN(is_set)(ctx, way.start.x + (1 - k) * d, y - d) ? (k - 1) * d : came; }
    way.straight = SIMPLE && (way.has_first ? came == way.first.x : !way.along && came == d);
    way.alone = still && came == 2 && d > 0;
    *out = way;
}

INLINE int FN(point_count)(const Way *way)
{
    const int steps = way->has_first + (SIMPLE ? way->along > 0 : way->along) + way->has_last;
    return steps ? steps - way->straight : way->alone;
}
#endif

#ifdef USE_link
KERNEL
{
    CONTEXT;
    FOR_CRACKS(crack) {
        Way way;
        FN(way)(ctx, crack, &way);
        ((__global int4 *)DST)[crack] = (int4)(way.next, crack, 0, FN(point_count)(&way));
    }
}
#endif

#ifdef USE_widen
// Joins up to HOPS windows. One that meets its lowest crack again has gone round, and gets no successor.
KERNEL
{
    CONTEXT;
    FOR_CRACKS(crack) {
        int4 own = WINDOWS(windows)[crack];
        for (int hop = 1; hop < HOPS && own.x >= 0; hop++) {
            const int4 next = WINDOWS(windows)[own.x];
            own.x = next.y == own.y ? -1 : next.x;
            if (next.y < own.y) own.y = next.y, own.z = own.w + next.z;
            own.w = own.x < 0 ? 0 : own.w + next.w;
        }
        ((__global int4 *)DST)[crack] = own;
    }
}
#endif

#ifdef USE_walk
// What `widen` ends in, by one work-item that visits each crack twice: far less work for a few cores. It also keeps
// each crack's own number of points.
KERNEL
{
    CONTEXT;
    __global int4 *out = (__global int4 *)DST;
    const int count = CRACK_COUNT;
    for (int crack = 0; crack < count; crack++) out[crack] = WINDOWS(windows)[crack];
    for (int head = 0; head < count; head++) {
        if (out[head].x < 0) continue;
        int left = 0, crack = head;
        do left += out[crack].w; while ((crack = out[crack].x) != head);
        do {
            const int4 link = out[crack];
            out[crack] = (int4)(-1, head, crack == head ? 0 : left, link.w);
            left -= link.w, crack = link.x;
        } while (crack != head);
    }
}
#endif

// The directory's first row counts contours and points. Then each contour has a row, in no particular order: its head,
// the head of the border to the left or -1, its first point and its length. From ARG(spans) on, by head, the last two.
#define SPAN(directory, head) ((directory) + ARG(spans) * 4L + (head) * 2L)

#ifdef USE_claim
KERNEL
{
    CONTEXT;
    FOR_CRACKS(crack) {
        if (WINDOWS(cycles)[crack].y != crack) continue;
        const int4 link = WINDOWS(links)[crack];
        const int length = link.w + WINDOWS(cycles)[link.x].z, first = atomic_add(DST + 1, length);
        const bool leftmost = !crack || TABLE(places)[2L * crack - 1] != TABLE(places)[2L * crack + 1];
        const int left_head = leftmost ? -1 : WINDOWS(cycles)[crack - 1].y;
        ((__global int4 *)DST)[atomic_inc(DST) + 1] = (int4)(crack, left_head, first, length);
        SPAN(DST, crack)[0] = first, SPAN(DST, crack)[1] = length;
    }
}
#endif

#ifdef USE_emit
KERNEL
{
    CONTEXT;
    FOR_CRACKS(crack) {
        const int4 cycle = WINDOWS(cycles)[crack];
        if (LOOPS && !cycle.w) continue;
        __global const int *span = SPAN(TABLE(directory), cycle.y);
        __global int2 *out = (__global int2 *)DST + span[0] + (cycle.y == crack ? 0 : span[1] - cycle.z);
        Way way;
        FN(way)(ctx, crack, &way);
        int2 at = way.start + (int2)(ARG(offset)[0], ARG(offset)[1]);
        if (way.alone || (way.has_first && !way.straight)) *out++ = at;
        if (way.has_first) at += way.first;
        for (int k = 0; k < (SIMPLE ? way.along > 0 : way.along); k++) *out++ = at + k * way.side;
        if (way.has_last && (way.has_first || !way.straight)) *out = at + way.along * way.side;
    }
}
#endif
