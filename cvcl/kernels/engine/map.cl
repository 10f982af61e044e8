// The skeleton that writes images: one tile for each work-group.
#include "engine/cache.h"

KERNEL
{
    CONTEXT;
    // The images of a batch differ in size.
    if (get_group_id(0) < ctx->p.grid.tiles) do_tile(ctx, get_group_id(0), 0);
#if CACHE_HINTS && MAY_STREAM
    if (ctx->p.grid.uncached) END_STREAMS;
#endif
}
