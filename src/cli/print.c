#include "cli/cli.h"

#include <ctype.h>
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
