/* Finds the neighbours. Faces are dealt into bins by a hash of all three nodes and paired within
 * each bin, so neither the order of the elements nor the valence of a node affects the cost. */
#include "base/error.h"
#include "base/parallel.h"
#include "photon/mesh_shape.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A face's record has its sorted nodes as the key and (4 * element + face) * 2 + side as the item.
 * Until they are named, links hold the neighbour plus 1, or 0. */
static uint32_t item_element(uint32_t item)
{
    return item >> 3;
}

static uint32_t *item_link(const mesh_work *work, uint32_t item)
{
    return &work->tables->links[item_element(item)][item >> 1 & 3];
}

static inline uint64_t face_hash(const uint32_t nodes[3])
{
    uint64_t mixed = nodes[0] * 0x9e3779b97f4a7c15U + nodes[1] * 0xc2b2ae3d27d4eb4fU + nodes[2];
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
}

static int face_records(const mesh_work *work, uint32_t element, mesh_record records[4],
                        uint32_t ranks[4])
{
    sorted_nodes sorted = sort_nodes(element_nodes(work, element));
    element_state state = work->states[element];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        records[k] = (mesh_record){
            {sorted.nodes[face_corner(k, 0)], sorted.nodes[face_corner(k, 1)],
             sorted.nodes[face_corner(k, 2)]},
            element << 3 | sorted.places[k] << 1 | face_turns_inward(state, k),
        };
        ranks[k] = (uint32_t)(face_hash(records[k].key) >> 32);
    }
    return 4;
}

typedef struct pairing {
    mesh_work *work;
    mesh_bins bins;
    _Atomic uint64_t clash; /* The lowest later << 32 | earlier of two items that overlap. */
    atomic_bool out_of_memory;
} pairing;

static bool same_nodes(const mesh_work *work, uint32_t a, uint32_t b)
{
    sorted_nodes first = sort_nodes(element_nodes(work, a));
    sorted_nodes second = sort_nodes(element_nodes(work, b));
    return !memcmp(first.nodes, second.nodes, sizeof first.nodes);
}

/* Two elements lie on the same side of a face. That is harmless only if they are one. */
static void settle_overlap(pairing *p, uint32_t earlier, uint32_t later)
{
    const uint16_t *labels = p->work->tables->labels;
    uint32_t a = item_element(earlier), b = item_element(later);
    if (labels[a] == labels[b] && same_nodes(p->work, a, b)) {
        /* All four faces come here, on any threads. One of them writes. */
        if ((later >> 1 & 3) == 0) p->work->states[b] = ELEMENT_LEFT_OUT;
        return;
    }
    parallel_keep_least(&p->clash, (uint64_t)later << 32 | earlier);
}

static void pair_bin(void *shared, size_t bin)
{
    pairing *p = shared;
    const mesh_work *work = p->work;
    const mesh_record *faces = work->records + p->bins.starts[bin];
    uint32_t count = p->bins.starts[bin + 1] - p->bins.starts[bin];
    size_t size = 2;
    while (size < 2 * (size_t)count)
        size *= 2;
    /* For each side of a face, the first record on that side, plus 1. */
    uint32_t (*slots)[2] = calloc(size, sizeof *slots);
    if (!slots) {
        atomic_store(&p->out_of_memory, true);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i + 16 < count) __builtin_prefetch(item_link(work, faces[i + 16].item), 1);
        const mesh_record *face = &faces[i];
        uint32_t *slot, side = face->item & 1;
        for (size_t at = face_hash(face->key) >> 20;; at++) {
            slot = slots[at & (size - 1)];
            uint32_t held = slot[0] > slot[1] ? slot[0] : slot[1];
            if (!held || !memcmp(faces[held - 1].key, face->key, sizeof face->key)) break;
        }
        if (slot[side]) {
            settle_overlap(p, faces[slot[side] - 1].item, face->item);
            continue;
        }
        slot[side] = i + 1;
        if (!slot[!side]) continue;
        uint32_t other = faces[slot[!side] - 1].item;
        *item_link(work, face->item) = item_element(other) + 1;
        *item_link(work, other) = item_element(face->item) + 1;
    }
    free(slots);
}

static lf_status refuse_clash(const mesh_work *work, uint64_t clash, lf_error *err)
{
    uint32_t a = item_element((uint32_t)clash), b = item_element((uint32_t)(clash >> 32));
    if (same_nodes(work, a, b))
        return FAIL(err, LF_ERR_INPUT,
                    "mesh.elements: elements %u and %u have the same nodes but different labels, "
                    "%u and %u",
                    a + 1, b + 1, work->tables->labels[a], work->tables->labels[b]);
    uint32_t third = *item_link(work, (uint32_t)clash);
    if (third)
        return FAIL(err, LF_ERR_INPUT,
                    "mesh.elements: elements %u and %u overlap: they share a face with element %u, "
                    "and a face can join only two",
                    a + 1, b + 1, third);
    return FAIL(err, LF_ERR_INPUT,
                "mesh.elements: elements %u and %u overlap: they lie on the same side of the face "
                "that they share",
                a + 1, b + 1);
}

static void name_links(void *shared, size_t first, size_t end)
{
    const mesh_tables *tables = ((const mesh_work *)shared)->tables;
    for (size_t element = first; element < end; element++) {
        for (int f = 0; f < 4; f++) {
            uint32_t *link = &tables->links[element][f];
            if (element + MESH_LOOK_AHEAD < end)
                __builtin_prefetch(tables->labels + tables->links[element + MESH_LOOK_AHEAD][f]);
            if (!*link) {
                *link = link_to(LINK_SURFACE, 0);
                continue;
            }
            uint16_t behind = tables->labels[*link - 1];
            uint32_t tissue = behind == tables->labels[element] ? LINK_SAME : LINK_OTHER;
            *link = link_to(behind ? tissue : LINK_FILLER, *link - 1);
        }
    }
}

lf_status mesh_link(mesh_work *work, lf_error *err)
{
    pairing p = {.work = work, .clash = UINT64_MAX};
    if (!mesh_deal(work, face_records, &p.bins)) return mesh_out_of_memory(work, err);
    parallel_for(p.bins.count, 0, pair_bin, &p);
    if (p.out_of_memory) return mesh_out_of_memory(work, err);
    if (p.clash != UINT64_MAX) return refuse_clash(work, p.clash, err);
    mesh_for_ranges(work->mesh->element_count, name_links, work);
    return LF_OK;
}
