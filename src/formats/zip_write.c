#include "formats/zip_write.h"

#include "base/error.h"

#include <lz4frame.h>
#include <lz4hc.h>
#include <lzma.h>
#include <stdint.h>
#include <stdlib.h>

#include <lzlib.h> /* It needs <stdint.h> first. */

enum {
    BUFFER_BYTES = 4 * ARRAY_BLOCK_BYTES, /* More than LZ4 can make of one block. */
    DICTIONARY_BYTES = 1 << 20,           /* Fields have no distant repeats to find. */
    MATCH_BYTES = 32,
};

typedef struct encoder {
    const byte_sink *sink;
    uint8_t *buffer;
    void *codec;
} encoder;

const char *zip_type_name(job_zip zip)
{
    static const char *const names[] = {
        [ZIP_ZLIB] = "zlib", [ZIP_GZIP] = "gzip", [ZIP_BASE64] = "base64", [ZIP_LZIP] = "lzip",
        [ZIP_LZMA] = "lzma", [ZIP_LZ4] = "lz4",   [ZIP_LZ4HC] = "lz4"};
    return names[zip];
}

static lf_status codec_failed(const char *name, lf_error *err)
{
    return FAIL(err, LF_ERR_MEMORY, "no memory to compress the output with %s", name);
}

/* Here and below, a nullptr block ends the stream. */
static lf_status lzma_put(void *user, const void *block, size_t size, lf_error *err)
{
    const encoder *e = user;
    lzma_stream *stream = e->codec;
    stream->next_in = block;
    stream->avail_in = size;
    lzma_ret code;
    do {
        stream->next_out = e->buffer;
        stream->avail_out = BUFFER_BYTES;
        code = lzma_code(stream, block ? LZMA_RUN : LZMA_FINISH);
        e->sink->put(e->sink->user, e->buffer, BUFFER_BYTES - stream->avail_out);
    } while (code == LZMA_OK && (stream->avail_in || !block));
    return code == LZMA_OK || code == LZMA_STREAM_END ? LF_OK : codec_failed("lzma", err);
}

static lf_status lzma_write(encoder *e, const array_view *array, lf_error *err)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_options_lzma options;
    if (lzma_lzma_preset(&options, 1) || lzma_alone_encoder(&stream, &options) != LZMA_OK)
        return codec_failed("lzma", err);
    e->codec = &stream;
    lf_status status = array_visit(array, lzma_put, e, err);
    if (!status) status = lzma_put(e, nullptr, 0, err);
    e->codec = nullptr;
    lzma_end(&stream);
    return status;
}

static lf_status lzip_put(void *user, const void *block, size_t size, lf_error *err)
{
    const encoder *e = user;
    if (!block) LZ_compress_finish(e->codec);
    for (size_t done = 0; block ? done < size : !LZ_compress_finished(e->codec);) {
        int taken = 0;
        if (block)
            taken = LZ_compress_write(e->codec, (const uint8_t *)block + done, (int)(size - done));
        int made = LZ_compress_read(e->codec, e->buffer, BUFFER_BYTES);
        if (taken < 0 || made < 0) return codec_failed("lzip", err);
        e->sink->put(e->sink->user, e->buffer, (size_t)made);
        done += (size_t)taken;
    }
    return LF_OK;
}

static lf_status lzip_write(encoder *e, const array_view *array, lf_error *err)
{
    e->codec = LZ_compress_open(DICTIONARY_BYTES, MATCH_BYTES, INT64_MAX);
    bool opened = e->codec && LZ_compress_errno(e->codec) == LZ_ok;
    lf_status status = opened ? array_visit(array, lzip_put, e, err) : codec_failed("lzip", err);
    if (!status) status = lzip_put(e, nullptr, 0, err);
    LZ_compress_close(e->codec);
    return status;
}

/* `made` is what an LZ4F call returned. */
static lf_status lz4_drain(const encoder *e, size_t made, lf_error *err)
{
    if (LZ4F_isError(made)) return codec_failed("lz4", err);
    e->sink->put(e->sink->user, e->buffer, made);
    return LF_OK;
}

static lf_status lz4_put(void *user, const void *block, size_t size, lf_error *err)
{
    const encoder *e = user;
    size_t made = block
                      ? LZ4F_compressUpdate(e->codec, e->buffer, BUFFER_BYTES, block, size, nullptr)
                      : LZ4F_compressEnd(e->codec, e->buffer, BUFFER_BYTES, nullptr);
    return lz4_drain(e, made, err);
}

/* A frame, which Python's jdata reads. MCX writes a bare block, which it cannot. */
static lf_status lz4_write(encoder *e, const array_view *array, int level, lf_error *err)
{
    LZ4F_cctx *context;
    if (LZ4F_isError(LZ4F_createCompressionContext(&context, LZ4F_VERSION)))
        return codec_failed("lz4", err);
    e->codec = context;
    LZ4F_preferences_t settings = {.compressionLevel = level};
    lf_status status =
        lz4_drain(e, LZ4F_compressBegin(context, e->buffer, BUFFER_BYTES, &settings), err);
    if (!status) status = array_visit(array, lz4_put, e, err);
    if (!status) status = lz4_put(e, nullptr, 0, err);
    LZ4F_freeCompressionContext(context);
    return status;
}

static lf_status plain_put(void *user, const void *block, size_t size, lf_error *)
{
    const encoder *e = user;
    e->sink->put(e->sink->user, block, size);
    return LF_OK;
}

lf_status zip_write(const byte_sink *sink, const array_view *array, job_zip zip, unsigned threads,
                    lf_error *err)
{
    encoder e = {sink, malloc(BUFFER_BYTES), nullptr};
    if (!e.buffer) return codec_failed(zip_type_name(zip), err);
    lf_status status = LF_OK;
    switch (zip) {
    case ZIP_ZLIB:
    case ZIP_GZIP: status = deflate_write(sink, array, zip == ZIP_GZIP, threads, err); break;
    case ZIP_BASE64: status = array_visit(array, plain_put, &e, err); break;
    case ZIP_LZIP: status = lzip_write(&e, array, err); break;
    case ZIP_LZMA: status = lzma_write(&e, array, err); break;
    case ZIP_LZ4: status = lz4_write(&e, array, 0, err); break;
    case ZIP_LZ4HC: status = lz4_write(&e, array, LZ4HC_CLEVEL_DEFAULT, err); break;
    }
    free(e.buffer);
    return status;
}
