#include "cli/photon_scale.h"

#include "base/error.h"
#include "base/option.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct scale_flags {
    option_value shard, checkpoint, resume;
} scale_flags;

#define INTO(field, kind) .offset = offsetof(scale_flags, field), .type = (kind)

static const option rows[] = {
    {"checkpoint", 0, nullptr, INTO(checkpoint, OPTION_REAL), .max = 1e9, .bare = "60",
     .argument = "SECONDS",
     .help = "save the run in NAME.ckpt this often, and at its end; 0 never does. If absent, only "
             "a long run is saved, at a cost of about 1%"},
    {"resume", 0, nullptr, INTO(resume, OPTION_WHOLE), .max = 1, .bare = "1",
     .help = "go on from NAME.ckpt if there is one; a larger -n adds photons"},
    {"shard", 0, nullptr, INTO(shard, OPTION_TEXT), .argument = "I/N",
     .help = "run share I, from 1, of N and write NAME.shard for `lightfast merge`"},
};

static const option_table table = {rows, COUNT(rows), nullptr};

static bool is_ours(const char *word)
{
    size_t length = strcspn(word, "=");
    for (size_t i = 0; !strncmp(word, "--", 2) && i < COUNT(rows); i++)
        if (length == 2 + strlen(rows[i].flag) && !strncmp(word + 2, rows[i].flag, length - 2))
            return true;
    return false;
}

static lf_status gather(int *argc, char **argv, option_value *slots, lf_error *err)
{
    int kept = 0;
    for (int i = 0; i < *argc; i++) {
        if (!is_ours(argv[i])) {
            argv[kept++] = argv[i];
            continue;
        }
        bool pair = !strchr(argv[i], '=') && i + 1 < *argc &&
                    (argv[i + 1][0] != '-' || isdigit((unsigned char)argv[i + 1][1]));
        lf_status status = option_gather_flags(&table, 1, 1 + pair, argv + i, slots, err);
        if (status) return status;
        i += pair;
    }
    if (*argc && !kept)
        return FAIL(err, LF_ERR_INPUT, "give the input too: either -f FILE or --bench NAME");
    *argc = kept;
    return LF_OK;
}

static lf_status parse_shard(const char *text, lf_shard *shard, lf_error *err)
{
    char number[10], count[10];
    int length = 0;
    sscanf(text, "%9[0-9]/%9[0-9]%n", number, count, &length);
    if (length && !text[length]) {
        shard->number = (unsigned)strtoul(number, nullptr, 10);
        shard->count = (unsigned)strtoul(count, nullptr, 10);
    }
    if (shard->number && shard->number <= shard->count && shard->count <= LF_MAX_SHARDS)
        return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "must be I/N, with I from 1 to N and N up to %d, not \"%.80s\"",
                LF_MAX_SHARDS, text);
}

lf_status photon_scale_take_flags(photon_scale *scale, int *argc, char **argv, lf_error *err)
{
    option_value slots[COUNT(rows)] = {};
    scale_flags given = {};
    lf_status status = gather(argc, argv, slots, err);
    if (!status) status = option_resolve(&table, 1, slots, nullptr, &given, err);
    if (status) return status;
    scale->resume = given.resume.number != 0;
    scale->checkpoint_s = given.checkpoint.number;
    scale->no_checkpoint = scale->merged || (given.checkpoint.given && !given.checkpoint.number);
    if (scale->merged && (scale->resume || scale->checkpoint_s || given.shard.given))
        return FAIL(err, LF_ERR_INPUT,
                    "--shard, --checkpoint and --resume do not apply to a merge");
    if (scale->resume && scale->no_checkpoint)
        return FAIL(err, LF_ERR_INPUT, "--resume: it needs checkpoints, so not --checkpoint 0");
    if (!given.shard.given) return LF_OK;
    return option_blame(&given.shard, parse_shard(given.shard.text, &scale->shard, err), err);
}

void photon_scale_print_help(FILE *out)
{
    fputs("\nFor long runs and job arrays:\n", out);
    option_print_help(&table, 0, out);
}
