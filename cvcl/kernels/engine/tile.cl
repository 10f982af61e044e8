// One work-item's share of a tile: SPAN runs in each row of a band.
INLINE void do_tile(CTX, uint tile, TOTAL_T *total)
{
    const Grid grid = ctx->p.grid;
    const uint item = get_local_id(0), down = tile / grid.across, along = tile - down * grid.across;
    const int left = ((along << grid.log_width) + (item & ((1 << grid.log_width) - 1))) * (RUN * SPAN);
    const int top = (down * ((uint)get_local_size(0) >> grid.log_width) + (item >> grid.log_width)) * BAND;
    if (top >= grid.rows) return;

    Rings rings;
    const int turns = MIN(BAND, grid.rows - top) + WARM_UP;
    for (int turn = 0; turn < turns; turn++) {
        const int y = top - WARM_UP + turn;
        for (int run = 0; run < SPAN; run++) {
            const int x = left + run * RUN - SHIFT(y);
            if (x >= grid.cols) break;
            // A run in registers has a fixed length, and its stores are tested instead.
            const int n = WIDE ? RUN : MIN(RUN, grid.cols - x);
            advance(ctx, &rings, x, y, n, turn);
            if (turn >= WARM_UP) produce(ctx, &rings, x, y, n, turn, total);
        }
    }
}
