/* What the detectors saw, and whether that is as precise as the target asks. */
#include "cli/photon.h"

#include "base/vector.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ROWS = 32, MOST_SHORT_ROWS = 8 };

reading_place photon_place_reading(const photon_run *run, size_t index)
{
    const lf_result *result = run->results.result;
    if (!result->share_count) return (reading_place){index, 0, nullptr};
    size_t row = result->reading_count / result->share_count;
    return (reading_place){index % row, index / row,
                           run->job.scene.source.pattern_sets > 1 ? "pattern" : "source"};
}

bool photon_is_targeted(const photon_run *run, size_t index)
{
    return run->job.run.target.error > 0 && !run->job.region.given &&
           job_targets_source(&run->job, photon_place_reading(run, index).share);
}

bool photon_falls_short(const photon_run *run, const lf_reading *reading)
{
    double most = run->job.run.target.error * fabs(reading->weight);
    return !(reading->effective_photons >= LF_FEW_PHOTONS && reading->error <= most);
}

double photon_phase_lag(const lf_reading *reading)
{
    double lag = -atan2(reading->phasor[1], reading->phasor[0]);
    return lag < 0 ? lag + 2 * M_PI : lag + 0.0;
}

static bool in_tissue_along(const photon_run *run, const lf_detector *detector, double sign)
{
    const double *way = detector->direction;
    double point[3], step = sign * detector->radius / sqrt(dot(way, way));
    for (int axis = 0; axis < 3; axis++)
        point[axis] = detector->position[axis] + step * way[axis];
    return lf_scene_locate(run->scene, point).in_tissue;
}

static bool faces_away(const photon_run *run, const lf_detector *detector)
{
    return detector->aperture > 0 && dot(detector->direction, detector->direction) > 0 &&
           in_tissue_along(run, detector, -1) && !in_tissue_along(run, detector, 1);
}

/* A detector works only where its sphere cuts the surface. A lattice of points shows if it does. */
static const char *why_dark(const photon_run *run, size_t index)
{
    static const char *const faint = "too little light to measure";
    enum { REACH = 10, SIDE = 2 * REACH + 1 };
    if (index >= run->job.scene.detector_count) return faint;
    const lf_detector *detector = &run->job.scene.detectors[index];
    if (faces_away(run, detector)) return "its Dir must point into the tissue";
    bool buried = lf_scene_locate(run->scene, detector->position).in_tissue;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int step[3] = {i % SIDE - REACH, i / SIDE % SIDE - REACH, i / SIDE / SIDE - REACH};
        if (step[0] * step[0] + step[1] * step[1] + step[2] * step[2] > REACH * REACH) continue;
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = detector->position[axis] + detector->radius * step[axis] / REACH;
        if (lf_scene_locate(run->scene, point).in_tissue != buried) return faint;
    }
    return buried ? "it lies below the surface; check its Pos and R"
                  : "it lies off the tissue; check its Pos and R";
}

typedef struct reading_name {
    char text[64];
} reading_name;

/* Such as "2", "faces" or "2, source 3". */
static reading_name name_reading(const photon_run *run, size_t index, const char *prefix)
{
    reading_place place = photon_place_reading(run, index);
    reading_name name;
    int used =
        place.detector < run->job.scene.detector_count
            ? snprintf(name.text, sizeof name.text, "%s%zu", prefix, place.detector + 1)
            : snprintf(name.text, sizeof name.text, run->job.wide_field ? "wide field" : "faces");
    if (place.share_name)
        snprintf(name.text + used, sizeof name.text - (size_t)used, ", %s %zu", place.share_name,
                 place.share + 1);
    return name;
}

static void print_reading(FILE *out, const photon_run *run, size_t index)
{
    const lf_result *result = run->results.result;
    const lf_reading *reading = &result->readings[index];
    fprintf(out, "%-10s %-*s", index ? "" : "Detectors", result->share_count ? 16 : 10,
            name_reading(run, index, "").text);
    if (!reading->photons) {
        fprintf(out, "%10s photons: %s\n", "no",
                why_dark(run, photon_place_reading(run, index).detector));
        return;
    }
    fprintf(out, "%10" PRIu64 " photon%s: %.4e", reading->photons, reading->photons > 1 ? "s" : "",
            reading->weight);
    if (reading->error > 0) fprintf(out, " +- %.1e", reading->error);
    fputs(isnan(reading->error) ? " of the light, error unknown" : " of the light", out);
    if (run->job.run.omega > 0)
        fprintf(out, "; amplitude %.4e, phase lag %.4f rad",
                hypot(reading->phasor[0], reading->phasor[1]), photon_phase_lag(reading));
    if (reading->effective_photons < LF_FEW_PHOTONS) fputs("; too few photons to trust", out);
    fputc('\n', out);
}

static void print_shortfalls(FILE *out, const photon_run *run)
{
    const lf_result *result = run->results.result;
    size_t count = 0;
    for (size_t i = 0; i < result->reading_count; i++) {
        const lf_reading *reading = &result->readings[i];
        if (!photon_is_targeted(run, i) || !photon_falls_short(run, reading)) continue;
        if (count++ >= MOST_SHORT_ROWS) continue;
        const reading_name name = name_reading(run, i, "detector ");
        if (reading->effective_photons >= LF_FEW_PHOTONS)
            print_row(out, "", "%s: %.3g%%", name.text,
                      100 * reading->error / fabs(reading->weight));
        else
            print_row(out, "", "%s: %s photons", name.text, reading->photons ? "too few" : "no");
    }
    if (count > MOST_SHORT_ROWS)
        print_row(out, "", "and %zu more, which --report lists", count - MOST_SHORT_ROWS);
}

static void print_target(FILE *out, const photon_run *run)
{
    const lf_result *result = run->results.result;
    double wanted = 100 * run->job.run.target.error, reached = 100 * result->target_error;
    bool region = run->job.region.given;
    if (result->target_met)
        print_row(out, "Target", "%g%% met: the %s has %.3g%%", wanted,
                  region ? "region" : "worst reading", reached);
    else if (!region)
        print_row(out, "Target", "%g%% NOT met; raise -n. These fell short:", wanted);
    else if (isfinite(reached))
        print_row(out, "Target", "%g%% NOT met; raise -n. The region has %.3g%%", wanted, reached);
    else
        print_row(out, "Target", "%g%% NOT met; too little light reached the region", wanted);
    if (!result->target_met && !region) print_shortfalls(out, run);
}

void photon_print_readings(FILE *out, const photon_run *run)
{
    const lf_result *result = run->results.result;
    for (size_t i = 0; i < result->reading_count && i < MOST_ROWS; i++)
        print_reading(out, run, i);
    if (result->reading_count > MOST_ROWS)
        print_row(out, "", "and %zu more, which --report lists", result->reading_count - MOST_ROWS);
    if (run->job.save_detected && result->record_count < result->detected)
        print_row(out, "",
                  "%" PRIu64 " records dropped by the cap of %" PRIu64 "; the readings count them",
                  result->detected - result->record_count, run->job.run.max_records);
    if (result->retraced_weights)
        print_row(out, "Retraced", "%" PRIu64 " photons", result->retraced);
    if (run->job.run.tickets && result->reading_count && result->detected < result->photons)
        print_row(out, "Note",
                  "%" PRIu64 " of the replayed photons were not detected again; is the "
                  "scene, the source's pattern or the kind of device another?",
                  result->photons - result->detected);
    if (run->job.run.target.error > 0) print_target(out, run);
}
