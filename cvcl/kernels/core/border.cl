#include "engine/border.h"

INLINE void FN(border)(CTX, int x, int y, DST_T *out)
{
    const int col = border_index(x - ARG(left), SRC_COLS, BORDER), row = border_index(y - ARG(top), SRC_ROWS, BORDER);
#if BORDER == BORDER_CONSTANT
    if ((col | row) < 0) {
        EACH(c, DST_CN) out[c] = ARG(value)[c];
        return;
    }
#endif
    SRC(col, row, out);
}

// Reads the run as if it lay inside the source, then mends the pixels that do not.
INLINE void FN(border_run)(CTX, int x, int y, const int n, DST_T *out)
{
    const int row = border_index(y - ARG(top), SRC_ROWS, BORDER);
    // A wrapped border is made of whole copies of the row, so most of its runs lie inside one.
    const int first = BORDER == BORDER_WRAP ? border_index(x - ARG(left), SRC_COLS, BORDER) : x - ARG(left);
#if BORDER == BORDER_WRAP && !WIDE
    for (int done = 0, from = first; done < n; done += SRC_COLS - from, from = 0)
        SRC_RUN(from, row, MIN(n - done, SRC_COLS - from), out + done * DST_CN);
#else
#if BORDER == BORDER_CONSTANT
    if (row < 0 || first >= SRC_COLS || first + n <= 0) {
        FOR_RUN(i, n, RUN) { EACH(c, DST_CN) out[i * DST_CN + c] = ARG(value)[c]; }
        return;
    }
#endif
    const int cols = first >= SRC_COLS || first + n <= 0 ? 0 : SRC_COLS;
    if (cols) SRC_RUN(first, row, n, out);
    FOR_OUTSIDE(i, first, n, RUN, cols) FN(border)(ctx, x + i, y, out + i * DST_CN);
#endif
}
