// The stencil skeleton. A work-item walks down a band, and keeps the last KH rows of its run in a ring, so that each
// source row is read, and passed through the row function, once.

// A dynamic index would move all of the kernel's numbers out of registers.
INLINE SRC_T FN(outside)(CTX, int c)
{
    return c == 0 ? ARG(outside)[0] : c == 1 ? ARG(outside)[1] : c == 2 ? ARG(outside)[2] : ARG(outside)[3];
}

// Position `at` of a row that the border extends. A negative row lies outside altogether.
INLINE void FN(extended)(CTX, int at, int row, SRC_T *out)
{
    const int pixel = (at < 0 ? at - (STEP - 1) : at) / STEP, channel = at - pixel * STEP;
    const int col = border_index(pixel, SRC_COLS / STEP, BORDER);
    if (BORDER == BORDER_CONSTANT && (col < 0 || row < 0)) {
        EACH(c, SRC_CN) out[c] = FN(outside)(ctx, c + channel);
    } else {
        SRC(col * STEP + channel, row, out);
    }
}

INLINE void FN(load_row)(CTX, int x, int y, const int n, const bool at_edge, SRC_T *line)
{
    const int first = x + ARG(left) * STEP, row = border_index(y + ARG(top) + KH - 1, SRC_ROWS, BORDER);
    const bool outside = BORDER == BORDER_CONSTANT && row < 0;
    const int cols = outside ? 0 : SRC_COLS;
#if WIDE
    if (!at_edge) {
        SRC_INSIDE(first, MAX(row, 0), n + HALO, line);
        if (outside) {
            EACH(e, (RUN + HALO) * SRC_CN) line[e] = FN(outside)(ctx, STEP > 1 ? (first + e % STEP) % STEP : e % SRC_CN);
        }
        return;
    }
    // Mended by a loop through memory: unrolled, this rare path would take most of the kernel's code and registers.
    SRC_T mended[(RUN + HALO) * SRC_CN];
#else
    SRC_T *mended = line;
#endif
    SRC_RUN(first, MAX(row, 0), n + HALO, mended);
    LOOP_OUTSIDE(i, first, n + HALO, cols) FN(extended)(ctx, first + i, row, mended + i * SRC_CN);
    if (WIDE) { FOR_RUN(e, (RUN + HALO) * SRC_CN, (RUN + HALO) * SRC_CN) line[e] = mended[e]; }
}

// `push` adds the last row of the window of result row y, and `emit` then gives that row's run.
#ifdef STENCIL_PUSH
typedef FN(State) FN(Ring);

INLINE void FN(push)(CTX, FN(Ring) *ring, int x, int y, const int n, int turn, const bool at_edge)
{
    SRC_T line[(RUN + HALO) * SRC_CN] RUN_ALIGNED;
    FN(load_row)(ctx, x, y, n, at_edge, line);
    STENCIL_PUSH(ctx, ring, line, n, turn);
}

INLINE void FN(emit)(CTX, const FN(Ring) *ring, const int n, int turn, DST_T *ALONE out) { STENCIL(ctx, ring, n, out); }

#else
typedef struct { RING_T rows[KH * RING_PITCH] RUN_ALIGNED; } FN(Ring);

INLINE void FN(push)(CTX, FN(Ring) *ring, int x, int y, const int n, int turn, const bool at_edge)
{
#if ROTATE
    RING_T *newest = ring->rows + turn % KH * RING_PITCH;
#else
    EACH(e, (KH - 1) * RING_PITCH) ring->rows[e] = ring->rows[e + RING_PITCH];
    RING_T *newest = ring->rows + (KH - 1) * RING_PITCH;
#endif
#ifdef MID_T
    SRC_T line[(RUN + HALO) * SRC_CN] RUN_ALIGNED;
    FN(load_row)(ctx, x, y, n, at_edge, line);
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) {
        MID_T planes[PLANES];
        STENCIL_ROW(ctx, line + e, e, planes);
        EACH(plane, PLANES) newest[plane * TAP_STEP + e] = planes[plane];
    }
#elif WIDE
    SRC_T line[RING_PITCH];
    FN(load_row)(ctx, x, y, n, at_edge, line);
    EACH(e, RING_PITCH) newest[e] = line[e];
#else
    FN(load_row)(ctx, x, y, n, at_edge, newest);
#endif
}

INLINE void FN(emit)(CTX, const FN(Ring) *ring, const int n, int turn, DST_T *ALONE out)
{
    const int top = (turn + 1) % KH;
#if PER_PIXEL
    FOR_RUN(i, n, RUN) STENCIL(ctx, ring->rows + i * SRC_CN, top, i * SRC_CN, out + i * DST_CN);
#else
    FOR_RUN(e, n * SRC_CN, RUN * SRC_CN) out[e] = STENCIL(ctx, ring->rows + e, top, e);
#endif
}
#endif
