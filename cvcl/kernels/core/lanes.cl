// What reductions share that keep LANES totals, one for each channel or one for all, and may have a mask in SRC1.
#if MASKED
#define RUNS const SRC_T *run, const SRC1_T *mask
#define PASS_RUNS run, mask
#define SELECTED(i) (mask[i] != 0)
#else
#define RUNS const SRC_T *run
#define PASS_RUNS run
#define SELECTED(i) true
#endif
#define LANE(c) (LANES > 1 ? (c) : 0)
