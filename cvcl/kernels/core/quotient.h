// n / d for 0 <= n < 2^31 without a division. `by` is an argument made by `divisors` in core/quotient.py.
#define QUOTIENT(n, by) ((int)((uint)((ulong)((uint)(n) * 2) * (by)[0] >> 32) >> (by)[1]))
