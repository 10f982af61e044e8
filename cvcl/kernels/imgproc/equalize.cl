#if defined(USE_levels) || defined(USE_tile_levels)
#include "core/scan.h"
GROUP_SCAN(FN(scan), uint, 1)
// One group turns a tile's counts into its table of new levels. Each work-item has SHARE neighbouring bins.
#define SHARE (BINS / GROUP)

INLINE uint FN(count)(CTX, int bin)
{
    __global const uint *from = TABLE(counts) + (long)get_group_id(0) * ARG(parts) * BINS + bin;
    uint count = 0;
    PRAGMA(unroll TURNS) for (int part = 0; part < ARG(parts); part++) count += from[part * BINS];
    return min(count, ARG(clip));
}

#ifdef USE_tile_levels
INLINE void FN(put)(CTX, int bin, DST_T level)
{
#if CELLS
    // A cell is the region between four tiles' centres, and holds their four levels side by side.
    const int across = ARG(tiles_across), down = ARG(tiles_down), tile = get_group_id(0);
    const int column = tile % across, row = tile / across;
    EACH(y, 4) EACH(x, 4) {
        const int cell_x = column + x / 2, cell_y = row + y / 2;
        if (clamp(cell_x - 1 + x % 2, 0, across - 1) == column && clamp(cell_y - 1 + y % 2, 0, down - 1) == row)
            DST[((long)(cell_y * (across + 1) + cell_x) * BINS + bin) * 4 + y % 2 * 2 + x % 2] = level;
    }
#else
    DST[get_group_id(0) * BINS + bin] = level;
#endif
}
#endif

KERNEL
{
    CONTEXT;
    __local uint shared[2 * GROUP];
    const int first = get_local_id(0) * SHARE;
    uint own = 0, first_in_use = 0, total;
    for (int k = 0; k < SHARE; k++) {
        own += FN(count)(ctx, first + k);
        first_in_use = first_in_use ? first_in_use : own;
    }
    uint sum = own;
    FN(scan)(&sum, &total, shared, GROUP);
#define COUNT(bin) (SHARE == 1 ? own : FN(count)(ctx, bin))

#ifdef USE_levels
    // The darkest level in use becomes 0, unless it is the only one.
    __local uint darkest;
    if (own && !sum) darkest = first_in_use;
    barrier(CLK_LOCAL_MEM_FENCE);
    const float scale = 255.0f / (total - darkest);
    for (int bin = first; bin < first + SHARE; bin++) {
        sum += COUNT(bin);
        DST[bin] = total == darkest ? bin : SAT(uchar, float, (max(sum, darkest) - darkest) * scale);
    }
#else
    // What was clipped goes to all bins alike, and the remainder to evenly spaced ones from bin 0 on.
    const uint excess = ARG(area) - total, remainder = excess % BINS, spacing = BINS / max(remainder, 1u);
    for (uint bin = first; bin < first + SHARE; bin++) {
        sum += COUNT(bin);
        const uint below = sum + excess / BINS * (bin + 1) + min(bin / spacing + 1, remainder);
        FN(put)(ctx, bin, SAT(DST_T, float, below * ARG(scale)));
    }
#endif
}
#endif

#ifdef USE_shift_down
INLINE SRC_T FN(shift_down)(SRC_T value) { return value >> SHIFT; }
#endif

#ifdef USE_blend_tiles
// Adding this rounds a small float, and leaves the integer in its low bits. GPUs convert at a fraction of that speed.
#define ROUNDER 0x1.8p23f
#define AS_FLOAT(integer) (as_float(as_int(ROUNDER) | (integer)) - ROUNDER)
#define ROUNDED(number) (as_int((number) + ROUNDER) - as_int(ROUNDER))

// The cell that holds a coordinate, and how far along it that is.
INLINE int FN(cell)(float at, float step, int tiles, float *along)
{
    const float place = at * step - 0.5f, nearest = place + ROUNDER - ROUNDER;
    const float before = nearest > place ? nearest - 1 : nearest;
    *along = place - before;
    return MIN((uint)(ROUNDED(before) + 1), (uint)tiles);
}

INLINE void FN(blend_tiles_run)(CTX, int x, int y, const int n, DST_T *out)
{
    SRC_T spare[RUN] RUN_ALIGNED;
    // PoCL 7 vectorises no look-up in a table whose results go straight to the image.
    DST_T results[RUN] RUN_ALIGNED;
    const SRC_T *run = SRC_PEEK(x, y, n, spare);
    const int across = ARG(tiles_across), down = ARG(tiles_down);
    float lower;
    const int cell_y = FN(cell)(y, ARG(step_y), down, &lower);
    FOR_RUN(i, n, RUN) {
        float right, levels[4];
        const int cell_x = FN(cell)((float)x + i, ARG(step_x), across, &right), bin = run[i] >> SHIFT;
#if CELLS
        const uint four = ((__global const uint *)TABLE(levels))[(cell_y * (across + 1) + cell_x) * BINS + bin];
        EACH(k, 4) levels[k] = AS_FLOAT(four >> 8 * k & 255);
#else
        EACH(k, 4) {
            const int tile = CLAMP(cell_y - 1 + k / 2, 0, down - 1) * across + CLAMP(cell_x - 1 + k % 2, 0, across - 1);
            levels[k] = AS_FLOAT(TABLE(levels)[tile * BINS + bin]);
        }
#endif
        const float above = levels[0] * (1 - right) + levels[1] * right;
        const float below = levels[2] * (1 - right) + levels[3] * right;
        results[i] = ROUNDED(above * (1 - lower) + below * lower) << SHIFT;
    }
    FOR_RUN(i, n, RUN) out[i] = results[i];
}

INLINE void FN(blend_tiles)(CTX, int x, int y, DST_T *out) { FN(blend_tiles_run)(ctx, x, y, 1, out); }
#endif
