// Batches of matrix products. A work-group computes BM by BN results, BK terms at a time, and a work-item TM by TN of
// them. With SLICES, that many work-items share each block's terms.
#include "engine/cache.h"
#include "core/gemm_emit.cl"

#ifdef USE_gemm_total
// Adds up the parts of a product that was split along k.
#define UNROLLED(count) PRAGMA(unroll count)

KERNEL
{
    CONTEXT;
    const uint item = get_global_id(0), row = item / ARG(n), count = ARG(batches) * ARG(m) * ARG(n);
    if (item >= count) return;
    WORK_T sum = 0;
    UNROLLED(AT_ONCE) for (int part = 0; part < ARG(parts); part++) sum += TABLE(parts)[(long)part * count + item];
    FN(emit)(ctx, row / ARG(m), row % ARG(m), item % ARG(n), &sum);
}
#endif

#ifdef A_LOAD
#define OWN(name) FN(name##_a)
#define READ SRC
#define PEEK SRC_PEEK
#define READ_T SRC_T
#define LOAD_N A_LOAD
#ifdef SRC_BUFFER
#define ROW_AT(y) SRC_BUFFER + SRC_ROW(y)
#endif
#include "core/gemm_read.cl"
#define OWN(name) FN(name##_b)
#define READ SRC1
#define PEEK SRC1_PEEK
#define READ_T SRC1_T
#define LOAD_N B_LOAD
#ifdef SRC1_BUFFER
#define ROW_AT(y) SRC1_BUFFER + SRC1_ROW(y)
#endif
#include "core/gemm_read.cl"
#define ALIGNED (FN(aligned_a)(ctx) && FN(aligned_b)(ctx))
#endif

#ifdef USE_gemv
// A matrix, SRC, times a vector, SRC1. Nothing is read twice, so the matrix does not pass through local memory.
#define OUT_LANES (GROUP / K_LANES)
#define SUMS (A_LOAD / B_LOAD)

INLINE void FN(add_terms)(CTX, const bool aligned, int at, int first_k, int end_k, WORK_T *sums)
{
    PRAGMA(unroll 8) for (int k = first_k; k < end_k; k += K_LANES * B_LOAD) {
        WORK_T entries[A_LOAD], factors[B_LOAD];
        FN(read_a)(ctx, aligned, K_ALONG ? k : at, K_ALONG ? at : k, entries);
        FN(read_b)(ctx, aligned, k, 0, factors);
        EACH(i, A_LOAD) sums[i % SUMS] = FMA(WORK_T, entries[i], factors[i % B_LOAD], sums[i % SUMS]);
    }
}

KERNEL
{
    CONTEXT;
    __local WORK_T partial[K_LANES][OUT_LANES * SUMS + 1];
    const uint item = get_local_id(0), outputs = ARG(m) * ARG(n), part = (uint)get_group_id(0) / ARG(groups);
    const uint first = ((uint)get_group_id(0) - part * ARG(groups)) * (OUT_LANES * SUMS);
    const uint lane = K_ALONG ? item % K_LANES : item / OUT_LANES;
    const uint place = (K_ALONG ? item / K_LANES : item % OUT_LANES) * SUMS, at = MIN(first + place, outputs - SUMS);
    const int first_k = part * ARG(part_k) + lane * B_LOAD, end_k = min((int)(part + 1) * ARG(part_k), SRC1_COLS);
    WORK_T sums[SUMS];
    EACH(i, SUMS) sums[i] = 0;
    if (ALIGNED) FN(add_terms)(ctx, true, at, first_k, end_k, sums);
    else FN(add_terms)(ctx, false, at, first_k, end_k, sums);
    EACH(i, SUMS) partial[lane][place + i] = sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= OUT_LANES * SUMS) return;
    WORK_T sum = 0;
    EACH(each, K_LANES) sum += partial[each][item];
    FN(emit)(ctx, part, ARG(n) == 1 ? first + item : 0, ARG(n) == 1 ? 0 : first + item, &sum);
}
#endif

#ifdef USE_gemv_loops
// As gemv, for CPUs. A work-item has ARG(share) results, and keeps up to SPAN sums: theirs, or the parts of one.
KERNEL
{
    CONTEXT;
    const int first = get_global_id(0) * ARG(share), count = MIN(ARG(share), ARG(m) * ARG(n) - first);
    WORK_T sums[SPAN] RUN_ALIGNED, spare[SPAN] RUN_ALIGNED, vector_spare[SPAN] RUN_ALIGNED;
#if K_ALONG
    for (int at = first; at < first + count; at++) {
        FOR_RUN(i, SPAN, SPAN) sums[i] = 0;
        for (int k = 0; k < SRC1_COLS; k += SPAN) {
            const int n = MIN(SPAN, SRC1_COLS - k);
            const WORK_T *entries = SRC_PEEK(k, at, n, spare), *factors = SRC1_PEEK(k, 0, n, vector_spare);
            FOR_RUN(i, n, SPAN) sums[i] = FMA(WORK_T, entries[i], factors[i], sums[i]);
        }
        WORK_T sum = 0;
        FOR_RUN(i, SPAN, SPAN) sum += sums[i];
#else
    FOR_RUN(i, count, SPAN) sums[i] = 0;
    for (int k = 0; k < SRC1_COLS; k++) {
        const WORK_T *entries = SRC_PEEK(first, k, count, spare);
        WORK_T factor;
        SRC1(k, 0, &factor);
        FOR_RUN(i, count, SPAN) sums[i] = FMA(WORK_T, entries[i], factor, sums[i]);
    }
    for (int at = first; at < first + count; at++) {
        WORK_T sum = sums[at - first];
#endif
        FN(emit)(ctx, 0, ARG(n) == 1 ? at : 0, ARG(n) == 1 ? 0 : at, &sum);
    }
}
#endif

#ifdef USE_gemm_loops
// For CPUs, when a product has at most DEPTH terms: the second matrix's panel is kept, and the first is read in place.
// A work-item has ARG(band) rows of up to SPAN results.
#define VECTOR_T PASTE(WORK_T, VN)

__attribute__((vec_type_hint(VECTOR_T))) KERNEL
{
    CONTEXT;
    const int strip = QUOTIENT(get_global_id(0), ARG(by_across)), m0 = strip * ARG(band);
    const int n0 = ((int)get_global_id(0) - strip * ARG(across)) * SPAN, count = MIN(SPAN, ARG(n) - n0);
    const int vectors = (count + VN - 1) / VN;
    VECTOR_T panel[DEPTH][SPAN / VN];
    for (int k = 0; k < ARG(k); k++) {
        WORK_T *line = (WORK_T *)panel[k];
        if (B_TRANSPOSED) for (int j = 0; j < vectors * VN; j++) SRC1(k, n0 + MIN(j, count - 1), line + j);
        else SRC1_RUN(n0, k, vectors * VN, line);
    }
    for (int m = m0; m < MIN(m0 + ARG(band), ARG(m)); m++) {
        for (int j = 0; j < vectors; j++) {
            VECTOR_T sums = 0;
            for (int k = 0; k < ARG(k); k++) {
                WORK_T factor;
                SRC(A_TRANSPOSED ? m : k, A_TRANSPOSED ? k : m, &factor);
                sums = fma((VECTOR_T)factor, panel[k][j], sums);
            }
            WORK_T run[VN];
            PASTE(vstore, VN)(sums, 0, run);
            FN(emit)(ctx, 0, m, n0 + j * VN, run);
        }
    }
}
#endif

#ifdef USE_gemm
#define DOWN (BM / TM)
#define ACROSS (BN / TN)
#define GROUP (DOWN * ACROSS * SLICES)
// NVIDIA's float64 matrix instruction takes four terms at once, one from each of four neighbours in a row of work-items.
#define LANES (MATRIX_UNITS ? 4 : MIN(ACROSS, 8))
#define SHARERS (MATRIX_UNITS ? 4 : 1)
#define K_STRIDE (SLICES * SHARERS)
// Those take two neighbouring terms each, as they load them, so that one padding suits a panel's stores and reads.
#define TOGETHER (MATRIX_UNITS ? 2 : 1)
#define TERM_OF(k) ((k) / TOGETHER * (TOGETHER * K_STRIDE) + (k) % TOGETHER)
#define A_SIZE (BK * (BM + PAD))
#define STAGE_SIZE (A_SIZE + BK * (BN + PAD))
// A CPU takes the first matrix's factors one at a time, so that panel need not be turned.
#define A_BY_SIDE (LOOPS && VM == 1 && !A_TRANSPOSED)
#define A_SIDE_STEP (A_BY_SIDE ? A_SIZE / BM : 1)
#define A_K_STEP (A_BY_SIDE ? 1 : BM + PAD)
#define VECTOR_T PASTE(WORK_T, VN)
#if LOOPS
#define PANEL_LOOP(i, count) for (int i = 0; i < (count); i++)
#else
#define PANEL_LOOP EACH
#endif

#define OWN(name) FN(name##_a)
#define SIDE BM
#define BY_SIDE A_BY_SIDE
#define K_ALONG !A_TRANSPOSED
#define LOAD_N A_LOAD
#include "core/gemm_panel.cl"
#define OWN(name) FN(name##_b)
#define SIDE BN
#define BY_SIDE 0
#define K_ALONG B_TRANSPOSED
#define LOAD_N B_LOAD
#include "core/gemm_panel.cl"

// A work-item's rows and columns come in runs of VM and VN, interleaved with its neighbours'.
#define ROW_OF(i) ((i) / VM * (DOWN * VM) + (i) % VM)
#define COLUMN_OF(j) ((j) * (ACROSS * VN))

// The instruction gives a work-item the sums of its own column of factors and of a neighbour's.
#if MATRIX_UNITS
#define RIGHT_T double
#else
#define RIGHT_T VECTOR_T
#endif

// A work-item's factors of one term.
typedef struct { WORK_T left[TM]; RIGHT_T right[TN / VN]; } FN(Factors);

INLINE void FN(factors)(__local const WORK_T *a, __local const WORK_T *b, int k, FN(Factors) *out)
{
    a += TERM_OF(k) * A_K_STEP;
    b += TERM_OF(k) * (BN + PAD);
#if VM > 1
    EACH(i, TM / VM) PASTE(vstore, VM)(*(__local const PASTE(WORK_T, VM) *)(a + ROW_OF(i * VM)), i, out->left);
#else
    EACH(i, TM) out->left[i] = a[ROW_OF(i) * A_SIDE_STEP];
#endif
    EACH(j, TN / VN) out->right[j] = *(__local const RIGHT_T *)(b + COLUMN_OF(j));
}

INLINE void FN(accumulate)(const FN(Factors) *in, VECTOR_T sums[TM][TN / VN])
{
#if MATRIX_UNITS
    EACH(i, TM / 2) EACH(j, TN / VN) {
        union { double2 row[2]; double at[4]; } c = {{sums[2 * i][j], sums[2 * i + 1][j]}};
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+d"(c.at[0]), "+d"(c.at[1]), "+d"(c.at[2]), "+d"(c.at[3])
            : "d"(in->left[2 * i]), "d"(in->left[2 * i + 1]), "d"(in->right[j]));
        sums[2 * i][j] = c.row[0], sums[2 * i + 1][j] = c.row[1];
    }
#else
    EACH(i, TM) { EACH(j, TN / VN) sums[i][j] = fma((VECTOR_T)(in->left[i]), in->right[j], sums[i][j]); }
#endif
}

#if LOOPS
// Keeps a CPU compiler from vectorising across work-items as well.
__attribute__((vec_type_hint(VECTOR_T)))
#endif
KERNEL
{
    CONTEXT;
    __local VECTOR_T memory[MAX(2 * STAGE_SIZE, STAGED * GROUP * VM * TN) / VN];
    __local WORK_T *const stages = (__local WORK_T *)memory;

    const uint item = get_local_id(0), slice = SLICES > 1 ? item / (DOWN * ACROSS) : 0, place = item % (DOWN * ACROSS);
    const int row = place / LANES % DOWN * VM, column = (place / (LANES * DOWN) * LANES + place % LANES) * VN;
    const int first_term = (slice * SHARERS + place % SHARERS) * TOGETHER;
    const int right_column = MATRIX_UNITS ? (column & -8) + place / 4 % 8 : column;
    const FN(Share) share = FN(share)(ctx);
    const int m0 = share.m0, n0 = share.n0, layer = share.layer, batch = share.batch;
    const int a_top = (uint)batch % ARG(a_batches) * (A_TRANSPOSED ? ARG(k) : ARG(m));
    const int b_top = batch * (B_TRANSPOSED ? ARG(n) : ARG(k));

    // The incomplete panel comes first, so that the loop needs no tests.
    const int first_k = share.first_k, end_k = share.end_k;
    int k0 = first_k - ((first_k - end_k) & (BK - 1));
    WORK_T held_a[BM * BK / GROUP], held_b[BN * BK / GROUP];
#define FETCH(aligned, partial) \
    FN(fetch_a)(ctx, aligned, item, a_top, m0, ARG(m), k0, partial, first_k, held_a), \
    FN(fetch_b)(ctx, aligned, item, b_top, n0, ARG(n), k0, partial, first_k, held_b)
    if (ALIGNED) FETCH(true, true);
    else FETCH(false, true);

    VECTOR_T sums[TM][TN / VN];
    EACH(i, TM) { EACH(j, TN / VN) sums[i][j] = 0; }
    FN(Factors) last;
    EACH(i, TM) last.left[i] = 0;
    EACH(j, TN / VN) last.right[j] = 0;
    int stage = 0;
    PRAGMA(unroll 1) do {
        FN(place_a)(item, held_a, stages + stage);
        FN(place_b)(item, held_b, stages + stage + A_SIZE);
        k0 += BK;
        // The next panels are on their way while these are multiplied. After the barrier, compilers would move the
        // reads behind the products.
        if (k0 < end_k) {
            // The fence keeps this a branch. NVIDIA's compiler would issue both forms of each read, which costs 5%.
            if (ALIGNED) FETCH(true, false);
            else mem_fence(CLK_LOCAL_MEM_FENCE), FETCH(false, false);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FN(expect_a)(ctx, item, a_top, m0, k0 + BK), FN(expect_b)(ctx, item, b_top, n0, k0 + BK);
        __local const WORK_T *a = stages + stage + first_term * A_K_STEP + row * A_SIDE_STEP;
        __local const WORK_T *b = stages + stage + A_SIZE + first_term * (BN + PAD) + right_column;
        // A panel's last term waits for the next turn, where it fills the time that local memory takes.
        FN(Factors) now;
        FN(factors)(a, b, 0, &now);
        FN(accumulate)(&last, sums);
        FN(accumulate)(&now, sums);
        PANEL_LOOP(k, BK / K_STRIDE - 2) {
            FN(factors)(a, b, k + 1, &now);
            FN(accumulate)(&now, sums);
        }
        FN(factors)(a, b, BK / K_STRIDE - 1, &last);
        stage = STAGE_SIZE - stage;
    } while (k0 < end_k);
    FN(accumulate)(&last, sums);

#if STAGED
    // A band of rows at a time goes through local memory, where slices are added and neighbours store neighbours.
#define BAND (DOWN * VM)
    EACH(band, TM / VM) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(i, VM) EACH(j, TN / VN)
            memory[((slice * BAND + row + i) * BN + column + COLUMN_OF(j)) / VN] = sums[band * VM + i][j];
        barrier(CLK_LOCAL_MEM_FENCE);
        PRAGMA(unroll 8) for (uint turn = 0; turn < (BAND * BN + GROUP - 1) / GROUP; turn++) {
            const uint at = item + turn * GROUP;
            if (BAND * BN < GROUP && at >= BAND * BN) break;
            WORK_T sum = stages[at];
            EACH(each, SLICES - 1) sum += stages[(each + 1) * BAND * BN + at];
            FN(emit)(ctx, layer, m0 + band * BAND + at / BN, n0 + at % BN, &sum);
        }
    }
#else
    PANEL_LOOP(j, TN / VN) PANEL_LOOP(i, TM) {
        WORK_T run[VN];
        PASTE(vstore, VN)(sums[i][j], 0, run);
        PANEL_LOOP(c, VN / STORE_N)
            FN(emit)(ctx, layer, m0 + row + ROW_OF(i), n0 + column + COLUMN_OF(j) + c * STORE_N, run + c * STORE_N);
    }
#endif
}
#endif
