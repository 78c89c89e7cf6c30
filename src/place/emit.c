/* Chooses the placement to emit, and puts the file together. */
#include <lightfast/emit.h>

#include "place/emit_host.h"
#include "place/kernel.h"
#include "place/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STAND_IN_UNITS = 64, STAND_IN_GIB = 8 };

/* A stand-in holds no data: it only has limits for a placement to fit. */
static lf_status pretend_to_allocate(lf_device *device, size_t bytes, void **handle, lf_error *err)
{
    (void)bytes, (void)err;
    *handle = device;
    return LF_OK;
}

static lf_status pretend_to_write(lf_device *device, void *handle, const void *from, size_t bytes,
                                  lf_error *err)
{
    (void)device, (void)handle, (void)from, (void)bytes, (void)err;
    return LF_OK;
}

static void pretend_to_release(lf_device *device, device_buffer buffer)
{
    (void)device, (void)buffer;
}

static const device_ops stand_in_ops = {
    .allocate = pretend_to_allocate, .write = pretend_to_write, .release = pretend_to_release};

static lf_device stand_in_for(const emit_dialect *dialect)
{
    return (lf_device){.ops = &stand_in_ops,
                       .kind = dialect->kind,
                       .info = {.id = "the stand-in",
                                .gpu = true,
                                .units = STAND_IN_UNITS,
                                .memory_bytes = (uint64_t)STAND_IN_GIB << 30},
                       .limits = dialect->stand_in};
}

static lf_status choose_by_rule(launch *l, const lf_kernel_params *params,
                                lf_placement_report *report)
{
    placement p = placement_default(l, params->items);
    knob_set fixed;
    lf_status status = placement_pin(l, params->tuning.pins, &p, &fixed, l->err);
    if (status) error_prefix(l->err, "on a stand-in GPU");
    l->variant = variant_of(l, &p);
    *report = (lf_placement_report){.origin = fixed ? LF_BY_PINS : LF_BY_DEFAULT};
    placement_describe(l, &p, report->placement, sizeof report->placement);
    return status;
}

/* A driver names its device, and that name must not end the comment. */
static void put_in_comment(FILE *out, const char *text)
{
    for (; *text; text++)
        fputc(*text < ' ' || *text > '~' || *text == '*' ? ' ' : *text, out);
}

static void put_origin(FILE *out, const lf_device *device, lf_origin origin, uint64_t items)
{
    const device_limits *limits = &device->limits;
    bool measured = origin == LF_BY_CACHE || origin == LF_BY_MEASUREMENT;
    fprintf(out, " * %s, for %" PRIu64 " items on ",
            measured               ? "Chosen by measurement"
            : origin == LF_BY_PINS ? "Not measured: chosen by pins and a rule of thumb"
                                   : "Not measured: chosen by a rule of thumb",
            items);
    if (device->ops != &stand_in_ops) {
        put_in_comment(out, device->info.name);
        fputs(".\n", out);
        return;
    }
    fprintf(out,
            "a stand-in GPU.\n"
            " * That has %u multiprocessors, groups of up to %u threads, %zu KiB of shared and %zu "
            "KiB of\n"
            " * constant memory, textures of %zu texels, doubles and 64-bit atomics.\n",
            device->info.units, limits->group_size, limits->group_bytes >> 10,
            limits->constant_bytes >> 10, limits->texels);
}

static void put_header(const emission *e, const emit_dialect *dialect,
                       const lf_placement_report *report, uint64_t items)
{
    const char *name = e->launch->signature.name;
    fprintf(e->out,
            "/* Kernel %s as stand-alone %s, written by Lightfast " LIGHTFAST_VERSION ".\n *\n",
            name, dialect->name);
    fprintf(e->out, " * Placement: %s\n", report->placement);
    put_origin(e->out, e->launch->device, report->origin, items);
    fprintf(e->out,
            " *\n"
            " * Call %s_run, near the end. Arrays may have any lengths that fit the placement.\n"
            " * Indices are not checked. The kernel's own names end in _, so that they clash with "
            "nothing.\n"
            " * WITH_MAIN adds a main() that takes the number of items and then each argument: a "
            "number,\n"
            " * or a file of raw entries, which is rewritten if the kernel writes to it.\n *\n",
            name);
    dialect->put_build_command(e);
    if (strstr(e->program, "ulong abreast_first"))
        fputs(" *\n * The body appears twice: as written, for the last few items, and in "
              "run_abreast, cut at its\n"
              " * loops so that a thread's items share each read. Edit both.\n",
              e->out);
    fprintf(e->out,
            " */\n%s#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include "
            "<string.h>\n\n"
            "/* ---- The device's part ---- */\n\n",
            dialect->includes);
}

/* Gives nullptr if memory ran out. */
static char *file_text(launch *l, const lf_kernel *kernel, const emit_dialect *dialect,
                       const lf_placement_report *report, uint64_t items)
{
    l->variant.recipe.checked = false;
    char *generated = variant_program(l, &l->variant, dialect->frame), *text = nullptr;
    char *program = generated ? emit_tidy(generated, &dialect->compiler) : nullptr;
    size_t size, count;
    emission e = {program ? open_memstream(&text, &size) : nullptr, l,
                  lf_kernel_parameters(kernel, &count), program};
    if (e.out) {
        put_header(&e, dialect, report, items);
        dialect->put_program(&e);
        emit_host(&e, dialect);
        emit_main(&e);
    }
    bool good = e.out && !ferror(e.out);
    if (e.out && fclose(e.out)) good = false;
    free(generated);
    free(program);
    if (good) return text;
    free(text);
    return nullptr;
}

/* The passes expand and fold whatever a #line gives to a prelude, with no bound on the work. */
static lf_status check_marks(const signature *sig, lf_error *err)
{
    for (const token *t = sig->tokens; t->kind != TOKEN_END; t++)
        if (!emit_is_users(t))
            return token_fail(t, err, "that folder's name is the engine's; to emit, use another");
    return LF_OK;
}

static const emit_dialect *find_dialect(const lf_device *device, lf_dialect wanted)
{
    bool own = wanted == LF_DIALECT_OF_DEVICE;
    if (own ? device->kind == DEVICE_CUDA : wanted == LF_DIALECT_CUDA) return &cuda_dialect;
    if (own ? device->kind == DEVICE_OPENCL : wanted == LF_DIALECT_OPENCL) return &opencl_dialect;
    return nullptr;
}

lf_status lf_kernel_emit(lf_device *device, const lf_kernel *kernel, const lf_argument *arguments,
                         size_t count, const lf_kernel_params *params, lf_dialect wanted,
                         char **text, lf_placement_report *report, lf_error *err)
{
    *text = nullptr;
    const emit_dialect *dialect = find_dialect(device, wanted);
    if (!dialect)
        return FAIL(err, LF_ERR_INPUT, "name the dialect to emit from %s: cuda or opencl",
                    device->info.id);
    lf_placement_report unwanted;
    if (!report) report = &unwanted;
    lf_device stand_in = stand_in_for(dialect);
    bool native = device->kind == dialect->kind;
    launch l;
    lf_status status =
        kernel_launch(&l, native ? device : &stand_in, kernel, arguments, count, params, err);
    if (!status) status = check_marks(&l.signature, err);
    if (!status)
        status = native ? launch_choose(&l, params->items, &(run_options){.tuning = params->tuning},
                                        report)
                        : choose_by_rule(&l, params, report);
    if (!status && !(*text = file_text(&l, kernel, dialect, report, params->items)))
        status = FAIL(err, LF_ERR_MEMORY, "no memory for the program's text");
    launch_end(&l);
    return status;
}
