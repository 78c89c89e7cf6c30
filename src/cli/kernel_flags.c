#include "cli/kernel_flags.h"

#include "base/error.h"
#include "base/file.h"
#include "formats/shared_flags.h"

#include <stdlib.h>
#include <string.h>

#define AT(field) .offset = offsetof(kernel_flags, field)

static const option rows[] = {
    {"items", 'n', .type = OPTION_TEXT, AT(items), .argument = "ITEMS",
     .help = "how many items to run, or their shape; if absent, the length that the outputs share, "
             "or else the tables"},
    DEVICE_ROW(kernel_flags),
    THREADS_ROW(kernel_flags),
    PIN_ROW(kernel_flags),
    {"tag", .type = OPTION_TEXT, AT(tag), .argument = "WORD",
     .help = "keep a separate cached choice for data of this kind"},
    {"unchecked", AS_SWITCH, AT(unchecked), .help = "trust that every index is in range"},
    {"seed", .type = OPTION_WHOLE, AT(seed), .max = 1e15, .fallback = "1", .argument = "N",
     .help = "of generated arrays"},
    HELP_ROW(kernel_flags),
};

static const option_table shared = {rows, COUNT(rows), nullptr};

static const char spec_help[] =
    "Each of the kernel's parameters takes one NAME=SPEC:\n"
    "  TABLE        FILE.npy, or a generated array\n"
    "  OUT, TALLY   FILE.npy:LEN, FILE.npy for an entry per item, or LEN to write no file\n"
    "  INOUT        IN.npy:OUT.npy; the input may be generated\n"
    "  VALUE        a number, numbers with commas between, or FILE.npy with one entry\n\n"
    "Generated arrays, where LEN may also be a shape such as 720x960 and HIGH is left out:\n"
    "  random:LEN[:LOW:HIGH]   sorted:LEN[:LOW:HIGH]   runs:LEN:LOW:HIGH:RUN\n"
    "  normal:LEN              range:LEN               zeros:LEN\n\n";

void kernel_flags_print_help(const option_table *own, FILE *out)
{
    fputs(spec_help, out);
    option_print_help(own, 0, out);
    option_print_help(&shared, 0, out);
}

static lf_status gather(int argc, char **argv, const option_table *table, option_value *slots,
                        kernel_flags *flags, lf_error *err)
{
    lf_status status = LF_OK;
    for (int at = 0; !status && at < argc;) {
        const char *operand;
        status = option_gather_next(table, argc, argv, &at, slots, &operand, err);
        if (operand && !flags->path)
            flags->path = operand;
        else if (operand)
            flags->words[flags->word_count++] = operand;
    }
    return status;
}

static bool is_binding(const char *word)
{
    return word[strcspn(word, "=")] && !file_is_regular(word);
}

lf_status kernel_flags_parse(int argc, char **argv, const option_table *own, void *own_values,
                             kernel_flags *flags, lf_error *err)
{
    *flags = (kernel_flags){.words = calloc((size_t)argc + 1, sizeof *flags->words)};
    size_t count = shared.count + own->count;
    option *all = calloc(count, sizeof *all);
    option_value *slots = calloc(count, sizeof *slots);
    lf_status status = LF_OK;
    if (flags->words && all && slots) {
        memcpy(all, rows, sizeof rows);
        memcpy(all + shared.count, own->rows, own->count * sizeof *all);
        status = gather(argc, argv, &(option_table){all, count, nullptr}, slots, flags, err);
    } else {
        status = FAIL(err, LF_ERR_MEMORY, "no memory for the flags");
    }
    if (!status) status = option_resolve(&shared, 1, slots, nullptr, flags, err);
    if (!status) status = option_resolve(own, 1, slots + shared.count, nullptr, own_values, err);
    free(all);
    free(slots);
    if (status || flags->help.number || (flags->path && !is_binding(flags->path))) return status;
    return FAIL(err, LF_ERR_INPUT, "name the kernel's file first; --help says more");
}

void kernel_flags_free(kernel_flags *flags)
{
    free(flags->words);
}

lf_status kernel_flags_load(const kernel_flags *flags, lf_kernel **kernel, lf_error *err)
{
    char *text;
    size_t size;
    lf_status status = file_read(flags->path, &text, &size, err);
    if (status) return status;
    if (strlen(text) < size)
        status =
            FAIL(err, LF_ERR_INPUT, "%s: not text in UTF-8: it holds a zero byte", flags->path);
    else
        status = lf_kernel_create(text, flags->path, kernel, err);
    free(text);
    return status;
}

lf_status kernel_flags_open_device(const kernel_flags *flags, lf_device **device, lf_error *err)
{
    return lf_device_open(flags->device.text, (unsigned)flags->threads.number, device, err);
}

binding_request kernel_flags_request(const kernel_flags *flags)
{
    return (binding_request){
        .words = flags->words,
        .word_count = flags->word_count,
        .items = flags->items.text,
        .seed = (uint64_t)flags->seed.number,
        .threads = (unsigned)flags->threads.number,
    };
}

lf_kernel_params kernel_flags_params(const kernel_flags *flags, uint64_t items)
{
    lf_kernel_params params = LF_KERNEL_DEFAULTS;
    params.items = items;
    params.unchecked = flags->unchecked.number != 0;
    params.tuning.pins = flags->pin.text;
    params.tuning.tag = flags->tag.text;
    return params;
}
