#include "cli/overlap.h"

#include "base/parallel.h"

enum { FIRST, SECOND, STEPS };

typedef struct overlap {
    void *run;
    overlap_step *steps[STEPS];
    lf_status status[STEPS];
    lf_error err[STEPS];
} overlap;

static void take_step(void *shared, size_t step)
{
    overlap *o = shared;
    o->status[step] = o->steps[step](o->run, &o->err[step]);
}

overlap_outcome overlap_both(void *run, overlap_step *first, overlap_step *second, lf_error *err)
{
    overlap o = {.run = run, .steps = {first, second}};
    parallel_for(second ? STEPS : 1, STEPS, take_step, &o);
    if (o.status[FIRST] || o.status[SECOND]) *err = o.err[o.status[FIRST] ? FIRST : SECOND];
    return (overlap_outcome){o.status[FIRST], o.status[SECOND]};
}
