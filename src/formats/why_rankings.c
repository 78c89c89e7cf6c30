#include "formats/why_write.h"

#include <string.h>

size_t ranking_columns(const lf_ranking *ranking)
{
    size_t count = 1;
    while (count < ranking->timing_count &&
           !strcmp(ranking->timings[count].choice, ranking->timings->choice))
        count++;
    return count;
}

const lf_timing *ranking_best_of(const lf_ranking *ranking, const char *choice)
{
    const lf_timing *best = nullptr;
    for (const lf_timing *t = ranking->timings; t < ranking->timings + ranking->timing_count; t++)
        if (!strcmp(t->choice, choice) && (!best || (!*t->skipped && !(best->ms <= t->ms))))
            best = t;
    return best;
}

const lf_timing *ranking_best(const lf_ranking *ranking)
{
    for (const lf_timing *t = ranking->timings; t < ranking->timings + ranking->timing_count; t++)
        if (!t->for_comparison && !*t->skipped) return ranking_best_of(ranking, t->choice);
    return nullptr;
}

const lf_ranking *why_ranking_of(const lf_why *why, const char *knob)
{
    const lf_ranking *r = why->rankings;
    while (strcmp(r->knob, knob) != 0)
        r++;
    return r;
}

size_t sweep_choices(const why_results *results, const char *knob, const char **choices,
                     size_t capacity)
{
    size_t count = 0;
    for (size_t size = 0; size < results->count; size++) {
        const lf_ranking *r = why_ranking_of(results->each[size], knob);
        for (const lf_timing *t = r->timings; t < r->timings + r->timing_count; t++) {
            size_t i = 0;
            while (i < count && strcmp(choices[i], t->choice) != 0)
                i++;
            if (i == count && count < capacity && !*t->skipped) choices[count++] = t->choice;
        }
    }
    return count;
}
