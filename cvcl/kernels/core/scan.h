// GROUP_SCAN(name, T, N) defines a prefix sum over a one-dimensional work-group, of N numbers side by side.
// Every work-item must call it, with `shared` holding 2 * N numbers for each. `values` become the sums of the earlier
// items' values, and `totals` those of all.
#define GROUP_SCAN(name, T, N) \
    INLINE void name(T *values, T *totals, __local T *shared, const int size) \
    { \
        const int item = get_local_id(0); \
        if (size == 1) { \
            EACH(k, N) totals[k] = values[k], values[k] = 0; \
            return; \
        } \
        /* The two halves of `shared` take turns, so a round needs one barrier; a round adds up four places. */ \
        int side = 0; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        UNROLL for (int reach = 1; reach < size; reach *= 4) { \
            EACH(k, N) shared[side + k * size + item] = values[k]; \
            barrier(CLK_LOCAL_MEM_FENCE); \
            UNROLL for (int step = 1; step < 4; step++) \
                if (item >= step * reach) { EACH(k, N) values[k] += shared[side + k * size + item - step * reach]; } \
            side = N * size - side; \
        } \
        EACH(k, N) shared[side + k * size + item] = values[k]; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        EACH(k, N) { \
            values[k] = item ? shared[side + k * size + item - 1] : 0; \
            totals[k] = shared[side + k * size + size - 1]; \
        } \
    }
