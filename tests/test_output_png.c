/* Our PNG files, as libpng reads them. */
#include "formats/png_write.h"
#include "support/scratch.h"
#include "support/unit.h"

#include <png.h>
#include <string.h>

static void check_round_trip(raster_kind kind, png_uint_32 format, uint32_t width, uint32_t height)
{
    size_t pixels = (size_t)width * height, kept = PNG_IMAGE_PIXEL_SIZE(format);
    size_t held = kind == RASTER_RGBX ? 4 : kept, size;
    uint8_t *given = scratch(pixels, held), *read = scratch(pixels, kept);
    uint32_t random = 1;
    for (size_t i = 0; i < pixels * held; i++) {
        random = random * 1664525 + 1013904223;
        given[i] = (uint8_t)(i / 5000 % 2 ? random >> 24 : i / 97 + (random >> 30));
    }
    char *file;
    FILE *stream = open_memstream(&file, &size);
    assert_int_equal(png_write(stream, &(raster){given, width, height, kind}, 2, nullptr), LF_OK);
    fclose(stream);
    scratch_adopt(file, free);

    png_image image = {.version = PNG_IMAGE_VERSION};
    CHECK(png_image_begin_read_from_memory(&image, file, size), "%s", image.message);
    CHECK(image.width == width && image.height == height && image.format == format, "header");
    CHECK(png_image_finish_read(&image, nullptr, read, 0, nullptr), "%s", image.message);
    for (size_t i = 0; i < pixels; i++)
        CHECK(!memcmp(given + i * held, read + i * kept, kept), "kind %d, pixel %zu", kind, i);
}

/* The last size has rows of several pieces, and blocks that end inside a pixel. */
TEST(every_kind_reads_back)
{
    static const uint32_t sizes[][2] = {{1, 1}, {1, 9}, {7, 1}, {2501, 60}};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        check_round_trip(RASTER_RGB, PNG_FORMAT_RGB, sizes[i][0], sizes[i][1]);
        check_round_trip(RASTER_RGBA, PNG_FORMAT_RGBA, sizes[i][0], sizes[i][1]);
        check_round_trip(RASTER_RGBX, PNG_FORMAT_RGB, sizes[i][0], sizes[i][1]);
        check_round_trip(RASTER_GREY16, PNG_FORMAT_LINEAR_Y, sizes[i][0], sizes[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_kind_reads_back, scratch_clear)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
