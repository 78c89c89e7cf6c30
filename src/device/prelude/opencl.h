/* What a kernel needs to compile as OpenCL C 1.2, with no extension. */
#pragma OPENCL FP_CONTRACT OFF

#define FUNCTION static inline __attribute__((always_inline))
#define ENTRY __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define KEEP_ROLLED _Pragma("unroll 1")
#define GLOBAL __global
#define LOCAL __local
#define GROUP_MEMORY __local
#define THREAD_IN_GROUP ((uint)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
#define GROUPS ((uint)get_num_groups(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)

#define fused fma
#define absf fabs
#define minf fmin
#define maxf fmax
#define with_sign copysign
#define round_down floor
#define round_to_int convert_int_rte
#define float_bits as_uint
#define bits_float as_float
#define cos_turns(x) native_cos(6.283185307f * (x))
#define sin_turns(x) native_sin(6.283185307f * (x))
#define inverse native_recip
#define root native_sqrt
#define power_of_two native_exp2
#define log_two native_log2
#define add_atomic atomic_add
#define swap_if_equal atomic_cmpxchg

/* NVIDIA's threads run apart after a branch until something gathers them. Others keep in step, so
 * there a warp may as well be one thread. */
#ifdef __NV_CL_C_VERSION
#define warp_gather() asm volatile("bar.warp.sync 0xffffffff;")
FUNCTION bool warp_all(bool condition)
{
    uint all;
    asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, 0xffffffff;"
                 "selp.u32 %0, 1, 0, p;}"
                 : "=r"(all)
                 : "r"((uint)condition));
    return all;
}
#else
#define warp_gather()
#define warp_all(condition) (condition)
#endif
