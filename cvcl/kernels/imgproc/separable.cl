INLINE void FN(separable_row)(CTX, ROW, MID_T *out)
{
    int sum = 0;
    EACH(k, KW) sum += ROW_TAP(k) * ARG(across)[k];
    *out = sum;
}

INLINE DST_T FN(separable)(CTX, WINDOW)
{
    int sum = 1 << 15;
    EACH(k, KH) sum += TAP(0, k) * ARG(down)[k];
    return sum >> 16;
}
