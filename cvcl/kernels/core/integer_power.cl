// Exact powers of integers, which saturate.
INLINE DST_T FN(integer_power)(SRC_T x, int exponent)
{
    const bool negative = x < 0 && exponent & 1;
    ulong square = x < 0 ? -(ulong)x : (ulong)x, result = 1;
    // cv2 rounds 1/2 up here.
    if (exponent < 0) result = square == 0 ? ULONG_MAX : square == 1 || (square == 2 && exponent == -1);
    for (; exponent > 0; exponent >>= 1) {
        if (exponent & 1) result = mul_hi(result, square) ? ULONG_MAX : result * square;
        square = square >> 32 ? ULONG_MAX : square * square;
    }
    return negative ? SAT(DST_T, long, result >> 63 ? LONG_MIN : -(long)result) : SAT(DST_T, ulong, result);
}
