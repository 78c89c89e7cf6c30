#include "cli/cli.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void print_version(void)
{
    puts("lightfast " LIGHTFAST_VERSION);
}

void print_text(FILE *stream, const char *text)
{
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, stream);
}

int print_error(const lf_error *err)
{
    fflush(stdout);
    fputs("lightfast: ", stderr);
    print_text(stderr, err->message);
    fputc('\n', stderr);
    return EXIT_FAILURE;
}

int print_long_error(const lf_error *err)
{
    lf_error first = *err;
    char *rest = first.message;
    strsep(&rest, "\n");
    int status = print_error(&first);
    while (rest && *rest) {
        print_text(stderr, strsep(&rest, "\n"));
        fputc('\n', stderr);
    }
    return status;
}

void print_row(FILE *out, const char *title, const char *format, ...)
{
    lf_error line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.message, sizeof line.message, format, args);
    va_end(args);
    fprintf(out, "%-10s ", title);
    print_text(out, line.message);
    fputc('\n', out);
}

void print_device_rows(FILE *out, const lf_device *device)
{
    const lf_device_info *info = lf_device_describe(device);
    print_row(out, "Device", "%s: %s, %s", info->id, info->name, info->driver);
    if (*lf_device_note(device)) print_row(out, "", "%s", lf_device_note(device));
}
