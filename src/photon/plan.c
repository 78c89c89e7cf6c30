#include "photon/plan.h"

#include "place/options.h"
#include "place/tally.h"

#include <math.h>

/* Longer runs get room for more copies of the tally than the rule asks for. */
constexpr uint64_t long_run_photons = 50000000;

/* A straight line crosses this many walls of a unit grid per unit of length, on average. */
constexpr double walls_per_cell = 1.5;

/* As a share of a photon's steps. */
constexpr double seldom_scattering = 0.25;

static bool is_overlaid(const lf_scene *scene)
{
    return scene->is_mesh && scene->info.basis == LF_BASIS_GRID;
}

static double walls_per_length(const lf_scene *scene)
{
    return walls_per_cell * (1 / scene_step_length(scene) +
                             (is_overlaid(scene) ? 1 / scene->info.cell_edges[0] : 0));
}

/* The share of a photon's steps that are scatterings, from a lattice of points in the tissue. */
static double scattering_share(const lf_scene *scene)
{
    enum { SIDE = 6 };
    const double *low = scene->info.low, *high = scene->info.high;
    double shares = 0, walls = walls_per_length(scene);
    int found = 0;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        double point[3];
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= SIDE)
            point[axis] = low[axis] + (high[axis] - low[axis]) * (rest % SIDE + 0.5) / SIDE;
        lf_place place = lf_scene_locate(scene, point);
        double scatterings = place.medium.mus * scene->def.unit_mm;
        shares += scatterings / (scatterings + walls);
        found += place.in_tissue;
    }
    return found ? shares / found : 0.5;
}

static void set_dial(launch *l, placement *p, const char *name, const unsigned *values,
                     unsigned value)
{
    launch_dial(l, name, values);
    p->of[launch_index(l, name)].way = value;
}

/* A GPU's unit has about 65536 registers, and a thread needs 64 in voxels and 96 in a mesh. */
static choice choose_groups(const lf_device *device, const lf_scene *scene)
{
    unsigned resident = !device->info.gpu ? 128 : scene->is_mesh ? 640 : 1024;
    unsigned size = resident < device->limits.group_size ? resident : device->limits.group_size;
    return (choice){size, resident / size, 0};
}

static void plan_tally(launch *l, const pass *work, double share, bool frequent, placement *p)
{
    const lf_run_params *params = &work->params;
    size_t cells = work->tally_cells, field = launch_index(l, "field");
    const lf_scene *scene = work->scene;
    tally_use use = {.focused = scene->emitters[0].shape == SHAPE_POINT,
                     .frequent = frequent,
                     .in_step = share < seldom_scattering && !is_overlaid(scene),
                     .light_reads = !scene->is_mesh && scene->volume.storage <= STORAGE_LABEL16};
    p->of[field] = tally_choose(l->device, cells, p->of[KNOB_GROUP].way, use);
    placement pinned = *p;
    knob_set named = 0;
    if (params->tuning.pins) /* A bad one is reported when tuning begins. */
        placement_read(&l->signature, launch_threads(l), params->tuning.pins, &pinned, &named,
                       nullptr);
    bool roomy = launch_threads(l) || work->photons >= long_run_photons ||
                 params->tuning.mode != LF_TUNE_IF_WORTH;
    roomy &= params->tuning.mode != LF_TUNE_NEVER && !(named & KNOB_BIT(field));
    tally_create(l, "field", cells,
                 roomy ? tally_most_copies(l->device, cells) : pinned.of[field].copies);
}

run_plan plan_run(launch *l, const pass *p)
{
    const lf_scene *scene = p->scene;
    static const unsigned steps[] = {1, 2, 3, 4, 6, 8, 0}, rounds[] = {4, 6, 8, 12, 16, 24, 32, 0};
    double share = scattering_share(scene);
    unsigned scatters = 1, crossings = 1 + (share < seldom_scattering) + (share < 0.15);
    /* Marked light for nodes needs a crossing's work for each flight. */
    if (scene->info.basis != LF_BASIS_NODES || !(p->extras & EXTRA_MARKS))
        scatters += (share > 0.55) + (share > 0.65) + (share > 0.78) + 2 * (share > 0.92);

    run_plan plan = {.start = placement_plain(l)};
    set_dial(l, &plan.start, "scatters", steps, scatters);
    set_dial(l, &plan.start, "crossings", steps, crossings);
    unsigned usual_rounds = crossings > 1 ? 8 : 12;
    /* Beside a GPU's quick steps in voxels, the rare events cost more. */
    if (l->device->info.gpu && !scene->is_mesh && scatters <= 2) usual_rounds = 16;
    set_dial(l, &plan.start, "rounds", rounds, p->extras & EXTRA_WAYPOINTS ? 4 : usual_rounds);
    plan.start.of[KNOB_GROUP] = choose_groups(l->device, scene);
    /* Where steps are mostly scatterings, adds are too few to collide. */
    if (p->tally_cells) plan_tally(l, p, share, scatters == 1, &plan.start);
    snprintf(plan.traits, sizeof plan.traits, "%.0f %u %u %u", 16 * share, scatters, crossings,
             l->arguments[launch_index(l, "field")].most_copies);
    return plan;
}

unsigned plan_steps(const launch *l)
{
    const choice *of = l->variant.recipe.placement.of;
    return of[launch_index(l, "rounds")].way *
           (of[launch_index(l, "scatters")].way + of[launch_index(l, "crossings")].way);
}
