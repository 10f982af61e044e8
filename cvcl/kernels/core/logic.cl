// Comparisons and bitwise operations.

#ifdef USE_extreme
INLINE DST_T FN(extreme)(DST_T a, DST_T b) { return EXTREME(a, b); }
#endif

#ifdef USE_compare
INLINE DST_T FN(compare)(WORK_T a, WORK_T b) { return a OPERATOR b ? 255 : 0; }
#endif

#ifdef USE_between
INLINE DST_T FN(between)(SRC_T value, SRC_T low, SRC_T high, uchar inside)
{
    return (value >= low) & (value <= high) ? inside : ~inside;
}
#endif

#ifdef USE_in_range
// A bound of one channel is for all.
INLINE void FN(in_range)(const SRC_T *pixel, const SRC_T *low, const SRC_T *high, DST_T *out)
{
    int inside = 1;
    EACH(c, SRC_CN) inside &= (pixel[c] >= low[c % SRC1_CN]) & (pixel[c] <= high[c % SRC2_CN]);
    *out = -inside;
}
#endif

#if defined(USE_bitwise) || defined(USE_inverted)
// The bits of a value as it is stored, and back.
#define BITS(v) PASTE(as_, UNSIGNED(DST_T))((STORED(DST_T))PACK(DST_T, v))
#define FROM_BITS(v) UNPACK(DST_T, PASTE(as_, STORED(DST_T))((UNSIGNED(DST_T))(v)))
#endif

#ifdef USE_bitwise
INLINE DST_T FN(bitwise)(DST_T a, DST_T b) { return FROM_BITS(BITS(a) OPERATOR BITS(b)); }
#endif

#ifdef USE_inverted
INLINE DST_T FN(inverted)(DST_T a) { return HIGHEST(DST_T) == 1 ? !a : FROM_BITS(~BITS(a)); }
#endif
