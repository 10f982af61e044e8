// Needs: BLUE, the source channel that holds blue (0 or 2).
#include "imgproc/color/colour.h"

#ifdef USE_reorder
INLINE void FN(reorder)(const SRC_T *pixel, DST_T *out)
{
    EACH(c, 3) out[c] = pixel[SRC_CN == 1 ? 0 : c == 1 ? 1 : c ^ BLUE];
#if DST_CN == 4 && SRC_CN == 4
    out[3] = pixel[3];
#elif DST_CN == 4
    out[3] = WHITE(DST_T);
#endif
}
#endif

#ifdef USE_gray
INLINE void FN(gray)(const SRC_T *pixel, DST_T *out)
{
#if IS_FLOAT(SRC_T)
    out[0] = FMA(float, pixel[BLUE ^ 2], 0.299f, FMA(float, pixel[BLUE], 0.114f, pixel[1] * 0.587f));
#else
    // cv2's 15-bit weights, doubled so that the result is a whole byte or two of the sum.
    out[0] = (7470u * pixel[BLUE] + 38470u * pixel[1] + 19596u * pixel[BLUE ^ 2] + 32768u) >> 16;
#endif
}
#endif
