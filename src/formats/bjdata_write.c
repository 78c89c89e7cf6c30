/* Binary JData, draft 2: the tree of a JSON document, little-endian, with arrays as bytes. */
#include "formats/jdata_write.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct tree_writer {
    FILE *stream;
    const array_view *next_array;
    photon_output *output;
} tree_writer;

static void put_count(FILE *stream, uint64_t count)
{
    int marker = count <= UINT8_MAX ? 'U' : count <= INT32_MAX ? 'l' : 'L';
    fputc(marker, stream);
    fwrite(&count, marker == 'U' ? 1 : marker == 'l' ? 4 : 8, 1, stream);
}

static void put_text(FILE *stream, const char *text)
{
    put_count(stream, strlen(text));
    fputs(text, stream);
}

static void put_real(FILE *stream, double number)
{
    fputc('D', stream);
    fwrite(&number, sizeof number, 1, stream);
}

static void put_bytes(void *stream, const void *bytes, size_t size)
{
    fwrite(bytes, 1, size, stream);
}

/* The length goes first, and a pipe cannot be rewound, so the packed bytes wait in memory. */
static lf_status put_array(tree_writer *w, lf_error *err)
{
    char *packed = nullptr;
    size_t size = 0;
    FILE *memory = open_memstream(&packed, &size);
    if (!memory) return FAIL(err, LF_ERR_MEMORY, "no memory to compress the output");
    lf_status status = jdata_pack(&(byte_sink){put_bytes, memory}, w->next_array++, w->output, err);
    bool lost = ferror(memory);
    if ((fclose(memory) || lost) && !status)
        status = FAIL(err, LF_ERR_MEMORY, "no memory to compress the output");
    if (!status) {
        fputs("[$U#", w->stream);
        put_count(w->stream, size);
        fwrite(packed, 1, size, w->stream);
    }
    free(packed);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than our own headers. */
static lf_status put_node(tree_writer *w, const cJSON *node, lf_error *err)
{
    lf_status status = LF_OK;
    if (jdata_is_place(node)) {
        status = put_array(w, err);
    } else if (cJSON_IsRaw(node)) { /* From json_put_count. */
        put_count(w->stream, strtoull(node->valuestring, nullptr, 10));
    } else if (cJSON_IsNumber(node)) {
        if (node->valueint >= 0 && node->valueint == node->valuedouble)
            put_count(w->stream, (uint64_t)node->valueint);
        else
            put_real(w->stream, node->valuedouble);
    } else if (cJSON_IsString(node)) {
        fputc('S', w->stream);
        put_text(w->stream, node->valuestring);
    } else {
        bool object = cJSON_IsObject(node);
        fputc(object ? '{' : '[', w->stream);
        for (const cJSON *child = node->child; child && !status; child = child->next) {
            if (object) put_text(w->stream, child->string);
            status = put_node(w, child, err);
        }
        fputc(object ? '}' : ']', w->stream);
    }
    return status;
}

lf_status bjdata_write(FILE *stream, cJSON *root, const array_view *arrays, photon_output *output,
                       lf_error *err)
{
    if (!root) return FAIL(err, LF_ERR_MEMORY, "no memory for the output's header");
    lf_status status = put_node(&(tree_writer){stream, arrays, output}, root, err);
    cJSON_Delete(root);
    return status;
}
