// What a stencil's device functions see of their neighbourhood.
#include "engine/border.h"

// Elements from one pixel to the next, and pixels that the window adds to a run.
#define PIXEL_STEP (STEP * SRC_CN)
#define HALO ((KW - 1) * STEP)
#ifdef MID_T
#define TAP_T MID_T
// On a CPU, rows a power of two apart would share the same few cache lines.
#define TAP_STEP (RUN * SRC_CN + (LOOPS ? 192 : 0))
#define RING_PITCH (PLANES * TAP_STEP)
#else
#define TAP_T SRC_T
#define TAP_STEP PIXEL_STEP
#define RING_PITCH ((RUN + HALO) * SRC_CN)
#endif

// Registers hold 32 bits, and narrower values in them would be masked at every use.
#if WIDE && !ROTATE
#define RING_T PROMOTED(TAP_T)
#else
#define RING_T TAP_T
#endif

// Rows in memory stay where they are, and the window's top goes round. Rows in registers move up instead.
#if ROTATE
#define RING_ROW(dy) (ring_top + (dy) < KH ? ring_top + (dy) : ring_top + (dy) - KH)
#else
#define RING_ROW(dy) (dy)
#endif

// `run_index` is the element's place in its run, which is known when compiling if WIDE.
// In a row function, ROW_TAP(dx) is the source dx pixels into the window.
#define ROW const SRC_T *row_start, const int run_index
#define ROW_TAP(dx) row_start[(dx) * PIXEL_STEP]
// TAP(dx, dy) is the source at that place in the window, or after a row pass, plane dx of row dy.
// A function of whole pixels reads channel c with CHANNEL_TAP.
#define WINDOW const RING_T *ring_start, const int ring_top, const int run_index
#define CHANNEL_TAP(dx, dy, c) ring_start[RING_ROW(dy) * RING_PITCH + (dx) * TAP_STEP + (c)]
#define TAP(dx, dy) CHANNEL_TAP(dx, dy, 0)
