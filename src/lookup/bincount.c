#include "base/error.h"
#include "lookup/arguments.h"
#include "lookup/faults.h"

#include <stdlib.h>

/* Enough runs of blocks to fill a large GPU, and few enough tops to read back in a moment. */
enum { MOST_RUNS = 4096, RUNS_OF_TOPS = 64 };

/* Gives a shorter array with the same largest entry. */
static lf_array shorten(call *c, step which, lf_array index, size_t most_runs)
{
    size_t blocks = (index.length + BLOCK_ENTRIES - 1) / BLOCK_ENTRIES;
    uint32_t run = (uint32_t)((blocks + most_runs - 1) / most_runs);
    lf_array tops = call_scratch(c, which, LF_UINT64, (blocks + run - 1) / run * call_sharers(c));
    launch *l = call_launch(c, which);
    give_indices(c, l, index);
    give_output(l, "tops", tops);
    launch_value(l, "run", &run, sizeof run);
    call_run(c, which, tops.length);
    return tops;
}

static uint64_t largest(call *c, lf_array index)
{
    lf_array tops = shorten(c, STEP_LARGEST, index, MOST_RUNS);
    if (tops.length > MOST_RUNS) tops = shorten(c, STEP_LARGEST_AGAIN, tops, RUNS_OF_TOPS);
    void *copy;
    const uint64_t *values = call_view(c, tops, &copy);
    uint64_t top = 0;
    for (size_t i = 0; values && i < tops.length; i++)
        top = values[i] > top ? values[i] : top;
    free(copy);
    return top;
}

lf_status lf_bincount_length(lf_lookup *lookup, lf_array index, size_t *length,
                             lf_placement_report *report, lf_error *err)
{
    call c = call_begin(lookup, report, err);
    call_check_array(&c, "index", index, INTEGERS);
    *length = 0;
    if (c.status || !index.length) return c.status;
    uint64_t top = largest(&c, index), sign = index_sign(index.scalar);
    if (c.status) return c.status;
    if (top >= (sign ? sign : LF_MAX_LENGTH)) return refuse_index(&c, index, 0, LF_MAX_LENGTH);
    *length = top + 1;
    return LF_OK;
}

lf_status lf_bincount(lf_lookup *lookup, lf_array index, const lf_array *weights, lf_array bins,
                      lf_placement_report *report, lf_error *err)
{
    call c = call_begin(lookup, report, err);
    call_check_array(&c, "index", index, INTEGERS);
    call_check_array(&c, "bins", bins, weights ? DOUBLES : 1u << LF_INT64);
    if (weights) {
        call_check_array(&c, "weights", *weights, REALS);
        call_check_length(&c, "weights", *weights, index.length);
    }
    if (c.status || !index.length) return c.status;
    if (!bins.length) return FAIL(err, LF_ERR_INPUT, "bins: is empty");

    step which = weights ? STEP_WEIGH : STEP_COUNT;
    launch *l = call_launch(&c, which);
    give_indices(&c, l, index);
    if (weights) give_array(l, name_by_width("real", *weights).text, *weights);
    give_array(l, "bins", bins);
    call_run(&c, which, call_items(&c, index.length));
    return call_met_fault(&c) ? refuse_index(&c, index, 0, (int64_t)bins.length) : c.status;
}
