/* Bad input gets a message that names the field, and no input hangs a run. */
#include "support/results.h"

#include <string.h>

/* A good scene, taken apart so that a test can spoil it. */
static world *good_world(void)
{
    world *w = world_tissue(VOXELS);
    w->def = world_def(w);
    w->params.photons = 100;
    return w;
}

/* `edits` are expressions that change the world `w`. */
#define REFUSED(lead, ...)                             \
    do {                                               \
        world *w = good_world();                       \
        __VA_ARGS__;                                   \
        check_refused(w, &w->def, LF_ERR_INPUT, lead); \
    } while (0)

TEST(impossible_media_are_refused)
{
    REFUSED("media[1].mua: ", w->media[1].mua = -0.1f);
    REFUSED("media[1].mua: ", w->media[1].mua = NAN);
    REFUSED("media[3].mus: ", w->media[3].mus = -1);
    REFUSED("media[3].mus: ", w->media[3].mus = INFINITY);
    REFUSED("media[2].g: ", w->media[2].g = 1.5f);
    REFUSED("media[2].g: ", w->media[2].g = NAN);
    REFUSED("media[2].n: ", w->media[2].n = 0);
    REFUSED("media[0].n: ", w->media[0].n = -1);
    REFUSED("media", w->def.media = nullptr);
    REFUSED("media", w->def.media_count = 0);
    REFUSED("media", w->def.media_count = LF_MAX_MEDIA + 1);
}

TEST(bad_volumes_are_refused)
{
    static const lf_medium negative = {0.1f, -1, 0, 1};
    REFUSED("volume", w->def.media_count = 3); /* Label 3 is in use. */
    REFUSED("volume", w->def.volume.voxels = nullptr);
    REFUSED("volume.size", w->def.volume.size[1] = 0);
    REFUSED("volume.size", w->def.volume.size[1] = LF_MAX_SIDE + 1);
    REFUSED("volume.type: ", w->def.volume.type = (lf_voxel_type)99);
    REFUSED("volume", w->def.volume = (lf_volume){
                          .voxels = &negative, .type = LF_VOXEL_MEDIUM, .size = {1, 1, 1}});
    REFUSED("unit_mm: ", w->def.unit_mm = 0);
    REFUSED("unit_mm: ", w->def.unit_mm = NAN);
    REFUSED("boundaries", w->def.boundaries[4] = (lf_boundary)99);
}

TEST(bad_sources_are_refused)
{
    static const float pixels[] = {1, NAN};
    const lf_source pattern = {.type = LF_SOURCE_PATTERN,
                               .direction = {0, 0, 1},
                               .weight = 1,
                               .param1 = {4, 0, 0, 2},
                               .param2 = {0, 4, 0, 1},
                               .pattern = pixels,
                               .pattern_count = 2};
    REFUSED("source.type: ", w->def.source.type = LF_SOURCE_TYPES);
    REFUSED("source.position", w->def.source.position[1] = NAN);
    REFUSED("source.direction", aim(w, (vec){1, 1, 1}, (vec){}));
    REFUSED("source.direction", w->def.source.direction[0] = INFINITY);
    REFUSED("source.direction", w->def.volume.size[0] = 1); /* It leaves the plane. */
    REFUSED("source.focus: ", w->def.source.focus = INFINITY);
    REFUSED("source.weight: ", w->def.source.weight = 0);
    REFUSED("source.param1", w->def.source.param1[0] = NAN);
    REFUSED("source.pattern", w->def.source = pattern);
    REFUSED("source.pattern", w->def.source = pattern, w->def.source.pattern_count = 1);
    REFUSED("source.pattern", w->def.source = pattern, w->def.source.pattern = nullptr);
}

TEST(bad_detectors_gates_and_params_are_refused)
{
    REFUSED("detectors[1].radius: ", w->detectors[1].radius = NAN);
    REFUSED("detectors[0].position", w->detectors[0].position[2] = INFINITY);
    REFUSED("detector", w->def.detectors = nullptr);
    REFUSED("gate_width_s: ", w->def.gate_width_s = 0);
    REFUSED("gate_width_s: ", w->def.gate_width_s = INFINITY);
    REFUSED("gate_start_s: ", w->def.gate_start_s = NAN);
    REFUSED("gate_count: ", w->def.gate_count = 0);
    REFUSED("gate_count: ", w->def.gate_count = LF_MAX_GATES + 1);
    REFUSED("roulette_weight: ", w->def.roulette_weight = -1);
    REFUSED("size: ", w->def.size = 0);
    REFUSED("size: ", w->params.size = 0);
    REFUSED("photons: ", w->params.photons = 0);
    REFUSED("photons: ", w->params.photons = LF_MAX_PHOTONS + 1);
    REFUSED("quantity: ", w->params.quantity = (lf_quantity)99);
    REFUSED("scaling: ", w->params.scaling = (lf_scaling)99);
    REFUSED("columns: ", w->params.columns = 1u << 20);
}

TEST(bad_tables_edges_and_apertures_are_refused)
{
    static const float tables[][2] = {{0.5f, 0.2f}, {0, NAN}, {0, 1.5f}, {-1.5f, 0}};
    for (size_t c = 0; c < LENGTH(tables); c++) {
        REFUSED("phase_cosines", w->def.phase_cosines = tables[c], w->def.phase_count = 2);
        REFUSED("source.angles", w->def.source.angles = tables[c], w->def.source.angle_count = 2);
    }
    REFUSED("phase_cosines", w->def.phase_count = 2);
    REFUSED("source.angles", w->def.source.angle_count = 2);
    static const vec edges[] = {{1, 0, 1}, {1, 1, -1}, {NAN, 1, 1}, {1, 1001, 1}, {1, 1, 9e-4}};
    for (size_t c = 0; c < LENGTH(edges); c++)
        REFUSED("volume.edges", vec_store(w->def.volume.edges, edges[c]));
    REFUSED("detectors[1].aperture: ", w->detectors[1].aperture = -0.1);
    REFUSED("detectors[1].aperture: ", w->detectors[1].aperture = NAN);
    REFUSED("detectors[0].direction", w->detectors[0].aperture = 0.2,
            w->detectors[0].direction[1] = NAN);
}

static lf_source *add_pencil(world *w)
{
    return add_source(w, LF_SOURCE_PENCIL, (vec){5, 5, 0}, tilted(0), 1);
}

static void share_photons(world *w, const float pixels[2])
{
    w->def.source = (lf_source){.type = LF_SOURCE_PATTERN3D,
                                .position = {2, 2, 2},
                                .direction = {0, 0, 1},
                                .weight = 1,
                                .param1 = {1, 1, 1},
                                .pattern = pixels,
                                .pattern_count = 2,
                                .pattern_sets = 2};
}

TEST(bad_lists_of_sources_are_refused)
{
    static const float pixels[] = {1, 2};
    REFUSED("source: ", w->def.more_sources = nullptr, w->def.more_source_count = 1);
    REFUSED("source: ", w->def.more_source_count = LF_MAX_SOURCES);
    REFUSED("source: ", w->def.more_source_count = SIZE_MAX);
    REFUSED("source.weight: ", add_pencil(w), add_pencil(w)->weight = 0);
    REFUSED("source.position", add_pencil(w)->position[0] = NAN);
    REFUSED("photons: ", add_pencil(w), w->params.photons = 1);
    REFUSED("source.pattern_sets", w->def.source.pattern_sets = 2);
    REFUSED("source.pattern_sets", share_photons(w, pixels), add_pencil(w));
    REFUSED("source.pattern", share_photons(w, pixels), w->def.source.pattern_sets = 3);
    REFUSED("source.pattern", share_photons(w, pixels), w->def.source.pattern_sets = SIZE_MAX);
}

TEST(bad_replays_targets_and_frequencies_are_refused)
{
    static const lf_ticket blank = {{0}};
    REFUSED("omega: ", w->params.omega = -1);
    REFUSED("omega: ", w->params.omega = NAN);
    REFUSED("omega: ", w->params.omega = INFINITY);
    REFUSED("quantity: ", w->params.quantity = LF_QUANTITIES);
    REFUSED("quantity: ", w->params.quantity = LF_JACOBIAN, w->def.detector_count = 0);
    REFUSED("save_errors: ", w->params.quantity = LF_JACOBIAN, w->params.save_errors = true);
    REFUSED("retraced_detector: ", w->params.quantity = LF_JACOBIAN,
            w->params.retraced_detector = 3);
    REFUSED("retraced_detector: ", w->params.quantity = LF_JACOBIAN,
            w->params.retraced_detector = -2);
    REFUSED("ticket", w->params.tickets = &blank);
    REFUSED("ticket", w->params.ticket_count = 1);
    REFUSED("target", w->params.target.error = -0.1);
    REFUSED("target", w->params.target.error = NAN);
    REFUSED("target", w->params.target.error = 0.1, w->def.detector_count = 0);
    REFUSED("target", w->params.target = (lf_target){.error = 0.1, .readings = scratch(2, 1)});
    REFUSED("target", w->params.target = (lf_target){.error = 0.1, .region = scratch(1080, 1)});
}

TEST(the_error_may_be_null)
{
    world *w = good_world();
    const lf_result *r;
    w->params.photons = 0;
    assert_int_equal(try_run(w, &w->def, &r, nullptr), LF_ERR_INPUT);
    w->media[1].n = 0;
    assert_int_equal(try_run(w, &w->def, &r, nullptr), LF_ERR_INPUT);
}

/* So many photons that the run ends only if it gives up early. */
SCENARIO(a_source_that_never_enters_fails)
{
    skip_if_the_kernel_is_sanitized();
    skip_if_emulated();
    for (int wide = 0; wide < 2; wide++) {
        world *w = world_tissue(kind);
        w->def.source.param1[0] = wide;
        w->params.photons = 1000000000000;
        aim(w, (vec){5, 5, wide ? 0.5 : -1}, (vec){0, 0, -1});
        lf_scene_def def = world_def(w);
        check_refused(w, &def, LF_ERR_INPUT, "source");
    }
}

SCENARIO(one_source_among_several_that_never_enters_fails)
{
    for (int counted = 0; counted < 2; counted++) {
        world *w = world_tissue(kind);
        add_pencil(w)->direction[2] = -1;
        w->def.count_lost_light = counted;
        w->params.separate_sources = true;
        w->params.photons = 1000;
        lf_scene_def def = world_def(w);
        check_refused(w, &def, LF_ERR_INPUT, "source: the light of source 2 ");
    }
}

TEST(a_pattern_of_zeros_fails)
{
    static const float dark = 0;
    REFUSED("source", w->def.source = (lf_source){.type = LF_SOURCE_PATTERN3D,
                                                  .position = {2, 2, 2},
                                                  .direction = {0, 0, 1},
                                                  .weight = 1,
                                                  .param1 = {1, 1, 1},
                                                  .pattern = &dark,
                                                  .pattern_count = 1});
}

/* Total reflection holds this beam for ever, and the gate was given in ns by mistake. */
SCENARIO(a_trapped_photon_fails)
{
    skip_if_the_kernel_is_sanitized();
    skip_if_emulated();
    world *w = world_box(kind, (vec){4, 4, 4}, (lf_medium){0, 0, 0, 1.5f});
    aim(w, (vec){1.2, 2.3, 0.7}, (vec){1, 1.01, 1.02});
    w->def.gate_width_s = 5;
    w->params.photons = 1;
    lf_scene_def def = world_def(w);
    const lf_result *r;
    lf_error err;
    assert_int_not_equal(try_run(w, &def, &r, &err), LF_OK);
    CHECK(strstr(err.message, "trapped"), "%s", err.message);
}

SCENARIO(a_trapped_photon_ends_once_it_is_absorbed)
{
    world *w = world_box(kind, (vec){4, 4, 4}, (lf_medium){0.05f, 0, 0, 1.5f});
    aim(w, (vec){1.2, 2.3, 0.7}, (vec){1, 1.01, 1.02});
    w->def.gate_width_s = 5;
    check_close(simulate(w, 10)->energy.absorbed, 1, 1e-5, "absorbed");
}

TEST(output_larger_than_memory_is_refused)
{
    world *w = world_box(VOXELS, (vec){100, 100, 100}, (lf_medium){0.1f, 1, 0, 1});
    w->def.gate_count = LF_MAX_GATES;
    lf_scene_def def = world_def(w);
    const lf_result *r;
    lf_error err;
    assert_int_equal(try_run(w, &def, &r, &err), LF_ERR_MEMORY);

    lf_scene_def huge = def;
    huge.gate_count = 1;
    huge.volume.size[0] = huge.volume.size[1] = LF_MAX_SIDE;
    check_refused(w, &huge, LF_ERR_MEMORY, "volume.size: ");

    /* Each of these is small, but their product is not. */
    lf_scene_def many = def;
    many.gate_count = LF_MAX_VOXELS / 1000000 / 3;
    many.more_source_count = 1;
    add_pencil(w);
    w->params.quantity = LF_FLUX;
    w->params.omega = 1e9;
    w->params.separate_sources = true;
    assert_int_equal(try_run(w, &many, &r, &err), LF_ERR_MEMORY);
    w->params.omega = 0;

    /* This one is within the limits, so only the size of the device can refuse it. */
    w->params.photons = 10;
    def.gate_count = LF_MAX_VOXELS / 1000000;
    if (lf_device_describe(w->device)->memory_bytes > 8ull * LF_MAX_VOXELS) return;
    assert_int_equal(try_run(w, &def, &r, &err), LF_ERR_MEMORY);
    CHECK(strstr(err.message, "GB") || strstr(err.message, "GiB"), "no size in: %s", err.message);
}

typedef struct watcher {
    int calls;
    uint64_t done;
    bool in_order;
} watcher;

static bool cancel_at_third_call(void *user, uint64_t done, uint64_t total)
{
    watcher *seen = user;
    seen->in_order &= done >= seen->done && done < total && total == LF_MAX_PHOTONS;
    seen->done = done;
    return ++seen->calls < 3;
}

TEST(a_run_can_be_cancelled_and_the_device_used_again)
{
    const lf_result *before = simulate(world_tissue(VOXELS), 1000);
    world *w = good_world();
    watcher seen = {.in_order = true};
    w->params.photons = LF_MAX_PHOTONS;
    w->params.progress = cancel_at_third_call;
    w->params.progress_user = &seen;
    check_refused(w, &w->def, LF_ERR_CANCELLED, "");
    assert_true(seen.calls == 3 && seen.in_order && seen.done > 0);
    check_same_bytes(simulate(world_tissue(VOXELS), 1000), before, "after cancelling");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(impossible_media_are_refused),
        CASE(bad_volumes_are_refused),
        CASE(bad_sources_are_refused),
        CASE(bad_detectors_gates_and_params_are_refused),
        CASE(bad_tables_edges_and_apertures_are_refused),
        CASE(bad_lists_of_sources_are_refused),
        CASE(bad_replays_targets_and_frequencies_are_refused),
        CASE(the_error_may_be_null),
        BOTH(a_source_that_never_enters_fails),
        BOTH_EXTRA(one_source_among_several_that_never_enters_fails),
        CASE(a_pattern_of_zeros_fails),
        BOTH_EXTRA(a_trapped_photon_fails),
        BOTH(a_trapped_photon_ends_once_it_is_absorbed),
        CASE(output_larger_than_memory_is_refused),
        CASE(a_run_can_be_cancelled_and_the_device_used_again),
    };
    return RUN_ON_DEVICE(tests);
}
