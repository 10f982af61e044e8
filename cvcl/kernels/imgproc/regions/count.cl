INLINE int FN(count)(SRC_T word) { return popcount(word); }
