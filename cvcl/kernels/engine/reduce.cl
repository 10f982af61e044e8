// The reduction skeleton. Each group folds its tiles and leaves a partial total in `scratch`; one group then folds
// those. The order is fixed, so the same input gives the same bits.
#include "engine/fence.h"

// Leaves the group's total with work-item 0.
INLINE void fold_group(TOTAL_T *total, __local TOTAL_T *shared)
{
#if GROUP > 1
    const int item = get_local_id(0);
    for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        // Each round has places of its own, so one barrier is enough.
        if (item >= reach && item < 2 * reach) { EACH(k, TOTAL_N) shared[k * GROUP + item] = total[k]; }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach) {
            TOTAL_T other[TOTAL_N];
            EACH(k, TOTAL_N) other[k] = shared[k * GROUP + item + reach];
            MERGE(total, other);
        }
    }
#endif
}

KERNEL
{
    CONTEXT;
    __local TOTAL_T shared[TOTAL_N * GROUP];
    __local int is_last;
    volatile __global int *finished = (volatile __global int *)scratch;
    volatile __global TOTAL_T *partials = (volatile __global TOTAL_T *)(scratch + 64);
    const int item = get_local_id(0), groups = ctx->p.grid.groups;
    TOTAL_T total[TOTAL_N];

    if (ctx->p.grid.pass == 0) {
        START(total);
        const uint own = get_group_id(0), tiles = ctx->p.grid.tiles;
#if SPAN > 1
        // A CPU then reads on where it has prefetched. Bands side by side would be met out of order, and have no span.
        for (uint tile = (ulong)own * tiles / groups, end = (own + 1UL) * tiles / groups; tile < end; tile++)
#else
        for (uint tile = own; tile < tiles; tile += groups)
#endif
            do_tile(ctx, tile, total);
        fold_group(total, shared);
        if (item == 0) {
            EACH(k, TOTAL_N) partials[k * groups + own] = total[k];
#if ONE_LAUNCH
            GLOBAL_FENCE;
            is_last = atomic_inc(finished) == groups - 1;
            if (is_last) GLOBAL_FENCE;
#else
            is_last = 0;
#endif
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!is_last) return;
    }

    START(total);
#if PTX && !MANY_CHANNELS
    PRAGMA(unroll 3)
#endif
    for (int group = item; group < groups; group += get_local_size(0)) {
        TOTAL_T other[TOTAL_N];
        EACH(k, TOTAL_N) other[k] = partials[k * groups + group];
        MERGE(total, other);
    }
    fold_group(total, shared);
    if (item == 0) {
        EACH(k, TOTAL_N) RESULT[k] = total[k];
        *finished = 0;
    }
}
