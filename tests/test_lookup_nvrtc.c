/* The CUDA text of the look-up's and the planet's kernels compiles, which takes NVRTC but no GPU.
 */
#include "device/nvrtc.h"
#include "place/options.h"
#include "support/device.h"

extern const kernel_source lookup_take_kernel, lookup_count_kernel, lookup_weigh_kernel,
    lookup_largest_kernel, lookup_guide_kernel, lookup_interp_kernel, planet_brute_kernel,
    planet_cull_kernel, planet_leaves_kernel;

enum { NEWEST_CUDA = 13, ARCHITECTURE = 75 };

static void check_compiles(const nvrtc *compiler, const kernel_source *source)
{
    lf_device stand_in = {.kind = DEVICE_CUDA, .limits = {.group_size = 256, .doubles = true}};
    lf_error err;
    launch l;
    launch_begin(&l, &stand_in, source, &err);
    placement p = placement_plain(&l);
    variant v = variant_of(&l, &p);
    char *text = variant_program(&l, &v, &cuda_frame);
    launch_end(&l);
    CHECK(text, "out of memory");
    device_binary binary;
    lf_status status = nvrtc_compile(compiler, ARCHITECTURE, text, false, &binary, &err);
    free(text);
    CHECK(!status, "%s", err.message);
    free(binary.data);
}

TEST(the_kernels_compile)
{
    const kernel_source *sources[] = {
        &lookup_take_kernel,  &lookup_count_kernel,   &lookup_weigh_kernel,
        &lookup_guide_kernel, &lookup_largest_kernel, &lookup_interp_kernel,
        &planet_brute_kernel, &planet_cull_kernel,    &planet_leaves_kernel};
    nvrtc compiler;
    lf_error err = {"The plain build does this."};
    if (SANITIZED || nvrtc_load(NEWEST_CUDA, ARCHITECTURE, &compiler, &err)) {
        print_message("%s\n", err.message);
        skip();
    }
    for (size_t i = 0; i < LENGTH(sources); i++)
        check_compiles(&compiler, sources[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_kernels_compile)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
