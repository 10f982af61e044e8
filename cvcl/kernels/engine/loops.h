// The loops that device functions use, in the form that suits the schedule.
#define PRAGMA(text) _Pragma(#text)
#define UNROLL PRAGMA(unroll)

// EACH(i, count) is a short loop whose count is known when compiling: channels, taps.
#if MANY_CHANNELS
#define EACH(i, count) for (int i = 0; i < (count); i++)
#else
#define EACH(i, count) UNROLL for (int i = 0; i < (count); i++)
#endif

// FOR_RUN(i, n, most) covers the n items of a run, where n <= most. Its sums may be added in any order.
#if WIDE
#define FOR_RUN(i, n, most) UNROLL for (int i = 0; i < (most); i++) if (i < (n))
#elif LOOPS && !MANY_CHANNELS
#define VECTORISE(how, width) PRAGMA(clang loop vectorize(how) vectorize_width(width))
#define FOR_RUN(i, n, most) VECTORISE(enable, VECTOR_WIDTH) for (int i = 0; i < (n); i++)
#else
#define FOR_RUN(i, n, most) for (int i = 0; i < (n); i++)
#endif

// FOR_APART also promises that iterations touch different memory, which Intel's compiler cannot test. All lanes would
// share an array that the compiler leaves in memory, so neither the body nor a function that it calls may declare one.
#if LOOPS && !MANY_CHANNELS
#define FOR_APART(i, n, most) VECTORISE(assume_safety, VECTOR_WIDTH) for (int i = 0; i < (n); i++)
#else
#define FOR_APART FOR_RUN
#endif

// Declares a struct of one member that may lie at any address, in memory of any type.
#define ANYWHERE(Name, member) typedef struct __attribute__((packed, may_alias)) Name { member; } Name

// Vectors of sixteen, at any address, for the shuffles that a CPU's compiler does not find by itself.
#if LOOPS && !MANY_CHANNELS && defined(__clang__)
#define SHUFFLES 1
#define SIXTEEN_OF(T) \
    typedef T Sixteen __attribute__((ext_vector_type(16))); \
    ANYWHERE(SixteenAt, Sixteen all)
#define SIXTEEN_AT(address) ((SixteenAt *)(address))->all
#define FOUR_LANES(f, j, k) f(j, k), f(j + 1, k), f(j + 2, k), f(j + 3, k)
#define ALL_LANES(f, k) FOUR_LANES(f, 0, k), FOUR_LANES(f, 4, k), FOUR_LANES(f, 8, k), FOUR_LANES(f, 12, k)
// Lane j of the result is lane `lane(j, k)` of the 32 in a and b.
#define SHUFFLE(a, b, lane, k) __builtin_shufflevector(a, b, ALL_LANES(lane, k))
#else
#define SHUFFLES 0
#endif

#if LOOPS
#define RUN_ALIGNED __attribute__((aligned(64)))
// Marks a function's pointer to memory that it reaches in no other way, so that its loops can be vectorised.
#define ALONE restrict
#else
#define RUN_ALIGNED
#define ALONE
#endif

// FOR_OUTSIDE(i, first, n, most, size) covers the items of a run for which first + i is not in [0, size).
#define LOOP_OUTSIDE(i, first, n, size) \
    for (int i = (first) < 0 ? 0 : MAX((size) - (first), 0); i < (n); i += (first) + i == -1 ? (size) + 1 : 1)
#if WIDE
#define FOR_OUTSIDE(i, first, n, most, size) \
    if ((first) < 0 || (first) + (n) > (size)) FOR_RUN(i, n, most) if ((uint)((first) + i) >= (uint)(size))
#else
#define FOR_OUTSIDE(i, first, n, most, size) LOOP_OUTSIDE(i, first, n, size)
#endif
