#include "photon/team.h"

#include "photon/team_messages.h"

#include <stdlib.h>

static void tell(const lf_team *team, unsigned rank, const order *o, dealer *d)
{
    lf_error err = {""};
    lf_status status = team->send(team->user, rank, o, sizeof *o, &err);
    if (d) dealer_fail(d, status, nullptr, err.message);
}

static void tell_all(const lf_team *team, const order *o, dealer *d)
{
    for (unsigned rank = 1; team && rank < team->size; rank++)
        tell(team, rank, o, d);
}

typedef struct hearing {
    const lf_team *team;
    dealer *dealer;
    worker *leader; /* Takes what was gathered, or nullptr. */
    bool with_tally;
    unsigned threads;
} hearing;

/* Gives whether it was the rank's last. */
static bool take_answer(hearing *h, unsigned rank, unpacker in)
{
    char who[32];
    snprintf(who, sizeof who, "rank %u", rank);
    answer a;
    if (!UNPACK(&in, a)) a = (answer){.status = LF_ERR_IO};
    if (a.status) {
        lf_error why;
        error_set(&why, "%.*s", (int)in.left, in.at);
        dealer_fail(h->dealer, (lf_status)a.status, who, why.message);
        return true;
    }
    h->threads += a.threads;
    dealer_count(h->dealer, a.ended, false);
    if (a.cancels) dealer_pause(h->dealer, true);
    if (a.asks)
        tell(h->team, rank, &(order){ORDER_RANGE, .range = dealer_deal(h->dealer, a.appetite)},
             h->dealer);
    else if (h->leader && !h->dealer->status)
        dealer_fail(h->dealer, worker_unpack(h->leader, h->with_tally, &in), who,
                    h->leader->err.message);
    return !a.asks;
}

/* Even after a failure every rank is heard out, or it would wait for ever. */
static void hear_all(hearing *h)
{
    for (unsigned heard = 1; h->team && heard < h->team->size;) {
        unsigned rank;
        void *data;
        size_t size;
        lf_error err = {""};
        lf_status status = h->team->receive(h->team->user, &rank, &data, &size, &err);
        dealer_fail(h->dealer, status, nullptr, err.message);
        if (status) return;
        heard += take_answer(h, rank, (unpacker){data, size});
        free(data);
    }
}

void team_invite(const lf_team *team, const identity *run, uint64_t photons, dealer *d)
{
    tell_all(team, &(order){ORDER_JOIN, {0, photons}, *run}, d);
}

unsigned team_await(const lf_team *team, dealer *d)
{
    hearing h = {.team = team, .dealer = d};
    hear_all(&h);
    return h.threads;
}

void team_start(const lf_team *team, appetite guess, dealer *d)
{
    for (unsigned rank = 1; team && rank < team->size; rank++)
        tell(team, rank, &(order){ORDER_WORK, .range = dealer_deal(d, guess)}, d);
}

void team_work(const lf_team *team, dealer *d)
{
    hear_all(&(hearing){.team = team, .dealer = d});
}

void team_gather(const lf_team *team, worker *leader, bool with_tally, dealer *d)
{
    tell_all(team, &(order){.verb = with_tally ? ORDER_GATHER_TALLY : ORDER_GATHER}, d);
    hear_all(&(hearing){team, d, leader, with_tally, 0});
}

void team_dismiss(const lf_team *team)
{
    tell_all(team, &(order){.verb = ORDER_LEAVE}, nullptr);
}
