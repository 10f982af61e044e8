// cv2's border modes, by their values.
#define BORDER_CONSTANT 0
#define BORDER_REPLICATE 1
#define BORDER_REFLECT 2
#define BORDER_WRAP 3
#define BORDER_REFLECT_101 4
#define BORDER_TRANSPARENT 5

// The index in [0, size) that stands for any index `i`, or -1 where the mode reads no pixel.
INLINE int border_index(int i, int size, const int mode)
{
    if ((uint)i < (uint)size) return i;
    if (mode == BORDER_CONSTANT || mode == BORDER_TRANSPARENT) return -1;
    if (mode == BORDER_REPLICATE || size == 1) return i < 0 ? 0 : size - 1;
    if (mode == BORDER_WRAP) return i < 0 ? size - 1 - ~i % size : i % size;
    const uint skip = mode == BORDER_REFLECT_101, period = 2 * (size - skip);
    uint folded = i < 0 ? ~i + skip : i;
    if (folded >= period) folded %= period;
    return folded < (uint)size ? folded : period - 1 + skip - folded;
}
