// A butterfly and a pass for each of SLOTS radices.
#define SLOT 0
#include "core/fourier/pass.cl"
#if SLOTS > 1
#define SLOT 1
#include "core/fourier/pass.cl"
#endif
#if SLOTS > 2
#define SLOT 2
#include "core/fourier/pass.cl"
#endif
#if SLOTS > 3
#define SLOT 3
#include "core/fourier/pass.cl"
#endif
#if SLOTS > 4
#define SLOT 4
#include "core/fourier/pass.cl"
#endif
#if SLOTS > 5
#define SLOT 5
#include "core/fourier/pass.cl"
#endif
