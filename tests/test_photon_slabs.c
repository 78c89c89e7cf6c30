/* Reflection, transmission and absorption of layered slabs, against values that no Monte Carlo
 * code produced. They come from adding-doubling (Scott Prahl's iadpython), were confirmed by
 * discrete ordinates, and are good to 1e-5. docs/testing.md has the full credit. */
#include "support/slab.h"

static const struct {
    const char *name;
    layer layers[MOST_LAYERS];
    double incidence_degrees;
    slab_shares expected;
} references[] = {
    {"van de Hulst", {{2, {0.1f, 0.9f, 0.75f, 1}}}, 0, {0.097395, 0, 0.660958, {0.241647}}},
    {"Giovanelli", {{40, {0.1f, 0.9f, 0, 1.5f}}}, 0, {0.259919, 0.04, 0, {0.740081}}},
    {"MCML's three layers",
     {{1, {0.1f, 10, 0.9f, 1.37f}}, {1, {0.1f, 1, 0, 1.37f}}, {2, {0.2f, 1, 0.7f, 1.37f}}},
     0,
     {0.26223, 0.024373, 0.096048, {0.261938, 0.148754, 0.231031}}},
    {"van de Hulst, oblique and isotropic",
     {{1, {0.01f, 0.99f, 0, 1}}},
     60,
     {0.486518, 0, 0.491628, {0.021854}}},
    {"van de Hulst, oblique and forward",
     {{4, {0.01f, 0.99f, 0.5f, 1}}},
     60,
     {0.619959, 0, 0.306051, {0.07399}}},
    {"slab 1", {{1, {0.07f, 0.03f, 0, 1}}}, 0, {0.012596, 0, 0.917366, {0.070038}}},
    {"slab 2", {{10, {0.001f, 0.999f, 0, 1}}}, 0, {0.838876, 0, 0.138246, {0.022878}}},
    {"slab 3", {{4, {0.05f, 0.45f, -0.5f, 1}}}, 0, {0.462772, 0, 0.276072, {0.261156}}},
    {"slab 4", {{10, {0.03f, 2.97f, 0.95f, 1}}}, 0, {0.244185, 0, 0.334943, {0.420872}}},
    {"slab 5", {{2, {0.25f, 0.25f, 0.5f, 1.33f}}}, 0, {0.044575, 0.020059, 0.459233, {0.496192}}},
    {"slab 6",
     {{20, {0.0015f, 1.4985f, 0.9f, 1.33f}}},
     0,
     {0.527758, 0.020059, 0.369867, {0.102375}}},
    {"slab 7", {{5, {0.02f, 0.98f, -0.3f, 1.33f}}}, 0, {0.579295, 0.020059, 0.160793, {0.259912}}},
    {"slab 8", {{1, {0.001f, 0.099f, 0.9f, 1.4f}}}, 0, {0.057974, 0.027778, 0.94009, {0.001936}}},
    {"slab 9", {{10, {0.01f, 0.99f, 0, 1.4f}}}, 0, {0.621879, 0.027778, 0.102603, {0.275518}}},
    {"slab 10", {{3, {0.1f, 4.9f, 0.8f, 1.4f}}}, 0, {0.276473, 0.027778, 0.149367, {0.57416}}},
    {"slab 11", {{5, {0.14f, 0.06f, 0.75f, 1.5f}}}, 0, {0.050186, 0.04, 0.418128, {0.531686}}},
    {"slab 12", {{4, {0.002f, 1.998f, 0.95f, 1.5f}}}, 0, {0.251403, 0.04, 0.719806, {0.028791}}},
    {"slab 13", {{2, {0.05f, 0.2f, 0, 1.5f}}}, 0, {0.136258, 0.04, 0.640582, {0.22316}}},
    {"slab 14",
     {{2, {0.3f, 0.7f, 0, 1}}, {3, {0.01f, 1.99f, 0.9f, 1}}},
     0,
     {0.20858, 0, 0.182437, {0.59567, 0.013314}}},
    {"slab 15",
     {{1, {0.2f, 3.8f, 0.8f, 1.4f}},
      {2, {0.005f, 0.995f, -0.2f, 1.4f}},
      {5, {0.04f, 1.96f, 0.9f, 1.4f}}},
     0,
     {0.244392, 0.027778, 0.092692, {0.506006, 0.01798, 0.13893}}},
    {"slab 16",
     {{3, {0.01f, 1.49f, 0.7f, 1.33f}},
      {2, {0.002f, 0.048f, 0, 1.33f}},
      {4, {0.05f, 0.95f, 0.5f, 1.33f}}},
     0,
     {0.413966, 0.020059, 0.172296, {0.101754, 0.010399, 0.301585}}},
    {"slab 17", {{2, {0.1f, 0.9f, 0.75f, 1}}}, LAMBERTIAN, {0.19109, 0, 0.501816, {0.307094}}},
    {"slab 18",
     {{5, {0.02f, 1.98f, 0.9f, 1.4f}}},
     LAMBERTIAN,
     {0.317156, 0.076812, 0.402416, {0.280428}}},
    {"slab 19",
     {{2, {0.15f, 0.35f, 0, 1.5f}}},
     LAMBERTIAN,
     {0.17958, 0.091778, 0.344593, {0.475827}}},
    {"slab 20",
     {{1, {0.3f, 1.2f, 0.6f, 1.33f}}, {4, {0.005f, 0.995f, 0, 1.33f}}},
     LAMBERTIAN,
     {0.242593, 0.065931, 0.124673, {0.605688, 0.027045}}},
};

SCENARIO(reference_slabs)
{
    for (size_t i = 0; i < LENGTH(references); i++)
        check_slab(kind, references[i].name, references[i].layers, references[i].incidence_degrees,
                   references[i].expected);
}

/* Without scattering, the bounces between the two faces form a geometric series. */
SCENARIO(clear_slab_sums_its_reflections)
{
    static const struct {
        layer layer;
        double degrees;
    } cases[] = {{{5, {0, 0, 0, 1.5f}}, 0},
                 {{5, {0.1f, 0, 0, 1.5f}}, 0},
                 {{10, {0.05f, 0, 0, 1.4f}}, 45},
                 {{5, {0.02f, 0, 0, 1.5f}}, 75}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        layer layers[MOST_LAYERS] = {cases[i].layer};
        lf_medium medium = layers[0].medium;
        double angle = radians(cases[i].degrees), r = fresnel(1, medium.n, angle);
        double pass = exp(-medium.mua * layers[0].thickness_mm / cos(asin(sin(angle) / medium.n)));
        double through = (1 - r) * (1 - r) * pass / (1 - r * r * pass * pass);
        double back = r + r * pass * through;
        check_slab(kind, "clear slab", layers, cases[i].degrees,
                   (slab_shares){back, r, through, {1 - back - through}});
    }
}

static void check_lambertian(const layer layers[MOST_LAYERS], double reflected, double transmitted)
{
    world *w = world_slab(VOXELS, layers, LAMBERTIAN);
    w->def.detect_faces[5] = true;
    w->params.max_records = 1;
    const lf_result *r = simulate(w, photons(4e5));
    check_share(r->readings[0].weight, transmitted, r->photons, "transmitted");
    check_share(r->energy.escaped - r->readings[0].weight, reflected, r->photons, "reflected");
}

TEST(transmittance_is_the_same_from_either_side)
{
    const layer dark = {2, {0.25f, 0.75f, 0, 1.4f}}, pale = {3, {0.01f, 1.99f, 0.8f, 1.4f}};
    const double transmitted = 0.095905;
    check_lambertian((layer[MOST_LAYERS]){dark, pale}, 0.212967, transmitted);
    check_lambertian((layer[MOST_LAYERS]){pale, dark}, 0.362280, transmitted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH(reference_slabs),
        BOTH(clear_slab_sums_its_reflections),
        CASE(transmittance_is_the_same_from_either_side),
    };
    return RUN_ON_DEVICE(tests);
}
