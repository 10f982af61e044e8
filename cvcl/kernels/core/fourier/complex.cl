// Complex arithmetic on LANES lines at once. Needs: DST_T, LANES.
typedef DST_T Real;
typedef PASTE(DST_T, 2) Pair;
#if LANES > 1
typedef PASTE(DST_T, LANES) Lanes;
#define MULTIPLY_ADD(a, b, c) fma(a, (Lanes)(b), c)
#else
typedef DST_T Lanes;
#define MULTIPLY_ADD(a, b, c) FMA(DST_T, a, b, c)
#endif
typedef struct { Lanes re, im; } Complex;
#define PAIRS(name) ((__global const Pair *)TABLE(name))

INLINE Complex plus(Complex a, Complex b) { return (Complex){a.re + b.re, a.im + b.im}; }
INLINE Complex minus(Complex a, Complex b) { return (Complex){a.re - b.re, a.im - b.im}; }
INLINE Complex quarter_turn(Complex a) { return (Complex){a.im, -a.re}; }

INLINE Complex turned(Complex a, Pair w)
{
    return (Complex){MULTIPLY_ADD(a.re, w.x, -(a.im * w.y)), MULTIPLY_ADD(a.re, w.y, a.im * w.x)};
}

INLINE Pair product(Pair a, Pair b)
{
    return (Pair)(FMA(DST_T, a.x, b.x, -(a.y * b.y)), FMA(DST_T, a.x, b.y, a.y * b.x));
}
