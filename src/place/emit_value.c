/* Works out the few kinds of condition that the preludes test. Any other is left to the compiler.
 */
#include "place/emit_text.h"

#include "place/text/types.h"

#include <stdlib.h>

/* Loosest first. It lists those that it cannot work out too, so as never to split beneath one. */
static const char *const levels[] = {
    ", = += -= *= /= %= &= |= ^= <<= >>= ?", "||", "&&", "|", "^", "&", "== !=",
};

static const token *last_among(const token *t, const token *end, const char *signs)
{
    const token *found = nullptr;
    for (; t < end; t = token_skip(t))
        if (token_among(t, signs)) found = t;
    return found;
}

/* The right side may have effects, so it decides nothing while the left is unknown. */
static long apply(const token *sign, long left, long right)
{
    if (left == EMIT_UNKNOWN) return EMIT_UNKNOWN;
    if (token_is(sign, left ? "||" : "&&")) return left != 0;
    if (right == EMIT_UNKNOWN) return EMIT_UNKNOWN;
    if (token_among(sign, "|| &&")) return right != 0;
    if (token_among(sign, "== !=")) return (left == right) == token_is(sign, "==");
    return token_is(sign, "|") ? left | right : token_is(sign, "&") ? left & right : EMIT_UNKNOWN;
}

static long size_of(const token *type)
{
    for (lf_scalar scalar = 0; scalar < COUNT(scalar_names); scalar++)
        if (token_is(type, scalar_names[scalar])) return (long)lf_scalar_size(scalar);
    return EMIT_UNKNOWN;
}

static long number_of(token word)
{
    char *end;
    long value = strtol(word.start, &end, 0);
    return word.kind == TOKEN_NUMBER && end == word.start + word.length ? value : EMIT_UNKNOWN;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a condition in our own preludes. */
long emit_value(const token *all, const token *t, const token *end)
{
    if (t >= end) return EMIT_UNKNOWN;
    for (size_t level = 0; level < COUNT(levels); level++) {
        const token *sign = last_among(t, end, levels[level]);
        if (sign) return apply(sign, emit_value(all, t, sign), emit_value(all, sign + 1, end));
    }
    if (token_is(t, "!")) {
        long value = emit_value(all, t + 1, end);
        return value == EMIT_UNKNOWN ? value : !value;
    }
    if (token_is(t, "(") && token_skip(t) == end) return emit_value(all, t + 1, end - 1);
    if (token_is(t, "sizeof") && t + 4 == end) return size_of(t + 2);
    return t + 1 == end ? number_of(token_meaning(all, t)) : EMIT_UNKNOWN;
}
