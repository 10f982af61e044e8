INLINE DST_T FN(select)(SRC_T chosen, SRC1_T otherwise, SRC2_T mask)
{
#if IS_FLOAT(DST_T)
    return mask ? chosen : otherwise;
#else
    // Intel's CPU runtime makes a branch of a choice that several channels share.
    const DST_T ones = -(DST_T)(mask != 0);
    return (chosen & ones) | (otherwise & ~ones);
#endif
}
