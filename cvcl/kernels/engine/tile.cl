// One work-item's share of a tile: SPAN runs in each row of a band.

INLINE void walk_band(CTX, int left, int top, int rows, const bool at_edge, TOTAL_T *total)
{
    const int cols = ctx->p.grid.cols;
#if WIDE
    // The first turns move rows that no result needs. Left unset, NVIDIA's assembler mixes those up with later ones.
    Rings rings = {0};
#else
    Rings rings;
#endif
    PRAGMA(unroll 1) for (int turn = 0; turn < rows + WARM_UP; turn++) {
        const int y = top - WARM_UP + turn;
        for (int run = 0; run < SPAN; run++) {
            const int x = left + run * RUN - SHIFT(y);
            if (!WARM_UP && x >= cols) break;
            // A run in registers has a fixed length, and its stores are tested instead.
            const int n = WIDE ? RUN : MIN(RUN, cols - x);
            advance(ctx, &rings, x, y, n, turn, at_edge);
            if (turn >= WARM_UP) produce(ctx, &rings, x, y, n, turn, at_edge, total);
        }
    }
}

INLINE void do_tile(CTX, uint tile, TOTAL_T *total)
{
    const Grid grid = ctx->p.grid;
    const uint item = get_local_id(0), size = get_local_size(0);
    const int columns = (grid.cols + RUN * SPAN - 1) / (RUN * SPAN);
    int column, top, band = BAND;
    if (EDGE_RUNS && tile < grid.edge_tiles) {
        // Runs whose windows may cross the border are slow, and would hold up their neighbours for a whole band.
        const uint bands = (grid.rows + EDGE_BAND - 1) / EDGE_BAND, index = tile * size + item;
        column = index / bands;
        top = (index - column * bands) * EDGE_BAND;
        band = EDGE_BAND;
        if (column >= MIN(2 * EDGE_RUNS + 1, columns)) return;
        if (column >= EDGE_RUNS) column += MAX(columns - (2 * EDGE_RUNS + 1), 0);
    } else {
        const uint own = EDGE_RUNS ? tile - grid.edge_tiles : tile;
        uint down = (ulong)own * grid.reciprocal >> 32;
        down += own - down * grid.across >= grid.across;
        column = ((own - down * grid.across) << grid.log_width) + (item & ((1 << grid.log_width) - 1));
        top = (down * (size >> grid.log_width) + (item >> grid.log_width)) * BAND;
        if (top >= grid.rows || (WARM_UP && column >= columns)) return;
    }
    const bool at_edge = EDGE_RUNS && (column < EDGE_RUNS || column >= columns - EDGE_RUNS - 1);
    const int rows = MIN(band, grid.rows - top);
    if (!at_edge) walk_band(ctx, column * (RUN * SPAN), top, rows, false, total);
    else if (tile < grid.edge_tiles || !grid.edge_tiles) walk_band(ctx, column * RUN, top, rows, true, total);
}
