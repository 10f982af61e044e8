// Reads of a source that BORDER extends, for filters whose windows are too large for a stencil.
#include "engine/border.h"

// `most` bounds n when compiling. (x, y) is relative to the first result's window.
INLINE void FN(extended_run)(CTX, int x, int y, const int n, const int most, SRC_T *out)
{
    const int first = x + ARG(left), row = border_index(y + ARG(top), SRC_ROWS, BORDER);
    const int cols = row < 0 || first >= SRC_COLS || first + n <= 0 ? 0 : SRC_COLS;
    if (cols) SRC_RUN(first, row, n, out);
    FOR_OUTSIDE(i, first, n, most, cols) {
#if BORDER == BORDER_CONSTANT
        EACH(c, SRC_CN) out[i * SRC_CN + c] = ARG(outside)[MIN(c, 3)];
#else
        SRC(border_index(first + i, SRC_COLS, BORDER), row, out + i * SRC_CN);
#endif
    }
}
