// Masks held as one bit a pixel, lowest bit first. A row's last word always ends in a zero, so rows never touch.
// A segment is a stretch of set bits within one word.

INLINE uint bits_below(int bit) { return (1u << bit) - 1; }
INLINE int lowest_bit(uint word) { return 31 - (int)clz(word & -word); }
INLINE uint segment_starts(uint word) { return word & ~(word << 1); }
INLINE int segment_start(uint word, int bit) { return 32 - (int)clz(~word & bits_below(bit)); }
// The word less its lowest segment.
INLINE uint later_segments(uint word) { return word & (word + (word & -word)); }

// Bit x of the result is pixel x - 1.
INLINE uint left_neighbours(__global const uint *words, int at)
{
    return words[at] << 1 | (at ? words[at - 1] >> 31 : 0);
}

#define FOR_BITS(bit, word) for (uint rest_ = (word), bit; bit = lowest_bit(rest_), rest_; rest_ &= rest_ - 1)

// A work-item's share of the words: one, or with BY_ROWS a row. Declares `y`. Needs the args `across` and `down`.
#define FOR_WORDS(column, at) \
    const int item_ = get_global_id(0), y = BY_ROWS ? item_ : item_ / ARG(across); \
    for (int column = BY_ROWS ? 0 : item_ - y * ARG(across), at = y * ARG(across) + column, \
             end_ = y >= ARG(down) ? 0 : BY_ROWS ? ARG(across) : column + 1; column < end_; column++, at++)
