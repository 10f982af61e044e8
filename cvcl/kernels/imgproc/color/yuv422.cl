// Needs: BLUE, LUMA (its channel), V_FIRST. Both directions turn two pixels, from an even column on, into two.
#include "imgproc/color/bt601.h"
#include "imgproc/color/colour.h"

#ifdef USE_decode
#define CONVERT FN(decode)
#define CONVERT_RUN FN(decode_run)

INLINE void FN(convert_pair)(const uchar *pair, uchar *out)
{
    const int u = pair[2 * V_FIRST + !LUMA], v = pair[2 * !V_FIRST + !LUMA];
    EACH(k, 2) bt601_to_colour(pair[2 * k + LUMA], u, v, BLUE, DST_CN, out + k * DST_CN);
}
#else
#define CONVERT FN(encode)
#define CONVERT_RUN FN(encode_run)

// Unlike 4:2:0, cv2 has 14-bit weights here, and averages the chroma.
INLINE void FN(convert_pair)(const uchar *pair, uchar *out)
{
    int r = 0, g = 0, b = 0;
    EACH(k, 2) {
        const uchar *pixel = pair + k * SRC_CN;
        out[2 * k + LUMA] = DESCALED(4211 * pixel[BLUE ^ 2] + 8258 * pixel[1] + 1606 * pixel[BLUE] + (16 << 14), 14);
        r += pixel[BLUE ^ 2], g += pixel[1], b += pixel[BLUE];
    }
    out[2 * V_FIRST + !LUMA] = DESCALED(-1212 * r - 2384 * g + 3596 * b + (128 << 14), 14);
    out[2 * !V_FIRST + !LUMA] = DESCALED(3596 * r - 3015 * g - 582 * b + (128 << 14), 14);
}
#endif

INLINE void CONVERT(CTX, int x, int y, DST_T *out)
{
    uchar pair[2 * SRC_CN], results[2 * DST_CN];
    EACH(k, 2) SRC((x & ~1) + k, y, pair + k * SRC_CN);
    FN(convert_pair)(pair, results);
    EACH(c, DST_CN) out[c] = x & 1 ? results[DST_CN + c] : results[c];
}

// `odd` is the parity of x.
INLINE void FN(convert_from)(CTX, int x, int y, const int n, const int odd, DST_T *out)
{
    const int pairs = (n + odd + 1) >> 1;
    uchar spare[(RUN + 2) * SRC_CN] RUN_ALIGNED, results[(RUN + 2) * DST_CN] RUN_ALIGNED;
    const uchar *pixels = SRC_PEEK(x - odd, y, 2 * pairs, spare);
    FOR_RUN(i, pairs, RUN / 2 + 1) FN(convert_pair)(pixels + 2 * i * SRC_CN, results + 2 * i * DST_CN);
    FOR_RUN(e, n * DST_CN, RUN * DST_CN) out[e] = results[e + odd * DST_CN];
}

INLINE void CONVERT_RUN(CTX, int x, int y, const int n, DST_T *out)
{
    if (WIDE && x & 1) FN(convert_from)(ctx, x, y, n, 1, out);
    else FN(convert_from)(ctx, x, y, n, WIDE ? 0 : x & 1, out);
}
