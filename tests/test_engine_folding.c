/* Only structure is folded into a GPU's kernel, so a loop over optodes, wavelengths or seeds
 * compiles once. A stand-in for a GPU notes the text that it is given, and stops the run there. */
#include "base/cache.h"
#include "base/error.h"
#include "device/device.h"
#include "support/world.h"

#include <string.h>

static cache_key latest_text;

static lf_status note_text(lf_device *, const char *text, build_options, device_binary *binary,
                           lf_error *err)
{
    if (strstr(text, "photon/kernel/transport.h"))
        latest_text = cache_key_of((const char *[]){text, nullptr});
    *binary = (device_binary){};
    return FAIL(err, LF_ERR_DEVICE, "noted");
}

static cache_key text_of(world *w)
{
    static device_ops ops;
    ops = cpu_ops;
    ops.compile = note_text;
    static lf_device gpu = {
        .ops = &ops,
        .kind = DEVICE_CUDA,
        .info = {.name = "stand-in", .gpu = true, .units = 100, .memory_bytes = 1ull << 34},
        .limits = {.group_size = 1024, .declared_bytes = 48 << 10, .group_bytes = 48 << 10},
    };
    w->device = &gpu;
    lf_scene_def def = world_def(w);
    latest_text = (cache_key){};
    check_refused(w, &def, LF_ERR_DEVICE, "noted");
    CHECK(*latest_text.hex, "the transport was not compiled");
    return latest_text;
}

static void check_same_text(world *w, cache_key expected, const char *change)
{
    CHECK(!strcmp(text_of(w).hex, expected.hex), "another kernel is compiled for %s", change);
}

static void check_numbers_are_arguments(world *w)
{
    cache_key first = text_of(w);
    w->params.seed = 99;
    w->params.photons = 12345;
    check_same_text(w, first, "another seed and photon count");
    aim(w, (vec){3.3, 2, 2.5}, (vec){-0.3, 0.5, 1});
    w->detectors[0] = (lf_detector){{1, 2, 3}, .radius = 4};
    check_same_text(w, first, "other positions");
    w->def.gate_width_s *= 7;
    check_same_text(w, first, "other times");
    static const lf_medium media[] = {{0, 0, 1, 1}, {0.01f, 1, 0, 1.4f}, {3, 40, 0.9f, 1.33f}};
    for (size_t i = 0; i < LENGTH(media); i++) {
        w->media[1] = w->media[2] = media[i];
        check_same_text(w, first, "other media");
    }
    w->params.save_field = false;
    assert_string_not_equal(text_of(w).hex, first.hex);
}

SCENARIO(a_small_scene_compiles_once)
{
    check_numbers_are_arguments(world_tissue(kind));
}

/* Too large for many copies, and with a hot spot, so the tally has a choice to make. */
SCENARIO(a_pencil_in_a_large_grid_compiles_once)
{
    world *w = world_box(kind, (vec){110, 110, 110}, (lf_medium){0.01f, 1, 0.9f, 1.37f});
    check_numbers_are_arguments(w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {BOTH(a_small_scene_compiles_once),
                                       BOTH(a_pencil_in_a_large_grid_compiles_once)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
