// On a CPU, resize reads source rows as runs, so that the stages before it are vector loops too.

// The longest run of the source: no more than resize.py declares.
#define LINE MIN(2 * RUN + 16, 4 * PIECE + 16)

// Computes `n` pixels, whose taps span no more than LINE columns.
INLINE void FN(piece)(CTX, int x, int y, const int n, DST_T *out);

INLINE void FN(in_pieces)(CTX, int x, int y, const int n, DST_T *out)
{
    // Pixels outside the row are not wanted, and have no entry in tables.
    const int end = MIN(n, DST_COLS - x);
    // Where the taps lie far apart, most of a run would be read for nothing.
    const float step = ARG(across)[0];
    const int most = step > 8 * TAPS ? 1 : (int)MIN((LINE - TAPS - 6) / step, PIECE - 1) + 1;
    for (int i = MAX(-x, 0); i < end; i += most) FN(piece)(ctx, x + i, y, MIN(most, end - i), out + i * DST_CN);
}
