// Colour pixels by the pair. A CPU's vectors take every third byte well and every sixth badly, so channels are parted
// first. Needs: PAIRS, the most that are read at once.

typedef struct {
    union { uchar each[2 * PAIRS]; ushort both[PAIRS]; } channel[3] RUN_ALIGNED;
} FN(Pairs);

INLINE void FN(read_pairs)(CTX, int x, int y, const int count, FN(Pairs) *pairs)
{
    uchar spare[2 * PAIRS * SRC_CN] RUN_ALIGNED;
    const uchar *pixels = SRC_PEEK(x, y, 2 * count, spare);
    FOR_RUN(i, 2 * count, 2 * PAIRS) { EACH(c, 3) pairs->channel[c].each[i] = pixels[i * SRC_CN + c]; }
}

// Pixel k of pair i, in `pixel`.
INLINE const uchar *FN(pixel_of)(const FN(Pairs) *pairs, int i, const int k, uchar *pixel)
{
    EACH(c, 3) pixel[c] = WIDE ? pairs->channel[c].each[2 * i + k] : pairs->channel[c].both[i] >> 8 * k;
    return pixel;
}
