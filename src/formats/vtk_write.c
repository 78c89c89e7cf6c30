/* VTK's XML files for ParaView, in millimetres. No text of the user's goes into them. */
#include "base/error.h"
#include "formats/base64_write.h"
#include "formats/output.h"
#include "formats/zip_write.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

enum { VTK_TETRA = 10 };

/* After a failure the later calls do nothing, so a document reads from top to bottom. */
typedef struct vtk_file {
    FILE *stream;
    const photon_output *output;
    lf_status status;
    lf_error *err;
} vtk_file;

static vtk_file begin(FILE *stream, const photon_output *output, const char *type, lf_error *err)
{
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n<!-- %s -->\n<VTKFile type=\"%s\" version=\"1.0\""
            " byte_order=\"LittleEndian\" header_type=\"UInt64\""
            " compressor=\"vtkZLibDataCompressor\">\n",
            output_describe_image(output).description, type);
    return (vtk_file){stream, output, LF_OK, err};
}

/* Gives the array as zlib in base64, and the size between the two. Free *text whatever the status.
 */
static lf_status pack(const vtk_file *file, const array_view *array, char **text, uint64_t *packed)
{
    size_t length;
    FILE *memory = open_memstream(text, &length);
    if (!memory) return FAIL(file->err, LF_ERR_MEMORY, "no memory to compress the output");
    base64_writer writer;
    lf_status status = base64_begin(&writer, memory, file->output->threads, file->err);
    if (!status) {
        const byte_sink sink = base64_sink(&writer);
        status = zip_write(&sink, array, ZIP_ZLIB, writer.threads, file->err);
        *packed = writer.total;
        base64_end(&writer);
    }
    bool whole = !fclose(memory) && length == BASE64_ENCODE_RAW_LENGTH(*packed);
    return status || whole ? status
                           : FAIL(file->err, LF_ERR_MEMORY, "no memory to compress the output");
}

static void put_array(vtk_file *file, const char *name, int components, array_view array)
{
    static const char *const types[] = {[VALUE_UINT8] = "UInt8",
                                        [VALUE_UINT32] = "UInt32",
                                        [VALUE_FLOAT] = "Float32",
                                        [VALUE_DOUBLE] = "Float64"};
    if (file->status) return;
    /* One block: the count of blocks, their size, the last one's size, and its packed size. */
    uint64_t header[4] = {1, array_bytes(&array), array_bytes(&array), 0};
    char *text = nullptr, header_text[BASE64_ENCODE_RAW_LENGTH(sizeof header) + 1] = "";
    file->status = pack(file, &array, &text, &header[3]);
    if (!file->status) {
        base64_encode_raw(header_text, sizeof header, (const uint8_t *)header);
        fprintf(file->stream, "<DataArray type=\"%s\" Name=\"%s\"", types[array.type], name);
        if (components > 1) fprintf(file->stream, " NumberOfComponents=\"%d\"", components);
        fprintf(file->stream, " format=\"binary\">\n%s", header_text);
        fputs(text, file->stream);
        fputs("\n</DataArray>\n", file->stream);
    }
    free(text);
}

typedef struct field_part {
    const job_field *field;
    size_t first;
} field_part;

static void fill_part(const array_view *array, size_t first, size_t count, void *values)
{
    const field_part *part = array->source;
    output_copy_unshared(part->field, part->first + first, count, array->type, values);
}

/* Such as flux_s2_03, with equally many digits throughout, since ParaView lists arrays by name. */
static void name_part(const photon_output *output, size_t index, char *name, size_t room)
{
    const lf_field_shape *shape = &output_field(output)->shape;
    const size_t sizes[] = {shape->patterns, shape->detectors, shape->sources, shape->gates};
    static const char *const letters[] = {"p", "d", "s", ""};
    size_t rest = index / shape->gates;
    int used = snprintf(name, room, "%s%s", output_quantity(output->job, output->content).key,
                        output->content == CONTENT_ERRORS ? "_error" : "");
    for (size_t axis = 0; axis < COUNT(sizes); axis++) {
        size_t place = (*letters[axis] ? rest : index) % sizes[axis];
        if (*letters[axis]) rest /= sizes[axis];
        if (sizes[axis] > 1)
            used += snprintf(name + used, room - (size_t)used, "_%s%0*zu", letters[axis],
                             snprintf(nullptr, 0, "%zu", sizes[axis]), place + 1);
    }
    if (shape->parts > 1) snprintf(name + used, room - (size_t)used, rest ? "_im" : "_re");
}

static void put_gates(vtk_file *file)
{
    const job_field *field = output_field(file->output);
    size_t cells = field->shape.cells[0] * field->shape.cells[1] * field->shape.cells[2];
    for (size_t index = 0; index < field->count / cells; index++) {
        char name[128];
        name_part(file->output, index, name, sizeof name);
        put_array(file, name, 1,
                  (array_view){VALUE_FLOAT, cells, &(field_part){field, index * cells}, fill_part});
    }
}

lf_status vti_write(FILE *stream, photon_output *output, lf_error *err)
{
    output_image image = output_describe_image(output);
    const double *corner = image.corner_mm, *step = image.cell_mm;
    char extent[80];
    snprintf(extent, sizeof extent, "0 %zu 0 %zu 0 %zu", image.size[0], image.size[1],
             image.size[2]);
    vtk_file file = begin(stream, output, "ImageData", err);
    fprintf(stream,
            "<ImageData WholeExtent=\"%s\" Origin=\"%.15g %.15g %.15g\""
            " Spacing=\"%.15g %.15g %.15g\">\n<Piece Extent=\"%s\">\n<CellData>\n",
            extent, corner[0], corner[1], corner[2], step[0], step[1], step[2], extent);
    put_gates(&file);
    put_array(&file, "label", 1, output_labels(output));
    fputs("</CellData>\n</Piece>\n</ImageData>\n</VTKFile>\n", stream);
    return file.status;
}

static void fill_points(const array_view *array, size_t first, size_t count, void *values)
{
    const lf_scene_def *scene = array->source;
    for (size_t i = 0; i < count; i++)
        ((double *)values)[i] = scene->mesh.nodes[first + i] * scene->unit_mm;
}

static void fill_offsets(const array_view *, size_t first, size_t count, void *values)
{
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)values)[i] = (uint32_t)(4 * (first + i + 1));
}

static void fill_types(const array_view *, size_t, size_t count, void *values)
{
    memset(values, VTK_TETRA, count);
}

lf_status vtu_write(FILE *stream, photon_output *output, lf_error *err)
{
    const lf_scene_def *scene = &output->job->scene;
    const lf_mesh *mesh = &scene->mesh;
    size_t cells = mesh->element_count;
    vtk_file file = begin(stream, output, "UnstructuredGrid", err);
    fprintf(stream,
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%zu\" NumberOfCells=\"%zu\">\n<Points>\n",
            mesh->node_count, cells);
    put_array(&file, "points", 3,
              (array_view){VALUE_DOUBLE, 3 * mesh->node_count, scene, fill_points});
    fputs("</Points>\n<Cells>\n", stream);
    put_array(&file, "connectivity", 1,
              (array_view){VALUE_UINT32, 4 * cells, mesh->elements, nullptr});
    put_array(&file, "offsets", 1, (array_view){VALUE_UINT32, cells, nullptr, fill_offsets});
    put_array(&file, "types", 1, (array_view){VALUE_UINT8, cells, nullptr, fill_types});
    fputs("</Cells>\n<PointData>\n", stream);
    if (mesh->basis == LF_BASIS_NODES) put_gates(&file);
    fputs("</PointData>\n<CellData>\n", stream);
    if (mesh->basis == LF_BASIS_ELEMENTS) put_gates(&file);
    put_array(&file, "label", 1, (array_view){VALUE_UINT32, cells, mesh->labels, nullptr});
    fputs("</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n", stream);
    return file.status;
}
