/* TetGen's .node and .ele: https://wias-berlin.de/software/tetgen/fformats.html */
#include "formats/mesh_read.h"

#include <inttypes.h>

enum { MOST_ATTRIBUTES = 1000 };

/* TetGen lets a header stop after the count. */
static int64_t optional_field(scanner *s, const char *what, int64_t most, int64_t fallback)
{
    return scan_row_has_more(s) ? scan_whole(s, what, 0, most) : fallback;
}

void mesh_read_tetgen_nodes(scanner *s, mesh_draft *draft)
{
    scan_skip_titles(s);
    size_t count = (size_t)scan_whole(s, "the header's number of nodes", 1, LF_MAX_ELEMENTS);
    int64_t dimensions = optional_field(s, "the header's dimensions", 3, 3);
    if (dimensions != 3)
        scan_fail(s, LF_ERR_INPUT, "the nodes have %" PRId64 " dimensions, not 3", dimensions);
    int64_t extras = optional_field(s, "a number of attributes", MOST_ATTRIBUTES, 0);
    extras += optional_field(s, "a number of boundary markers", 1, 0);
    draft->nodes = scan_allocate(s, count, 4, sizeof *draft->nodes, "nodes");
    draft->node_count = count;
    scan_end_row(s);
    for (size_t node = 0; node < count && !s->status; node++) {
        if (node == 0) {
            draft->first_node = (uint32_t)scan_whole(s, "the first node's number", 0, 1);
        } else if (scan_number(s, "another node's number") != (double)(draft->first_node + node)) {
            scan_fail(s, LF_ERR_INPUT, "expected node %zu: nodes must be numbered in order",
                      draft->first_node + node);
        }
        scan_point(s, draft->nodes[node]);
        for (int64_t k = 0; k < extras; k++)
            scan_number(s, "an attribute or a boundary marker");
        scan_end_row(s);
    }
    scan_end_file(s, count, "nodes");
}

void mesh_read_tetgen_elements(scanner *s, mesh_draft *draft)
{
    scan_skip_titles(s);
    size_t count = (size_t)scan_whole(s, "the header's number of elements", 1, LF_MAX_ELEMENTS);
    int64_t nodes = optional_field(s, "the nodes of each element", INT32_MAX, 4);
    int64_t attributes = optional_field(s, "a number of attributes", MOST_ATTRIBUTES, 0);
    mesh_draft_read_elements(s, draft, count, nodes, attributes);
    mesh_draft_default_labels(draft);
}
