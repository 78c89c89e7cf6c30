/* lightfast lookup: fits NPY arrays to the library's flat ones. */
#include "cli/lookup.h"

#include "base/error.h"
#include "base/system.h"
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

typedef struct lookup_run {
    lookup_flags flags;
    one_output output;
    lf_lookup *lookup;
    npy_array inputs[MOST_INPUTS];
    lf_array out;
    npy_shape shape;        /* Of the output. */
    const npy_array *dtype; /* Whose items the output has, or nullptr if they are its scalars. */
} lookup_run;

static unsigned threads_of(const lookup_run *run)
{
    return (unsigned)run->flags.common.threads.number;
}

static lf_array flat(const npy_array *a)
{
    return (lf_array){a->data, a->count, a->fields[0].scalar, false};
}

static lf_status to_indices(lookup_run *run, npy_array *a, lf_error *err)
{
    if (!npy_is_plain(a) || a->fields[0].scalar >= LF_FLOAT32)
        return FAIL(err, LF_ERR_INPUT, "%s: indices must be integers, not %s", a->name, a->descr);
    return npy_convert(a, a->fields[0].scalar, threads_of(run), err);
}

/* The kernels widen float32 as they read it, which saves a pass. */
static lf_status to_reals(lookup_run *run, npy_array *a, lf_error *err)
{
    bool single = npy_is_plain(a) && a->fields[0].scalar == LF_FLOAT32;
    return npy_convert(a, single ? LF_FLOAT32 : LF_FLOAT64, threads_of(run), err);
}

static lf_status check_one_axis(const npy_array *a, lf_error *err)
{
    if (a->shape.rank == 1) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "%s: must have one axis, but its shape is %s", a->name,
                npy_describe_shape(&a->shape).text);
}

static lf_status open_device(lookup_run *run, size_t items, size_t entries, lf_error *err)
{
    const char *named = getenv("LIGHTFAST_DEVICE");
    const char *best = lf_lookup_device(run->flags.job, items, entries, threads_of(run));
    one_output *o = &run->output;
    lf_lookup_params params = {sizeof params, o->tuning, progress_update, &o->bar};
    lf_status status =
        o->device ? LF_OK : one_output_open_device(o, named && *named ? nullptr : best, err);
    return status ? status : lf_lookup_create(o->device, &params, &run->lookup, err);
}

static size_t out_bytes(const lookup_run *run)
{
    return run->out.length * lf_scalar_size(run->out.scalar);
}

static lf_status make_output(lookup_run *run, lf_scalar scalar, size_t count, size_t each,
                             lf_error *err)
{
    double bytes = (double)count * (double)each * (double)lf_scalar_size(scalar);
    if (bytes <= (double)system_memory_bytes()) {
        run->out = (lf_array){nullptr, count * each, scalar, false};
        run->out.data = pages_new(out_bytes(run) + 1);
    }
    if (!run->out.data)
        return FAIL(err, LF_ERR_MEMORY, "no memory for an output of %.1f GB", bytes / 1e9);
    pages_expect_dense(run->out.data, out_bytes(run));
    return LF_OK;
}

/* Gives the bytes of what one index picks. */
static lf_status shape_taken(lookup_run *run, size_t *row_bytes, lf_error *err)
{
    const npy_array *table = &run->inputs[0];
    run->shape = run->inputs[1].shape;
    *row_bytes = table->item_size;
    for (size_t axis = 1; run->flags.rows.number && axis < table->shape.rank; axis++) {
        if (run->shape.rank == NPY_MAX_RANK)
            return FAIL(err, LF_ERR_INPUT, "the output would have over %d axes", NPY_MAX_RANK);
        run->shape.size[run->shape.rank++] = table->shape.size[axis];
        *row_bytes *= table->shape.size[axis];
    }
    return LF_OK;
}

static lf_status take_rows(lookup_run *run, lf_array rows, size_t row_length, lf_error *err)
{
    const npy_array *index = &run->inputs[1];
    lf_status status = open_device(run, index->count, rows.length, err);
    if (!status) status = make_output(run, rows.scalar, index->count, row_length, err);
    if (status) return status;
    return lf_take(run->lookup, rows, row_length, flat(index),
                   (lf_index_mode)run->flags.mode.number, run->out, &run->output.report, err);
}

/* Rows of no bytes still need their indices checked, so a table of zeros stands in. */
static lf_status take_nothing(lookup_run *run, lf_error *err)
{
    const npy_array *table = &run->inputs[0];
    size_t count =
        run->flags.rows.number && table->shape.rank ? table->shape.size[0] : table->count;
    lf_array zeros = {pages_new(count + 1), count, LF_UINT8, false};
    lf_status status = take_rows(run, zeros, 1, err);
    pages_free(zeros.data, count + 1);
    return status;
}

static lf_status take(lookup_run *run, lf_error *err)
{
    static const lf_scalar words[] = {LF_UINT8, LF_UINT16, LF_UINT32, LF_UINT64};
    npy_array *table = &run->inputs[0], *index = &run->inputs[1];
    size_t row_bytes;
    run->dtype = table;
    lf_status status = to_indices(run, index, err);
    if (!status) status = npy_to_c_order(table, threads_of(run), err);
    if (!status) status = shape_taken(run, &row_bytes, err);
    if (status) return status;
    if (!row_bytes) return take_nothing(run, err);

    int shift = __builtin_ctzll(row_bytes | 8);
    lf_array rows = {table->data, table->count * table->item_size >> shift, words[shift], false};
    return take_rows(run, rows, row_bytes >> shift, err);
}

static lf_status interp(lookup_run *run, lf_error *err)
{
    npy_array *x = &run->inputs[0], *xp = &run->inputs[1], *fp = &run->inputs[2];
    const option_value *left = &run->flags.left, *right = &run->flags.right;
    run->shape = x->shape;
    lf_status status = LF_OK;
    for (npy_array *a = xp; !status && a <= fp; a++) {
        status = check_one_axis(a, err);
        if (!status) status = npy_convert(a, LF_FLOAT64, threads_of(run), err);
    }
    if (!status) status = to_reals(run, x, err);
    if (!status) status = open_device(run, x->count, xp->count, err);
    if (!status) status = make_output(run, LF_FLOAT64, x->count, 1, err);
    if (status) return status;
    lf_curve curve = {flat(xp), flat(fp), left->given ? &left->number : nullptr,
                      right->given ? &right->number : nullptr};
    return lf_interp(run->lookup, flat(x), curve, run->out, &run->output.report, err);
}

static lf_status to_weights(lookup_run *run, npy_array *weights, lf_error *err)
{
    npy_shape_text own = npy_describe_shape(&weights->shape);
    npy_shape_text wanted = npy_describe_shape(&run->inputs[0].shape);
    if (!strcmp(own.text, wanted.text)) return to_reals(run, weights, err);
    return FAIL(err, LF_ERR_INPUT, "%s: must have the indices' shape %s, not %s", weights->name,
                wanted.text, own.text);
}

static lf_status bincount(lookup_run *run, lf_error *err)
{
    npy_array *index = &run->inputs[0], *weights = run->flags.path_count > 1 ? index + 1 : nullptr;
    size_t length, least = (size_t)run->flags.minlength.number;
    lf_placement_report scan;
    lf_status status = to_indices(run, index, err);
    if (!status && weights) status = to_weights(run, weights, err);
    if (!status) status = open_device(run, index->count, least, err);
    if (!status) status = lf_bincount_length(run->lookup, flat(index), &length, &scan, err);
    if (status) return status;
    run->shape = (npy_shape){1, {length > least ? length : least}};
    /* NumPy's sums of no weights at all are integers. */
    if (!index->count) weights = nullptr;
    status = make_output(run, weights ? LF_FLOAT64 : LF_INT64, run->shape.size[0], 1, err);
    if (status) return status;
    lf_array amounts = flat(weights ? weights : index);
    status = lf_bincount(run->lookup, flat(index), weights ? &amounts : nullptr, run->out,
                         &run->output.report, err);
    run->output.report.run_ms += scan.run_ms;
    return status;
}

static const struct {
    lf_status (*work)(lookup_run *run, lf_error *err);
    const char *roles[MOST_INPUTS]; /* The library's names for the inputs. */
} jobs[] = {[LF_TAKE] = {take, {"table", "index"}},
            [LF_INTERP] = {interp, {"x", "xp", "fp"}},
            [LF_BINCOUNT] = {bincount, {"index", "weights"}}};

/* The library's messages start with the name of an argument. */
static void blame_file(const lookup_flags *flags, lf_error *err)
{
    for (size_t i = 0; i < flags->path_count; i++) {
        const char *role = jobs[flags->job].roles[i], *path = flags->paths[i];
        size_t length = strcspn(err->message, "[:");
        if (length != strlen(role) || strncmp(err->message, role, length) != 0) continue;
        if (strcmp(path, role) != 0) error_prefix(err, "%s", path);
        return;
    }
}

static void drop_result(lookup_run *run)
{
    pages_free(run->out.data, out_bytes(run) + 1);
    lf_lookup_free(run->lookup);
    run->out.data = nullptr;
    run->lookup = nullptr;
}

static lf_status look_up(lookup_run *run, lf_error *err)
{
    for (size_t i = 0; i < run->flags.path_count; i++) {
        lf_status status = npy_read(run->flags.paths[i], &run->inputs[i], err);
        if (status) return status;
    }
    lf_status status;
    do {
        drop_result(run);
        status = jobs[run->flags.job].work(run, err);
    } while (fall_back_aloud(&run->output.device, status, err));
    if (status) blame_file(&run->flags, err);
    return status;
}

static lf_status write_result(FILE *stream, void *user, lf_error *err)
{
    const lookup_run *run = user;
    if (!run->dtype) return npy_write(stream, run->out.scalar, &run->shape, run->out.data, err);
    return npy_write_items(stream, run->dtype->descr, run->dtype->item_size, &run->shape,
                           run->out.data, err);
}

int lookup_command(int argc, char **argv)
{
    lookup_run run = {};
    lf_error err;
    if (lookup_flags_parse(argc, argv, &run.flags, &err)) return print_error(&err);
    if (!argc || run.flags.common.help.given) {
        lookup_print_help();
        return EXIT_SUCCESS;
    }
    input_paths inputs = {run.flags.paths, run.flags.path_count};
    lf_status status =
        one_output_begin(&run.output, &run.flags.common, inputs, write_result, &run, &err);
    if (!status) status = look_up(&run, &err);
    status = one_output_write(&run.output, status, &err);
    if (!status && one_output_wants_summary(&run.output)) {
        printf("Result     shape %s\n", npy_describe_shape(&run.shape).text);
        one_output_print(&run.output);
    }
    drop_result(&run);
    for (size_t i = 0; i < MOST_INPUTS; i++)
        npy_close(&run.inputs[i]);
    one_output_end(&run.output);
    return status ? print_error(&err) : EXIT_SUCCESS;
}
