/* What a kernel needs to compile under NVRTC. The maths is the hardware's own. */
#define FUNCTION static __device__ __forceinline__
#if GROUPS_PER_UNIT
#define ENTRY extern "C" __global__ __launch_bounds__(GROUP_SIZE, GROUPS_PER_UNIT)
#else
#define ENTRY extern "C" __global__ __launch_bounds__(GROUP_SIZE)
#endif
#define FILE_CONSTANT static __device__
#define KEEP_ROLLED _Pragma("unroll 1")
#define GLOBAL
#define LOCAL
#define GROUP_MEMORY __shared__
#define THREAD_IN_GROUP threadIdx.x
#define GROUP blockIdx.x
#define GROUPS gridDim.x
#define group_barrier __syncthreads
/* The compiler would otherwise fold a global address's arithmetic into each use. */
#define WORK_OUT_ONCE(address) \
    asm("" : "+l"(address));   \
    __builtin_assume(__isGlobal(address))
#define WARP_SIZE 32
#define warp_gather __syncwarp
#define warp_all(condition) __all_sync(0xffffffffu, condition)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#include "device/prelude/integers.h"

/* NVRTC has no built-ins for these. */
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffu
#define M_PI 3.14159265358979323846
/* These take any mix of numbers, which CUDA's own do not. */
template <typename A, typename B> FUNCTION auto generic_lesser(A a, B b) -> decltype(a + b)
{
    return a < b ? a : b;
}

template <typename A, typename B> FUNCTION auto generic_greater(A a, B b) -> decltype(a + b)
{
    return a > b ? a : b;
}

template <typename A> FUNCTION auto generic_magnitude(A a) -> decltype(+a)
{
    return a < 0 ? -a : a;
}
#define min(a, b) generic_lesser(a, b)
#define max(a, b) generic_greater(a, b)
#define abs(a) generic_magnitude(a)
/* The type in which a function such as pow works on `x`. */
__device__ float generic_real(float);
template <typename A> __device__ double generic_real(A);
#define REAL_TYPE(x) decltype(generic_real(x))

#define fused fmaf
#define absf fabsf
#define minf fminf
#define maxf fmaxf
#define with_sign copysignf
#define round_down floorf
#define round_to_int __float2int_rn
#define float_bits __float_as_uint
#define bits_float __uint_as_float
#define cos_turns(x) __cosf(6.283185307f * (x))
#define sin_turns(x) __sinf(6.283185307f * (x))
#define add_atomic atomicAdd
#define raise_atomic atomicMax
#define swap_if_equal atomicCAS
#define swap_long_if_equal(word, old, value) \
    (ulong) atomicCAS((unsigned long long *)(word), old, value)
#define add_long_atomic(word, value) atomicAdd((unsigned long long *)(word), value)
#define add_float_atomic atomicAdd
#if __CUDA_ARCH__ >= 600
#define add_double_atomic atomicAdd
#define add_near_real atomicAdd /* A loop too, but a tighter one than can be written. */
#endif
#define double_bits(x) (ulong) __double_as_longlong(x)
#define bits_double __longlong_as_double
#define abandon_thread() asm volatile("exit;")

#define ONE_INSTRUCTION(name, instruction)                    \
    FUNCTION float name(float x)                              \
    {                                                         \
        asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
        return x;                                             \
    }
ONE_INSTRUCTION(inverse, "rcp")
ONE_INSTRUCTION(root, "sqrt")
ONE_INSTRUCTION(power_of_two, "ex2")
ONE_INSTRUCTION(log_two, "lg2")

#define POOL_PARAMETER
#define DECLARE_POOL extern __shared__ __align__(16) uchar pool[]

/* One array serves all tables, so that their lengths need no compiling. */
#if HAS_CONSTANT_TABLES
__constant__ __align__(16) uchar constant_pool[1 << 16];
#endif
#define CONSTANT_SPACE
#define CONSTANT_ADDRESS(table, offset) (constant_pool + (offset))

typedef unsigned long long TEXTURE;
typedef uint4 texel;
FUNCTION texel read_texel(TEXTURE image, int index, int bytes)
{
    if (bytes == 16) return tex1Dfetch<uint4>(image, index);
    if (bytes == 8) {
        uint2 pair = tex1Dfetch<uint2>(image, index);
        return make_uint4(pair.x, pair.y, 0, 0);
    }
    return make_uint4(bytes == 4   ? tex1Dfetch<uint>(image, index)
                      : bytes == 2 ? tex1Dfetch<ushort>(image, index)
                                   : tex1Dfetch<uchar>(image, index),
                      0, 0, 0);
}

/* The whole group copies, in pieces of WIDTH bytes that pass through no register. */
template <int WIDTH> FUNCTION void copy_in_pieces(char *to, const char *from, uint bytes)
{
    for (uint at = THREAD_IN_GROUP * WIDTH; at < bytes; at += GROUP_SIZE * WIDTH) {
#if __CUDA_ARCH__ >= 800
        uint address = (uint)__cvta_generic_to_shared(to + at);
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from + at),
                     "n"(WIDTH)
                     : "memory");
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
#else
        memcpy(to + at, from + at, WIDTH);
    }
#endif
}
#define copy_async(to, from, bytes, width) \
    copy_in_pieces<((width) < 4 ? 4 : (width))>((char *)(to), (const char *)(from), bytes)

/* Sums `amount` over the threads of the warp that are here with the same `cell`, and says whether
 * this is the one that holds the sum. Each round, every second one hands over and drops out. */
template <typename T> FUNCTION bool warp_merge(uint cell, T *amount)
{
    uint here = __activemask(), lane = THREAD_IN_GROUP % 32;
    uint peers = __match_any_sync(here, cell);
    uint rank = __popc(peers & ((1u << lane) - 1)), later = peers & (~1u << lane);
    bool first = !rank;
    for (; __any_sync(here, later); rank >>= 1) {
        T handed = __shfl_sync(here, *amount, __ffs(later) - 1);
        if (later) *amount += handed;
        later &= __ballot_sync(here, !(rank & 1));
    }
    return first;
}
