/* Splitting a command line. Where there are no operands, whatever follows a flag is its value
 * unless it is a flag itself. */
#include "base/error.h"
#include "base/option.h"

#include <ctype.h>
#include <string.h>

static bool is_flag(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

static bool names_row(const char *flag, const option *row)
{
    if (flag[1] == '-') return row->flag && strcmp(flag + 2, row->flag) == 0;
    return flag[1] == row->letter && flag[2] == '\0';
}

static lf_status refuse_unknown(const option_table *table, const char *flag, lf_error *err)
{
    const char *name = flag + strspn(flag, "-");
    for (const option *row = table->rows; row < table->rows + table->count; row++) {
        if (row->flag && option_resembles(name, row->flag))
            return FAIL(err, LF_ERR_INPUT, "%s: unknown flag; did you mean --%s?", flag, row->flag);
    }
    return FAIL(err, LF_ERR_INPUT, "%s: unknown flag; --help lists the flags", flag);
}

static lf_status gather_flag(const option_table *table, unsigned variants, const char *flag,
                             const char *text, option_value *slots, lf_error *err)
{
    bool known = false;
    for (size_t i = 0; i < table->count; i++) {
        const option *row = &table->rows[i];
        if (!names_row(flag, row)) continue;
        known = true;
        if (!option_applies(row, variants)) continue;
        if (!text) text = row->bare;
        if (!text) return FAIL(err, LF_ERR_INPUT, "%s: needs a value", flag);
        slots[i] = (option_value){.given = true, .text = text};
        return LF_OK;
    }
    if (!known) return refuse_unknown(table, flag, err);
    if (variants & (variants - 1)) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "%s: does not apply to %s", flag,
                table->variant_names[__builtin_ctz(variants)]);
}

lf_status option_gather_flags(const option_table *table, unsigned variants, int argc,
                              char *const *argv, option_value *slots, lf_error *err)
{
    lf_status first = LF_OK;
    for (int i = 0; i < argc; i++) {
        const char *word = argv[i];
        if (!is_flag(word)) {
            if (!first) first = FAIL(err, LF_ERR_INPUT, "\"%.200s\" follows no flag", word);
            continue;
        }
        char flag[64];
        size_t length = strcspn(word, "=");
        snprintf(flag, sizeof flag, "%.*s", (int)length, word);
        const char *text = nullptr;
        if (word[length])
            text = word + length + 1;
        else if (i + 1 < argc && !is_flag(argv[i + 1]))
            text = argv[++i];
        lf_status status = gather_flag(table, variants, flag, text, slots, first ? nullptr : err);
        if (!first) first = status;
    }
    return first;
}

static bool wants_next_word(const option_table *table, const char *word)
{
    for (const option *row = table->rows; row < table->rows + table->count; row++)
        if (names_row(word, row)) return !row->bare;
    return false;
}

lf_status option_gather_next(const option_table *table, int argc, char *const *argv, int *at,
                             option_value *slots, const char **operand, lf_error *err)
{
    char *const *words = argv + (*at)++;
    *operand = is_flag(words[0]) ? nullptr : words[0];
    if (*operand) return LF_OK;
    bool pair = *at < argc && wants_next_word(table, words[0]) && !is_flag(words[1]);
    *at += pair;
    return option_gather_flags(table, 1, 1 + pair, words, slots, err);
}
