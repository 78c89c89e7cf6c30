/* The bytes are the checksum, then each row that is not empty after its number, then END_OF_ROWS.
 * They pass through a small window, so that a large tally needs no second copy. */
#include "place/tally_packing.h"

#include "place/kernel/digits.h"
#include "place/options.h"

#include <stdlib.h>
#include <string.h>

extern const kernel_source digits_kernel;

enum { WINDOW_CELLS = 1 << 17, WINDOW_ROWS = WINDOW_CELLS / ROW_CELLS * EXACT_PLANES };
#define END_OF_ROWS UINT32_MAX

typedef struct window {
    launch launch;
    int action;
    unsigned first, copies, planes;
    size_t cells;
    device_buffer on_device;
    int (*rows)[ROW_CELLS];
    slice_outcome moved;
} window;

static size_t rows_for(size_t cells)
{
    return (cells + ROW_CELLS - 1) / ROW_CELLS * EXACT_PLANES;
}

static unsigned cells_within(const window *w)
{
    return (unsigned)(w->cells - w->first < WINDOW_CELLS ? w->cells - w->first : WINDOW_CELLS);
}

/* Call window_close even after a failure. */
static lf_status window_open(window *w, const launch *owner, const char *name, int action,
                             bool top_plane, lf_error *err)
{
    const launch_argument *tally = &owner->arguments[launch_index(owner, name)];
    *w = (window){.action = action,
                  .copies = action == DIGITS_ADD ? 1 : tally->copies_used,
                  .planes = EXACT_PLANES - !top_plane,
                  .cells = tally->shape.length};
    if (!w->cells) return LF_OK;
    launch *l = &w->launch;
    size_t bytes = rows_for(cells_within(w)) * sizeof *w->rows;
    if (!(w->rows = calloc(1, bytes))) return FAIL(err, LF_ERR_MEMORY, "no memory to move a tally");
    launch_begin(l, owner->device, &digits_kernel, err);
    launch_value(l, "action", &w->action, sizeof w->action);
    launch_value(l, "first", &w->first, sizeof w->first);
    launch_value(l, "copies", &w->copies, sizeof w->copies);
    launch_value(l, "planes", &w->planes, sizeof w->planes);
    launch_lend(l, "tally", tally->buffer, (array_shape){.length = tally->shape.length});
    w->on_device = launch_array(l, "window", bytes, (array_shape){});
    placement plain = placement_plain(l);
    return launch_build(l, &plain);
}

static void window_close(window *w)
{
    if (w->rows) launch_end(&w->launch);
    free(w->rows);
}

static lf_status window_move(window *w)
{
    return launch_slice(&w->launch, (slice){.items = cells_within(w)}, &w->moved);
}

static lf_status pack_window(window *w, packer *out)
{
    static const int empty[ROW_CELLS];
    if (window_move(w) || !w->moved.sums[SUM_FILLED_CELLS]) return w->launch.status;
    size_t count = rows_for(cells_within(w)), spare = -(size_t)cells_within(w) % ROW_CELLS;
    if (launch_read(&w->launch, "window", w->rows, count * sizeof *w->rows))
        return w->launch.status;
    /* Past the tally's end lies what an earlier window left. */
    for (size_t row = count - EXACT_PLANES; row < count; row++)
        memset(w->rows[row] + ROW_CELLS - spare, 0, spare * sizeof(int));
    for (size_t row = 0; row < count; row++) {
        if (!memcmp(w->rows[row], empty, sizeof empty)) continue;
        uint32_t number = (uint32_t)(rows_for(w->first) + row);
        PACK(out, number);
        PACK(out, w->rows[row]);
    }
    return LF_OK;
}

lf_status tally_pack(const launch *l, const char *name, __int128 *sums, bool take, packer *out,
                     lf_error *err)
{
    uint32_t check = (uint32_t)((sums[SUM_CHECK] % EXACT_MODULUS + EXACT_MODULUS) % EXACT_MODULUS);
    uint32_t end = END_OF_ROWS;
    if (take) sums[SUM_CHECK] = 0;
    PACK(out, check);
    window w;
    lf_status status =
        window_open(&w, l, name, take ? DIGITS_TAKE : DIGITS_COPY, sums[SUM_TOP_CARRIES], err);
    for (size_t first = 0; !status && first < w.cells; first += WINDOW_CELLS) {
        w.first = (unsigned)first;
        status = pack_window(&w, out);
    }
    window_close(&w);
    PACK(out, end);
    return status;
}

/* Takes row *number, and those after it that lie in the same window. */
static lf_status unpack_window(window *w, uint32_t *number, unpacker *in, lf_error *err)
{
    if (*number >= rows_for(w->cells)) return MALFORMED(err);
    w->first = *number / WINDOW_ROWS * WINDOW_CELLS;
    size_t first_row = rows_for(w->first), count = rows_for(cells_within(w));
    memset(w->rows, 0, count * sizeof *w->rows);
    while (*number < first_row + count) {
        uint32_t next;
        if (!UNPACK(in, w->rows[*number - first_row]) || !UNPACK(in, next) || next <= *number)
            return MALFORMED(err);
        *number = next;
    }
    lf_status status = lf_memory_write(w->launch.device, w->on_device.handle, w->rows,
                                       count * sizeof *w->rows, err);
    return status ? status : window_move(w);
}

lf_status tally_unpack(const launch *l, const char *name, __int128 *sums, unpacker *in,
                       lf_error *err)
{
    uint32_t check, number;
    if (!UNPACK(in, check) || !UNPACK(in, number)) return MALFORMED(err);
    sums[SUM_CHECK] += check;
    window w;
    lf_status status = window_open(&w, l, name, DIGITS_ADD, true, err);
    while (!status && number != END_OF_ROWS) {
        status = unpack_window(&w, &number, in, err);
        sums[SUM_TOP_CARRIES] += w.moved.sums[SUM_TOP_DIGITS];
    }
    window_close(&w);
    return status;
}
