/* What the steps of mesh_prepare share. */
#ifndef PHOTON_MESH_WORK_H
#define PHOTON_MESH_WORK_H

#include "base/parallel.h"
#include "photon/mesh.h"
#include "photon/vector.h"

typedef enum element_state {
    ELEMENT_LEFT_OUT,
    ELEMENT_RIGHT_HANDED, /* With its nodes in rising order. */
    ELEMENT_LEFT_HANDED,
} element_state;

/* A face or an element on its way through a sort. */
typedef struct mesh_record {
    uint32_t key[3];
    uint32_t item;
} mesh_record;

/* A node, relative to the centre. It never straddles two cache lines. */
typedef struct mesh_point {
    alignas(32) vector at;
} mesh_point;

typedef struct mesh_work {
    const lf_scene_def *def;
    const lf_mesh *mesh;
    mesh_tables *tables;
    double resolution;  /* mesh_resolution(tables). */
    uint8_t *states;    /* An element_state for each. */
    mesh_point *points; /* A copy in large pages, as the nodes are read at random. */
    /* Four for each element. They borrow the memory of the planes, which are written later:
     * fresh pages would cost more than the sorts themselves. */
    mesh_record *records;
} mesh_work;

/* The steps, in order. */
lf_status mesh_check(const lf_scene_def *def, mesh_tables *tables, lf_error *err);
lf_status mesh_orient(mesh_work *work, lf_error *err);
lf_status mesh_link(mesh_work *work, lf_error *err);
lf_status mesh_build_tree(mesh_work *work, lf_error *err);
void mesh_fill_planes(mesh_work *work);
void mesh_mark_seams(mesh_work *work);
lf_status mesh_fill_volumes(mesh_work *work, lf_error *err);

lf_status mesh_out_of_memory(const mesh_work *work, lf_error *err);

/* Calls `task` on ranges of at most MESH_RANGE that cover 0 to `count`, in parallel. */
enum { MESH_RANGE = 4096 };
void mesh_for_ranges(size_t count, parallel_range_task *task, void *shared);

/* Writes at most four records for a kept element, and 32 bits for each whose top ones choose its
 * bin. Returns how many. */
typedef int mesh_record_source(const mesh_work *work, uint32_t element, mesh_record records[4],
                               uint32_t ranks[4]);

enum { MESH_MAX_BIN_BITS = 12 };
typedef struct mesh_bins {
    size_t count;
    uint32_t starts[(1 << MESH_MAX_BIN_BITS) + 1]; /* In work->records. */
} mesh_bins;

/* Deals the records of all kept elements into bins that fit a cache, each in element order.
 * False if memory runs out. */
bool mesh_deal(const mesh_work *work, mesh_record_source *source, mesh_bins *bins);

static inline uint32_t element_label(const lf_mesh *mesh, size_t element)
{
    return mesh->labels ? mesh->labels[element] : 1;
}

/* The range of a box in the list of leaf elements, which is empty unless it is a leaf. */
static inline size_t leaf_first(const tree_box *box)
{
    return box->leaf >> LEAF_SHIFT;
}

static inline size_t leaf_end(const tree_box *box)
{
    return leaf_first(box) + (box->leaf & LEAF_COUNT_MASK);
}

static inline uint32_t link_to(uint32_t kind, uint32_t element)
{
    return kind << LINK_SHIFT | element;
}

#endif
