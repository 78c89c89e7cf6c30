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
        json_put_numbers(rows, nullptr, affine[axis], COUNT(affine[axis]));
    }
}

typedef struct axes {
    size_t rank, size[7];
    double step[7];
} axes;

static void add_axis(axes *list, size_t size, double step)
{
    list->size[list->rank] = size;
    list->step[list->rank++] = step;
}

static axes list_axes(const photon_output *output, const output_image *image)
{
    const photon_job *job = output->job;
    const lf_field_shape *shape = &output_field(output)->shape;
    axes list = {};
    bool shared = !job->dump_mask && shape->patterns > 1;
    if (shared) add_axis(&list, shape->patterns, 1);
    for (int axis = 0; axis < (image->grid ? 3 : 1); axis++)
        add_axis(&list, image->size[axis], image->frame.step[axis]);
    if (job->dump_mask) return list;
    add_axis(&list, shape->gates, job->scene.gate_width_s);
    /* MCX's readers expect an axis here for shared patterns, even at length 1. */
    size_t layers = output_layers(shape);
    if (!shared && (job->dialect == DIALECT_MCX || layers == 1)) add_axis(&list, 1, 1);
    if (layers > 1) add_axis(&list, layers, 1);
    return list;
}

lf_status jnii_write(FILE *stream, photon_output *output, lf_error *err)
{
    const photon_job *job = output->job;
    output_image image = output_describe_image(output);
    const axes list = list_axes(output, &image);
    cJSON *root = cJSON_Parse(constant_part), *header = cJSON_GetObjectItem(root, "NIFTIHeader");
    json_put(header, "Name", json_new_text(job->id));
    cJSON_AddStringToObject(header, "Description", image.description);
    json_put_counts(header, "Dim", list.size, list.rank);
    cJSON_AddStringToObject(header, "DataType", jdata_type_name(image.values.type));
    json_put_count(header, "BitDepth", 8 * value_bytes(image.values.type));
    json_put_numbers(header, "VoxelSize", list.step, list.rank);
    json_put_count(header, "LastSliceID", job->dump_mask ? 1 : job->scene.gate_count);
    cJSON_AddNumberToObject(header, "TimeOffset", job->scene.gate_start_s);
    put_frame(header, &image, nii_frame_is_given(&job->frame));
    json_put(root, "NIFTIData",
             jdata_new_array(&image.values, list.size, list.rank, true, job->zip));
    return jdata_writer_for(output->job->format)(stream, root, &image.values, output, err);
}
