/* lightfast merge: `lightfast photon`, with the job and its photons taken from shards. */
#include "cli/cli.h"
#include "cli/photon_scale.h"

#include <stdlib.h>
#include <string.h>

static int print_help(void)
{
    puts("Usage: lightfast merge A.shard B.shard ... [-s NAME] [-F FORMAT] [OPTIONS]\n\n"
         "Writes the outputs of a run that `lightfast photon --shard I/N` made in parts. The "
         "shards\n"
         "hold the job, so no other file is needed. It takes the flags of `lightfast photon` that\n"
         "change no photon, such as --root, -Z, --png, --report and --device.");
    return EXIT_SUCCESS;
}

static bool is_any(const char *word, const char *a, const char *b)
{
    return !strcmp(word, a) || !strcmp(word, b);
}

/* `flags` starts with room for "-f" and the job. Whatever follows a flag is its value. */
static int merge(int argc, char **argv, const char **paths, char **flags)
{
    photon_scale scale = {.merged = paths};
    int count = 2;
    for (int i = 0; i < argc; i++) {
        bool is_value = i && argv[i - 1][0] == '-' && !strchr(argv[i - 1], '=');
        if (is_any(argv[i], "-h", "--help")) return print_help();
        if (is_value || argv[i][0] == '-')
            flags[count++] = argv[i];
        else
            paths[scale.merged_count++] = argv[i];
    }
    if (!scale.merged_count) return print_error(&(lf_error){"give the shards to merge"});
    lf_part_info first;
    lf_error err;
    if (lf_part_describe(paths[0], &first, &err)) return print_error(&err);
    flags[0] = "-f";
    flags[1] = first.note;
    error_set(&err, "\"%s\" holds no job, so `lightfast photon --shard` did not write it",
              paths[0]);
    int status =
        first.note[0] == '{' ? photon_command_with(scale, count, flags) : print_error(&err);
    free(first.note);
    return status;
}

int merge_command(int argc, char **argv)
{
    if (!argc) return print_help();
    const char **paths = calloc((size_t)argc, sizeof *paths);
    char **flags = calloc((size_t)argc + 2, sizeof *flags);
    int status = paths && flags ? merge(argc, argv, paths, flags)
                                : print_error(&(lf_error){"no memory for the flags"});
    free(paths);
    free(flags);
    return status;
}
