/* Each source against its exact distribution. In a clear medium a photon's record leads back to
 * its launch. A test maps that to the uniform numbers behind it and checks those in pairs, which
 * also finds numbers that are shared when they should be independent. */
#include "support/results.h"

constexpr double rounding = 2e-4; /* Of a position, after a flight across the box. */

/* Oblique to every axis, and not of length 1. */
static const vec axis = {1, -2, 2};
static const vec origin = {15.3, 16.1, 14.7};
/* At right angles to the axis and to each other, of lengths 6 and 3. */
static const vec side_a = {4, 4, 2}, side_b = {-2, 1, 2};

typedef struct launch {
    vec offset; /* From the source's position. */
    vec direction;
    double weight;
} launch;

typedef struct launches {
    const launch *first, *end;
} launches;

static launches emit_along(lf_source source, vec direction, double count)
{
    world *w = world_box(VOXELS, (vec){32, 32, 32}, (lf_medium){0, 0, 0, 1});
    w->def.source = source;
    w->def.source.weight = source.weight ? source.weight : 1;
    aim(w, origin, direction);
    record_everything(w);
    const lf_result *r = simulate(w, recorded_photons(count));
    assert_int_equal(r->record_count, r->photons);
    launch *all = scratch(r->photons, sizeof *all);
    for (size_t i = 0; i < r->photons; i++) {
        record photon = record_at(w, r, i);
        check_close(norm(photon.direction), 1, 1e-5, "length of the direction");
        all[i] =
            (launch){minus(launch_point(&photon), origin), photon.direction, photon.launch_weight};
    }
    return (launches){all, all + r->photons};
}

static launches emit(lf_source source)
{
    return emit_along(source, axis, 1e5);
}

static lf_source parallelogram(lf_source_type type, double extra_a, double extra_b)
{
    return (lf_source){.type = type,
                       .param1 = {side_a.x, side_a.y, side_a.z, extra_a},
                       .param2 = {side_b.x, side_b.y, side_b.z, extra_b}};
}

/* `v` in the frame whose z is `pole` and whose x is the way that the pole's polar angle grows. */
static vec in_frame(vec v, vec pole)
{
    vec z = unit(pole), y = z.x == 0 && z.y == 0 ? (vec){0, 1, 0} : unit(cross(tilted(0), z));
    return (vec){dot(v, cross(y, z)), dot(v, y), dot(v, z)};
}

static double turns_about(vec v, vec pole)
{
    vec local = in_frame(v, pole);
    return atan2(-local.y, -local.x) / (2 * M_PI) + 0.5;
}

static double fraction_of(vec offset, vec side)
{
    return dot(offset, side) / dot(side, side);
}

static double normal_cdf(double x)
{
    return erfc(-x / M_SQRT2) / 2;
}

static void check_direction(const launch *l, vec expected, double tolerance)
{
    check_close(norm(minus(l->direction, unit(expected))), 0, tolerance, "direction");
}

static void check_collimated_from_plane(const launch *l)
{
    check_direction(l, axis, 1e-6);
    check_close(dot(l->offset, unit(axis)), 0, rounding, "distance from the source's plane");
}

TEST(pencil_is_one_ray_of_the_given_weight)
{
    launches all = emit_along((lf_source){.type = LF_SOURCE_PENCIL, .weight = 2.5}, axis, 1e3);
    for (const launch *l = all.first; l < all.end; l++) {
        check_close(norm(l->offset), 0, rounding, "offset");
        check_direction(l, axis, 1e-6);
        check_close(l->weight, 2.5, 1e-6, "weight");
    }
}

/* The chance of a polar angle below `angle`. */
static double polar_cdf(const lf_source *source, double angle)
{
    double limit = source->param1[0], x = angle / limit;
    switch (source->type) {
    case LF_SOURCE_CONE: return source->param1[1] > 0 ? x : (1 - cos(angle)) / (1 - cos(limit));
    case LF_SOURCE_ARCSINE: return angle / M_PI;
    /* A Rayleigh number times a uniform one. */
    case LF_SOURCE_ZGAUSSIAN: return -expm1(-x * x / 2) + x * sqrt(M_PI / 2) * erfc(x / M_SQRT2);
    default: return (1 - cos(angle)) / 2;
    }
}

TEST(point_sources_have_their_angular_distributions)
{
    static const lf_source sources[] = {
        {.type = LF_SOURCE_ISOTROPIC},
        {.type = LF_SOURCE_CONE, .param1 = {0.6}},
        {.type = LF_SOURCE_CONE, .param1 = {2.5}},
        {.type = LF_SOURCE_CONE, .param1 = {0.002}},
        {.type = LF_SOURCE_CONE, .param1 = {0.6, 1}},
        {.type = LF_SOURCE_ARCSINE},
        {.type = LF_SOURCE_ZGAUSSIAN, .param1 = {0.3}},
    };
    for (size_t c = 0; c < LENGTH(sources); c++) {
        launches all = emit(sources[c]);
        unit_square square = {};
        for (const launch *l = all.first; l < all.end; l++) {
            check_close(norm(l->offset), 0, rounding, "offset");
            square_add(&square, polar_cdf(&sources[c], angle_between(l->direction, axis)),
                       turns_about(l->direction, axis));
        }
        check_uniform(&square, lf_source_name(sources[c].type));
    }
}

static lf_source with_angles(lf_source source, const float *angles, size_t count)
{
    source.angles = angles;
    source.angle_count = count;
    return source;
}

/* The table replaces the direction that a type or a focus would give. */
TEST(a_table_of_angles_is_interpolated_or_picked_from)
{
    static const float angles[] = {0.001f, 0.1f, 0.15f, 0.6f, 0.999f};
    static const lf_source sources[] = {
        {.type = LF_SOURCE_PENCIL},
        {.type = LF_SOURCE_DISK, .param1 = {2}, .focus = 3},
        {.type = LF_SOURCE_CONE, .param1 = {0.6}, .angles_discrete = true},
    };
    for (size_t c = 0; c < LENGTH(sources); c++) {
        launches all = emit_along(with_angles(sources[c], angles, LENGTH(angles)), axis, 3e4);
        unit_square square = {};
        unsigned short stream[3] = {1, 2, 3};
        for (const launch *l = all.first; l < all.end; l++) {
            double angle = angle_between(l->direction, axis) / M_PI, place;
            size_t i = 0;
            if (sources[c].angles_discrete) {
                while (i < 4 && angle > angles[i] + 1e-5)
                    i++;
                check_close(angle, angles[i], 1e-5, "angle");
                place = (i + erand48(stream)) / 5;
            } else {
                while (i < 3 && angle > angles[i + 1])
                    i++;
                place = (i + (angle - angles[i]) / (angles[i + 1] - angles[i])) / 4;
            }
            square_add(&square, place, turns_about(l->direction, axis));
        }
        check_uniform(&square, lf_source_name(sources[c].type));
    }
}

TEST(a_table_of_one_angle_may_add_to_the_types_direction)
{
    static const float angles[] = {0, 0.2f, 1};
    const lf_source cone = {.type = LF_SOURCE_CONE, .param1 = {1}, .angles_add = true};
    for (size_t c = 0; c < LENGTH(angles); c++) {
        launches all = emit_along(with_angles(cone, &angles[c], 1), axis, 3e4);
        sample cosines = {};
        for (const launch *l = all.first; l < all.end; l++)
            sample_add(&cosines, dot(l->direction, unit(axis)));
        check_estimate(sample_mean(cosines), (1 + cos(1)) / 2 * cos(M_PI * angles[c]), 0,
                       "angle %g", angles[c]);
    }
}

static void check_annulus(lf_source source, vec pole, double first_turn, double last_turn)
{
    double outer = source.param1[0], inner = source.param1[1];
    launches all = emit_along(source, pole, 1e5);
    unit_square square = {};
    for (const launch *l = all.first; l < all.end; l++) {
        check_direction(l, pole, 1e-6);
        check_close(dot(l->offset, unit(pole)), 0, rounding, "distance from the plane");
        square_add(&square,
                   (dot(l->offset, l->offset) - inner * inner) / (outer * outer - inner * inner),
                   (turns_about(l->offset, pole) - first_turn) / (last_turn - first_turn));
    }
    check_uniform(&square, lf_source_name(source.type));
}

TEST(disk_and_ring_are_even_over_their_area)
{
    check_annulus((lf_source){.type = LF_SOURCE_DISK, .param1 = {6}}, axis, 0, 1);
    check_annulus((lf_source){.type = LF_SOURCE_DISK, .param1 = {6, 3}}, (vec){0, 0, -1}, 0, 1);
    check_annulus((lf_source){.type = LF_SOURCE_RING, .param1 = {6, 4}}, axis, 0, 1);
    const lf_source sector = {.type = LF_SOURCE_RING, .param1 = {6, 4, 0.2 * M_PI, 1.2 * M_PI}};
    check_annulus(sector, axis, 0.1, 0.6);
    check_annulus(sector, tilted(0), 0.1, 0.6);
}

static double gaussian_cdf(double radius, double waist)
{
    return -expm1(-2 * radius * radius / (waist * waist));
}

TEST(gaussian_has_its_waist)
{
    /* The second has a wavelength and a focus, so it starts wider than its waist. */
    const lf_source sources[] = {{.type = LF_SOURCE_GAUSSIAN, .param1 = {3}},
                                 {.type = LF_SOURCE_GAUSSIAN, .param1 = {2, 0.5}, .focus = 20}};
    const double radii[] = {3, 2 * hypot(1, 20 * 0.5 / (M_PI * 4))};
    for (size_t c = 0; c < LENGTH(sources); c++) {
        launches all = emit(sources[c]);
        unit_square square = {};
        for (const launch *l = all.first; l < all.end; l++) {
            if (sources[c].focus == 0) check_collimated_from_plane(l);
            square_add(&square, gaussian_cdf(norm(l->offset), radii[c]),
                       turns_about(l->offset, axis));
        }
        check_uniform(&square, "gaussian");
    }
}

/* Each ray is skew to the axis, and passes the waist at its closest. */
TEST(hyperboloid_narrows_to_a_gaussian_waist)
{
    const double waist = 2, distance = 7, rayleigh_range = 10;
    launches all = emit(
        (lf_source){.type = LF_SOURCE_HYPERBOLOID, .param1 = {waist, distance, rayleigh_range}});
    unit_square square = {};
    for (const launch *l = all.first; l < all.end; l++) {
        vec start = in_frame(l->offset, axis), direction = in_frame(l->direction, axis);
        vec at_waist = along(start, direction, distance / direction.z);
        vec expected = unit((vec){-at_waist.y, at_waist.x, rayleigh_range});
        check_close(start.z, 0, rounding, "distance from the plane");
        check_close(norm(minus(direction, expected)), 0, rounding, "direction");
        square_add(&square, gaussian_cdf(hypot(at_waist.x, at_waist.y), waist),
                   turns_about(at_waist, tilted(0)));
    }
    check_uniform(&square, "hyperboloid");
}

typedef double weight_at(double a, double b);

static void check_sheet(lf_source source, vec second_side, weight_at *weight)
{
    launches all = emit(source);
    unit_square square = {};
    for (const launch *l = all.first; l < all.end; l++) {
        double a = fraction_of(l->offset, side_a), b = fraction_of(l->offset, second_side);
        double expected = weight(a, b);
        check_collimated_from_plane(l);
        if (!isnan(expected)) check_close(l->weight, expected, 1e-3, "weight at %g, %g", a, b);
        square_add(&square, a, b);
    }
    check_uniform(&square, lf_source_name(source.type));
}

static double even_weight(double, double)
{
    return 1;
}

TEST(planar_is_even_over_its_sides)
{
    check_sheet(parallelogram(LF_SOURCE_PLANAR, 0, 0), side_b, even_weight);
}

static const float pixels[] = {1, 2, 3, 0.5f, -1, 4, 7, 0.25f, 5, 6, 1.5f, 8};

/* NaN so near the edge of a pixel that rounding could put a photon in either. */
static double pixel_along(double place)
{
    return fabs(place - round(place)) < rounding ? NAN : floor(place);
}

static double pixel(double index)
{
    if (isnan(index)) return NAN;
    CHECK(index >= 0 && (size_t)index < LENGTH(pixels), "a photon started outside the pattern");
    return pixels[(size_t)index];
}

static double pattern_weight(double a, double b)
{
    return pixel(pixel_along(4 * a) + 4 * pixel_along(3 * b));
}

TEST(pattern_gives_each_photon_its_pixel)
{
    lf_source source = parallelogram(LF_SOURCE_PATTERN, 4, 3);
    source.pattern = pixels;
    source.pattern_count = LENGTH(pixels);
    check_sheet(source, side_b, pattern_weight);
}

TEST(pattern3d_gives_each_photon_its_cell)
{
    launches all = emit((lf_source){.type = LF_SOURCE_PATTERN3D,
                                    .param1 = {3, 2, 2},
                                    .pattern = pixels,
                                    .pattern_count = LENGTH(pixels)});
    unit_square squares[3] = {};
    for (const launch *l = all.first; l < all.end; l++) {
        vec p = l->offset;
        double expected = pixel(pixel_along(p.x) + 3 * pixel_along(p.y) + 6 * pixel_along(p.z));
        check_direction(l, axis, 1e-6);
        if (!isnan(expected)) check_close(l->weight, expected, 1e-6, "weight");
        square_add(&squares[0], p.x / 3, p.y / 2);
        square_add(&squares[1], p.y / 2, p.z / 2);
        square_add(&squares[2], p.z / 2, p.x / 3);
    }
    for (size_t i = 0; i < LENGTH(squares); i++)
        check_uniform(&squares[i], "pattern3d");
}

static double fourier_weight(double a, double b)
{
    return (1 + 0.75 * cos(2 * M_PI * (2 * a + 3 * b + 0.125))) / 2;
}

static double fourierx_weight(double a, double b)
{
    return (1 + 0.75 * cos(2 * M_PI * (1.5 * a + 2 * b + 0.125))) / 2;
}

static double fourierx2d_weight(double a, double b)
{
    return (1 + sin(2 * M_PI * (1.5 * a + 0.125)) * sin(2 * M_PI * (2 * b + 0.25))) / 2;
}

TEST(fourier_sources_carry_their_fringes)
{
    check_sheet(parallelogram(LF_SOURCE_FOURIER, 2.125, 3.25), side_b, fourier_weight);

    vec across = scale(unit(cross(axis, side_a)), 5);
    lf_source source = {.type = LF_SOURCE_FOURIERX,
                        .param1 = {side_a.x, side_a.y, side_a.z, 5},
                        .param2 = {1.5, 2, 0.125, 0.25}};
    check_sheet(source, across, fourierx_weight);
    source.type = LF_SOURCE_FOURIERX2D;
    check_sheet(source, across, fourierx2d_weight);
}

/* Which of `count` beams along `side` a photon belongs to. A count of 0 or 1 means one beam. */
static size_t beam_number(vec offset, vec side, double count)
{
    double place = fraction_of(offset, side) * fmax(count - 1, 1), beam = round(place);
    check_close(place, beam, rounding, "place in the array");
    CHECK(beam >= 0 && beam < fmax(count, 1), "there is no beam %g of %g", beam, count);
    return (size_t)beam;
}

TEST(pencil_array_shares_photons_among_its_beams)
{
    static const double shapes[][2] = {{4, 3}, {1, 3}, {4, 0}, {1, 1}, {0, 0}};
    for (size_t c = 0; c < LENGTH(shapes); c++) {
        double nx = shapes[c][0], ny = shapes[c][1], counts[12] = {}, chances[12];
        size_t columns = (size_t)fmax(nx, 1), beams = columns * (size_t)fmax(ny, 1);
        launches all = emit(parallelogram(LF_SOURCE_PENCILARRAY, nx, ny));
        for (const launch *l = all.first; l < all.end; l++) {
            check_collimated_from_plane(l);
            counts[beam_number(l->offset, side_a, nx) +
                   columns * beam_number(l->offset, side_b, ny)]++;
        }
        for (size_t i = 0; i < beams; i++)
            chances[i] = 1.0 / (double)beams;
        if (beams > 1) check_histogram(counts, chances, beams, "beams");
    }
}

static double place_on_line(const launch *l)
{
    check_close(norm(cross(l->offset, unit(side_a))), 0, rounding, "distance from the line");
    return fraction_of(l->offset, side_a);
}

TEST(line_shines_across_itself)
{
    static const double half_angles[] = {0, 0.4, 10 * M_PI}, spans[] = {2 * M_PI, 0.8, 2 * M_PI};
    for (size_t c = 0; c < LENGTH(half_angles); c++) {
        lf_source source = {.type = LF_SOURCE_LINE, .param2 = {half_angles[c]}};
        vec_store(source.param1, side_a);
        /* Only the part of the direction that lies across the line counts. */
        launches all = emit_along(source, along(axis, side_a, 0.3), 1e5);
        unit_square square = {};
        for (const launch *l = all.first; l < all.end; l++) {
            double angle = atan2(dot(l->direction, side_b), dot(l->direction, axis));
            check_close(dot(l->direction, unit(side_a)), 0, 1e-5, "direction along the line");
            square_add(&square, place_on_line(l), 0.5 + angle / spans[c]);
        }
        check_uniform(&square, "line");
    }
}

TEST(slit_diverges_by_two_gaussians)
{
    lf_source source = {.type = LF_SOURCE_SLIT};
    vec_store(source.param1, side_a);
    launches all = emit_along(source, axis, 1e3);
    for (const launch *l = all.first; l < all.end; l++)
        check_collimated_from_plane(l);

    source.param2[0] = 0.2;
    source.param2[1] = 0.05;
    all = emit(source);
    unit_square slopes = {}, places = {};
    for (const launch *l = all.first; l < all.end; l++) {
        vec slope = scale(l->direction, 1 / dot(l->direction, unit(axis)));
        double across = normal_cdf(dot(slope, unit(side_b)) / source.param2[0]);
        square_add(&slopes, across, normal_cdf(dot(slope, unit(side_a)) / source.param2[1]));
        square_add(&places, across, place_on_line(l));
    }
    check_uniform(&slopes, "slit's slopes");
    check_uniform(&places, "slit's places");
}

static void check_focal_point(lf_source source, vec centre, double focus)
{
    source.focus = focus;
    launches all = emit_along(source, axis, 1e3);
    for (const launch *l = all.first; l < all.end; l++)
        check_direction(l, scale(minus(along(centre, unit(axis), focus), l->offset), focus), 1e-4);
}

/* Isotropic for a focus of NaN, and Lambertian for minus infinity. */
static void check_diffuse(lf_source source, double focus)
{
    source.focus = focus;
    launches all = emit_along(source, axis, 4e4);
    unit_square square = {};
    for (const launch *l = all.first; l < all.end; l++) {
        double mu = dot(l->direction, unit(axis));
        square_add(&square, isnan(focus) ? (1 + mu) / 2 : mu * fabs(mu),
                   turns_about(l->direction, axis));
    }
    check_uniform(&square, lf_source_name(source.type));
}

TEST(every_wide_source_obeys_every_focus)
{
    const vec half_a = scale(side_a, 0.5), middle = along(half_a, side_b, 0.5);
    const vec fringe_middle = along(half_a, unit(cross(axis, side_a)), 2.5);
    struct {
        lf_source source;
        vec centre;
    } cases[] = {
        {{.type = LF_SOURCE_DISK, .param1 = {5}}, {0, 0, 0}},
        {{.type = LF_SOURCE_RING, .param1 = {5, 3}}, {0, 0, 0}},
        {{.type = LF_SOURCE_GAUSSIAN, .param1 = {2}}, {0, 0, 0}},
        {parallelogram(LF_SOURCE_PLANAR, 0, 0), middle},
        {parallelogram(LF_SOURCE_PATTERN, 4, 3), middle},
        {{.type = LF_SOURCE_PATTERN3D, .param1 = {3, 2, 2}}, {1.5, 1, 1}},
        {parallelogram(LF_SOURCE_FOURIER, 2, 3.25), middle},
        {{.type = LF_SOURCE_FOURIERX, .param1 = {4, 4, 2, 5}, .param2 = {1, 2}}, fringe_middle},
        {{.type = LF_SOURCE_FOURIERX2D, .param1 = {4, 4, 2, 5}, .param2 = {1, 2}}, fringe_middle},
        {parallelogram(LF_SOURCE_PENCILARRAY, 4, 3), middle},
        {{.type = LF_SOURCE_SLIT, .param1 = {4, 4, 2}}, half_a},
    };
    /* Elsewhere each pairing is a kernel to compile, from the text that the CPU checks here. */
    for (size_t c = 0; c < (on_native_cpu() ? LENGTH(cases) : 1); c++) {
        lf_source source = cases[c].source;
        if (source.type == LF_SOURCE_PATTERN || source.type == LF_SOURCE_PATTERN3D) {
            source.pattern = pixels;
            source.pattern_count = LENGTH(pixels);
        }
        check_focal_point(source, cases[c].centre, 9);
        check_focal_point(source, cases[c].centre, -9);
        check_diffuse(source, NAN);
        check_diffuse(source, -INFINITY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(pencil_is_one_ray_of_the_given_weight),
        CASE(point_sources_have_their_angular_distributions),
        EXTRA(a_table_of_angles_is_interpolated_or_picked_from),
        EXTRA(a_table_of_one_angle_may_add_to_the_types_direction),
        CASE(disk_and_ring_are_even_over_their_area),
        CASE(gaussian_has_its_waist),
        CASE(hyperboloid_narrows_to_a_gaussian_waist),
        CASE(planar_is_even_over_its_sides),
        CASE(pattern_gives_each_photon_its_pixel),
        CASE(pattern3d_gives_each_photon_its_cell),
        CASE(fourier_sources_carry_their_fringes),
        CASE(pencil_array_shares_photons_among_its_beams),
        CASE(line_shines_across_itself),
        CASE(slit_diverges_by_two_gaussians),
        CASE(every_wide_source_obeys_every_focus),
    };
    return RUN_ON_DEVICE(tests);
}
