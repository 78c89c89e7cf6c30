/* JSON documents that hold large arrays. cJSON lays out the tree, and the arrays are streamed
 * into the places left for them. */
#ifndef FORMATS_JDATA_WRITE_H
#define FORMATS_JDATA_WRITE_H

#include "formats/deflate_write.h"
#include "formats/json_write.h"
#include "formats/output.h"

const char *jdata_type_name(value_type type);

/* The annotation of `array`, whose shape is `size`, with a place for its data. */
cJSON *jdata_new_array(const array_view *array, const size_t *size, size_t rank,
                       bool first_is_fastest, job_zip zip);

bool jdata_is_place(const cJSON *node);

/* Compresses an array as the job asks, and notes the ratio. */
lf_status jdata_pack(const byte_sink *sink, const array_view *array, photon_output *output,
                     lf_error *err);

/* Writes and frees `root`. `arrays` are in the order in which the document has their places. */
typedef lf_status jdata_writer(FILE *stream, cJSON *root, const array_view *arrays,
                               photon_output *output, lf_error *err);

/* As text, and as binary JData. */
jdata_writer jdata_write, bjdata_write;

static inline jdata_writer *jdata_writer_for(job_format format)
{
    return format == FORMAT_BNII ? bjdata_write : jdata_write;
}

#endif
