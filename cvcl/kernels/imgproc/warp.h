// A place in the source: a pixel, and how far the place lies towards the next column and row.
typedef struct { int x, y; float across, down; } Spot;

// Farther than any image reaches, and small enough to count in 1/32 pixels. NaN goes there too.
#define SPOT_FAR 0x1p24f
#if LOOPS
#define SPOT_WITHIN(v, limit) ((v) < (limit) ? ((v) > -(limit) ? (v) : -(limit)) : (limit))
#else
#define SPOT_WITHIN(v, limit) fmax(fmin(v, limit), -(limit))
#endif

INLINE float spot_bounded(float v) { return SPOT_WITHIN(v, SPOT_FAR); }

// This and spot_rounded take bounded coordinates.
INLINE Spot spot_between(float x, float y)
{
    const float left = FLOOR(float, x), top = FLOOR(float, y);
    const Spot spot = {(int)left, (int)top, x - left, y - top};
    return spot;
}

// From coordinates with `bits` binary places.
INLINE Spot spot_on_grid(int x, int y, const int bits)
{
    const int mask = (1 << bits) - 1;
    const Spot spot = {x >> bits, y >> bits, (x & mask) * (1.0f / (1 << bits)), (y & mask) * (1.0f / (1 << bits))};
    return spot;
}

INLINE Spot spot_rounded(float x, float y, const int bits)
{
    return spot_on_grid((int)ROUND(float, x * (1 << bits)), (int)ROUND(float, y * (1 << bits)), bits);
}

// From the two parts of a fixed-point map.
INLINE Spot spot_unpacked(int x, int y, int fractions)
{
    return spot_on_grid(x * 32 + (fractions & 31), y * 32 + (fractions >> 5 & 31), 5);
}
