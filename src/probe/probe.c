/* Compiles all the probes at once, and then times them one by one. */
#include "base/parallel.h"
#include "probe/curve.h"

#include <stdlib.h>

enum { MEMORY_SHARE = 8, SMALLEST_TABLE_BYTES = 8 << 10 };

typedef struct probe {
    lf_device *device;
    lf_probe_result *result;
    device_buffer table;
    curve_run runs[LF_PROBE_MOST_SECTIONS * LF_PROBE_MOST_CURVES];
    size_t run_count;
} probe;

static size_t table_bytes(const lf_device *device, unsigned parts)
{
    uint64_t bytes = SMALLEST_TABLE_BYTES;
    for (const probe_plan *plan = probe_plans; plan < probe_plans + COUNT(probe_plans); plan++)
        if (plan->part & parts & LF_PROBE_SIZES && plan->last_x > bytes) bytes = plan->last_x;
    while (bytes > SMALLEST_TABLE_BYTES && bytes > device->info.memory_bytes / MEMORY_SHARE)
        bytes /= 2;
    return bytes;
}

/* It is written in full, because pages that never were would all be one page of zeros. */
static lf_status make_table(probe *p, size_t bytes, lf_error *err)
{
    uint32_t *words = malloc(bytes);
    if (!words) return FAIL(err, LF_ERR_MEMORY, "no memory for a table of %zu bytes", bytes);
    for (uint32_t i = 0; i < bytes / sizeof *words; i++)
        words[i] = i;
    lf_status status = device_allocate(p->device, bytes, &p->table, err);
    if (!status) status = lf_memory_write(p->device, p->table.handle, words, bytes, err);
    free(words);
    return status;
}

static void add_section(probe *p, const probe_plan *plan)
{
    lf_probe_section *section = &p->result->sections[p->result->section_count++];
    *section = (lf_probe_section){plan->part, plan->name, plan->title, plan->x_name,
                                  .access = plan->access};
    if (plan->part == LF_PROBE_WARPS && !p->device->info.gpu) {
        section->skipped = "only a GPU has warps";
        return;
    }
    bool cpu = p->device->kind == DEVICE_CPU;
    for (const char *const *name = cpu ? plan->cpu_placements : plan->placements; *name; name++) {
        curve_run *run = &p->runs[p->run_count++];
        run->plan = plan;
        run->table = p->table;
        run->curve = &section->curves[section->curve_count++];
        run->curve->placement = *name;
    }
}

static void compile_one(void *runs, size_t i)
{
    curve_compile((curve_run *)runs + i);
}

/* With no compiler, say, each curve would be skipped for the same reason. */
static lf_status check_any_compiled(const probe *p, lf_error *err)
{
    for (size_t i = 0; i < p->run_count; i++)
        if (!*p->runs[i].curve->skipped) return LF_OK;
    return p->run_count ? FAIL(err, LF_ERR_DEVICE, "%s", p->runs->err.message) : LF_OK;
}

static lf_status measure(probe *p, lf_progress *progress, void *user, lf_error *err)
{
    lf_status status = LF_OK;
    for (size_t i = 0; !status && i < p->run_count; i++)
        status = curve_begin(&p->runs[i], p->device, err);
    if (status) return status;
    /* The CPU's placements share a program, which several threads would each compile. */
    parallel_for(p->run_count, p->device->kind == DEVICE_CPU, compile_one, p->runs);
    status = check_any_compiled(p, err);
    for (size_t i = 0; !status && i < p->run_count; i++) {
        status = curve_measure(&p->runs[i], err);
        curve_end(&p->runs[i]);
        if (!status && progress && !progress(user, i + 1, p->run_count))
            status = FAIL(err, LF_ERR_CANCELLED, "the probe was cancelled");
    }
    return status;
}

static lf_status run_parts(probe *p, unsigned parts, lf_progress *progress, void *user,
                           lf_error *err)
{
    lf_status status = make_table(p, table_bytes(p->device, parts), err);
    for (size_t i = 0; !status && i < COUNT(probe_plans); i++)
        if (probe_plans[i].part & parts) add_section(p, &probe_plans[i]);
    if (!status) status = measure(p, progress, user, err);
    for (size_t i = 0; i < p->run_count; i++)
        curve_end(&p->runs[i]);
    device_release(p->device, &p->table);
    return status;
}

lf_status lf_probe(lf_device *device, unsigned parts, lf_progress *progress, void *progress_user,
                   lf_probe_result **out, lf_error *err)
{
    *out = nullptr;
    if (!parts || parts > LF_PROBE_ALL)
        return FAIL(err, LF_ERR_INPUT, "parts: %u is not a sum of lf_probe_part", parts);
    lf_probe_result *result = calloc(1, sizeof *result);
    probe *p = calloc(1, sizeof *p);
    if (p) p->device = device, p->result = result;
    lf_status status = p && result ? run_parts(p, parts, progress, progress_user, err)
                                   : FAIL(err, LF_ERR_MEMORY, "no memory for a probe");
    free(p);
    if (status)
        free(result);
    else
        *out = result;
    return status;
}

void lf_probe_free(lf_probe_result *result)
{
    free(result);
}
