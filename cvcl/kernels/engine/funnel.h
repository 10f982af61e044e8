// The word that starts `address % 4` bytes into `low`, and goes on in `high`.
INLINE uint funnel(uint low, uint high, uint address) { return ((ulong)high << 32 | low) >> (address & 3) * 8; }
