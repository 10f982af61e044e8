// A complex matrix as a real one. Each number becomes (re, im) along x or y, or with both, the block that multiplies.
INLINE void FN(as_real)(CTX, int x, int y, DST_T *out)
{
    SRC_T number[2];
    SRC(x >> WIDER, y >> TALLER, number);
    const int odd_x = x & WIDER, odd_y = y & TALLER;
    const bool negated = WIDER && TALLER && (TRANSPOSED ? odd_x : odd_y);
    *out = odd_x == odd_y ? number[0] : negated ? -number[1] : number[1];
}
