// Arithmetic for totals, by their type T. Integers are exact and floats are themselves, but a ulong stands in for a
// double on devices without one: it holds two floats, whose sum is the number, with about 46 bits and a float's range.
#define P_OF(T, FROM, v) PASTE(of_, T)(FROM, v)
#define P_ADD(T, a, b) PASTE(add_, T)(a, b)
#define P_MUL(T, a, b) PASTE(mul_, T)(a, b)
#define P_SUB(T, a, b) PASTE(sub_, T)(a, b)
#define P_DIV(T, a, b) PASTE(div_, T)(a, b)
#define P_SQRT(T, a) PASTE(sqrt_, T)(a)
#define P_FLOOR(T, a) PASTE(int_below_, T)(a)
// The nearest number of type TO.
#define P_AS(T, TO, a) PASTE(value_, T)(TO, a)

#define PLAIN_ADD(a, b) ((a) + (b))
#define PLAIN_MUL(a, b) ((a) * (b))
#define of_int(FROM, v) ((int)(v))
#define add_int PLAIN_ADD
#define mul_int PLAIN_MUL
#define sub_int sub_long
#define value_int(TO, a) SAT(TO, int, a)
#define of_long(FROM, v) ((long)(v))
#define add_long PLAIN_ADD
#define mul_long PLAIN_MUL
#define sub_long(a, b) ((a) - (b))
#define value_long(TO, a) SAT(TO, long, a)
#define of_float(FROM, v) ((float)(v))
#define add_float PLAIN_ADD
#define mul_float PLAIN_MUL
#define sub_float sub_long
#define value_float(TO, a) SAT(TO, float, a)
#define of_double(FROM, v) ((double)(v))
#define add_double PLAIN_ADD
#define mul_double PLAIN_MUL
#define sub_double sub_long
#define div_double(a, b) ((a) / (b))
#define sqrt_double sqrt
#define int_below_double(a) ((int)FLOOR(double, a))
#define value_double(TO, a) SAT(TO, double, a)

#define LEADING(a) as_float((uint)(a))
#define TRAILING(a) as_float((uint)((a) >> 32))
#define of_ulong(FROM, v) \
    (IS_FLOAT(FROM) || BYTES(FROM) < 4 ? (ulong)as_uint((float)(v)) : pair_of_integer(v, IS_SIGNED(FROM)))
#define value_ulong(TO, a) SAT(TO, float, LEADING(a))

// `small` corrects `large`. The correction of an infinity is NaN, and is dropped.
INLINE ulong pair_of(float large, float small)
{
    const float sum = large + small;
    return sum - sum == 0 ? (ulong)as_uint(small - (sum - large)) << 32 | as_uint(sum) : as_uint(large);
}

INLINE ulong add_ulong(ulong a, ulong b)
{
    const float sum = LEADING(a) + LEADING(b), from_b = sum - LEADING(a);
    const float lost = (LEADING(a) - (sum - from_b)) + (LEADING(b) - from_b);
    return pair_of(sum, lost + (TRAILING(a) + TRAILING(b)));
}

INLINE ulong sub_ulong(ulong a, ulong b) { return add_ulong(a, b ^ 0x8000000080000000UL); }

INLINE ulong mul_ulong(ulong a, ulong b)
{
    const float product = LEADING(a) * LEADING(b), lost = FMA(float, LEADING(a), LEADING(b), -product);
    return pair_of(product, lost + (LEADING(a) * TRAILING(b) + TRAILING(a) * LEADING(b)));
}

INLINE ulong div_ulong(ulong a, ulong b)
{
    const float guess = LEADING(a) / LEADING(b);
    return pair_of(guess, LEADING(sub_ulong(a, mul_ulong(b, as_uint(guess)))) / LEADING(b));
}

INLINE ulong sqrt_ulong(ulong a)
{
    const float guess = sqrt(LEADING(a));
    return pair_of(guess, LEADING(sub_ulong(a, mul_ulong(as_uint(guess), as_uint(guess)))) / (2 * guess));
}

INLINE int int_below_ulong(ulong a)
{
    const float whole = FLOOR(float, LEADING(a));
    return (int)whole + (whole == LEADING(a) ? (int)FLOOR(float, TRAILING(a)) : 0);
}

// Each piece of 24 bits is a float.
INLINE ulong pair_of_integer(long v, const bool is_signed)
{
    const bool negative = is_signed && v < 0;
    const ulong size = negative ? -(ulong)v : (ulong)v;
    const ulong low = pair_of((float)(size & 0xFFFFFF000000UL), (float)(size & 0xFFFFFF));
    const ulong sum = add_ulong(as_uint((float)(size >> 48 << 48)), low);
    return negative ? sub_ulong(0, sum) : sum;
}
