/* Turns nodes and elements into the tables that the kernel walks. */
#ifndef PHOTON_MESH_H
#define PHOTON_MESH_H

#include "photon/kernel/mesh_layout.h"

#include <lightfast/scene.h>

/* Elements keep the user's numbers. Face f of an element lies opposite its node f.
 * Coordinates are relative to `centre`, so that floats serve a mesh far from the origin. */
typedef struct mesh_tables {
    size_t element_count, node_count;
    size_t left_out; /* Flat and repeated elements, which no link and no leaf leads to. */
    double low[3], high[3], centre[3];

    /* For each face, the outward unit normal n and the offset d: n.x <= d inside. The two
     * elements at a face hold exact negatives, so a ray cannot cross it both ways. */
    float (*planes)[4][4];
    uint32_t (*links)[4];
    uint16_t *labels;

    tree_box *boxes; /* Over every element that was kept, label 0 included. */
    size_t box_count;
    uint32_t *leaf_elements;
    size_t leaf_element_count;

    /* For LF_BASIS_NODES, else nullptr. The weight of node f at x is (d - n.x) * slopes[f]. */
    uint32_t (*corners)[4];
    float (*slopes)[4];
    /* For elements and nodes, else nullptr: one over each cell's volume, or 0 if it has none. */
    float *inverse_volumes;
} mesh_tables;

/* Checks def->mesh and fills *tables. Messages count elements and nodes from 1, as files do. */
lf_status mesh_prepare(const lf_scene_def *def, mesh_tables *tables, lf_error *err);
void mesh_free(mesh_tables *tables);

/* The smallest length that the float tables resolve. Thinner elements are left out, and the boxes
 * of the tree are wider than their elements by twice this. */
double mesh_resolution(const mesh_tables *tables);

/* Finds an element that holds `point`, given in the user's coordinates, or has it on its skin
 * within rounding. Tissue wins over label 0. */
bool mesh_locate(const mesh_tables *tables, const double point[3], uint32_t *element);

#endif
