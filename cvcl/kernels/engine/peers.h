// Values passed between the work-items of an NVIDIA warp. No lock step is assumed: `present` names those that take part.
#define PEERS (PTX >= 70)

#if PEERS
#define ALL_PEERS 0xffffffffu
// The work-items that have come this far together, and which of them hold the memory just before and after this one's.
typedef struct { uint present, lane; bool before, after; } Peers;

INLINE uint from_lane(uint present, uint lane, uint word)
{
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(lane), "r"(present));
    return word;
}

INLINE uint present_lanes(void)
{
    uint present;
    asm volatile("activemask.b32 %0;" : "=r"(present));
    return present;
}

INLINE uint own_lane(void)
{
    uint lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

INLINE uint lanes_with(uint present, bool property)
{
    uint lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                 : "=r"(lanes) : "r"((uint)property), "r"(present));
    return lanes;
}

INLINE Peers find_peers(long start, const int bytes)
{
    Peers peers = {present_lanes(), own_lane()};
    const uint low = from_lane(peers.present, peers.lane - 1, start);
    const uint high = from_lane(peers.present, peers.lane - 1, start >> 32);
    peers.before = (peers.present << 1 >> peers.lane & 1) & (upsample(high, low) + bytes == start);
    peers.after = lanes_with(peers.present, peers.before) >> 1 >> peers.lane & 1;
    return peers;
}
#endif
