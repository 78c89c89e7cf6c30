#include "photon/plan.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A straight line crosses this many walls of a unit grid per unit of length, on average. */
static const double walls_per_cell = 1.5;

static double walls_per_length(const lf_scene *scene)
{
    bool overlaid = scene->is_mesh && scene->info.basis == LF_BASIS_GRID;
    return walls_per_cell *
           (1 / scene_step_length(scene) + (overlaid ? 1 / scene->info.cell_size : 0));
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

static schedule choose_schedule(const lf_scene *scene)
{
    double share = scattering_share(scene);
    schedule s = {.scatters = 1, .crossings = 1};
    if (scene->info.basis != LF_BASIS_NODES)
        s.scatters += (share > 0.55) + (share > 0.65) + (share > 0.78);
    s.crossings += (share < 0.25) + (share < 0.15);
    s.rounds = s.crossings > 1 ? 8 : 12;
    return s;
}

/* A GPU's unit has about 65536 registers, and a thread needs 64 in voxels and 96 in a mesh. */
static group_shape choose_groups(const lf_device *device, const lf_scene *scene)
{
    unsigned resident = !device->info.gpu ? 128 : scene->is_mesh ? 640 : 1024;
    unsigned size = resident;
    if (device->kind != DEVICE_CPU && size > device->max_group_size) size = device->max_group_size;
    return (group_shape){size, resident / size};
}

static lf_status apply_pins(const char *text, run_plan *plan, lf_error *err)
{
    const struct pin {
        const char *name;
        unsigned *value, least, most;
        bool power_of_two;
    } pins[] = {
        {"rounds", (unsigned *)&plan->schedule.rounds, 1, 256, false},
        {"scatters", (unsigned *)&plan->schedule.scatters, 1, 16, false},
        {"crossings", (unsigned *)&plan->schedule.crossings, 1, 16, false},
        {"group", &plan->groups.size, 32, 1024, false},
        {"resident", &plan->groups.per_unit, 1, 32, false},
        {"copies", &plan->tally.copies, 1, 4096, false},
        {"window", &plan->tally.window_slots, 0, 4096, true},
        {"turns", &plan->slice_turns, 1, 1 << 14, false},
    };
    for (const char *at = text; *at; at += *at == ',') {
        size_t length = strcspn(at, "=");
        const struct pin *pin = pins;
        while (pin < pins + COUNT(pins) &&
               (strlen(pin->name) != length || strncmp(at, pin->name, length) != 0))
            pin++;
        char *end = NULL;
        unsigned long value =
            pin < pins + COUNT(pins) && at[length] ? strtoul(at + length + 1, &end, 10) : 0;
        if (!end || value < pin->least || value > pin->most ||
            (pin->power_of_two && value & (value - 1)))
            return FAIL(err, LF_ERR_INPUT,
                        "LIGHTFAST_PIN: \"%.*s\" is not a setting with a value that it takes",
                        (int)strcspn(at, ","), at);
        *pin->value = (unsigned)value;
        if (pin->value == &plan->tally.window_slots) plan->tally.window_shut = false;
        at = end;
    }
    return LF_OK;
}

lf_status plan_run(const lf_device *device, const lf_scene *scene, run_plan *plan, lf_error *err)
{
    size_t cells = (size_t)scene->world.time.cells * scene->def.gate_count;
    *plan = (run_plan){.schedule = choose_schedule(scene), .groups = choose_groups(device, scene)};
    plan->tally = tally_choose(device, cells, plan->groups, scene->source.shape == SHAPE_POINT);
    /* Where steps are mostly scatterings, adds are too few to collide. */
    plan->tally.window_shut = plan->schedule.scatters > 1;
    const char *pins = getenv("LIGHTFAST_PIN");
    return pins ? apply_pins(pins, plan, err) : LF_OK;
}
