/* What happens where the refractive index changes, and what comes back out of a surface. */
#include "support/results.h"
#include "support/slab.h"

/* Two clear layers that light leaves unrefracted, lit from just above the plane between them. */
static world *one_interface(geometry kind, float n1, float n2, vec direction)
{
    world *w = world_box(kind, (vec){8, 8, 2}, (lf_medium){0, 0, 0, n1});
    w->media[2].n = n2;
    paint_layer(w, 1, 2, 2);
    set_boundaries(w, LF_BOUNDARY_OPEN);
    w->def.source.type = LF_SOURCE_DISK;
    aim(w, (vec){4.3, 3.6, 0.999}, direction);
    record_everything(w);
    return w;
}

SCENARIO(an_interface_obeys_fresnel_and_snell)
{
    static const struct {
        float n1, n2;
        double degrees, reflected, refracted_degrees;
    } cases[] = {
        {1, 1.33f, 0, 0.02005931, 0},
        {1, 1.4f, 0, 0.02777778, 0},
        {1, 1.5f, 0, 0.04, 0},
        {1.3f, 1.4f, 0, 0.0013717, 0},
        {1, 1.5f, 30, 0.04152263, 19.47122},
        {1, 1.5f, 45, 0.05023991, 28.12551},
        {1, 1.5f, 56.309932, 0.0739645, 33.69007},
        {1, 1.5f, 80, 0.3877044, 41.03641},
        {1.4f, 1, 30, 0.03601791, 44.427},
        {1.4f, 1, 45, 0.4394531, 81.8699},
        {1.4f, 1, 50, 1, 0},
        {1.33f, 1.5f, 60, 0.01858709, 50.16352},
    };
    for (size_t c = 0; c < LENGTH(cases); c++) {
        world *w = one_interface(kind, cases[c].n1, cases[c].n2, tilted(cases[c].degrees));
        const lf_result *r = simulate(w, recorded_photons(1e5));
        const vec back = tilted(180 - cases[c].degrees), on = tilted(cases[c].refracted_degrees);
        double reflected = 0;
        for (size_t i = 0; i < r->photons; i++) {
            vec direction = record_at(w, r, i).direction;
            reflected += direction.z < 0;
            check_close(norm(minus(direction, direction.z < 0 ? back : on)), 0, 1e-5,
                        "case %zu, direction", c);
        }
        check_share(reflected / (double)r->photons, cases[c].reflected, r->photons, "case %zu", c);
    }
}

static void check_diffuse_reflection(float n1, float n2, double expected)
{
    world *w = one_interface(VOXELS, n1, n2, tilted(0));
    w->def.source.focus = -INFINITY;
    const lf_result *r = simulate(w, recorded_photons(2e5));
    double reflected = 0;
    for (size_t i = 0; i < r->photons; i++)
        reflected += record_at(w, r, i).direction.z < 0;
    check_share(reflected / (double)r->photons, expected, r->photons, "%g into %g", n1, n2);
}

TEST(an_interface_reflects_its_share_of_diffuse_light)
{
    static const struct {
        float n;
        double from_outside, from_inside;
    } cases[] = {{1.33f, 0.06593085, 0.4719491},
                 {1.4f, 0.07681155, 0.5289855},
                 {1.5f, 0.09177796, 0.5963458}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        check_diffuse_reflection(1, cases[c].n, cases[c].from_outside);
        check_diffuse_reflection(cases[c].n, 1, cases[c].from_inside);
    }
}

SCENARIO(light_goes_straight_on_without_reflection)
{
    world *w = one_interface(kind, 1.4f, 1, tilted(50));
    w->def.reflect = false;
    const lf_result *r = simulate(w, 1000);
    for (size_t i = 0; i < r->photons; i++)
        check_close(norm(minus(record_at(w, r, i).direction, tilted(50))), 0, 1e-6, "direction");
}

SCENARIO(entry_is_refracted_and_dimmed_only_if_specular)
{
    for (int variant = 0; variant < 4; variant++) {
        world *w = world_box(kind, (vec){16, 4, 4}, (lf_medium){0.1f, 0, 0, 1.35f});
        w->def.specular = variant & 1;
        w->def.count_lost_light = variant & 2;
        w->def.reflect = false;
        aim(w, (vec){1, 2.5, -1}, tilted(45));
        record_everything(w);
        const lf_result *r = simulate(w, recorded_photons(1e5));

        vec inside = tilted(w->def.specular ? 31.58614 : 45);
        check_close(norm(minus(record_at(w, r, 0).direction, inside)), 0, 1e-5, "direction");
        double lost = r->energy.specular, counted = w->def.count_lost_light ? 1 : 1 - lost;
        check_share(lost, w->def.specular ? fresnel(1, 1.35, radians(45)) : 0, r->photons,
                    "variant %d, specular", variant);
        check_close(r->energy.launched / (double)r->photons, counted, 1e-5, "variant %d, launched",
                    variant);
        check_close(r->energy.absorbed * counted,
                    (1 - lost) * absorbed_between(0.1, 0, 4 / inside.z), 1e-5,
                    "variant %d, absorbed", variant);
    }
}

static void check_mean_path(world *w, double expected, double accuracy, const char *name)
{
    record_everything(w);
    const lf_result *r = simulate(w, recorded_photons(2e5));
    sample path = {};
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        sample_add(&path, photon.launch_weight * photon.path);
    }
    path.count = (double)r->photons;
    check_estimate(sample_mean(path), expected, accuracy * expected, "%s of index %g", name,
                   w->media[1].n);
}

/* Diffuse light spends a mean path of 4 n^2 V / S in a body, whatever its scattering. */
SCENARIO(mean_path_depends_on_shape_alone)
{
    static const lf_medium media[] = {{0, 0.5f, 0.5f, 1}, {0, 1, 0.8f, 1.4f}};
    for (size_t c = 0; c < LENGTH(media); c++) {
        double n2 = media[c].n * media[c].n;
        world *w = world_slab(kind, (layer[MOST_LAYERS]){{5, media[c]}}, LAMBERTIAN);
        check_mean_path(w, 2 * 5 * n2, 0, "slab");

        w = world_box(kind, (vec){10, 10, 10}, media[c]);
        w->def.specular = w->def.count_lost_light = true;
        w->def.source = (lf_source){.type = LF_SOURCE_PLANAR,
                                    .position = {0, 0, -1e-3},
                                    .direction = {0, 0, 1},
                                    .focus = -INFINITY,
                                    .weight = 1,
                                    .param1 = {10, 0, 0},
                                    .param2 = {0, 10, 0}};
        check_mean_path(w, 2 * 10 * n2 / 3, 3e-4, "cube"); /* That much light misses. */
    }
}

/* The ball has facets, and only one of them is lit, so it is held to 0.5%. */
TEST(mean_path_in_a_ball_is_four_thirds_of_its_radius)
{
    static const lf_medium media[] = {{0, 0.1f, 0.5f, 1}, {0, 0.2f, 0, 1.4f}};
    tets ball = tets_ball(10, 48);
    size_t lit = ball.element_count / 2;
    vec facet = scale(tets_centroid(&ball, lit), 4.0 / 3), a = tets_corner(&ball, lit, 1);
    vec normal =
        unit(cross(minus(tets_corner(&ball, lit, 2), a), minus(tets_corner(&ball, lit, 3), a)));
    vec inward = scale(normal, -copysign(1, dot(normal, facet)));
    for (size_t c = 0; c < LENGTH(media); c++) {
        world *w = world_box(MESH, (vec){20, 20, 20}, media[c]);
        use_mesh(w, &ball);
        w->def.mesh.basis = LF_BASIS_ELEMENTS;
        w->def.specular = w->def.count_lost_light = true;
        w->def.source.type = LF_SOURCE_DISK;
        w->def.source.focus = -INFINITY;
        aim(w, along(facet, inward, -1e-3), inward);
        check_mean_path(w, 4 * 10 * media[c].n * media[c].n / 3, 5e-3, "ball");
    }
}

/* From Chandrasekhar's H-function, order by order of scattering. */
TEST(half_space_reflects_the_exact_share_in_each_gate)
{
    static const uint32_t edges[] = {0, 1, 5, 10, 20, 50, 100};
    static const double shares[] = {0.2903782,  0.2890169,  0.08572685,
                                    0.05313689, 0.02991039, 0.005040843};
    world *w = world_slab(VOXELS, (layer[MOST_LAYERS]){{152, {0.01f, 1, 0, 1}}}, 0);
    paint_layer(w, 0, 1, 0);
    aim(w, (vec){4, 4, 1}, tilted(0));
    w->def.gate_width_s = 1e-11;
    w->def.gate_count = 100;
    w->params.save_reflectance = true;
    const lf_result *r = simulate(w, photons(3e5));
    for (size_t i = 0; i < LENGTH(shares); i++) {
        double reflected = 0;
        for (uint32_t gate = edges[i]; gate < edges[i + 1]; gate++)
            reflected -= layer_sum(w, r, 0, 1, gate);
        check_share(reflected, shares[i], r->photons, "gates from %u", edges[i]);
    }
}

/* Per mm^2 and ns, for mua 0.01 and musp 1, from a source and its image. */
static double diffusion_reflectance(double n, double mismatch, double rho_mm, double t_ns)
{
    double path = 1e-9 * t_ns * LIGHT_MM_PER_S / n, q = 4 * path / 3, image = 1 + 4 * mismatch / 3;
    return pow(M_PI * q, -1.5) * exp(-0.01 * path - rho_mm * rho_mm / q) *
           (exp(-1 / q) + image * exp(-image * image / q)) / (2 * t_ns);
}

/* Diffusion theory is good to 5% from 10 to 20 mm and from 0.5 to 1 ns. */
TEST(late_reflectance_approaches_diffusion_theory)
{
    static const struct {
        float n;
        double mismatch, at_10_mm_and_1_ns;
    } cases[] = {{1, 1, 1.440101e-6}, {1.4f, 2.948493, 8.512382e-6}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        double n = cases[c].n, mismatch = cases[c].mismatch, expected = 0;
        check_close(diffusion_reflectance(n, mismatch, 10, 1), cases[c].at_10_mm_and_1_ns, 1e-11,
                    "the formula");
        for (int ring = 0; ring < 50; ring++)
            for (int moment = 0; moment < 50; moment++) {
                double rho = 10.1 + 0.2 * ring, t = 0.505 + 0.01 * moment;
                expected += diffusion_reflectance(n, mismatch, rho, t) * 2 * M_PI * rho * 0.002;
            }

        world *w = world_box(VOXELS, (vec){40, 40, 20}, (lf_medium){0.01f, 1, 0, cases[c].n});
        w->def.unit_mm = 4;
        w->def.gate_width_s = 1e-9;
        record_everything(w);
        const lf_result *r = simulate(w, recorded_photons(3e5));
        sample seen = {};
        for (size_t i = 0; i < r->record_count; i++) {
            record photon = record_at(w, r, i);
            double rho = 4 * norm(minus(photon.position, vec_of(w->def.source.position)));
            if (rho > 10 && rho < 20 && 4 * photon.path * n / LIGHT_MM_PER_S > 0.5e-9)
                sample_add(&seen, photon.exit_weight);
        }
        seen.count = (double)r->photons;
        check_estimate(sample_mean(seen), expected, 0.05 * expected, "index %g", n);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(an_interface_obeys_fresnel_and_snell),
        CASE(an_interface_reflects_its_share_of_diffuse_light),
        BOTH(light_goes_straight_on_without_reflection),
        BOTH(entry_is_refracted_and_dimmed_only_if_specular),
        BOTH(mean_path_depends_on_shape_alone),
        CASE(mean_path_in_a_ball_is_four_thirds_of_its_radius),
        CASE(half_space_reflects_the_exact_share_in_each_gate),
        CASE(late_reflectance_approaches_diffusion_theory),
    };
    return RUN_ON_DEVICE(tests);
}
