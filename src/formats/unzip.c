#include "formats/unzip.h"

#include "base/error.h"

#include <isa-l/igzip_lib.h>
#include <limits.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns the bytes that it wrote, or one of these. */
typedef size_t decoder(const uint8_t *in, size_t in_size, uint8_t *out, size_t room);
#define DAMAGED SIZE_MAX
#define TOO_LONG (SIZE_MAX - 1)
#define NO_MEMORY (SIZE_MAX - 2)

static size_t copy_plain(const uint8_t *in, size_t in_size, uint8_t *out, size_t room)
{
    if (in_size > room) return TOO_LONG;
    memcpy(out, in, in_size);
    return in_size;
}

/* Writers mix up the names zlib and gzip, so the stream's own header decides. */
static size_t inflate_either(const uint8_t *in, size_t in_size, uint8_t *out, size_t room)
{
    if (in_size < 2 || in_size > UINT32_MAX) return DAMAGED;
    struct inflate_state state;
    isal_inflate_init(&state);
    state.crc_flag = in[0] == 0x1F && in[1] == 0x8B ? ISAL_GZIP : ISAL_ZLIB;
    state.next_in = (uint8_t *)in; /* Only read. */
    state.avail_in = (uint32_t)in_size;
    size_t done = 0;
    while (state.block_state != ISAL_BLOCK_FINISH) {
        /* With the room used up, a spare byte shows whether the stream has more. */
        uint8_t spare;
        size_t left = room - done;
        uint32_t offered = left == 0 ? 1 : (uint32_t)(left < INT_MAX ? left : INT_MAX);
        state.next_out = left == 0 ? &spare : out + done;
        state.avail_out = offered;
        if (isal_inflate(&state) != ISAL_DECOMP_OK) return DAMAGED;
        done += offered - state.avail_out;
        if (done > room) return TOO_LONG;
        if (state.avail_out && state.block_state != ISAL_BLOCK_FINISH) return DAMAGED;
    }
    return done;
}

/* Takes the lzma, xz and (from liblzma 5.4) lzip containers. */
static size_t expand_lzma(const uint8_t *in, size_t in_size, uint8_t *out, size_t room)
{
    /* The header's dictionary is reserved whole, but no more of it is touched than `room`. */
    const uint64_t dictionary_limit = UINT64_C(1) << 30;
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_auto_decoder(&stream, dictionary_limit, 0);
    stream.next_in = in;
    stream.avail_in = in_size;
    stream.next_out = out;
    stream.avail_out = room;
    while (status == LZMA_OK)
        status = lzma_code(&stream, LZMA_FINISH);
    size_t done = room - stream.avail_out;
    lzma_end(&stream);
    if (status == LZMA_STREAM_END) return done;
    if (status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR) return NO_MEMORY;
    return status == LZMA_BUF_ERROR && done == room ? TOO_LONG : DAMAGED;
}

static size_t expand_lz4_frame(const uint8_t *in, size_t in_size, uint8_t *out, size_t room)
{
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) return DAMAGED;
    size_t done = room, wanted = LZ4F_decompress(context, out, &done, in, &in_size, nullptr);
    LZ4F_freeDecompressionContext(context);
    if (wanted == 0) return done;
    return !LZ4F_isError(wanted) && done == room ? TOO_LONG : DAMAGED;
}

/* MCX and MATLAB write a bare block; Python's jdata writes a frame. */
static size_t expand_lz4(const uint8_t *in, size_t in_size, uint8_t *out, size_t room)
{
    if (in_size >= 4 && memcmp(in, "\x04\x22\x4D\x18", 4) == 0)
        return expand_lz4_frame(in, in_size, out, room);
    if (in_size > INT_MAX || room > INT_MAX) return DAMAGED;
    int done = LZ4_decompress_safe((const char *)in, (char *)out, (int)in_size, (int)room);
    return done < 0 ? DAMAGED : (size_t)done;
}

static decoder *find_decoder(const char *codec)
{
    static const struct {
        const char *name;
        decoder *decode;
    } decoders[] = {{"zlib", inflate_either}, {"gzip", inflate_either}, {"base64", copy_plain},
                    {"lzma", expand_lzma},    {"lzip", expand_lzma},    {"lz4", expand_lz4},
                    {"lz4hc", expand_lz4},    {"identity", copy_plain}};
    for (size_t i = 0; i < COUNT(decoders); i++)
        if (strcasecmp(codec, decoders[i].name) == 0) return decoders[i].decode;
    return nullptr;
}

lf_status unzip_base64(const char *codec, const char *text, void *out, size_t size, lf_error *err)
{
    decoder *decode = find_decoder(codec);
    if (!decode)
        return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: _ArrayZipType_ \"%.40s\"", codec);
    size_t length = strlen(text), packed_size;
    /* Writers disagree about padding, and it carries nothing. */
    while (length && strchr("= \t\r\n", text[length - 1]))
        length--;
    uint8_t *packed = malloc(BASE64_DECODE_LENGTH(length) + 1);
    if (!packed) return FAIL(err, LF_ERR_MEMORY, "no memory for %zu bytes of base64", length);
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    bool valid = base64_decode_update(&context, &packed_size, packed, length, text);
    size_t done = valid ? decode(packed, packed_size, out, size) : 0;
    free(packed);

    if (!valid) return FAIL(err, LF_ERR_INPUT, "is not base64");
    if (done == DAMAGED)
        return FAIL(err, LF_ERR_INPUT, "is damaged, cut short or not %s data", codec);
    if (done == NO_MEMORY)
        return FAIL(err, LF_ERR_MEMORY, "its dictionary is over 1 GB, or does not fit in memory");
    if (done == TOO_LONG)
        return FAIL(err, LF_ERR_INPUT, "holds more than the %zu bytes that _ArraySize_ calls for",
                    size);
    if (done != size)
        return FAIL(err, LF_ERR_INPUT, "holds %zu bytes, but _ArraySize_ calls for %zu", done,
                    size);
    return LF_OK;
}
