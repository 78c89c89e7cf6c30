#include "formats/bindings.h"

#include "base/error.h"
#include "base/option.h"

#include <stdlib.h>
#include <string.h>

constexpr uint64_t MOST_ITEMS = 1000000000000000;

static const struct {
    const char *word, *example;
} roles[] = {
    [LF_TABLE] = {"TABLE", "FILE.npy"},       [LF_OUT] = {"OUT", "FILE.npy:LEN"},
    [LF_INOUT] = {"INOUT", "IN.npy:OUT.npy"}, [LF_TALLY] = {"TALLY", "FILE.npy:LEN"},
    [LF_VALUE] = {"VALUE", "NUMBER"},
};

lf_status binding_blame(const binding *one, lf_status status, lf_error *err)
{
    if (status) error_prefix(err, "%.300s", one->word);
    return status;
}

static lf_status refuse_unknown(const bindings *bound, const char *name, lf_error *err)
{
    lf_error names = {""};
    for (const binding *one = bound->each; one < bound->each + bound->count; one++) {
        const char *known = one->parameter->name;
        if (option_resembles(name, known))
            return FAIL(err, LF_ERR_INPUT, "%s: no such parameter; did you mean %s?", name, known);
        size_t used = strlen(names.message);
        snprintf(names.message + used, sizeof names.message - used, "%s%s", used ? ", " : "",
                 known);
    }
    return FAIL(err, LF_ERR_INPUT, "%s: no such parameter; the kernel has %s", name,
                bound->count ? names.message : "none");
}

static lf_status assign_word(bindings *bound, const char *word, lf_error *err)
{
    char name[200];
    size_t length = strcspn(word, "=");
    if (!length || !word[length])
        return FAIL(err, LF_ERR_INPUT, "\"%.200s\" is not NAME=SPEC", word);
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    for (binding *one = bound->each; one < bound->each + bound->count; one++) {
        if (strcmp(one->parameter->name, name) != 0) continue;
        if (one->word) return FAIL(err, LF_ERR_INPUT, "%s: given twice", name);
        one->word = word;
        one->pieces = strdup(word + length + 1);
        return one->pieces ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for the arguments");
    }
    return refuse_unknown(bound, name, err);
}

static lf_status parse_spec(binding *one, spec_size *size, lf_error *err)
{
    const lf_parameter *p = one->parameter;
    if (!one->word)
        return FAIL(err, LF_ERR_INPUT, "%s(%s, %s) has no argument; add %s=%s", roles[p->role].word,
                    p->type.name, p->name, p->name, roles[p->role].example);
    return binding_blame(one, spec_parse(one->pieces, p->role, size, &one->spec, err), err);
}

static lf_status read_input(binding *one, unsigned threads, lf_error *err)
{
    const lf_parameter *p = one->parameter;
    npy_array *array = &one->array;
    lf_status status = npy_read(one->spec.input, array, err);
    if (!status) status = npy_convert_entries(array, &p->type, threads, err);
    if (!status && p->role == LF_VALUE && array->count != 1)
        status = FAIL(err, LF_ERR_INPUT, "%s has %zu entries, and a value needs one", array->name,
                      array->count);
    if (status) error_prefix(err, "%s", p->name);
    one->spec.has_shape = true;
    one->spec.shape = array->shape;
    return status;
}

/* Gives the first array of the roles in the mask whose length is known, or nullptr. */
static const binding *find_length(const bindings *bound, unsigned role_mask, const binding **rival)
{
    const binding *first = nullptr;
    size_t first_count = 0, count;
    for (const binding *one = bound->each; one < bound->each + bound->count; one++) {
        if (!(role_mask >> one->parameter->role & 1) || !one->spec.has_shape) continue;
        npy_shape_count(&one->spec.shape, &count);
        if (first && count != first_count) *rival = one;
        if (first) continue;
        first = one;
        first_count = count;
    }
    return first;
}

/* An item usually writes one entry. Failing that, it usually reads one. */
static lf_status infer_items(bindings *bound, npy_shape *shape, lf_error *err)
{
    const binding *rival = nullptr,
                  *found = find_length(bound, 1 << LF_OUT | 1 << LF_INOUT, &rival);
    if (!found) found = find_length(bound, 1 << LF_TABLE, &rival);
    if (!found)
        return FAIL(err, LF_ERR_INPUT, "-n ITEMS is needed, since no array gives the count");
    if (rival)
        return FAIL(err, LF_ERR_INPUT, "-n ITEMS is needed, since %s and %s differ in length",
                    found->parameter->name, rival->parameter->name);
    *shape = found->spec.shape;
    bound->items_from = found->parameter->name;
    return LF_OK;
}

static lf_status count_items(bindings *bound, const char *text, spec_size *size, npy_shape *shape,
                             lf_error *err)
{
    lf_status status = text ? spec_parse_shape(text, MOST_ITEMS, size, shape, err)
                            : infer_items(bound, shape, err);
    if (status && text) error_prefix(err, "-n (--items)");
    size_t count = 0;
    if (!status) npy_shape_count(shape, &count);
    bound->items = count;
    return status;
}

static lf_status make_value(binding *one, spec_size *size, lf_error *err)
{
    const lf_parameter *p = one->parameter;
    lf_status status = npy_new_entries(p->name, &p->type, &(npy_shape){}, &one->array, err);
    if (status) return status;
    status = spec_parse_value(one->spec.numbers, &p->type, size, one->array.data, err);
    return binding_blame(one, status, err);
}

static lf_status make_array(binding *one, const binding_request *request, const npy_shape *items,
                            lf_error *err)
{
    const lf_parameter *p = one->parameter;
    const npy_shape *shape = one->spec.has_shape ? &one->spec.shape : items;
    size_t count;
    if (!npy_shape_count(shape, &count) || count > LF_MAX_LENGTH)
        return FAIL(err, LF_ERR_INPUT,
                    "%s needs a length: there are too many items for an entry each", p->name);
    lf_status status = npy_new_entries(p->name, &p->type, shape, &one->array, err);
    if (status) return status;
    status = generator_fill(&one->spec.generator, request->seed, p->name, &p->type, one->array.data,
                            count, request->threads, err);
    return binding_blame(one, status, err);
}

/* Every word is checked before any file is read, and files are read before the items are counted.
 */
static lf_status bind_all(bindings *bound, const binding_request *request, lf_error *err)
{
    binding *end = bound->each + bound->count;
    spec_size size = {request->size, false};
    npy_shape items;
    lf_status status = LF_OK;
    for (size_t i = 0; !status && i < request->word_count; i++)
        status = assign_word(bound, request->words[i], err);
    for (binding *one = bound->each; !status && one < end; one++)
        status = parse_spec(one, &size, err);
    for (binding *one = bound->each; !status && one < end; one++) {
        if (one->spec.numbers) status = make_value(one, &size, err);
        if (one->spec.input) status = read_input(one, request->threads, err);
    }
    if (!status) status = count_items(bound, request->items, &size, &items, err);
    for (binding *one = bound->each; !status && one < end; one++)
        if (!one->array.data) status = make_array(one, request, &items, err);
    bound->uses_size = size.used;
    return status;
}

lf_status bindings_create(const lf_kernel *kernel, const binding_request *request, bindings *out,
                          lf_error *err)
{
    size_t count;
    const lf_parameter *parameters = lf_kernel_parameters(kernel, &count);
    *out = (bindings){.each = calloc(count + 1, sizeof *out->each),
                      .arguments = calloc(count + 1, sizeof *out->arguments)};
    if (!out->each || !out->arguments)
        return FAIL(err, LF_ERR_MEMORY, "no memory for the arguments");
    out->count = count;
    for (size_t i = 0; i < count; i++)
        out->each[i].parameter = &parameters[i];
    lf_status status = bind_all(out, request, err);
    for (size_t i = 0; i < count; i++) {
        const npy_array *array = &out->each[i].array;
        out->arguments[i] =
            (lf_argument){.name = parameters[i].name, .data = array->data, .length = array->count};
    }
    return status;
}

void bindings_free(bindings *bound)
{
    for (size_t i = 0; i < bound->count; i++) {
        npy_close(&bound->each[i].array);
        free(bound->each[i].pieces);
    }
    free(bound->each);
    free(bound->arguments);
    *bound = (bindings){};
}
