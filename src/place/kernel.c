/* The C API for users' kernels. */
#include "place/kernel.h"

#include "place/text/foreign.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_TEXT_BYTES = 1 << 20,
    MOST_VALUE_BYTES = 512, /* Of all together. Some devices take only 1024 bytes of arguments. */
    DEVICE_ALIGNMENT = 16,
};

struct lf_kernel {
    kernel_source source;
    char name[SIGNATURE_NAME_SIZE];
    lf_parameter parameters[SIGNATURE_MAX_ARGUMENTS];
    size_t count;
};

/* The file's name goes into a #line, where it must stay a string. */
static char *clean_text(const char *text, const char *file_name)
{
    char *clean = malloc(strlen(text) + strlen(file_name) + 16), *to = clean;
    if (!clean) return nullptr;
    to = stpcpy(to, "#line 1 \"");
    for (const char *c = file_name; *c; c++)
        *to++ = (char)((unsigned char)*c < ' ' || strchr("\"\\?", *c) ? '_' : *c);
    to = stpcpy(to, "\"\n");
    if (!strncmp(text, "\xef\xbb\xbf", 3)) text += 3;
    for (; *text; text++)
        if (*text != '\r' || text[1] != '\n') *to++ = (char)(*text == '\r' ? '\n' : *text);
    stpcpy(to, "\n");
    return clean;
}

static lf_status describe_parameter(const signature *sig, const kernel_argument *a, lf_parameter *p,
                                    lf_error *err)
{
    layout type = {};
    lf_status status = type_lay_out(&sig->defined, a->type, nullptr, &type, err);
    *p = (lf_parameter){.role = (lf_role)a->kind, .type = {"", type.size, type.fields, type.count}};
    snprintf(p->name, sizeof p->name, "%s", a->name);
    const token *last = a->type_end - 1;
    snprintf(p->type.name, sizeof p->type.name, "%.*s",
             (int)(last->start + last->length - a->type->start), a->type->start);
    if (!status && *type.fields->path == '[')
        return token_fail(a->type, err, "%s: put an array inside a struct to make it an entry",
                          a->name);
    return status;
}

static lf_status check_values(const signature *sig, const lf_parameter *parameters, lf_error *err)
{
    size_t bytes = 0;
    for (size_t i = 0; i < sig->count; i++) {
        if (parameters[i].role == LF_VALUE) bytes += parameters[i].type.size;
        if (bytes > MOST_VALUE_BYTES)
            return token_fail(sig->arguments[i].type, err,
                              "with %s the VALUEs have %zu bytes, and may have %d: make it a TABLE",
                              parameters[i].name, bytes, MOST_VALUE_BYTES);
    }
    return LF_OK;
}

static lf_status read_kernel(lf_kernel *k, lf_error *err)
{
    signature sig;
    lf_status status = signature_read(k->source.text, true, &sig, err);
    if (!status) status = foreign_check(&sig, err);
    for (; !status && k->count < sig.count; k->count++)
        status = describe_parameter(&sig, &sig.arguments[k->count], &k->parameters[k->count], err);
    if (!status) status = check_values(&sig, k->parameters, err);
    memcpy(k->name, sig.name, sizeof k->name);
    signature_free(&sig);
    return status;
}

lf_status lf_kernel_create(const char *text, const char *file_name, lf_kernel **out, lf_error *err)
{
    *out = nullptr;
    if (!file_name) file_name = "kernel";
    if (strlen(text) > MOST_TEXT_BYTES)
        return FAIL(err, LF_ERR_INPUT, "%s: a kernel may have at most %d bytes", file_name,
                    MOST_TEXT_BYTES);
    lf_kernel *k = calloc(1, sizeof *k);
    if (k) k->source = (kernel_source){.text = clean_text(text, file_name), .foreign = true};
    lf_status status = k && k->source.text ? read_kernel(k, err)
                                           : FAIL(err, LF_ERR_MEMORY, "no memory for a kernel");
    if (status)
        lf_kernel_free(k);
    else
        *out = k;
    return status;
}

void lf_kernel_free(lf_kernel *kernel)
{
    if (!kernel) return;
    for (size_t i = 0; i < kernel->count; i++)
        free((void *)kernel->parameters[i].type.fields);
    free((void *)kernel->source.text);
    free(kernel);
}

const char *lf_kernel_name(const lf_kernel *kernel)
{
    return kernel->name;
}

const lf_parameter *lf_kernel_parameters(const lf_kernel *kernel, size_t *count)
{
    *count = kernel->count;
    return kernel->parameters;
}

static lf_status check_argument(const lf_device *device, const lf_parameter *p,
                                const lf_argument *a, lf_error *err)
{
    if (a->length && !a->data) return FAIL(err, LF_ERR_INPUT, "%s: data is NULL", p->name);
    if (p->role == LF_VALUE && (a->length != 1 || a->on_device))
        return FAIL(err, LF_ERR_INPUT, "%s: a VALUE is one entry in the host's memory", p->name);
    size_t alignment = 1;
    for (size_t f = 0; device->kind == DEVICE_CPU && f < p->type.field_count; f++)
        if (lf_scalar_size(p->type.fields[f].scalar) > alignment)
            alignment = lf_scalar_size(p->type.fields[f].scalar);
    if (a->on_device && device->kind == DEVICE_CUDA) alignment = DEVICE_ALIGNMENT;
    if ((uintptr_t)a->data % alignment)
        return FAIL(err, LF_ERR_INPUT, "%s: data must be aligned to %zu bytes", p->name, alignment);
    return LF_OK;
}

static bool overlap(const lf_device *device, const lf_argument *a, size_t a_size,
                    const lf_argument *b, size_t b_size)
{
    if (!a->length || !b->length) return false;
    if (device->kind != DEVICE_CPU && a->on_device != b->on_device) return false;
    if (device->kind == DEVICE_OPENCL && a->on_device) return a->data == b->data;
    uintptr_t a_start = (uintptr_t)a->data, b_start = (uintptr_t)b->data;
    return a_start < b_start + b->length * b_size && b_start < a_start + a->length * a_size;
}

static bool is_written(const lf_parameter *p)
{
    return p->role != LF_TABLE && p->role != LF_VALUE;
}

/* Puts the arguments in the order of the parameters. */
static lf_status match(const launch *l, const lf_kernel *k, const lf_argument *arguments,
                       size_t count, const lf_argument **matched, lf_error *err)
{
    for (const lf_argument *a = arguments; a < arguments + count; a++) {
        const char *name = a->name ? a->name : "";
        size_t i = signature_find(&l->signature, name, strlen(name));
        if (i == k->count)
            return FAIL(err, LF_ERR_INPUT, "kernel %s has no argument \"%s\"", k->name, name);
        if (matched[i]) return FAIL(err, LF_ERR_INPUT, "%s is given twice", name);
        matched[i] = a;
    }
    for (size_t i = 0; i < k->count; i++) {
        const lf_parameter *p = &k->parameters[i];
        if (!matched[i]) return FAIL(err, LF_ERR_INPUT, "kernel %s needs %s", k->name, p->name);
        if (check_argument(l->device, p, matched[i], err)) return LF_ERR_INPUT;
        for (const lf_parameter *q = k->parameters; q < p; q++)
            if ((is_written(p) || is_written(q)) &&
                overlap(l->device, matched[i], p->type.size, matched[q - k->parameters],
                        q->type.size))
                return FAIL(err, LF_ERR_INPUT, "%s and %s overlap; to work in place, use one INOUT",
                            q->name, p->name);
    }
    return LF_OK;
}

lf_status kernel_launch(launch *l, lf_device *device, const lf_kernel *kernel,
                        const lf_argument *arguments, size_t count, const lf_kernel_params *params,
                        lf_error *err)
{
    const lf_argument *matched[SIGNATURE_MAX_ARGUMENTS] = {};
    launch_begin(l, device, &kernel->source, err);
    if (!params || params->size != sizeof *params)
        return l->status =
                   FAIL(err, LF_ERR_INPUT, "size: start lf_kernel_params from LF_KERNEL_DEFAULTS");
    if ((unsigned)params->tuning.mode > LF_TUNE_NEVER)
        return l->status =
                   FAIL(err, LF_ERR_INPUT, "tuning.mode: %d is not one", params->tuning.mode);
    l->checked = !params->unchecked;
    if (!l->status) l->status = match(l, kernel, arguments, count, matched, err);
    for (size_t i = 0; !l->status && i < kernel->count; i++) {
        const lf_parameter *p = &kernel->parameters[i];
        if (p->role == LF_VALUE)
            launch_value(l, p->name, matched[i]->data, p->type.size);
        else
            launch_bind(l, *matched[i], p->type.size);
    }
    return l->status;
}

lf_status lf_kernel_run(lf_device *device, const lf_kernel *kernel, const lf_argument *arguments,
                        size_t count, const lf_kernel_params *params, lf_placement_report *report,
                        lf_error *err)
{
    launch l;
    if (!kernel_launch(&l, device, kernel, arguments, count, params, err))
        launch_run(&l, params->items,
                   &(run_options){.tuning = params->tuning,
                                  .progress = params->progress,
                                  .progress_user = params->progress_user},
                   report);
    launch_end(&l);
    return l.status;
}
