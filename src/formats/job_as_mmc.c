/* A mesh's results with MMC's order of faces. */
#include "formats/output.h"

/* MMC lists an element's faces from the one opposite its last corner, after it has swapped the
 * last two corners of any element whose determinant is positive. */
static uint32_t face_rank(const lf_mesh *mesh, lf_face face)
{
    const uint32_t *nodes = mesh->elements + 4 * (size_t)face.element;
    bool swapped = output_volume_opposite(mesh, nodes, 0, mesh->nodes + 3 * (size_t)nodes[0]) > 0;
    return 3 - (swapped && face.corner >= 2 ? face.corner ^ 1 : face.corner);
}

static void swap_with_next_face(lf_result *result, const job_field *surface, size_t face)
{
    lf_face kept = result->faces[face];
    result->faces[face] = result->faces[face + 1];
    result->faces[face + 1] = kept;
    size_t patterns = surface->shape.patterns, stride = patterns * result->face_count;
    for (size_t first = face * patterns; first < surface->count; first += stride) {
        for (float *at = result->surface + first; at < result->surface + first + patterns; at++) {
            float value = at[0];
            at[0] = at[patterns];
            at[patterns] = value;
        }
    }
}

static job_field order_surface(const lf_mesh *mesh, lf_result *result)
{
    lf_field_shape shape = result->shape;
    shape.cells[0] = result->face_count;
    shape.cells[1] = shape.cells[2] = 1;
    job_field surface = {result->surface, shape,
                         shape.patterns * shape.cells[0] * shape.gates * output_layers(&shape)};
    const lf_face *faces = result->faces;
    for (size_t next = 1; next < result->face_count; next++)
        for (size_t i = next; i && faces[i - 1].element == faces[i].element &&
                              face_rank(mesh, faces[i - 1]) > face_rank(mesh, faces[i]);
             i--)
            swap_with_next_face(result, &surface, i - 1);
    return surface;
}

void job_arrange_as_mmc(const photon_job *job, job_results *results)
{
    if (results->result->surface)
        results->fields[CONTENT_SURFACE] = order_surface(&job->scene.mesh, results->result);
}
