INLINE DST_T FN(laplacian)(SRC_T across, SRC1_T down, WORK_T scale, WORK_T delta)
{
    return SAT(DST_T, WORK_T, FMA(WORK_T, (WORK_T)(across + down), scale, delta));
}
