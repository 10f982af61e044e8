// Reads colour pixels, to be taken singly or by the pair. Needs: PIXELS, the most that are read at once.
#include "engine/words.h"

typedef struct {
#if WIDE
    uchar bytes[PIXELS * SRC_CN];
#else
    union { uint words[PIXELS]; ulong pairs[PIXELS / 2]; } RUN_ALIGNED as;
#endif
} FN(Pixels);

INLINE void FN(read_pixels)(CTX, int x, int y, const int n, FN(Pixels) *pixels)
{
#if WIDE
    SRC_RUN(x, y, n, pixels->bytes);
#else
    uchar spare[PIXELS * SRC_CN] RUN_ALIGNED;
    // Chroma may skip a row, and nearer pixels would arrive too late.
    to_words(SRC_PEEK(x, y, n, spare), SRC_CN, n, 2 * MIN(SRC_COLS, 1 << 20), pixels->as.words);
#endif
}

// Pixel k of the i-th group of `size`, 1 or 2, in `pixel`. PoCL would gather every second word.
INLINE const uchar *FN(pixel_of)(const FN(Pixels) *pixels, const int size, int i, const int k, uchar *pixel)
{
#if WIDE
    EACH(c, 3) pixel[c] = pixels->bytes[(size * i + k) * SRC_CN + c];
#else
    const uint word = size == 1 ? pixels->as.words[i] : pixels->as.pairs[i] >> 32 * k;
    EACH(c, 3) pixel[c] = word >> 8 * c;
#endif
    return pixel;
}
