/* Which files `lightfast run` writes, and which it must not. */
#include "cli/run.h"

#include "base/error.h"

#include <limits.h>
#include <stdlib.h>

static lf_status write_array(FILE *stream, void *user, lf_error *err)
{
    const binding *one = user;
    return npy_write_entries(stream, &one->parameter->type, &one->array.shape, one->array.data,
                             err);
}

static bool replaces_its_input(const binding *one)
{
    return one->spec.input && one->spec.output && file_is_same(one->spec.input, one->spec.output);
}

static lf_status add_output(output_set *files, binding *one, lf_error *err)
{
    const spec *s = &one->spec;
    if (one->parameter->role == LF_INOUT && s->input && !s->output)
        return FAIL(err, LF_ERR_INPUT,
                    "say where the result goes: %s:OUT.npy, or %s:%s to replace the input",
                    s->input, s->input, s->input);
    if (!replaces_its_input(one))
        return output_set_add(files, s->output, "", write_array, one, err);
    if (one->array.fields_left_out)
        return FAIL(err, LF_ERR_INPUT, "replacing the input would lose the fields that %s lacks",
                    one->parameter->type.name);
    /* Writing through a link would empty the file while it is still mapped. */
    char target[PATH_MAX];
    const char *path = realpath(s->output, target) ? target : s->output;
    return output_set_add(files, path, "", write_array, one, err);
}

static bool may_be_replaced(const bindings *bound, const char *input)
{
    for (const binding *one = bound->each; one < bound->each + bound->count; one++)
        if (replaces_its_input(one) && file_is_same(one->spec.input, input)) return true;
    return false;
}

static lf_status check_files(const kernel_run *run, lf_error *err)
{
    const bindings *bound = &run->bound;
    const char **inputs = calloc(bound->count + 1, sizeof *inputs);
    if (!inputs) return FAIL(err, LF_ERR_MEMORY, "no memory to name the inputs");
    size_t count = 0;
    inputs[count++] = run->flags.path;
    for (const binding *one = bound->each; one < bound->each + bound->count; one++)
        if (one->spec.input && !may_be_replaced(bound, one->spec.input))
            inputs[count++] = one->spec.input;
    lf_status status = output_set_check(&run->files, (input_paths){inputs, count}, err);
    free(inputs);
    return status;
}

lf_status run_prepare_files(kernel_run *run, lf_error *err)
{
    bindings *bound = &run->bound;
    lf_status status = LF_OK;
    for (binding *one = bound->each; !status && one < bound->each + bound->count; one++)
        status = binding_blame(one, add_output(&run->files, one, err), err);
    /* The report comes last, so that it can give the time that the rest took. */
    if (!status)
        status = output_set_add(&run->files, run->own.report.text, "", run_write_report, run, err);
    return status ? status : check_files(run, err);
}
