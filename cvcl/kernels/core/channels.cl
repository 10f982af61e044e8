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

#if defined(SRC3_T) && DST_CN * BYTES(DST_T) == 4
// Four planes of bytes, in order. Intel's CPU runtime leaves a loop of `mix` over them scalar.
INLINE void FN(mix_run)(const SRC_T *a, const SRC_T *b, const SRC_T *c, const SRC_T *d, const int n, DST_T *out)
{
    ANYWHERE(Pixel, uint all);
    FOR_APART(i, n, RUN) ((Pixel *)out)[i].all = (uchar)a[i] | (uchar)b[i] << 8 | (uchar)c[i] << 16 | (uint)d[i] << 24;
}
#endif
