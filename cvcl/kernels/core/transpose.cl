// Transposes planes of ARG(height) rows, which lie one below another in the source. A work-group moves a tile of
// TILE_COLS x TILE_ROWS source pixels; a work-item reads STRETCH neighbours at a time.
#define RAW_T STORED(DST_T)

// The place of the group's tile. Groups that follow each other write neighbouring memory.
#define FIND_TILE \
    const uint down = (ARG(height) + TILE_ROWS - 1) / TILE_ROWS, along = (SRC_COLS + TILE_COLS - 1) / TILE_COLS; \
    const uint tile = get_group_id(0), plane = tile / down / along; \
    const int top = tile % down * TILE_ROWS, left = tile / down % along * TILE_COLS; \
    const int rows = MIN(TILE_ROWS, ARG(height) - top), cols = MIN(TILE_COLS, SRC_COLS - left); \
    const int first_row = plane * ARG(height) + top, pitch = ARG(height) * DST_CN; \
    __global RAW_T *corner = DST + ((long)plane * SRC_COLS + left) * pitch + top * DST_CN

#ifdef USE_transpose_tiles
// The tile lies in local memory as the result's rows, each as far from a 16-byte boundary as it will be in the result,
// so that any size is written in aligned words. SKEW elements for each stretch keep their writers in different banks.
#define PER_WORD (16 / BYTES(DST_T))
#define LINE_WORDS (TILE_ROWS * DST_CN / PER_WORD)
#define LINE ((LINE_WORDS + 1) * PER_WORD)
#define STRETCHES (TILE_COLS / STRETCH)
#define LINE_START(col) ((col) * LINE + (col) / STRETCH * SKEW)
#define LEAD(col) ((corner_lead + (col) * pitch_lead) & (PER_WORD - 1))
// A work-item's share of a loop. In a small group it is too long to unroll.
#if GROUP >= 256
#define SHARE(i, count) UNROLL for (int turn = 0, i = item; turn < ((count) + GROUP - 1) / GROUP; turn++, i += GROUP)
#else
#define SHARE(i, count) PRAGMA(unroll 1) for (int i = item; i < (count); i += GROUP)
#endif

KERNEL
{
    CONTEXT;
    FIND_TILE;
    __local uint4 words[LINE_START(TILE_COLS) / PER_WORD];
    __local RAW_T *lines = (__local RAW_T *)words;
    const int item = get_local_id(0), length = rows * DST_CN;
    const int corner_lead = (size_t)corner % 16 / BYTES(DST_T), pitch_lead = pitch & (PER_WORD - 1);

    SHARE(i, TILE_ROWS * STRETCHES) {
        const int row = (uint)i / STRETCHES, col = (uint)i % STRETCHES * STRETCH;
        if (row < rows && col < cols) {
            SRC_T pixels[STRETCH * SRC_CN];
            SRC_RUN(left + col, first_row + row, STRETCH, pixels);
            __local RAW_T *to = lines + LINE_START(col) + row * DST_CN;
            EACH(k, STRETCH) { EACH(c, DST_CN) to[k * LINE + LEAD(col + k) + c] = PACK(DST_T, pixels[k * DST_CN + c]); }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    SHARE(i, TILE_COLS * LINE_WORDS) {
        const uint col = (uint)i / LINE_WORDS;
        const int lead = LEAD(col), at = (uint)i % LINE_WORDS * PER_WORD + (-lead & (PER_WORD - 1));
        if (col < cols && at + PER_WORD <= length)
            *(__global uint4 *)(corner + (long)col * pitch + at) = words[(LINE_START(col) + lead + at) / PER_WORD];
    }
    if (!(corner_lead | pitch_lead)) return;
    // The elements before each row's first whole word, and after its last.
    SHARE(i, TILE_COLS * PER_WORD) {
        const uint col = (uint)i / PER_WORD;
        const int lead = LEAD(col), k = (uint)i % PER_WORD;
        const int head = k - lead, tail = ((lead + length) & -PER_WORD) + head;
        __global RAW_T *to = corner + (long)col * pitch;
        __local const RAW_T *from = lines + LINE_START(col) + lead;
        if (col < cols && lead && head >= 0 && head < length) to[head] = from[head];
        if (col < cols && tail >= 0 && tail < length) to[tail] = from[tail];
    }
}
#endif

#ifdef USE_transpose_blocks
// For a CPU, where one work-item keeps the tile in its cache.
// Rows a power of two apart would share the same few cache lines.
#define BLOCK_PITCH (TILE_COLS * DST_CN + 64 / BYTES(DST_T))
#define PIXEL_BYTES (DST_CN * BYTES(DST_T))
// Squares of pixels that fit an integer are turned in registers.
#define SQUARE (PIXEL_BYTES <= 8 && DST_CN != 3 && !IS_HALF(DST_T) ? 16 : 0)
#if PIXEL_BYTES == 1
#define VECTOR_T uchar16
#elif PIXEL_BYTES == 2
#define VECTOR_T ushort16
#elif PIXEL_BYTES == 4
#define VECTOR_T uint16
#else
#define VECTOR_T ulong16
#endif
// Packed, so that they may lie anywhere. PoCL splits vloadn and vstoren into elements.
ANYWHERE(FN(Sixteen), VECTOR_T all);
ANYWHERE(FN(Four), PASTE(RAW_T, 4) all);

#if SQUARE
// Zipping the square's two halves rotates the bits of each pixel's index by one; four times swaps x and y.
#define ZIP(a, b) ((VECTOR_T)(a, b)).s08192a3b4c5d6e7f
INLINE void FN(move_square)(const DST_T *from, __global RAW_T *to, long pitch)
{
    VECTOR_T now[16], next[16];
    EACH(k, 16) now[k] = ((const FN(Sixteen) *)(from + k * BLOCK_PITCH))->all;
    EACH(turn, 4) {
        EACH(k, 8) {
            next[2 * k] = ZIP(now[k].lo, now[k + 8].lo);
            next[2 * k + 1] = ZIP(now[k].hi, now[k + 8].hi);
        }
        EACH(k, 16) now[k] = next[k];
    }
    EACH(k, 16) ((__global FN(Sixteen) *)(to + k * pitch))->all = now[k];
}
#endif

KERNEL
{
    CONTEXT;
    FIND_TILE;
    DST_T block[TILE_ROWS * BLOCK_PITCH + 1] RUN_ALIGNED;
    for (int row = 0; row < rows; row++) SRC_RUN(left, first_row + row, cols, block + row * BLOCK_PITCH);
    const int square_cols = cols & -SQUARE, square_rows = rows & -SQUARE;
#if SQUARE
    for (int col = 0; col < square_cols; col += SQUARE) {
        __global RAW_T *line = corner + (long)col * pitch;
        for (int row = 0; row < square_rows; row += SQUARE)
            FN(move_square)(block + row * BLOCK_PITCH + col * DST_CN, line + row * DST_CN, pitch);
    }
#endif
    for (int col = 0; col < cols; col++) {
        int row = col < square_cols ? square_rows : 0;
        const DST_T *from = block + col * DST_CN + row * BLOCK_PITCH;
        __global RAW_T *to = corner + (long)col * pitch + row * DST_CN;
#if DST_CN > 2 && !IS_HALF(DST_T)
        // One move for each pixel. With three channels, the next pixel overwrites the fourth element.
        PRAGMA(unroll 4)
        for (; row < rows - 1; row++, from += BLOCK_PITCH, to += DST_CN)
            ((__global FN(Four) *)to)->all = ((const FN(Four) *)from)->all;
#endif
        for (; row < rows; row++, from += BLOCK_PITCH, to += DST_CN) { EACH(c, DST_CN) to[c] = PACK(DST_T, from[c]); }
    }
}
#endif
