/* The sums over one channel's detected photons, and the figures that follow from them. */
#ifndef FNIRS_TALLY_H
#define FNIRS_TALLY_H

#include <lightfast/fnirs.h>

typedef struct weight_sums {
    uint64_t photons;
    double w, ww;
} weight_sums;

/* Of some x, beside the weights w. */
typedef struct mean_sums {
    double wx, wwx, wwxx;
} mean_sums;

typedef struct channel_tally {
    const lf_fnirs_params *params;
    size_t tissue_count;
    weight_sums all, *bins;
    double late_weight;
    mean_sums time, path, *tissues;
} channel_tally;

/* False if memory ran out. Free it either way. */
bool channel_tally_begin(channel_tally *t, const lf_fnirs_params *params, size_t tissue_count);
void channel_tally_free(channel_tally *t);

void channel_tally_add(channel_tally *t, double weight, double time_s, const double *paths_mm);

/* How many times the photons so far it would take to meet the target: 1 or less once it is met. */
double channel_tally_shortfall(const channel_tally *t, uint64_t launched);

/* `out` has its arrays. */
void channel_tally_report(const channel_tally *t, uint64_t launched, lf_channel_result *out);

#endif
