#include "formats/mesh_scan.h"

#include "base/file.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE, GAP, ROW_END };

/* The data ends in a NUL, so scanning needs no other bound. */
static const unsigned char kinds[256] = {
    [' '] = GAP,      ['\t'] = GAP,     [','] = GAP,     [';'] = GAP,     ['"'] = GAP,
    ['\n'] = ROW_END, ['\r'] = ROW_END, ['#'] = ROW_END, ['%'] = ROW_END, ['\0'] = ROW_END,
};

static int kind(const char *at)
{
    return kinds[(unsigned char)*at];
}

static size_t line_number(const scanner *s)
{
    size_t line = 1;
    for (const char *c = s->data; c < s->at && c + 1 < s->end; c++)
        line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return line;
}

void scan_fail(scanner *s, lf_status status, const char *format, ...)
{
    if (s->status) return;
    char cause[sizeof(lf_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (s->binary)
        error_set(s->err, "%s: byte %td: %s", s->path, s->at - s->data, cause);
    else
        error_set(s->err, "%s:%zu: %s", s->path, line_number(s), cause);
    s->status = status;
    s->at = s->end;
}

bool scan_row_has_more(scanner *s)
{
    while (kind(s->at) == GAP)
        s->at++;
    return kind(s->at) == VALUE;
}

static void pass_line(scanner *s)
{
    while (s->at < s->end && *s->at != '\n' && *s->at != '\r')
        s->at++;
    if (s->at < s->end) s->at++;
}

static void pass_empty_rows(scanner *s)
{
    while (!scan_row_has_more(s) && s->at < s->end)
        pass_line(s);
}

void scan_skip_row(scanner *s)
{
    pass_line(s);
    pass_empty_rows(s);
}

void scan_end_row(scanner *s)
{
    if (scan_row_has_more(s))
        scan_fail(s, LF_ERR_INPUT, "the row has too many values%s",
                  memchr(s->data, ',', (size_t)(s->at - s->data))
                      ? " (commas part values, so write decimals with a point)"
                      : "");
    scan_skip_row(s);
}

void scan_skip_titles(scanner *s)
{
    while (s->at < s->end && !strchr("0123456789+", *s->at))
        scan_skip_row(s);
}

void scan_end_file(scanner *s, size_t count, const char *what)
{
    if (s->at < s->end)
        scan_fail(s, LF_ERR_INPUT, "the header gives %zu %s, but more rows follow", count, what);
}

scanner scan_open(const char *path, lf_error *err)
{
    scanner s = {.path = path, .err = err};
    s.at = s.end = "";
    size_t size = 0;
    s.status = file_read(path, &s.data, &size, err);
    if (s.status) return s;
    s.at = s.data;
    s.end = s.data + size;
    if (!strncmp(s.at, "\xff\xfe", 2) || !strncmp(s.at, "\xfe\xff", 2))
        scan_fail(&s, LF_ERR_INPUT, "the file is in UTF-16; save it as UTF-8 or ASCII");
    if (!strncmp(s.at, "\xef\xbb\xbf", 3)) s.at += 3;
    pass_empty_rows(&s);
    return s;
}

lf_status scan_close(scanner *s)
{
    free(s->data);
    s->data = nullptr;
    return s->status;
}

static void refuse_value(scanner *s, const char *what)
{
    char shown[41] = "";
    for (size_t i = 0; i + 1 < sizeof shown && kind(s->at + i) == VALUE; i++)
        shown[i] = (char)(s->at[i] > ' ' && s->at[i] <= '~' ? s->at[i] : '?');
    if (shown[0])
        scan_fail(s, LF_ERR_INPUT, "expected %s, but found \"%s\"", what, shown);
    else
        scan_fail(s, LF_ERR_INPUT, "expected %s, but the %s ends", what,
                  s->at == s->end ? "file" : "row");
}

double scan_number(scanner *s, const char *what)
{
    if (scan_row_has_more(s)) {
        /* Most values are node numbers, on which strtod would spend most of the reader's time. */
        uint64_t whole = 0;
        const char *digit = s->at;
        for (; *digit >= '0' && *digit <= '9'; digit++)
            whole = 10 * whole + (uint64_t)(*digit - '0');
        if (kind(digit) != VALUE && digit - s->at < 19) {
            s->at = digit;
            return (double)(int64_t)whole;
        }
        char *after;
        double value = strtod(s->at, &after);
        if (kind(after) != VALUE && isfinite(value)) {
            s->at = after;
            return value;
        }
    }
    refuse_value(s, what);
    return 0;
}

int64_t scan_whole(scanner *s, const char *what, int64_t lowest, int64_t highest)
{
    double value = scan_number(s, what);
    if (value < (double)lowest || value > (double)highest || value != (double)(int64_t)value)
        scan_fail(s, LF_ERR_INPUT, "expected %s from %" PRId64 " to %" PRId64 ", but found %.16g",
                  what, lowest, highest, value);
    return s->status ? lowest : (int64_t)value;
}

void scan_point(scanner *s, double point[3])
{
    point[0] = scan_number(s, "a number for x");
    point[1] = scan_number(s, "a number for y");
    point[2] = scan_number(s, "a number for z");
}

void *scan_allocate(scanner *s, size_t count, size_t values, size_t size, const char *what)
{
    /* A value takes a digit and a gap at least. */
    if (count > ((size_t)(s->end - s->at) + 1) / (2 * values))
        scan_fail(s, LF_ERR_INPUT, "the header gives %zu %s, but the file is too short for them",
                  count, what);
    if (s->status) return nullptr;
    void *items = calloc(count ? count : 1, size);
    if (!items) scan_fail(s, LF_ERR_MEMORY, "no memory for %zu %s", count, what);
    return items;
}
