#include "formats/mesh_read.h"

#include <inttypes.h>

lf_status mesh_file_label(double given, uint32_t *label, lf_error *err)
{
    if (given == -2 || given == LF_LABEL_DETECTOR) { /* Or its bits, in an unsigned array. */
        *label = LF_LABEL_DETECTOR;
        return LF_OK;
    }
    if (!(given >= -1 && given < LF_MAX_MEDIA) || given != (int32_t)given)
        return FAIL(err, LF_ERR_INPUT, "a label must be a whole number from -2 to %d, not %.10g",
                    LF_MAX_MEDIA - 1, given);
    *label = given < 0 ? 0 : (uint32_t)given;
    return LF_OK;
}

uint32_t mesh_draft_label(scanner *s, double given)
{
    uint32_t label = 0;
    lf_error cause;
    lf_status status = mesh_file_label(given, &label, &cause);
    if (status) scan_fail(s, status, "%s", cause.message);
    return label;
}

void mesh_draft_reserve(scanner *s, mesh_draft *draft, size_t count, size_t values)
{
    draft->elements = scan_allocate(s, count, values, sizeof *draft->elements, "elements");
    draft->labels = scan_allocate(s, count, values, sizeof *draft->labels, "elements");
}

void mesh_draft_read_elements(scanner *s, mesh_draft *draft, size_t count, int64_t nodes,
                              int64_t attributes)
{
    if (nodes != 4 && nodes != 10)
        scan_fail(s, LF_ERR_INPUT, "a tetrahedron has 4 or 10 nodes, not %" PRId64, nodes);
    scan_end_row(s);
    mesh_draft_reserve(s, draft, count, (size_t)(1 + nodes + attributes));
    int64_t first = draft->first_node, last = first + (int64_t)draft->node_count - 1;
    for (size_t element = 0; element < count && !s->status; element++) {
        scan_number(s, "another element's number");
        for (int k = 0; k < nodes; k++) {
            int64_t node = scan_whole(s, "a node number", first, last);
            if (k < 4) draft->elements[element][k] = (uint32_t)(node - first);
        }
        for (int64_t k = 1; k < attributes; k++)
            scan_number(s, "an attribute");
        if (attributes) draft->labels[element] = mesh_draft_label(s, scan_number(s, "a label"));
        scan_end_row(s);
        draft->element_count++;
    }
    scan_end_file(s, count, "elements");
}

void mesh_draft_default_labels(mesh_draft *draft)
{
    for (size_t element = 0; element < draft->element_count; element++)
        if (draft->labels[element]) return;
    for (size_t element = 0; element < draft->element_count; element++)
        draft->labels[element] = 1;
}
