#ifdef USE_select
INLINE DST_T FN(select)(SRC_T chosen, SRC1_T otherwise, SRC2_T mask)
{
#if IS_FLOAT(DST_T)
    return mask ? chosen : otherwise;
#else
    // Intel's CPU runtime makes a branch, or a masked load, of a choice.
    const DST_T ones = -(DST_T)(mask != 0);
    return (chosen & ones) | (otherwise & ~ones);
#endif
}
#endif

#ifdef USE_repeated
// A mask's value for each channel, so that a CPU selects without strides.
INLINE void FN(repeated)(const SRC_T *mask, DST_T *out) { EACH(c, DST_CN) out[c] = *mask; }

INLINE void FN(repeated_run)(const SRC_T *mask, const int n, DST_T *out)
{
    long i = 0;
#if SHUFFLES
#define OWNER(j, k) ((16 * k + j) / DST_CN % 16)
#define PUT(k) if (k < DST_CN) SIXTEEN_AT(out + i * DST_CN + 16 * k) = SHUFFLE(values, values, OWNER, k)
    SIXTEEN_OF(SRC_T);
    PRAGMA(unroll 4) for (; i + 16 <= n; i += 16) {
        const Sixteen values = SIXTEEN_AT(mask + i);
        PUT(0);
        PUT(1);
        PUT(2);
        PUT(3);
    }
#endif
    for (; i < n; i++) FN(repeated)(mask + i, out + i * DST_CN);
}
#endif
