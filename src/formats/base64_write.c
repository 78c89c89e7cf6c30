#include "formats/base64_write.h"

#include "base/error.h"
#include "base/parallel.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

/* Whole groups of three bytes encode independently, so threads can take a piece each. */
enum { PIECE_BYTES = 3 * 128 * 1024, CAPACITY = 16 * PIECE_BYTES };

lf_status base64_begin(base64_writer *writer, FILE *stream, unsigned threads, lf_error *err)
{
    char *memory = malloc(CAPACITY + BASE64_ENCODE_RAW_LENGTH(CAPACITY));
    if (!memory) return FAIL(err, LF_ERR_MEMORY, "no memory to encode the output");
    *writer = (base64_writer){stream, threads, .bytes = memory, .text = memory + CAPACITY};
    return LF_OK;
}

static void encode_piece(void *shared, size_t piece)
{
    const base64_writer *writer = shared;
    size_t start = piece * PIECE_BYTES, left = writer->held - start;
    base64_encode_raw(writer->text + BASE64_ENCODE_RAW_LENGTH(start),
                      left < PIECE_BYTES ? left : PIECE_BYTES,
                      (const uint8_t *)writer->bytes + start);
}

static void flush(base64_writer *writer)
{
    parallel_for((writer->held + PIECE_BYTES - 1) / PIECE_BYTES, writer->threads, encode_piece,
                 writer);
    fwrite(writer->text, 1, BASE64_ENCODE_RAW_LENGTH(writer->held), writer->stream);
    writer->held = 0;
}

static void put(void *user, const void *bytes, size_t size)
{
    base64_writer *writer = user;
    writer->total += size;
    for (size_t done = 0, taken; done < size; done += taken) {
        size_t room = CAPACITY - writer->held;
        taken = size - done < room ? size - done : room;
        memcpy(writer->bytes + writer->held, (const char *)bytes + done, taken);
        writer->held += taken;
        if (writer->held == CAPACITY) flush(writer);
    }
}

byte_sink base64_sink(base64_writer *writer)
{
    return (byte_sink){put, writer};
}

void base64_end(base64_writer *writer)
{
    flush(writer);
    free(writer->bytes);
}
