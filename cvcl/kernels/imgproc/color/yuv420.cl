// Needs: BLUE, PLANAR, V_FIRST. Planar chroma rows are half as wide as the image, and lie two to a row of the array.
#include "imgproc/color/bt601.h"

#ifdef USE_decode
#define PAIRS (RUN / 2 + 1)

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

// `odd` is the parity of x. Where it is a constant, two neighbours in registers share their chroma terms.
INLINE void FN(decode_from)(CTX, int x, int y, const int n, const int odd, const uchar *luma, DST_T *out)
{
    const int pairs = (n + odd + 1) >> 1;
    uchar chroma[2 * PAIRS] RUN_ALIGNED, spread[2][2 * PAIRS] RUN_ALIGNED;
#if PLANAR
    EACH(k, 2) {
        const int line = k * (DST_ROWS >> 1) + (y >> 1);
        SRC_RUN((line & 1) * (DST_COLS >> 1) + (x >> 1), DST_ROWS + (line >> 1), pairs, chroma + k * PAIRS);
    }
#elif !defined(SRC1_T)
    SRC_RUN(x - odd, DST_ROWS + (y >> 1), 2 * pairs, chroma);
#elif SRC1_CN == 1
    SRC1_RUN(x - odd, y >> 1, 2 * pairs, chroma);
#else
    SRC1_RUN(x >> 1, y >> 1, pairs, chroma);
#endif
    FOR_RUN(i, pairs, PAIRS) {
        EACH(k, 2) spread[k][2 * i] = spread[k][2 * i + 1] = chroma[PLANAR ? k * PAIRS + i : 2 * i + k];
    }
    FOR_RUN(i, n, RUN)
        bt601_to_colour(luma[i], spread[V_FIRST][i + odd], spread[!V_FIRST][i + odd], BLUE, DST_CN, out + i * DST_CN);
}

INLINE void FN(decode_run)(CTX, int x, int y, const int n, DST_T *out)
{
    uchar luma[RUN] RUN_ALIGNED;
    SRC_RUN(x, y, n, luma);
    if (WIDE && x & 1) FN(decode_from)(ctx, x, y, n, 1, luma, out);
    else FN(decode_from)(ctx, x, y, n, WIDE ? 0 : x & 1, luma, out);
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

INLINE void FN(encode_run)(CTX, int x, int y, const int n, DST_T *out)
{
    uchar pixels[(PLANAR ? 2 * RUN : RUN + 2) * SRC_CN] RUN_ALIGNED;
    if (y < SRC_ROWS) {
        SRC_RUN(x, y, n, pixels);
        FOR_RUN(i, n, RUN) out[i] = bt601_luma(pixels + i * SRC_CN, BLUE);
        return;
    }
#if PLANAR
    // The run's first `split` pixels belong to the left line.
    const int split = (SRC_COLS >> 1) - x;
    FOR_RUN(i, n, RUN) out[i] = 0;
    for (int right = split <= 0; right <= (split < n); right++) {
        const int row = 4 * (y - SRC_ROWS) + 2 * right, second = row >= SRC_ROWS;
        SRC_RUN(2 * x - right * SRC_COLS, row - second * SRC_ROWS, 2 * n, pixels);
        FOR_RUN(i, n, RUN) {
            const uchar value = bt601_chroma(pixels + 2 * i * SRC_CN, BLUE, second != V_FIRST);
            out[i] = right && i < split ? out[i] : value;
        }
    }
#else
    uchar chroma[RUN + 2] RUN_ALIGNED;
    const int pairs = n / 2 + 1;
    SRC_RUN(x & ~1, 2 * (y - SRC_ROWS), 2 * pairs, pixels);
    FOR_RUN(i, pairs, RUN / 2 + 1) {
        EACH(k, 2) chroma[2 * i + k] = bt601_chroma(pixels + 2 * i * SRC_CN, BLUE, k != V_FIRST);
    }
    FOR_RUN(i, n, RUN) out[i] = x & 1 ? chroma[i + 1] : chroma[i];
#endif
}
#endif
