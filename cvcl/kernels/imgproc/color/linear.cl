#include "imgproc/color/colour.h"
#define WORK_T PROMOTED(SRC_T)

#ifdef USE_mix_channels
INLINE void FN(mix_channels)(const SRC_T *pixel, DST_T *out, const WORK_T *matrix)
{
#if IS_FLOAT(SRC_T)
    EACH(c, 3) out[c] = ROW_PRODUCT(matrix, c, pixel);
#else
    EACH(c, 3) out[c] = SAT(DST_T, int, DESCALED(ROW_PRODUCT(matrix, c, pixel), 12));
#endif
    if (DST_CN == 4) out[3] = WHITE(DST_T);
}

#else
// Luma and the differences of blue and red from it. Needs: BLUE, and YUV (else YCrCb, where red's comes first).
#define OF_BLUE (YUV ? 1 : 2)
#define OF_RED (YUV ? 2 : 1)
#if IS_FLOAT(SRC_T)
#define WEIGHT(w) (w)
#define PLAIN(v) (v)
#define MIDDLE 0.5f
#else
#define WEIGHT(w) (int)((w) * 16384 + 0.5f)
#define PLAIN(v) DESCALED(v, 14)
#define MIDDLE (HIGHEST(SRC_T) / 2 + 1)
#endif

#ifdef USE_to_differences
INLINE void FN(to_differences)(const SRC_T *pixel, DST_T *out)
{
    const WORK_T b = pixel[BLUE], r = pixel[BLUE ^ 2];
    const WORK_T luma = PLAIN(b * WEIGHT(0.114f) + pixel[1] * WEIGHT(0.587f) + r * WEIGHT(0.299f));
    out[0] = luma;
    out[OF_BLUE] = SAT(DST_T, WORK_T, PLAIN((b - luma) * WEIGHT(YUV ? 0.492f : 0.564f) + MIDDLE * WEIGHT(1.0f)));
    out[OF_RED] = SAT(DST_T, WORK_T, PLAIN((r - luma) * WEIGHT(YUV ? 0.877f : 0.713f) + MIDDLE * WEIGHT(1.0f)));
}
#else
INLINE void FN(from_differences)(const SRC_T *pixel, DST_T *out)
{
    const WORK_T luma = pixel[0], b = pixel[OF_BLUE] - MIDDLE, r = pixel[OF_RED] - MIDDLE;
    const WORK_T green = b * -WEIGHT(YUV ? 0.395f : 0.344f) + r * -WEIGHT(YUV ? 0.581f : 0.714f);
    out[BLUE] = SAT(DST_T, WORK_T, luma + PLAIN(b * WEIGHT(YUV ? 2.032f : 1.773f)));
    out[1] = SAT(DST_T, WORK_T, luma + PLAIN(green));
    out[BLUE ^ 2] = SAT(DST_T, WORK_T, luma + PLAIN(r * WEIGHT(YUV ? 1.140f : 1.403f)));
    if (DST_CN == 4) out[3] = WHITE(DST_T);
}
#endif
#endif
