#include "photon/tickets.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"

#include <stdatomic.h>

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

typedef struct redeeming {
    const lf_ticket *tickets;
    errand *errands;
    atomic_size_t first_damaged;
} redeeming;

static void redeem_range(void *shared, size_t first, size_t end)
{
    redeeming *r = shared;
    for (size_t i = first; i < end; i++) {
        errand e = r->errands[i] = ticket_errand(r->tickets[i]);
        if (issue(e.seed, e.number).words[1] == r->tickets[i].words[1]) continue;
        parallel_keep_least(&r->first_damaged, i);
        return;
    }
}

lf_status tickets_redeem(const lf_run_params *params, unsigned threads, errand **out, lf_error *err)
{
    *out = nullptr;
    if (!params->tickets) return LF_OK;
    *out = dense_realloc(nullptr, params->ticket_count * sizeof **out);
    if (!*out) return FAIL(err, LF_ERR_MEMORY, "tickets: out of memory");
    redeeming r = {params->tickets, *out, SIZE_MAX};
    parallel_ranges(params->ticket_count, PARALLEL_ITEMS, threads, redeem_range, &r);
    if (r.first_damaged == SIZE_MAX) return LF_OK;
    return FAIL(err, LF_ERR_INPUT,
                "tickets: the seed of photon %zu is damaged, or another program's. "
                "Only seeds that Lightfast saved repeat their paths here",
                r.first_damaged + 1);
}
