// On a CPU, resize reads source rows as runs, so that the stages before it are vector loops too.

// The longest run of the source: no more than resize_pieces.py declares.
#define LINE MIN(2 * RUN + 32, 4 * PIECE + 32)
// Pixels after the last tap that a vector of sixteen elements may cover.
#define OVERREACH MAX(16 / SRC_CN, 2)

// What rounding to float32 can add to the distance between two positions.
#define SLACK (SRC_COLS * 0x1p-22f)

// Lengths of whole vectors leave their loops no remainder.
#define IN_VECTORS(length) MIN(((length) + 63) & ~63, LINE)

// Where the taps of several pixels lie within sixteen elements, one permutation fetches a tap for all of them.
// PoCL may report sixteen lanes and compile for fewer, but it names its target.
#if defined(__x86_64__) && !defined(__AVX512F__)
#define IN_BLOCKS 0
#else
#define IN_BLOCKS (SHUFFLES && BYTES(WORK_T) == 4 && SRC_CN <= 4 && PERMUTES)
#endif
#if IN_BLOCKS
// Pixels in a block. Each block reads and writes a whole vector.
#define BLOCK (int)MIN((16 / SRC_CN - 1.001f - SLACK) / ARG(across)[0] + 1, 16 / SRC_CN)
#define PIXEL_OF(lane, unused) (lane) / SRC_CN
#define CHANNEL_OF(lane, unused) (lane) % SRC_CN
// PoCL would split vload16 and vstore16.
#define VECTOR_AT(space, T, address) \
    ((space struct __attribute__((packed, may_alias)) { PASTE(T, 16) all; } *)(address))->all
// A value for each pixel, repeated in its channels' lanes.
#define SPREAD(values) SHUFFLE(values, values, PIXEL_OF, 0)
#define LANES_OF(space, cols) \
    ((SPREAD(VECTOR_AT(space, int, cols)) - *(cols)) * SRC_CN + (int16)(ALL_LANES(CHANNEL_OF, 0)))
#define CONVERTED(T, vector) __builtin_convertvector(vector, PASTE(T, 16))
// One tap of each pixel, as T, given the first pixel's column in a line of FROM. Compilers find the instruction
// only where no loop or branch lies between this and LANES_OF.
#define TAP_OF(T, FROM, line, col, lanes) \
    __builtin_shufflevector(CONVERTED(T, VECTOR_AT(__private, FROM, (line) + (col) * SRC_CN)), lanes)
#endif

// Computes `n` pixels, whose taps span no more than LINE columns.
INLINE void FN(piece)(CTX, int x, int y, const int n, DST_T *out);

INLINE void FN(in_pieces)(CTX, int x, int y, const int n, DST_T *out)
{
    // Pixels outside the row are not wanted, and have no entry in tables.
    const int end = MIN(n, DST_COLS - x);
    // Where the taps lie far apart, most of a run would be read for nothing.
    const float step = ARG(across)[0], room = LINE - TAPS - OVERREACH - 4 - SLACK;
    const int most = step > 8 * TAPS ? 1 : (int)CLAMP(room / step, 0, PIECE - 1) + 1;
    for (int i = MAX(-x, 0); i < end; i += most) FN(piece)(ctx, x + i, y, MIN(most, end - i), out + i * DST_CN);
}
