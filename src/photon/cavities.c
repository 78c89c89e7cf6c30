/* Finds the outside voxels that tissue encloses. It joins runs of them along the array's rows, not
 * single voxels, so a head takes about as long as one pass over its bytes. */
#include "base/error.h"
#include "photon/voxel_values.h"

#include <stdlib.h>
#include <string.h>

enum { OPEN_AIR }; /* The run that stands for all beyond the volume's faces. */

typedef struct run {
    uint32_t begin, end;
    uint32_t parent; /* An earlier run of the same body, or itself if it is the first. */
    uint32_t voxels; /* Of the body, in its first run. */
} run;

typedef struct survey {
    const lf_volume *volume;
    uint32_t size[3]; /* From the array's fastest axis to its slowest. */
    bool flat;
    run *runs;
    size_t count, room;
    uint32_t *row_starts; /* The first run of each row, and one past the last. */
} survey;

/* Passes tissue, or else the outside, many labels at a time. It may stop short. */
static size_t skip_bytes(const uint8_t *labels, size_t at, size_t end, bool outside)
{
    if (!outside) {
        const uint8_t *zero = memchr(labels + at, 0, end - at);
        return zero ? (size_t)(zero - labels) : end;
    }
    for (uint64_t word; at + sizeof word <= end; at += sizeof word) {
        memcpy(&word, labels + at, sizeof word);
        if (word) return at + (size_t)__builtin_ctzll(word) / 8;
    }
    return at;
}

static size_t skip(lf_volume volume, size_t at, size_t end, bool outside)
{
    if (volume.type == LF_VOXEL_LABEL8) at = skip_bytes(volume.voxels, at, end, outside);
    while (at < end && user_is_outside(&volume, at) == outside)
        at++;
    return at;
}

static uint32_t first_of_body(run *runs, uint32_t index)
{
    while (runs[index].parent != index)
        index = runs[index].parent = runs[runs[index].parent].parent;
    return index;
}

static void join(run *runs, uint32_t a, uint32_t b)
{
    a = first_of_body(runs, a);
    b = first_of_body(runs, b);
    if (a == b) return;
    uint32_t first = a < b ? a : b, second = a < b ? b : a;
    runs[second].parent = first;
    runs[first].voxels += runs[second].voxels;
}

static void join_rows(const survey *s, size_t row, size_t other)
{
    uint32_t a = s->row_starts[row], b = s->row_starts[other];
    while (a < s->row_starts[row + 1] && b < s->row_starts[other + 1]) {
        const run *runs = s->runs;
        if (runs[a].begin < runs[b].end && runs[b].begin < runs[a].end) join(s->runs, a, b);
        if (runs[a].end < runs[b].end)
            a++;
        else
            b++;
    }
}

/* Light in a 2-D volume never meets the two large faces. */
static bool is_on_face(const survey *s, int axis, size_t at)
{
    return (at == 0 || at == s->size[axis] - 1) && !(s->flat && s->size[axis] == 1);
}

static bool add_run(survey *s, size_t begin, size_t end, bool open)
{
    if (s->count == s->room) {
        s->room = 2 * s->room + 1024;
        run *runs = realloc(s->runs, s->room * sizeof *runs);
        if (!runs) return false;
        s->runs = runs;
    }
    s->runs[s->count] = (run){(uint32_t)begin, (uint32_t)end, open ? OPEN_AIR : (uint32_t)s->count,
                              (uint32_t)(end - begin)};
    s->count++;
    return true;
}

static bool add_row(survey *s, size_t row)
{
    const size_t first = row * s->size[0], last = first + s->size[0];
    const size_t y = row % s->size[1], layer = row / s->size[1];
    const bool on_face = is_on_face(s, 1, y) || is_on_face(s, 2, layer);
    for (size_t at = first; (at = skip(*s->volume, at, last, false)) < last;) {
        size_t begin = at - first;
        at = skip(*s->volume, at, last, true);
        bool open = on_face || is_on_face(s, 0, begin) || is_on_face(s, 0, at - first - 1);
        if (!add_run(s, begin, at - first, open)) return false;
    }
    s->row_starts[row + 1] = (uint32_t)s->count;
    if (y) join_rows(s, row, row - 1);
    if (layer) join_rows(s, row, row - s->size[1]);
    return true;
}

static void count_cavities(const survey *s, size_t rows, lf_cavities *out)
{
    const int fast = s->volume->z_fastest ? 2 : 0;
    for (size_t row = 0; row < rows; row++) {
        for (uint32_t i = s->row_starts[row]; i < s->row_starts[row + 1]; i++) {
            const run *r = &s->runs[i];
            if (r->parent != i) continue;
            out->count++;
            out->voxels += r->voxels;
            if (r->voxels <= out->largest_voxels) continue;
            out->largest_voxels = r->voxels;
            out->largest_at[fast] = r->begin;
            out->largest_at[1] = (uint32_t)(row % s->size[1]);
            out->largest_at[2 - fast] = (uint32_t)(row / s->size[1]);
        }
    }
}

lf_status lf_volume_find_cavities(const lf_volume *volume, lf_cavities *out, lf_error *err)
{
    *out = (lf_cavities){};
    const uint32_t *size = volume->size;
    const int fast = volume->z_fastest ? 2 : 0;
    double voxels = (double)size[0] * size[1] * size[2];
    if (!volume->voxels || (unsigned)volume->type > LF_VOXEL_MEDIUM ||
        !(voxels >= 1 && voxels <= LF_MAX_VOXELS))
        return FAIL(err, LF_ERR_INPUT, "volume: needs 1 to %g voxels of a known type",
                    (double)LF_MAX_VOXELS);
    size_t rows = (size_t)size[1] * size[2 - fast];
    survey s = {volume,
                {size[fast], size[1], size[2 - fast]},
                .flat = (size[0] == 1) + (size[1] == 1) + (size[2] == 1) == 1,
                .row_starts = malloc((rows + 1) * sizeof(uint32_t))};
    bool fits = s.row_starts && add_run(&s, 0, 0, true);
    if (fits) s.row_starts[0] = OPEN_AIR + 1;
    for (size_t row = 0; fits && row < rows; row++)
        fits = add_row(&s, row);
    if (fits) count_cavities(&s, rows, out);
    free(s.runs);
    free(s.row_starts);
    return fits ? LF_OK : FAIL(err, LF_ERR_MEMORY, "volume: no memory to look for cavities");
}
