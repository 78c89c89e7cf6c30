/* Where the tally lives, the order of a photon's steps and the length of slices change no byte. */
#include "support/results.h"

#include <stdio.h>
#include <string.h>

enum { CPU_THREADS = 3 };

/* Only the window, a trail and the group's shape make another kernel, so these need three. */
typedef struct pins {
    const char *gpu, *cpu, *schedule;
} pins;

static const pins plain = {"field=copies:3", "field=private", ""};
static const pins all_at_once = {"field=window:64,group=32x2,media=constant", "field=queued",
                                 "turns=3,rounds=2"};
static const pins others[] = {
    {"field=atomic", "field=queued", ""},
    {"field=copies:16", "field=private", "rounds=40,scatters=1,crossings=5"},
    {"field=copies:3", "field=queued", "rounds=3,scatters=4,crossings=1"},
    {"field=copies:3", "field=private", "turns=1,rounds=1,scatters=1,crossings=1"},
    {"field=trail:3+copies:2", "field=private", "turns=2"},
    {"field=copies:5+window:64,group=32x2,media=constant", "field=private", ""},
};

static bool count_slice(void *slices, uint64_t, uint64_t)
{
    ++*(unsigned *)slices;
    return true;
}

static const lf_result *run_pinned(world *w, pins chosen, unsigned *slices)
{
    char text[200];
    snprintf(text, sizeof text, "%s,%s", on_native_cpu() ? chosen.cpu : chosen.gpu,
             chosen.schedule);
    *slices = 0;
    w->params.progress = count_slice;
    w->params.progress_user = slices;
    w->params.seed = 11;
    w->params.tuning = (lf_tuning){.mode = LF_TUNE_NEVER, .pins = text};
    const lf_result *result = simulate(w, photons(2e4) | 1);
    w->params.tuning.pins = nullptr;
    return result;
}

static world *busy_world(geometry kind)
{
    world *w = world_tissue(kind);
    w->def.specular = true;
    w->def.roulette_weight = 0.7;
    w->def.source.param1[0] = 6;
    w->params.save_reflectance = kind == VOXELS;
    if (on_native_cpu()) w->device = open_device("cpu", CPU_THREADS);
    return w;
}

static void check_pins(world *w, size_t other_count)
{
    unsigned few, many;
    const lf_result *expected = run_pinned(w, plain, &few);
    const lf_energy *e = &expected->energy;
    CHECK(e->timed_out > 0 && e->roulette != 0 && e->missed > 0 && expected->record_count > 0,
          "the scene must have time-outs, roulette, misses and detections");

    const lf_result *r = run_pinned(w, all_at_once, &many);
    CHECK(strcmp(r->placement.placement, expected->placement.placement) != 0, "still %s",
          r->placement.placement);
    CHECK(many > few, "%u short slices, and %u long ones", many, few);
    check_same_bytes(r, expected, r->placement.placement);
    for (size_t i = 0; i < other_count; i++)
        check_same_bytes(run_pinned(w, others[i], &many), expected, others[i].gpu);
}

SCENARIO(pins_change_nothing_on_a_grid)
{
    check_pins(busy_world(kind), LENGTH(others));
}

TEST(pins_change_nothing_in_elements)
{
    world *w = busy_world(MESH);
    w->def.mesh.basis = LF_BASIS_ELEMENTS;
    check_pins(w, LENGTH(others));
}

TEST(pins_change_nothing_at_nodes)
{
    world *w = busy_world(MESH);
    w->def.mesh.basis = LF_BASIS_NODES;
    check_pins(w, LENGTH(others));
}

/* Over 2^21 voxels, with sides that leave bricks partly filled. */
TEST(pins_change_nothing_in_bricks)
{
    world *w = busy_world(VOXELS);
    w->size = w->blocks[0].high = (vec){131, 130, 129};
    w->def.gate_count = 2;
    w->def.source.direction[0] = -0.2; /* So that some light still misses. */
    check_pins(w, 0);
}

TEST(a_bad_pin_is_refused)
{
    static const char *const bad[] = {"copy=2",          "field",       "field=copies:0",
                                      "field=window:48", "turns=1,x=1", "field=warp",
                                      "seed=shared",     "media=tiled", "items=4"};
    world *w = world_tissue(VOXELS);
    lf_scene_def def = world_def(w);
    for (size_t i = 0; i < LENGTH(bad); i++) {
        w->params.tuning.pins = bad[i];
        check_refused(w, &def, LF_ERR_INPUT, "pins: ");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(pins_change_nothing_on_a_grid), CASE(pins_change_nothing_in_elements),
        CASE(pins_change_nothing_at_nodes),  CASE(pins_change_nothing_in_bricks),
        CASE(a_bad_pin_is_refused),
    };
    return RUN_ON_DEVICE(tests);
}
