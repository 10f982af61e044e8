// NCHW to and from NC4HW4, in which four planes share each pixel. Packing takes any number, DST_CN.
#include "core/quotient.h"

#ifdef USE_pack_planes
// y runs over (n, block, h), and the source's over (n, c, h).
INLINE void FN(pack_planes)(CTX, int x, int y, DST_T *out)
{
    const int plane = QUOTIENT(y, ARG(by_height)), image = QUOTIENT(plane, ARG(by_blocks));
    const int first = (plane - image * ARG(blocks)) * DST_CN;
    const int row = y + (image * ARG(channels) + first - plane) * ARG(height);
    EACH(c, DST_CN) {
        out[c] = 0;
        if (first + c < ARG(channels)) SRC(x, row + c * ARG(height), out + c);
    }
}
#endif

#ifdef USE_unpack_nc4hw4
// y runs over (n, c, h), and the source's over (n, block, h, w).
INLINE void FN(unpack_nc4hw4)(CTX, int x, int y, DST_T *out)
{
    const int plane = QUOTIENT(y, ARG(by_height)), image = QUOTIENT(plane, ARG(by_channels));
    const int channel = plane - image * ARG(channels);
    const int row = y + (image * ARG(blocks) + (channel >> 2) - plane) * ARG(height);
    SRC(channel & 3, row * DST_COLS + x, out);
}
#endif
