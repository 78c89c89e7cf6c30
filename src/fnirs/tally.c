#include "fnirs/tally.h"

#include "photon/totals.h"

#include <math.h>
#include <stdlib.h>

bool channel_tally_begin(channel_tally *t, const lf_fnirs_params *params, size_t tissue_count)
{
    *t = (channel_tally){.params = params,
                         .tissue_count = tissue_count,
                         .bins = calloc(params->time_bins, sizeof *t->bins),
                         .tissues = calloc(tissue_count, sizeof *t->tissues)};
    return t->bins && t->tissues;
}

void channel_tally_free(channel_tally *t)
{
    free(t->bins);
    free(t->tissues);
}

static void add_weight(weight_sums *sums, double w)
{
    sums->photons++;
    sums->w += w;
    sums->ww += w * w;
}

static void add_value(mean_sums *sums, double w, double x)
{
    sums->wx += w * x;
    sums->wwx += w * w * x;
    sums->wwxx += w * w * x * x;
}

void channel_tally_add(channel_tally *t, double weight, double time_s, const double *paths_mm)
{
    double bins = t->params->time_bins, path = 0;
    add_weight(&t->all, weight);
    add_weight(&t->bins[(size_t)fmin(time_s / t->params->max_time_s * bins, bins - 1)], weight);
    if (time_s > 0.9 * t->params->max_time_s) t->late_weight += weight;
    add_value(&t->time, weight, time_s);
    for (size_t i = 0; i < t->tissue_count; i++) {
        add_value(&t->tissues[i], weight, paths_mm[i]);
        path += paths_mm[i];
    }
    add_value(&t->path, weight, path);
}

static lf_reading reading_of(weight_sums sums, uint64_t launched)
{
    double n = (double)launched; /* Each with a weight of 1. */
    return totals_reading((launch_totals){n, n, n}, sums.photons,
                          (moments){sums.w, sums.ww, sums.w});
}

/* A ratio of two sums, whose variance is that of the sum of w (x - mean), over the weight's square.
 * Where every x was 0, the photons say nothing of how rare another value is. */
static lf_estimate mean_of(mean_sums x, weight_sums sums)
{
    if (!(sums.ww > 0)) return (lf_estimate){NAN, NAN};
    double mean = x.wx / sums.w, spread = x.wwxx - 2 * mean * x.wwx + mean * mean * sums.ww;
    return (lf_estimate){mean, sums.photons > 1 && mean > 0 ? sqrt(fmax(0, spread)) / sums.w : NAN};
}

double channel_tally_shortfall(const channel_tally *t, uint64_t launched)
{
    lf_reading r = reading_of(t->all, launched);
    if (isnan(r.error)) return INFINITY;
    return fmax(LF_FEW_PHOTONS / r.effective_photons,
                pow(r.error / (r.weight * t->params->target_error), 2));
}

void channel_tally_report(const channel_tally *t, uint64_t launched, lf_channel_result *out)
{
    out->launched = launched;
    out->reading = reading_of(t->all, launched);
    out->target_met = t->params->target_error > 0 && channel_tally_shortfall(t, launched) <= 1;
    out->late_weight = t->late_weight / (double)launched;
    out->time_s = mean_of(t->time, t->all);
    out->path_mm = mean_of(t->path, t->all);
    for (size_t i = 0; i < t->tissue_count; i++)
        out->tissue_paths_mm[i] = mean_of(t->tissues[i], t->all);
    for (size_t i = 0; i < t->params->time_bins; i++)
        out->bins[i] = reading_of(t->bins[i], launched);
}
