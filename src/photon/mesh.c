#include "base/error.h"
#include "base/system.h"
#include "base/vector.h"
#include "photon/mesh_shape.h"

#include <math.h>
#include <stdlib.h>

double mesh_resolution(const mesh_tables *tables)
{
    const double *low = tables->low, *high = tables->high;
    double radius = norm((double[]){high[0] - low[0], high[1] - low[1], high[2] - low[2]}) / 2;
    /* Rounding moves a plane's offset and a position by 2^-24 of the radius each, so two planes
     * that are closer than four times that may meet a photon in the wrong order. */
    return 0x1p-22 * radius;
}

lf_status mesh_out_of_memory(const mesh_work *work, lf_error *err)
{
    return FAIL(err, LF_ERR_MEMORY, "mesh: no memory for %zu elements", work->mesh->element_count);
}

static size_t volume_count(const mesh_tables *tables)
{
    return tables->corners ? tables->node_count : tables->element_count;
}

static void *new_table(size_t count, size_t size)
{
    void *table = pages_new(count * size);
    if (table) pages_expect_dense(table, count * size);
    return table;
}

static bool allocate(mesh_tables *t, lf_basis basis)
{
    size_t n = t->element_count;
    t->planes = new_table(n, sizeof *t->planes);
    t->links = new_table(n, sizeof *t->links);
    t->labels = new_table(n, sizeof *t->labels);
    t->boxes = new_table(2 * n, sizeof *t->boxes); /* A bound. A quarter of it is ever touched. */
    t->leaf_elements = new_table(n, sizeof *t->leaf_elements);
    if (!t->planes || !t->links || !t->labels || !t->boxes || !t->leaf_elements) return false;
    if (basis == LF_BASIS_GRID) return true;
    if (basis == LF_BASIS_NODES) {
        t->corners = new_table(n, sizeof *t->corners);
        t->slopes = new_table(n, sizeof *t->slopes);
        if (!t->corners || !t->slopes) return false;
    }
    t->inverse_volumes = new_table(volume_count(t), sizeof *t->inverse_volumes);
    return t->inverse_volumes != nullptr;
}

void mesh_free(mesh_tables *tables)
{
    size_t n = tables->element_count;
    pages_free(tables->planes, n * sizeof *tables->planes);
    pages_free(tables->links, n * sizeof *tables->links);
    pages_free(tables->labels, n * sizeof *tables->labels);
    pages_free(tables->boxes, 2 * n * sizeof *tables->boxes);
    pages_free(tables->leaf_elements, n * sizeof *tables->leaf_elements);
    pages_free(tables->inverse_volumes, volume_count(tables) * sizeof *tables->inverse_volumes);
    pages_free(tables->corners, n * sizeof *tables->corners);
    pages_free(tables->slopes, n * sizeof *tables->slopes);
    *tables = (mesh_tables){};
}

static lf_status fill(mesh_work *work, lf_error *err)
{
    for (size_t node = 0; node < work->mesh->node_count; node++)
        work->points[node].at = from_centre(work->tables, work->mesh->nodes + 3 * node);
    lf_status status = mesh_orient(work, err);
    if (!status) status = mesh_link(work, err);
    if (!status) status = mesh_build_tree(work, err);
    if (status) return status;
    work->tables->left_out = work->tables->element_count - work->tables->leaf_element_count;
    mesh_fill_planes(work);
    mesh_mark_seams(work);
    return mesh_fill_volumes(work, err);
}

lf_status mesh_prepare(const lf_scene_def *def, mesh_tables *tables, lf_error *err)
{
    *tables = (mesh_tables){};
    lf_status status = mesh_check(def, tables, err);
    if (status) return status;
    mesh_work work = {.def = def, .mesh = &def->mesh, .tables = tables};
    work.resolution = mesh_resolution(tables);
    work.states = malloc(tables->element_count);
    work.points = new_table(tables->node_count, sizeof *work.points);
    if (work.states && work.points && allocate(tables, def->mesh.basis)) {
        static_assert(sizeof *tables->planes == 4 * sizeof(mesh_record), "records fit the planes");
        work.records = (mesh_record *)tables->planes;
        status = fill(&work, err);
    } else {
        status = mesh_out_of_memory(&work, err);
    }
    pages_free(work.points, tables->node_count * sizeof *work.points);
    free(work.states);
    if (status) mesh_free(tables);
    return status;
}
