#include "cli/cli.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

bool fall_back_aloud(lf_device **device, lf_status status, const lf_error *cause)
{
    const lf_device *failed = *device;
    if (!lf_device_fall_back(device, status, cause)) return false;
    if (isatty(STDERR_FILENO)) fputs("\r\33[K", stderr); /* The progress bar. */
    lf_error news = fall_back_news(failed, *device, cause);
    print_error(&news);
    return true;
}

lf_error fall_back_news(const lf_device *failed, const lf_device *next, const lf_error *cause)
{
    lf_error news;
    error_set(&news, "%s failed, so %s takes over: %s", lf_device_describe(failed)->id,
              lf_device_describe(next)->id, cause->message);
    return news;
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
