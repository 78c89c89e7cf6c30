#include "formats/jdata_write.h"

#include "base/error.h"
#include "formats/base64_write.h"
#include "formats/zip_write.h"

#include <string.h>

/* cJSON escapes control characters in strings, so no user's text can pass for this. */
#define PLACE "\x01"

const char *jdata_type_name(value_type type)
{
    static const char *const names[] = {[VALUE_UINT8] = "uint8",
                                        [VALUE_UINT32] = "uint32",
                                        [VALUE_FLOAT] = "single",
                                        [VALUE_DOUBLE] = "double"};
    return names[type];
}

cJSON *jdata_new_array(const array_view *array, const size_t *size, size_t rank,
                       bool first_is_fastest, job_zip zip)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "_ArrayType_", jdata_type_name(array->type));
    json_put_counts(item, "_ArraySize_", size, rank);
    if (first_is_fastest) cJSON_AddStringToObject(item, "_ArrayOrder_", "c"); /* For "column". */
    cJSON_AddStringToObject(item, "_ArrayZipType_", zip_type_name(zip));
    json_put_count(item, "_ArrayZipSize_", array->count);
    cJSON_AddRawToObject(item, "_ArrayZipData_", "\"" PLACE "\"");
    return item;
}

bool jdata_is_place(const cJSON *node)
{
    return cJSON_IsRaw(node) && strstr(node->valuestring, PLACE);
}

typedef struct counting_sink {
    const byte_sink *next;
    size_t total;
} counting_sink;

static void put_counted(void *user, const void *bytes, size_t size)
{
    counting_sink *sink = user;
    sink->total += size;
    sink->next->put(sink->next->user, bytes, size);
}

lf_status jdata_pack(const byte_sink *sink, const array_view *array, photon_output *output,
                     lf_error *err)
{
    counting_sink counter = {sink, 0};
    lf_status status = zip_write(&(byte_sink){put_counted, &counter}, array, output->job->zip,
                                 output->threads, err);
    if (array->count && output->zip_count < COUNT(output->zip_ratios))
        output->zip_ratios[output->zip_count++] =
            (double)counter.total / (double)array_bytes(array);
    return status;
}

static lf_status write_array(FILE *stream, const array_view *array, photon_output *output,
                             lf_error *err)
{
    base64_writer writer;
    lf_status status = base64_begin(&writer, stream, output->threads, err);
    if (status) return status;
    const byte_sink sink = base64_sink(&writer);
    status = jdata_pack(&sink, array, output, err);
    base64_end(&writer);
    return status;
}

lf_status jdata_write(FILE *stream, cJSON *root, const array_view *arrays, photon_output *output,
                      lf_error *err)
{
    char *text = cJSON_Print(root), *rest = text;
    cJSON_Delete(root);
    if (!text) return FAIL(err, LF_ERR_MEMORY, "no memory for the output's header");
    lf_status status = LF_OK;
    while (rest && !status) {
        fputs(strsep(&rest, PLACE), stream);
        if (rest) status = write_array(stream, arrays++, output, err);
    }
    fputc('\n', stream);
    cJSON_free(text);
    return status;
}
