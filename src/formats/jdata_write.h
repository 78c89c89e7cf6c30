/* JSON documents that hold large arrays. cJSON lays out the tree, and the arrays are streamed
 * into the places left for them. */
#ifndef FORMATS_JDATA_WRITE_H
#define FORMATS_JDATA_WRITE_H

#include "formats/json_write.h"
#include "formats/output.h"

const char *jdata_type_name(value_type type);

/* The annotation of `array`, whose shape is `size`, with a place for its data. */
cJSON *jdata_new_array(const array_view *array, const size_t *size, size_t rank,
                       bool first_is_fastest, job_zip zip);

/* Writes and frees `root`. `arrays` are in the order in which the document has their places. */
lf_status jdata_write(FILE *stream, cJSON *root, const array_view *arrays, photon_output *output,
                      lf_error *err);

#endif
