/* What the command needs to know before any file is read. */
#include "base/error.h"
#include "formats/job_read.h"
#include "formats/settings.h"

#include <stdlib.h>
#include <string.h>

/* -G is a number from 1, or a mask such as 1101. Gives a bit for each GPU, or -1 for the CPU. */
static lf_status parse_gpu(const char *text, int64_t *gpus, lf_error *err)
{
    size_t digits = strspn(text, "01");
    double number;
    if (digits && !text[digits] && (digits <= MOST_DEVICES || !strchr(text + MOST_DEVICES, '1'))) {
        for (size_t i = 0; i < digits; i++)
            if (text[i] == '1') *gpus |= INT64_C(1) << i;
        return LF_OK;
    }
    if (!option_parse_number(text, &number) || !(number >= -1 && number <= MOST_DEVICES) ||
        number != (int)number)
        return FAIL(err, LF_ERR_INPUT, "must be a GPU's number, a mask or -1, not \"%.80s\"", text);
    *gpus = number > 0 ? INT64_C(1) << ((int)number - 1) : (int)number;
    return LF_OK;
}

static lf_status choose_device(const settings *given, photon_flags *flags, lf_error *err)
{
    int64_t gpu = 0;
    if (given->gpu.given) {
        lf_status status = option_blame(&given->gpu, parse_gpu(given->gpu.text, &gpu, err), err);
        if (status) return status;
    }
    flags->threads = (unsigned)given->threads.number;
    flags->tuning = (lf_tuning){.mode = given->no_tune.number  ? LF_TUNE_NEVER
                                        : given->retune.number ? LF_TUNE_AGAIN
                                                               : LF_TUNE_IF_WORTH,
                                .pins = given->pin.text};
    if (given->device.given) {
        flags->device = given->device.text;
    } else if (gpu < 0 || (given->compute.given && strcmp(given->compute.text, "sse") == 0)) {
        flags->device = "cpu";
    } else {
        flags->device = given->compute.text;
        flags->gpu = (unsigned)gpu;
    }
    return LF_OK;
}

static photon_action choose_action(const settings *given, int argc)
{
    if (argc == 0 || given->help.number) return ACTION_HELP;
    if (given->version.number) return ACTION_VERSION;
    if (given->list_devices.number) return ACTION_LIST_DEVICES;
    if (given->bench.given && !given->bench.text[0]) return ACTION_LIST_BENCHMARKS;
    bool has_input = given->input.given || given->bench.given;
    return given->print_devices.number && !has_input ? ACTION_LIST_DEVICES : ACTION_RUN;
}

lf_status photon_flags_parse(int argc, char *const *argv, photon_flags *flags, lf_error *err)
{
    option_value slots[SETTINGS_MAX_ROWS] = {};
    settings given;
    lf_status status = settings_resolve(FOR_BOTH, argc, argv, slots, nullptr, &given, err);
    *flags = (photon_flags){.action = choose_action(&given, argc),
                            .list_devices = given.print_devices.number != 0,
                            .argc = argc,
                            .argv = argv};
    if (flags->action == ACTION_HELP) return LF_OK;
    return status ? status : choose_device(&given, flags, err);
}

char *photon_flags_help(void)
{
    char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return nullptr;
    fputs("For any input (a flag beats the JSON key in brackets):\n", out);
    option_print_help(&settings_table, 0, out);
    fputs("\nFor voxels, as in MCX:\n", out);
    option_print_help(&settings_table, FOR_MCX, out);
    fputs("\nFor meshes, as in MMC:\n", out);
    option_print_help(&settings_table, FOR_MMC, out);
    fclose(out);
    return text;
}
