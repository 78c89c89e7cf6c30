/* --dumpjson: the job's settled keys with its volume or mesh, in the forms that MCX and MMC read.
 */
#include "formats/jdata_write.h"
#include "formats/job_voxels.h"
#include "formats/shapes.h"

#include <string.h>

/* MCX takes an inline array to have z fastest, whatever it says. */
static void fill_voxels(const array_view *array, size_t first, size_t count, void *values)
{
    const lf_volume *volume = array->source;
    const uint32_t *size = volume->size;
    const size_t parts = voxel_values(volume->type), width = voxel_bytes(volume->type) / parts;
    const size_t wide = value_bytes(array->type);
    memset(values, 0, count * wide);
    for (size_t i = 0; i < count; i++) {
        size_t voxel = (first + i) / parts, row = voxel / size[2];
        if (!volume->z_fastest)
            voxel = row / size[1] + size[0] * (row % size[1] + size[1] * (voxel % size[2]));
        size_t from = voxel * parts + (first + i) % parts;
        memcpy((char *)values + i * wide, (const char *)volume->voxels + from * width, width);
    }
}

static void put_volume(cJSON *root, const photon_job *job, array_view *array)
{
    const lf_volume *volume = &job->scene.volume;
    const size_t parts = voxel_values(volume->type);
    const size_t size[] = {volume->size[0], volume->size[1], volume->size[2], parts};
    bool labels = voxels_are_labels(volume->type), narrow = volume->type == LF_VOXEL_LABEL8;
    value_type type = narrow ? VALUE_UINT8 : labels ? VALUE_UINT32 : VALUE_FLOAT;
    *array = (array_view){type, voxel_count(volume) * parts, volume, fill_voxels};
    if (labels)
        json_set_path(root, "Domain.MediaFormat", cJSON_CreateString(narrow ? "byte" : "integer"));
    json_put(root, "Shapes", jdata_new_array(array, size, parts > 1 ? 4 : 3, false, job->zip));
}

static void fill_elements(const array_view *array, size_t first, size_t count, void *values)
{
    const lf_mesh *mesh = array->source;
    uint32_t *numbers = values;
    for (size_t i = 0; i < count; i++) {
        size_t element = (first + i) / 5, column = (first + i) % 5;
        numbers[i] = column < 4 ? mesh->elements[4 * element + column] + 1 : mesh->labels[element];
    }
}

/* MMC reads packed nodes only as float32, which would move them, so they are listed. */
static void put_mesh(cJSON *section, const photon_job *job, array_view *array)
{
    const lf_mesh *mesh = &job->scene.mesh;
    cJSON *nodes = cJSON_AddArrayToObject(section, "MeshNode");
    for (size_t i = 0; i < mesh->node_count; i++)
        json_put_numbers(nodes, nullptr, mesh->nodes + 3 * i, 3);
    *array = (array_view){VALUE_UINT32, 5 * mesh->element_count, mesh, fill_elements};
    json_put(section, "MeshElem",
             jdata_new_array(array, (size_t[]){mesh->element_count, 5}, 2, false, job->zip));
}

lf_status settings_write(FILE *stream, photon_output *output, lf_error *err)
{
    const photon_job *job = output->job;
    cJSON *root = cJSON_Duplicate(job->settled, true);
    /* In the order of their places: Session is the first section. */
    array_view arrays[2] = {}, *array = arrays;
    if (job->run.tickets) {
        const size_t size[] = {job->run.ticket_count, sizeof(lf_ticket)};
        *array = (array_view){VALUE_UINT8, size[0] * size[1], job->run.tickets, nullptr};
        json_set_path(root, "Session.ReplaySeeds",
                      jdata_new_array(array++, size, 2, false, job->zip));
    }
    if (job->dialect == DIALECT_MMC)
        put_mesh(cJSON_GetObjectItem(root, "Mesh"), job, array);
    else if (!cJSON_HasObjectItem(root, "Shapes"))
        put_volume(root, job, array);
    if (json_spell_numbers(root)) return jdata_write(stream, root, arrays, output, err);
    cJSON_Delete(root);
    return FAIL(err, LF_ERR_MEMORY, "no memory for the settings");
}
