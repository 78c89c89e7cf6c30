/* A trial: is it faster to queue photons by tile, and tally each tile in shared memory?
 *
 *   nvcc -O3 -use_fast_math --fmad=false -arch=native tiles.cu -o tiles
 *   ./tiles SIDE MUS MUA RADIUS PHOTONS      all in voxels, such as 200 0.178 0.00023 60 1.6e7
 *
 * A disk of light shines into a uniform cube with g = 0.9. One lean step serves three schemes: no
 * tally, atomic adds into bricks, and tiles. The last two must give the same integers. */
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_scan.cuh>

enum { GROUP = 1024, TILE = 32, TILE_CELLS = TILE * TILE * TILE, TILES_PER_THREAD = 4 };
enum { MOST_TILES = GROUP * TILES_PER_THREAD, GONE = MOST_TILES };

struct scene {
    int side, tiles; /* Along an axis. */
    float free_path, mua, radius;
    unsigned photons;
};

struct alignas(16) photon {
    float gap[3], d[3]; /* Gaps are to the walls ahead. */
    float weight, flight;
    int at[3];
    unsigned r[4];
    int unused;
};

struct queues {
    photon *pool;
    uint2 *places;    /* Each photon's tile, and its rank there. */
    unsigned *order;  /* Photons, by tile. */
    unsigned *counts; /* Of the next pass. */
    uint3 *jobs;      /* A tile, and a range of `order`. */
    unsigned *firsts, *totals;
};

enum { NEXT, JOBS, ALIVE };

__device__ float draw(photon &p)
{
    unsigned bits = p.r[0] + p.r[3], shifted = p.r[1] << 9;
    p.r[2] ^= p.r[0], p.r[3] ^= p.r[1], p.r[1] ^= p.r[2], p.r[0] ^= p.r[3], p.r[2] ^= shifted;
    p.r[3] = p.r[3] << 11 | p.r[3] >> 21;
    return __uint_as_float(bits >> 9 | 0x3f800000u) - 0x1.fffffep-1f;
}

__device__ photon launch(const scene &s, unsigned number)
{
    photon p = {{0, 0, 1}, {0, 0, 1}, 1};
    for (unsigned i = 0; i < 4; i++) {
        unsigned z = (4 * number + i + 1) * 0x9e3779b9u;
        z = (z ^ z >> 16) * 0x85ebca6bu, z = (z ^ z >> 13) * 0xc2b2ae35u;
        p.r[i] = z ^ z >> 16;
    }
    float radius = s.radius * sqrtf(draw(p)), angle = 6.2831853f * draw(p);
    float across[2] = {radius * __cosf(angle), radius * __sinf(angle)};
    for (int a = 0; a < 2; a++)
        p.at[a] = s.side / 2 + (int)floorf(across[a]), p.gap[a] = 1 - across[a] + floorf(across[a]);
    p.flight = -__logf(draw(p)) * s.free_path;
    return p;
}

__device__ void scatter(const scene &s, photon &p)
{
    float t = 0.19f / (0.1f + 1.8f * draw(p)), cosine = (1.81f - t * t) / 1.8f;
    float sine = sqrtf(fabsf(1 - cosine * cosine)), angle = 6.2831853f * draw(p);
    float u = sine * __cosf(angle), v = sine * __sinf(angle), along = p.d[0] * u + p.d[1] * v;
    float k = cosine - along / (1 + fabsf(p.d[2])), z = cosine * fabsf(p.d[2]) - along;
    float d[3] = {p.d[0] * k + u, p.d[1] * k + v, p.d[2] < 0 ? -z : z};
    for (int a = 0; a < 3; a++) {
        p.gap[a] = (d[a] < 0) != (p.d[a] < 0) ? 1 - p.gap[a] : p.gap[a];
        p.d[a] = d[a];
    }
    p.flight = -__logf(draw(p)) * s.free_path;
}

/* Flies to the next wall or scattering, and gives the quanta for the cell that it was in. */
__device__ int step(const scene &s, photon &p)
{
    float walls[3];
    for (int a = 0; a < 3; a++)
        walls[a] = fabsf(p.gap[a]) / (fabsf(p.d[a]) + 1e-12f);
    float length = fminf(fminf(walls[0], walls[1]), fminf(walls[2], p.flight));
    int quanta = __float2int_rn(p.weight * length * 256);
    p.weight *= __expf(-s.mua * length);
    for (int a = 0; a < 3; a++) {
        p.gap[a] = walls[a] == length ? 1 : p.gap[a] - length * fabsf(p.d[a]);
        p.at[a] += walls[a] != length ? 0 : p.d[a] < 0 ? -1 : 1;
    }
    p.flight -= length;
    if (p.flight == 0) scatter(s, p);
    return quanta;
}

__device__ bool is_inside(const scene &s, const photon &p)
{
    return max(max((unsigned)p.at[0], (unsigned)p.at[1]), (unsigned)p.at[2]) < s.side;
}

__device__ unsigned tile_of(const scene &s, const photon &p)
{
    return (p.at[0] >> 5) + s.tiles * ((p.at[1] >> 5) + s.tiles * (p.at[2] >> 5));
}

/* A sector of 32 bytes holds 2 x 2 x 2 cells. */
__device__ unsigned cell_in_tile(const photon &p)
{
    auto spread = [](int at, int shift) {
        return (at & 1) << shift | (at & 30) << (2 + 4 * shift);
    };
    return spread(p.at[0], 0) | spread(p.at[1], 1) | spread(p.at[2], 2);
}

template <bool ADDS>
__global__ __launch_bounds__(GROUP) void direct(scene s, int *tally, unsigned *totals, int steps)
{
    photon p;
    p.at[0] = -1;
    for (bool dry = false; !__all_sync(~0u, dry);) {
        if (!dry && !is_inside(s, p)) {
            unsigned number = atomicAdd(totals + NEXT, 1);
            if (!(dry = number >= s.photons)) p = launch(s, number);
        }
        __syncwarp();
        for (int i = 0; i < steps; i++) {
            if (is_inside(s, p)) {
                unsigned cell = tile_of(s, p) * TILE_CELLS + cell_in_tile(p);
                int quanta = step(s, p);
                if (ADDS || cell + quanta == ~0u) atomicAdd(tally + cell, quanta);
            }
            __syncwarp();
        }
    }
}

__device__ void enqueue(const scene &s, const queues &q, unsigned number, const photon &p)
{
    unsigned tile = is_inside(s, p) ? tile_of(s, p) : GONE;
    q.places[number] = {tile, tile == GONE ? 0 : atomicAdd(q.counts + tile, 1)};
    if (tile != GONE) q.pool[number] = p;
}

__global__ void begin(scene s, queues q)
{
    unsigned number = blockIdx.x * GROUP + threadIdx.x;
    if (number < s.photons) enqueue(s, q, number, launch(s, number));
}

__global__ __launch_bounds__(GROUP) void plan(queues q, unsigned job_size)
{
    using scan = cub::BlockScan<unsigned, GROUP>;
    __shared__ scan::TempStorage room;
    unsigned counts[TILES_PER_THREAD], firsts[TILES_PER_THREAD], alive;
    if (!threadIdx.x) q.totals[NEXT] = q.totals[JOBS] = 0;
    for (int i = 0; i < TILES_PER_THREAD; i++)
        counts[i] = atomicExch(q.counts + threadIdx.x * TILES_PER_THREAD + i, 0);
    scan(room).ExclusiveSum(counts, firsts, alive);
    __syncthreads();
    for (unsigned i = 0, tile = threadIdx.x * TILES_PER_THREAD; i < TILES_PER_THREAD; i++, tile++) {
        q.firsts[tile] = firsts[i];
        for (unsigned at = 0; at < counts[i]; at += job_size)
            q.jobs[atomicAdd(q.totals + JOBS, 1)] = {tile, firsts[i] + at,
                                                     firsts[i] + min(at + job_size, counts[i])};
    }
    q.totals[ALIVE] = alive;
}

__global__ void sort(scene s, queues q)
{
    unsigned number = blockIdx.x * GROUP + threadIdx.x;
    uint2 place = number < s.photons ? q.places[number] : uint2{GONE};
    if (place.x != GONE) q.order[q.firsts[place.x] + place.y] = number;
}

/* With `to_end`, for the last few photons, they stay with their thread and add straight to memory.
 */
__global__ __launch_bounds__(GROUP) void walk(scene s, queues q, int *tally, int steps, bool to_end)
{
    extern __shared__ int cells[];
    __shared__ unsigned next;
    const uint3 job = q.jobs[blockIdx.x];
    for (int i = threadIdx.x; i < TILE_CELLS; i += GROUP)
        cells[i] = 0;
    if (!threadIdx.x) next = job.y;
    __syncthreads();
    photon p;
    unsigned number = ~0u;
    for (bool dry = false, busy = false; !__all_sync(~0u, dry);) {
        if (!dry && !busy) {
            if (number != ~0u) enqueue(s, q, number, p);
            unsigned at = atomicAdd(&next, 1);
            dry = at >= job.z;
            if ((busy = !dry)) p = q.pool[number = q.order[at]];
        }
        __syncwarp();
        for (int i = 0; i < steps; i++) {
            if (busy) {
                unsigned cell = cell_in_tile(p), tile = to_end ? tile_of(s, p) : job.x;
                int quanta = step(s, p);
                if (to_end)
                    atomicAdd(tally + tile * TILE_CELLS + cell, quanta);
                else
                    atomicAdd(cells + cell, quanta);
                busy = is_inside(s, p) && (to_end || tile_of(s, p) == job.x);
            }
            __syncwarp();
        }
    }
    __syncthreads();
    for (int i = threadIdx.x; i < TILE_CELLS; i += GROUP)
        if (cells[i]) atomicAdd(tally + job.x * TILE_CELLS + i, cells[i]);
}

__global__ void fingerprint(const int *tally, unsigned *total)
{
    unsigned cell = blockIdx.x * GROUP + threadIdx.x;
    if (tally[cell]) atomicAdd(total, tally[cell] * (2 * cell + 1));
}

static void check(cudaError_t result)
{
    if (!result) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(result));
    exit(EXIT_FAILURE);
}

template <typename T> static void allocate(T *&array, size_t count)
{
    check(cudaMalloc(&array, count * sizeof(T)));
    check(cudaMemset(array, 0, count * sizeof(T)));
}

static unsigned total(const queues &q, int which)
{
    unsigned value;
    check(cudaMemcpy(&value, q.totals + which, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void by_tiles(const scene &s, const queues &q, int *tally, int steps, unsigned job_size,
                     unsigned few)
{
    const unsigned groups = (s.photons + GROUP - 1) / GROUP;
    begin<<<groups, GROUP>>>(s, q);
    for (unsigned alive = s.photons; alive >= few;) {
        plan<<<1, GROUP>>>(q, job_size);
        sort<<<groups, GROUP>>>(s, q);
        if ((alive = total(q, ALIVE)))
            walk<<<total(q, JOBS), GROUP, 4 * TILE_CELLS>>>(s, q, tally, steps, alive < few);
    }
}

int main(int argc, char **argv)
{
    if (argc != 6) return EXIT_FAILURE;
    const int side = atoi(argv[1]), tiles = (side + TILE - 1) / TILE, count = tiles * tiles * tiles;
    const scene s = {side,
                     tiles,
                     1 / strtof(argv[2], nullptr),
                     strtof(argv[3], nullptr),
                     strtof(argv[4], nullptr),
                     (unsigned)atof(argv[5])};
    if (count > MOST_TILES) return EXIT_FAILURE;
    int *tally, units;
    queues q;
    allocate(tally, (size_t)count * TILE_CELLS);
    allocate(q.pool, s.photons), allocate(q.places, s.photons), allocate(q.order, s.photons);
    allocate(q.counts, MOST_TILES), allocate(q.firsts, MOST_TILES), allocate(q.totals, 3);
    allocate(q.jobs, MOST_TILES + s.photons / GROUP);
    check(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
    check(cudaFuncSetAttribute(walk, cudaFuncAttributeMaxDynamicSharedMemorySize, 4 * TILE_CELLS));
    cudaEvent_t start, end;
    check(cudaEventCreate(&start)), check(cudaEventCreate(&end));

    auto measure = [&](const char *name, int steps, unsigned job_size, unsigned few, auto run) {
        float ms;
        check(cudaMemset(tally, 0, (size_t)count * TILE_CELLS * sizeof *tally));
        check(cudaMemset(q.totals, 0, sizeof *q.totals));
        cudaEventRecord(start), run(), cudaEventRecord(end);
        check(cudaMemset(q.totals, 0, sizeof *q.totals));
        fingerprint<<<count *(TILE_CELLS / GROUP), GROUP>>>(tally, q.totals);
        unsigned print = total(q, NEXT);
        check(cudaGetLastError()), check(cudaEventElapsedTime(&ms, start, end));
        printf("%-8s steps %2d job %6u few %7u: %7.0f photons/ms, fingerprint %08x\n", name, steps,
               job_size, few, s.photons / ms, print);
    };
    for (int steps : {8, 8, 16, 32}) { /* The first warms up. */
        measure("no tally", steps, 0, 0,
                [&] { direct<false><<<units, GROUP>>>(s, tally, q.totals, steps); });
        measure("atomic", steps, 0, 0,
                [&] { direct<true><<<units, GROUP>>>(s, tally, q.totals, steps); });
    }
    for (int steps : {8, 16})
        for (unsigned job_size : {8192, 32768})
            for (unsigned few : {s.photons / 8, s.photons / 64})
                measure("tiles", steps, job_size, few,
                        [&] { by_tiles(s, q, tally, steps, job_size, few); });
    return EXIT_SUCCESS;
}
