// Reads of a source that BORDER extends, for filters that do not run as stencils.
#include "engine/border.h"

INLINE void FN(mend)(CTX, int first, int row, const int n, int cols, SRC_T *line)
{
    LOOP_OUTSIDE(i, first, n, cols) {
#if BORDER == BORDER_CONSTANT
        EACH(c, SRC_CN) line[i * SRC_CN + c] = ARG(outside)[MIN(c, 3)];
#else
        SRC(border_index(first + i, SRC_COLS, BORDER), row, line + i * SRC_CN);
#endif
    }
}

// Reads n pixels, at most LONGEST. (x, y) is relative to the first result's window.
INLINE void FN(extended_run)(CTX, int x, int y, const int n, SRC_T *out)
{
    const int first = x + ARG(left), row = border_index(y + ARG(top), SRC_ROWS, BORDER);
    const bool outside = BORDER == BORDER_CONSTANT && row < 0;
    const int cols = outside || first >= SRC_COLS || first + n <= 0 ? 0 : SRC_COLS;
#if WIDE
    // The rare path goes through memory, and comes back as words: else each element would hold a register.
    union { SRC_T element[LONGEST * SRC_CN]; uint word[(LONGEST * SRC_CN * sizeof(SRC_T) + 3) / 4]; } line, mended;
    EACH(k, sizeof(line) / 4) line.word[k] = 0;
    SRC_RUN(first, MAX(row, 0), n, line.element);
    if (first < 0 || first + n > cols) {
        EACH(k, sizeof(line) / 4) mended.word[k] = line.word[k];
        FN(mend)(ctx, first, row, n, cols, mended.element);
        EACH(k, sizeof(line) / 4) line.word[k] = mended.word[k];
    }
    FOR_RUN(e, n * SRC_CN, LONGEST * SRC_CN) out[e] = line.element[e];
#else
    if (cols) SRC_RUN(first, row, n, out);
    FN(mend)(ctx, first, row, n, cols, out);
#endif
}

// The same, but returns where the pixels are, which on a CPU may be the image itself.
INLINE const SRC_T *FN(extended_peek)(CTX, int x, int y, const int n, SRC_T *spare)
{
#if !WIDE
    const int first = x + ARG(left), row = border_index(y + ARG(top), SRC_ROWS, BORDER);
    if (row >= 0 && first >= 0 && first + n <= SRC_COLS) return SRC_PEEK(first, row, n, spare);
#endif
    FN(extended_run)(ctx, x, y, n, spare);
    return spare;
}
