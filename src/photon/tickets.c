#include "photon/tickets.h"

#include "base/error.h"

#include <stdlib.h>

enum { NUMBER_BITS = 50 };
static_assert(LF_MAX_PHOTONS >> NUMBER_BITS == 0, "a number must fit");

static lf_ticket issue(uint64_t seed, uint64_t number)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t mixed = (seed * odd + number + 1) * odd;
    uint64_t check = (mixed ^ mixed >> 29) * odd >> NUMBER_BITS;
    return (lf_ticket){{seed, number | check << NUMBER_BITS}};
}

lf_ticket ticket_of(const lf_run_params *params, uint64_t item)
{
    return params->tickets ? params->tickets[item] : issue(params->seed, item);
}

errand ticket_errand(lf_ticket ticket)
{
    return (errand){.seed = ticket.words[0], .number = ticket.words[1] % (1ull << NUMBER_BITS)};
}

lf_status tickets_redeem(const lf_run_params *params, errand **out, lf_error *err)
{
    *out = nullptr;
    if (!params->tickets) return LF_OK;
    errand *errands = malloc(params->ticket_count * sizeof *errands);
    if (!errands) return FAIL(err, LF_ERR_MEMORY, "tickets: out of memory");
    for (size_t i = 0; i < params->ticket_count; i++) {
        errands[i] = ticket_errand(params->tickets[i]);
        if (issue(errands[i].seed, errands[i].number).words[1] == params->tickets[i].words[1])
            continue;
        free(errands);
        return FAIL(err, LF_ERR_INPUT,
                    "tickets: the seed of photon %zu is damaged, or another program's. "
                    "Only seeds that Lightfast saved repeat their paths here",
                    i + 1);
    }
    *out = errands;
    return LF_OK;
}
