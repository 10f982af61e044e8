// Canny's stages before the hysteresis. A slope is a gradient's magnitude, above two bits for its direction.
#define ACROSS 0
#define DOWN 1
#define FALLING 2
#define RISING 3

#ifdef USE_slope
INLINE uint FN(magnitude)(int dx, int dy)
{
    return SQUARED ? (uint)(dx * dx) + (uint)(dy * dy) : MAX(dx, -dx) + MAX(dy, -dy);
}

// The steepest channel stands for the pixel.
INLINE void FN(slope)(const SRC_T *across, const SRC1_T *down, DST_T *out)
{
    int dx = across[0], dy = down[0];
    uint most = FN(magnitude)(dx, dy);
    EACH(c, SRC_CN - 1) {
        const uint magnitude = FN(magnitude)(across[c + 1], down[c + 1]);
        dx = magnitude > most ? across[c + 1] : dx;
        dy = magnitude > most ? down[c + 1] : dy;
        most = MAX(most, magnitude);
    }
    // 13573 is the tangent of 22.5 degrees with 15 bits of fraction, and that of 67.5 degrees is 2 more.
    const uint run = MAX(dx, -dx), rise = (uint)MAX(dy, -dy) << 15;
    const uint diagonal = (dx ^ dy) < 0 ? RISING : FALLING;
    *out = (DST_T)most << 2 | (rise < run * 13573 ? ACROSS : rise > run * (13573 + 65536) ? DOWN : diagonal);
}
#endif

#ifdef USE_ridge
INLINE SRC_T FN(greater)(SRC_T a, SRC_T b) { return MAX(a, b); }

// 0 off the gradient's ridges and up to `low`, 1 up to `high`, and 2 above. Of two equals in line, the first stays.
INLINE DST_T FN(ridge)(CTX, WINDOW)
{
    // Magnitudes are compared above the direction's bits. `next` is the least slope of a greater magnitude.
    const SRC_T own = TAP(1, 1) >> 2, next = (TAP(1, 1) | 3) + 1, direction = TAP(1, 1) & 3;
    // Choosing the neighbours first would make a CPU's compiler choose their addresses, and load them one by one.
    const SRC_T across = FN(greater)(TAP(0, 1) + 4, TAP(2, 1)), down = FN(greater)(TAP(1, 0) + 4, TAP(1, 2));
    const SRC_T falling = FN(greater)(TAP(0, 0), TAP(2, 2)), rising = FN(greater)(TAP(2, 0), TAP(0, 2));
    const bool odd = direction & 1;
    const SRC_T rival = direction < FALLING ? (odd ? down : across) : (odd ? rising : falling) + 4;
    return (next > rival) & (own > ARG(low)) ? 1 + (own > ARG(high)) : 0;
}
#endif
