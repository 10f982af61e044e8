// Copies of strided 3-D blocks. Each work-group moves one tile, of 2^TILE_BITS elements, of one region.

// A row of the table `regions`. Axis 0 is the one along which the result is densest.
typedef struct {
    long src_offset, dst_offset, src_stride[3], dst_stride[3];
    // An element's number within a tile has a field of bits for each axis, in one order to read and one to write.
    int size[3], bits[3], read_shift[3], write_shift[3], tiles[2], source, first_tile;
} FN(Region);

#define TILE (1 << TILE_BITS)
#define CAST(stored) (SAME_TYPE ? (STORED(DST_T))(stored) : PACK(DST_T, SAT(DST_T, S0_T, UNPACK(S0_T, stored))))
// A gap after every 32 elements spreads a column over the banks.
#define SLOT(number) ((number) + ((number) >> 5))

#if !LOOPS
#define ITEMS (TILE / GROUP)
#define WORDS (ITEMS * BYTES(DST_T) / 16)
#define WORD_SPOT(i, stride) \
    FN(spot)(&region, region.write_shift, region.stride, ((i) * GROUP + (int)get_local_id(0)) * (16 / BYTES(DST_T)))
#define INSIDE(spot) (((limits - (spot).fields) & guards) == guards)

// An element's offset in memory, its slot in local memory, and its coordinates in the tile with a bit between them.
// Offsets are unsigned until they are used, since those of elements past a region's edge may wrap.
typedef struct { UNSIGNED(OFFSET_T) offset; int slot, fields; } FN(Spot);

INLINE FN(Spot) FN(spot)(const FN(Region) *region, const int *shift, const long *stride, int number)
{
    FN(Spot) spot = {0};
    EACH(axis, 3) {
        const int place = number >> shift[axis] & ((1 << region->bits[axis]) - 1);
        spot.offset += place * (UNSIGNED(OFFSET_T))stride[axis];
        spot.slot |= place << region->write_shift[axis];
        spot.fields |= place << (region->write_shift[axis] + axis);
    }
    spot.slot = SLOT(spot.slot);
    return spot;
}

// A work-item's elements. The spots of numbers without common bits add up, so only a few are worked out.
INLINE void FN(walk)(const FN(Region) *region, const int *shift, const long *stride, FN(Spot) *spots)
{
    spots[0] = FN(spot)(region, shift, stride, get_local_id(0));
    EACH(bit, ITEM_BITS) {
        const FN(Spot) step = FN(spot)(region, shift, stride, GROUP << bit);
        EACH(i, ITEMS / 2) if (i < 1 << bit) {
            spots[i + (1 << bit)].offset = spots[i].offset + step.offset;
            spots[i + (1 << bit)].slot = spots[i].slot + step.slot;
            spots[i + (1 << bit)].fields = spots[i].fields + step.fields;
        }
    }
}
#endif

KERNEL
{
    CONTEXT;
    __global const FN(Region) *regions = (__global const FN(Region) *)TABLE(regions);
    const int id = get_group_id(0);
    int which = 0;
    for (int count = ARG(count); count > 1; count -= count / 2)
        if (regions[which + count / 2].first_tile <= id) which += count / 2;
    const FN(Region) region = regions[which];

    __global const STORED(S0_T) *const sources[] = {SOURCES};
    __global const STORED(S0_T) *from = sources[0];
    EACH(i, (int)(sizeof(sources) / sizeof(*sources))) if (i == region.source) from = sources[i];
    __global STORED(DST_T) *to = DST + region.dst_offset;
    from += region.src_offset;
    const uint tile = id - region.first_tile, strip = tile / region.tiles[0], layer = strip / region.tiles[1];
    const uint corner[3] = {tile - strip * region.tiles[0], strip - layer * region.tiles[1], layer};
    int left[3];
    EACH(axis, 3) {
        const int start = corner[axis] << region.bits[axis];
        from += start * region.src_stride[axis];
        to += start * region.dst_stride[axis];
        left[axis] = MIN(region.size[axis] - start, 1 << region.bits[axis]);
    }

#if LOOPS
    for (int z = 0; z < left[2]; z++) {
        for (int y = 0; y < left[1]; y++) {
            __global const STORED(S0_T) *in = from + z * region.src_stride[2] + y * region.src_stride[1];
            __global STORED(DST_T) *out = to + z * region.dst_stride[2] + y * region.dst_stride[1];
            if (region.src_stride[0] == 1 && region.dst_stride[0] == 1) {
                FOR_RUN(x, left[0], TILE) out[x] = CAST(in[x]);
            } else {
                for (int x = 0; x < left[0]; x++) out[x * region.dst_stride[0]] = CAST(in[x * region.src_stride[0]]);
            }
        }
    }
#else
    // A field that is past its limit borrows the guard bit above it.
    int guards = 0, limits = 0;
    EACH(axis, 3) {
        guards |= 1 << (region.write_shift[axis] + axis + region.bits[axis]);
        limits |= (left[axis] - 1) << (region.write_shift[axis] + axis);
    }
    limits |= guards;

#if SAME_TYPE && !TURNS
    // Unbroken lines that start and end on 16-byte words move as such.
    const long starts = (size_t)from | (size_t)to;
    long steps = left[0] | 1 << region.bits[0];
    EACH(axis, 2) steps |= region.src_stride[axis + 1] | region.dst_stride[axis + 1];
    if (region.src_stride[0] == 1 && region.dst_stride[0] == 1 && (starts | steps * BYTES(DST_T)) % 16 == 0) {
        uint4 words[WORDS];
        EACH(i, WORDS) {
            const FN(Spot) spot = WORD_SPOT(i, src_stride);
            if (INSIDE(spot)) words[i] = *(__global const uint4 *)(from + (OFFSET_T)spot.offset);
        }
        EACH(i, WORDS) {
            const FN(Spot) spot = WORD_SPOT(i, dst_stride);
            if (INSIDE(spot)) *(__global uint4 *)(to + (OFFSET_T)spot.offset) = words[i];
        }
        return;
    }
#endif

    FN(Spot) spots[ITEMS];
    STORED(S0_T) held[ITEMS];
    FN(walk)(&region, region.read_shift, region.src_stride, spots);
    EACH(i, ITEMS) held[i] = INSIDE(spots[i]) ? from[(OFFSET_T)spots[i].offset] : 0;
#if TURNS
    __local STORED(S0_T) turned[SLOT(TILE)];
    EACH(i, ITEMS) turned[spots[i].slot] = held[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i, ITEMS) held[i] = turned[SLOT((int)get_local_id(0)) + SLOT(i * GROUP)];
#endif
    FN(walk)(&region, region.write_shift, region.dst_stride, spots);
    EACH(i, ITEMS) if (INSIDE(spots[i])) to[(OFFSET_T)spots[i].offset] = CAST(held[i]);
#endif
}
