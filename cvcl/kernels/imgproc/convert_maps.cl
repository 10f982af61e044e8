// One part of a map in another format. The source is (x, y) pairs, two planes, or pixels and their fractions.
#include "imgproc/warp.h"

#define PIXELS 0
#define FRACTIONS 1
#define PAIRS 2
#define X_PLANE 3
#define Y_PLANE 4

INLINE void FN(convert_map)(const SRC_T *first, const SRC1_T *second, DST_T *out)
{
#if IS_FLOAT(SRC_T)
    const float x = first[0], y = SRC_CN == 2 ? first[SRC_CN - 1] : second[0];
    const Spot spot = spot_rounded(spot_bounded(x), spot_bounded(y), NEAREST ? 0 : 5);
#else
    const Spot spot = spot_unpacked(first[0], first[1], second[0]);
    const float x = spot.x + spot.across, y = spot.y + spot.down;
#endif
#if PART == PIXELS
    out[0] = SAT(short, int, spot.x);
    out[1] = SAT(short, int, spot.y);
#elif PART == FRACTIONS
    out[0] = (int)(spot.down * 1024 + spot.across * 32);
#else
    out[0] = PART == Y_PLANE ? y : x;
    if (PART == PAIRS) out[DST_CN - 1] = y;
#endif
}
