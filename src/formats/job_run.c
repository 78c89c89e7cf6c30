/* Photons, time, boundaries and outputs: the settings that are single values. */
#include "formats/job_voxels.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* Small enough to be given back with -E, to MCX as well. */
static uint64_t clock_seed(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1 + ((uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec) % INT32_MAX;
}

static lf_status read_seed(const option_value *given, photon_job *job, lf_error *err)
{
    double seed = given->given ? given->number : 0;
    if (given->given && given->text) option_parse_number(given->text, &seed);
    if (!(fabs(seed) <= 1e15) || seed != floor(seed)) {
        error_set(err, "must be a whole number from -1e15 to 1e15, or a file to replay");
        return option_blame(given, LF_ERR_INPUT, err);
    }
    job->seed_is_given = seed > 0;
    job->run.seed = seed > 0 ? (uint64_t)seed : clock_seed();
    return LF_OK;
}

static lf_status read_photons(const settings *given, photon_job *job, lf_error *err)
{
    if (job->run.tickets) {
        job->run.photons = job->run.ticket_count;
        return LF_OK;
    }
    double repeat = given->repeat.number, photons = given->photons.number * fmax(repeat, 1);
    if (repeat == 0)
        return option_blame(&given->repeat, FAIL(err, LF_ERR_INPUT, "cannot be 0"), err);
    if (photons > (double)LF_MAX_PHOTONS)
        return option_blame(&given->repeat, FAIL(err, LF_ERR_INPUT, "gives over 1e15 photons"),
                            err);
    if (photons == 0 && job_simulates(job)) {
        error_set(err, "there are no photons to launch; give a count, such as -n 1e6");
        return option_blame(&given->photons, LF_ERR_INPUT, err);
    }
    job->run.photons = (uint64_t)photons;
    return read_seed(&given->seed, job, err);
}

static lf_status read_gates(const settings *given, photon_job *job, lf_error *err)
{
    double span = given->t1.number - given->t0.number;
    if (span <= 0)
        return option_blame(&given->t1, FAIL(err, LF_ERR_INPUT, "must be later than T0"), err);
    double width = given->dt.given ? given->dt.number : span;
    if (job->dialect == DIALECT_MMC) width = fmin(width, span);
    /* In single precision, so that a count halfway between two rounds as it does in MCX. */
    float gates = floorf(((float)given->t1.number - (float)given->t0.number) / (float)width + 0.5F);
    if (!(width > 0 && gates >= 1 && gates <= LF_MAX_GATES)) {
        error_set(err, "%g s must divide T1 - T0 = %g s into 1 to %d gates", width, span,
                  LF_MAX_GATES);
        return option_blame(&given->dt, LF_ERR_INPUT, err);
    }
    job->scene.gate_start_s = given->t0.number;
    job->scene.gate_width_s = width;
    job->scene.gate_count = (uint32_t)gates;
    if (job->product_count) { /* They need only the sum over the gates. */
        job->scene.gate_width_s *= gates;
        job->scene.gate_count = 1;
    }
    return LF_OK;
}

static void read_outputs(const settings *given, photon_job *job)
{
    int progress = job->dialect == DIALECT_MCX ? DEBUG_MCX_PROGRESS : DEBUG_MMC_PROGRESS;
    job->show_progress = (int)given->debug.number & progress;
    job->dump_mask = given->dump_mask.number != 0 && !job->dump_path;
    job->save_dose = given->dose.number != 0;
    job->source_joules = given->source_energy.number;
    if (job->source_joules != 1 && !job->save_dose)
        job_note(job, "the source's energy scales only the dose; add --dose");
    job->run.save_field = given->save_field.number != 0;
    if (job->dump_mask && (given->png.given || given->report.given))
        job_note(job, "no picture or report is written, since -M does not simulate");
}

static bool is_on_by_flag(const option_value *value)
{
    return value->given && !value->tree && value->number != 0;
}

static void read_records(const settings *given, photon_job *job)
{
    lf_run_params *run = &job->run;
    job->save_detected = given->detect.number != 0 || is_on_by_flag(&given->save_exit) ||
                         is_on_by_flag(&given->save_momentum);
    job->save_seeds = given->save_seeds.number != 0 && job->save_detected;
    if (given->save_seeds.number != 0 && !job->save_detected && !run->tickets)
        job_note(job, "no seeds are saved, since detected photons are not; add -d 1");
    job->screen.save_image = given->save_exit.number == EXIT_IMAGE;
    run->detect = job->save_detected || job->screen.save_image || job_retraces(job) ||
                  (run->target.error > 0 && !job->region.given);
    if (job->dialect == DIALECT_MMC)
        run->columns |= LF_COLUMN_SCATTERS | LF_COLUMN_WEIGHT;
    else if (given->columns.number != 0)
        run->columns = (unsigned)given->columns.number;
    if (given->save_exit.number != 0) run->columns |= LF_COLUMN_POSITION | LF_COLUMN_DIRECTION;
    if (given->save_momentum.number != 0) run->columns |= LF_COLUMN_MOMENTUM;

    run->max_records = (uint64_t)given->max_records.number;
    run->stop_when_full = given->detect.number == DETECT_UNTIL_FULL;
    /* Stopping needs a number, so here MCX's default capacity applies. */
    if (run->stop_when_full && !run->max_records) run->max_records = 1000000;
}

static void read_trajectories(const settings *given, photon_job *job)
{
    bool mcx = job->dialect == DIALECT_MCX;
    int debug = (int)given->debug.number;
    job->save_paths = debug & (mcx ? DEBUG_MCX_PATHS | DEBUG_MCX_ONLY_PATHS : DEBUG_MMC_PATHS);
    job->print_flights = !mcx && (debug & DEBUG_MMC_FLIGHTS);
    job->print_exits = !mcx && (debug & DEBUG_MMC_EXITS);
    if (job->save_paths || job->print_flights || job->print_exits)
        job->most_waypoints = (size_t)given->most_waypoints.number;
    if (mcx && (debug & DEBUG_MCX_ONLY_PATHS))
        job->run.save_field = job->save_detected = job->save_seeds = false;
}

static lf_status read_faces(const char *letters, lf_scene_def *scene, lf_error *err)
{
    static const char kinds[] = {[LF_BOUNDARY_DEFAULT] = '_', [LF_BOUNDARY_FRESNEL] = 'r',
                                 [LF_BOUNDARY_OPEN] = 'a',    [LF_BOUNDARY_MIRROR] = 'm',
                                 [LF_BOUNDARY_CYCLIC] = 'c',  '\0'};
    if (strlen(letters) > 12) return FAIL(err, LF_ERR_INPUT, "has more than 12 letters");
    for (size_t i = 0; letters[i]; i++) {
        const char *allowed = i < 6 ? kinds : "01_";
        const char *match = strchr(allowed, tolower((unsigned char)letters[i]));
        if (!match)
            return FAIL(err, LF_ERR_INPUT, "letter %zu of \"%s\" must be %s", i + 1, letters,
                        i < 6 ? "_, r, a, m or c" : "0 or 1");
        if (i < 6)
            scene->boundaries[i] = (lf_boundary)(match - kinds);
        else
            scene->detect_faces[i - 6] = *match == '1';
    }
    return LF_OK;
}

static lf_status read_voxel_physics(const settings *given, photon_job *job, lf_error *err)
{
    lf_scene_def *scene = &job->scene;
    scene->specular = given->specular.number != 0;
    lf_status status = job_read_step(given, job, err);
    if (status) return status;
    if (given->origin_flag.given && given->origin_flag.number < given->origin_key.number)
        job_note(job, "-z 0 does not undo Domain.OriginType 1, as in MCX");
    if (!given->boundaries.given) return LF_OK;
    return option_blame(&given->boundaries, read_faces(given->boundaries.text, scene, err), err);
}

static void read_mesh_physics(const settings *given, photon_job *job)
{
    lf_scene_def *scene = &job->scene;
    /* MMC reaches the tissue through filler elements, so entry is a Fresnel event like any other,
     * and light that misses or is reflected there still counts as launched. */
    scene->specular = scene->reflect;
    scene->count_lost_light = true;
    if (given->mismatch.number == MISMATCH_OPEN_SURFACE) scene->boundaries[0] = LF_BOUNDARY_OPEN;
    if (given->mismatch.number == MISMATCH_MIRROR_SURFACE)
        scene->boundaries[0] = LF_BOUNDARY_MIRROR;
    /* With roulette, a photon's path would depend on mua. */
    bool repeats = job->save_seeds || job->run.tickets || job_retraces(job);
    if (!given->roulette.given && scene->gate_count == 1 && !repeats) scene->roulette_weight = 1e-6;
    if (!given->unit.given) scene->unit_mm = given->mesh_unit.number;
}

lf_status job_read_run(job_loader *loader, lf_error *err)
{
    const settings *given = &loader->given;
    photon_job *job = loader->job;
    read_outputs(given, job);
    read_records(given, job);
    read_trajectories(given, job);
    lf_status status = read_photons(given, job, err);
    if (!status) status = read_gates(given, job, err);
    if (status) return status;

    job->scene.unit_mm = given->unit.number;
    job->scene.reflect = given->mismatch.number != 0;
    job->scene.time_outside = given->time_outside.number != 0;
    job->scene.roulette_weight = given->roulette.number;
    if (job->dialect == DIALECT_MCX) return read_voxel_physics(given, job, err);
    read_mesh_physics(given, job);
    return LF_OK;
}
