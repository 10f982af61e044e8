// Bilinear demosaicing. Blue stands where x and y have the parities of `blue_x` and `blue_y`.
#include "imgproc/color/colour.h"

#if LOOPS && BYTES(SRC_T) == 1
#define SUM_T ushort
#else
#define SUM_T uint
#endif

// The middle pixel of three in each of three rows. A row holds green and one other colour: its own.
INLINE void FN(blend)(const SRC_T *above, const SRC_T *row, const SRC_T *below, bool on_green, bool blue_row,
                      DST_T *out)
{
    const SUM_T centre = 4 * row[1], across = row[0] + row[2], down = above[1] + below[1];
    const SUM_T corners = (above[0] + below[0]) + (above[2] + below[2]);
    // Each is four times the colour.
    const SUM_T own = on_green ? 2 * across : centre, green = on_green ? centre : across + down;
    const SUM_T other = on_green ? 2 * down : corners;
#if DST_CN == 1
    // These are cv2's older weights, which it keeps for mosaics.
    out[0] = DESCALED(own * (blue_row ? 1868u : 4899u) + green * 9617u + other * (blue_row ? 4899u : 1868u), 16);
#else
    out[0] = (SUM_T)((blue_row ? own : other) + 2) >> 2;
    out[1] = (SUM_T)(green + 2) >> 2;
    out[2] = (SUM_T)((blue_row ? other : own) + 2) >> 2;
    if (DST_CN == 4) out[3] = WHITE(DST_T);
#endif
}

INLINE bool FN(on_green)(CTX, int x, int y) { return (x + y + ARG(blue_x) + ARG(blue_y)) & 1; }

INLINE void FN(demosaic)(CTX, int x, int y, DST_T *out)
{
    x = CLAMP(x, 1, SRC_COLS - 2);
    y = CLAMP(y, 1, SRC_ROWS - 2);
    SRC_T taps[3][3];
    EACH(j, 3) { EACH(i, 3) SRC(x + i - 1, y + j - 1, &taps[j][i]); }
    FN(blend)(taps[0], taps[1], taps[2], FN(on_green)(ctx, x, y), (y & 1) == ARG(blue_y), out);
}

INLINE void FN(demosaic_run)(CTX, int x, int y, const int n, DST_T *out)
{
    y = CLAMP(y, 1, SRC_ROWS - 2);
    SRC_T spare[3][RUN + 2] RUN_ALIGNED;
    const SRC_T *above = SRC_PEEK(x - 1, y - 1, n + 2, spare[0]), *row = SRC_PEEK(x - 1, y, n + 2, spare[1]);
    const SRC_T *below = SRC_PEEK(x - 1, y + 1, n + 2, spare[2]);
    const bool first = FN(on_green)(ctx, x, y), blue_row = (y & 1) == ARG(blue_y);
    // With an int index and four channels, LLVM does not see that the stores are neighbours.
#define BLEND_RUN(green) \
    FOR_RUN(i, n, RUN) FN(blend)(above + i, row + i, below + i, (green) != (i & 1), blue_row, out + (long)i * DST_CN)
    // In registers, a known parity halves the sums.
    if (WIDE && first) { BLEND_RUN(true); }
    else { BLEND_RUN(!WIDE && first); }

    // A run that ends with the row holds the pixel that the end repeats.
    if (n > 1 && x >= 0 && x + n <= SRC_COLS) {
        if (x == 0) { EACH(c, DST_CN) out[c] = out[DST_CN + c]; }
        if (x + n == SRC_COLS) { EACH(c, DST_CN) out[(n - 1) * DST_CN + c] = out[(n - 2) * DST_CN + c]; }
    } else {
        DST_T ends[2][DST_CN];
        EACH(k, 2) FN(demosaic)(ctx, k * SRC_COLS, y, ends[k]);
        FOR_OUTSIDE(i, x - 1, n, RUN, SRC_COLS - 2) {
            EACH(c, DST_CN) out[i * DST_CN + c] = x + i < 1 ? ends[0][c] : ends[1][c];
        }
    }
}
