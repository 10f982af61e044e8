// Needs: BLUE, LUMA (its channel), V_FIRST. A pair of pixels, from an even column on, is four bytes.
#include "imgproc/color/colour.h"
#define U_BYTE (2 * V_FIRST + !LUMA)
#define V_BYTE (U_BYTE ^ 2)

#ifdef USE_decode
#include "imgproc/color/bt601_run.cl"

INLINE void FN(decode)(CTX, int x, int y, DST_T *out)
{
    uchar bytes[4];
    EACH(k, 2) SRC((x & ~1) + k, y, bytes + 2 * k);
    bt601_to_colour(x & 1 ? bytes[2 + LUMA] : bytes[LUMA], bytes[U_BYTE], bytes[V_BYTE], BLUE, DST_CN, out);
}

INLINE void FN(decode_run)(CTX, int x, int y, const int n, DST_T *out)
{
    uchar spare[2 * (RUN + 2)] RUN_ALIGNED;
    const uchar *bytes = SRC_PEEK(x & ~1, y, 2 * PAIRS_OF(x, n), spare);
    const uchar *chroma[2] = {bytes + !LUMA, bytes + 2 + !LUMA};
    FN(colour_run)(bytes + LUMA, 2, chroma, 4, n, x & 1, out);
}
#endif

#ifdef USE_encode
#define PAIRS (RUN / 2 + 1)
#define PIXELS (2 * PAIRS)
#include "imgproc/color/pixels.cl"

// Unlike for 4:2:0, cv2 has 14-bit weights here, and averages the chroma.
INLINE uint FN(luma)(const uchar *pixel)
{
    return DESCALED(4211 * pixel[BLUE ^ 2] + 8258 * pixel[1] + 1606 * pixel[BLUE] + (16 << 14), 14);
}

INLINE uint FN(packed)(const uchar *left, const uchar *right)
{
    const int r = left[BLUE ^ 2] + right[BLUE ^ 2], g = left[1] + right[1], b = left[BLUE] + right[BLUE];
    const uint u = DESCALED(-1212 * r - 2384 * g + 3596 * b + (128 << 14), 14);
    const uint v = DESCALED(3596 * r - 3015 * g - 582 * b + (128 << 14), 14);
    return FN(luma)(left) << 8 * LUMA | FN(luma)(right) << 8 * (2 + LUMA) | u << 8 * U_BYTE | v << 8 * V_BYTE;
}

INLINE void FN(encode)(CTX, int x, int y, DST_T *out)
{
    uchar pair[2][SRC_CN];
    EACH(k, 2) SRC((x & ~1) + k, y, pair[k]);
    EACH(c, 2) out[c] = FN(packed)(pair[0], pair[1]) >> 8 * (2 * (x & 1) + c);
}

// `odd` is the parity of x, which a run in registers has to know when compiling.
INLINE void FN(encode_from)(CTX, int x, int y, const int n, const int odd, DST_T *out)
{
    const int count = (n + odd + 1) >> 1;
    FN(Pixels) pixels;
    union { uint word[PAIRS]; uchar byte[4 * PAIRS]; } results RUN_ALIGNED;
    FN(read_pixels)(ctx, x - odd, y, 2 * count, &pixels);
    FOR_RUN(i, count, PAIRS) {
        uchar left[3], right[3];
        results.word[i] = FN(packed)(FN(pixel_of)(&pixels, 2, i, 0, left), FN(pixel_of)(&pixels, 2, i, 1, right));
    }
    FOR_RUN(e, 2 * n, 2 * RUN) out[e] = results.byte[e + 2 * odd];
}

INLINE void FN(encode_run)(CTX, int x, int y, const int n, DST_T *out)
{
    if (WIDE && x & 1) FN(encode_from)(ctx, x, y, n, 1, out);
    else FN(encode_from)(ctx, x, y, n, WIDE ? 0 : x & 1, out);
}
#endif
