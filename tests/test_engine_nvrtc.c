/* The CUDA text compiles, which takes NVRTC but no GPU. */
#include "device/nvrtc.h"
#include "photon/kernel/layout.h"
#include "place/options.h"
#include "test_engine_support.h"

extern const kernel_source voxel_kernel, mesh_kernel, resolve_kernel, spheres_render_kernel;
extern const kernel_source digits_kernel;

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

/* Features, as runs combine them. They are added to the first variants, which save and detect. */
enum {
    SCENERY = EXTRA_PHASE | EXTRA_STRETCH | EXTRA_APERTURE | EXTRA_AIR,
    LISTED = EXTRA_EMITTERS | EXTRA_ERRANDS,
};
static const int features[] = {
    SCENERY | LISTED | EXTRA_SHARES | EXTRA_LAYERS | EXTRA_COMPLEX | EXTRA_SURFACE,
    LISTED | EXTRA_SHARING | EXTRA_RETRACE | EXTRA_COMPLEX,
    SCENERY | EXTRA_WAYPOINTS | EXTRA_EMITTERS | EXTRA_SHARING | EXTRA_SHARES | EXTRA_SURFACE,
};

/* Counts down from the highest value, so that most variants have most features. */
static int value_in(int number, const char *name)
{
    if (!strcmp(name, "extras")) return 0;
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
static void check_compiles(const kernel_source *source, int variants, const int *extras)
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
        if (extras) l.constants[launch_index(&l, "extras")] = extras[number];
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
    check_compiles(&voxel_kernel, variant_count(), nullptr);
}

TEST(the_mesh_kernel_compiles)
{
    check_compiles(&mesh_kernel, variant_count(), nullptr);
}

TEST(every_feature_compiles)
{
    int all = 0;
    for (size_t i = 0; i < LENGTH(features); i++)
        all |= features[i];
    assert_int_equal(all, 2 * EXTRA_WAYPOINTS - 1);
    check_compiles(&voxel_kernel, LENGTH(features), features);
    check_compiles(&mesh_kernel, LENGTH(features), features);
}

TEST(the_kernels_that_read_a_tally_compile)
{
    check_compiles(&resolve_kernel, LENGTH(architectures), nullptr);
    check_compiles(&digits_kernel, LENGTH(architectures), nullptr);
}

TEST(the_spheres_kernel_compiles)
{
    check_compiles(&spheres_render_kernel, LENGTH(architectures), nullptr);
}

/* An architecture that does not exist gets the PTX of the one below. */
enum { PTX_OF_SM_90 = 91 };

static const char *compile_file(const char *path, const char *pins, bool checked, int architecture)
{
    nvrtc compiler = load_compiler(architecture);
    lf_error err;
    launch l;
    launch_begin(&l, &stand_in, &(kernel_source){read_source(path), .foreign = true}, &err);
    l.checked = checked;
    placement p = placement_plain(&l);
    CHECK(!placement_read(&l.signature, 0, pins, &p, &(knob_set){}, &err), "%s", err.message);
    variant v = variant_of(&l, &p);
    char *text = variant_program(&l, &v, &cuda_frame);
    launch_end(&l);
    scratch_adopt(text, free);
    device_binary binary;
    CHECK(!nvrtc_compile(&compiler, architecture, text, false, &binary, &err), "%s with %s: %s",
          path, pins, err.message);
    scratch_adopt(binary.data, free);
    return binary.data;
}

/* Each has a pin, what its PTX must hold, and what it may not. */
static void check_instructions(const char *path, const char *const (*cases)[3], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *ptx = compile_file(path, cases[i][0], false, PTX_OF_SM_90);
        CHECK(strstr(ptx, cases[i][1]) && !strstr(ptx, cases[i][2]),
              "%s should have %s and no %s:\n%s", cases[i][0], cases[i][1], cases[i][2], ptx);
    }
}

TEST(a_table_is_read_as_its_placement_says)
{
    static const char *const cases[][3] = {
        {"spheres=global", "ld.global.v4", "ld.global.nc"},
        {"spheres=global,items=4", "ld.global.v4", "ld.global.nc"},
        {"spheres=readonly", "ld.global.nc.v4", "ld.global.v4"},
        {"spheres=constant", "ld.const.v4", "ld.global"},
        {"spheres=texture", "tex.1d.v4", "ld.global"},
        {"spheres=shared", "ld.shared.v4", "cp.async"},
        {"spheres=async", "cp.async.ca", "st.shared"},
        {"spheres=tiled,items=4", "ld.shared.v4", ".local"},
    };
    check_instructions("examples/kernels/spheres.c", cases, LENGTH(cases));
}

TEST(a_tally_is_added_to_as_its_placement_says)
{
    static const char *const cases[][3] = {
        {"totals=atomic,counts=atomic", ".global.add.f64", ".cas"},
        {"totals=narrow,counts=narrow", ".global.add.f32", ".add.f64"},
        {"totals=exchange,counts=exchange", "atom.global.cas.b64", ".global.add"},
        {"totals=warp,counts=merge+warp", "match.any.sync", ".shared"},
        {"totals=shared,counts=shared", ".shared.add.u32", "match.any"},
        {"totals=window,counts=copies:4", "atom.shared.cas.b32", "match.any"},
    };
    check_instructions("examples/kernels/histogram.c", cases, LENGTH(cases));
}

TEST(users_kernels_compile_to_machine_code)
{
    static const char *const cases[][2] = {
        {"tests/kernel/every_word.c", "entry=tiled,bytes=constant,wide=texture,counts=warp"},
        {"tests/kernel/every_word.c", "entry=texture,bytes=async,wide=shared,items=2"},
        {"tests/kernel/every_word.c", "entry=constant,bytes=texture,wide=async,counts=window"},
        {"tests/kernel/tallies.c", "ints=warp+shared,uints=exchange,longs=warp+narrow+window,"
                                   "ulongs=merge+shared,floats=warp+narrow,doubles=warp+shared"},
        {"tests/kernel/odd_locals.c", "t=tiled,u=tiled,items=2"},
        {"tests/kernel/library.c", ""},
        {"examples/kernels/faults.c", "planes=constant,points=texture,items=8"},
        {"examples/kernels/lookup.c", "table=async,places=texture,items=4"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_memory_equal(compile_file(cases[i][0], cases[i][1], i % 3 != 2,
                                         architectures[i % LENGTH(architectures)]),
                            "\177ELF", 4);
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
        cmocka_unit_test(every_feature_compiles),
        cmocka_unit_test(the_kernels_that_read_a_tally_compile),
        cmocka_unit_test(the_spheres_kernel_compiles),
        CASE(a_table_is_read_as_its_placement_says),
        CASE(a_tally_is_added_to_as_its_placement_says),
        CASE(users_kernels_compile_to_machine_code),
        cmocka_unit_test(an_error_carries_the_compilers_words),
    };
    select_tests();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
