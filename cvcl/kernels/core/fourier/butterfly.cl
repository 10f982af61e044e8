// The transform of R values in registers, as up to three steps. Every index is known when compiling.
#define F0 FACTOR(R)
#define F1 FACTOR(R / F0)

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
