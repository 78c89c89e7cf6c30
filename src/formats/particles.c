/* Opening a particle file, telling its format, and moving among its frames. */
#include "formats/particles_reader.h"

#include "base/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { TELLING_BYTES = 1 << 16, MOST_UNPACKED_GB = 4, UNPACK_STEP = 1 << 30 };
/* Particles pack about fourfold. A file that swells far more is not worth the wait. */
enum { ALWAYS_UNPACKED_BYTES = 100000000, MOST_SWELLING = 100 };

static void unpack(particle_file *file)
{
    z_stream stream = {.next_in = (Bytef *)file->text.at};
    char *data = nullptr;
    size_t size = 0, capacity = 0;
    double swollen = MOST_SWELLING * (double)span_length(file->text);
    size_t limit = (size_t)fmin(MOST_UNPACKED_GB * 1e9, fmax(ALWAYS_UNPACKED_BYTES, swollen));
    int code = inflateInit2(&stream, MAX_WBITS + 16);
    while (code == Z_OK && size <= limit) {
        if (size == capacity) capacity += size < UNPACK_STEP ? size + TELLING_BYTES : UNPACK_STEP;
        if (capacity > limit) capacity = limit + 1;
        char *grown = realloc(data, capacity);
        if (!grown) break;
        data = grown;
        size_t left = (size_t)(file->text.end - (const char *)stream.next_in);
        stream.avail_in = left < UNPACK_STEP ? (uInt)left : UNPACK_STEP;
        stream.next_out = (Bytef *)data + size;
        stream.avail_out = (uInt)(capacity - size);
        code = inflate(&stream, Z_NO_FLUSH);
        size = capacity - stream.avail_out;
        /* A run that is continued appends another member. */
        if (code == Z_STREAM_END && stream.avail_in) code = inflateReset(&stream);
    }
    inflateEnd(&stream);
    if (code == Z_OK || code == Z_MEM_ERROR)
        reader_fail(file, nullptr,
                    "it unpacks to more than %zu MB, or than memory holds; gunzip it",
                    limit / 1000000);
    else if (code != Z_STREAM_END)
        reader_fail(file, nullptr, "the gzip stream is damaged or cut short");
    free(file->copy);
    file->copy = data;
    file->text = data ? (span){data, data + size} : span_of("");
}

static bool starts_with(span text, const char *magic)
{
    return span_length(text) >= strlen(magic) && !memcmp(text.at, magic, strlen(magic));
}

/* A pipe cannot be mapped. */
static void load(particle_file *file)
{
    size_t size = 0;
    if (mapping_open(file->path, &file->map, nullptr) || !file->map.size)
        file->status = file_read(file->path, &file->copy, &size, &file->err);
    if (file->status) return;
    const char *data = file->copy ? file->copy : file->map.data;
    file->text = (span){data, data + (file->copy ? size : file->map.size)};
    if (starts_with(file->text, "\x1f\x8b")) unpack(file);
}

static bool has_ending(const particle_file *file, const char *endings)
{
    span name = span_of(file->path);
    const char *dot = memrchr(name.at, '.', span_length(name));
    if (dot && span_among((span){dot, name.end}, ".gz")) {
        name.end = dot;
        dot = memrchr(name.at, '.', span_length(name));
    }
    return dot && span_among((span){dot + 1, name.end}, endings);
}

/* The format that a line near the top gives away, or nullptr. */
static const particle_format *format_of_line(particle_file *file, span line, bool first)
{
    span fields[3];
    size_t count;
    double number;
    if (span_starts(line, "ITEM:")) return &dump_format;
    if (span_starts(line, "ATOM  ") || span_starts(line, "HETATM") || span_starts(line, "CRYST1") ||
        span_starts(line, "HEADER    ") || span_starts(line, "REMARK  "))
        return &pdb_format;
    if (span_among(line, "loop_")) return &mmcif_format;
    if (memmem(line.at, span_length(line), "xlo xhi", strlen("xlo xhi")))
        reader_fail(file, nullptr,
                    "this is a LAMMPS data file; write a dump of it with write_dump");
    if (!first) return nullptr;
    if (span_count(line, &count)) return &xyz_format;
    /* Point clouds are called .xyz too. */
    bool table = span_split(line, ' ', fields, 3) == 3 && span_number(fields[0], &number);
    return table ? &csv_format : nullptr;
}

static const particle_format *tell_text_format(particle_file *file)
{
    span top = file->text;
    if (span_length(top) > TELLING_BYTES) top.end = top.at + TELLING_BYTES;
    if (starts_with(top, "\xff\xfe") || starts_with(top, "\xfe\xff"))
        reader_fail(file, nullptr, "the file is in UTF-16; save it as UTF-8 or ASCII");
    if (memchr(top.at, '\0', span_length(top)))
        reader_fail(
            file, nullptr,
            "it has NUL bytes, so it is not text; of binary files only NPY and gzip are read");
    /* Some of these could pass for PDB or for a table, and be misread. */
    if (has_ending(file, "gro g96 pqr mol mol2 sdf crd psf txyz arc cube vasp vtk ply obj"))
        reader_unknown_format(file);
    if (!span_length(span_trim(top))) reader_fail(file, nullptr, "the file is empty");
    file->newline = memchr(top.at, '\n', span_length(top)) ? '\n' : '\r';
    for (bool first = true; top.at < top.end;) {
        span line = span_trim(span_cut(&top, file->newline));
        const particle_format *format = format_of_line(file, line, first);
        if (format) return format;
        first &= !span_length(line);
    }
    if (has_ending(file, "xyz extxyz") && !file->options.columns) return &xyz_format;
    return has_ending(file, "pdb ent") ? &pdb_format : &csv_format;
}

static lf_status outcome(const particle_file *file, lf_error *err)
{
    if (file->status && err) *err = file->err;
    return file->status;
}

static void begin(particle_file *file)
{
    if (starts_with(file->text, "\xef\xbb\xbf")) file->text.at += 3;
    file->format = starts_with(file->text, "\x93NUMPY") ? &npy_format : tell_text_format(file);
    if (file->options.columns && (file->format == &pdb_format || file->format == &mmcif_format ||
                                  file->format == &dump_format))
        reader_fail(file, nullptr, "--columns does not apply: %s names its own",
                    file->format->name);
    reader_add(file, &file->frames, file->text.at);
}

lf_status particles_open(const char *path, const particle_options *options, particle_file **out,
                         lf_error *err)
{
    *out = nullptr;
    particle_file *file = malloc(sizeof *file);
    if (!file) return FAIL(err, LF_ERR_MEMORY, "no memory to read \"%s\"", path);
    *file = (particle_file){.path = path, .options = *options};
    load(file);
    if (!file->status) begin(file);
    lf_status status = outcome(file, err);
    if (status)
        particles_close(file);
    else
        *out = file;
    return status;
}

void particles_close(particle_file *file)
{
    if (!file) return;
    npy_close(&file->array);
    mapping_close(&file->map);
    free(file->copy);
    free(file->frames.places);
    free(file->rows.places);
    free(file);
}

const char *particles_format(const particle_file *file)
{
    return file->format->name;
}

static void locate(particle_file *file, size_t index)
{
    file->located = index;
    file->rest = (span){file->frames.places[index], file->text.end};
    file->rows.count = 0;
    file->format->locate(file);
}

lf_status particles_count(particle_file *file, size_t enough, size_t *count, lf_error *err)
{
    for (*count = file->frames.count - 1; !file->status && *count < enough; ++*count) {
        if (file->frames.places[*count] == file->text.end) break;
        locate(file, *count);
        bool more = span_length(span_trim(file->rest));
        reader_add(file, &file->frames, more ? file->rest.at : file->text.end);
    }
    return outcome(file, err);
}

lf_status particles_read(particle_file *file, size_t index, particle_frame *frame, lf_error *err)
{
    particles_free(frame);
    if (index != file->located) locate(file, index);
    if (!file->status) file->format->read(file, frame);
    return outcome(file, err);
}
