/* What `lightfast fnirs` tells the user. */
#include "cli/cli.h"
#include "cli/fnirs.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

enum { MOST_NAMED = 5 };

PRINTF_LIKE(1) static void warn(const char *format, ...)
{
    lf_error line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.message, sizeof line.message, format, args);
    va_end(args);
    error_prefix(&line, "warning");
    print_error(&line);
}

void fnirs_print_probe(const fnirs_job *job)
{
    const lf_head_info *head = lf_head_describe(job->head);
    print_row(stdout, "Head", "%u x %u x %u voxels of %g x %g x %g mm; tissues: %zu", head->size[0],
              head->size[1], head->size[2], head->edges_mm[0], head->edges_mm[1], head->edges_mm[2],
              head->tissue_count);
    print_row(stdout, "Optodes", "in %s%s%s%s%s", job->unit, job->sidecar_path ? ", by " : "",
              job->sidecar_path ? job->sidecar_path : "", job->system[0] ? "; system " : "",
              job->system);
    for (size_t i = 0; i < job->optode_count; i++) {
        const listed_optode *o = &job->listed[i];
        const double *at = job->optodes[i].position, *to = job->optodes[i].inward;
        if (o->placed)
            print_row(stdout, "",
                      "%-5s moved %4.1f mm%s to (%.1f, %.1f, %.1f), aimed (%.2f, %.2f, %.2f)",
                      o->name, o->moved_mm, o->by_template ? " from its template position" : "",
                      at[0], at[1], at[2], to[0], to[1], to[2]);
        else
            print_row(stdout, "", "%-5s is in no channel", o->name);
    }
    fflush(stdout);
}

void fnirs_warn_of_probe(const fnirs_job *job)
{
    const lf_cavities *holes = &job->cavities;
    if (holes->count)
        warn("the head encloses %" PRIu64 " voxels of label 0, where light ends; the largest hole "
             "holds voxel (%u, %u, %u), from 0",
             holes->voxels, holes->largest_at[0], holes->largest_at[1], holes->largest_at[2]);
    if (job->frame.qform <= 0 && job->frame.sform <= 0)
        warn("the head has no qform or sform, so its first voxel was taken to lie at (0, 0, 0)");
    if (*fnirs_unit_hint(job)) warn("check the optodes' unit%s", fnirs_unit_hint(job));
    size_t count = job->wavelength_count * lf_head_describe(job->head)->tissue_count, dense = 0;
    for (size_t i = 0; i < count; i++)
        dense += job->media[i].mus * (1 - job->media[i].g) > 4;
    if (2 * dense > count)
        warn("most tissues have a reduced scattering above 4 per mm; is the table per cm?");
}

void fnirs_print_results(const fnirs_output *output)
{
    const lf_fnirs_result *result = output->result;
    double shortest = INFINITY, longest = 0, best = INFINITY, worst = 0;
    for (size_t i = 0; i < result->channel_count; i++) {
        const lf_channel_result *c = &result->channels[i];
        shortest = fmin(shortest, c->distance_mm);
        longest = fmax(longest, c->distance_mm);
        best = fmin(best, c->reading.error / c->reading.weight);
        worst = fmax(worst, c->reading.error / c->reading.weight);
    }
    print_row(stdout, "Channels", "%zu, counting each wavelength; %.1f to %.1f mm long",
              result->channel_count, shortest, longest);
    print_row(stdout, "Photons", "%" PRIu64 " in all", result->photons);
    if (isfinite(best))
        print_row(stdout, "Errors", "%.2g%% to %.3g%% of the readings", 100 * best, 100 * worst);
}

static bool is_dark(const fnirs_output *output, size_t channel)
{
    return fnirs_quality(output, channel) == NO_PHOTONS;
}

static bool is_dim(const fnirs_output *output, size_t channel)
{
    return fnirs_quality(output, channel) == FEW_PHOTONS;
}

static bool is_above_target(const fnirs_output *output, size_t channel)
{
    return fnirs_quality(output, channel) == ABOVE_TARGET;
}

/* If the last tenth of the time holds 1% of a reading, about as much again comes after it. */
static bool is_cut_short(const fnirs_output *output, size_t channel)
{
    const lf_channel_result *c = &output->result->channels[channel];
    return c->late_weight > 0.01 * c->reading.weight &&
           fnirs_quality(output, channel) < FEW_PHOTONS;
}

void fnirs_warn_of_results(const fnirs_output *output)
{
    static const struct {
        bool (*applies)(const fnirs_output *output, size_t channel);
        const char *words;
    } troubles[] = {{is_dark, "saw no photon; raise -n, --radius or --max-time"},
                    {is_dim, "saw too few photons to be trusted; raise -n or --radius"},
                    {is_above_target, "fell short of --target-error; raise -n"},
                    {is_cut_short, "still had light arriving at the end; raise --max-time"}};
    const fnirs_job *job = output->job;
    for (size_t t = 0; t < COUNT(troubles); t++) {
        char names[MOST_NAMED * 3 * NAME_BYTES], *end = names;
        size_t count = 0;
        for (size_t i = 0; i < job->channel_count; i++) {
            const lf_channel *c = &job->channels[i];
            if (!troubles[t].applies(output, i) || count++ >= MOST_NAMED) continue;
            end += snprintf(end, (size_t)3 * NAME_BYTES, "%s%s-%s at %g nm", count > 1 ? ", " : "",
                            job->listed[c->source].name, job->listed[c->detector].name,
                            job->wavelengths_nm[c->wavelength]);
        }
        if (count)
            warn("%zu of %zu channels (%s%s) %s", count, job->channel_count, names,
                 count > MOST_NAMED ? ", ..." : "", troubles[t].words);
    }
}
