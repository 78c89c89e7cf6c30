/* Pictures against geometry, and the tree against trying every sphere. */
#include "support/device.h"

#include <lightfast/spheres.h>

#include <math.h>
#include <string.h>

enum { MOST = 80000, GREY = 150 };

typedef struct pixel {
    alignas(4) uint8_t red;
    uint8_t green, blue, alpha;
} pixel;

static double positions[MOST][3];
static float radii[MOST];
static uint8_t colours[MOST][3];
static lf_particles particles = {0, positions[0], radii, colours[0]};

static const lf_camera from_above = {.back = {0, 0, 1}, .up = {0, 1, 0}, .height = 4};

static double uniform(void)
{
    static unsigned short seed[3] = {1, 2, 3};
    return erand48(seed);
}

static void add(double x, double y, double z, double radius)
{
    size_t i = particles.count++;
    memcpy(positions[i], (double[]){x, y, z}, sizeof positions[i]);
    radii[i] = (float)radius;
    memset(colours[i], GREY, 3);
}

/* Pure red, green or blue, which the gloss cannot hide. */
static void paint_last(size_t channel)
{
    memset(colours[particles.count - 1], 0, 3);
    colours[particles.count - 1][channel] = 255;
}

static size_t main_channel(pixel p)
{
    return p.red > p.green && p.red > p.blue ? 0 : p.green > p.blue ? 1 : 2;
}

static void add_cloud(size_t count, double side, double least, double most)
{
    for (size_t i = 0; i < count; i++) {
        double x = side * uniform(), y = side * uniform(), z = side * uniform();
        add(x, y, z, least * pow(most / least, uniform()));
        paint_last(i % 3);
    }
}

static lf_render_params settings(uint32_t width, uint32_t height, uint32_t samples, uint32_t rays)
{
    lf_render_params p = LF_RENDER_DEFAULTS;
    p.width = width, p.height = height, p.samples = samples, p.occlusion_rays = rays;
    p.background[3] = 0;
    p.tuning.mode = LF_TUNE_NEVER;
    return p;
}

static pixel *draw(lf_camera camera, lf_render_params params)
{
    lf_spheres *scene;
    lf_error err;
    pixel *pixels = scratch((size_t)params.width * params.height, sizeof *pixels);
    CHECK(!lf_spheres_create(test_device(), &particles, &scene, &err), "%s", err.message);
    lf_status status = lf_spheres_render(scene, &camera, &params, pixels, nullptr, &err);
    lf_spheres_free(scene);
    CHECK(!status, "%s", err.message);
    return pixels;
}

static lf_camera fitted(lf_camera camera, double aspect)
{
    assert_int_equal(lf_camera_fit(&camera, &particles, aspect, nullptr, nullptr), LF_OK);
    return camera;
}

static double covered(const pixel *pixels, size_t count)
{
    double area = 0;
    for (size_t i = 0; i < count; i++)
        area += pixels[i].alpha / 255.0;
    return area;
}

static void check_tree(const char *name, lf_camera camera)
{
    enum { WIDTH = 37, HEIGHT = 27, PIXELS = WIDTH * HEIGHT };
    lf_render_params params = settings(WIDTH, HEIGHT, 3, 6);
    params.occlusion_distance = particles.count % 2 ? camera.height / 5 : 0;
    const pixel *quick = draw(camera, params);
    params.brute_force = true;
    CHECK(!memcmp(quick, draw(camera, params), PIXELS * sizeof *quick), "%s differs", name);
    CHECK((covered(quick, PIXELS) > 20) == (particles.count > 0), "%s shows too little", name);
    particles.count = 0;
}

TEST(the_tree_changes_no_byte)
{
    lf_camera oblique = {.back = {1, -2, 0.7}, .up = {0, 0, 1}, .field_of_view_deg = 40};
    particles.count = 0;
    for (size_t count = 0; count < 12; count++) {
        add_cloud(count, 5, 0.5, 2);
        check_tree("a handful", fitted(oblique, 1.4));
    }
    add_cloud(1000, 20, 0.8, 1.2);
    check_tree("a liquid", fitted(oblique, 1.4));
    add_cloud(501, 20, 0.001, 5);
    check_tree("mixed sizes", fitted(oblique, 1.4));

    for (int i = 0; i < 600; i++) {
        add(i % 10, floor(i % 300 / 30.0), floor(i % 30 / 10.0), 0.5);
        paint_last(i < 300);
    }
    check_tree("a lattice laid twice, along an axis", fitted(from_above, 1.4));

    add_cloud(500, 10, 0.5, 1);
    lf_camera near = fitted(oblique, 1.4);
    add(3e4, 0, 0, 1);
    check_tree("an outlier", near);

    add_cloud(300, 10, 0.3, 0.6);
    check_tree("an eye among them", (lf_camera){{5, 5, 5}, {1, 1, 1}, {0, 0, 1}, 2, 110});

    for (int i = 0; i < 400; i++)
        add(pow(0.8, i), -pow(0.8, i), pow(0.7, i), 0.3 * pow(0.8, i) + 0.01);
    check_tree("the deepest tree", fitted(oblique, 1.4));
}

/* More than one thread's share of the build, in shuffled order, with a pixel for each. */
TEST(no_sphere_is_lost_or_recoloured)
{
    enum { SIDE = 270, COUNT = SIDE * SIDE };
    particles.count = 0;
    for (size_t i = 0; i < COUNT; i++) {
        size_t cell = i * 7919 % COUNT, row = cell / SIDE;
        add(1e9 + (double)(cell % SIDE), -(double)row, 40 * uniform(), 0.5);
        paint_last((cell + cell / 7) % 3);
    }
    const pixel *pixels = draw(fitted(from_above, 1), settings(SIDE, SIDE, 1, 0));
    for (size_t i = 0; i < COUNT; i++)
        CHECK(pixels[i].alpha == 255 && main_channel(pixels[i]) == (i + i / 7) % 3, "pixel %zu", i);
}

/* The sphere that a ray down z meets first, by doubles; -1 if none and -2 if it is too close to
 * call. */
static long highest_at(double x, double y)
{
    long best = -1;
    double top = -INFINITY, second = -INFINITY;
    for (size_t i = 0; i < particles.count; i++) {
        double square =
            pow(radii[i], 2) - pow(x - positions[i][0], 2) - pow(y - positions[i][1], 2);
        if (fabs(square) < 1e-3) return -2;
        if (square < 0) continue;
        double z = positions[i][2] + sqrt(square);
        second = fmax(second, fmin(z, top));
        if (z > top) top = z, best = (long)i;
    }
    return top - second < 1e-3 ? -2 : best;
}

TEST(each_pixel_shows_the_nearest_sphere)
{
    enum { WIDTH = 50, HEIGHT = 40 };
    particles.count = 0;
    add_cloud(200, 10, 0.3, 1.5);
    lf_camera camera = {{5, 4, 0}, {0, 0, 1}, {0, 1, 0}, HEIGHT / 4.0, 0};
    const pixel *p = draw(camera, settings(WIDTH, HEIGHT, 1, 0));
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++, p++) {
            long i = highest_at(5 + (x + 0.5 - WIDTH / 2.0) / 4, 4 - (y + 0.5 - HEIGHT / 2.0) / 4);
            CHECK(i == -2 || (i < 0 ? !p->alpha : p->alpha && main_channel(*p) == (size_t)i % 3),
                  "pixel %d, %d should show sphere %ld", x, y, i);
        }
    }
}

/* From distance d, a sphere's outline is a cone whose sine is r / d. */
TEST(an_outline_has_the_right_area)
{
    particles.count = 0;
    add(0, 0, 0, 1);
    for (int degrees = 0; degrees <= 90; degrees += 45) {
        lf_camera camera = from_above;
        camera.field_of_view_deg = degrees;
        double sine = tan(degrees * M_PI / 360) / 2, radius = 16 / sqrt(1 - sine * sine);
        double area = covered(draw(camera, settings(70, 64, 16, 0)), 70 * 64);
        CHECK(fabs(area / (M_PI * radius * radius) - 1) < 0.002, "%d degrees: %g", degrees, area);
    }
}

TEST(a_fitted_scene_touches_two_edges_and_crosses_none)
{
    enum { SIDE = 100, BORDER = 10, WHOLE = SIDE + 2 * BORDER };
    particles.count = 0;
    add_cloud(30, 10, 1, 2);
    lf_camera camera = {.field_of_view_deg = 60};
    lf_camera_orient(&camera, &particles);
    camera = fitted(camera, 1);
    camera.height *= (double)WHOLE / SIDE;
    camera.field_of_view_deg = atan(tan(M_PI / 6) * WHOLE / SIDE) * 360 / M_PI;
    const pixel *pixels = draw(camera, settings(WHOLE, WHOLE, 4, 0));
    int low[2] = {WHOLE, WHOLE}, high[2] = {0, 0};
    for (int i = 0; i < WHOLE * WHOLE; i++) {
        for (int a = 0; a < 2 && pixels[i].alpha; a++) {
            int at = a ? i / WHOLE : i % WHOLE;
            low[a] = at < low[a] ? at : low[a];
            high[a] = at > high[a] ? at : high[a];
        }
    }
    assert_int_equal(low[0] < low[1] ? low[0] : low[1], BORDER);
    assert_int_equal(high[0] > high[1] ? high[0] : high[1], BORDER + SIDE - 1);
    assert_true(high[0] - low[0] == SIDE - 1 || high[1] - low[1] == SIDE - 1);
}

/* The light at the top of a floor, seen from just above it, with one sphere `angle` from the zenith
 * towards (x, y), whose outline has the given sine. */
static double light_under(lf_render_params params, double x, double y, double angle, double sine)
{
    double aside = 10 * sin(angle) / hypot(x, y), sum = 0;
    particles.count = 0;
    add(0, 0, -10, 10);
    add(aside * x, aside * y, 10 * cos(angle), 10 * sine);
    lf_camera camera = from_above;
    camera.field_of_view_deg = 1;
    camera.height = 0.002;
    const pixel *pixels = draw(camera, params);
    for (size_t i = 0; i < (size_t)params.width * params.height; i++)
        sum += pow(pixels[i].red, 2);
    return sum;
}

/* A sphere wholly above the horizon hides cos(angle) sine^2 of the sky. A level of 255 is worth
 * about 0.015 of it. */
TEST(occlusion_follows_the_form_factor)
{
    static const double cases[][4] = {
        {1, 0, 0, 0.5}, {1, 0, 0.8, 0.6}, {-1, 2, 0.5, 0.8}, {0, -1, 1.2, 0.35}};
    for (uint32_t samples = 1; samples <= 8; samples += 7) {
        lf_render_params params = settings(12, 12, samples, 96);
        params.shadows = false;
        double open = light_under(params, 1, 0, 0, 0);
        double whole = (open - light_under(params, 1, 0, 0, 0.98)) / (0.98 * 0.98);
        for (size_t i = 0; i < LENGTH(cases); i++) {
            const double *c = cases[i], expected = cos(c[2]) * c[3] * c[3];
            double hidden = (open - light_under(params, c[0], c[1], c[2], c[3])) / whole;
            CHECK(fabs(hidden - expected) < 0.015, "case %zu: %g, not %g", i, hidden, expected);
        }
        params.occlusion_distance = 4.9;
        assert_true(light_under(params, 1, 0, 0, 0.5) == open);
    }
}

/* The lamp is a disc of radius 0.2 at distance 1, turned 0.55 radians left and 0.6 up. */
TEST(a_shadow_hides_its_share_of_the_lamp)
{
    double x = -sin(0.55) * cos(0.6), y = sin(0.6), angle = acos(cos(0.55) * cos(0.6));
    lf_render_params params = settings(12, 12, 32, 0);
    double lit = light_under(params, x, y, angle, 0), dark = light_under(params, x, y, angle, 0.2);
    assert_true(dark < 0.7 * lit);
    assert_true(light_under(params, x, y, angle, 0.5) == dark);
    assert_true(light_under(params, -x, y, angle, 0.3) == lit);
    double hidden = (lit - light_under(params, x, y, angle, sin(atan(0.1)))) / (lit - dark);
    CHECK(fabs(hidden - 0.25) < 0.025, "half the radius hides %g", hidden);
    params.shadows = false;
    assert_true(light_under(params, x, y, angle, 0.5) == lit);
}

TEST(a_placement_changes_no_byte)
{
    if (on_native_cpu()) skip();
    particles.count = 0;
    add_cloud(100, 8, 0.5, 1);
    lf_camera camera = fitted(from_above, 1);
    lf_render_params params = settings(40, 40, 2, 4);
    const pixel *usual = draw(camera, params);
    params.tuning.pins = "boxes=shared,spheres=constant,colours=texture,group=32";
    assert_memory_equal(usual, draw(camera, params), sizeof(pixel[40][40]));
}

static bool stop_early(void *user, uint64_t done, uint64_t all)
{
    *(bool *)user = done < all;
    return false;
}

TEST(a_picture_can_be_cancelled)
{
    lf_spheres *scene;
    bool early = false;
    lf_render_params params = settings(2000, 1000, 1, 0);
    params.progress = stop_early;
    params.progress_user = &early;
    particles.count = 0;
    assert_int_equal(lf_spheres_create(test_device(), &particles, &scene, nullptr), LF_OK);
    void *pixels = scratch(2000, sizeof(pixel[1000]));
    lf_status status = lf_spheres_render(scene, &from_above, &params, pixels, nullptr, nullptr);
    lf_spheres_free(scene);
    assert_true(status == LF_ERR_CANCELLED && early);
}

TEST(a_tilted_sheet_is_seen_face_on_and_lengthways)
{
    const double along[] = {2 / 3.0, 2 / 3.0, 1 / 3.0}, across[] = {-2 / 3.0, 1 / 3.0, 2 / 3.0};
    particles.count = 0;
    for (int u = 0; u < 9; u++)
        for (int v = 0; v < 4; v++)
            add(u * along[0] + v * across[0], u * along[1] + v * across[1],
                u * along[2] + v * across[2], 1);
    lf_camera c;
    lf_camera_orient(&c, &particles);
    assert_float_equal(fabs(c.back[0] - 2 * c.back[1] + 2 * c.back[2]), 3, 1e-6);
    assert_float_equal(fabs(-2 * c.up[0] + c.up[1] + 2 * c.up[2]), 3, 1e-6);
}

static void check_refused(lf_camera camera, lf_render_params params, const char *start)
{
    lf_spheres *scene;
    lf_error err;
    pixel unused;
    lf_status status = lf_spheres_create(test_device(), &particles, &scene, &err);
    if (!status) status = lf_spheres_render(scene, &camera, &params, &unused, nullptr, &err);
    lf_spheres_free(scene);
    CHECK(status == LF_ERR_INPUT && !strncmp(err.message, start, strlen(start)), "%s", start);
}

TEST(bad_fields_are_named)
{
    lf_render_params good = settings(1, 1, 1, 0);
    particles.count = 0;
    add_cloud(2, 1, 1, 1);
    check_refused(from_above, (lf_render_params){}, "size");
    check_refused(from_above, settings(1, LF_MAX_PICTURE_SIDE + 1, 1, 0), "height");
    check_refused(from_above, settings(1, 1, 0, 0), "samples");
    check_refused((lf_camera){.back = {0, 0, 1}, .up = {0, 0, 2}, .height = 1}, good, "up");
    check_refused((lf_camera){.back = {0, 0, 1}, .up = {0, 1, 0}}, good, "camera.height");
    positions[1][2] = NAN;
    check_refused(from_above, good, "positions[5]");
    radii[0] = -1;
    check_refused(from_above, good, "radii[0]");
    particles.count = LF_MAX_SPHERES + 1;
    check_refused(from_above, good, "count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_tree_changes_no_byte),
        CASE(no_sphere_is_lost_or_recoloured),
        CASE(each_pixel_shows_the_nearest_sphere),
        CASE(an_outline_has_the_right_area),
        CASE(a_fitted_scene_touches_two_edges_and_crosses_none),
        CASE(occlusion_follows_the_form_factor),
        CASE(a_shadow_hides_its_share_of_the_lamp),
        CASE(a_placement_changes_no_byte),
        CASE(a_picture_can_be_cancelled),
        CASE(a_tilted_sheet_is_seen_face_on_and_lengthways),
        CASE(bad_fields_are_named),
    };
    return RUN_ON_DEVICE(tests);
}
