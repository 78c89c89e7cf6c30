#include "planet/tree.h"

#include "base/error.h"
#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>

enum {
    FAN_SIDE = 4,
    FAN = FAN_SIDE * FAN_SIDE,
    CHUNK_LEAVES = 256,
    FEWEST_SHARED_PATCHES = 1 << 16, /* Fewer take less time than starting threads. */
    LONGEST_BATCH = 1024,
    SHORTEST_BATCH = 128
};

/* Two tests of a plane, the rounding of a map's point and that of a radius err by under 1.5e-6 in
 * all. With this much more radius, no point's own test can disagree with its ball's. */
constexpr float margin = 4e-6f;

tree_limits tree_limits_for(const lf_device_info *device)
{
    /* A GPU makes 3e7 tests in the time of one more launch. A CPU's lists stay in its cache. */
    return device->gpu ? (tree_limits){1 << 25, 256 << 20, 5, 1 << 16}
                       : (tree_limits){1 << 16, 32 << 20, 5, 0};
}

static uint32_t parts(uint32_t count, uint32_t size)
{
    return (count + size - 1) / size;
}

static uint32_t at_most(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* A ball about the points' mean. `radii` is nullptr unless they are balls themselves. */
static tile_ball enclose(const float *x, const float *y, const float *z, const float *radii,
                         uint32_t n)
{
    tile_ball t = {};
    for (uint32_t i = 0; i < n; i++) {
        t.x += x[i];
        t.y += y[i];
        t.z += z[i];
    }
    t = (tile_ball){.x = t.x / n, .y = t.y / n, .z = t.z / n};
    for (uint32_t i = 0; i < n; i++) {
        float dx = x[i] - t.x, dy = y[i] - t.y, dz = z[i] - t.z;
        float square = dx * dx + dy * dy + dz * dz,
              reach = radii ? sqrtf(square) + radii[i] : square;
        t.radius = reach > t.radius ? reach : t.radius;
    }
    t.radius = (radii ? t.radius : sqrtf(t.radius)) + margin;
    return t;
}

/* Seen from the mean of its corners, a patch of up to half a turn ends at those corners. */
static tile_ball enclose_patch(const sites *s, uint32_t column, uint32_t row)
{
    if (s->width < 2 * STRIP_POINTS) return (tile_ball){.radius = 1 + margin};
    float x[4], y[4], z[4];
    for (unsigned i = 0; i < 4; i++) {
        uint32_t c = at_most(column + i % 2 * (STRIP_POINTS - 1), s->width - 1);
        uint32_t r = at_most(row + i / 2 * (LEAF_STRIPS - 1), s->height - 1);
        x[i] = s->rings[r] * s->xs[c];
        y[i] = s->rings[r] * s->ys[c];
        z[i] = s->zs[r];
    }
    return enclose(x, y, z, nullptr, 4);
}

static tile_ball enclose_run(const sites *s, uint32_t first)
{
    uint32_t count = at_most(LEAF_POINTS, s->width - first);
    return enclose(s->xs + first, s->ys + first, s->zs + first, nullptr, count);
}

typedef struct leaf_work {
    const sites *sites;
    const tree_level *leaves;
} leaf_work;

static void enclose_leaves(void *shared, size_t first, size_t end)
{
    const sites *s = ((leaf_work *)shared)->sites;
    const tree_level *l = ((leaf_work *)shared)->leaves;
    for (uint32_t i = first; i < end; i++)
        l->tiles[i] =
            s->rings ? enclose_patch(s, i % l->across * STRIP_POINTS, i / l->across * LEAF_STRIPS)
                     : enclose_run(s, i * LEAF_POINTS);
}

static uint32_t fan_across(const tree_level *children)
{
    return children->down > 1 ? FAN_SIDE : FAN;
}

/* Gives the number of a tile's children. */
static uint32_t list_children(const tree_level *level, uint32_t i, tile_ball *children[FAN])
{
    const tree_level *below = level - 1;
    uint32_t wide = fan_across(below), count = 0;
    uint32_t left = i % level->across * wide, top = i / level->across * FAN_SIDE;
    for (uint32_t row = top; row < at_most(top + FAN_SIDE, below->down); row++)
        for (uint32_t column = left; column < at_most(left + wide, below->across); column++)
            children[count++] = &below->tiles[row * below->across + column];
    return count;
}

static tile_ball enclose_children(tile_ball *const *children, uint32_t count)
{
    float x[FAN], y[FAN], z[FAN], radii[FAN];
    for (uint32_t i = 0; i < count; i++) {
        x[i] = children[i]->x;
        y[i] = children[i]->y;
        z[i] = children[i]->z;
        radii[i] = children[i]->radius;
    }
    return enclose(x, y, z, radii, count);
}

/* A random plane cuts a ball with a chance of at most its radius. */
static void reserve_list(tree_level *level, tile_ball *t, uint32_t batch, float spare)
{
    float expected = t->radius * (float)batch;
    t->room = at_most((uint32_t)(expected + spare * (sqrtf(expected) + 1)), batch);
    t->list = level->stride;
    level->stride += LIST_PLANES + t->room + 1;
}

static void fill_parents(tree_level *level, uint32_t batch, float spare)
{
    for (uint32_t i = 0; i < level->across * level->down; i++) {
        tile_ball *children[FAN];
        uint32_t count = list_children(level, i, children);
        level->tiles[i] = enclose_children(children, count);
        reserve_list(level, &level->tiles[i], batch, spare);
        while (count)
            children[--count]->parent_list = level->tiles[i].list;
    }
}

static lf_status add_level(tree *t, uint32_t across, uint32_t down, lf_error *err)
{
    tile_ball *tiles = malloc((size_t)across * down * sizeof *tiles);
    t->levels[t->depth++] = (tree_level){tiles, across, down, 0};
    return tiles ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for %u tiles", across * down);
}

static uint32_t span_batches(const tree *t, uint32_t planes, size_t list_bytes)
{
    size_t words = 1;
    for (unsigned i = 0; i < t->depth; i++)
        words += t->levels[i].stride;
    size_t fit = list_bytes / (words * sizeof(uint16_t));
    return fit ? at_most((uint32_t)fit, parts(planes, t->batch)) : 1;
}

lf_status tree_build(const sites *s, uint32_t planes, tree_limits limits, unsigned threads, tree *t,
                     lf_error *err)
{
    *t = (tree){};
    tree_level *top = t->levels;
    lf_status status = add_level(t, parts(s->width, s->rings ? STRIP_POINTS : LEAF_POINTS),
                                 parts(s->height, LEAF_STRIPS), err);
    if (status) return status;
    uint32_t count = top->across * top->down;
    t->batch = LONGEST_BATCH;
    while (t->batch > SHORTEST_BATCH &&
           (uint64_t)count * parts(planes, t->batch) < limits.least_items)
        t->batch /= 2;
    t->batch = at_most(t->batch, planes);
    if (s->rings && count < FEWEST_SHARED_PATCHES) threads = 1;
    parallel_ranges(count, CHUNK_LEAVES, threads, enclose_leaves, &(leaf_work){s, top});
    for (uint32_t i = 0; i < count; i++)
        reserve_list(top, &top->tiles[i], t->batch, limits.spare);

    /* Parents that are few enough to be as wide as the sphere would cull nothing. */
    while (count > 8 * FAN && (uint64_t)count * planes > limits.top_tests) {
        status = add_level(t, parts(top->across, fan_across(top)), parts(top->down, FAN_SIDE), err);
        if (status) return status;
        fill_parents(++top, t->batch, limits.spare);
        count = top->across * top->down;
    }
    t->span_batches = span_batches(t, planes, limits.list_bytes);
    return LF_OK;
}

void tree_free(tree *t)
{
    while (t->depth)
        free(t->levels[--t->depth].tiles);
}
