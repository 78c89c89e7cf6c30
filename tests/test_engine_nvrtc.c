/* The CUDA text compiles, which takes NVRTC but no GPU. */
#include "device/nvrtc.h"
#include "photon/kernel/layout.h"
#include "place/options.h"
#include "support/unit.h"

#include <string.h>

extern const kernel_source voxel_kernel, mesh_kernel, resolve_kernel, spheres_render_kernel;

enum { NEWEST_CUDA = 13, WINDOW_SLOTS = 1024 };

static lf_device stand_in = {.kind = DEVICE_CUDA, .limits = {.group_size = 1024, .doubles = true}};
static const int architectures[] = {75, 90};

/* Variant v takes the value v / period, modulo `values`. The periods vary the combinations. */
static const struct constant {
    const char *name;
    int values, period;
} constants[] = {
    {"storage", STORAGE_OPTICS + 1, 1},
    {"bricks", 2, 2},
    {"flat", 2, 4},
    {"basis", BASIS_NODES + 1, 1},
    {"shape", SHAPE_HYPERBOLOID + 1, 1},
    {"profile", PROFILE_TWO_WAVES + 1, 2},
    {"spread", SPREAD_SLIT + 1, 1},
    {"gated", 2, 3},
    {"saves", 2, 7},
    {"detects", 2, 6},
    {"ledger_rows", LEDGER_MOMENTUM + 2, 2},
    {"brute_force", 2, 1},
};

/* Counts down from the highest value, so that most variants have most features. */
static int value_in(int number, const char *name)
{
    for (const struct constant *c = constants; c < constants + LENGTH(constants); c++)
        if (!strcmp(c->name, name)) return c->values - 1 - number / c->period % c->values;
    fail_msg("add the values of the constant \"%s\" to this test", name);
    return 0;
}

static int variant_count(void)
{
    int count = 0;
    for (const struct constant *c = constants; c < constants + LENGTH(constants); c++)
        if ((c->values - 1) * c->period >= count) count = (c->values - 1) * c->period + 1;
    return count;
}

static nvrtc load_compiler(int architecture)
{
    nvrtc compiler;
    lf_error err;
    if (nvrtc_load(NEWEST_CUDA, architecture, &compiler, &err)) {
        print_message("%s\n", err.message);
        skip();
    }
    return compiler;
}

/* Variants take the architectures in turn, since each takes a second. */
static void check_compiles(const kernel_source *source, int variants)
{
    for (int number = 0; number < variants; number++) {
        int architecture = architectures[number % LENGTH(architectures)];
        nvrtc compiler = load_compiler(architecture);
        lf_error err;
        launch l;
        launch_begin(&l, &stand_in, source, &err);
        placement p = placement_plain(&l);
        for (size_t i = 0; i < l.signature.count; i++) {
            const kernel_argument *a = &l.signature.arguments[i];
            if (a->kind == ARGUMENT_CONSTANT) l.constants[i] = value_in(number, a->name);
            if (a->kind == ARGUMENT_TALLY) p.of[i].slots = number % 4 < 2 ? WINDOW_SLOTS : 0;
        }
        if (l.signature.stepped) p.of[KNOB_GROUP].copies = 2;
        variant v = variant_of(&l, &p);
        char *text = variant_program(&l, &v, &cuda_frame);
        launch_end(&l);
        CHECK(text, "out of memory");
        device_binary binary;
        lf_status status = nvrtc_compile(&compiler, architecture, text, true, &binary, &err);
        free(text);
        CHECK(!status, "variant %d, sm_%d: %s", number, architecture, err.message);
        assert_memory_equal(binary.data, "\177ELF", 4);
        free(binary.data);
    }
}

TEST(the_voxel_kernel_compiles)
{
    check_compiles(&voxel_kernel, variant_count());
}

TEST(the_mesh_kernel_compiles)
{
    check_compiles(&mesh_kernel, variant_count());
}

TEST(the_resolve_kernel_compiles)
{
    check_compiles(&resolve_kernel, LENGTH(architectures));
}

TEST(the_spheres_kernel_compiles)
{
    check_compiles(&spheres_render_kernel, LENGTH(architectures));
}

TEST(an_error_carries_the_compilers_words)
{
    nvrtc compiler = load_compiler(architectures[0]);
    device_binary binary;
    lf_error err;
    assert_int_equal(
        nvrtc_compile(&compiler, architectures[0], "int x = unheard_of;", true, &binary, &err),
        LF_ERR_INPUT);
    assert_non_null(strstr(err.message, "unheard_of"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_voxel_kernel_compiles),
        cmocka_unit_test(the_mesh_kernel_compiles),
        cmocka_unit_test(the_resolve_kernel_compiles),
        cmocka_unit_test(the_spheres_kernel_compiles),
        cmocka_unit_test(an_error_carries_the_compilers_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
