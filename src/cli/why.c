/* lightfast why */
#include "cli/why.h"

#include "base/parallel.h"
#include "cli/cli.h"
#include "cli/interrupt.h"
#include "cli/kernel_flags.h"
#include "cli/output_set.h"
#include "cli/photon.h"
#include "formats/job_read.h"
#include "formats/shared_flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct why_flags {
    option_value sweep, json, report, svg;
} why_flags;

#define AT(field) .offset = offsetof(why_flags, field)

static const option rows[] = {
    {"sweep", .type = OPTION_TEXT, AT(sweep), .argument = "SIZES",
     .help = "repeat for each size, which the word N stands for in a SPEC or in -n: 200,800,3200, "
             "or 256..65536 for doublings"},
    {"json", AS_SWITCH, AT(json), .help = "print JSON instead of text"},
    {"report", .type = OPTION_TEXT, AT(report), .argument = "FILE",
     .help = "write that JSON to a file"},
    {"svg", .type = OPTION_TEXT, AT(svg), .argument = "FILE",
     .help = "draw the rankings as a chart"},
};

static const option_table own_flags = {rows, COUNT(rows), nullptr};

typedef struct inquiry {
    why_flags flags;
    why_results results;
    output_set files;
    lf_device *device;
} inquiry;

static lf_status add_size(why_results *results, double size, lf_error *err)
{
    if (results->count == MOST_SWEEP_SIZES)
        return FAIL(err, LF_ERR_INPUT, "there are more than %d sizes", MOST_SWEEP_SIZES);
    results->sizes[results->count++] = size;
    return LF_OK;
}

static lf_status read_sizes(const char *text, why_results *results, lf_error *err)
{
    lf_status status = LF_OK;
    for (const char *at = text; !status && at;
         at = strchr(at, ',') ? strchr(at, ',') + 1 : nullptr) {
        char part[64];
        snprintf(part, sizeof part, "%.*s", (int)strcspn(at, ","), at);
        char *dots = strstr(part, "..");
        if (dots) *dots = 0;
        double size, last;
        if (!option_parse_number(part, &size) ||
            !option_parse_number(dots ? dots + 2 : part, &last) ||
            !(size >= 1 && size <= last && last <= 1e15))
            return FAIL(err, LF_ERR_INPUT, "\"%.*s\" is not a size from 1 up, or LOW..HIGH",
                        (int)strcspn(at, ","), at);
        for (int doublings = 0; !status && ldexp(size, doublings) <= last; doublings++)
            status = add_size(results, ldexp(size, doublings), err);
    }
    return status;
}

static bool prints_text(const inquiry *q)
{
    return !q->flags.json.number && !output_set_takes_stdout(&q->files);
}

static lf_status prepare(inquiry *q, const char *subject, input_paths inputs, lf_error *err)
{
    q->results.subject = subject;
    q->results.device = q->device;
    lf_status status =
        output_set_add(&q->files, q->flags.report.text, "", why_write_json, &q->results, err);
    if (!status)
        status = output_set_add(&q->files, q->flags.svg.text, "", why_write_svg, &q->results, err);
    if (!status) status = output_set_check(&q->files, inputs, err);
    if (!status && prints_text(q)) why_print_heading(stdout, &q->results);
    return status;
}

static lf_status publish(inquiry *q, lf_error *err)
{
    if (prints_text(q) && q->results.swept) why_print_sweep(stdout, &q->results);
    lf_status status = q->flags.json.number ? why_write_json(stdout, &q->results, err) : LF_OK;
    return status ? status : output_set_deliver(&q->files, err);
}

static lf_status prepare_for_kernel(inquiry *q, const kernel_flags *flags, const bindings *bound,
                                    lf_error *err)
{
    if (q->results.swept && !bound->uses_size)
        return FAIL(err, LF_ERR_INPUT,
                    "--sweep: write N where the size goes, as in table=random:N");
    const char *inputs[1 + MOST_OUTPUTS] = {flags->path};
    size_t count = 1;
    for (size_t i = 0; i < bound->count && count < COUNT(inputs); i++)
        if (bound->each[i].spec.input) inputs[count++] = bound->each[i].spec.input;
    return prepare(q, flags->path, (input_paths){inputs, count}, err);
}

static lf_status time_size(inquiry *q, const kernel_flags *flags, const lf_kernel *kernel, size_t i,
                           lf_error *err)
{
    char size[32];
    snprintf(size, sizeof size, "%.17g", q->results.sizes[i]);
    binding_request request = kernel_flags_request(flags);
    request.size = q->results.swept ? size : nullptr;
    bindings bound;
    lf_status status = bindings_create(kernel, &request, &bound, err);
    if (!status && i == 0) status = prepare_for_kernel(q, flags, &bound, err);
    lf_kernel_params params = kernel_flags_params(flags, bound.items);
    if (!status)
        status = lf_kernel_why(q->device, kernel, bound.arguments, bound.count, &params,
                               &q->results.each[i], err);
    bindings_free(&bound);
    if (status && q->results.swept) error_prefix(err, "N = %s", size);
    if (!status && prints_text(q)) why_print(stdout, &q->results, i);
    return status;
}

static lf_status ask_of_kernel(inquiry *q, const kernel_flags *flags, lf_error *err)
{
    const option_value *sweep = &q->flags.sweep;
    q->results.swept = sweep->given;
    q->results.count = !sweep->given;
    lf_kernel *kernel = nullptr;
    lf_status status =
        sweep->given ? option_blame(sweep, read_sizes(sweep->text, &q->results, err), err) : LF_OK;
    if (!status) status = kernel_flags_load(flags, &kernel, err);
    if (!status) status = kernel_flags_open_device(flags, &q->device, err);
    for (size_t i = 0; !status && i < q->results.count; i++)
        status = time_size(q, flags, kernel, i, err);
    lf_kernel_free(kernel);
    return status ? status : publish(q, err);
}

static void print_help(void)
{
    puts("Usage: lightfast why KERNEL.c [-n ITEMS] NAME=SPEC... [OPTIONS]\n"
         "       lightfast why photon [PHOTON'S FLAGS] [--json] [--report FILE] [--svg FILE]\n\n"
         "Times every placement of a kernel's tables and tallies, and explains each large gap by "
         "an\n"
         "experiment that takes its cause away. It writes none of the kernel's outputs.\n");
    kernel_flags_print_help(&own_flags, stdout);
}

static lf_status why_kernel(inquiry *q, int argc, char **argv, lf_error *err)
{
    kernel_flags flags;
    lf_status status = kernel_flags_parse(argc, argv, &own_flags, &q->flags, &flags, err);
    if (!status && flags.help.number)
        print_help();
    else if (!status)
        status = ask_of_kernel(q, &flags, err);
    kernel_flags_free(&flags);
    return status;
}

/* MCX's --json takes JSON text, and ours takes nothing. */
static bool is_own_flag(int argc, char **argv, int at)
{
    size_t length = strcspn(argv[at], "=");
    if (!strncmp(argv[at], "--json", length))
        return !strcmp(argv[at], "--json") && (at + 1 == argc || argv[at + 1][0] == '-');
    for (size_t i = 0; i < COUNT(rows); i++)
        if (length == 2 + strlen(rows[i].flag) &&
            !strncmp(argv[at] + 2, rows[i].flag, length - 2) && !strncmp(argv[at], "--", 2))
            return true;
    return false;
}

/* Leaves photon's flags at the front of `argv`. */
static lf_status take_own_flags(why_flags *flags, int *argc, char **argv, lf_error *err)
{
    option_value slots[COUNT(rows)] = {};
    lf_status status = LF_OK;
    int kept = 0;
    for (int at = 0; !status && at < *argc;) {
        const char *operand;
        if (is_own_flag(*argc, argv, at))
            status = option_gather_next(&own_flags, *argc, argv, &at, slots, &operand, err);
        else
            argv[kept++] = argv[at++];
    }
    *argc = kept;
    if (!status) status = option_resolve(&own_flags, 1, slots, nullptr, flags, err);
    if (status || !flags->sweep.given) return status;
    return FAIL(err, LF_ERR_INPUT, "--sweep: does not apply to a scene");
}

static lf_status ask_of_scene(inquiry *q, const photon_flags *flags, const photon_job *job,
                              lf_error *err)
{
    lf_scene *scene = nullptr;
    lf_run_params params = job->run;
    params.tuning = flags->tuning;
    input_paths inputs = photon_inputs(job);
    q->results.count = 1;
    lf_status status = lf_scene_create(&job->scene, &scene, err);
    if (!status) status = photon_flags_open_device(flags, &q->device, err);
    if (!status) status = prepare(q, inputs.count ? inputs.items[0] : "photon", inputs, err);
    if (!status) status = lf_photon_why(q->device, scene, &params, &q->results.each[0], err);
    lf_scene_free(scene);
    if (status) job_locate_error(job, err);
    if (!status && prints_text(q)) why_print(stdout, &q->results, 0);
    return status ? status : publish(q, err);
}

static lf_status why_photon(inquiry *q, int argc, char **argv, lf_error *err)
{
    photon_flags flags;
    lf_status status = take_own_flags(&q->flags, &argc, argv, err);
    if (!status) status = photon_flags_parse(argc, argv, &flags, err);
    if (status) return status;
    if (flags.action != ACTION_RUN) {
        print_help();
        return LF_OK;
    }
    LIMIT_THREADS(flags.threads);
    photon_job job;
    status = job_load(&flags, &job, nullptr, nullptr, err);
    if (!status) status = ask_of_scene(q, &flags, &job, err);
    job_free(&job);
    return status;
}

int why_command(int argc, char **argv)
{
    inquiry q = {};
    lf_error err;
    interrupt_install();
    bool photon = argc && !strcmp(argv[0], "photon");
    lf_status status =
        photon ? why_photon(&q, argc - 1, argv + 1, &err) : why_kernel(&q, argc, argv, &err);
    for (size_t i = 0; i < q.results.count; i++)
        lf_why_free(q.results.each[i]);
    output_set_free(&q.files);
    lf_device_close(q.device);
    return status ? print_long_error(&err) : EXIT_SUCCESS;
}
