#ifdef USE_excess
INLINE DST_T FN(excess)(SRC_T more, SRC1_T less) { return SAT(DST_T, SRC_T, more - less); }
#endif

#ifdef USE_complement
INLINE DST_T FN(complement)(SRC_T value) { return ~value; }
#endif

#ifdef USE_both
INLINE DST_T FN(both)(SRC_T hits, SRC1_T misses) { return hits & misses; }
#endif
