// A union-find forest over the segments of a mask, in planes of ARG(plane) words: the mask, then 16 of parents.
// A node's number orders as its segment's first pixel does: by rows or, if PAIRED, by pairs of rows. Parents only ever
// decrease, so a root is its component's first segment. A negative parent is an answer for all that lead to it.
#include "imgproc/regions/bits.h"

// A cell is the word, or with PAIRED the two words, whose nodes are numbered together.
#define CELL(node) ((node) >> (5 + PAIRED))
#define BIT(node) ((node) >> PAIRED & 31)
#define NODE(column, bit, y) (((((y) >> PAIRED) * ARG(across) + (column)) * 32 + (int)(bit)) << PAIRED | ((y) & PAIRED))
// Segments cannot start at neighbouring bits. Those that start at bit 0, as in any large region, lie together.
#define PLACE(node) (((BIT(node) >> 1) + 1) * ARG(plane) + (CELL(node) << PAIRED | ((node) & PAIRED)))

// Any value that a parent has had serves, so plain accesses do where the device keeps them whole.
#if COHERENT
#define PEEK(pointer) (*(volatile __global int *)(pointer))
#define POKE(pointer, value) (PEEK(pointer) = (value))
#else
#define PEEK(pointer) atomic_or(pointer, 0)
#define POKE(pointer, value) atomic_xchg(pointer, value)
#endif

#ifdef BY_ROWS
// The root above a node, or the answer on the way. Shortens the path.
INLINE int FN(find)(CTX, __global int *forest, int node)
{
    if (node < 0) return node;
    int parent = PEEK(forest + PLACE(node));
    while (parent >= 0 && parent != node) {
        const int above = PEEK(forest + PLACE(parent));
        if (above == parent) break;
        if (BY_ROWS && above < 0) return above;
        atomic_min(forest + PLACE(node), above);
        node = parent, parent = above;
    }
    return parent;
}
#endif
