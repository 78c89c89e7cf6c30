/* What a kernel needs to compile under NVRTC. The maths is the hardware's own. */
#define FUNCTION static __device__ __forceinline__
#define ENTRY extern "C" __global__ __launch_bounds__(GROUP_SIZE, GROUPS_PER_UNIT)
#define KEEP_ROLLED _Pragma("unroll 1")
#define GLOBAL
#define LOCAL
#define GROUP_MEMORY __shared__
#define THREAD_IN_GROUP threadIdx.x
#define GROUP blockIdx.x
#define GROUPS gridDim.x
#define group_barrier __syncthreads
#define warp_gather __syncwarp
#define warp_all(condition) __all_sync(0xffffffffu, condition)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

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
#define swap_if_equal atomicCAS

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
