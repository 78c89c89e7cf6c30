/* The photons to launch again: from the file that -E names, or from Session.ReplaySeeds. */
#include "formats/job_loader.h"
#include "formats/seeds_read.h"
#include "photon/tickets.h"

#include <stdlib.h>

const char *job_replay_file(const settings *given)
{
    double seed;
    const char *text = given->seed.text;
    return text && !option_parse_number(text, &seed) ? text : nullptr;
}

static lf_status keep_detector(seed_list *seeds, uint32_t detector, lf_error *err)
{
    if (!seeds->detectors)
        return FAIL(err, LF_ERR_INPUT, "the seeds do not say which detector each photon reached");
    size_t kept = 0;
    for (size_t i = 0; i < seeds->count; i++)
        if (seeds->detectors[i] == detector) seeds->tickets[kept++] = seeds->tickets[i];
    seeds->count = kept;
    return kept ? LF_OK : FAIL(err, LF_ERR_INPUT, "no saved photon reached detector %u", detector);
}

/* The sources took turns, so a photon's number tells which one launched it. */
static lf_status keep_source(seed_list *seeds, size_t source, lf_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < seeds->count; i++)
        if (ticket_errand(seeds->tickets[i]).number % seeds->sources + 1 == source)
            seeds->tickets[kept++] = seeds->tickets[i];
    seeds->count = kept;
    seeds->sources = 1;
    return kept ? LF_OK : FAIL(err, LF_ERR_INPUT, "no saved photon came from source %zu", source);
}

static lf_status read_file(job_loader *loader, const char *name, seed_list *seeds, lf_error *err)
{
    if (!seeds_is_file(name))
        return FAIL(err, LF_ERR_INPUT,
                    "must be a whole number, or a .mch, .jdat, .jdt or .jdb file, not \"%.80s\"",
                    name);
    const char *path;
    lf_status status = job_find_input(loader, name, &path, err);
    return status ? status : seeds_read(path, seeds, err);
}

lf_status job_read_replay(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    const option_value *detector = &given->replay_detector, *listed = &given->replay_seeds;
    const char *name = job_replay_file(given);
    seed_list seeds = {};
    lf_status status = LF_OK;
    if (name)
        status = option_blame(&given->seed, read_file(loader, name, &seeds, err), err);
    else if (listed->given)
        status = option_blame(listed, seeds_from_json(listed->tree, &seeds, err), err);
    /* Retracing finds each photon's detector anew, so it can do without their numbers. */
    bool finds_anew = !seeds.detectors && job_replay_retraces(loader);
    if (!status && seeds.tickets && detector->number > 0 && !finds_anew)
        status =
            option_blame(detector, keep_detector(&seeds, (uint32_t)detector->number, err), err);
    const option_value *source = &given->source_id;
    if (!status && seeds.tickets && seeds.sources > 1 && source->number > 0)
        status = option_blame(source, keep_source(&seeds, (size_t)source->number, err), err);
    loader->seed_sources = seeds.sources;
    loader->job->run.tickets = seeds.tickets;
    loader->job->run.ticket_count = seeds.count;
    free(seeds.detectors);
    return status;
}

lf_status job_check_replay(job_loader *loader, lf_error *err)
{
    size_t sources = job_source_count(loader->job);
    if (!loader->seed_sources || loader->seed_sources == sources) return LF_OK;
    error_set(err,
              "the seeds came from %zu source(s), but this run has %zu; give it the first run's "
              "sources and --srcid",
              loader->seed_sources, sources);
    return option_blame(&loader->given.seed, LF_ERR_INPUT, err);
}
