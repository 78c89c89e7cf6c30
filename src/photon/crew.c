#include "photon/crew.h"

#include "base/parallel.h"
#include "base/system.h"
#include "photon/team.h"

#include <stdlib.h>
#include <string.h>

typedef struct hand {
    worker worker;
    crew *crew;
    lf_device *device;
    const pass *pass;
    const shift *shift;
    bool cancelled;
} hand;

static lf_status status_of(const crew *c, lf_error *err)
{
    return c->dealer.status ? FAIL(err, c->dealer.status, "%s", c->dealer.err.message) : LF_OK;
}

static void note_status(hand *h, lf_status status)
{
    bool blames_device = h->crew->hand_count > 1 && status == LF_ERR_DEVICE;
    dealer_fail(&h->crew->dealer, status, blames_device ? h->device->info.id : nullptr,
                h->worker.err.message);
}

static lf_status check_devices(const crew *c, lf_error *err)
{
    const lf_device *first = c->hands[0].device;
    kind_name wanted = kind_of_device(first);
    for (size_t i = 1; i < c->hand_count; i++) {
        const lf_device *device = c->hands[i].device;
        for (size_t other = 0; other < i; other++)
            if (!device || device == c->hands[other].device)
                return FAIL(err, LF_ERR_INPUT, "more_devices[%zu]: each needs its own handle",
                            i - 1);
        kind_name kind = kind_of_device(device);
        if (strcmp(kind.text, wanted.text) != 0)
            return FAIL(err, LF_ERR_INPUT,
                        "devices of different kinds cannot share a run, since its bytes would "
                        "depend on which took each photon: %s is %s, and %s is %s",
                        first->info.id, wanted.text, device->info.id, kind.text);
    }
    return LF_OK;
}

static void begin_hand(void *shared, size_t index)
{
    hand *h = &((crew *)shared)->hands[index];
    note_status(h, worker_begin(&h->worker, h->device, h->pass));
}

lf_status crew_begin(crew *c, lf_device *device, const lf_scale *scale, const pass *p,
                     const identity *run, lf_error *err)
{
    size_t count = 1 + scale->more_device_count;
    *c = (crew){.hands = calloc(count, sizeof(hand)),
                .team = scale->team,
                .dealer = {PTHREAD_MUTEX_INITIALIZER,
                           .workers = count + (scale->team ? scale->team->size - 1 : 0)}};
    if (!c->hands) return FAIL(err, LF_ERR_MEMORY, "more_devices: out of memory");
    c->hand_count = count;
    c->leader = &c->hands[0].worker;
    for (size_t i = 0; i < count; i++)
        c->hands[i] =
            (hand){.crew = c, .device = i ? scale->more_devices[i - 1] : device, .pass = p};
    lf_status status = check_devices(c, err);
    if (status) return status;
    team_invite(c->team, run, p->photons, &c->dealer);
    parallel_for(count, (unsigned)count, begin_hand, c);
    c->remote_threads = team_await(c->team, &c->dealer);
    return status_of(c, err);
}

void crew_end(crew *c)
{
    for (size_t i = 0; i < c->hand_count; i++)
        worker_end(&c->hands[i].worker);
    free(c->hands);
}

void crew_aim(crew *c, photon_range range)
{
    c->dealer.next = range.first;
    for (size_t i = 0; i < c->hand_count; i++)
        c->hands[i].worker.sim.tuner.items = range.end;
}

static photon_range deal(void *user, appetite a)
{
    return dealer_deal(&((hand *)user)->crew->dealer, a);
}

/* Only the leader, which has the caller's thread, speaks to the caller. */
static void lead(hand *h, uint64_t ended)
{
    const lf_run_params *p = &h->pass->params;
    dealer *d = &h->crew->dealer;
    h->cancelled = p->progress && !p->progress(p->progress_user, ended, h->shift->photons);
    double now = system_now_ms();
    if (h->cancelled && now < h->shift->gentle_ms)
        note_status(h, CANCELLED(&h->worker.err));
    else if (h->cancelled || now >= h->shift->pause_ms)
        dealer_pause(d, h->cancelled);
}

static bool watch(void *user, worker *w, uint64_t ended)
{
    hand *h = user;
    bool leads = w == h->crew->leader;
    uint64_t all = dealer_count(&h->crew->dealer, ended, leads);
    if (leads && !h->cancelled) lead(h, all);
    return dealer_review(&h->crew->dealer, &w->range, w->sim.slicer.next_item);
}

static void work(hand *h)
{
    foreman f = {deal, watch, h, .deals_all = h->crew->dealer.workers == 1};
    note_status(h, worker_work(&h->worker, &f));
}

/* The leader's index stands for the team. */
static void work_beside(void *shared, size_t index)
{
    crew *c = shared;
    if (index)
        work(&c->hands[index]);
    else
        team_work(c->team, &c->dealer);
}

static void *work_all_beside(void *shared)
{
    const crew *c = shared;
    parallel_for(c->hand_count, (unsigned)c->hand_count, work_beside, shared);
    return nullptr;
}

lf_status crew_work(crew *c, shift s, lf_error *err)
{
    c->dealer.end = s.end;
    c->dealer.paused = false;
    c->hands[0].shift = &s;
    bool alone = c->holds_totals = c->holds_tally = c->dealer.workers == 1;
    team_start(c->team, worker_appetite(c->leader), &c->dealer);
    pthread_t others;
    bool beside = !alone && !pthread_create(&others, nullptr, work_all_beside, c);
    work(&c->hands[0]);
    if (beside)
        pthread_join(others, nullptr);
    else
        team_work(c->team, &c->dealer); /* Without a thread, it must still be heard out. */
    c->hands[0].shift = nullptr;
    return status_of(c, err);
}

lf_status crew_gather(crew *c, bool with_tally, lf_error *err)
{
    if (with_tally ? c->holds_tally : c->holds_totals) return LF_OK;
    for (hand *h = c->hands + 1; h < c->hands + c->hand_count && !c->dealer.status; h++) {
        char *data;
        size_t size;
        note_status(h, worker_hand_over(&h->worker, with_tally, 0, &data, &size));
        if (!c->dealer.status)
            note_status(c->hands, worker_unpack(c->leader, with_tally, &(unpacker){data, size}));
        free(data);
    }
    team_gather(c->team, c->leader, with_tally, &c->dealer);
    c->holds_totals = true;
    c->holds_tally = with_tally;
    return status_of(c, err);
}

void crew_report(crew *c, lf_result *result)
{
    result->threads = c->remote_threads;
    for (size_t i = c->hand_count; i--;) {
        result->threads += worker_threads(&c->hands[i].worker);
        tuner_end(&c->hands[i].worker.sim.tuner, &result->placement);
    }
}
