/* The figure of --png: slices through the source, side by side, and a logarithmic colour bar. */
#include "base/error.h"
#include "formats/canvas.h"
#include "formats/slice.h"
#include "formats/source_site.h"

#include <math.h>
#include <stdlib.h>

/* Pixels. Three panels print at about 300 to the inch across a page. */
enum {
    PANELS_WIDTH = 1800, /* Of all together, as far as the limits on their height allow. */
    LEAST_HEIGHT = 360,
    MOST_HEIGHT = 600,
    MOST_TICKS = 50,
    LEFT_MARGIN = 140,
    TOP_MARGIN = 100,
    BOTTOM_MARGIN = 110,
    PANEL_GAP = 24,
    BAR_GAP = 30,
    BAR_WIDTH = 28,
    BAR_MARGIN = 160,
    RULE = 2,
    TICK = 9,
    TICK_SPACING = 80, /* The least, across. Labels lie closer above one another. */
    ARROW = 44,
    SMALL_TEXT = 24,
    LARGE_TEXT = 27,
};
enum { MOST_DECADES = 8, BINS_PER_DECADE = 10 };

static const colour black = {0, 0, 0}, white = {255, 255, 255}, marker = {0, 170, 200};

typedef struct figure {
    const photon_output *output;
    source_site source;
    double low[3], high[3]; /* The box that is shown. */
    slice slices[3];
    int slice_count;
    canvas canvas;
    double factor;      /* From a slice's values to those that the bar shows. */
    double bottom, top; /* The bar's ends, as powers of ten. */
} figure;

/* Nine stops of "inferno", whose lightness rises evenly, so that it also reads in grey. */
static colour ramp(double share)
{
    static const colour stops[] = {{0, 0, 4},      {33, 12, 74},   {87, 16, 110},
                                   {138, 34, 106}, {188, 55, 84},  {228, 90, 49},
                                   {249, 142, 9},  {249, 203, 53}, {252, 255, 164}};
    return colour_ramp(stops, COUNT(stops), share);
}

/* The axis along which the scene is one cell thick, or -1. */
static int flat_axis(const lf_scene_info *info)
{
    int flat = -1, count = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (info->basis != LF_BASIS_GRID || info->cells[axis] > 1) continue;
        flat = axis;
        count++;
    }
    return count == 1 ? flat : -1;
}

/* A mesh's own box also holds its filler and its unused nodes, which would draw as blank. */
static void choose_box(figure *f)
{
    const lf_scene_info *info = lf_scene_describe(f->output->scene);
    const lf_mesh *mesh = &f->output->job->scene.mesh;
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < 4 * mesh->element_count; i++) {
            if (!output_is_tissue(mesh->labels[i / 4])) continue;
            double coordinate = mesh->nodes[3 * (size_t)mesh->elements[i] + axis];
            low = fmin(low, coordinate);
            high = fmax(high, coordinate);
        }
        f->low[axis] = low < high ? low : info->low[axis];
        f->high[axis] = low < high ? high : info->high[axis];
    }
}

static void plan_slices(figure *f)
{
    static const int planes[3][3] = {{0, 2, 1}, {1, 2, 0}, {0, 1, 2}}; /* Across, up, normal. */
    double brightest[3];
    const double *point = f->source.met.in_tissue ? f->source.entry : brightest;
    if (point == brightest) slice_brightest_point(f->output, brightest);

    int flat = flat_axis(lf_scene_describe(f->output->scene));
    for (int i = 0; i < 3; i++) {
        if (flat >= 0 && planes[i][2] != flat) continue;
        slice *s = &f->slices[f->slice_count++];
        *s = (slice){.axis = {planes[i][0], planes[i][1]}, .normal = planes[i][2]};
        s->depth = point[s->normal];
        for (int d = 0; d < 2; d++) {
            int axis = s->axis[d];
            /* Depth runs downwards, so that a beam comes from above. */
            bool reversed = d == 1 && f->source.direction[axis] < 0.5;
            s->from[d] = reversed ? f->high[axis] : f->low[axis];
            s->to[d] = reversed ? f->low[axis] : f->high[axis];
        }
    }
}

/* Width over height: the true one, unless that would leave a mere strip. */
static double aspect(const slice *s)
{
    double ratio = fabs((s->to[0] - s->from[0]) / (s->to[1] - s->from[1]));
    return ratio > 5 ? 2 : ratio < 0.35 ? 0.5 : ratio;
}

static void size_slices(figure *f)
{
    double total = 0;
    for (int i = 0; i < f->slice_count; i++)
        total += aspect(&f->slices[i]);
    int height = (int)fmin(fmax(PANELS_WIDTH / total, LEAST_HEIGHT), MOST_HEIGHT);
    for (slice *s = f->slices; s < f->slices + f->slice_count; s++) {
        s->size[0] = (int)lrint(height * aspect(s));
        s->size[1] = height;
    }
}

/* From the highest value down to where all but the faintest fiftieth of the lit pixels lie. */
static void choose_range(figure *f)
{
    double highest = 0;
    for (const slice *s = f->slices; s < f->slices + f->slice_count; s++)
        for (int i = 0; i < s->size[0] * s->size[1]; i++)
            if (isfinite(s->pixels[i].value)) highest = fmax(highest, s->pixels[i].value);
    f->top = highest > 0 ? log10(highest * f->factor) : 0;

    enum { BINS = MOST_DECADES * BINS_PER_DECADE };
    size_t bins[BINS] = {}, lit = 0, used = 0;
    for (const slice *s = f->slices; s < f->slices + f->slice_count; s++) {
        for (int i = 0; i < s->size[0] * s->size[1]; i++) {
            if (!(s->pixels[i].value > 0)) continue;
            double below = BINS_PER_DECADE * log10(highest / s->pixels[i].value);
            bins[(size_t)fmin(fmax(below, 0), BINS - 1)]++;
            lit++;
        }
    }
    for (size_t covered = 0; covered < lit - lit / 50;)
        covered += bins[used++];
    /* Two decades give the bar two labels. */
    f->bottom = f->top - fmax((double)used / BINS_PER_DECADE, 2);
}

/* A volume of floats has one label, so there an outline marks a jump in the coefficients. */
static bool differ(const slice_pixel *a, const slice_pixel *b)
{
    const float jump = 1.5F;
    return a->label != b->label || fmaxf(a->mua, b->mua) > jump * fminf(a->mua, b->mua) ||
           fmaxf(a->mus, b->mus) > jump * fminf(a->mus, b->mus);
}

/* Outlines are light with a dark edge, to stand out anywhere on the ramp. */
static colour outlined(const slice *s, int x, int y, colour paint)
{
    int width = s->size[0];
    const slice_pixel *pixel = &s->pixels[y * width + x];
    const slice_pixel *left = x ? pixel - 1 : pixel, *above = y ? pixel - width : pixel;
    const slice_pixel *right = x + 1 < width ? pixel + 1 : pixel;
    const slice_pixel *below = y + 1 < s->size[1] ? pixel + width : pixel;
    if (!pixel->label != !left->label || !pixel->label != !above->label) return black;
    if (!pixel->label) return white;
    if (differ(pixel, left) || differ(pixel, above)) return colour_mix(paint, white, 0.7);
    if (differ(pixel, right) || differ(pixel, below)) return colour_mix(paint, black, 0.55);
    return paint;
}

static void draw_field(figure *f, const slice *s, int left, int top)
{
    for (int y = 0; y < s->size[1]; y++) {
        for (int x = 0; x < s->size[0]; x++) {
            float value = s->pixels[y * s->size[0] + x].value;
            double level = value > 0 ? log10(value * f->factor) : f->bottom;
            colour paint = ramp((level - f->bottom) / (f->top - f->bottom));
            canvas_blend(&f->canvas, left + x, top + y, outlined(s, x, y, paint), 1);
        }
    }
}

static void draw_frame(canvas *c, int left, int top, int width, int height)
{
    canvas_box(c, left - RULE, top - RULE, width + 2 * RULE, RULE, black);
    canvas_box(c, left - RULE, top + height, width + 2 * RULE, RULE, black);
    canvas_box(c, left - RULE, top, RULE, height, black);
    canvas_box(c, left + width, top, RULE, height, black);
}

/* The least of 1, 2 or 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), lead = least / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

static double to_pixels(const slice *s, int direction, double coordinate)
{
    double span = s->to[direction] - s->from[direction];
    return (coordinate - s->from[direction]) / span * s->size[direction];
}

static void draw_axis(figure *f, const slice *s, int direction, int left, int top)
{
    canvas *c = &f->canvas;
    double unit = f->output->job->scene.unit_mm;
    double low = unit * fmin(s->from[direction], s->to[direction]);
    double high = unit * fmax(s->from[direction], s->to[direction]);
    double spacing = direction == 0 ? TICK_SPACING : 0.7 * TICK_SPACING;
    double step = round_step((high - low) * fmin(spacing / s->size[direction], 0.4));
    int bottom = top + s->size[1];
    char text[32];
    for (int i = 0;; i++) {
        double mm = (ceil(low / step - 1e-4) + i) * step;
        if (mm > high + 1e-4 * step || i > MOST_TICKS) break;
        int at = (int)lrint(to_pixels(s, direction, mm / unit));
        snprintf(text, sizeof text, "%.10g", mm);
        if (direction == 0) {
            canvas_box(c, left + at - RULE / 2, bottom, RULE, TICK, black);
            canvas_text(c, left + at, bottom + 28, (text_style){SMALL_TEXT, 0.5, false}, text);
        } else {
            canvas_box(c, left - TICK, top + at - RULE / 2, TICK, RULE, black);
            canvas_text(c, left - TICK - 6, top + at, (text_style){SMALL_TEXT, 1, false}, text);
        }
    }
    snprintf(text, sizeof text, "%c (mm)", "xyz"[s->axis[direction]]);
    if (direction == 0)
        canvas_text(c, left + s->size[0] / 2.0, bottom + 70, (text_style){LARGE_TEXT, 0.5, false},
                    text);
    else
        canvas_text(c, left - 100, top + s->size[1] / 2.0, (text_style){LARGE_TEXT, 0.5, true},
                    text);
}

/* An arrow to where the central ray enters, in the planes that the ray runs along. */
static void draw_source(figure *f, const slice *s, int left, int top)
{
    const source_site *source = &f->source;
    if (!source->met.in_tissue || !source->directed) return;
    if (fabs(source->direction[s->normal]) > 0.75) return;
    double tip[2], way[2];
    for (int d = 0; d < 2; d++) {
        double entry = source->entry[s->axis[d]], at = to_pixels(s, d, entry);
        tip[d] = (d ? top : left) + at;
        way[d] = to_pixels(s, d, entry + source->direction[s->axis[d]]) - at;
    }
    const double strokes[3][2] = {{0, ARROW}, {0.5, ARROW / 3.0}, {-0.5, ARROW / 3.0}};
    for (int i = 0; i < 3; i++) {
        double angle = atan2(way[1], way[0]) + strokes[i][0], length = strokes[i][1];
        double tail[] = {tip[0] - length * cos(angle), tip[1] - length * sin(angle)};
        canvas_line(&f->canvas, tail, tip, 3.5, marker);
    }
}

static void draw_panel(figure *f, const slice *s, int left, int top)
{
    draw_field(f, s, left, top);
    draw_frame(&f->canvas, left, top, s->size[0], s->size[1]);
    draw_axis(f, s, 0, left, top);
    draw_axis(f, s, 1, left, top);
    draw_source(f, s, left, top);

    /* Rounding hides the nudge that took the source's point into the tissue. */
    double unit = f->output->job->scene.unit_mm, longest = 0;
    for (int axis = 0; axis < 3; axis++)
        longest = fmax(longest, unit * (f->high[axis] - f->low[axis]));
    double grain = pow(10, ceil(log10(longest)) - 4);
    char title[48];
    snprintf(title, sizeof title, "%c = %.10g mm", "xyz"[s->normal],
             round(s->depth *unit / grain) * grain + 0.0);
    canvas_text(&f->canvas, left + s->size[0] / 2.0, top - ARROW - 22,
                (text_style){LARGE_TEXT, 0.5, false}, title);
}

static const char *bar_title(const photon_job *job)
{
    static const char *const titles[LF_QUANTITIES] = {
        [LF_ENERGY] = "Absorbed share per cell",
        [LF_LENGTH] = "Weighted path per cell",
        [LF_JACOBIAN] = "Mean path per cell (mm)",
        [LF_SCATTERS] = "Scatterings per cell",
        [LF_MOMENTUM] = "Momentum per cell",
        [LF_JACOBIAN_TIMED] = "Path x time per cell (mm s)",
        [LF_SCATTERS_TIMED] = "Scatterings x time (s)",
        [LF_JACOBIAN_RF] = "|RF Jacobian| (mm)",
        [LF_SCATTERS_RF] = "|RF scatterings| per cell"};
    const lf_run_params *run = &job->run;
    if (job->product_count)
        return job->products[0] == LF_ADJOINT_DIFFUSION ? "|Jacobian| (mm^-3)"
                                                        : "|Jacobian| (mm^-1)";
    if (run->scaling == LF_SCALE_NONE) return "Raw sum per cell";
    if (titles[run->quantity]) return titles[run->quantity];
    return run->omega > 0 ? "Fluence amplitude (mm^-2)" : "Fluence (mm^-2)";
}

static void draw_bar(figure *f, int left, int top, int height)
{
    canvas *c = &f->canvas;
    for (int y = 0; y < height; y++)
        canvas_box(c, left, top + y, BAR_WIDTH, 1, ramp(1 - (y + 0.5) / height));
    draw_frame(c, left, top, BAR_WIDTH, height);
    int right = left + BAR_WIDTH;
    for (int power = (int)floor(f->bottom); power <= f->top; power++) {
        for (int lead = 1; lead < 10; lead++) {
            double share = (f->top - power - log10(lead)) / (f->top - f->bottom);
            if (share < 0 || share > 1) continue;
            int y = top + (int)lrint(share * height);
            if (lead > 1) {
                canvas_box(c, right, y, TICK * 2 / 3, 1, black);
                continue;
            }
            char text[16];
            snprintf(text, sizeof text, "10^%d", power);
            canvas_box(c, right, y - RULE / 2, TICK + RULE, RULE, black);
            canvas_text(c, right + TICK + 8, y, (text_style){SMALL_TEXT, 0, false}, text);
        }
    }
    canvas_text(c, right + 116, top + height / 2.0, (text_style){LARGE_TEXT, 0.5, true},
                bar_title(f->output->job));
}

static lf_status draw(figure *f, lf_error *err)
{
    int width = BAR_GAP + BAR_WIDTH + BAR_MARGIN, height = f->slices[0].size[1];
    for (const slice *s = f->slices; s < f->slices + f->slice_count; s++)
        width += LEFT_MARGIN + s->size[0] + PANEL_GAP;
    lf_status status = canvas_create(&f->canvas, width, TOP_MARGIN + height + BOTTOM_MARGIN, err);
    if (status) return status;
    int left = 0;
    for (const slice *s = f->slices; s < f->slices + f->slice_count; s++) {
        draw_panel(f, s, left + LEFT_MARGIN, TOP_MARGIN);
        left += LEFT_MARGIN + s->size[0] + PANEL_GAP;
    }
    draw_bar(f, left + BAR_GAP, TOP_MARGIN, height);
    return LF_OK;
}

lf_status picture_write(FILE *stream, photon_output *output, lf_error *err)
{
    const photon_job *job = output->job;
    bool rate = job->run.quantity == LF_FLUX && job->run.scaling != LF_SCALE_NONE;
    figure f = {.output = output,
                .source = source_site_find(output->scene, &job->scene.source),
                .factor = rate ? job->scene.gate_width_s : 1};
    choose_box(&f);
    plan_slices(&f);
    size_slices(&f);
    lf_status status = LF_OK;
    for (int i = 0; !status && i < f.slice_count; i++)
        status = slice_sample(&f.slices[i], output, err);
    if (!status) {
        choose_range(&f);
        status = draw(&f, err);
    }
    if (!status) status = canvas_write_png(&f.canvas, stream, err);
    free(f.canvas.pixels);
    for (int i = 0; i < f.slice_count; i++)
        free(f.slices[i].pixels);
    return status;
}
