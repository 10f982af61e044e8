INLINE DST_T FN(select)(SRC_T chosen, SRC1_T otherwise, SRC2_T mask) { return mask ? chosen : otherwise; }
