// Multiplies each pixel, extended by a 1, by a matrix of SRC_CN + 1 columns. A large matrix is a table.
#ifdef MATRIX_T
#define MATRIX __global const WORK_T *matrix
#else
#define MATRIX const WORK_T *matrix
#endif

INLINE WORK_T FN(row_product)(const SRC_T *pixel, MATRIX, int row)
{
    WORK_T sum = matrix[row * (SRC_CN + 1) + SRC_CN];
    EACH(c, SRC_CN) sum = FMA(WORK_T, (WORK_T)pixel[c], matrix[row * (SRC_CN + 1) + c], sum);
    return sum;
}

INLINE void FN(transform)(const SRC_T *pixel, DST_T *out, MATRIX)
{
#if PERSPECTIVE
    const WORK_T weight = FN(row_product)(pixel, matrix, DST_CN), inverse = 1 / weight;
    // As in cv2, a point at infinity becomes the origin.
    const bool finite = (weight > FLT_EPSILON) | (weight < -FLT_EPSILON);
    EACH(c, DST_CN) out[c] = finite ? FN(row_product)(pixel, matrix, c) * inverse : 0;
#else
    EACH(c, DST_CN) out[c] = SAT(DST_T, WORK_T, FN(row_product)(pixel, matrix, c));
#endif
}
