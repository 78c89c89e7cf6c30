/* Tells the air round a head from its cavities, and its body from stray voxels. */
#include "fnirs/head.h"

#include <stdlib.h>

enum { UNSORTED = BODY + 1 };

constexpr double speck_mm3 = 100;

typedef struct flood {
    lf_head *head;
    size_t *seeds, count, room;
    bool out_of_memory;
} flood;

static void push(flood *f, size_t seed)
{
    if (f->count == f->room) {
        size_t *seeds = realloc(f->seeds, (2 * f->room + 1024) * sizeof *seeds);
        f->out_of_memory |= !seeds;
        if (!seeds) return;
        f->seeds = seeds;
        f->room = 2 * f->room + 1024;
    }
    f->seeds[f->count++] = seed;
}

static void push_runs(flood *f, size_t begin, size_t end, uint8_t from)
{
    const uint8_t *regions = f->head->regions;
    for (size_t i = begin; i < end; i++)
        if (regions[i] == from && (i == begin || regions[i - 1] != from)) push(f, i);
}

/* NOLINTBEGIN(clang-analyzer-core.DivideZero): no side of a head is 0. */
/* Repaints the voxels that are joined to `seed` through faces, a run at a time, and counts them. */
static size_t fill(flood *f, size_t seed, uint8_t from, uint8_t to)
{
    uint8_t *regions = f->head->regions;
    const uint32_t *size = f->head->info.size;
    const size_t nx = size[0], layer = nx * size[1];
    size_t filled = 0;
    for (push(f, seed); f->count;) {
        size_t begin = f->seeds[--f->count], end = begin, row = begin / nx;
        if (regions[begin] != from) continue;
        while (begin > row * nx && regions[begin - 1] == from)
            regions[--begin] = to;
        while (end < (row + 1) * nx && regions[end] == from)
            regions[end++] = to;
        filled += end - begin;
        if (row % size[1]) push_runs(f, begin - nx, end - nx, from);
        if ((row + 1) % size[1]) push_runs(f, begin + nx, end + nx, from);
        if (row >= size[1]) push_runs(f, begin - layer, end - layer, from);
        if (row / size[1] + 1 < size[2]) push_runs(f, begin + layer, end + layer, from);
    }
    return filled;
}

/* NOLINTEND(clang-analyzer-core.DivideZero) */

static void find_open_air(flood *f)
{
    const uint32_t *size = f->head->info.size;
    for (size_t row = 0; row < (size_t)size[1] * size[2]; row++) {
        size_t y = row % size[1], z = row / size[1];
        bool on_face = !y || !z || y == size[1] - 1 || z == size[2] - 1;
        for (size_t x = 0; x < size[0]; x += on_face ? 1 : size[0] - 1)
            if (f->head->regions[row * size[0] + x] == CAVITY)
                fill(f, row * size[0] + x, CAVITY, OPEN_AIR);
    }
}

bool head_find_regions(lf_head *head)
{
    const size_t voxels = head_voxels(head);
    const double *edges = head->info.edges_mm;
    uint8_t *regions = head->regions = calloc(voxels, 1);
    if (!regions) return false;
    for (size_t i = 0; i < voxels; i++)
        regions[i] = head->tissues[i] ? UNSORTED : CAVITY;
    flood f = {.head = head};
    find_open_air(&f);
    size_t largest = 0, largest_seed = 0;
    for (size_t i = 0; i < voxels; i++) {
        if (regions[i] != UNSORTED) continue;
        size_t count = fill(&f, i, UNSORTED, BODY);
        if ((double)count * edges[0] * edges[1] * edges[2] < speck_mm3) fill(&f, i, BODY, SPECK);
        if (count <= largest) continue;
        largest = count;
        largest_seed = i;
    }
    fill(&f, largest_seed, SPECK, BODY);
    free(f.seeds);
    return !f.out_of_memory;
}
