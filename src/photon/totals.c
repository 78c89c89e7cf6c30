#include "photon/totals.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>

static __int128 whole_sum(const __int128 *sums, int total)
{
    __int128 sum = sums[total];
    if (total == TOTAL_LAUNCHED || total == TOTAL_LAUNCHED_SQUARED)
        sum += sums[TOTAL_PHOTONS] << TOTAL_BITS;
    if (total == TOTAL_ABSORBED_BY_LAUNCHED) sum += sums[TOTAL_ABSORBED];
    return sum;
}

static double weight_of(const __int128 *sums, int total)
{
    return ldexp((double)whole_sum(sums, total), -TOTAL_BITS);
}

launch_totals totals_launched(const __int128 *sums)
{
    return (launch_totals){(double)sums[TOTAL_PHOTONS], weight_of(sums, TOTAL_LAUNCHED),
                           weight_of(sums, TOTAL_LAUNCHED_SQUARED)};
}

/* The standard error of sum(x) / sum(w). */
static double ratio_error(launch_totals launched, moments m)
{
    if (launched.photons < 2) return NAN;
    double ratio = m.x / launched.weight;
    double residuals = m.x_squared - 2 * ratio * m.x_by_w + ratio * ratio * launched.weight_squared;
    return sqrt(fmax(residuals, 0) * launched.photons / (launched.photons - 1)) /
           fabs(launched.weight);
}

lf_reading totals_reading(launch_totals launched, uint64_t detected, moments m)
{
    if (!launched.weight) return (lf_reading){.error = NAN};
    return (lf_reading){.photons = detected,
                        .weight = m.x / launched.weight,
                        .error = detected > 1 && m.x_squared > 0 ? ratio_error(launched, m) : NAN,
                        .effective_photons = m.x_squared > 0 ? m.x * m.x / m.x_squared : 0};
}

lf_status totals_check_entry(const lf_scene *scene, const __int128 *sums, bool finished,
                             lf_error *err)
{
    /* Photons in flight are not counted yet, which the margin allows for. */
    const double misses_per_entry = 1e6, margin = 4;
    double photons = (double)sums[TOTAL_PHOTONS];
    bool draws_in_vain = (double)sums[TOTAL_REDRAWS] >= misses_per_entry * (photons + margin);
    bool all_lost = scene->def.count_lost_light &&
                    (finished || photons >= misses_per_entry * margin) &&
                    sums[TOTAL_MISSED] + sums[TOTAL_SPECULAR] == whole_sum(sums, TOTAL_LAUNCHED);
    if (!draws_in_vain && !all_lost) return LF_OK;
    const lf_source *s = &scene->def.source;
    const double *low = scene->info.low, *high = scene->info.high;
    return FAIL(err, LF_ERR_INPUT,
                "source: its light never enters the tissue. It starts at (%g, %g, %g) "
                "along (%g, %g, %g), and the scene spans (%g, %g, %g) to (%g, %g, %g)",
                s->position[0], s->position[1], s->position[2], s->direction[0], s->direction[1],
                s->direction[2], low[0], low[1], low[2], high[0], high[1], high[2]);
}

lf_status totals_balance(const lf_scene *scene, const world *w, const __int128 *sums,
                         uint64_t photons, lf_energy *energy, lf_error *err)
{
    const double most_imbalance = 1e-4;
    if (sums[TOTAL_PHOTONS] != photons)
        return FAIL(err, LF_ERR_CHECK, "%" PRIu64 " photons were launched but %.0f ended", photons,
                    (double)sums[TOTAL_PHOTONS]);
    launch_totals launched = totals_launched(sums);
    if (!launched.weight) return FAIL(err, LF_ERR_INPUT, "source: its weights add up to 0");
    double gain = w->absorbed_gain, total = launched.weight;
    moments absorbed = {weight_of(sums, TOTAL_ABSORBED) / gain,
                        weight_of(sums, TOTAL_ABSORBED_SQUARED) / (gain * gain),
                        weight_of(sums, TOTAL_ABSORBED_BY_LAUNCHED) / gain};
    double missed = weight_of(sums, TOTAL_MISSED), specular = weight_of(sums, TOTAL_SPECULAR);
    double emitted = total + (scene->def.count_lost_light ? 0 : missed + specular);
    *energy = (lf_energy){
        .launched = total * scene->source.weight,
        .absorbed = absorbed.x / total,
        .escaped = weight_of(sums, TOTAL_ESCAPED) / total,
        .timed_out = weight_of(sums, TOTAL_TIMED_OUT) / total,
        .roulette = weight_of(sums, TOTAL_ROULETTE) / total,
        .absorbed_error = ratio_error(launched, absorbed),
        .missed = missed / emitted,
        .specular = specular / emitted,
    };
    energy->imbalance =
        1 - energy->absorbed - energy->escaped - energy->timed_out - energy->roulette;
    /* Weights of both signs may cancel in the total, so the light is measured by their size. */
    double light = fmax(sqrt(launched.photons * launched.weight_squared), fabs(total));
    if (fabs(energy->imbalance * total) <= most_imbalance * light) return LF_OK;
    return FAIL(err, LF_ERR_CHECK,
                "the energy balance does not close: %g absorbed, %g escaped, %g timed out "
                "and %g lost to roulette leave %g",
                energy->absorbed, energy->escaped, energy->timed_out, energy->roulette,
                energy->imbalance);
}
