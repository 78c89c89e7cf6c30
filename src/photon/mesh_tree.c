/* The search tree: elements in the Morton order of their middles, split where the codes first
 * differ. */
#include "base/parallel.h"
#include "photon/mesh_shape.h"

enum { LEAF_SIZE = 6, AXIS_BITS = 21 }; /* Leaves then hold about four. */

/* The boxes are this many resolutions wider than their elements. That covers their own rounding
 * and that of the planes, so a point that passes an element's planes is not turned away above. */
constexpr double margin = 2;

static uint64_t record_code(const mesh_record *record)
{
    return (uint64_t)record->key[1] << 32 | record->key[0];
}

/* Puts two zeros after each of AXIS_BITS bits. */
static inline uint64_t spread_bits(uint64_t bits)
{
    bits = (bits | bits << 32) & 0x001f00000000ffffU;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffU;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2) & 0x1249249249249249U;
}

/* The tree sorts one record for each element. Their boxes fit in the room of two more. */
static tree_box *element_boxes(const mesh_work *work)
{
    static_assert(sizeof(tree_box) == 2 * sizeof(mesh_record), "a box takes two records");
    return (tree_box *)work->records + work->mesh->element_count;
}

static void bound_elements(void *shared, size_t first, size_t end)
{
    const mesh_work *work = shared;
    for (size_t element = first; element < end; element++) {
        prefetch_points(work, element + MESH_LOOK_AHEAD);
        vector p[4];
        gather_points(work, element_nodes(work, element), p);
        element_boxes(work)[element] = box_about(p, 4, margin * work->resolution);
    }
}

static int element_record(const mesh_work *work, uint32_t element, mesh_record records[4],
                          uint32_t ranks[4])
{
    /* Cells are cubes, so that a slab is split across before it is split through. */
    vector half = from_centre(work->tables, work->tables->high);
    double cells = (1 << AXIS_BITS) - 1, reach = greater(half.x, greater(half.y, half.z));
    const tree_box *box = &element_boxes(work)[element];
    uint64_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        double cell = (box->low[axis] + box->high[axis] + 2 * reach) * (cells / (4 * reach));
        code |= spread_bits((uint32_t)lesser(greater(cell, 0), cells)) << (3 - axis);
    }
    ranks[0] = (uint32_t)(code >> 32);
    records[0] = (mesh_record){{(uint32_t)code, ranks[0]}, element};
    return 1;
}

static uint64_t top_bit(uint64_t bits)
{
    return (uint64_t)1 << (63 - __builtin_clzll(bits));
}

/* A radix sort from the top bit, which stops at leaves. It recurses once for each bit at most. */
static void sort_records(mesh_record *records, size_t count) // NOLINT(misc-no-recursion)
{
    if (count <= LEAF_SIZE) return;
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= record_code(&records[i]) ^ record_code(records);
    if (!differing) return;
    uint64_t bit = top_bit(differing);
    size_t zeros = 0;
    for (size_t i = 0; i < count; i++) { /* Always swapping beats a branch that is a coin toss. */
        mesh_record record = records[i];
        records[i] = records[zeros];
        records[zeros] = record;
        zeros += !(record_code(&record) & bit);
    }
    sort_records(records, zeros);
    sort_records(records + zeros, count - zeros);
}

typedef struct sorting {
    const mesh_work *work;
    mesh_bins bins;
} sorting;

static void sort_bin(void *shared, size_t bin)
{
    const sorting *s = shared;
    uint32_t first = s->bins.starts[bin], end = s->bins.starts[bin + 1];
    sort_records(s->work->records + first, end - first);
    for (uint32_t i = first; i < end; i++)
        s->work->tables->leaf_elements[i] = s->work->records[i].item;
}

/* How many of the sorted records belong to the first child. */
static uint32_t find_split(const mesh_record *records, uint32_t count)
{
    uint64_t differing = record_code(records) ^ record_code(&records[count - 1]);
    if (!differing) return count / 2;
    uint64_t bit = top_bit(differing);
    uint32_t last_zero = 0;
    for (; count > 1; count -= count / 2)
        last_zero += record_code(&records[last_zero + count / 2]) & bit ? 0 : count / 2;
    return last_zero + 1;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_boxes(const mesh_work *work, uint32_t first, uint32_t count)
{
    mesh_tables *tables = work->tables;
    tree_box *box = &tables->boxes[tables->box_count++];
    if (count <= LEAF_SIZE) {
        box->leaf = first << LEAF_SHIFT | count;
    } else {
        uint32_t split = find_split(work->records + first, count);
        add_boxes(work, first, split);
        add_boxes(work, first + split, count - split);
    }
    box->skip = (unsigned)tables->box_count;
}

static void join_boxes(tree_box *joined, const tree_box *a, const tree_box *b)
{
    for (int axis = 0; axis < 3; axis++) {
        joined->low[axis] = a->low[axis] < b->low[axis] ? a->low[axis] : b->low[axis];
        joined->high[axis] = a->high[axis] > b->high[axis] ? a->high[axis] : b->high[axis];
    }
}

static void bound_leaves(void *shared, size_t first, size_t end)
{
    const mesh_work *work = shared;
    const mesh_tables *tables = work->tables;
    const tree_box *parts = element_boxes(work);
    for (tree_box *box = tables->boxes + first; box < tables->boxes + end; box++) {
        for (size_t i = leaf_first(box); i < leaf_end(box); i++) {
            if (i + MESH_LOOK_AHEAD < tables->leaf_element_count)
                __builtin_prefetch(&parts[tables->leaf_elements[i + MESH_LOOK_AHEAD]]);
            const tree_box *part = &parts[tables->leaf_elements[i]];
            join_boxes(box, i == leaf_first(box) ? part : box, part);
        }
    }
}

static void bound_branches(tree_box *boxes, size_t count)
{
    for (size_t i = count; i--;)
        if (!boxes[i].leaf) join_boxes(&boxes[i], &boxes[i + 1], &boxes[boxes[i + 1].skip]);
}

lf_status mesh_build_tree(mesh_work *work, lf_error *err)
{
    mesh_tables *tables = work->tables;
    sorting s = {.work = work};
    mesh_for_ranges(tables->element_count, bound_elements, work);
    if (!mesh_deal(work, element_record, &s.bins)) return mesh_out_of_memory(work, err);
    parallel_for(s.bins.count, 0, sort_bin, &s);
    tables->leaf_element_count = s.bins.starts[s.bins.count];
    add_boxes(work, 0, s.bins.starts[s.bins.count]);
    mesh_for_ranges(tables->box_count, bound_leaves, work);
    bound_branches(tables->boxes, tables->box_count);
    return LF_OK;
}
