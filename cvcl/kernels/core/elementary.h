// SQRT(T, v) is sqrt, for T float or double, in a form that vectorises.
#define SQRT(T, v) PASTE(root_, T)(v)
#if LOOPS && defined(__clang__)
#define root_float __builtin_sqrtf
#define root_double __builtin_sqrt
#else
#define root_float sqrt
#define root_double sqrt
#endif
