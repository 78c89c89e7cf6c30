/* What `lightfast run` says when it is done, as text and as JSON. */
#include "cli/run.h"

#include "base/error.h"
#include "base/system.h"
#include "cli/cli.h"
#include "formats/json_write.h"

#include <inttypes.h>

static const struct {
    const char *key, *words;
} origins[] = {
    [LF_BY_DEFAULT] = {"default", "the default, not measured"},
    [LF_BY_PINS] = {"pins", "as pinned"},
    [LF_BY_CACHE] = {"cache", "from the cache"},
    [LF_BY_MEASUREMENT] = {"measurement", "by measurement"},
};

static void print_placement(FILE *out, const lf_placement_report *report)
{
    print_row(out, "Placement", "%s", report->placement);
    if (report->origin == LF_BY_MEASUREMENT)
        print_row(out, "", "the best of %u measured", report->candidates);
    else
        print_row(out, "", "%s", origins[report->origin].words);
}

static void print_outputs(FILE *out, const kernel_run *run)
{
    const char *title = "Wrote";
    for (const binding *one = run->bound.each; one < run->bound.each + run->bound.count; one++) {
        if (!one->spec.output) continue;
        print_row(out, title, "%s: %s %s", one->spec.output,
                  npy_describe_shape(&one->array.shape).text, one->parameter->type.name);
        title = "";
    }
    if (run->own.report.text) print_row(out, title, "%s", run->own.report.text);
}

void run_print_summary(FILE *out, const kernel_run *run)
{
    const lf_placement_report *report = &run->placement;
    const char *source = run->bound.items_from;
    print_row(out, "Kernel", "%s, %" PRIu64 " item%s%s%s", lf_kernel_name(run->kernel),
              run->bound.items, run->bound.items == 1 ? "" : "s",
              source ? ": one for each entry of " : "", source ? source : "");
    print_device_rows(out, run->device);
    print_placement(out, report);
    print_outputs(out, run);
    print_row(out, "Time", "%.3f s, of which choosing %.3f s, compiling %.3f s, the kernel %.3f ms",
              1e-3 * (system_now_ms() - run->times.start), 1e-3 * report->tune_ms,
              1e-3 * report->compile_ms, report->run_ms);
}

static void put_argument(cJSON *object, const binding *one)
{
    json_put(object, "type", json_new_text(one->parameter->type.name));
    json_put_counts(object, "shape", one->array.shape.size, one->array.shape.rank);
    if (one->spec.input) json_put(object, "input", json_new_text(one->spec.input));
    if (one->spec.output) json_put(object, "output", json_new_text(one->spec.output));
}

static void put_times(cJSON *object, const kernel_run *run)
{
    double now = system_now_ms();
    cJSON_AddNumberToObject(object, "read", run->times.read);
    cJSON_AddNumberToObject(object, "device", run->times.device);
    cJSON_AddNumberToObject(object, "tune", run->placement.tune_ms);
    cJSON_AddNumberToObject(object, "compile", run->placement.compile_ms);
    cJSON_AddNumberToObject(object, "run", run->placement.run_ms);
    cJSON_AddNumberToObject(object, "call", run->times.call);
    cJSON_AddNumberToObject(object, "write", now - run->times.write_start);
    cJSON_AddNumberToObject(object, "total", now - run->times.start);
}

lf_status run_write_report(FILE *stream, void *user, lf_error *err)
{
    const kernel_run *run = user;
    cJSON *root = cJSON_CreateObject();
    json_put(root, "kernel", json_new_text(lf_kernel_name(run->kernel)));
    json_put_count(root, "items", run->bound.items);
    json_put_device(cJSON_AddObjectToObject(root, "device"), run->device);
    json_put(root, "placement", json_new_text(run->placement.placement));
    cJSON_AddStringToObject(root, "origin", origins[run->placement.origin].key);
    json_put_count(root, "candidates", run->placement.candidates);
    cJSON *arguments = cJSON_AddObjectToObject(root, "arguments");
    for (const binding *one = run->bound.each; one < run->bound.each + run->bound.count; one++)
        put_argument(cJSON_AddObjectToObject(arguments, one->parameter->name), one);
    put_times(cJSON_AddObjectToObject(root, "times_ms"), run);
    return json_write(stream, root, err);
}
