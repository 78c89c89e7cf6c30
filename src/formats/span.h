/* Pieces of a text that is not ours to change, and the numbers in them. */
#ifndef FORMATS_SPAN_H
#define FORMATS_SPAN_H

#include <stddef.h>
#include <stdint.h>

typedef struct span {
    const char *at, *end;
} span;

static inline size_t span_length(span s)
{
    return (size_t)(s.end - s.at);
}

static inline bool is_gap(char c)
{
    return (unsigned char)c <= ' ';
}

static inline span span_trim(span s)
{
    while (s.at < s.end && is_gap(*s.at))
        s.at++;
    while (s.at < s.end && is_gap(s.end[-1]))
        s.end--;
    return s;
}

span span_of(const char *text);

/* Gives what comes before `mark`, or everything, and leaves in `rest` what comes after. */
span span_cut(span *rest, char mark);

/* These three ignore letter case. `words` are parted by spaces. */
bool span_equals(span a, span b);
bool span_starts(span s, const char *start);
bool span_among(span s, const char *words);

/* Stores the fields of a row, less their quotes and the gaps about them, and says how many, which
 * is at most `most`. A `separator` of ' ' stands for any run of gaps. */
size_t span_split(span row, char separator, span *fields, size_t most);

/* Whether all of `s` is a number. It takes a decimal comma, and Fortran's and Mathematica's
 * exponents. The last bit of a number with over 15 digits may differ from strtod's. */
bool span_number(span s, double *number);
bool span_count(span s, size_t *count);

/* The start of a text, fit for a message. */
typedef struct span_shown {
    char text[48];
} span_shown;

span_shown span_show(span s);

#endif
