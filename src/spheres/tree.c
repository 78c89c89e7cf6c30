/* A node cuts its stretch of the curve at the walls of the octree. For spheres of like size that
 * traces about as fast as a search for the best cuts would, and takes a fraction of the time. */
#include "spheres/tree.h"

#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>

enum {
    NO_LINK = 0, /* Nothing links to the root. */
    /* From this level on stretches are halved, which brings the largest scene down to leaves. */
    EVEN_LEVEL = TREE_LEVELS - 14,
    CROWD = 64, /* This many spheres with one code get finer codes. */
};
static_assert(LF_MAX_SPHERES <= UINT32_MAX >> LEAF_FIRST_SHIFT, "a link must name any sphere");

/* Several times what rounding can add to a sphere or take from a box, in a scene of radius 1. */
constexpr float margin = 4e-6f;

typedef struct stretch {
    uint32_t first, count;
} stretch;

typedef struct linker {
    lf_spheres *scene;
    const ball *spheres;
    curve_stop *stops, *spare;
    unsigned threads;
    bool failed;
} linker;

/* How many stops lie before the widest wall that crosses a stretch. */
static uint32_t before_wall(linker *l, stretch s)
{
    curve_stop *stops = l->stops + s.first;
    /* A far outlier leaves all the others in one cell. */
    if (stops[0].code == stops[s.count - 1].code && s.count >= CROWD)
        l->failed |= !curve_sort(l->spheres, stops, l->spare, s.count, l->threads);
    uint32_t differing = stops[0].code ^ stops[s.count - 1].code, last = 0;
    if (!differing) return s.count / 2;
    uint32_t wall = 0x80000000u >> __builtin_clz(differing);
    for (uint32_t left = s.count; left > 1; left -= left / 2)
        last += stops[last + left / 2].code & wall ? 0 : left / 2;
    return last + 1;
}

/* Cuts the longest part again and again. Parts that are not needed stay empty. */
static void cut(linker *l, stretch whole, int level, stretch parts[NODE_BOXES])
{
    parts[0] = whole;
    for (int count = 1; count < NODE_BOXES; count++) {
        stretch *longest = parts;
        for (int i = 1; i < count; i++)
            if (parts[i].count > longest->count) longest = &parts[i];
        if (longest->count <= LEAF_MOST / 2) return;
        uint32_t before = level < EVEN_LEVEL ? before_wall(l, *longest) : longest->count / 2;
        parts[count] = (stretch){longest->first + before, longest->count - before};
        longest->count = before;
    }
}

static uint32_t leaf_link(stretch s)
{
    return s.count ? s.first << LEAF_FIRST_SHIFT | (s.count - 1) << 1 | LEAF_BIT : NO_LINK;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TREE_LEVELS deep. */
static uint32_t link_node(linker *l, stretch whole, int level)
{
    size_t node = l->scene->box_count;
    l->scene->box_count += NODE_BOXES;
    stretch parts[NODE_BOXES] = {};
    cut(l, whole, level, parts);
    for (int i = 0; i < NODE_BOXES; i++) {
        uint32_t link =
            parts[i].count > LEAF_MOST ? link_node(l, parts[i], level + 1) : leaf_link(parts[i]);
        /* No ray crosses a box whose sides are negative. */
        l->scene->boxes[node + i] = (tree_box){.link = link, .half = {-1, -1, -1}};
    }
    return (uint32_t)(2 * node);
}

bool tree_link(lf_spheres *scene, const ball *spheres, curve_stop *stops, curve_stop *spare,
               unsigned threads)
{
    linker l = {scene, spheres, stops, spare, threads, false};
    l.failed = !curve_sort(spheres, stops, spare, scene->count, threads);
    link_node(&l, (stretch){0, (uint32_t)scene->count}, 0);
    return !l.failed;
}

typedef struct extent {
    float low[3], high[3];
} extent;

static const extent nothing = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void include(extent *e, int axis, float centre, float half)
{
    e->low[axis] = LESSER(e->low[axis], centre - half);
    e->high[axis] = GREATER(e->high[axis], centre + half);
}

static void enclose(tree_box *box, const extent *e, float slack)
{
    for (int a = 0; a < 3; a++) {
        box->centre[a] = (e->low[a] + e->high[a]) / 2;
        box->half[a] = (e->high[a] - e->low[a]) / 2 + slack;
    }
}

static void fit_leaves(void *shared, size_t first, size_t end)
{
    const lf_spheres *scene = shared;
    for (size_t i = first; i < end; i++) {
        uint32_t link = scene->boxes[i].link;
        if (!(link & LEAF_BIT)) continue;
        const ball *spheres = scene->spheres + (link >> LEAF_FIRST_SHIFT);
        extent e = nothing;
        for (uint32_t j = 0; j <= (link >> 1) % LEAF_MOST; j++)
            for (int a = 0; a < 3; a++)
                include(&e, a, spheres[j].centre[a], spheres[j].radius);
        enclose(&scene->boxes[i], &e, margin);
    }
}

/* A node comes after the box that links to it, so one pass from the end fits them all. */
void tree_fit(lf_spheres *scene, unsigned threads)
{
    parallel_ranges(scene->box_count, CHUNK_SPHERES, threads, fit_leaves, scene);
    for (size_t i = scene->box_count; i-- > 0;) {
        uint32_t link = scene->boxes[i].link;
        if (link & LEAF_BIT || link == NO_LINK) continue;
        const tree_box *inner = scene->boxes + link / 2;
        extent e = nothing;
        for (int j = 0; j < NODE_BOXES && inner[j].link != NO_LINK; j++)
            for (int a = 0; a < 3; a++)
                include(&e, a, inner[j].centre[a], inner[j].half[a]);
        enclose(&scene->boxes[i], &e, margin / TREE_LEVELS);
    }
}
