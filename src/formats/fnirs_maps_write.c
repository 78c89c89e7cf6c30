/* Sensitivity maps as one .nii.gz. A map is mostly zeros, so each is compressed as it arrives, and
 * becomes a member of the gzip file. */
#include "base/error.h"
#include "formats/deflate_write.h"
#include "formats/fnirs_write.h"
#include "formats/output.h"

#include <stdlib.h>

static void put_bytes(void *stream, const void *bytes, size_t size)
{
    fwrite(bytes, 1, size, stream);
}

static lf_status no_memory(lf_error *err)
{
    return FAIL(err, LF_ERR_MEMORY, "no memory for the sensitivity maps");
}

lf_status fnirs_keep_map(void *user, size_t channel, const float *map, lf_error *err)
{
    fnirs_output *output = user;
    if (!output->maps) output->maps = calloc(output->job->channel_count, sizeof *output->maps);
    if (!output->maps) return no_memory(err);
    free(output->maps[channel].bytes);
    output->maps[channel] = (packed_map){};
    FILE *memory = open_memstream(&output->maps[channel].bytes, &output->maps[channel].size);
    if (!memory) return no_memory(err);
    const uint32_t *size = lf_head_describe(output->job->head)->size;
    array_view values = {VALUE_FLOAT, (size_t)size[0] * size[1] * size[2], map, nullptr};
    lf_status status =
        deflate_write(&(byte_sink){put_bytes, memory}, &values, true, output->threads, err);
    bool failed = ferror(memory);
    return fclose(memory) || failed ? no_memory(err) : status;
}

lf_status fnirs_blank_missing_maps(fnirs_output *output, lf_error *err)
{
    const uint32_t *size = lf_head_describe(output->job->head)->size;
    float *zeros = calloc((size_t)size[0] * size[1] * size[2], sizeof *zeros);
    lf_status status = zeros ? LF_OK : no_memory(err);
    for (size_t i = 0; !status && i < output->job->channel_count; i++)
        if (fnirs_quality(output, i) == NOT_RUN) status = fnirs_keep_map(output, i, zeros, err);
    free(zeros);
    return status;
}

lf_status fnirs_write_maps(FILE *stream, void *user, lf_error *err)
{
    const fnirs_output *output = user;
    const fnirs_job *job = output->job;
    const uint32_t *size = lf_head_describe(job->head)->size;
    const output_image image = {.values.type = VALUE_FLOAT,
                                .size = {size[0], size[1], size[2], job->channel_count},
                                .frame = job->frame,
                                .description = "Mean path in each voxel (mm), for each channel"};
    packed_map header = {};
    FILE *memory = open_memstream(&header.bytes, &header.size);
    if (!memory) return no_memory(err);
    nii_write_header(memory, image, &(lf_scene_def){.gate_width_s = 1e-6});
    lf_status status = fclose(memory) ? no_memory(err) : LF_OK;
    array_view bytes = {VALUE_UINT8, header.size, header.bytes, nullptr};
    if (!status) status = deflate_write(&(byte_sink){put_bytes, stream}, &bytes, true, 1, err);
    free(header.bytes);
    for (size_t i = 0; !status && i < job->channel_count; i++)
        put_bytes(stream, output->maps[i].bytes, output->maps[i].size);
    return status;
}

void fnirs_free_maps(fnirs_output *output)
{
    for (size_t i = 0; output->maps && i < output->job->channel_count; i++)
        free(output->maps[i].bytes);
    free(output->maps);
}
