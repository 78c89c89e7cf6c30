/* An fNIRS job's channels, from a BIDS channels.tsv or by distance, and their optodes' places. */
#include "formats/fnirs_job.h"
#include "formats/table_read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static lf_status place(fnirs_job *job, size_t index, double most_move_mm, lf_error *err)
{
    listed_optode *o = &job->listed[index];
    if (o->placed) return LF_OK;
    if (isnan(o->given[2]))
        return FAIL(err, LF_ERR_INPUT, "%s: %s has no z, and a flat layout cannot be put on a head",
                    job->optodes_path, o->name);
    memcpy(job->optodes[index].position, o->given, sizeof o->given);
    o->moved_mm = lf_head_place(job->head, &job->optodes[index]);
    o->placed = true;
    if (o->moved_mm <= most_move_mm) return LF_OK;
    const char *hint = fnirs_unit_hint(job);
    return FAIL(err, LF_ERR_INPUT,
                "%s: %s at (%g, %g, %g) mm is %.3g mm from the scalp, and --max-move is %g%s",
                job->optodes_path, o->name, o->given[0], o->given[1], o->given[2], o->moved_mm,
                most_move_mm,
                *hint ? hint : "; positions must be registered to the head's world coordinates");
}

static lf_status begin_channels(fnirs_job *job, lf_error *err)
{
    job->channels = calloc(MOST_CHANNELS, sizeof *job->channels);
    return job->channels ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for the channels");
}

/* `wavelengths` has a bit for each. False if there is no room. */
static bool add_channels(fnirs_job *job, size_t source, size_t detector, uint64_t wavelengths)
{
    for (size_t w = 0; w < job->wavelength_count; w++) {
        if (!(wavelengths >> w & 1)) continue;
        if (job->channel_count == MOST_CHANNELS) return false;
        job->channels[job->channel_count++] = (lf_channel){source, detector, w};
    }
    return true;
}

lf_status fnirs_pair_optodes(fnirs_job *job, double most_distance_mm, double most_move_mm,
                             lf_error *err)
{
    const char *path = job->optodes_path;
    lf_status status = begin_channels(job, err);
    for (size_t i = 0; !status && i < job->optode_count; i++)
        status = job->listed[i].roles == (AS_SOURCE | AS_DETECTOR)
                     ? FAIL(err, LF_ERR_INPUT, "%s: %s has no type, so --channels is needed", path,
                            job->listed[i].name)
                     : place(job, i, most_move_mm, err);
    double least = INFINITY;
    for (size_t s = 0; !status && s < job->optode_count; s++) {
        for (size_t d = 0; job->listed[s].roles == AS_SOURCE && d < job->optode_count; d++) {
            if (job->listed[d].roles != AS_DETECTOR) continue;
            double gap =
                lf_head_distance_mm(job->head, job->optodes[s].position, job->optodes[d].position);
            least = fmin(least, gap);
            if (gap <= most_distance_mm + 1e-3 && !add_channels(job, s, d, UINT64_MAX))
                return FAIL(err, LF_ERR_INPUT, "%s: makes more than %d channels", path,
                            MOST_CHANNELS);
        }
    }
    if (status || job->channel_count) return status;
    if (isinf(least)) return FAIL(err, LF_ERR_INPUT, "%s: needs a source and a detector", path);
    return FAIL(err, LF_ERR_INPUT,
                "%s: the nearest source and detector are %.3g mm apart, and --max-distance is %g",
                path, least, most_distance_mm);
}

enum { SOURCE, DETECTOR, WAVELENGTH };

static const table_column columns[] = {
    [SOURCE] = {"source", "", nullptr, true},
    [DETECTOR] = {"detector", "", nullptr, true},
    [WAVELENGTH] = {"wavelength_nominal", "wavelength wavelengthnm", "nm", false},
};

static size_t find_optode(const fnirs_job *job, table *t, size_t column, unsigned role)
{
    const char *title = columns[column].title;
    for (size_t i = 0; i < job->optode_count; i++)
        if (job->listed[i].roles & role &&
            span_equals(t->cells[column], span_of(job->listed[i].name)))
            return i;
    table_fail(t, "%s has no %s named \"%s\"", job->optodes_path, title,
               span_show(t->cells[column]).text);
    return 0;
}

/* A channel of haemoglobin has no wavelength of its own, and rests on all. */
static uint64_t find_wavelengths(const fnirs_job *job, table *t)
{
    if (!table_has(t, WAVELENGTH)) return UINT64_MAX;
    double nm = table_number(t, WAVELENGTH);
    for (size_t w = 0; w < job->wavelength_count; w++)
        if (job->wavelengths_nm[w] == nm) return (uint64_t)1 << w;
    table_fail(t, "the table of tissues has no rows for %g nm", nm);
    return 0;
}

lf_status fnirs_read_channels(fnirs_job *job, const char *path, double most_move_mm, lf_error *err)
{
    lf_status status = begin_channels(job, err);
    if (status) return status;
    uint64_t *listed = calloc(job->optode_count * job->optode_count, sizeof *listed);
    if (!listed) return FAIL(err, LF_ERR_MEMORY, "%s: out of memory", path);
    table t;
    table_open(&t, path, columns, COUNT(columns));
    while (table_next(&t)) {
        if (!table_has(&t, SOURCE) && !table_has(&t, DETECTOR)) continue; /* Motion sensors. */
        size_t source = find_optode(job, &t, SOURCE, AS_SOURCE);
        size_t detector = find_optode(job, &t, DETECTOR, AS_DETECTOR);
        uint64_t wavelengths = find_wavelengths(job, &t);
        uint64_t *earlier = &listed[source * job->optode_count + detector];
        if (!add_channels(job, source, detector, wavelengths & ~*earlier))
            table_fail(&t, "there are more than %d channels", MOST_CHANNELS);
        *earlier |= wavelengths;
    }
    free(listed);
    if (!job->channel_count) table_fail(&t, "has no rows with a source and a detector");
    status = table_close(&t, err);
    for (size_t i = 0; !status && i < job->channel_count; i++) {
        status = place(job, job->channels[i].source, most_move_mm, err);
        if (!status) status = place(job, job->channels[i].detector, most_move_mm, err);
    }
    return status;
}

lf_montage fnirs_montage(const fnirs_job *job)
{
    return (lf_montage){job->optodes,       job->optode_count, job->channels,
                        job->channel_count, job->media,        job->wavelength_count};
}

void fnirs_job_free(fnirs_job *job)
{
    lf_head_free(job->head);
    free(job->media);
    free(job->sidecar_path);
    free(job->listed);
    free(job->optodes);
    free(job->channels);
}
