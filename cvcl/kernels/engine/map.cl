// The skeleton that writes images: one tile for each work-group.
KERNEL
{
    CONTEXT;
    // The images of a batch differ in size.
    if (get_group_id(0) < ctx->p.grid.tiles) do_tile(ctx, get_group_id(0), 0);
}
