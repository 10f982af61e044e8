// Distance transforms in two steps: the gap to the nearest zero within each column, then each pixel's best column.

#ifndef USE_search
// A work-item has BATCH columns, in a band of 32 rows or in all bands.
#define COLUMNS \
    const int item = get_global_id(0), across = (ARG(cols) + BATCH - 1) / BATCH, band = item / across; \
    const int x = (item - band * across) * BATCH, n = MIN(BATCH, ARG(cols) - x)
#define AT(row) ((long)(row) * ARG(cols) + x + i)
#if WIDE
#define FOR_BAND(row) EACH(row, 32)
#else
#define FOR_BAND(row) for (int row = 0; row < 32; row++)
#endif
#endif
// The gap in a column without zeros is at least this.
#define FAR (1 << 30)

#ifdef USE_zeros
// For each band of a column, a bit for each zero.
KERNEL
{
    CONTEXT;
    COLUMNS;
    if (band >= ARG(bands)) return;
    uint bits[BATCH] RUN_ALIGNED;
    SRC_T spare[BATCH] RUN_ALIGNED;
    FOR_RUN(i, n, BATCH) bits[i] = 0;
    const int count = MIN(32, SRC_ROWS - band * 32);
    for (int row = 0; row < count; row++) {
        const SRC_T *pixels = SRC_PEEK(x, band * 32 + row, BATCH == 1 ? 1 : n, spare);
        FOR_RUN(i, n, BATCH) bits[i] |= pixels[i] ? 0 : 1u << row;
    }
    FOR_RUN(i, n, BATCH) DST[AT(band)] = bits[i];
}
#endif

#ifdef USE_beyond
// The gap of the row just above each band, counting zeros above only; then the same for below.
KERNEL
{
    CONTEXT;
    COLUMNS;
    if (band >= 2) return;
    int gap[BATCH] RUN_ALIGNED;
    FOR_RUN(i, n, BATCH) gap[i] = FAR;
    for (int turn = 0; turn < ARG(bands); turn++) {
        const int row = band ? ARG(bands) - 1 - turn : turn;
        FOR_RUN(i, n, BATCH) {
            const uint bits = TABLE(zeros)[AT(row)];
            DST[AT(band * ARG(bands) + row)] = gap[i];
            gap[i] = !bits ? gap[i] + 32 : band ? 31 - clz(bits & -bits) : clz(bits);
        }
    }
}
#endif

#ifdef USE_gaps
KERNEL
{
    CONTEXT;
    COLUMNS;
    if (band >= ARG(bands)) return;
    int bits[BATCH] RUN_ALIGNED, gap[BATCH] RUN_ALIGNED, below[32][BATCH] RUN_ALIGNED;
    FOR_RUN(i, n, BATCH) bits[i] = TABLE(zeros)[AT(band)], gap[i] = TABLE(beyond)[AT(ARG(bands) + band)];
    FOR_BAND(row) { FOR_RUN(i, n, BATCH) below[31 - row][i] = gap[i] = bits[i] >> (31 - row) & 1 ? 0 : gap[i] + 1; }
    FOR_RUN(i, n, BATCH) gap[i] = TABLE(beyond)[AT(band)];
    FOR_BAND(row) if (band * 32 + row < ARG(rows)) {
        FOR_RUN(i, n, BATCH) {
            gap[i] = bits[i] >> row & 1 ? 0 : gap[i] + 1;
            DST[AT(band * 32 + row)] = MIN(gap[i], below[row][i]);
        }
    }
}
#endif

#ifdef USE_search
// Under each of these metrics, the best column never moves left as x grows. So the best columns of every RADIX-th
// sample bound the search for the samples between them. The last level writes distances, and the others columns.
#if LANES == 1
#define LANE_T float
#define LANE_NUMBERS 0
#define LOAD_LANES(pointer) (*(pointer))
#else
#define LANE_T float16
#define LANE_NUMBERS (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define LOAD_LANES(pointer) vload16(0, pointer)
#endif
// The lanes are neighbouring pixels in the last level, and neighbouring candidates for one sample in the others.
#define SAMPLES (LAST ? LANES : 1)

// A chamfer distance is the largest of FORMS linear forms. With none, this is the square of the Euclidean distance.
INLINE LANE_T FN(metric)(CTX, LANE_T dx, LANE_T dy)
{
#if FORMS
    dx = fabs(dx);
    const LANE_T most = MAX(dx, dy), least = MIN(dx, dy);
#define FORM(k) fma(most, (LANE_T)ARG(weights)[2 * (k)], ARG(weights)[2 * (k) + 1] * least)
    const LANE_T first = FORM(0), second = FORM(FORMS / 2);
    return MAX(first, second);
#else
    return dx * dx + dy * dy;
#endif
}

INLINE void FN(search)(CTX, int sample, int y)
{
    __global const float *gaps = TABLE(gaps) + (long)y * ARG(cols);
    const int n = MIN(SAMPLES, DST_COLS - sample), first = sample * ARG(stride), last = first + n - 1;
    // No column is better than a pixel's own from further away than that one's gap.
    int low = MAX(first - (int)gaps[first], 0), high = MIN(last + (int)gaps[last], ARG(cols) - 1);
#ifdef COARSE_T
    const int cell = sample / RADIX, cells = (DST_COLS + RADIX - 1) / RADIX;
    __global const int *coarse = TABLE(coarse) + (long)y * cells + cell;
    const int left = coarse[0], right = cell + 1 < cells ? coarse[1] : ARG(cols) - 1;
    // Rounding may swap two columns that tie.
    const int from = CLAMP(MIN(left, right), low, high);
    high = CLAMP(MAX(left, right), from, high), low = from;
#endif
    __global DST_T *out = DST + (long)y * DST_COLS + sample;
    LANE_T best = INFINITY;
#if LAST
    LANE_T dx = (float)(first - low) + LANE_NUMBERS;
    for (int column = low; column <= high; column++, dx -= 1.0f) {
        const LANE_T distance = FN(metric)(ctx, dx, (LANE_T)gaps[column]);
        best = MIN(best, distance);
    }
    best = FORMS ? best : sqrt(best);
    union { LANE_T all; float each[LANES]; } result;
    result.all = best < (float)(FAR / 2) ? best : (LANE_T)(FORMS ? FLT_MAX : 0x1.fffffep63f);
    if (n == LANES) { EACH(i, LANES) out[i] = SAT(DST_T, float, result.each[i]); }
    else for (int i = 0; i < n; i++) out[i] = SAT(DST_T, float, result.each[i]);
#else
    LANE_T where = 0;
    for (int column = low; column <= high; column += LANES) {
        const int start = LANES > 1 ? MIN(column, ARG(cols) - LANES) : column;
        const LANE_T dx = (float)(start - first) + LANE_NUMBERS;
        const LANE_T distance = FN(metric)(ctx, dx, LOAD_LANES(gaps + start));
        where = distance < best ? dx : where;
        best = MIN(best, distance);
    }
#if LANES > 1
#define HALVED(T, to, from) \
    const T where##to = (best##from).hi < (best##from).lo ? (where##from).hi : (where##from).lo; \
    const T best##to = MIN((best##from).lo, (best##from).hi)
    HALVED(float8, 8, ); HALVED(float4, 4, 8); HALVED(float2, 2, 4); HALVED(float, 1, 2);
    *out = first + (int)where1;
#else
    *out = first + (int)where;
#endif
#endif
}

KERNEL
{
    CONTEXT;
#if LANES == 1
    const uint y = (uint)get_global_id(0) / DST_COLS;
    if (y < DST_ROWS) FN(search)(ctx, (uint)get_global_id(0) - y * DST_COLS, y);
#else
    for (int sample = 0; sample < DST_COLS; sample += SAMPLES) FN(search)(ctx, sample, get_global_id(0));
#endif
}
#endif
