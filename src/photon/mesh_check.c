/* Checks that a mesh's arrays can be read, and finds its bounds. */
#include "base/error.h"
#include "photon/mesh_shape.h"

#include <math.h>

/* Within these, squared lengths and volumes stay in the range of a float. */
constexpr double smallest_size = 1e-9;
constexpr double largest_size = 1e9;

static lf_status check_count(const char *what, const void *array, size_t count, lf_error *err)
{
    if (!array || !count) return FAIL(err, LF_ERR_INPUT, "mesh.%s: there are no %s", what, what);
    if (count > LF_MAX_ELEMENTS)
        return FAIL(err, LF_ERR_INPUT, "mesh.%s: there are %zu %s, but the limit is %u", what,
                    count, what, LF_MAX_ELEMENTS);
    return LF_OK;
}

static lf_status check_nodes(const lf_mesh *mesh, mesh_tables *tables, lf_error *err)
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t node = 0; node < mesh->node_count; node++) {
        for (int axis = 0; axis < 3; axis++) {
            double value = mesh->nodes[3 * node + axis];
            if (!isfinite(value))
                return FAIL(err, LF_ERR_INPUT, "mesh.nodes: node %zu has %c = %g", node + 1,
                            "xyz"[axis], value);
            low[axis] = lesser(low[axis], value);
            high[axis] = greater(high[axis], value);
        }
    }
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        tables->low[axis] = low[axis];
        tables->high[axis] = high[axis];
        tables->centre[axis] = low[axis] / 2 + high[axis] / 2;
        size = greater(size, high[axis] - low[axis]);
    }
    if (size < smallest_size || size > largest_size)
        return FAIL(err, LF_ERR_INPUT,
                    "mesh.nodes: the mesh spans %g units, but must span %g to %g", size,
                    smallest_size, largest_size);
    return LF_OK;
}

static lf_status check_elements(const lf_mesh *mesh, lf_error *err)
{
    for (size_t i = 0; i < 4 * mesh->element_count; i++)
        if (mesh->elements[i] >= mesh->node_count)
            /* The sum wraps, so that a 0 in a file that counts from 1 shows as 0. */
            return FAIL(err, LF_ERR_INPUT,
                        "mesh.elements: element %zu names node %u, but there are %zu nodes",
                        i / 4 + 1, mesh->elements[i] + 1, mesh->node_count);
    return LF_OK;
}

static lf_status check_labels(const lf_scene_def *def, lf_error *err)
{
    size_t media = def->media_count < LF_MAX_MEDIA ? def->media_count : LF_MAX_MEDIA;
    for (size_t element = 0; element < def->mesh.element_count; element++) {
        uint32_t label = element_label(&def->mesh, element);
        if (label >= media)
            return FAIL(err, LF_ERR_INPUT,
                        "mesh.labels: element %zu has label %u, but the last medium is %zu",
                        element + 1, label, media ? media - 1 : 0);
    }
    return LF_OK;
}

lf_status mesh_check(const lf_scene_def *def, mesh_tables *tables, lf_error *err)
{
    const lf_mesh *mesh = &def->mesh;
    lf_status status = check_count("nodes", mesh->nodes, mesh->node_count, err);
    if (!status) status = check_count("elements", mesh->elements, mesh->element_count, err);
    if (!status) status = check_nodes(mesh, tables, err);
    if (!status) status = check_elements(mesh, err);
    if (!status) status = check_labels(def, err);
    if (status) return status;
    tables->node_count = mesh->node_count;
    tables->element_count = mesh->element_count;
    return LF_OK;
}
