#include "formats/json_read.h"

#include "base/error.h"
#include "base/option.h"
#include "formats/json_array.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* The last character before `at` that is not a space, or `text` if there is none. */
static const char *before(const char *text, const char *at)
{
    while (at > text)
        if (!isspace((unsigned char)*--at)) break;
    return at;
}

/* Names the habits from other languages that JSON forbids. Where cJSON expects a key, it stops one
 * character past the fault. */
static const char *likely_cause(const char *text, const char *fault)
{
    const char *last = before(text, fault), *word = fault + (*fault == '-');
    if ((*fault == ']' && *last == ',') || (*last == '}' && *before(text, last) == ','))
        return "a comma cannot end a list or an object";
    if (*fault == '/' || *fault == '#' || *last == '#') return "JSON has no comments";
    if (*fault == '\'' || *last == '\'') return "JSON text takes double quotes";
    if (*fault == '\\') return "write a backslash twice, or use /";
    if (strncasecmp(word, "nan", 3) == 0 || strncasecmp(word, "inf", 3) == 0)
        return "write \"_NaN_\", \"_Inf_\" or \"-_Inf_\", with the quotes";
    return nullptr;
}

static lf_status refuse_syntax(const char *text, const char *fault, lf_error *err)
{
    size_t line = 1, column = 1;
    long depth = 0;
    for (const char *at = text; at < fault; at++) {
        bool continues_character = (*at & 0xC0) == 0x80;
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + !continues_character;
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    const char *cause = likely_cause(text, fault);
    int shown = 0;
    while (shown < 24 && fault[shown] >= ' ' && fault[shown] <= '~')
        shown++;
    if (depth >= CJSON_NESTING_LIMIT)
        error_set(err, "JSON nested deeper than %d levels", CJSON_NESTING_LIMIT);
    else if (cause)
        error_set(err, "malformed JSON: %s", cause);
    else if (!*fault)
        error_set(err, "the JSON ends too early");
    else if (shown == 0)
        error_set(err, "malformed JSON");
    else
        error_set(err, "malformed JSON at or just before '%.*s'", shown, fault);
    error_prefix(err, "line %zu, column %zu", line, column);
    return LF_ERR_INPUT;
}

lf_status json_parse(const char *text, size_t size, cJSON **out, lf_error *err)
{
    const char *end = text;
    *out = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    if (*out) return LF_OK;
    if (memchr(text, '\0', size))
        return FAIL(err, LF_ERR_INPUT, "is binary or UTF-16; JSON must be saved as UTF-8");
    return refuse_syntax(text, end, err);
}

bool json_is_inline(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '{';
}

lf_status json_number(const cJSON *node, double *number, lf_error *err)
{
    const char *text = cJSON_GetStringValue(node);
    if (cJSON_IsNumber(node))
        *number = node->valuedouble;
    else if (cJSON_IsBool(node))
        *number = cJSON_IsTrue(node);
    else if (!text)
        return FAIL(err, LF_ERR_INPUT, "expected a number, not a list, an object or null");
    else if (strcmp(text, "_NaN_") == 0)
        *number = NAN;
    else if (strcmp(text, "_Inf_") == 0 || strcmp(text, "+_Inf_") == 0)
        *number = INFINITY;
    else if (strcmp(text, "-_Inf_") == 0)
        *number = -INFINITY;
    else if (!option_parse_number(text, number))
        return FAIL(err, LF_ERR_INPUT, "expected a number, not \"%.80s\"", text);
    return LF_OK;
}

lf_status json_member_numbers(const cJSON *object, const char *key, double *numbers, size_t count,
                              lf_error *err)
{
    const cJSON *member = cJSON_GetObjectItem(object, key);
    if (!member) return FAIL(err, LF_ERR_INPUT, "%s is missing", key);
    lf_status status = json_vector_read(member, numbers, count, count, err);
    for (size_t i = 0; i < count && !status; i++)
        if (!isfinite(numbers[i])) status = FAIL(err, LF_ERR_INPUT, "must be finite");
    if (status) error_prefix(err, "%s", key);
    return status;
}
