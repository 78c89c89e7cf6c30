/* JNIfTI: a NIfTI header and a compressed array, in JSON. */
#include "formats/jdata_write.h"

#include "base/error.h"

static const char constant_part[] =
    "{\"_DataInfo_\": {\"JNIFTIVersion\": \"0.5\","
    "  \"Comment\": \"Created by Lightfast " LIGHTFAST_VERSION "\"},"
    " \"NIFTIHeader\": {\"NIIHeaderSize\": 348, \"NIIFormat\": \"jnifti\","
    "  \"Param1\": 0, \"Param2\": 0, \"Param3\": 0, \"Intent\": 0,"
    "  \"ScaleSlope\": 1, \"ScaleOffset\": 0, \"MaxIntensity\": 1, \"MinIntensity\": 0,"
    "  \"FirstSliceID\": 0, \"SliceType\": 1, \"SliceTime\": 0, \"AuxFile\": \"\","
    "  \"Unit\": {\"L\": \"mm\", \"T\": \"s\"},"
    "  \"Orientation\": {\"x\": \"r\", \"y\": \"a\", \"z\": \"s\"}, \"QForm\": 0, \"SForm\": 1,"
    "  \"Quatern\": {\"b\": 0, \"c\": 0, \"d\": 0},"
    "  \"QuaternOffset\": {\"x\": 0, \"y\": 0, \"z\": 0}}}";

static void put_affine(cJSON *header, const output_image *image)
{
    cJSON *rows = cJSON_AddArrayToObject(header, "Affine");
    for (int axis = 0; axis < 3; axis++) {
        double row[4] = {[3] = image->corner_mm[axis]};
        row[axis] = image->cell_mm;
        json_put_numbers(rows, NULL, row, COUNT(row));
    }
}

lf_status jnii_write(FILE *stream, photon_output *output, lf_error *err)
{
    const photon_job *job = output->job;
    output_image image = output_describe_image(output);
    /* The last axis is for sources that share photons; readers expect it even at length 1. */
    size_t size[] = {image.size[0], image.size[1], image.size[2], image.size[3], 1};
    double step[] = {image.cell_mm, image.cell_mm, image.cell_mm, job->scene.gate_width_s, 1};
    size_t rank = job->dump_mask ? 3 : COUNT(size);
    if (lf_scene_describe(output->scene)->basis != LF_BASIS_GRID) {
        size[1] = image.size[3];
        step[1] = job->scene.gate_width_s;
        rank = 3;
    }

    cJSON *root = cJSON_Parse(constant_part), *header = cJSON_GetObjectItem(root, "NIFTIHeader");
    json_put(header, "Name", json_new_text(job->id));
    cJSON_AddStringToObject(header, "Description", image.description);
    json_put_counts(header, "Dim", size, rank);
    cJSON_AddStringToObject(header, "DataType", jdata_type_name(image.values.type));
    json_put_count(header, "BitDepth", 8 * value_bytes(image.values.type));
    json_put_numbers(header, "VoxelSize", step, rank);
    json_put_count(header, "LastSliceID", image.size[3]);
    cJSON_AddNumberToObject(header, "TimeOffset", job->scene.gate_start_s);
    put_affine(header, &image);
    json_put(root, "NIFTIData", jdata_new_array(&image.values, size, rank, true, job->zip));
    return jdata_write(stream, root, &image.values, output, err);
}
