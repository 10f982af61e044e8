// Needs: BLUE, the source channel that holds blue (0 or 2).
#include "imgproc/color/colour.h"

INLINE void FN(reorder)(const SRC_T *pixel, DST_T *out)
{
    EACH(c, 3) out[c] = pixel[SRC_CN == 1 ? 0 : c == 1 ? 1 : c ^ BLUE];
#if DST_CN == 4 && SRC_CN == 4
    out[3] = pixel[3];
#elif DST_CN == 4
    out[3] = WHITE(DST_T);
#endif
}
