// Medians of uint8 windows of any size, by Huang's method. A work-item slides a histogram down one channel of one
// column: each step swaps one row of the window, and moves the median from where it was.

// Work-items' words are interleaved, so that none share a bank of local memory.
#define PER_WORD (4 / BYTES(COUNT_T))
#define BIN(value) counts[(value) / PER_WORD * (GROUP * PER_WORD) + (value) % PER_WORD]

KERNEL
{
    CONTEXT;
    __local COUNT_T histograms[256 * GROUP];
    __local COUNT_T *counts = histograms + get_local_id(0) * PER_WORD;
    const int side = ARG(side), cn = ARG(cn);
    const long width = (long)DST_COLS * cn, pitch = width + (side - 1) * cn, element = get_global_id(0);
    const int top = get_global_id(1) * ARG(band), rows = MIN(ARG(band), DST_ROWS - top);
    if (element >= width) return;

    for (int bin = 0; bin < 256; bin++) BIN(bin) = 0;
    __global const uchar *leaving = TABLE(padded) + top * pitch + element, *entering = leaving;
    for (int dy = 0; dy < side; dy++, entering += pitch) {
        for (int dx = 0; dx < side; dx++) BIN((uint)entering[dx * cn])++;
    }
    const int rank = side * side / 2;
    uint median = 0;
    int below = 0;
    for (int y = 0;; y++, leaving += pitch, entering += pitch) {
        while (below > rank) {
            median--;
            below -= BIN(median);
        }
        while (below + (int)BIN(median) <= rank) {
            below += BIN(median);
            median++;
        }
        DST[(top + y) * width + element] = median;
        if (y + 1 == rows) return;
        for (int dx = 0; dx < side; dx++) {
            const uint gone = leaving[dx * cn], come = entering[dx * cn];
            BIN(gone)--;
            BIN(come)++;
            below += (come < median) - (gone < median);
        }
    }
}
