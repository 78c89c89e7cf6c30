/* The side of a team's other ranks: each has one worker, and does what rank 0 says. */
#include "photon/run.h"
#include "photon/team.h"
#include "photon/team_messages.h"

#include <stdlib.h>
#include <string.h>

typedef struct follower {
    const lf_team *team;
    lf_device *device;
    const lf_scene *scene;
    lf_run_params params;
    pass pass;
    worker worker;      /* Its `err` is the follower's. */
    answer news;        /* For the next answer. */
    const order *first; /* Its range is yet to be taken. */
    uint64_t ended;
    lf_status status;
    bool cut_off; /* A message could not be passed, or rank 0 has given up. */
} follower;

static void note_passing(follower *f, lf_status status)
{
    if (!status) return;
    f->cut_off = true;
    f->status = status;
}

static order hear(follower *f)
{
    order o = {.verb = ORDER_LEAVE};
    unsigned from;
    void *data = nullptr;
    size_t size = 0;
    if (!f->cut_off)
        note_passing(f, f->team->receive(f->team->user, &from, &data, &size, &f->worker.err));
    if (f->cut_off) return o;
    if (size == sizeof o)
        memcpy(&o, data, size);
    else
        note_passing(f, FAIL(&f->worker.err, LF_ERR_INPUT, "rank 0 runs another version"));
    free(data);
    return o;
}

/* `message` starts with room for the answer. */
static void say(follower *f, void *message, size_t size)
{
    memcpy(message, &f->news, sizeof f->news);
    if (!f->cut_off)
        note_passing(f, f->team->send(f->team->user, 0, message, size, &f->worker.err));
    f->news = (answer){.cancels = f->news.cancels};
}

static void say_how_it_went(follower *f)
{
    struct {
        answer answer;
        lf_error cause;
    } message = {.cause = f->worker.err};
    f->news.status = f->status;
    say(f, &message, sizeof(answer) + (f->status ? strlen(message.cause.message) : 0));
}

static photon_range ask(void *user, appetite a)
{
    follower *f = user;
    const order *first = f->first;
    f->first = nullptr;
    if (first) return first->range;
    f->news.asks = true;
    f->news.appetite = a;
    say_how_it_went(f);
    order o = hear(f);
    f->cut_off |= o.verb != ORDER_RANGE;
    return o.range;
}

static bool watch(void *user, worker *w, uint64_t ended)
{
    follower *f = user;
    const lf_run_params *p = &f->params;
    f->news.ended += ended;
    f->ended += ended;
    if (p->progress && !f->news.cancels)
        f->news.cancels = !p->progress(p->progress_user, f->ended, w->sim.pass->photons);
    return !f->cut_off;
}

static lf_status join(follower *f, const order *o)
{
    lf_error *err = &f->worker.err;
    f->params.seed = o->run.seed;
    f->params.photons = o->range.end;
    lf_status status = run_begin_pass(&f->pass, f->device, f->scene, &f->params, err);
    if (status) return status;
    identity own = identity_of(f->device, &f->pass, &f->params);
    status = identity_check(&own, &o->run, err);
    if (!status) status = worker_begin(&f->worker, f->device, &f->pass);
    if (!status) f->news.threads = worker_threads(&f->worker);
    return status;
}

static lf_status work(follower *f, const order *o)
{
    f->first = o;
    return worker_work(&f->worker, &(foreman){ask, watch, f, false});
}

static void obey(follower *f, const order *o)
{
    char *gathered = nullptr;
    size_t size = 0;
    lf_status status = f->status;
    if (!status && o->verb == ORDER_JOIN)
        status = join(f, o);
    else if (!status && o->verb == ORDER_WORK)
        status = work(f, o);
    else if (!status)
        status = worker_hand_over(&f->worker, o->verb == ORDER_GATHER_TALLY, sizeof(answer),
                                  &gathered, &size);
    if (status) f->status = status;
    if (gathered && !status)
        say(f, gathered, size);
    else
        say_how_it_went(f);
    free(gathered);
}

static void serve(follower *f)
{
    for (order o = hear(f); o.verb != ORDER_LEAVE; o = hear(f))
        obey(f, &o);
}

lf_status lf_follow(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                    const lf_team *team, lf_error *err)
{
    if (!team->rank) return FAIL(err, LF_ERR_INPUT, "team.rank: 0 leads, and cannot follow");
    follower f = {team, device, scene, .params = *run_params_or_defaults(params)};
    serve(&f);
    if (!f.status && f.worker.sim.pass) tuner_end(&f.worker.sim.tuner, &(lf_placement_report){});
    worker_end(&f.worker);
    pass_free(&f.pass);
    return f.status ? FAIL(err, f.status, "%s", f.worker.err.message) : LF_OK;
}

void lf_team_decline(const lf_team *team, const char *why)
{
    follower f = {.team = team};
    f.status = FAIL(&f.worker.err, LF_ERR_INPUT, "%s", why);
    if (team->rank)
        serve(&f);
    else
        team_dismiss(team);
}
