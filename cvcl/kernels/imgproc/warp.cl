// Where each pixel of a warp comes from. MAP names one of the cases below.
#include "engine/cache.h"
#include "imgproc/warp.h"

#define MATRIX 1
#define WIDE_MATRIX 2
#define TERMS 3
#define FLOAT_MAPS 4
#define FIXED_MAPS 5
#define GRID_BITS (TAPS == 1 ? 0 : 5)

INLINE Spot FN(spot_at)(float x, float y)
{
#if !BOUNDED
    x = spot_bounded(x);
    y = spot_bounded(y);
#endif
    return TAPS == 1 || ON_GRID ? spot_rounded(x, y, GRID_BITS) : spot_between(x, y);
}

#if MAP == MATRIX
// cv2's order of rounding, which shows in the result where a sharp edge lies far from the origin.
#if TAPS == 4 && !PERSPECTIVE
#define DOT(row) (ARG(m)[3 * row] * x + (ARG(m)[3 * row + 1] * y + ARG(m)[3 * row + 2]))
#else
#define DOT(row) FMA(float, ARG(m)[3 * row], (float)x, ARG(m)[3 * row + 1] * y + ARG(m)[3 * row + 2])
#endif
INLINE Spot FN(spot)(CTX, int x, int y)
{
#if PERSPECTIVE
    const float w = DOT(2);
    if (ON_GRID && w == 0) return FN(spot_at)(0, 0);
#if PTX
    // The steps of the device's own division, with one reciprocal for both quotients.
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(w));
#define OVER_W(v) fma(fma(-w, (v) * inverse, v), inverse, (v) * inverse)
#else
#define OVER_W(v) ((v) / w)
#endif
    return FN(spot_at)(OVER_W(DOT(0)), OVER_W(DOT(1)));
#else
    return FN(spot_at)(DOT(0), DOT(1));
#endif
}

#elif MAP == WIDE_MATRIX
#define DOT(row) (ARG(m)[3 * row + 1] * y + ARG(m)[3 * row + 2] + ARG(m)[3 * row] * x)
INLINE Spot FN(spot)(CTX, int x, int y)
{
    const REAL_T w = DOT(2), scale = w != 0 ? (1 << GRID_BITS) / w : 0, far = SPOT_FAR * (1 << GRID_BITS);
    const REAL_T col = DOT(0) * scale, row = DOT(1) * scale;
    return spot_on_grid(ROUND(REAL_T, SPOT_WITHIN(col, far)), ROUND(REAL_T, SPOT_WITHIN(row, far)), GRID_BITS);
}

#elif MAP == TERMS
// An affine map as the sum of a column's and a row's terms, each with 10 binary places.
#define TERM(axis) ((TABLE(cols)[axis * DST_COLS + x] + TABLE(rows)[axis * DST_ROWS + y] + (512 >> GRID_BITS)) \
    >> (10 - GRID_BITS))
INLINE Spot FN(spot)(CTX, int x, int y) { return spot_on_grid(TERM(0), TERM(1), GRID_BITS); }

#else
#ifndef SRC2_T
#define SRC2_T short
#endif
#define SECOND_MAP (MAPS == 2)

// `second` is the y of two float maps, or the fractions of a fixed-point one.
INLINE Spot FN(mapped)(int x, int y, const SRC1_T *first, SRC2_T second)
{
#if MAP == FIXED_MAPS
    Spot spot = spot_unpacked(first[0], first[1], second);
    if (TAPS == 1) spot = spot_on_grid(spot.x + (spot.across >= 0.5f), spot.y + (spot.down >= 0.5f), 0);
#else
    const float col = first[0], row = SECOND_MAP ? second : first[SRC1_CN - 1];
    if (RELATIVE && !ON_GRID) return FN(spot_at)(col + x, row + y);
    Spot spot = FN(spot_at)(col, row);
#endif
    spot.x += RELATIVE * x;
    spot.y += RELATIVE * y;
    return spot;
}

INLINE Spot FN(spot)(CTX, int x, int y)
{
    SRC1_T first[SRC1_CN];
    SRC2_T second = 0;
    SRC1(x, y, first);
#if SECOND_MAP
    SRC2(x, y, &second);
#endif
    return FN(mapped)(x, y, first, second);
}
#endif

#include "imgproc/sampler.cl"

INLINE void FN(warp)(CTX, int x, int y, DST_T *out) { FN(sample_at)(ctx, x, y, FN(spot)(ctx, x, y), out); }

#if LOOPS
#if TAPS <= 4
// Blends the taps at some sites.
INLINE void FN(blend_sites)(CTX, const long *sites, const float *across, const float *down, const int count, DST_T *out)
{
#if defined(ADDRESS) && CACHE_HINTS
    // A slanted line leaves the processor nothing to predict.
    for (int i = 0; i < count; i += 4) PREFETCH(ADDRESS(sites[i], TAPS + 1));
#endif
#if IN_LANES
    FN(Collected) collected[TAPS];
#endif
    FOR_SCATTERED(i, count) {
        FN(Taps) taps[TAPS] = {0};
        EACH(j, TAPS) FN(read_below)(ctx, sites[i], j, taps + j);
#if IN_LANES
        EACH(j, TAPS) COLLECT(collected[j], i, taps[j]);
    }
    FOR_SIXTEENS(i, count) {
        FN(Taps) taps[TAPS];
        EACH(j, TAPS) RECALL(collected[j], i, taps[j]);
#endif
        FN(blend)(taps, across[i], down[i], out + i * DST_CN);
    }
}
#endif

// Only the reads, and the pixels at the source's edge, are done one at a time: positions and blends are vector loops.
INLINE void FN(piece)(CTX, int x, int y, const int count, DST_T *out)
{
    long sites[PIECE] RUN_ALIGNED;
    int cols[PIECE] RUN_ALIGNED, rows[PIECE] RUN_ALIGNED;
    float across[PIECE] RUN_ALIGNED, down[PIECE] RUN_ALIGNED;
#if MAP >= FLOAT_MAPS
    SRC1_T first[PIECE * SRC1_CN] RUN_ALIGNED;
    SRC2_T second[PIECE] RUN_ALIGNED;
    SRC1_RUN(x, y, count, first);
#if SECOND_MAP
    SRC2_RUN(x, y, count, second);
#endif
#define SPOT(i) FN(mapped)(x + i, y, first + i * SRC1_CN, SECOND_MAP ? second[i] : 0)
#else
#define SPOT(i) FN(spot)(ctx, x + i, y)
#endif
    int inside = 0, beyond = 0;
    FOR_SIXTEENS(i, count) {
        const Spot spot = SPOT((int)i);
        const bool is_inside = FN(inside)(ctx, spot);
        // The others read the first pixel, for nothing.
        sites[i] = SITE(is_inside ? spot.x - BEFORE : 0, is_inside ? spot.y - BEFORE : 0);
        cols[i] = spot.x, rows[i] = spot.y, across[i] = spot.across, down[i] = spot.down;
        inside += is_inside, beyond += FN(beyond)(ctx, spot);
    }
    if (HAS_OUTSIDE && beyond == count) {
        FOR_RUN(i, count, PIECE) FN(outside)(ctx, x + i, y, out + i * DST_CN);
        return;
    }
#if TAPS <= 4
    if (inside) FN(blend_sites)(ctx, sites, across, down, count, out);
    if (inside == count) return;
#endif
    FOR_SCATTERED(i, count) {
        const Spot spot = {cols[i], rows[i], across[i], down[i]};
        if (TAPS > 4 || !FN(inside)(ctx, spot)) FN(sample_at)(ctx, x + i, y, spot, out + i * DST_CN);
    }
}

INLINE void FN(warp_run)(CTX, int x, int y, const int n, DST_T *out)
{
    // Pixels outside the row are not wanted, and have no entry in maps and tables.
    const int end = MIN(n, DST_COLS - x);
    for (int i = MAX(-x, 0); i < end; i += PIECE) FN(piece)(ctx, x + i, y, MIN(PIECE, end - i), out + i * DST_CN);
}
#else
#include "core/pairs.h"
#include "imgproc/singly.cl"

// Along a row, an affine map's coordinates only rise or only fall, so a run's ends speak for it.
#if MAP == MATRIX && BOUNDED && !PERSPECTIVE
#define TELLS(i) ((i) == 0 || (i) == n - 1)
#else
#define TELLS(i) true
#endif

// A matrix holds outside the row too, but maps and tables do not.
#define COLUMN(i) CLAMP(x + (i), 0, DST_COLS - 1)

INLINE void FN(outer_run)(CTX, int x, int y, const int n, const Spot *spots, DST_T *out)
{
    bool beyond = HAS_OUTSIDE;
    FOR_RUN(i, n, RUN) beyond &= FN(beyond)(ctx, spots[i]);
    if (beyond) { FOR_RUN(i, n, RUN) FN(outside)(ctx, COLUMN(i), y, out + i * DST_CN); }
    else FN(singly)(ctx, x, y, n, 0, 0, out);
}

// Branches would make each pixel wait for the loads of the one before, so the usual run has one test for all.
INLINE void FN(warp_run)(CTX, int x, int y, const int n, DST_T *out)
{
    Spot spots[RUN];
    bool inside = true;
    FOR_RUN(i, n, RUN) {
        spots[i] = FN(spot)(ctx, MAP < TERMS ? x + i : COLUMN(i), y);
        if (TELLS(i)) inside &= FN(inside)(ctx, spots[i]);
    }
#if PTX >= 75 && BYTES(DST_T) == 1 && TAPS == 2 && !ON_GRID
    // The branches meet in whole words, which saves taking them apart.
#define WORDS ((RUN * DST_CN + 3) / 4)
    uint words[WORDS];
    if (inside) {
        float values[4 * WORDS] = {0};
        FOR_RUN(i, n, RUN) {
            FN(Taps) rows[TAPS];
            EACH(j, TAPS) FN(taps)(ctx, spots[i], j, true, 0, rows + j);
            EACH(c, DST_CN) values[i * DST_CN + c] = FN(between)(rows, c, spots[i].across, spots[i].down);
        }
        EACH(k, WORDS) words[k] = rounded_bytes(values + 4 * k);
    } else {
        FN(outer_run)(ctx, x, y, n, spots, out);
        EACH(k, WORDS) words[k] = word_of(out, n * DST_CN, k);
    }
    FOR_RUN(e, n * DST_CN, RUN * DST_CN) out[e] = words[e / 4] >> e % 4 * 8;
#else
    if (inside) { FOR_RUN(i, n, RUN) FN(interpolate)(ctx, spots[i], true, 0, out + i * DST_CN); }
    else FN(outer_run)(ctx, x, y, n, spots, out);
#endif
}
#endif
