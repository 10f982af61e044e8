// Needs: GAMMA (sRGB, else linear RGB). The matrix holds the channels' order and the white point.
#define REAL float
#include "core/elementary.cl"
#include "imgproc/color/colour.h"

#if defined(USE_to_lab) && IS_FLOAT(SRC_T)
INLINE void FN(to_lab)(const SRC_T *pixel, DST_T *out, const float *matrix)
{
    float linear[3], f[3];
    EACH(c, 3) {
        const float level = within_unit(pixel[c]);
        const float power = FN(fractional_power)(FMA(float, level, 1 / 1.055f, 0.055f / 1.055f), 2.4f);
        linear[c] = !GAMMA ? level : level <= 0.04045f ? level * (1 / 12.92f) : power;
    }
    EACH(c, 3) {
        const float light = ROW_PRODUCT(matrix, c, linear);
        const float root = FN(fractional_power)(MAX(light, 0.008f), 1.0f / 3);
        f[c] = light > 0.008856f ? root : FMA(float, light, 7.787f, 16.0f / 116);
    }
    out[0] = 116 * (f[1] - 16.0f / 116);
    out[1] = 500 * (f[0] - f[1]);
    out[2] = 200 * (f[1] - f[2]);
}

#elif defined(USE_to_lab)
INLINE void FN(to_lab)(const SRC_T *pixel, DST_T *out, const int *matrix, __global const TO_LINEAR_T *to_linear,
                       __global const CURVE_T *curve)
{
    int linear[3], f[3];
    EACH(c, 3) linear[c] = GAMMA ? to_linear[pixel[c]] : pixel[c] * 8;
    EACH(c, 3) f[c] = curve[DESCALED(ROW_PRODUCT(matrix, c, linear), 12)];
    // L is scaled by 255 / 100. No colour takes a channel out of a byte's range.
    out[0] = DESCALED(296 * f[1] - 1336934, 15);
    out[1] = DESCALED(500 * (f[0] - f[1]) + (128 << 15), 15);
    out[2] = DESCALED(200 * (f[1] - f[2]) + (128 << 15), 15);
}

#elif IS_FLOAT(SRC_T)
INLINE void FN(from_lab)(const SRC_T *pixel, DST_T *out, const float *matrix)
{
    const float fy = (pixel[0] + 16) * (1.0f / 116);
    const float f[3] = {FMA(float, pixel[1], 1.0f / 500, fy), fy, FMA(float, pixel[2], -1.0f / 200, fy)};
    float xyz[3];
    EACH(c, 3) xyz[c] = f[c] > 6.0f / 29 ? f[c] * f[c] * f[c] : (f[c] - 16.0f / 116) * (1 / 7.787f);
    EACH(c, 3) {
        const float light = within_unit(ROW_PRODUCT(matrix, c, xyz));
        const float level = FMA(float, FN(fractional_power)(MAX(light, 0.003f), 1 / 2.4f) - 1, 1.055f, 1);
        out[c] = !GAMMA ? light : light <= 0.0031308f ? light * 12.92f : level;
    }
    if (DST_CN == 4) out[3] = 1;
}

#else
// The inverse of CIE's curve, with 14 fraction bits and cv2's truncations.
INLINE int FN(uncurved)(int f)
{
    // A float's product truncates as f * 108 / 841 does: the factor is rounded up, and f is small.
    const int line = (int)(f * 0x1.07004ep-3f) - 290, cube = (f * f >> 14) * f >> 14;
    return f <= 3390 ? line : cube;
}

INLINE void FN(from_lab)(const SRC_T *pixel, DST_T *out, const int *matrix, __global const int *lightness,
                         __global const FROM_LINEAR_T *from_linear)
{
    const int both = lightness[pixel[0]], fy = both & 65535;
    // (a - 128) / 500 and (b - 128) / 200.
    const int a = ((pixel[1] * 268435 + 128) >> 13) - 4194, b = ((pixel[2] * 41943 + 16) >> 9) - 10484;
    const int xyz[3] = {FN(uncurved)(fy + a), both >> 16, FN(uncurved)(fy - b)};
    EACH(c, 3) {
        const int sum = DESCALED(ROW_PRODUCT(matrix, c, xyz), 14), light = CLAMP(sum, 0, 4095);
        out[c] = GAMMA ? from_linear[light] : light * 255 >> 12;
    }
    if (DST_CN == 4) out[3] = 255;
}
#endif
