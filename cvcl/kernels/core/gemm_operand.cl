// The forms in which a product reads its matrices.

#ifdef USE_packed
// A packed matrix whose rows are whole runs, which then need no shifting into place.
INLINE void FN(packed)(CTX, int x, int y, DST_T *out)
{
    *out = UNPACK(MATRIX_T, TABLE(matrix)[(INDEX_T)y * DST_COLS + x]);
}

INLINE void FN(packed_run)(CTX, int x, int y, const int n, DST_T *out)
{
    __global const STORED(MATRIX_T) *from = TABLE(matrix) + ((INDEX_T)y * DST_COLS + x);
    union { PASTE(STORED(MATRIX_T), LOAD_N) whole; STORED(MATRIX_T) element[LOAD_N]; } run;
    if ((size_t)TABLE(matrix) % sizeof(run) == 0) {
        run.whole = *(__global const PASTE(STORED(MATRIX_T), LOAD_N) *)from;
    } else {
        EACH(i, LOAD_N) run.element[i] = from[i];
    }
    EACH(i, LOAD_N) out[i] = UNPACK(MATRIX_T, run.element[i]);
}
#endif

#ifdef USE_as_real
// A complex matrix as a real one. Each number becomes (re, im) along x or y, or with both, the block that multiplies.
INLINE void FN(as_real)(CTX, int x, int y, DST_T *out)
{
    SRC_T number[2];
    SRC(x >> WIDER, y >> TALLER, number);
    const int odd_x = x & WIDER, odd_y = y & TALLER;
    const bool negated = WIDER && TALLER && (TRANSPOSED ? odd_x : odd_y);
    *out = odd_x == odd_y ? number[0] : negated ? -number[1] : number[1];
}
#endif
