/* --pin may be repeated in every command, where other flags take their last value. */
#include "cli/cli.h"

#include <string.h>

char *join_pins(int *argc, char **argv)
{
    char *joined = nullptr;
    size_t size;
    FILE *out = open_memstream(&joined, &size);
    if (!out) return nullptr;
    int kept = 0, place = -1;
    for (int i = 0; i < *argc; i++) {
        bool apart = !strcmp(argv[i], "--pin") && i + 1 < *argc && argv[i + 1][0] != '-';
        if (!apart && strncmp(argv[i], "--pin=", 6) != 0) {
            argv[kept++] = argv[i];
            continue;
        }
        fprintf(out, "%s%s", place < 0 ? "--pin=" : ",", apart ? argv[++i] : argv[i] + 6);
        if (place < 0) place = kept++;
    }
    fclose(out);
    if (joined && place >= 0) argv[place] = joined;
    *argc = kept;
    return joined;
}
