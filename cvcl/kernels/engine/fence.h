// Makes a work-item's writes visible to other groups, where the schedule says that this can be done.
// NVIDIA's mem_fence orders writes within a group only.
#if PTX >= 70
#define GLOBAL_FENCE asm volatile("fence.acq_rel.gpu;" ::: "memory")
#elif PTX
#define GLOBAL_FENCE asm volatile("membar.gl;" ::: "memory")
#else
#define GLOBAL_FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif
