#include "formats/span.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

span span_of(const char *text)
{
    return (span){text, text + strlen(text)};
}

span span_cut(span *rest, char mark)
{
    const char *found = memchr(rest->at, mark, span_length(*rest));
    span before = {rest->at, found ? found : rest->end};
    rest->at = found ? found + 1 : rest->end;
    return before;
}

bool span_equals(span a, span b)
{
    return span_length(a) == span_length(b) && !strncasecmp(a.at, b.at, span_length(a));
}

bool span_starts(span s, const char *start)
{
    return span_length(s) >= strlen(start) && !strncasecmp(s.at, start, strlen(start));
}

bool span_among(span s, const char *words)
{
    for (span rest = span_of(words); rest.at < rest.end;)
        if (span_equals(s, span_cut(&rest, ' '))) return true;
    return false;
}

/* Where the quote at `at` closes. Two quotes in a row stand for one. */
static const char *closing_quote(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        if (*at != '"') continue;
        if (at + 1 == end || at[1] != '"') break;
        at++;
    }
    return at;
}

size_t span_split(span row, char separator, span *fields, size_t most)
{
    size_t count = 0;
    bool loose = separator == ' ';
    for (const char *at = row.at; count < most; at++) {
        while (at < row.end && is_gap(*at) && (loose || *at != separator))
            at++;
        if (at == row.end && loose) break;
        bool quoted = at < row.end && *at == '"';
        span field = {at + quoted, quoted ? closing_quote(at, row.end) : at};
        at = field.end;
        while (at < row.end && (loose ? !is_gap(*at) : *at != separator))
            at++;
        if (!quoted) field.end = at;
        fields[count++] = span_trim(field);
        if (at == row.end) break;
    }
    return count;
}

static bool rare_number(span s, double *number)
{
    char text[64], *end = text, *after;
    if (span_length(s) >= sizeof text) return false;
    for (const char *c = s.at; c < s.end; c++) {
        bool mathematica = *c == '*' && c + 1 < s.end && c[1] == '^';
        *end++ = (char)(mathematica || *c == 'D' || *c == 'd' ? 'e' : *c == ',' ? '.' : *c);
        c += mathematica;
    }
    *end = '\0';
    *number = strtod(text, &after);
    return after == end && end > text;
}

/* Appends digits to *whole, and says how many. */
static ptrdiff_t take_digits(span *s, uint64_t *whole)
{
    const char *start = s->at;
    for (; s->at < s->end && (unsigned)(*s->at - '0') < 10; s->at++)
        *whole = 10 * *whole + (uint64_t)(*s->at - '0');
    return s->at - start;
}

static bool take_minus(span *s)
{
    if (s->at == s->end) return false;
    bool minus = *s->at == '-';
    s->at += minus | (*s->at == '+');
    return minus;
}

/* strtod would take most of the time from file to picture. */
bool span_number(span s, double *number)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    span rest = s;
    uint64_t whole = 0, exponent = 0;
    bool minus = take_minus(&rest);
    ptrdiff_t digits = take_digits(&rest, &whole), power = 0;
    if (rest.at < rest.end && *rest.at == '.') {
        rest.at++;
        power = -take_digits(&rest, &whole);
        digits -= power;
    }
    if (rest.at < rest.end && (*rest.at | ' ') == 'e' && span_length(rest) <= sizeof "e+00") {
        rest.at++;
        bool small = take_minus(&rest);
        if (!take_digits(&rest, &exponent)) return false;
        power += small ? -(ptrdiff_t)exponent : (ptrdiff_t)exponent;
    }
    if (rest.at < rest.end || digits < 1 || digits > 19 || labs(power) >= (long)COUNT(tens))
        return rare_number(s, number);
    double size = power < 0 ? (double)whole / tens[-power] : (double)whole * tens[power];
    *number = copysign(size, 0.5 - minus);
    return true;
}

bool span_count(span s, size_t *count)
{
    uint64_t whole = 0;
    ptrdiff_t digits = take_digits(&s, &whole);
    *count = whole;
    return digits > 0 && digits <= 19 && s.at == s.end;
}

span_shown span_show(span s)
{
    span_shown shown = {};
    for (size_t i = 0; i < span_length(s) && i + 1 < sizeof shown.text; i++)
        shown.text[i] = (char)(s.at[i] == '\t'                    ? ' '
                               : s.at[i] >= ' ' && s.at[i] <= '~' ? s.at[i]
                                                                  : '?');
    return shown;
}
