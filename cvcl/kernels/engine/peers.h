// Values passed between the work-items of an NVIDIA warp. No lock step is assumed: `present` names those that take part.
#define PEERS (PTX >= 70)

#if PEERS
// The work-items that have come this far together, and which of them hold the memory just before and after this one's.
typedef struct { uint present, lane; bool before, after; } Peers;

INLINE uint from_lane(uint present, uint lane, uint word)
{
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(lane), "r"(present));
    return word;
}

INLINE Peers find_peers(long start, const int bytes)
{
    Peers peers;
    uint joined;
    asm volatile("activemask.b32 %0;" : "=r"(peers.present));
    asm("mov.u32 %0, %%laneid;" : "=r"(peers.lane));
    const uint low = from_lane(peers.present, peers.lane - 1, start);
    const uint high = from_lane(peers.present, peers.lane - 1, start >> 32);
    peers.before = (peers.present << 1 >> peers.lane & 1) & (upsample(high, low) + bytes == start);
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                 : "=r"(joined) : "r"((uint)peers.before), "r"(peers.present));
    peers.after = joined >> 1 >> peers.lane & 1;
    return peers;
}
#endif
