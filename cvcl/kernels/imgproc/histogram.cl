#ifdef USE_bin
#include "core/precise.h"

// Adds one channel's bin to the index of the dimensions before it. -1 stands for a pixel that is not counted.
#ifdef REAL_T
#define BINNING int count, float low, float high, REAL_T scale, REAL_T offset
#else
#define BINNING int count, uint first, uint width, uint scale, uint offset, uint shift
#endif
#ifdef SRC1_T
INLINE int FN(bin)(SRC_T value, int before, BINNING)
{
#else
INLINE int FN(bin)(SRC_T value, BINNING)
{
    const int before = 0;
#endif
#ifndef REAL_T
    const int bin = value - first < width ? (int)((value - first) * scale + offset >> shift) : -1;
#else
    const bool inside = (value >= low) & (value < high);
    const REAL_T place = P_ADD(REAL_T, P_MUL(REAL_T, P_OF(REAL_T, SRC_T, inside ? value : 0), scale), offset);
    const int below = P_FLOOR(REAL_T, place), bin = inside ? CLAMP(below, 0, count - 1) : -1;
#endif
    return (before | bin) < 0 ? -1 : before * count + bin;
}
#endif

#ifdef USE_count
#include "engine/fence.h"
// Counts the values below `bins` in each tile of an image, where the mask, if there is one, is set. `parts` groups
// share a tile. With SLOTS, each counts in local memory and leaves a row of the result. With COPIES, a lone work-item
// has that many rows, so that equal neighbours do not wait for each other. Otherwise all add to a row of zeros.
KERNEL
{
    CONTEXT;
    const uint item = get_local_id(0), bins = ARG(bins), parts = ARG(parts), tile = (uint)get_group_id(0) / parts;
    const int left = tile % ARG(tiles_across) * ARG(width), top = tile / ARG(tiles_across) * ARG(height);
#if SLOTS
    __local uint counts[SLOTS];
    for (uint bin = item; bin < SLOTS; bin += GROUP) counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#define COUNT(i, bin) atomic_inc(counts + (bin))
#elif COPIES
    __global uint *counts = DST + get_group_id(0) * COPIES * (long)bins;
    for (uint bin = 0; bin < COPIES * bins; bin++) counts[bin] = 0;
#define COUNT(i, bin) (counts + (i) % COPIES * bins)[bin]++
#else
#define COUNT(i, bin) atomic_inc(DST + (long)tile * bins + (bin))
#endif
#define VALUE(i) (uint)run[(i) * SRC_CN + CHANNEL]
#ifdef SRC1_T
#define TAKE(i) if (mask[i] && (ALL_FIT || VALUE(i) < bins)) COUNT(i, VALUE(i))
#else
#define TAKE(i) if (ALL_FIT || VALUE(i) < bins) COUNT(i, VALUE(i))
#endif

    const uint across = (ARG(width) + LENGTH - 1) / LENGTH, runs = across * ARG(height);
#if COPIES
    // A CPU's prefetcher follows runs that are neighbours.
    const uint share = (runs + parts - 1) / parts, first = (get_group_id(0) - tile * parts) * share;
    for (uint at = first; at < min(first + share, runs); at++) {
#else
    for (uint at = (get_group_id(0) - tile * parts) * GROUP + item; at < runs; at += parts * GROUP) {
#endif
        const int y = at / across, x = (at - y * across) * LENGTH, n = min(LENGTH, ARG(width) - x);
        SRC_T spare[LENGTH * SRC_CN] RUN_ALIGNED;
        const SRC_T *run = SRC_PEEK(left + x, top + y, WIDE ? LENGTH : n, spare);
#ifdef SRC1_T
        SRC1_T mask[LENGTH] RUN_ALIGNED;
        SRC1_RUN(left + x, top + y, WIDE ? LENGTH : n, mask);
#endif
#if WIDE
        if (n == LENGTH) {
            EACH(i, LENGTH) TAKE(i);
        } else {
            FOR_RUN(i, n, LENGTH) TAKE(i);
        }
#else
        for (uint four = 0; four < n / 4; four++) { EACH(k, 4) TAKE(4 * four + k); }
        for (uint i = n / 4 * 4; i < n; i++) TAKE(i);
#endif
    }
#ifdef ONE_LAUNCH
    // The groups add their counts in a table of zeros. The last to do so takes them out, which leaves zeros again.
    volatile __global uint *meeting = (volatile __global uint *)TABLE(meeting);
    __local int is_last;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = item; bin < bins; bin += GROUP) if (counts[bin]) atomic_add(meeting + bin, counts[bin]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (item == 0) {
        GLOBAL_FENCE;
        is_last = atomic_inc(meeting + bins) == parts - 1;
        if (is_last) {
            meeting[bins] = 0;
            GLOBAL_FENCE;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint bin = item; is_last && bin < bins; bin += GROUP) DST[bin] = atomic_xchg(meeting + bin, 0);
#elif SLOTS
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = item; bin < bins; bin += GROUP) DST[get_group_id(0) * (long)bins + bin] = counts[bin];
#endif
}
#endif

#ifdef USE_add_counts
INLINE float FN(add_counts)(float counts, float earlier) { return counts + earlier; }
#endif
