#include "cli/fnirs.h"

#include "base/error.h"
#include "base/file.h"

constexpr double photons_for_a_target = 1e9;

static const option_choice units[] = {
    {"mm", 0, nullptr}, {"cm", 1, nullptr}, {"m", 2, nullptr}, {0}};

/* clang-format off */
#define FLAG(spelling, name, kind, ...) {.flag = (spelling), .offset = offsetof(fnirs_flags, name), .type = (kind), __VA_ARGS__}

static const option rows[] = {
    FLAG("head", head, OPTION_TEXT, .argument = "FILE", .help = "a NIfTI volume of tissue labels, with 0 for air"),
    FLAG("tissues", tissues, OPTION_TEXT, .argument = "FILE", .help = "a table of label, wavelength, mua, mus and g (or musp), n and name; per mm"),
    FLAG("optodes", optodes, OPTION_TEXT, .argument = "FILE", .help = "BIDS optodes.tsv, or a CSV of name, type, x, y and z; in the head's world coordinates"),
    FLAG("channels", channels, OPTION_TEXT, .argument = "FILE", .help = "BIDS channels.tsv, or a CSV of source and detector"),
    FLAG("max-distance", max_distance, OPTION_REAL, .max = 1e4, .fallback = "45", .argument = "MM", .help = "without --channels, every pair this close is one"),
    FLAG("units", units, OPTION_CHOICE, .choices = units, .argument = "UNIT", .help = "of the optodes, in place of coordsystem.json's, or else mm"),
    FLAG("max-move", max_move, OPTION_REAL, .min = 0.1, .max = 1e4, .fallback = "10", .argument = "MM", .help = "refuse an optode that is farther from the scalp"),
    FLAG("radius", radius, OPTION_REAL, .min = 1e-3, .max = 1e3, .fallback = "1.5", .argument = "MM", .help = "of the detectors"),
    FLAG("aperture", aperture, OPTION_REAL, .min = 1e-3, .max = 1, .argument = "NA", .help = "their numerical aperture (default: every direction)"),
    FLAG("photons", photons, OPTION_WHOLE, .letter = 'n', .min = 1, .max = LF_MAX_PHOTONS, .argument = "N", .help = "for each source and wavelength (default 1e7; at most 1e9 with a target)"),
    FLAG("target-error", target_error, OPTION_TEXT, .argument = "X%", .help = "stop each source once all its readings are this precise"),
    FLAG("seed", seed, OPTION_WHOLE, .max = 1e15, .fallback = "1", .argument = "N", .help = "of the random numbers"),
    FLAG("max-time", max_time, OPTION_REAL, .min = 1e-3, .max = 1e6, .fallback = "5", .argument = "NS", .help = "later light is not counted"),
    FLAG("bins", bins, OPTION_WHOLE, .min = 1, .max = LF_MAX_TIME_BINS, .fallback = "50", .argument = "N", .help = "of a time-of-flight histogram"),
    FLAG("roulette", roulette, OPTION_REAL, .max = 0.1, .argument = "WEIGHT", .help = "thin out fainter photons, with no bias; 0 keeps all (default: fitted to the channels)"),
    FLAG("tof", tof, OPTION_TEXT, .argument = "FILE.csv", .help = "write the time-of-flight histograms"),
    FLAG("maps", maps, OPTION_TEXT, .argument = "FILE.nii.gz", .help = "write a sensitivity map for each row of the output"),
    FLAG("placed", placed, OPTION_TEXT, .argument = "FILE.csv", .help = "write the optodes as they were placed and aimed"),
    COMMON_ROWS("a CSV with a row for each channel and wavelength"),
};
/* clang-format on */

static const option_table table = {rows, COUNT(rows), nullptr};

void fnirs_print_help(void)
{
    puts(
        "Usage: lightfast fnirs --head FILE --tissues FILE --optodes FILE [OPTIONS] -o FILE.csv\n\n"
        "Simulates every channel of an fNIRS probe at every wavelength, for its reading, its\n"
        "times of flight, its mean path in each tissue and its sensitivity map.\n");
    option_print_help(&table, 0, stdout);
}

static lf_status check_flags(const fnirs_flags *f, lf_error *err)
{
    const struct {
        const option_value *flag;
        bool wrong;
        const char *cause;
    } checks[] = {
        {&f->head, !f->head.given, "name a file to read"},
        {&f->tissues, !f->tissues.given, "name a file to read"},
        {&f->optodes, !f->optodes.given, "name a file to read"},
        {&f->max_distance, f->max_distance.given && f->channels.given,
         "applies only without --channels"},
        {&f->bins, f->bins.given && !f->tof.given, "applies only with --tof"},
        {&f->maps, f->maps.given && !file_has_ending(f->maps.text, ".nii.gz"),
         "must end in .nii.gz"},
    };
    for (size_t i = 0; i < COUNT(checks); i++)
        if (checks[i].wrong)
            return option_blame(checks[i].flag, FAIL(err, LF_ERR_INPUT, "%s", checks[i].cause),
                                err);
    return LF_OK;
}

lf_status fnirs_flags_parse(int argc, char **argv, fnirs_flags *f, lf_error *err)
{
    option_value slots[COUNT(rows)] = {};
    *f = (fnirs_flags){.params = LF_FNIRS_DEFAULTS};
    lf_status status = option_gather_flags(&table, 1, argc, argv, slots, err);
    if (!status) status = option_resolve(&table, 1, slots, "", f, err);
    if (status || !argc || f->common.help.given) return status;

    lf_fnirs_params *p = &f->params;
    if (f->units.given) f->unit = units[(int)f->units.number].name;
    if (f->photons.given || f->target_error.given)
        p->photons = (uint64_t)(f->photons.given ? f->photons.number : photons_for_a_target);
    if (f->aperture.given) p->aperture = f->aperture.number;
    if (f->roulette.given) p->roulette_weight = f->roulette.number;
    p->seed = (uint64_t)f->seed.number;
    p->radius_mm = f->radius.number;
    p->max_time_s = 1e-9 * f->max_time.number;
    p->time_bins = (uint32_t)f->bins.number;
    if (f->target_error.given) status = option_read_share(&f->target_error, &p->target_error, err);
    return status ? option_blame(&f->target_error, status, err) : check_flags(f, err);
}
