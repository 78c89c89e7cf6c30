#include "cli/lookup.h"

#include "base/error.h"

#include <string.h>

static const option_choice modes[] = {
    {"raise", LF_RAISE, nullptr}, {"clip", LF_CLIP, nullptr}, {"wrap", LF_WRAP, nullptr}, {0}};

static const struct {
    const char *name, *files;
    size_t least, most;
} jobs[] = {[LF_TAKE] = {"take", "TABLE.npy INDEX.npy", 2, 2},
            [LF_INTERP] = {"interp", "X.npy XP.npy FP.npy", 3, 3},
            [LF_BINCOUNT] = {"bincount", "INDEX.npy [WEIGHTS.npy]", 1, 2}};

/* clang-format off */
#define FLAG(name, ...) {.flag = #name, .offset = offsetof(lookup_flags, name), __VA_ARGS__}

static const option rows[] = {
    FLAG(mode, .type = OPTION_CHOICE, .choices = modes, .fallback = "raise", .argument = "MODE", .help = "take: for an index out of range"),
    FLAG(rows, AS_SWITCH, .help = "take: pick along the table's first axis, like axis=0"),
    FLAG(left, .type = OPTION_TEXT, .argument = "Y", .help = "interp: the value below the knots, which may be nan (default FP's first)"),
    FLAG(right, .type = OPTION_TEXT, .argument = "Y", .help = "interp: the value above them (default FP's last)"),
    FLAG(minlength, .type = OPTION_WHOLE, .max = LF_MAX_LENGTH, .argument = "N", .help = "bincount: the fewest bins"),
    COMMON_ROWS("the NPY file to write"),
};
/* clang-format on */

static const option_table table = {rows, COUNT(rows), nullptr};

void lookup_print_help(void)
{
    for (size_t i = 0; i < COUNT(jobs); i++)
        printf("%-6s lightfast lookup %s %s -o OUT.npy\n", i ? "" : "Usage:", jobs[i].name,
               jobs[i].files);
    puts("\nGives the results of NumPy's functions of those names. Unless a device is named, it\n"
         "stays on the CPU wherever a GPU's bus would cost more than it saves.\n");
    option_print_help(&table, 0, stdout);
}

static lf_status choose_job(const char *name, lookup_flags *f, lf_error *err)
{
    for (f->job = 0; f->job < COUNT(jobs); f->job++) {
        if (strcmp(name, jobs[f->job].name) != 0) continue;
        if (f->path_count >= jobs[f->job].least && f->path_count <= jobs[f->job].most) return LF_OK;
        return FAIL(err, LF_ERR_INPUT, "%s needs %s, but got %zu file(s)", name, jobs[f->job].files,
                    f->path_count);
    }
    return FAIL(err, LF_ERR_INPUT, "the job must be take, interp or bincount, not \"%.80s\"", name);
}

static lf_status check_own_flags(lookup_flags *f, lf_error *err)
{
    const struct {
        option_value *flag;
        lf_lookup_job job;
    } uses[] = {{&f->mode, LF_TAKE},
                {&f->rows, LF_TAKE},
                {&f->left, LF_INTERP},
                {&f->right, LF_INTERP},
                {&f->minlength, LF_BINCOUNT}};
    for (size_t i = 0; i < COUNT(uses); i++) {
        option_value *flag = uses[i].flag;
        lf_status status = LF_OK;
        if (!flag->given) continue;
        if (uses[i].job != f->job)
            status = FAIL(err, LF_ERR_INPUT, "applies only to %s", jobs[uses[i].job].name);
        else if (f->job == LF_INTERP && !option_parse_number(flag->text, &flag->number))
            status = FAIL(err, LF_ERR_INPUT, "must be a number, not \"%.80s\"", flag->text);
        if (status) return option_blame(flag, status, err);
    }
    return LF_OK;
}

lf_status lookup_flags_parse(int argc, char **argv, lookup_flags *flags, lf_error *err)
{
    option_value slots[COUNT(rows)] = {};
    const char *job = nullptr;
    lf_status status = LF_OK;
    *flags = (lookup_flags){};
    for (int at = 0; !status && at < argc;) {
        const char *operand;
        status = option_gather_next(&table, argc, argv, &at, slots, &operand, err);
        if (!job)
            job = operand;
        else if (operand && flags->path_count++ < MOST_INPUTS)
            flags->paths[flags->path_count - 1] = operand;
    }
    if (!status) status = option_resolve(&table, 1, slots, "", flags, err);
    if (status || !argc || flags->common.help.given) return status;
    status = choose_job(job ? job : "", flags, err);
    return status ? status : check_own_flags(flags, err);
}
