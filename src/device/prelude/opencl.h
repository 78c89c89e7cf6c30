/* What a kernel needs to compile as OpenCL C 1.2. Extensions are used if they are there. */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define swap_long_if_equal atom_cmpxchg
#define add_long_atomic atom_add
#endif

#include "device/prelude/integers.h"

#include "device/prelude/generic.h"

#define FUNCTION static inline __attribute__((always_inline))
#define ENTRY __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define FILE_CONSTANT __constant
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
#define raise_atomic atomic_max
#define swap_if_equal atomic_cmpxchg
#define double_bits as_ulong
#define bits_double as_double

/* Some define these with a call, which cannot stand in a constant. */
#undef INFINITY
#define INFINITY (1.0f / 0.0f)
#undef NAN
#define NAN (0.0f / 0.0f)
#define sqrtf(x) sqrt((float)(x))
#define rsqrtf(x) rsqrt((float)(x))
#define cbrtf(x) cbrt((float)(x))
#define fabsf(x) fabs((float)(x))
#define floorf(x) floor((float)(x))
#define ceilf(x) ceil((float)(x))
#define truncf(x) trunc((float)(x))
#define roundf(x) round((float)(x))
#define rintf(x) rint((float)(x))
#define expf(x) exp((float)(x))
#define exp2f(x) exp2((float)(x))
#define expm1f(x) expm1((float)(x))
#define logf(x) log((float)(x))
#define log2f(x) log2((float)(x))
#define log10f(x) log10((float)(x))
#define log1pf(x) log1p((float)(x))
#define sinf(x) sin((float)(x))
#define cosf(x) cos((float)(x))
#define tanf(x) tan((float)(x))
#define asinf(x) asin((float)(x))
#define acosf(x) acos((float)(x))
#define atanf(x) atan((float)(x))
#define sinhf(x) sinh((float)(x))
#define coshf(x) cosh((float)(x))
#define tanhf(x) tanh((float)(x))
#define erff(x) erf((float)(x))
#define erfcf(x) erfc((float)(x))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmaxf(x, y) fmax((float)(x), (float)(y))
#define fmodf(x, y) fmod((float)(x), (float)(y))
#define copysignf(x, y) copysign((float)(x), (float)(y))
#define hypotf(x, y) hypot((float)(x), (float)(y))
#define powf(x, y) pow((float)(x), (float)(y))
#define atan2f(x, y) atan2((float)(x), (float)(y))
#define fmaf(x, y, z) fma((float)(x), (float)(y), (float)(z))

typedef uint4 texel;
#define POOL_PARAMETER , LOCAL texel *aligned_pool
#define DECLARE_POOL LOCAL uchar *pool = (LOCAL uchar *)aligned_pool
#define CONSTANT_SPACE __constant
#define CONSTANT_ADDRESS(table, offset) (table)
#define TEXTURE read_only image1d_buffer_t
#define read_texel(image, index, bytes) read_imageui(image, index)
#define copy_async(to, from, bytes, width)                                                      \
    do {                                                                                        \
        event_t copied = async_work_group_copy((LOCAL uint *)(to), (GLOBAL const uint *)(from), \
                                               (bytes) / 4, 0);                                 \
        wait_group_events(1, &copied);                                                          \
    } while (0)

/* NVIDIA's threads run apart after a branch until something gathers them. Others keep in step, so
 * there a warp may as well be one thread. */
#ifdef __NV_CL_C_VERSION
#define WORK_OUT_ONCE(address) asm("" : "+l"(address))
#define WARP_SIZE 32
#define warp_gather() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
FUNCTION bool warp_all(bool condition)
{
    uint all;
    asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, 0xffffffff;"
                 "selp.u32 %0, 1, 0, p;}"
                 : "=r"(all)
                 : "r"((uint)condition));
    return all;
}
#define add_float_atomic(word, value) \
    asm volatile("red.global.add.f32 [%0], %1;" ::"l"(word), "f"(value) : "memory")
#ifndef LACKS_DOUBLE_ADD
#define add_double_atomic(word, value) \
    asm volatile("red.global.add.f64 [%0], %1;" ::"l"(word), "d"(value) : "memory")
#endif
#else
#define WORK_OUT_ONCE(address)
#define WARP_SIZE 1
#define warp_gather()
#define warp_all(condition) (condition)
#endif
