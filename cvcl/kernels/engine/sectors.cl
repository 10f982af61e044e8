// Stores in which neighbouring work-items help each other. NVIDIA's cache takes as long over part of a 32-byte sector
// as over all of it, so each instruction of a warp should fill the sectors that it touches.
// Both functions return whether the whole line is now written.
#define CHUNKS (LINE_BYTES / 16)

// For an aligned line of several chunks: two work-items trade words, and then write alternate chunks of their two lines.
INLINE bool FN(store_in_pairs)(CTX, long start, const FN(Line) line)
{
    const Peers peers = find_peers(start, LINE_BYTES);
    const bool second = CHUNKS % 2 ? start & 16 : peers.lane & 1;
    uint got[CHUNKS / 2 * 4 + 1];
    EACH(w, CHUNKS / 2 * 4) {
        const int odd = w / 4 * 8 + 4 + w % 4;
        const uint given = CHUNKS % 2 == 0 && second ? line.word[odd - 4] : line.word[odd];
        got[w] = from_lane(peers.present, peers.lane + (second ? -1 : 1), given);
    }
    if (!(second ? peers.before : peers.after)) return false;
    __global uint4 *to = (__global uint4 *)(BUFFER + start) + (second ? 1 - CHUNKS : 0);
    EACH(k, CHUNKS) {
        uint word[4];
        EACH(j, 4) {
            const uint lower = 2 * k < CHUNKS ? line.word[8 * k + j] : got[(2 * k - CHUNKS) / 2 * 4 + j];
            const uint upper = 2 * k + 1 < CHUNKS ? got[4 * k + j] : line.word[(2 * k + 1 - CHUNKS) * 4 + j];
            word[j] = second ? upper : lower;
        }
        to[2 * k] = (uint4)(word[0], word[1], word[2], word[3]);
    }
    return true;
}

// For an unaligned line: its first chunk is filled up from the line before, and its tail left to the line after.
INLINE bool FN(store_shifted)(CTX, long start, const FN(Line) line)
{
    const Peers peers = find_peers(start, LINE_BYTES);
    const int skew = -(int)start & 15;
    uint words[4 + LINE_BYTES / 4];
    EACH(j, 4) words[j] = from_lane(peers.present, peers.lane - 1, line.word[LINE_BYTES / 4 - 4 + j]);
    EACH(w, LINE_BYTES / 4) words[4 + w] = line.word[w];
    SHIFT_WORDS(words, 4 + LINE_BYTES / 4, skew, 16);
    __global uint4 *to = (__global uint4 *)(BUFFER + start + skew) - 1;
    EACH(k, CHUNKS) if (peers.before) to[k] = (uint4)(words[4 * k], words[4 * k + 1], words[4 * k + 2], words[4 * k + 3]);
    return peers.before && peers.after;
}
