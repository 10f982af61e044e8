#include "core/lanes.cl"
#include "core/keys.cl"
#include "engine/cache.h"
#include "core/pairs.h"

#define PLACE_T UNSIGNED(KEY_T)
#define IN_PAIRS (PAIRS_EXTREMES && WIDE && HIGHEST(KEY_T) == 255 && !MASKED && LANES == 1 && RUN * SRC_CN % 4 == 0)

#if IN_PAIRS
// The least and the greatest `byte << 8 | place` of a whole run, two at a time. Places count backwards in the greatest.
INLINE void FN(pair_bounds)(const uchar *run, const bool placed, int *low, int *high)
{
    uint lows = UINT_MAX, highs = 0;
    EACH(w, RUN * SRC_CN / 4) EACH(k, 2) {
        const uint word = word_of(run, RUN * SRC_CN, w), places = (4 * w + k) * 0x101 + 0x200;
        const uint pair = placed ? permute(word, places, 0x2504 + k * 0x1010) : word << 8 * k;
        lows = pair_min(lows, pair), highs = pair_max(highs, placed ? pair ^ 0xff00ff : pair);
    }
    *low = min(half_of(lows, 0), half_of(lows, 1)), *high = max(half_of(highs, 0), half_of(highs, 1));
}
#endif

// As functions, these stay in a narrow type's width when they are vectorised.
INLINE PLACE_T FN(lesser)(PLACE_T a, PLACE_T b) { return MIN(a, b); }
INLINE PLACE_T FN(greater)(PLACE_T a, PLACE_T b) { return MAX(a, b); }

// Each lane's lowest and highest key in a run. With nothing to count, they are those of the type, swapped.
INLINE void FN(run_bounds)(RUNS, int n, KEY_T *lows, KEY_T *highs)
{
#if IN_PAIRS
    if (n == RUN) {
        int low, high;
        FN(pair_bounds)(run, false, &low, &high);
        *lows = low >> 8, *highs = high >> 8;
        return;
    }
#endif
#if LOOPS && IN_LINES && !MASKED && SRC_CN == 1 && !IS_FLOAT(SRC_T)
    // A line of lows and one of highs stand for a long run. They take eight lines at a time, between prefetches.
#define LINE (64 / BYTES(SRC_T))
    SRC_T folded[2 * LINE] RUN_ALIGNED;
    if (n >= 8 * LINE) {
        FOR_RUN(j, LINE, LINE) folded[j] = folded[LINE + j] = run[j];
        PRAGMA(nounroll) for (int first = 0; first < n; first += 8 * LINE) {
            const SRC_T *lines = run + MIN(first, n - 8 * LINE);
            EACH(k, 8) PREFETCH(lines + n + k * LINE);
            FOR_RUN(j, LINE, LINE) {
                SRC_T low = folded[j], high = folded[LINE + j];
                EACH(k, 8) {
                    const SRC_T value = lines[k * LINE + j];
                    low = value < low ? value : low;
                    high = value > high ? value : high;
                }
                folded[j] = low, folded[LINE + j] = high;
            }
        }
        run = folded, n = 2 * LINE;
    }
#endif
    // Counted from the lowest key, or from just past the highest, NaNs wrap around to the end that loses.
    const PLACE_T bottom = FN(key)(LOWEST(SRC_T)), past = (PLACE_T)FN(key)(HIGHEST(SRC_T)) + 1;
    PLACE_T low[LANES], high[LANES];
    EACH(c, LANES) low[c] = past - 1 - bottom, high[c] = bottom - past;
    FOR_RUN(i, n, RUN) {
        const PLACE_T kept = -(PLACE_T)SELECTED(i);
        EACH(c, SRC_CN) {
            const PLACE_T key = FN(key)(run[i * SRC_CN + c]);
            low[LANE(c)] = FN(lesser)(low[LANE(c)], (key - bottom) | ~kept);
            high[LANE(c)] = FN(greater)(high[LANE(c)], (key - past) & kept);
        }
    }
    EACH(c, LANES) {
#if LOOPS
        // Otherwise LLVM pairs the two bounds in a short vector, and then leaves the loop above as it is.
        volatile
#endif
        const PLACE_T lowest = low[c], highest = high[c];
        lows[c] = lowest + bottom, highs[c] = highest + past;
    }
}

#ifdef USE_bounds
// The total is the lanes' lowest values, then their highest.
INLINE void FN(bounds_start)(DST_T *total)
{
    EACH(c, LANES) total[c] = HIGHEST(SRC_T), total[LANES + c] = LOWEST(SRC_T);
}

INLINE void FN(bounds_merge)(DST_T *total, const DST_T *other)
{
    EACH(c, LANES) total[c] = MIN(total[c], other[c]), total[LANES + c] = MAX(total[LANES + c], other[LANES + c]);
}

INLINE void FN(bounds_add)(CTX, DST_T *total, RUNS, const int n, long index)
{
    KEY_T low[LANES], high[LANES];
    FN(run_bounds)(PASS_RUNS, n, low, high);
    DST_T found[TOTAL_N];
    EACH(c, LANES) found[c] = VALUE_OF(low[c]), found[LANES + c] = VALUE_OF(high[c]);
    FN(bounds_merge)(total, found);
}
#endif

#ifdef USE_extremes
// The total has a rank for the minimum and one for the maximum; the lowest rank wins. A narrow type's rank is its key
// above 46 bits of index. A wider type's is its key, and two indices follow. LONG_MAX is the index of nothing.
#define PACKED (TOTAL_N == 2)
// A search for a place ends with the piece of a run that holds it.
#define PIECE MIN(RUN, 256)
#define RANK(k, key) ((long)(key) ^ -(k) ^ (BYTES(SRC_T) == 8 && !IS_SIGNED(SRC_T) ? LONG_MIN : 0))
#define PACKED_RANK(k, key, index) (RANK(k, key) * (1L << 46) + (index))

INLINE void FN(extremes_start)(long *total) { EACH(k, TOTAL_N) total[k] = LONG_MAX; }

INLINE void FN(extremes_merge)(long *total, const long *other)
{
    EACH(k, 2) {
#if PACKED
        total[k] = MIN(total[k], other[k]);
#else
        if (other[k] < total[k] || (other[k] == total[k] && other[k + 2] < total[k + 2]))
            total[k] = other[k], total[k + 2] = other[k + 2];
#endif
    }
}

INLINE void FN(extremes_add)(CTX, long *total, RUNS, const int n, long index)
{
#if PACKED && WIDE
    // A GPU's work-item sees too few runs for records to be rare, so each element carries its place along.
    int low = INT_MAX, high = INT_MIN;
#if IN_PAIRS
    if (n == RUN) FN(pair_bounds)(run, true, &low, &high);
    else
#endif
    FOR_RUN(i, n, RUN) if (SELECTED(i)) low = min(low, run[i] * 256 + i), high = max(high, run[i] * 256 + (255 - i));
    const long found[2] = {PACKED_RANK(0, low >> 8, index + (low & 255)),
                           PACKED_RANK(1, high >> 8, index + (~high & 255))};
    if (!MASKED || low != INT_MAX) FN(extremes_merge)(total, found);
#else
    KEY_T keys[2];
    FN(run_bounds)(PASS_RUNS, n, keys, keys + 1);
    // A work-item meets its runs in order, so only a new record needs its place found.
    EACH(k, 2) {
        const long rank = PACKED ? PACKED_RANK(k, keys[k], index) : RANK(k, keys[k]);
        if (rank >= total[k] && total[TOTAL_N - 2 + k] != LONG_MAX) continue;
        int at = RUN;
        for (int first = 0; first < n && at == RUN; first += PIECE) FOR_RUN(i, MIN(n - first, PIECE), PIECE) {
            const int here = WIDE ? i : first + i;
            const int if_here = SELECTED(here) & (FN(key)(run[here]) == keys[k]) ? here : RUN;
            at = MIN(at, if_here);
        }
        if (at < RUN) total[k] = rank, total[TOTAL_N - 2 + k] = (PACKED ? rank : index) + at;
    }
#endif
}
#endif
