// BT.601 in its limited range, with cv2's 20-bit weights. `blue` is the channel that holds blue: 0 or 2.

// The pairs that hold the n pixels from x on. A run in registers needs a count that is known when compiling.
#define PAIRS_OF(x, n) (WIDE ? (n) / 2 + 1 : ((n) + ((x) & 1) + 1) >> 1)

// A colour's three channels, not yet saturated.
INLINE void bt601_levels(int y, int u, int v, int blue, int *out)
{
    // The offsets of all three inputs and the rounding are one constant, in the term that neighbours share.
    const int luma = MAX(y, 16) * 1220542, start = (1 << 19) - 16 * 1220542;
    out[blue] = (luma + (2116026 * u + (start - 128 * 2116026))) >> 20;
    out[1] = (luma + (-409993 * u - 852492 * v + (start + 128 * (409993 + 852492)))) >> 20;
    out[blue ^ 2] = (luma + (1673527 * v + (start - 128 * 1673527))) >> 20;
}

INLINE void bt601_to_colour(int y, int u, int v, int blue, int cn, uchar *out)
{
    int levels[3];
    bt601_levels(y, u, v, blue, levels);
    EACH(c, 3) out[c] = SAT(uchar, int, levels[c]);
    if (cn == 4) out[3] = 255;
}

INLINE uchar bt601_luma(const uchar *pixel, int blue)
{
    return (269484 * pixel[blue ^ 2] + 528482 * pixel[1] + 102760 * pixel[blue] + (1 << 19) + (16 << 20)) >> 20;
}

INLINE uchar bt601_chroma(const uchar *pixel, int blue, bool is_v)
{
    const int r = is_v ? 460324 : -155188, g = is_v ? -385875 : -305135, b = is_v ? -74448 : 460324;
    return (r * pixel[blue ^ 2] + g * pixel[1] + b * pixel[blue] + (1 << 19) + (128 << 20)) >> 20;
}
