/* What the readers of the mesh formats share. */
#ifndef FORMATS_MESH_READ_H
#define FORMATS_MESH_READ_H

#include "formats/mesh_file.h"
#include "formats/mesh_scan.h"

/* A mesh while it is read. The caller frees the arrays, also after an error. */
typedef struct mesh_draft {
    double (*nodes)[3];
    uint32_t (*elements)[4];
    uint32_t *labels;
    size_t node_count, element_count;
    uint32_t first_node; /* The number by which the elements name the first node. */
} mesh_draft;

/* Each reads one file. Nodes come before elements. */
typedef void mesh_reader(scanner *s, mesh_draft *draft);
mesh_reader mesh_read_dat_nodes, mesh_read_dat_elements;
mesh_reader mesh_read_tetgen_nodes, mesh_read_tetgen_elements;
mesh_reader mesh_read_gmsh;

/* Makes room for `count` elements, each of at least `values` values in the file. */
void mesh_draft_reserve(scanner *s, mesh_draft *draft, size_t count, size_t values);

/* mesh_file_label, with the scanner's place in its message. */
uint32_t mesh_draft_label(scanner *s, double given);

/* From the end of a header, reads rows of a number, `nodes` nodes and `attributes` attributes,
 * the last of which is the label. */
void mesh_draft_read_elements(scanner *s, mesh_draft *draft, size_t count, int64_t nodes,
                              int64_t attributes);

/* Makes the mesh medium 1 if all its labels are 0, which is how meshers write "none". */
void mesh_draft_default_labels(mesh_draft *draft);

#endif
