/* libpng compresses on one thread with zlib, which takes longer than tracing the picture. */
#include "formats/png_write.h"

#include "formats/deflate_write.h"

#include <endian.h>
#include <isa-l/crc.h>
#include <string.h>
#include <unistd.h>

enum { FILTER_PAETH = 4, PIECE_PIXELS = 1024, MOST_PIXEL_BYTES = 4 };

static const struct {
    uint8_t file_bytes, memory_bytes, depth, colour_type;
} layouts[] = {[RASTER_RGB] = {3, 3, 8, 2},
               [RASTER_RGBA] = {4, 4, 8, 6},
               [RASTER_RGBX] = {3, 4, 8, 2},
               [RASTER_GREY16] = {2, 2, 16, 0}};

/* In the file, with the filter's number. */
static size_t row_bytes(const raster *image)
{
    return 1 + (size_t)image->width * layouts[image->kind].file_bytes;
}

/* Copies pixels as the file orders their bytes. It may store one byte too many. */
static void copy_pixels(const raster *image, size_t x, size_t y, size_t count, uint8_t *restrict to)
{
    size_t size = layouts[image->kind].memory_bytes;
    const uint8_t *from = (const uint8_t *)image->pixels + (y * image->width + x) * size;
    if (image->kind == RASTER_RGBX)
        for (size_t i = 0; i < count; i++)
            memcpy(to + 3 * i, from + 4 * i, 4);
    else if (image->kind == RASTER_GREY16)
        swab(from, to, (ssize_t)(count * size));
    else
        memcpy(to, from, count * size);
}

/* The same, after the pixel to their left, which is zero at the edge. */
static void copy_with_left(const raster *image, size_t x, size_t y, size_t count, uint8_t *to)
{
    size_t size = layouts[image->kind].file_bytes;
    memset(to, 0, size);
    if (x)
        copy_pixels(image, x - 1, y, count + 1, to);
    else
        copy_pixels(image, 0, y, count, to + size);
}

/* In 16 bits, so that a vector holds twice as many. */
static int16_t magnitude(int16_t value)
{
    int16_t negated = (int16_t)-value;
    return (int16_t)(value > negated ? value : negated);
}

static uint8_t paeth(uint8_t left, uint8_t above, uint8_t corner)
{
    int16_t down = (int16_t)(left - corner), across = (int16_t)(above - corner);
    int16_t to_left = magnitude(across), to_above = magnitude(down);
    int16_t to_corner = magnitude((int16_t)(down + across));
    uint8_t other = to_above <= to_corner ? above : corner;
    return ((to_left <= to_above) & (to_left <= to_corner)) ? left : other;
}

/* Filters up to `wanted` bytes of row `y`, from byte `start` of its pixels, and says how many. */
static size_t filter_piece(const raster *image, size_t start, size_t y, size_t wanted,
                           uint8_t *restrict out)
{
    uint8_t row[(PIECE_PIXELS + 2) * MOST_PIXEL_BYTES], above[sizeof row] = {};
    size_t size = layouts[image->kind].file_bytes, x = start / size, skip = start % size;
    size_t pixels = image->width - x < PIECE_PIXELS ? image->width - x : PIECE_PIXELS;
    copy_with_left(image, x, y, pixels, row);
    if (y) copy_with_left(image, x, y - 1, pixels, above);
    size_t count = pixels * size - skip < wanted ? pixels * size - skip : wanted;
    for (size_t i = skip; i < skip + count; i++)
        out[i - skip] = (uint8_t)(row[i + size] - paeth(row[i], above[i + size], above[i]));
    return count;
}

static void fill_filtered(const array_view *array, size_t first, size_t count, void *values)
{
    const raster *image = array->source;
    uint8_t *out = values;
    for (size_t done = 0; done < count;) {
        size_t y = (first + done) / row_bytes(image), byte = (first + done) % row_bytes(image);
        if (byte)
            done += filter_piece(image, byte - 1, y, count - done, out + done);
        else
            out[done++] = FILTER_PAETH;
    }
}

static void put_chunk(FILE *stream, const char *type, const void *data, size_t size)
{
    uint32_t length = htobe32((uint32_t)size);
    uint32_t checksum =
        htobe32(crc32_gzip_refl(crc32_gzip_refl(0, (const uint8_t *)type, 4), data, size));
    fwrite(&length, sizeof length, 1, stream);
    fwrite(type, 4, 1, stream);
    fwrite(data, 1, size, stream);
    fwrite(&checksum, sizeof checksum, 1, stream);
}

static void put_data(void *stream, const void *bytes, size_t size)
{
    put_chunk(stream, "IDAT", bytes, size);
}

lf_status png_write(FILE *stream, const raster *image, unsigned threads, lf_error *err)
{
    uint8_t header[13] = {[8] = layouts[image->kind].depth, layouts[image->kind].colour_type};
    memcpy(header, (uint32_t[]){htobe32(image->width), htobe32(image->height)}, 8);
    fputs("\x89PNG\r\n\x1a\n", stream);
    put_chunk(stream, "IHDR", header, sizeof header);
    array_view filtered = {VALUE_UINT8, row_bytes(image) * image->height, image, fill_filtered};
    lf_status status =
        deflate_write(&(byte_sink){put_data, stream}, &filtered, false, threads, err);
    if (!status) put_chunk(stream, "IEND", "", 0);
    return status;
}
