/* JNIfTI: a NIfTI header and a compressed array, in JSON. */
#include "formats/jdata_write.h"

#include "base/error.h"

static const char constant_part[] =
    "{\"_DataInfo_\": {\"JNIFTIVersion\": \"0.5\","
    "  \"Comment\": \"Created by Lightfast " LIGHTFAST_VERSION "\"},"
    " \"NIFTIHeader\": {\"NIIHeaderSize\": 348, \"NIIFormat\": \"jnifti\","
    "  \"Param1\": 0, \"Param2\": 0, \"Param3\": 0, \"Intent\": 0,"
    "  \"ScaleSlope\": 1, \"ScaleOffset\": 0, \"MaxIntensity\": 1, \"MinIntensity\": 0,"
    "  \"FirstSliceID\": 0, \"SliceType\": 1, \"SliceTime\": 0, \"AuxFile\": \"\"}}";

/* `names` has a letter for each member. */
static void put_triple(cJSON *header, const char *key, const char *names, const double values[3])
{
    cJSON *object = cJSON_AddObjectToObject(header, key);
    for (int i = 0; i < 3; i++)
        cJSON_AddNumberToObject(object, (char[]){names[i], '\0'}, values[i]);
}

static void put_frame(cJSON *header, const output_image *image, bool from_input)
{
    const nii_frame *frame = &image->frame;
    cJSON *unit = cJSON_AddObjectToObject(header, "Unit");
    cJSON_AddStringToObject(unit, "L", nii_frame_unit_name(frame));
    cJSON_AddStringToObject(unit, "T", "s");
    /* JNIfTI keeps the sign of NIfTI's pixdim[0] here. */
    cJSON *orientation = cJSON_AddObjectToObject(header, "Orientation");
    cJSON_AddStringToObject(orientation, "x", frame->handedness < 0 ? "l" : "r");
    cJSON_AddStringToObject(orientation, "y", "a");
    cJSON_AddStringToObject(orientation, "z", "s");
    cJSON_AddNumberToObject(header, "QForm", frame->qform);
    cJSON_AddNumberToObject(header, "SForm", from_input ? frame->sform : 1);
    put_triple(header, "Quatern", "bcd", frame->quaternion);
    put_triple(header, "QuaternOffset", "xyz", frame->offset);

    double affine[3][4];
    nii_frame_affine(frame, affine);
    cJSON *rows = cJSON_AddArrayToObject(header, "Affine");
    for (int axis = 0; axis < 3; axis++) {
        affine[axis][3] += image->corner_mm[axis];
        json_put_numbers(rows, NULL, affine[axis], COUNT(affine[axis]));
    }
}

lf_status jnii_write(FILE *stream, photon_output *output, lf_error *err)
{
    const photon_job *job = output->job;
    output_image image = output_describe_image(output);
    /* The last axis is for sources that share photons; readers expect it even at length 1. */
    size_t size[] = {image.size[0], image.size[1], image.size[2], image.size[3], 1};
    const double *edges = image.frame.step;
    double step[] = {edges[0], edges[1], edges[2], job->scene.gate_width_s, 1};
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
    put_frame(header, &image, nii_frame_is_given(&job->frame));
    json_put(root, "NIFTIData", jdata_new_array(&image.values, size, rank, true, job->zip));
    return jdata_writer_for(output->job->format)(stream, root, &image.values, output, err);
}
