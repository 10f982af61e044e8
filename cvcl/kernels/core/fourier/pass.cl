// The functions for one SLOT, which have their own names, radix and roots of unity.
#define R PASTE(RADIX, SLOT)
#define OWN(name) PASTE(name, SLOT)
// The factor that a butterfly takes out of n first. Past 5, only one prime may remain.
#define FACTOR(n) ((n) % 4 == 0 ? 4 : (n) % 2 == 0 ? 2 : (n) % 3 == 0 ? 3 : (n) % 5 == 0 ? 5 : (n))
#define F0 FACTOR(R)
#define F1 FACTOR(R / F0)

// The transform of R values in registers, as up to three steps. Every index is known when compiling.
INLINE void OWN(butterfly)(Complex *v)
{
    const Real roots[] = {OWN(ROOTS)};
#define F F0
#define DONE 1
#include "core/fourier/step.cl"
#define F F1
#define DONE F0
#include "core/fourier/step.cl"
#define F (R / (F0 * F1))
#define DONE (F0 * F1)
#include "core/fourier/step.cl"
}

#if LANES > 1
#include "core/fourier/lanes_pass.cl"
#else
#include "core/fourier/group_pass.cl"
#endif
#undef SLOT
