// Builds a pixel from the channels of up to four sources, counted through all of them. In ORDER, -1 stands for zero.
INLINE void FN(mix)(
    const SRC_T *first,
#ifdef SRC1_T
    const SRC_T *second,
#endif
#ifdef SRC2_T
    const SRC_T *third,
#endif
#ifdef SRC3_T
    const SRC_T *fourth,
#endif
    DST_T *out)
{
    const short order[DST_CN] = {ORDER};
    EACH(c, DST_CN) {
        int at = order[c];
        DST_T value = 0;
        if (at >= 0 && at < SRC_CN) value = first[at];
#ifdef SRC1_T
        at -= SRC_CN;
        if (at >= 0 && at < SRC1_CN) value = second[at];
#endif
#ifdef SRC2_T
        at -= SRC1_CN;
        if (at >= 0 && at < SRC2_CN) value = third[at];
#endif
#ifdef SRC3_T
        at -= SRC2_CN;
        if (at >= 0 && at < SRC3_CN) value = fourth[at];
#endif
        out[c] = value;
    }
}
