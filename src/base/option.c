/* Checking the values that flags and files gave. */
#include "base/option.h"

#include "base/error.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool option_applies(const option *row, unsigned variants)
{
    return !row->variants || (row->variants & variants) == variants;
}

bool option_parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && end[strspn(end, " \t\r\n")] == '\0';
}

lf_status option_blame(const option_value *value, lf_status status, lf_error *err)
{
    if (status == LF_OK) return LF_OK;
    const option *row = value->row;
    bool by_flag = value->given && !value->tree;
    if (!by_flag && row->key)
        error_prefix(err, "%s: %s", value->origin, row->key);
    else if (row->letter)
        error_prefix(err, "-%c (--%s)", row->letter, row->flag);
    else
        error_prefix(err, "--%s", row->flag);
    return status;
}

void option_list_choices(const option *row, char *list, size_t size)
{
    list[0] = '\0';
    for (const option_choice *choice = row->choices; choice->name; choice++) {
        size_t used = strlen(list);
        if (!choice->unbuilt)
            snprintf(list + used, size - used, "%s%s", used ? ", " : "", choice->name);
    }
}

static lf_status refuse_unbuilt(const char *feature, lf_error *err)
{
    return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: %s", feature);
}

/* NaN unless the value is a number, written as one or as text. */
static double as_number(const option_value *value)
{
    double number;
    if (!value->text) return value->number;
    if (strcasecmp(value->text, "true") == 0) return 1;
    if (strcasecmp(value->text, "false") == 0) return 0;
    return option_parse_number(value->text, &number) ? number : NAN;
}

static lf_status refuse_value(const option_value *value, const char *wanted, lf_error *err)
{
    if (value->text)
        return FAIL(err, LF_ERR_INPUT, "must be %s, not \"%.80s\"", wanted, value->text);
    if (isnan(value->number))
        return FAIL(err, LF_ERR_INPUT, "must be %s, not a list or an object", wanted);
    return FAIL(err, LF_ERR_INPUT, "must be %s, not %.15g", wanted, value->number);
}

static lf_status refuse_choice(const option_value *value, const char *how_many, lf_error *err)
{
    char list[400], wanted[420];
    option_list_choices(value->row, list, sizeof list);
    snprintf(wanted, sizeof wanted, "%s of %s", how_many, list);
    return refuse_value(value, wanted, err);
}

static lf_status check_number(option_value *value, lf_error *err)
{
    const option *row = value->row;
    double number = as_number(value);
    bool whole = row->type == OPTION_WHOLE;
    if (number >= row->min && number <= row->max && (!whole || number == floor(number))) {
        value->number = number;
        return LF_OK;
    }
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a %snumber from %g to %g", whole ? "whole " : "", row->min,
             row->max);
    return refuse_value(value, whole && row->max == 1 ? "0 or 1" : wanted, err);
}

static lf_status check_choice(option_value *value, lf_error *err)
{
    double number = value->row->numbered ? as_number(value) : NAN;
    for (const option_choice *choice = value->row->choices; choice->name; choice++) {
        bool named = value->text && strcasecmp(value->text, choice->name) == 0;
        if (!named && number != choice->value) continue;
        if (choice->unbuilt)
            return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: %s (%s)", choice->unbuilt,
                        choice->name);
        value->number = choice->value;
        value->text = choice->name;
        return LF_OK;
    }
    return refuse_choice(value, "one", err);
}

/* The bits that the letters stand for, or -1 if one is not among the choices. */
static int letter_bits(const char *letters, const option_choice *choices)
{
    int bits = 0;
    for (; *letters; letters++) {
        const option_choice *choice = choices;
        while (choice->name && choice->name[0] != toupper((unsigned char)*letters))
            choice++;
        if (!choice->name) return -1;
        bits |= choice->value;
    }
    return bits;
}

static lf_status check_letters(option_value *value, lf_error *err)
{
    double number = as_number(value);
    if (isnan(number) && value->text) number = letter_bits(value->text, value->row->choices);
    if (!(number >= 0 && number < 1e9 && number == floor(number)))
        return refuse_choice(value, "any", err);
    int unclaimed = (int)number;
    for (const option_choice *choice = value->row->choices; choice->name; choice++) {
        if ((unclaimed & choice->value) && choice->unbuilt)
            return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: %s (%s)", choice->unbuilt,
                        choice->name);
        unclaimed &= ~choice->value;
    }
    value->number = number;
    return unclaimed ? refuse_choice(value, "any", err) : LF_OK;
}

static lf_status check_unbuilt(const option_value *value, lf_error *err)
{
    double number = as_number(value);
    const char *harmless = value->row->fallback;
    if (number == 0 || (harmless && number == strtod(harmless, nullptr))) return LF_OK;
    return refuse_unbuilt(value->row->unbuilt, err);
}

static lf_status check(option_value *value, lf_error *err)
{
    switch (value->row->type) {
    case OPTION_WHOLE:
    case OPTION_REAL: return check_number(value, err);
    case OPTION_CHOICE: return check_choice(value, err);
    case OPTION_LETTERS: return check_letters(value, err);
    case OPTION_TEXT: return value->text ? LF_OK : refuse_value(value, "text in quotes", err);
    case OPTION_UNBUILT: return check_unbuilt(value, err);
    default: return LF_OK;
    }
}

lf_status option_resolve(const option_table *table, unsigned variants, const option_value *slots,
                         const char *origin, void *out, lf_error *err)
{
    lf_status first = LF_OK;
    for (size_t i = 0; i < table->count; i++) {
        const option *row = &table->rows[i];
        if (!option_applies(row, variants)) continue;
        option_value *field = (option_value *)((char *)out + row->offset);
        /* Several rows may name one field. The first gives its fallback. */
        option_value value = {.text = row->fallback, .origin = origin, .row = row};
        if (row->fallback) check(&value, nullptr);
        if (!field->row) *field = value;
        if (!slots[i].given) continue;
        value = slots[i];
        value.row = row;
        lf_error *report = first ? nullptr : err;
        lf_status status = option_blame(&value, check(&value, report), report);
        if (status == LF_OK) *field = value;
        if (!first) first = status;
    }
    return first;
}

lf_status option_read_share(const option_value *value, double *share, lf_error *err)
{
    *share = value->number;
    if (value->text) {
        char *end;
        *share = strtod(value->text, &end);
        end += strspn(end, " ");
        if (*end) *share = strcmp(end, "%") == 0 ? *share / 100 : NAN;
    }
    if (*share > 0 && *share < 1) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "must be above 0 and below 100%%, such as 1%% or 0.01");
}
