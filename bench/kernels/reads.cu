/* examples/kernels/faults.c, spheres.c and lookup.c as one would write them in CUDA, with the same
 * arithmetic, in each memory space and with one or several items a thread.
 *
 *     nvcc -O3 --fmad=false -arch=native -shared -Xcompiler -fPIC reads.cu -o reads.so */
#include <cuda_runtime.h>
#include <math.h>
#include <string.h>

enum space { GLOBAL, CONSTANT, TEXTURE, SHARED };

/* Device pointers. `input` has an entry for each item, if the kernel has one. */
struct job {
    const void *table, *input;
    void *output;
    unsigned length, items;
};

struct variant {
    int space, per_thread, block;
    int resident; /* Only as many blocks as run at once, so that a table is staged less often. */
};

__constant__ float4 constant_table[4096];

template <typename T, int SPACE> struct reader {
    const T *table;
    cudaTextureObject_t texture;

    __device__ reader(const T *from, unsigned length, cudaTextureObject_t made)
        : table(from), texture(made)
    {
        extern __shared__ float4 staged[];
        if (SPACE != SHARED) return;
        for (unsigned i = threadIdx.x; i < length; i += blockDim.x)
            ((T *)staged)[i] = from[i];
        __syncthreads();
    }

    __device__ T operator[](unsigned i) const
    {
        extern __shared__ float4 staged[];
        if (SPACE == CONSTANT) return ((const T *)constant_table)[i];
        if (SPACE == TEXTURE) return tex1Dfetch<T>(texture, (int)i);
        return SPACE == SHARED ? ((const T *)staged)[i] : __ldg(table + i);
    }
};

/* A thread's items are a block apart, so that neighbouring threads have neighbouring items. */
#define EACH_BATCH(first)                                                             \
    for (unsigned first = blockIdx.x * blockDim.x * N + threadIdx.x; first < j.items; \
         first += gridDim.x * blockDim.x * N)
#define EACH_ITEM(k) _Pragma("unroll") for (int k = 0; k < N; k++)

template <int SPACE, int N> __global__ void faults(job j, cudaTextureObject_t texture)
{
    reader<float4, SPACE> planes((const float4 *)j.table, j.length, texture);
    EACH_BATCH(first)
    {
        float4 p[N];
        int h[N] = {};
        EACH_ITEM(k)
        p[k] = __ldg((const float4 *)j.input + min(first + k * blockDim.x, j.items - 1));
        for (unsigned i = 0; i < j.length; i++) {
            float4 q = planes[i];
            EACH_ITEM(k)
            h[k] += fmaf(p[k].x, q.x, fmaf(p[k].y, q.y, fmaf(p[k].z, q.z, q.w))) > 0 ? 1 : -1;
        }
        EACH_ITEM(k)
        if (first + k * blockDim.x < j.items) ((int *)j.output)[first + k * blockDim.x] = h[k];
    }
}

template <int SPACE, int N> __global__ void spheres(job j, cudaTextureObject_t texture)
{
    reader<float4, SPACE> all((const float4 *)j.table, j.length, texture);
    EACH_BATCH(first)
    {
        float x[N], y[N], nearest[N];
        int found[N];
        EACH_ITEM(k)
        {
            unsigned pixel = first + k * blockDim.x;
            x[k] = (float)(pixel % 960) * (1.0f / 960), y[k] = (float)(pixel / 960) * (1.0f / 720);
            nearest[k] = INFINITY, found[k] = -1;
        }
        for (unsigned i = 0; i < j.length; i++) {
            float4 s = all[i];
            EACH_ITEM(k)
            {
                float dx = x[k] - s.x, dy = y[k] - s.y;
                float inside = fmaf(-dx, dx, fmaf(-dy, dy, 0.01f * s.w * s.w));
                if (inside > 0) {
                    float depth = s.z - sqrtf(inside);
                    if (depth < nearest[k]) nearest[k] = depth, found[k] = (int)i;
                }
            }
        }
        EACH_ITEM(k)
        if (first + k * blockDim.x < j.items) ((int *)j.output)[first + k * blockDim.x] = found[k];
    }
}

template <int SPACE, int N> __global__ void lookup(job j, cudaTextureObject_t texture)
{
    static_assert(N == 1, "no read is shared between items");
    reader<float, SPACE> table((const float *)j.table, j.length, texture);
    EACH_BATCH(item)
    {
        uint2 at = __ldg((const uint2 *)j.input + item);
        ((float *)j.output)[item] = table[at.x] + table[at.y];
    }
}

typedef void kernel(job, cudaTextureObject_t);

static const struct {
    const char *name;
    int per_thread, entry_bytes;
    kernel *by_space[4];
} kernels[] = {
#define ROW(name, N, T)                                                           \
    {                                                                             \
#name, N, sizeof(T),                                                      \
        {                                                                         \
            name<GLOBAL, N>, name<CONSTANT, N>, name<TEXTURE, N>, name<SHARED, N> \
        }                                                                         \
    }
    ROW(faults, 1, float4),  ROW(faults, 8, float4), ROW(spheres, 1, float4),
    ROW(spheres, 4, float4), ROW(lookup, 1, float),
};

static cudaTextureObject_t new_texture(const job &j, int entry_bytes)
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = (void *)j.table;
    resource.res.linear.sizeInBytes = (size_t)j.length * entry_bytes;
    resource.res.linear.desc =
        entry_bytes == 4 ? cudaCreateChannelDesc<float>() : cudaCreateChannelDesc<float4>();
    cudaTextureDesc reading = {};
    cudaTextureObject_t made = 0;
    cudaCreateTextureObject(&made, &resource, &reading, NULL);
    return made;
}

static unsigned blocks_for(kernel *k, const job &j, const variant &v, int device, size_t shared)
{
    unsigned batch = v.block * v.per_thread, blocks = (j.items + batch - 1) / batch;
    int units = 0, per_unit = 0;
    cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, device);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, k, v.block, shared);
    return v.resident ? min(blocks, (unsigned)(units * per_unit)) : blocks;
}

static float time_launch(kernel *k, const job &j, const variant &v, int device, int entry_bytes)
{
    size_t bytes = (size_t)j.length * entry_bytes, shared = v.space == SHARED ? bytes : 0;
    if (v.space == CONSTANT)
        cudaMemcpyToSymbol(constant_table, j.table, bytes, 0, cudaMemcpyDeviceToDevice);
    cudaTextureObject_t texture = v.space == TEXTURE ? new_texture(j, entry_bytes) : 0;
    unsigned blocks = blocks_for(k, j, v, device, shared);
    cudaEvent_t start, end;
    float ms = 0;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaDeviceSynchronize();
    cudaEventRecord(start);
    k<<<blocks, v.block, shared>>>(j, texture);
    cudaEventRecord(end);
    cudaDeviceSynchronize();
    cudaEventElapsedTime(&ms, start, end);
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    if (texture) cudaDestroyTextureObject(texture);
    return ms;
}

/* Runs one variant once. It gives NULL, or else what went wrong in any of the calls. */
extern "C" const char *reads_time(int device, const char *name, const job *j, const variant *v,
                                  float *ms)
{
    for (const auto &row : kernels) {
        if (strcmp(row.name, name) != 0 || row.per_thread != v->per_thread) continue;
        if (!cudaSetDevice(device))
            *ms = time_launch(row.by_space[v->space], *j, *v, device, row.entry_bytes);
        cudaError_t error = cudaGetLastError();
        return error ? cudaGetErrorString(error) : NULL;
    }
    return "there is no such variant";
}
