// The total is {lowest key, highest key, index of each}; an index of -1 means that there is none yet.

// A key is a signed integer that orders as its value does.
#if BYTES(SRC_T) == 8 || (BYTES(SRC_T) == 4 && !IS_SIGNED(SRC_T))
#define KEY_T long
#else
#define KEY_T int
#endif

INLINE KEY_T FN(key)(SRC_T value)
{
#if IS_FLOAT(SRC_T)
    // Adding zero makes -0 tie with 0.
    const KEY_T bits = PASTE(as_, KEY_T)(value + (SRC_T)0);
    return bits < 0 ? bits ^ HIGHEST(KEY_T) : bits;
#else
    return BYTES(SRC_T) == 8 && !IS_SIGNED(SRC_T) ? (KEY_T)((ulong)value ^ LONG_MIN) : (KEY_T)value;
#endif
}

INLINE void FN(extremes_start)(long *total)
{
    total[0] = LONG_MAX, total[1] = LONG_MIN, total[2] = total[3] = -1;
}

INLINE void FN(extremes_merge)(long *total, const long *other)
{
    EACH(k, 2) {
        const bool beyond = k ? other[k] > total[k] : other[k] < total[k];
        if (beyond || (other[k] == total[k] && (ulong)other[k + 2] < (ulong)total[k + 2]))
            total[k] = other[k], total[k + 2] = other[k + 2];
    }
}

#ifdef SRC1_T
#define COUNTS(i) (mask[i] && run[i] == run[i])
INLINE void FN(extremes_add)(CTX, long *total, const SRC_T *run, const SRC1_T *mask, const int n, long index)
#else
#define COUNTS(i) (run[i] == run[i])
INLINE void FN(extremes_add)(CTX, long *total, const SRC_T *run, const int n, long index)
#endif
{
    KEY_T low = HIGHEST(KEY_T), high = LOWEST(KEY_T);
    FOR_RUN(i, n, RUN) {
        const KEY_T key = FN(key)(run[i]), lowering = COUNTS(i) ? key : HIGHEST(KEY_T), raising = COUNTS(i) ? key : LOWEST(KEY_T);
        low = MIN(low, lowering);
        high = MAX(high, raising);
    }
    // A work-item meets its runs in order, so only a new record needs its place found.
    if (low < total[0] || high > total[1] || total[2] < 0) {
        int low_at = RUN, high_at = RUN;
        FOR_RUN(i, n, RUN) {
            const int if_low = COUNTS(i) && FN(key)(run[i]) == low ? i : RUN;
            const int if_high = COUNTS(i) && FN(key)(run[i]) == high ? i : RUN;
            low_at = MIN(low_at, if_low);
            high_at = MIN(high_at, if_high);
        }
        const long found[4] = {low, high, index + low_at, index + high_at};
        if (low_at < RUN) FN(extremes_merge)(total, found);
    }
}
