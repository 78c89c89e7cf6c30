#include "cli/planet.h"

#include "base/error.h"

#include <lightfast/planet.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const option_choice forms[] = {{"array", AS_ARRAY, nullptr}, {"heights", AS_GREY, nullptr},
                                      {"map", AS_MAP, nullptr},     {"globe", AS_GLOBE, nullptr},
                                      {"mesh", AS_MESH, nullptr},   {0}};

static const struct {
    const char *ending;
    uint32_t width;
} usual[] = {[AS_ARRAY] = {".npy", 2048},
             [AS_GREY] = {".png", 2048},
             [AS_MAP] = {".png", 2048},
             [AS_GLOBE] = {".png", 1024},
             [AS_MESH] = {".ply", 1024}};

/* clang-format off */
#define FLAG(name, kind, ...) {.flag = #name, .offset = offsetof(planet_flags, name), .type = (kind), __VA_ARGS__}

static const option rows[] = {
    FLAG(seed, OPTION_WHOLE, .max = 1e15, .fallback = "1", .argument = "N", .help = "picks the planet"),
    FLAG(planes, OPTION_WHOLE, .min = 1, .max = LF_PLANET_MAX_PLANES, .fallback = "65536", .argument = "N", .help = "faults; few leave straight cliffs"),
    FLAG(size, OPTION_TEXT, .argument = "W[xH]", .help = "in pixels, or a mesh's vertices round the equator (default 2048x1024; 1024 for a globe or a mesh)"),
    FLAG(as, OPTION_CHOICE, .choices = forms, .argument = "FORM", .help = "what to write"),
    FLAG(points, OPTION_TEXT, .argument = "FILE.npy", .help = "directions (..., 3) to take in place of a map's"),
    FLAG(ocean, OPTION_REAL, .max = 1, .fallback = "0.65", .argument = "X", .help = "the share of the area under water"),
    FLAG(latitude, OPTION_REAL, .min = -90, .max = 90, .fallback = "20", .argument = "DEG", .help = "of a globe's middle"),
    FLAG(longitude, OPTION_REAL, .min = -360, .max = 360, .argument = "DEG", .help = "of a globe's middle (default: facing the most coast)"),
    FLAG(relief, OPTION_REAL, .max = 1, .fallback = "0.04", .argument = "X", .help = "a mesh's highest land, in radii above the sea"),
    {.flag = "brute-force", .offset = offsetof(planet_flags, brute_force), AS_SWITCH, .help = "test every point against every plane; the bytes are the same"},
    COMMON_ROWS(".npy for int32 heights, .png for a colour map, .ply for a mesh"),
};
/* clang-format on */

static const option_table table = {rows, COUNT(rows), nullptr};

void planet_print_help(void)
{
    puts("Usage: lightfast planet [OPTIONS] -o FILE\n\n"
         "Makes terrain on a sphere: each random plane raises one side and lowers the other.\n"
         "A .png may also be `--as globe`, or `--as heights` for 16-bit grey.\n");
    option_print_help(&table, 0, stdout);
}

/* Another ending, as of a pipe, needs --as. */
static lf_status choose_form(planet_flags *f, lf_error *err)
{
    static const planet_form by_ending[] = {AS_ARRAY, AS_MAP, AS_MESH};
    const char *ending = strrchr(f->common.output.text, '.');
    f->form = (planet_form)f->as.number;
    for (size_t i = 0; ending && i < COUNT(by_ending); i++) {
        if (strcasecmp(ending, usual[by_ending[i]].ending) != 0) continue;
        if (!f->as.given) f->form = by_ending[i];
        if (!strcasecmp(ending, usual[f->form].ending)) return LF_OK;
        return FAIL(err, LF_ERR_INPUT, "--as: %s makes a %s file, not %s", f->as.text,
                    usual[f->form].ending, ending);
    }
    if (f->as.given) return LF_OK;
    return FAIL(err, LF_ERR_INPUT,
                "-o (--output): \"%s\" must end in .npy, .png or .ply, or needs --as",
                f->common.output.text);
}

/* Gives 0 unless a side in range comes first. */
static uint32_t read_side(const char **text)
{
    char *end;
    if (!isdigit((unsigned char)**text)) return 0;
    unsigned long side = strtoul(*text, &end, 10);
    *text = end;
    return side <= LF_PLANET_MAX_SIDE ? (uint32_t)side : 0;
}

static lf_status choose_size(planet_flags *f, lf_error *err)
{
    const char *text = f->size.given ? f->size.text : "";
    f->width = f->size.given ? read_side(&text) : usual[f->form].width;
    f->height = f->form == AS_GLOBE ? f->width : (f->width + 1) / 2;
    if (*text == 'x') {
        text++;
        f->height = read_side(&text);
    }
    if (*text || !f->width || !f->height)
        return FAIL(err, LF_ERR_INPUT, "--size: must be W or WxH, each from 1 to %u, not \"%.80s\"",
                    LF_PLANET_MAX_SIDE, f->size.text);
    if (f->form == AS_MESH) {
        f->width = (f->width + 3) / 4 * 4;
        f->height = f->width / 4;
    }
    if ((uint64_t)f->width * f->height + (f->form == AS_MESH) > LF_PLANET_MAX_POINTS)
        return FAIL(err, LF_ERR_INPUT, "--size: %s has more than %u points", f->size.text,
                    LF_PLANET_MAX_POINTS);
    return LF_OK;
}

/* A flag that would change nothing is more likely a mistake than a wish. */
static lf_status refuse_idle_flags(const planet_flags *f, lf_error *err)
{
    const struct {
        const option_value *flag;
        bool applies;
        const char *when;
    } uses[] = {{&f->points, f->form == AS_ARRAY, "to a .npy output"},
                {&f->size, !f->points.given, "without --points"},
                {&f->latitude, f->form == AS_GLOBE, "with --as globe"},
                {&f->longitude, f->form == AS_GLOBE, "with --as globe"},
                {&f->relief, f->form == AS_MESH, "to a mesh"}};
    for (size_t i = 0; i < COUNT(uses); i++)
        if (uses[i].flag->given && !uses[i].applies)
            return option_blame(uses[i].flag,
                                FAIL(err, LF_ERR_INPUT, "applies only %s", uses[i].when), err);
    return LF_OK;
}

lf_status planet_flags_parse(int argc, char **argv, planet_flags *flags, lf_error *err)
{
    option_value slots[COUNT(rows)] = {};
    *flags = (planet_flags){};
    lf_status status = option_gather_flags(&table, 1, argc, argv, slots, err);
    if (!status) status = option_resolve(&table, 1, slots, "", flags, err);
    if (status || flags->common.help.given || !flags->common.output.given) return status;
    status = choose_form(flags, err);
    if (!status) status = refuse_idle_flags(flags, err);
    return status ? status : choose_size(flags, err);
}
