#include "photon/dealer.h"

/* Ranges shrink towards the end, so that all workers finish together. */
photon_range dealer_deal(dealer *d, appetite a)
{
    pthread_mutex_lock(&d->lock);
    uint64_t left = d->end - d->next, count = left / (2 * d->workers);
    if (count > a.wanted) count = a.wanted;
    if (count < a.least) count = a.least;
    if (count > left || d->workers == 1) count = left;
    photon_range range = {d->next, d->next + count};
    d->next = range.end;
    pthread_mutex_unlock(&d->lock);
    return range;
}

uint64_t dealer_count(dealer *d, uint64_t ended, bool by_leader)
{
    pthread_mutex_lock(&d->lock);
    uint64_t all = d->ended += ended;
    if (!by_leader) d->ended_by_others += ended;
    pthread_mutex_unlock(&d->lock);
    return all;
}

void dealer_pause(dealer *d, bool cancel)
{
    pthread_mutex_lock(&d->lock);
    d->end = d->next;
    d->paused = true;
    d->cancelled |= cancel;
    pthread_mutex_unlock(&d->lock);
}

void dealer_fail(dealer *d, lf_status status, const char *who, const char *why)
{
    pthread_mutex_lock(&d->lock);
    if (status && !d->status) {
        d->end = d->next;
        d->status = FAIL(&d->err, status, "%s", why);
        if (who) error_prefix(&d->err, "%s", who);
    }
    pthread_mutex_unlock(&d->lock);
}

bool dealer_review(dealer *d, photon_range *range, uint64_t started)
{
    pthread_mutex_lock(&d->lock);
    if (d->paused && range->end == d->next) d->next = d->end = range->end = started;
    bool well = !d->status;
    pthread_mutex_unlock(&d->lock);
    return well;
}
