#include "base/error.h"
#include "lookup/arguments.h"
#include "lookup/faults.h"

static_assert((int)LF_RAISE == MODE_RAISE && (int)LF_CLIP == MODE_CLIP && (int)LF_WRAP == MODE_WRAP,
              "the kernel takes the mode as it is");

static lf_status check_table(lf_array table, size_t row_length, size_t indices, lf_error *err)
{
    if (!row_length || row_length > LF_MAX_LENGTH || table.length % row_length)
        return FAIL(err, LF_ERR_INPUT, "table: %zu entries make no whole rows of %zu", table.length,
                    row_length);
    if (indices && !table.length) return FAIL(err, LF_ERR_INPUT, "table: is empty");
    return LF_OK;
}

lf_status lf_take(lf_lookup *lookup, lf_array table, size_t row_length, lf_array index,
                  lf_index_mode mode, lf_array out, lf_placement_report *report, lf_error *err)
{
    call c = call_begin(lookup, report, err);
    call_check_array(&c, "table", table, INTEGERS | REALS);
    call_check_array(&c, "index", index, INTEGERS);
    if (!c.status) c.status = check_table(table, row_length, index.length, err);
    if (!c.status) call_check_array(&c, "out", out, 1u << table.scalar);
    call_check_length(&c, "out", out, index.length * row_length);
    if (!c.status && (unsigned)mode > LF_WRAP)
        return FAIL(err, LF_ERR_INPUT, "mode: %d is no lf_index_mode", mode);
    if (c.status || !index.length) return c.status;

    uint32_t words = (uint32_t)row_length, rows = (uint32_t)(table.length / row_length);
    uint32_t parts = words < call_sharers(&c) ? words : call_sharers(&c);
    launch *l = call_launch(&c, STEP_TAKE);
    give_indices(&c, l, index);
    give_array(l, name_by_width("table", table).text, table);
    give_output(l, name_by_width("out", out).text, out);
    launch_value(l, "mode", &mode, sizeof mode);
    launch_value(l, "rows", &rows, sizeof rows);
    launch_value(l, "words", &words, sizeof words);
    launch_value(l, "parts", &parts, sizeof parts);
    call_run(&c, STEP_TAKE, call_items(&c, index.length) * parts);
    if (mode != LF_RAISE || !call_met_fault(&c)) return c.status;
    return refuse_index(&c, index, -(int64_t)rows, rows);
}
