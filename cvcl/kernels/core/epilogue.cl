// The end of a product or a layer: bias, activation, and the store of STORE_N neighbours.
// Needs: WORK_T, STORE_N, and optionally the table `bias`, FLOOR_AT and CEILING_AT.

// Only the first `count` values are stored.
INLINE void FN(finish)(CTX, const WORK_T *values, int channel, long at, int count)
{
    __global STORED(DST_T) *to = DST + at;
    union {
        STORED(DST_T) element[STORE_N];
#if STORE_N > 1
        PASTE(STORED(DST_T), STORE_N) whole;
#endif
    } run;
    EACH(i, STORE_N) {
        WORK_T value = values[i];
#ifdef BIAS_T
        value += UNPACK(BIAS_T, TABLE(bias)[channel]);
#endif
#ifdef FLOOR_AT
        value = MAX(value, (WORK_T)FLOOR_AT);
#endif
#ifdef CEILING_AT
        value = MIN(value, (WORK_T)CEILING_AT);
#endif
        run.element[i] = PACK(DST_T, value);
    }
#if STORE_N > 1
    if (count >= STORE_N && (LOOPS || (size_t)to % sizeof(run) == 0)) {
        if (LOOPS) PASTE(vstore, STORE_N)(run.whole, 0, to);
        else *(__global PASTE(STORED(DST_T), STORE_N) *)to = run.whole;
        return;
    }
#endif
    EACH(i, STORE_N) if (i < count) to[i] = run.element[i];
}
