/* An fNIRS run's tables. Headings carry the units, and what is unknown is left empty. */
#include "formats/fnirs_write.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static void put_name(FILE *stream, const char *name)
{
    bool quoted = strpbrk(name, ",\"\r");
    if (quoted) fputc('"', stream);
    /* A quote is doubled already if the name came from a quoted cell. */
    for (; *name; name += 1 + (name[0] == '"' && name[1] == '"'))
        fprintf(stream, *name == '"' ? "%c\"" : "%c", *name);
    if (quoted) fputc('"', stream);
}

static void put_number(FILE *stream, double number)
{
    fputc(',', stream);
    if (!isnan(number)) fprintf(stream, "%.7g", number + 0.0);
}

static void put_estimate(FILE *stream, lf_estimate estimate, double scale)
{
    put_number(stream, estimate.value * scale);
    put_number(stream, estimate.error * scale);
}

static void put_channel(FILE *stream, const fnirs_job *job, const lf_channel *channel)
{
    put_name(stream, job->listed[channel->source].name);
    fputc(',', stream);
    put_name(stream, job->listed[channel->detector].name);
    put_number(stream, job->wavelengths_nm[channel->wavelength]);
}

static void put_reading(FILE *stream, const lf_reading *reading)
{
    put_estimate(stream, (lf_estimate){reading->weight, reading->error}, 1);
    fprintf(stream, ",%" PRIu64, reading->photons);
}

typedef struct tissue_word {
    char text[NAME_BYTES + 16];
} tissue_word;

static tissue_word word_of(const fnirs_job *job, size_t tissue)
{
    tissue_word word = {};
    char *end = word.text;
    bool gap = false;
    for (const char *c = job->tissue_names[tissue]; *c; c++) {
        bool letter = isalnum((unsigned char)*c) || !isascii(*c);
        if (letter && gap && end > word.text) *end++ = '_';
        if (letter) *end++ = (char)tolower((unsigned char)*c);
        gap = !letter;
    }
    return word;
}

/* A tissue with no name of its own is told by its label. */
static void put_tissue_headings(FILE *stream, const fnirs_job *job)
{
    const lf_head_info *info = lf_head_describe(job->head);
    for (size_t i = 0; i < info->tissue_count; i++) {
        tissue_word word = word_of(job, i);
        size_t length = strlen(word.text), namesakes = 0;
        for (size_t j = 0; j < info->tissue_count; j++)
            namesakes += !strcmp(word_of(job, j).text, word.text);
        if (!length || namesakes > 1)
            snprintf(word.text + length, sizeof word.text - length, "%s%u", length ? "_" : "label",
                     info->labels[i]);
        fprintf(stream, ",path_%s_mm,path_%s_error_mm", word.text, word.text);
    }
}

channel_quality fnirs_quality(const fnirs_output *output, size_t channel)
{
    const lf_channel_result *c = &output->result->channels[channel];
    if (!c->launched) return NOT_RUN;
    if (!c->reading.photons) return NO_PHOTONS;
    if (c->reading.effective_photons < LF_FEW_PHOTONS) return FEW_PHOTONS;
    return output->params->target_error > 0 && !c->target_met ? ABOVE_TARGET : GOOD;
}

lf_status fnirs_write_channels(FILE *stream, void *user, lf_error *)
{
    static const char *const qualities[] = {"ok", "above_target", "few_photons", "no_photons",
                                            "not_run"};
    const fnirs_output *output = user;
    const fnirs_job *job = output->job;
    fputs("source,detector,wavelength_nm,distance_mm,quality,reading,reading_error,photons,"
          "effective_photons,launched,time_ns,time_error_ns,path_mm,path_error_mm,dpf,dpf_error",
          stream);
    put_tissue_headings(stream, job);
    fputc('\n', stream);
    for (size_t i = 0; i < job->channel_count; i++) {
        const lf_channel_result *c = &output->result->channels[i];
        put_channel(stream, job, &job->channels[i]);
        fprintf(stream, ",%.3f,%s", c->distance_mm, qualities[fnirs_quality(output, i)]);
        put_reading(stream, &c->reading);
        fprintf(stream, ",%.1f,%" PRIu64, c->reading.effective_photons, c->launched);
        put_estimate(stream, c->time_s, 1e9);
        put_estimate(stream, c->path_mm, 1);
        put_estimate(stream, c->path_mm, 1 / c->distance_mm);
        for (size_t t = 0; t < lf_head_describe(job->head)->tissue_count; t++)
            put_estimate(stream, c->tissue_paths_mm[t], 1);
        fputc('\n', stream);
    }
    return LF_OK;
}

lf_status fnirs_write_times(FILE *stream, void *user, lf_error *)
{
    const fnirs_output *output = user;
    const double width_ns = 1e9 * output->params->max_time_s / output->params->time_bins;
    fputs("source,detector,wavelength_nm,start_ns,end_ns,reading,reading_error,photons\n", stream);
    for (size_t i = 0; i < output->job->channel_count; i++) {
        for (uint32_t bin = 0; bin < output->params->time_bins; bin++) {
            put_channel(stream, output->job, &output->job->channels[i]);
            put_number(stream, bin * width_ns);
            put_number(stream, (bin + 1) * width_ns);
            put_reading(stream, &output->result->channels[i].bins[bin]);
            fputc('\n', stream);
        }
    }
    return LF_OK;
}

lf_status fnirs_write_optodes(FILE *stream, void *user, lf_error *)
{
    static const char *const types[] = {"", "source", "detector", "n/a"};
    const fnirs_job *job = ((const fnirs_output *)user)->job;
    fputs("name,type,x_mm,y_mm,z_mm,inward_x,inward_y,inward_z,moved_mm\n", stream);
    for (size_t i = 0; i < job->optode_count; i++) {
        const listed_optode *o = &job->listed[i];
        if (!o->placed) continue;
        put_name(stream, o->name);
        fprintf(stream, ",%s", types[o->roles]);
        for (int axis = 0; axis < 3; axis++)
            put_number(stream, job->optodes[i].position[axis]);
        for (int axis = 0; axis < 3; axis++)
            put_number(stream, job->optodes[i].inward[axis]);
        fprintf(stream, ",%.3f\n", o->moved_mm);
    }
    return LF_OK;
}
