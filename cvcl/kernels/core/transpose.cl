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
#define SHARE(i, count) UNROLL for (int turn = 0, i = item; turn < ((count) + GROUP - 1) / GROUP; turn++, i += GROUP)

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
KERNEL
{
    CONTEXT;
    FIND_TILE;
    SRC_T block[TILE_ROWS][TILE_COLS * SRC_CN] RUN_ALIGNED;
    for (int row = 0; row < rows; row++) SRC_RUN(left, first_row + row, TILE_COLS, block[row]);
    for (int col = 0; col < cols; col++) {
        __global RAW_T *to = corner + (long)col * pitch;
        for (int row = 0; row < rows; row++) {
            EACH(c, DST_CN) to[row * DST_CN + c] = PACK(DST_T, block[row][col * DST_CN + c]);
        }
    }
}
#endif
