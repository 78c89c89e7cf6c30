/* The mesh, inline or from files, and the cells of its output. */
#include "formats/job_loader.h"
#include "formats/json_array.h"
#include "formats/mesh_file.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

lf_status job_find_mesh_table(job_loader *loader, const char *kind, const char **path,
                              lf_error *err)
{
    char name[4096];
    snprintf(name, sizeof name, "%s_%s.dat", kind, loader->given.mesh_id.text);
    return job_find_input(loader, name, path, err);
}

lf_status job_name_mesh_files(job_loader *loader, lf_error *err)
{
    static const char *const tables[] = {"node", "elem", "prop"};
    const settings *given = &loader->given;
    const char *path;
    lf_status status = LF_OK;
    for (size_t i = 0; i < COUNT(tables) && given->mesh_id.text && !status; i++)
        status = job_find_mesh_table(loader, tables[i], &path, err);
    if (status || !given->mesh_file.text) return status;
    status = job_find_input(loader, given->mesh_file.text, &path, err);
    if (status || !mesh_file_is_half(path)) return status;
    char *other = mesh_file_other_half(path);
    bool added = other && job_add_input(loader->job, other);
    free(other);
    return added ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for a file's name");
}

static lf_status store_nodes(const json_array *table, lf_mesh *mesh, lf_error *err)
{
    if (table->size[1] != 3)
        return FAIL(err, LF_ERR_INPUT, "needs rows of x, y, z, not of %zu numbers", table->size[1]);
    double *nodes = malloc(table->count * sizeof *nodes);
    if (!nodes) return FAIL(err, LF_ERR_MEMORY, "no memory for %zu nodes", table->size[0]);
    for (size_t i = 0; i < table->count; i++)
        nodes[i] = json_array_at(table, i);
    mesh->nodes = nodes;
    mesh->node_count = table->size[0];
    return LF_OK;
}

static lf_status store_element(const json_array *table, size_t row, uint32_t corners[4],
                               uint32_t *label, lf_error *err)
{
    size_t start = row * table->size[1];
    for (size_t i = 0; i < 4; i++) {
        double node = json_array_at(table, start + i);
        if (!(node >= 1 && node <= UINT32_MAX) || node != (uint32_t)node)
            return FAIL(err, LF_ERR_INPUT, "%g is not a node's number; they count from 1", node);
        corners[i] = (uint32_t)node - 1;
    }
    return mesh_file_label(table->size[1] > 4 ? json_array_at(table, start + 4) : 1, label, err);
}

static lf_status store_elements(const json_array *table, lf_mesh *mesh, lf_error *err)
{
    size_t count = table->size[0], width = table->size[1];
    if (width == 10 || width == 11)
        return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: 10-node elements");
    if (width != 4 && width != 5)
        return FAIL(err, LF_ERR_INPUT, "needs rows of 4 nodes and a label, not of %zu numbers",
                    width);
    uint32_t *corners = malloc(count * 4 * sizeof *corners);
    uint32_t *labels = calloc(count, sizeof *labels);
    mesh->elements = corners;
    mesh->labels = labels;
    mesh->element_count = count;
    if (!corners || !labels) return FAIL(err, LF_ERR_MEMORY, "no memory for %zu elements", count);
    for (size_t i = 0; i < count; i++) {
        lf_status status = store_element(table, i, corners + 4 * i, labels + i, err);
        if (status == LF_OK) continue;
        error_prefix(err, "element %zu", i + 1);
        return status;
    }
    return LF_OK;
}

static lf_status read_inline(const option_value *value,
                             lf_status store(const json_array *, lf_mesh *, lf_error *),
                             lf_mesh *mesh, lf_error *err)
{
    if (!value->given) return option_blame(value, FAIL(err, LF_ERR_INPUT, "is missing"), err);
    json_array table;
    lf_status status = json_table_read(value->tree, LF_MAX_VOXELS, &table, err);
    if (!status) status = store(&table, mesh, err);
    free(table.data);
    return option_blame(value, status, err);
}

static lf_status read_files(job_loader *loader, mesh_file *file, lf_error *err)
{
    const option_value *named = &loader->given.mesh_file;
    const char *path, *elements;
    if (named->given) {
        lf_status status = job_find_input(loader, named->text, &path, err);
        return status ? status : option_blame(named, mesh_file_read(path, file, err), err);
    }
    lf_status status = job_find_mesh_table(loader, "node", &path, err);
    if (!status) status = job_find_mesh_table(loader, "elem", &elements, err);
    if (!status) status = mesh_file_read_dat(path, elements, file, err);
    return option_blame(&loader->given.mesh_id, status, err);
}

/* MMC's roi_TAG.dat changes the result just by being there. */
static lf_status refuse_implicit_structures(job_loader *loader, lf_error *err)
{
    const char *path;
    lf_status status = job_find_mesh_table(loader, "roi", &path, err);
    if (status || access(path, F_OK) != 0) return status;
    return FAIL(err, LF_ERR_UNSUPPORTED, "%s: not supported: implicit structures", path);
}

static lf_status read_geometry(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    lf_mesh *mesh = &job->scene.mesh;
    if (!given->mesh_file.given && (given->mesh_nodes.given || !given->mesh_id.given)) {
        lf_status status = read_inline(&given->mesh_nodes, store_nodes, mesh, err);
        return status ? status : read_inline(&given->mesh_elements, store_elements, mesh, err);
    }
    mesh_file file = {};
    lf_status status = given->mesh_file.given ? LF_OK : refuse_implicit_structures(loader, err);
    if (!status) status = read_files(loader, &file, err);
    mesh->nodes = file.mesh.nodes;
    mesh->elements = file.mesh.elements;
    mesh->labels = file.mesh.labels;
    mesh->node_count = file.mesh.node_count;
    mesh->element_count = file.mesh.element_count;
    file.mesh = (lf_mesh){};
    for (size_t i = 0; i < COUNT(file.paths) && file.paths[i] && !status; i++) {
        job->geometry_key = job_add_input(job, file.paths[i]);
        if (!job->geometry_key) status = FAIL(err, LF_ERR_MEMORY, "no memory for a file's name");
    }
    mesh_file_free(&file);
    return status;
}

lf_status job_read_basis(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    lf_mesh *mesh = &loader->job->scene.mesh;
    mesh->basis = given->basis_order.number != 0 ? LF_BASIS_NODES : LF_BASIS_ELEMENTS;
    if (given->tracer.number != 0) mesh->basis = LF_BASIS_GRID;
    mesh->surface_factor = given->surface_factor.number != 0;
    if (mesh->surface_factor && mesh->basis != LF_BASIS_NODES) {
        error_set(err, "applies only to output per node (-M s -C 1)");
        return option_blame(&given->surface_factor, LF_ERR_INPUT, err);
    }

    double step[3] = {given->grid_step.number};
    lf_status status = given->step.given ? json_vector_read(given->step.tree, step, 1, 3, err) : 0;
    mesh->grid_step = step[0];
    if (given->grid_step.given && step[0] != given->grid_step.number)
        job_note(loader->job, "Domain.Step %g beats --gridsize, as in MMC", step[0]);
    return option_blame(&given->step, status, err);
}

/* Where MMC's numbers are not the physical ones, people who compare the two should know why. */
static void note_differences(photon_job *job)
{
    const lf_mesh *mesh = &job->scene.mesh;
    double unit = job->scene.unit_mm;
    if (unit != 1)
        job_note(job, "times and fluence use the unit of %g mm; MMC takes it as 1 mm for both",
                 unit);
    if (!job->run.save_field || job->run.quantity > LF_FLUENCE || job->product_count ||
        job->run.scaling == LF_SCALE_NONE)
        return;
    if (mesh->basis == LF_BASIS_GRID && (mesh->grid_step != 1 || unit != 1))
        job_note(job, "fluence is per mm^2; MMC's values on this grid are %g times these",
                 pow(mesh->grid_step, 3) / unit);
    if (mesh->basis == LF_BASIS_ELEMENTS)
        job_note(job, "fluence is per mm^2; MMC's in an element is this times "
                      "(fluence-weighted mean mua) / (the element's mua)");
    if (mesh->basis == LF_BASIS_NODES && !mesh->surface_factor)
        job_note(job, "MMC scales fluence at surface nodes by (1 + Reff) / 2; "
                      "--surface-factor does the same");
}

/* As in MMC, elements of a wide-field detector take the place of spherical detectors. */
static void prefer_wide_field(photon_job *job)
{
    lf_scene_def *scene = &job->scene;
    for (size_t i = 0; i < scene->mesh.element_count && !job->wide_field; i++)
        job->wide_field = scene->mesh.labels[i] == LF_LABEL_DETECTOR;
    if (!job->wide_field || !scene->detector_count) return;
    if (scene->detector_count > 1 || scene->detectors[0].radius != 0)
        job_note(job, "ignored Optode.Detector: the mesh has a wide-field detector (label -2)");
    scene->detector_count = 0;
}

lf_status job_read_mesh(job_loader *loader, lf_error *err)
{
    lf_status status = read_geometry(loader, err);
    if (!status) prefer_wide_field(loader->job);
    if (!status) note_differences(loader->job);
    return status;
}
