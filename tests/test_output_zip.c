/* Compressed arrays are checked by other decoders than the ones that wrote them. */
#include "support/unit.h"

#include "formats/base64_write.h"
#include "formats/zip_write.h"

#include <nettle/base64.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK_VALUES = ARRAY_BLOCK_BYTES / sizeof(uint32_t) };

/* Runs of three blocks: zeros, noise that cannot shrink, and a pattern that can. */
static void fill_mixture(const array_view *, size_t first, size_t count, void *values)
{
    for (size_t i = first; i < first + count; i++) {
        uint64_t noise = (i + 1) * 0x9e3779b97f4a7c15U;
        noise = (noise ^ noise >> 29) * 0xbf58476d1ce4e5b9U;
        const uint32_t kinds[] = {0, (uint32_t)(noise >> 32), (uint32_t)(i % 100)};
        ((uint32_t *)values)[i - first] = kinds[i / BLOCK_VALUES % 3];
    }
}

static char *encode(const array_view *array, job_zip zip, unsigned threads)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    base64_writer writer;
    assert_int_equal(base64_begin(&writer, stream, threads, nullptr), LF_OK);
    const byte_sink sink = base64_sink(&writer);
    assert_int_equal(zip_write(&sink, array, zip, threads, nullptr), LF_OK);
    base64_end(&writer);
    fclose(stream);
    return text;
}

/* zlib verifies the checksum, and for gzip the length too. */
static void check_round_trip(size_t count, job_zip zip)
{
    array_view array = {VALUE_UINT32, count, nullptr, fill_mixture};
    char *text = encode(&array, zip, 0);
    size_t size = strlen(text), bytes = array_bytes(&array);
    uint8_t *packed = malloc(size), *plain = malloc(bytes + 1), *expected = malloc(bytes + 1);
    CHECK(packed && plain && expected, "no memory");
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    assert_true(base64_decode_update(&decoder, &size, packed, size, text));
    assert_true(base64_decode_final(&decoder));

    z_stream stream = {
        .next_in = packed, .avail_in = size, .next_out = plain, .avail_out = bytes + 1};
    assert_int_equal(inflateInit2(&stream, MAX_WBITS + (zip == ZIP_GZIP ? 16 : 0)), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(stream.avail_in, 0);
    assert_int_equal(stream.total_out, bytes);
    inflateEnd(&stream);
    fill_mixture(&array, 0, count, expected);
    CHECK(!memcmp(plain, expected, bytes), "%zu values came back changed", count);
    free(text);
    free(packed);
    free(plain);
    free(expected);
}

/* The last count takes two batches of blocks, and several of base64. */
TEST(blocks_join_into_one_stream)
{
    const size_t block = BLOCK_VALUES;
    const size_t counts[] = {0, 1, block - 1, block, block + 1, 3 * block, 300 * block + 7};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        check_round_trip(counts[i], ZIP_ZLIB);
        check_round_trip(counts[i], ZIP_GZIP);
    }
}

TEST(any_thread_count_gives_the_same_bytes)
{
    array_view array = {VALUE_UINT32, 40 * BLOCK_VALUES + 5, nullptr, fill_mixture};
    char *one = encode(&array, ZIP_ZLIB, 1), *seven = encode(&array, ZIP_ZLIB, 7);
    CHECK(!strcmp(one, seven), "the streams differ");
    free(one);
    free(seven);
}

TEST(holes_read_back_as_zeros_even_at_the_end)
{
    array_view array = {VALUE_UINT32, (size_t)4 * BLOCK_VALUES, nullptr, fill_mixture};
    static uint32_t expected[4 * BLOCK_VALUES], found[4 * BLOCK_VALUES + 1];
    fill_mixture(&array, 0, array.count, expected);
    FILE *file = tmpfile();
    CHECK(file, "no temporary file");
    assert_int_equal(array_write(file, &array, nullptr), LF_OK);
    fseek(file, 0, SEEK_SET);
    assert_int_equal(fread(found, sizeof found[0], LENGTH(found), file), array.count);
    assert_memory_equal(found, expected, sizeof expected);
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_join_into_one_stream),
        cmocka_unit_test(any_thread_count_gives_the_same_bytes),
        cmocka_unit_test(holes_read_back_as_zeros_even_at_the_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
