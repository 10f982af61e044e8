// cv2's tables of components, from the tallies of statistics.cl. Row y is label y.
#define TALLY(k) TABLE(tallies)[y * 9L + (k)]

#ifdef USE_stats
INLINE void FN(stats)(CTX, int x, int y, int *out)
{
    const int area = TALLY(4), axis = x & 1, start = (axis ? ARG(rows) : ARG(cols)) - TALLY(axis);
    // cv2 gives a background without pixels the row (-1, INT_MAX, 0, 0, 0).
    *out = x < 2 ? (area ? start : axis ? INT_MAX : -1) : x < 4 && area ? TALLY(2 + axis) - start : area;
}
#else
// The bits of the float64 nearest to a sum over an area, by long division, since a device may have no float64.
INLINE void FN(centroids)(CTX, int x, int y, ulong *out)
{
    const ulong sum = upsample((uint)TALLY(6 + 2 * x), (uint)TALLY(5 + 2 * x));
    const uint area = TALLY(4);
    *out = area ? 0 : 0x7ff8UL << 48;
    if (!sum) return;
    const ulong dividend = sum << clz(sum), divisor = area << clz(area), rest = dividend % divisor << 24;
    // 56 or 57 bits, the last of which also says whether any remain.
    const ulong quotient = dividend / divisor << 24 | rest / divisor | (rest % divisor != 0);
    const int dropped = 11 - clz(quotient);
    const ulong rounded = (quotient + (1 << (dropped - 1)) - 1 + (quotient >> dropped & 1)) >> dropped;
    // The leading bit of `rounded` adds one to the exponent.
    *out = ((ulong)(1074 - 24 + dropped + clz(area) - clz(sum)) << 52) + rounded;
}
#endif
