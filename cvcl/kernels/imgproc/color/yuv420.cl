// Needs: BLUE, PLANAR, V_FIRST. Planar chroma rows are half as wide as the image, and lie two to a row of the array.
#include "imgproc/color/bt601.h"

#ifdef USE_decode
#include "imgproc/color/bt601_run.cl"

INLINE void FN(decode)(CTX, int x, int y, DST_T *out)
{
    uchar luma, pair[2];
    SRC(x, y, &luma);
#if PLANAR
    EACH(k, 2) {
        const int line = k * (DST_ROWS >> 1) + (y >> 1);
        SRC((line & 1) * (DST_COLS >> 1) + (x >> 1), DST_ROWS + (line >> 1), pair + k);
    }
#elif !defined(SRC1_T)
    EACH(k, 2) SRC((x & ~1) + k, DST_ROWS + (y >> 1), pair + k);
#elif SRC1_CN == 1
    EACH(k, 2) SRC1((x & ~1) + k, y >> 1, pair + k);
#else
    SRC1(x >> 1, y >> 1, pair);
#endif
    bt601_to_colour(luma, pair[V_FIRST], pair[!V_FIRST], BLUE, DST_CN, out);
}

INLINE void FN(decode_run)(CTX, int x, int y, const int n, DST_T *out)
{
    const int odd = x & 1, pairs = PAIRS_OF(x, n);
    uchar spare[2][RUN + 2] RUN_ALIGNED;
    const uchar *luma = SRC_PEEK(x - odd, y, 2 * pairs, spare[0]), *chroma[2];
#if PLANAR
    EACH(k, 2) {
        const int line = k * (DST_ROWS >> 1) + (y >> 1), left = (line & 1) * (DST_COLS >> 1) + (x >> 1);
        chroma[k] = SRC_PEEK(left, DST_ROWS + (line >> 1), pairs, spare[1] + k * (RUN / 2 + 1));
    }
#elif !defined(SRC1_T)
    chroma[0] = SRC_PEEK(x - odd, DST_ROWS + (y >> 1), 2 * pairs, spare[1]);
#elif SRC1_CN == 1
    chroma[0] = SRC1_PEEK(x - odd, y >> 1, 2 * pairs, spare[1]);
#else
    chroma[0] = SRC1_PEEK(x >> 1, y >> 1, pairs, spare[1]);
#endif
    if (!PLANAR) chroma[1] = chroma[0] + 1;
    FN(colour_run)(luma, 1, chroma, PLANAR ? 1 : 2, n, odd, out);
}
#endif

#ifdef USE_encode
// A block's chroma is that of its top-left pixel, as in cv2.
INLINE void FN(encode)(CTX, int x, int y, DST_T *out)
{
    uchar pixel[SRC_CN];
    if (y < SRC_ROWS) {
        SRC(x, y, pixel);
        *out = bt601_luma(pixel, BLUE);
        return;
    }
#if PLANAR
    const int right = 2 * x >= SRC_COLS, row = 4 * (y - SRC_ROWS) + 2 * right, second = row >= SRC_ROWS;
    SRC(2 * x - right * SRC_COLS, row - second * SRC_ROWS, pixel);
#else
    const int second = x & 1;
    SRC(x - second, 2 * (y - SRC_ROWS), pixel);
#endif
    *out = bt601_chroma(pixel, BLUE, second != V_FIRST);
}

#define PIXELS (PLANAR ? 2 * RUN : RUN + 2)
#include "imgproc/color/pixels.cl"

INLINE void FN(encode_run)(CTX, int x, int y, const int n, DST_T *out)
{
    FN(Pixels) pixels;
    uchar pixel[3];
    if (y < SRC_ROWS) {
        FN(read_pixels)(ctx, x, y, n, &pixels);
        FOR_RUN(i, n, RUN) out[i] = bt601_luma(FN(pixel_of)(&pixels, 1, i, 0, pixel), BLUE);
        return;
    }
#if PLANAR
    // The run's first `split` pixels belong to the left line. A run in registers has to compute all for each line.
    const int split = (SRC_COLS >> 1) - x;
    if (WIDE) { FOR_RUN(i, n, RUN) out[i] = 0; }
    for (int right = split <= 0; right <= (split < n); right++) {
        const int row = 4 * (y - SRC_ROWS) + 2 * right, second = row >= SRC_ROWS;
        const int from = WIDE || !right ? 0 : MAX(split, 0), count = (WIDE || right ? n : MIN(split, n)) - from;
        FN(read_pixels)(ctx, 2 * (x + from) - right * SRC_COLS, row - second * SRC_ROWS, 2 * count, &pixels);
        FOR_RUN(i, count, RUN) {
            const uchar value = bt601_chroma(FN(pixel_of)(&pixels, 2, i, 0, pixel), BLUE, second != V_FIRST);
            out[from + i] = WIDE && right && i < split ? out[i] : value;
        }
    }
#else
    uchar chroma[RUN + 2] RUN_ALIGNED;
    const int count = PAIRS_OF(x, n);
    FN(read_pixels)(ctx, x & ~1, 2 * (y - SRC_ROWS), 2 * count, &pixels);
    FOR_RUN(i, count, RUN / 2 + 1) {
        EACH(k, 2) chroma[2 * i + k] = bt601_chroma(FN(pixel_of)(&pixels, 2, i, 0, pixel), BLUE, k != V_FIRST);
    }
    FOR_RUN(i, n, RUN) out[i] = x & 1 ? chroma[i + 1] : chroma[i];
#endif
}
#endif
