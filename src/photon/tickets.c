#include "photon/tickets.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"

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

static bool is_sound(lf_ticket ticket)
{
    errand e = ticket_errand(ticket);
    return issue(e.seed, e.number).words[1] == ticket.words[1];
}

typedef struct redeeming {
    const lf_ticket *tickets;
    errand *errands;
} redeeming;

static void redeem_range(void *shared, size_t first, size_t end)
{
    const redeeming *r = shared;
    for (size_t i = first; i < end; i++)
        r->errands[i] = ticket_errand(r->tickets[i]);
}

lf_status tickets_redeem(const lf_run_params *params, errand **out, lf_error *err)
{
    *out = nullptr;
    if (!params->tickets) return LF_OK;
    for (size_t i = 0; i < params->ticket_count; i++)
        if (!is_sound(params->tickets[i]))
            return FAIL(err, LF_ERR_INPUT,
                        "tickets: the seed of photon %zu is damaged, or another program's. "
                        "Only seeds that Lightfast saved repeat their paths here",
                        i + 1);
    *out = dense_realloc(nullptr, params->ticket_count * sizeof **out);
    if (!*out) return FAIL(err, LF_ERR_MEMORY, "tickets: out of memory");
    parallel_ranges(params->ticket_count, PARALLEL_ITEMS, 0, redeem_range,
                    &(redeeming){params->tickets, *out});
    return LF_OK;
}
