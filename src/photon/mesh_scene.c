/* Fits a prepared mesh, and the cells of its output, into a scene. */
#include "photon/scene.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

/* The output has MMC's size, which counts one more cell when a side is a whole number of steps. */
static lf_status lay_out_grid(double step, lf_scene *scene, lf_error *err)
{
    const double slack = 2e-6;
    const mesh_tables *mesh = &scene->mesh;
    if (!(step > 0 && isfinite(step)))
        return FAIL(err, LF_ERR_INPUT, "mesh.grid_step: %g is not a length above 0", step);
    double cells[3];
    for (int axis = 0; axis < 3; axis++) {
        double steps = (mesh->high[axis] - mesh->low[axis]) / step;
        cells[axis] = floor(steps + fmin(slack / step, 0.5) + steps * 0x1p-24) + 1;
        if (cells[axis] > LF_MAX_SIDE)
            return FAIL(err, LF_ERR_INPUT,
                        "mesh.grid_step: %g makes %.3g cells along a side; the limit is %d", step,
                        cells[axis], LF_MAX_SIDE);
        scene->info.cells[axis] = (uint32_t)cells[axis];
        scene->info.cell_edges[axis] = step;
    }
    scene->world.grid.step = (float)step;
    scene->world.grid.cells_per_unit = (float)(1 / step);
    scene->world.grid.centre = (vec3){(float)((mesh->centre[0] - mesh->low[0]) / step),
                                      (float)((mesh->centre[1] - mesh->low[1]) / step),
                                      (float)((mesh->centre[2] - mesh->low[2]) / step)};
    return check_output_size(cells[0] * cells[1] * cells[2], 1, "mesh.grid_step", err);
}

lf_status mesh_scene_prepare(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    const mesh_tables *mesh = &scene->mesh;
    lf_scene_info *info = &scene->info;
    if ((unsigned)def->mesh.basis > LF_BASIS_NODES)
        return FAIL(err, LF_ERR_INPUT, "mesh.basis: %d is not a basis", def->mesh.basis);
    lf_status status = mesh_prepare(def, &scene->mesh, err);
    if (status) return status;

    *info = (lf_scene_info){.basis = def->mesh.basis,
                            .cells = {(uint32_t)mesh->element_count, 1, 1},
                            .recorded_media = def->media_count - 1,
                            .repaired_elements = mesh->left_out};
    if (info->basis == LF_BASIS_NODES) info->cells[0] = (uint32_t)mesh->node_count;
    if (info->basis == LF_BASIS_GRID) status = lay_out_grid(def->mesh.grid_step, scene, err);
    if (status) return status;
    memcpy(info->low, mesh->low, sizeof info->low);
    memcpy(info->high, mesh->high, sizeof info->high);
    memcpy(scene->centre, mesh->centre, sizeof scene->centre);

    grid *g = &scene->world.grid;
    g->size_x = g->jump_y = info->cells[0];
    g->size_y = info->cells[1];
    g->size_z = info->cells[2];
    g->jump_z = g->size_x * g->size_y;
    scene->world.time.cells = g->jump_z * g->size_z;
    scene->world.tolerance = (float)(2 * mesh_resolution(mesh));

    scene->survey.has_outside = true;
    for (size_t i = 0; i < mesh->element_count; i++)
        survey_add(&scene->survey, scene->media[mesh->labels[i]]);
    return LF_OK;
}
