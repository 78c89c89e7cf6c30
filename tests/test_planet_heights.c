/* Every way to the heights against one plain loop, byte for byte. The loop runs on the host, so
 * this also shows that all devices agree. */
#include "planet/faults.h"
#include "support/device.h"

#include <math.h>
#include <string.h>

static lf_planet_params planet_of(uint32_t planes)
{
    lf_planet_params params = LF_PLANET_DEFAULTS;
    params.seed = 11;
    params.planes = planes;
    params.tuning.mode = LF_TUNE_NEVER;
    return params;
}

static float *planes_of(const lf_planet_params *params)
{
    float *planes = scratch(params->planes, 4 * sizeof *planes);
    for (uint32_t i = 0; i < params->planes; i++)
        lf_planet_plane(params->seed, i, planes + 4 * i);
    return planes;
}

static int32_t *plain_loop(const lf_planet_params *params, const float *units, size_t count)
{
    const float *planes = planes_of(params);
    int32_t *heights = scratch(count, sizeof *heights);
    for (size_t i = 0; i < count; i++) {
        const float *p = units + 3 * i;
        for (const float *q = planes; q < planes + 4 * params->planes; q += 4)
            heights[i] += fmaf(p[0], q[0], fmaf(p[1], q[1], fmaf(p[2], q[2], q[3]))) > 0 ? 1 : -1;
    }
    return heights;
}

static int32_t *plain_map(const lf_planet_params *params, uint32_t width, uint32_t height)
{
    float *points = scratch((size_t)width * height, 3 * sizeof *points), *p = points;
    for (uint32_t row = 0; row < height; row++) {
        for (uint32_t column = 0; column < width; column++, p += 3) {
            double latitude = M_PI / 2 - M_PI * (row + 0.5) / height;
            double longitude = -M_PI + 2 * M_PI * (column + 0.5) / width;
            p[0] = (float)cos(latitude) * (float)cos(longitude);
            p[1] = (float)cos(latitude) * (float)sin(longitude);
            p[2] = (float)sin(latitude);
        }
    }
    return plain_loop(params, points, (size_t)width * height);
}

static int32_t *plain_points(const lf_planet_params *params, const float *points, size_t count)
{
    float *units = scratch(count, 3 * sizeof *units);
    for (size_t i = 0; i < 3 * count; i += 3) {
        double x = points[i], y = points[i + 1], z = points[i + 2];
        for (size_t axis = i; axis < i + 3; axis++)
            units[axis] = (float)(points[axis] / sqrt(x * x + y * y + z * z));
    }
    return plain_loop(params, units, count);
}

/* With a word after them, to catch a strip that runs over. */
static int32_t *dirty_heights(size_t count)
{
    return memset(scratch(count + 1, sizeof(int32_t)), 0x55, (count + 1) * sizeof(int32_t));
}

static void check_same(const int32_t *got, const int32_t *expected, size_t count, const char *way)
{
    for (size_t i = 0; i < count; i++)
        CHECK(got[i] == expected[i], "%s: height %zu of %zu is %d, not %d", way, i, count, got[i],
              expected[i]);
    assert_int_equal(got[count], 0x55555555);
}

static void check_map(lf_device *device, uint32_t width, uint32_t height, uint32_t planes)
{
    lf_planet_params params = planet_of(planes);
    const int32_t *expected = plain_map(&params, width, height);
    for (int brute = 0; brute < 2; brute++) {
        int32_t *heights = dirty_heights((size_t)width * height);
        lf_error err;
        params.brute_force = brute;
        CHECK(!lf_planet_map(device, &params, width, height, heights, nullptr, &err), "%s",
              err.message);
        check_same(heights, expected, (size_t)width * height, brute ? "brute force" : "tree");
    }
}

TEST(maps_of_any_size_match_the_loop)
{
    static const uint32_t cases[][3] = {
        {1, 1, 1},      {1, 70, 33},   {70, 1, 1024},   {16, 16, 32},   {31, 17, 300},
        {32, 16, 1025}, {33, 5, 2049}, {259, 141, 500}, {3001, 3, 400}, {35, 1100, 480}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        check_map(test_device(), cases[i][0], cases[i][1], cases[i][2]);
}

TEST(vector_width_changes_nothing)
{
    if (!on_native_cpu()) skip();
    static const char *const widths[] = {"baseline", "avx2", "avx512"};
    for (unsigned i = 0; i < LENGTH(widths); i++) {
        lf_device *device;
        setenv("LIGHTFAST_SIMD", widths[i], 1);
        lf_status status = lf_device_open("cpu", i + 1, &device, nullptr);
        unsetenv("LIGHTFAST_SIMD");
        if (status && i) continue;
        assert_int_equal(status, LF_OK);
        check_map(device, 101, 47, 1100);
        lf_device_close(device);
    }
}

static void free_tree(void *t)
{
    tree_free(t);
}

static void free_sites(void *s)
{
    sites_free(s);
}

static sites *new_sites(void)
{
    sites *s = scratch(1, sizeof *s);
    scratch_adopt(s, free_sites);
    return s;
}

static const tree *tree_of(const sites *s, uint32_t planes, tree_limits limits)
{
    tree *t = scratch(1, sizeof *t);
    scratch_adopt(t, free_tree);
    assert_int_equal(tree_build(s, planes, limits, 0, t, nullptr), LF_OK);
    return t;
}

static int32_t *heights_by_tree(const lf_planet_params *params, const sites *s, const tree *t)
{
    lf_error err;
    lf_placement_report report = {};
    int32_t *heights = dirty_heights((size_t)s->width * s->height);
    faults f = {test_device(), params, planes_of(params), s, heights, &report, &err};
    CHECK(!faults_by_tree(&f, t), "%s", err.message);
    return heights;
}

/* With no spare room, about half of the lists overflow at each level. */
TEST(deep_trees_short_spans_and_full_lists_change_nothing)
{
    enum { WIDTH = 1030, HEIGHT = 520 };
    lf_planet_params params = planet_of(2100);
    sites *s = new_sites();
    assert_int_equal(sites_of_map(WIDTH, HEIGHT, s, nullptr), LF_OK);
    const tree *flat = tree_of(s, params.planes, (tree_limits){UINT64_MAX, 1 << 30, 5, 0});
    const tree *tight = tree_of(s, params.planes, (tree_limits){0, 0, 0, 0});
    CHECK(flat->depth == 1 && flat->span_batches == 3, "the flat tree is not flat");
    CHECK(tight->depth == 3 && tight->span_batches == 1, "the tight tree is not tight");
    check_same(heights_by_tree(&params, s, tight), heights_by_tree(&params, s, flat),
               WIDTH * HEIGHT, "tight");
}

/* The planes of another seed have normals all over the sphere. */
static float *random_points(size_t count)
{
    float *points = scratch(3 * count + 1, sizeof *points);
    for (uint32_t i = 0; i < count; i++)
        lf_planet_plane(5, i, points + 3 * i);
    return points;
}

static void check_points(const float *points, size_t count, uint32_t planes)
{
    lf_planet_params params = planet_of(planes);
    const int32_t *expected = plain_points(&params, points, count);
    for (int brute = 0; brute < 2; brute++) {
        int32_t *heights = dirty_heights(count);
        lf_error err;
        params.brute_force = brute;
        CHECK(!lf_planet_points(test_device(), &params, points, count, heights, nullptr, &err),
              "%s", err.message);
        check_same(heights, expected, count, brute ? "brute force" : "default");
    }
    /* The default leaves the tree out where sorting would not pay. */
    sites *s = new_sites();
    assert_int_equal(sites_of_points(points, count, true, 0, s, nullptr), LF_OK);
    const tree *t = tree_of(s, planes, (tree_limits){0, 0, 5, UINT32_MAX});
    check_same(heights_by_tree(&params, s, t), expected, count, "tree");
}

TEST(loose_points_match_the_loop)
{
    static const size_t cases[][2] = {{1, 1100}, {17, 5}, {256, 1100}, {257, 1100}, {33001, 400}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        check_points(random_points(cases[i][0]), cases[i][0], cases[i][1]);
}

TEST(poles_axes_and_any_length_are_directions)
{
    static const float points[] = {0,     0,     1,      0,      0,      -1,     0, -0.0f,  -6371,
                                   1,     0,     0,      -1,     0,      0,      0, 1e-44f, 0,
                                   3e38f, 3e38f, -3e38f, 1e-30f, 1e-30f, 1e-30f, 1, -1,     0};
    check_points(points, LENGTH(points) / 3, 1100);
}

/* Each pair lies within rounding of a plane, where only the margin of its ball keeps the tree from
 * settling a test that the points' own arithmetic decides otherwise. */
TEST(points_on_the_planes_match_the_loop)
{
    enum { PLANES = 150 };
    lf_planet_params params = planet_of(PLANES);
    const float *q = planes_of(&params);
    float *points = random_points(2 * PLANES);
    for (size_t pair = 0; pair < PLANES; pair++, q += 4, points += 6) {
        double across = sqrt((1.0 - q[3] * q[3]) / (q[0] * q[0] + q[1] * q[1]));
        double along[3] = {-q[1] * across, q[0] * across, 0};
        for (size_t i = 0; i < 6; i++)
            points[i] = (float)(along[i % 3] - q[3] * q[i % 3] + 4e-8 * points[i]);
        check_points(points, 2, PLANES);
    }
}

/* A leaf is tested against a share of the planes equal to its radius. The smallest disk that holds
 * its part of the area has the radius sqrt(area / pi / leaves). */
static void check_compact(const sites *s, double area, double most, const char *name)
{
    const tree_level *leaves = tree_of(s, 1, (tree_limits){})->levels;
    double count = leaves->across * leaves->down, sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += leaves->tiles[i].radius;
    double ratio = sum / count / sqrt(area / M_PI / count);
    CHECK(ratio < most, "%s: leaves are %.2f times as wide as the best", name, ratio);
}

TEST(work_grows_as_the_root_of_the_points)
{
    enum { COUNT = 200000 };
    sites *map = new_sites(), *spread = new_sites(), *huddled = new_sites();
    float *points = random_points(COUNT);
    sites_of_map(4096, 2048, map, nullptr);
    check_compact(map, 4 * M_PI, 1.35, "a map");
    sites_of_points(points, COUNT, true, 0, spread, nullptr);
    check_compact(spread, 4 * M_PI, 1.9, "random points");
    for (size_t i = 0; i < COUNT; i++)
        points[3 * i + 1] += 100;
    sites_of_points(points, COUNT, true, 0, huddled, nullptr);
    check_compact(huddled, M_PI * 1e-4, 2.6, "a small region");
}

/* A plane parts two points that are d apart with the chance d / 4, and then by 2 steps. */
TEST(planes_are_spread_evenly)
{
    enum { PLANES = 100000 };
    static const double pairs[][6] = {
        {0, 0, 1, 0, 0, -1}, {1, 0, 0, 0, 1, 0}, {0, .6, .8, 0, .8, .6}};
    lf_planet_params params = planet_of(PLANES);
    const float *planes = planes_of(&params);
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        const double *a = pairs[i], *b = a + 3;
        double chance = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]) / 4, parted = 0;
        for (const float *q = planes; q < planes + 4 * PLANES; q += 4)
            parted += (a[0] * q[0] + a[1] * q[1] + a[2] * q[2] + q[3] > 0) !=
                      (b[0] * q[0] + b[1] * q[1] + b[2] * q[2] + q[3] > 0);
        double z = (parted - PLANES * chance) / sqrt(PLANES * chance * (1 - chance));
        CHECK(fabs(z) < 4.5, "pair %zu is %+.1f standard errors off", i, z);
    }
}

/* Heights that rise from pole to pole: a quarter of the area, but a third of the rows, lies beyond
 * latitude 30. */
TEST(the_sea_is_measured_by_area)
{
    enum { WIDTH = 3, HEIGHT = 180 };
    static const double cases[][2] = {{0, 0}, {0.25, 60}, {0.5, 90}, {0.75, 120}, {1, 180}};
    int32_t heights[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        heights[i] = i / WIDTH - 7;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        lf_planet_sea sea;
        assert_int_equal(lf_planet_flood(heights, WIDTH, HEIGHT, cases[i][0], &sea, nullptr),
                         LF_OK);
        CHECK(sea.level == cases[i][1] - 7 && fabs(sea.ocean - cases[i][0]) < 1e-9,
              "%g: level %d floods %g", cases[i][0], sea.level, sea.ocean);
        CHECK(sea.lowest == -7 && sea.highest == 172, "from %d to %d", sea.lowest, sea.highest);
    }
}

static bool refuse_to_go_on(void *, uint64_t, uint64_t)
{
    return false;
}

static void check_refused(lf_status status, const lf_error *err, const char *start)
{
    assert_int_equal(status, LF_ERR_INPUT);
    CHECK(!strncmp(err->message, start, strlen(start)), "\"%s\"", err->message);
}

TEST(bad_input_is_refused_and_a_run_can_be_cancelled)
{
    lf_device *device = test_device();
    lf_planet_params good = planet_of(8), unset = {}, none = planet_of(0);
    float points[] = {1, 0, 0, 0, 0, 0, NAN, 0, 1, 0, INFINITY, 0};
    int32_t out[4] = {0, INT32_MAX};
    lf_planet_sea sea;
    lf_error err;
    check_refused(lf_planet_map(device, &unset, 1, 1, out, nullptr, &err), &err, "params:");
    check_refused(lf_planet_map(device, &none, 1, 1, out, nullptr, &err), &err, "planes:");
    check_refused(lf_planet_map(device, &good, 0, 1, out, nullptr, &err), &err, "size:");
    check_refused(lf_planet_map(device, &good, 65536, 65536, out, nullptr, &err), &err, "size:");
    check_refused(lf_planet_points(device, &good, points, 4, out, nullptr, &err), &err,
                  "points[1]:");
    check_refused(lf_planet_points(device, &good, points + 6, 2, out, nullptr, &err), &err,
                  "points[0]:");
    check_refused(lf_planet_points(device, &good, points + 9, 1, out, nullptr, &err), &err,
                  "points[0]:");
    check_refused(lf_planet_flood(out, 1, 1, NAN, &sea, &err), &err, "ocean:");
    check_refused(lf_planet_flood(out, 2, 1, 0.5, &sea, &err), &err, "heights:");
    good.progress = refuse_to_go_on;
    assert_int_equal(lf_planet_map(device, &good, 2, 2, out, nullptr, &err), LF_ERR_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(maps_of_any_size_match_the_loop),
        CASE(vector_width_changes_nothing),
        CASE(deep_trees_short_spans_and_full_lists_change_nothing),
        CASE(loose_points_match_the_loop),
        CASE(poles_axes_and_any_length_are_directions),
        CASE(points_on_the_planes_match_the_loop),
        CASE(work_grows_as_the_root_of_the_points),
        CASE(planes_are_spread_evenly),
        CASE(the_sea_is_measured_by_area),
        CASE(bad_input_is_refused_and_a_run_can_be_cancelled),
    };
    return RUN_ON_DEVICE(tests);
}
