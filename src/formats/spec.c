#include "formats/spec.h"

#include "base/error.h"
#include "formats/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 4 };

typedef struct generator_form {
    const char *name, *usage;
    generator_kind kind;
    unsigned word_counts; /* A bit for each count of words that may follow the name. */
} generator_form;

static const generator_form forms[] = {
    {"zeros", "zeros:LEN", GENERATE_ZEROS, 1 | 1 << 1},
    {"range", "range:LEN", GENERATE_RANGE, 1 | 1 << 1},
    {"normal", "normal:LEN", GENERATE_NORMAL, 1 | 1 << 1},
    {"random", "random:LEN or random:LEN:LOW:HIGH", GENERATE_RANDOM, 1 | 1 << 1 | 1 << 3},
    {"sorted", "sorted:LEN or sorted:LEN:LOW:HIGH", GENERATE_SORTED, 1 | 1 << 1 | 1 << 3},
    {"runs", "runs:LEN:LOW:HIGH:RUN", GENERATE_RUNS, 1 << 4},
};

static const generator_form *find_form(const char *text)
{
    size_t length = strcspn(text, ":");
    for (const generator_form *form = forms; form < forms + COUNT(forms); form++)
        if (strlen(form->name) == length && !strncmp(text, form->name, length)) return form;
    return nullptr;
}

static bool ends_in_npy(const char *text)
{
    const char *dot = strrchr(text, '.');
    return dot && !strcmp(dot, ".npy");
}

/* Tells numbers, well formed or not, from the names of files. */
static bool looks_numeric(const char *text)
{
    return !text[strspn(text, "0123456789.+-eExN")];
}

static const char *substitute(const char *word, spec_size *size)
{
    if (strcmp(word, "N") != 0 || !size->text) return word;
    size->used = true;
    return size->text;
}

static lf_status parse_count(const char *word, spec_size *size, uint64_t *count, lf_error *err)
{
    if (!number_parse(substitute(word, size), LF_UINT64, count, nullptr)) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "\"%s\" is not a count, such as 1000 or 2.5e6", word);
}

lf_status spec_parse_shape(const char *text, uint64_t most, spec_size *size, npy_shape *shape,
                           lf_error *err)
{
    char words[256], *rest = words;
    bool cut = snprintf(words, sizeof words, "%s", text) >= (int)sizeof words;
    /* A vector type takes one more axis in a file. */
    for (shape->rank = 0; rest && shape->rank < NPY_MAX_RANK - 1;) {
        uint64_t length;
        lf_status status = parse_count(strsep(&rest, "x"), size, &length, nullptr);
        if (status)
            return FAIL(err, status, "\"%s\" is not a length or a shape, such as 2.5e6 or 720x960",
                        text);
        shape->size[shape->rank++] = length;
    }
    if (cut || rest) return FAIL(err, LF_ERR_INPUT, "the shape has too many axes");
    size_t count;
    if (npy_shape_count(shape, &count) && count <= most) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "%s is more than the limit of %" PRIu64, text, most);
}

static lf_status parse_length(const char *text, spec_size *size, spec *out, lf_error *err)
{
    out->has_shape = true;
    return spec_parse_shape(text, LF_MAX_LENGTH, size, &out->shape, err);
}

static lf_status parse_bound(const char *word, spec_size *size, long double *bound, lf_error *err)
{
    char *end;
    const char *text = substitute(word, size);
    *bound = strtold(text, &end);
    if (end != text && !*end && isfinite(*bound)) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "the bound \"%s\" is not a finite number", word);
}

static lf_status parse_bounds(char *const *words, spec_size *size, generator *how, lf_error *err)
{
    how->bounded = true;
    lf_status status = parse_bound(words[0], size, &how->low, err);
    if (!status) status = parse_bound(words[1], size, &how->high, err);
    if (status || how->low < how->high) return status;
    return FAIL(err, LF_ERR_INPUT, "LOW must be below HIGH, which is left out");
}

static lf_status parse_generator(char *text, spec_size *size, spec *out, lf_error *err)
{
    const generator_form *form = find_form(text);
    char *words[MOST_WORDS];
    size_t count = 0;
    for (strsep(&text, ":"); text && count < MOST_WORDS;)
        words[count++] = strsep(&text, ":");
    if (text || !(form->word_counts >> count & 1))
        return FAIL(err, LF_ERR_INPUT, "the form is %s", form->usage);

    generator *how = &out->generator;
    *how = (generator){.kind = form->kind, .run = 1};
    lf_status status = count ? parse_length(words[0], size, out, err) : LF_OK;
    if (!status && count >= 3) status = parse_bounds(words + 1, size, how, err);
    if (!status && count == 4) status = parse_count(words[3], size, &how->run, err);
    return status || how->run ? status : FAIL(err, LF_ERR_INPUT, "RUN must be at least 1");
}

static lf_status parse_input(char *text, spec_size *size, spec *out, lf_error *err)
{
    if (find_form(text)) return parse_generator(text, size, out, err);
    const char *colon = strrchr(text, ':');
    if (looks_numeric(colon ? colon + 1 : text))
        return FAIL(err, LF_ERR_INPUT,
                    "this array is read, so give FILE.npy, or one of random, normal, zeros, range, "
                    "sorted and runs, as in random:1000");
    out->input = text;
    return LF_OK;
}

static lf_status parse_output(char *text, spec_size *size, spec *out, lf_error *err)
{
    const generator_form *form = find_form(text);
    if (form && form->kind != GENERATE_ZEROS)
        return FAIL(err, LF_ERR_INPUT, "this array starts as zeros, so give FILE.npy:LEN or LEN");
    if (form) return parse_generator(text, size, out, err);
    if (looks_numeric(text)) return parse_length(text, size, out, err);
    out->output = text;
    char *colon = ends_in_npy(text) ? nullptr : strrchr(text, ':');
    if (!colon) return LF_OK;
    *colon = '\0';
    if (!*text) out->output = nullptr;
    return parse_length(colon + 1, size, out, err);
}

/* The colon before an INOUT's output, or nullptr. Either path may hold colons of its own. */
static char *find_divide(char *text)
{
    if (!find_form(text)) {
        char *ending = strstr(text, ".npy:");
        return ending ? ending + strlen(".npy") : strrchr(text, ':');
    }
    char *colon = strchr(text, ':');
    while (colon) {
        char *next = strchr(colon + 1, ':'), word[64];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(colon + 1, ":"), colon + 1);
        if (!looks_numeric(word)) break;
        colon = next;
    }
    return colon;
}

static lf_status parse_inout(char *text, spec_size *size, spec *out, lf_error *err)
{
    char *colon = find_divide(text);
    if (colon) {
        *colon = '\0';
        out->output = colon + 1;
        if (looks_numeric(out->output))
            return FAIL(err, LF_ERR_INPUT,
                        "this array is read and written, so give IN.npy:OUT.npy");
    }
    return parse_input(text, size, out, err);
}

lf_status spec_parse(char *text, lf_role role, spec_size *size, spec *out, lf_error *err)
{
    *out = (spec){};
    if (!*text) return FAIL(err, LF_ERR_INPUT, "nothing follows the \"=\"");
    switch (role) {
    case LF_TABLE: return parse_input(text, size, out, err);
    case LF_INOUT: return parse_inout(text, size, out, err);
    case LF_OUT:
    case LF_TALLY: return parse_output(text, size, out, err);
    case LF_VALUE: break;
    }
    if (ends_in_npy(text) || *text == '/')
        out->input = text;
    else
        out->numbers = text;
    return LF_OK;
}

lf_status spec_parse_value(char *text, const lf_type *type, spec_size *size, void *value,
                           lf_error *err)
{
    size_t count = 1;
    for (const char *c = text; *c; c++)
        count += *c == ',';
    if (count != type->field_count)
        return FAIL(err, LF_ERR_INPUT, "%s takes %zu number%s, not %zu", type->name,
                    type->field_count, type->field_count == 1 ? "" : "s with commas between",
                    count);
    for (const lf_field *field = type->fields; text; field++) {
        const char *word = substitute(strsep(&text, ","), size);
        lf_status status = number_parse(word, field->scalar, (char *)value + field->offset, err);
        if (status && *field->path) error_prefix(err, "%s", field->path + 1);
        if (status) return status;
    }
    return LF_OK;
}
