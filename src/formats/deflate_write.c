/* Blocks that end in a full flush refer to nothing before them and end on a byte, so they can be
 * compressed apart and laid end to end. Only the checksums need combining. */
#include "formats/deflate_write.h"

#include "base/error.h"
#include "base/parallel.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    BATCH_BLOCKS = 256,
    LEAD_BYTES = 16,
    PACKED_BYTES = ARRAY_BLOCK_BYTES + 1024, /* A block that does not shrink is stored. */
};

typedef struct packed_block {
    size_t size, packed_size; /* The second is 0 after a failure. */
    uint32_t checksum;
    bool zero; /* Nothing else is set: the batch's `zeros` stands for it. */
} packed_block;

typedef struct batch {
    const array_view *array;
    bool gzip;
    size_t first;
    packed_block blocks[BATCH_BLOCKS], zeros;
    uint8_t packed[BATCH_BLOCKS][PACKED_BYTES], packed_zeros[PACKED_BYTES];
} batch;

typedef struct workspace {
    struct isal_zstream stream;
    alignas(16) uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
    alignas(16) uint8_t scratch[ARRAY_BLOCK_BYTES];
} workspace;

static bool feed(struct isal_zstream *stream, size_t size, uint16_t flush)
{
    stream->avail_in = (uint32_t)size;
    stream->flush = flush;
    return isal_deflate(stream) == COMP_OK && !stream->avail_in && stream->avail_out;
}

static packed_block pack(workspace *work, const void *bytes, size_t size, bool gzip,
                         uint8_t *packed)
{
    struct isal_zstream *stream = &work->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = work->level_buffer;
    stream->level_buf_size = sizeof work->level_buffer;
    stream->next_in = (uint8_t *)bytes;
    stream->next_out = packed;
    stream->avail_out = PACKED_BYTES;
    /* If ISA-L 2.30 starts a stream with a long input, about one block in a thousand comes out
     * differently, though valid, as the address of `stream` changes. A short lead avoids that. */
    size_t lead = size > LEAD_BYTES ? LEAD_BYTES : 0;
    if ((lead && !feed(stream, lead, SYNC_FLUSH)) || !feed(stream, size - lead, FULL_FLUSH))
        return (packed_block){};
    uint32_t checksum = gzip ? crc32_gzip_refl(0, bytes, size) : isal_adler32(1, bytes, size);
    return (packed_block){size, stream->total_out, checksum, false};
}

static void pack_block(void *shared, size_t index)
{
    batch *b = shared;
    b->blocks[index] = (packed_block){};
    workspace *work = malloc(sizeof *work);
    if (!work) return;
    size_t size;
    const void *bytes = array_block(b->array, b->first + index, work->scratch, &size);
    if (size == ARRAY_BLOCK_BYTES && bytes_are_zero(bytes, size))
        b->blocks[index].zero = true;
    else
        b->blocks[index] = pack(work, bytes, size, b->gzip, b->packed[index]);
    free(work);
}

static const packed_block *packed_zeros(batch *b)
{
    workspace *work = b->zeros.packed_size ? nullptr : calloc(1, sizeof *work);
    if (work) b->zeros = pack(work, work->scratch, ARRAY_BLOCK_BYTES, b->gzip, b->packed_zeros);
    free(work);
    return &b->zeros;
}

static bool put_batch(const byte_sink *sink, batch *b, size_t count, uint32_t *checksum)
{
    for (size_t i = 0; i < count; i++) {
        bool zero = b->blocks[i].zero;
        const packed_block *block = zero ? packed_zeros(b) : &b->blocks[i];
        if (!block->packed_size) return false;
        sink->put(sink->user, zero ? b->packed_zeros : b->packed[i], block->packed_size);
        *checksum = (uint32_t)(b->gzip ? crc32_combine : adler32_combine)(
            *checksum, block->checksum, (z_off_t)block->size);
    }
    return true;
}

static bool put_blocks(const byte_sink *sink, const array_view *array, bool gzip, unsigned threads,
                       uint32_t *checksum)
{
    batch *b = malloc(sizeof *b); /* Only the pages that are written cost anything. */
    if (!b) return false;
    b->array = array;
    b->gzip = gzip;
    b->zeros = (packed_block){};
    bool ok = true;
    size_t blocks = array_block_count(array);
    for (b->first = 0; ok && b->first < blocks; b->first += BATCH_BLOCKS) {
        size_t count = blocks - b->first < BATCH_BLOCKS ? blocks - b->first : BATCH_BLOCKS;
        parallel_for(count, threads, pack_block, b);
        ok = put_batch(sink, b, count, checksum);
    }
    free(b);
    return ok;
}

lf_status deflate_write(const byte_sink *sink, const array_view *array, bool gzip, unsigned threads,
                        lf_error *err)
{
    /* RFC 1950 and RFC 1952, with no name or date; then RFC 1951's empty final block. */
    static const uint8_t zlib_header[] = {0x78, 0x01};
    static const uint8_t gzip_header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};
    static const uint8_t final_block[] = {0x03, 0x00};

    sink->put(sink->user, gzip ? gzip_header : zlib_header,
              gzip ? sizeof gzip_header : sizeof zlib_header);
    uint32_t checksum = gzip ? 0 : 1;
    if (!put_blocks(sink, array, gzip, threads, &checksum))
        return FAIL(err, LF_ERR_MEMORY, "no memory to compress the output");
    sink->put(sink->user, final_block, sizeof final_block);
    uint32_t trailer[] = {gzip ? checksum : htobe32(checksum), (uint32_t)array_bytes(array)};
    sink->put(sink->user, trailer, gzip ? sizeof trailer : sizeof trailer[0]);
    return LF_OK;
}
