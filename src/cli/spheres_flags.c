/* The command line of `lightfast spheres`. */
#include "cli/spheres.h"

#include "base/error.h"
#include "formats/colour_read.h"
#include "formats/shared_flags.h"

#include <math.h>
#include <string.h>

#define FIELD(name) .offset = offsetof(spheres_flags, name)
#define TEXT(name, word) FIELD(name), .type = OPTION_TEXT, .argument = word
#define WHOLE(name, low, high) \
    FIELD(name), .type = OPTION_WHOLE, .min = (low), .max = (high), .argument = "N"
#define REAL(name, word, low, high) \
    FIELD(name), .type = OPTION_REAL, .min = (low), .max = (high), .argument = word
#define SWITCH(name) FIELD(name), AS_SWITCH

static const option_choice views[] = {
    {"auto", VIEW_AUTO, nullptr},     {"front", VIEW_FRONT, nullptr},
    {"back", VIEW_BACK, nullptr},     {"left", VIEW_LEFT, nullptr},
    {"right", VIEW_RIGHT, nullptr},   {"top", VIEW_TOP, nullptr},
    {"bottom", VIEW_BOTTOM, nullptr}, {0}};

static const option rows[] = {
    {"output", 'o', TEXT(output, "FILE"), .fallback = "spheres.png",
     .help = "the picture; several frames become FILE-0000.png and so on"},
    {"size", TEXT(size, "WxH"), .fallback = "960x720", .help = "in pixels"},
    {"random", WHOLE(random, 1, LF_MAX_SPHERES), .help = "draw N random spheres, and read no file"},
    {"seed", WHOLE(seed, 0, 1e15), .fallback = "1", .help = "of those spheres"},
    {"frames", TEXT(frames, "RANGE"),
     .help = "one, or FIRST:LAST:STEP; they count from 0, and the last is -1 (default all)"},
    {"columns", TEXT(columns, "NAMES"),
     .help = "what the columns of CSV, NPY or XYZ hold, as in x,y,z,-,radius"},

    {"color-by", TEXT(colour_by, "COLUMN"), .help = "such as z, type, chain, bfactor or c_pe"},
    {"color-range", TEXT(colour_range, "LOW,HIGH"), .help = "the values at the scale's ends"},
    {"color", TEXT(lists[STYLE_COLOURS], "LIST"), .help = "as in gold, or C=#404040,2=red"},
    {"radius", TEXT(lists[STYLE_RADII], "LIST"), .help = "as in 0.5, or H=0.8,2=1.5"},
    {"scale", REAL(scale, "FACTOR", 1e-6, 1e6), .fallback = "1", .help = "multiplies every radius"},
    {"elements", TEXT(lists[STYLE_ELEMENTS], "LIST"), .help = "those of types, as in 1=O,2=H"},
    {"hide", TEXT(lists[STYLE_HIDDEN], "LIST"), .help = "elements, types or residues, as in H,HOH"},

    {"view", FIELD(view), .type = OPTION_CHOICE, .choices = views, .argument = "SIDE",
     .fallback = "auto", .help = "where the camera stands"},
    {"rotate", TEXT(rotate, "RIGHT,UP,ROLL"),
     .help = "degrees to move it from there; 1 to 3 of them"},
    {"zoom", REAL(zoom, "FACTOR", 1e-3, 1e4), .fallback = "1", .help = "magnifies the middle"},
    {"center", TEXT(centre, "X,Y,Z"), .help = "the point to put there"},
    {"fov", REAL(field_of_view, "DEGREES", 0, 120), .fallback = "25", .help = "from top to bottom"},
    {"orthographic", SWITCH(orthographic), .help = "no perspective"},

    {"samples", WHOLE(samples, 1, LF_MAX_PIXEL_SAMPLES), .fallback = "16",
     .help = "camera rays in a pixel, for smooth edges and shadows"},
    {"occlusion", WHOLE(occlusion, 0, LF_MAX_OCCLUSION_RAYS), .fallback = "64",
     .help = "ambient occlusion rays in a pixel; 0 for none"},
    {"occlusion-distance", REAL(occlusion_distance, "D", 0, 1e30),
     .help = "how far they look; 0 or absent means no limit"},
    {"no-shadows", SWITCH(no_shadows), .help = "let the lamp shine through spheres"},
    {"background", TEXT(background, "COLOR"), .fallback = "white",
     .help = "a name, or as in #202830"},
    {"transparent", SWITCH(transparent), .help = "no background"},

    {"brute-force", SWITCH(brute_force),
     .help = "try every sphere for every ray: slow, and the same picture"},
    DEVICE_ROW(spheres_flags),
    THREADS_ROW(spheres_flags),
    PIN_ROW(spheres_flags),
    RETUNE_ROW(spheres_flags),
    QUIET_ROW(spheres_flags),
    HELP_ROW(spheres_flags),
};
static const option_table table = {rows, COUNT(rows), nullptr};

void spheres_print_help(void)
{
    puts("Usage: lightfast spheres FILE [-o PICTURE.png] [OPTIONS]\n"
         "       lightfast spheres --random N [-o PICTURE.png] [OPTIONS]\n\n"
         "Ray-traces the particles in an XYZ, extended XYZ, PDB, mmCIF, LAMMPS dump, CSV or NPY "
         "file.\n");
    option_print_help(&table, 0, stdout);
}

static lf_status gather(int argc, char **argv, spheres_request *r, lf_error *err)
{
    option_value slots[COUNT(rows)] = {};
    for (int at = 0; at < argc;) {
        const char *operand;
        if (option_gather_next(&table, argc, argv, &at, slots, &operand, err)) return LF_ERR_INPUT;
        if (operand && r->input)
            return FAIL(err, LF_ERR_INPUT, "give one file, not both \"%.200s\" and \"%.200s\"",
                        r->input, operand);
        if (operand) r->input = operand;
    }
    return option_resolve(&table, 0, slots, "", &r->flags, err);
}

static lf_status refuse(const option_value *value, const char *wanted, lf_error *err)
{
    return option_blame(
        value, FAIL(err, LF_ERR_INPUT, "must be %s, not \"%.80s\"", wanted, value->text), err);
}

/* Reads from `least` to `most` numbers. Those left empty keep their values, unless they are needed.
 */
static bool read_numbers(const option_value *value, char separator, size_t least, size_t most,
                         double *numbers)
{
    if (!value->text) return true;
    span fields[4];
    size_t count = span_split(span_of(value->text), separator, fields, most + 1);
    for (size_t i = 0; i < count && i < most; i++)
        if ((span_length(fields[i]) || i < least) &&
            !(span_number(fields[i], &numbers[i]) && fabs(numbers[i]) <= 1e30))
            return false;
    return count >= least && count <= most;
}

static bool is_whole(double number, double least, double most)
{
    return number >= least && number <= most && number == floor(number);
}

static lf_status read_frames(const option_value *value, frame_range *out, lf_error *err)
{
    double n[3] = {0, -1, 1};
    bool one = value->text && !strchr(value->text, ':');
    if (!read_numbers(value, ':', one, 3, n) || !is_whole(n[0], -1e15, 1e15) ||
        !is_whole(n[1], -1e15, 1e15) || !is_whole(n[2], 1, 1e15))
        return refuse(value, "like 7, -1, 0:99 or ::10", err);
    *out = (frame_range){(long)n[0], (long)n[!one], (long)n[2]};
    return LF_OK;
}

static lf_status read_render(const spheres_flags *f, lf_render_params *out, lf_error *err)
{
    double size[2];
    if (!read_numbers(&f->size, strchr(f->size.text, 'X') ? 'X' : 'x', 2, 2, size) ||
        !is_whole(size[0], 1, LF_MAX_PICTURE_SIDE) || !is_whole(size[1], 1, LF_MAX_PICTURE_SIDE))
        return refuse(&f->size, "like 960x720, with sides from 1 to 16384", err);
    colour back;
    if (!colour_read(span_of(f->background.text), &back))
        return refuse(&f->background, "a colour such as black or #202830", err);
    *out = (lf_render_params){
        .size = sizeof *out,
        .width = (uint32_t)size[0],
        .height = (uint32_t)size[1],
        .samples = (uint32_t)f->samples.number,
        .occlusion_rays = (uint32_t)f->occlusion.number,
        .occlusion_distance = f->occlusion_distance.number,
        .shadows = f->no_shadows.number == 0,
        .background = {back.red, back.green, back.blue, f->transparent.number == 0 ? 255 : 0},
        .brute_force = f->brute_force.number != 0,
        .tuning = {f->retune.number == 0 ? LF_TUNE_IF_WORTH : LF_TUNE_AGAIN, f->pin.text, nullptr}};
    return LF_OK;
}

static lf_status read_style(const spheres_flags *f, style_options *out, lf_error *err)
{
    *out = (style_options){.scale = f->scale.number};
    for (style_list i = 0; i < STYLE_LISTS; i++) {
        out->lists[i] = f->lists[i].text;
        if (option_blame(&f->lists[i], style_check_list(i, out->lists[i], err), err))
            return LF_ERR_INPUT;
    }
    if (!read_numbers(&f->colour_range, ',', 2, 2, out->range) ||
        (f->colour_range.given && out->range[0] == out->range[1]))
        return refuse(&f->colour_range, "two different numbers, as in -1,1", err);
    return LF_OK;
}

static lf_status check_together(const spheres_request *r, lf_error *err)
{
    const spheres_flags *f = &r->flags;
    if (!r->input == !f->random.given)
        return FAIL(err, LF_ERR_INPUT, "give %s a file or --random N; --help lists the flags",
                    r->input ? "only one of" : "either");
    const option_value *for_files[] = {&f->frames, &f->columns, &f->colour_by};
    for (size_t i = 0; i < COUNT(for_files); i++)
        if (!r->input && for_files[i]->given)
            return option_blame(for_files[i], FAIL(err, LF_ERR_INPUT, "needs a file"), err);
    if (f->colour_range.given && !f->colour_by.given)
        return option_blame(&f->colour_range, FAIL(err, LF_ERR_INPUT, "needs --color-by"), err);
    const char *dot = strrchr(f->output.text, '.');
    if (!*f->output.text ||
        (dot && span_among(span_of(dot + 1), "jpg jpeg tif tiff gif bmp tga svg pdf mp4")))
        return refuse(&f->output, "the name of a PNG file", err);
    return LF_OK;
}

lf_status spheres_parse(int argc, char **argv, spheres_request *r, lf_error *err)
{
    *r = (spheres_request){};
    const spheres_flags *f = &r->flags;
    lf_status status = gather(argc, argv, r, err);
    if (status || f->help.given) return status;
    r->reading =
        (particle_options){f->columns.text, f->colour_by.text, (unsigned)f->threads.number};
    if (!read_numbers(&f->rotate, ',', 1, 3, r->rotation_deg))
        return refuse(&f->rotate, "up to three angles, as in 30,15", err);
    if (!read_numbers(&f->centre, ',', 3, 3, r->centre))
        return refuse(&f->centre, "three numbers, as in 10,0,2.5", err);
    status = read_frames(&f->frames, &r->frames, err);
    if (!status) status = read_render(f, &r->render, err);
    if (!status) status = read_style(f, &r->style, err);
    return status ? status : check_together(r, err);
}
