// Needs WORK_T, which holds both operands and their result.
INLINE DST_T FN(add)(WORK_T a, WORK_T b) { return SAT(DST_T, WORK_T, a + b); }
INLINE DST_T FN(subtract)(WORK_T a, WORK_T b) { return SAT(DST_T, WORK_T, a - b); }
INLINE DST_T FN(absdiff)(WORK_T a, WORK_T b) { return SAT(DST_T, WORK_T, a > b ? a - b : b - a); }
