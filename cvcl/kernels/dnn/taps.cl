// Which pixel of a tensor lies under each tap of a kernel, at each place of the kernel.
#include "core/quotient.h"

#ifdef KW
#define TAPS (KH * KW)
#define BY_TAPS(n) ((uint)(n) / TAPS)
#define BY_KW(n) ((uint)(n) / KW)
#else
#define KW ARG(kernel_w)
#define TAPS (ARG(kernel_h) * KW)
#define BY_TAPS(n) QUOTIENT(n, ARG(by_taps))
#define BY_KW(n) QUOTIENT(n, ARG(by_kernel_w))
#endif
#define PLACES (ARG(result_h) * ARG(result_w))

// A pixel's number, which means nothing if it is padding.
typedef struct { INDEX_T at; bool inside; } FN(Tap);

// `first` numbers the plane's first element, and `pitch` is the distance between its pixels.
INLINE FN(Tap) FN(tap)(CTX, INDEX_T first, INDEX_T channel, int pitch, int place, int tap)
{
    const int row = QUOTIENT(place, ARG(by_result_w)), tap_row = BY_KW(tap);
    const int top = row * ARG(stride_h) - ARG(padding_h);
    const int left = (place - row * ARG(result_w)) * ARG(stride_w) - ARG(padding_w);
    const int dy = tap_row * ARG(dilation_h), dx = (tap - tap_row * KW) * ARG(dilation_w);
    // One term depends only on the place and one only on the tap, so that neighbouring reads share them.
    const INDEX_T corner = first + ((INDEX_T)top * ARG(image_w) + left) * pitch;
    const INDEX_T offset = channel + ((INDEX_T)dy * ARG(image_w) + dx) * pitch;
    const bool inside = ((uint)(top + dy) < (uint)ARG(image_h)) & ((uint)(left + dx) < (uint)ARG(image_w));
    const FN(Tap) found = {corner + offset, inside};
    return found;
}

// For NCHW: x runs over (n, oh, ow) and y over (c, kh, kw).
INLINE FN(Tap) FN(planar_tap)(CTX, int x, int y)
{
    const int image = QUOTIENT(x, ARG(by_places)), channel = BY_TAPS(y);
    const INDEX_T plane = (INDEX_T)ARG(image_h) * ARG(image_w);
    return FN(tap)(ctx, image * (plane * ARG(channels)), channel * plane, 1, x - image * PLACES, y - channel * TAPS);
}
