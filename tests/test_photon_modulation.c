/* The frequency domain: light that is t late counts exp(-i omega t). */
#include "support/results.h"

/* The integral of exp(-kappa s) between two distances, with its series near kappa = 0. */
static double complex decay_between(double complex kappa, double from_mm, double to_mm)
{
    double length = fmax(to_mm - from_mm, 0);
    double complex x = kappa * length;
    return cexp(-kappa * from_mm) *
           (cabs(x) < 1e-5 ? length * (1 - x / 2) : (1 - cexp(-x)) / kappa);
}

/* From no turn at all to many in each cell. The beam first flies 3 mm outside. */
SCENARIO(a_clear_slab_has_its_closed_form)
{
    static const double omegas[] = {1e-3, 1e6, 1e9, 1e11, 1e13};
    static const float absorptions[] = {0, 1e-6f, 0.3f, 8};
    const double h = 0.5, n = 1.5, gate_mm = 1.3;
    for (size_t c = 0; c < LENGTH(omegas) * LENGTH(absorptions); c++) {
        const double omega = omegas[c % LENGTH(omegas)], mua = absorptions[c / LENGTH(omegas)];
        world *w = world_column(kind, 6, (float)mua, (float)n);
        aim(w, (vec){0.3, 0.6, -6}, tilted(0));
        w->def.unit_mm = h;
        w->def.gate_start_s = 3 / LIGHT_MM_PER_S;
        w->def.gate_width_s = gate_mm * n / LIGHT_MM_PER_S;
        w->def.gate_count = 3;
        add_detector(w, (vec){0.3, 0.6, 6}, 1);
        w->params.omega = omega;
        w->params.quantity = c % 2 ? LF_FLUX : LF_FLUENCE;
        const lf_result *r = simulate(w, 1000);
        assert_int_equal(r->shape.parts, 2);

        const double complex kappa = mua + I * omega * n / LIGHT_MM_PER_S;
        const double complex entering = cexp(-I * omega * w->def.gate_start_s);
        const double per_mm = pow(h, 3) * (c % 2 ? w->def.gate_width_s : 1);
        const size_t layer = r->shape.cells[0] * r->shape.cells[1];
        const double accuracy = 2e-5 + 1e-6 * omega * w->def.gate_start_s;
        for (size_t gate = 0; gate < 3; gate++)
            for (size_t z = 0; z < 6; z++) {
                double from = fmax(h * z, gate_mm * gate);
                double to = fmin(h * (z + 1), gate_mm * (gate + 1));
                check_complex(value_at(r, (plane){.gate = gate}, layer * z) * per_mm,
                              entering * decay_between(kappa, from, to),
                              accuracy * h * exp(-mua * from), "case", c);
            }
        check_complex(phasor_of(r->readings) * exp(mua * 3), entering * cexp(-I * cimag(kappa) * 3),
                      accuracy, "reading, case", c);
    }
}

/* The photons are the same, and none is more than half a gate from that gate's middle. */
SCENARIO(the_field_is_the_fourier_transform_of_fine_gates)
{
    enum { GATES = 200 };
    for (lf_basis basis = LF_BASIS_GRID; basis <= last_basis(kind); basis++) {
        world *w = world_tissue(kind);
        const double span = w->def.gate_width_s * w->def.gate_count, omega = 2 / span;
        w->def.mesh.basis = basis;
        w->params.quantity = LF_FLUENCE;
        w->params.save_reflectance = true;
        w->def.gate_count = GATES;
        w->def.gate_width_s = span / GATES;
        const lf_result *gated = simulate(w, 1000 + recorded_photons(1e4));
        w->def.gate_count = 1;
        w->def.gate_width_s = span;
        w->params.omega = omega;
        const lf_result *r = simulate_again(w, gated->photons);

        /* Nodes share a step by its midpoint, so cutting it at gates moves a little light. */
        double accuracy = basis == LF_BASIS_NODES ? 0.03 : omega * span / GATES / 2 + 1e-4;
        for (int faces = 0; faces <= (kind == MESH); faces++) {
            size_t count = faces ? r->face_count : cell_count(r);
            for (size_t i = 0; i < count; i++) {
                double complex transform = 0;
                double steady = 0;
                for (plane at = {}; at.gate < GATES; at.gate++) {
                    double part =
                        creal(value_in(gated, faces ? gated->surface : gated->field, count, at, i));
                    transform += part * cexp(-I * omega * (at.gate + 0.5) * span / GATES);
                    steady += fabs(part);
                }
                check_complex(value_in(r, faces ? r->surface : r->field, count, (plane){}, i),
                              transform, accuracy * steady + 1e-9, faces ? "face" : "cell", i);
            }
        }
    }
}

/* Light that cannot leave has the same age everywhere, however it scatters. */
SCENARIO(a_closed_box_holds_the_transform_of_its_decay)
{
    const double mua = 0.001f, n = 1.4f, length_mm = 3000, omega = 5e9;
    world *w = world_box(kind, (vec){3, 3, 3}, (lf_medium){(float)mua, 1, 0.5f, (float)n});
    set_boundaries(w, LF_BOUNDARY_MIRROR);
    w->def.gate_width_s = length_mm * n / LIGHT_MM_PER_S;
    w->params.quantity = LF_FLUENCE;
    w->params.omega = omega;
    double complex expected = decay_between(mua + I * omega * n / LIGHT_MM_PER_S, 0, length_mm);
    check_complex(plane_sum(simulate(w, 64), (plane){}), expected, 1e-3 * cabs(expected), "sum", 0);
}

/* Here a negative value is no sign of reflectance. Both parts of the light turn negative in turn.
 */
TEST(raw_reflectance_leaves_complex_tissue_scaled)
{
    world *w = world_column(VOXELS, 8, 0.1f, 1);
    paint_layer(w, 7, 8, 0);
    w->params.quantity = LF_FLUENCE;
    w->params.omega = LIGHT_MM_PER_S;
    w->params.scaling = LF_SCALE_POSITIVE;
    const lf_result *r = simulate(w, 1000);
    for (size_t z = 0; z < 7; z++)
        check_complex(value_at(r, (plane){}, 4 * z), decay_between(0.1 + I, z, z + 1), 1e-5, "cell",
                      z);
    w->params.save_reflectance = true;
    lf_scene_def def = world_def(w);
    check_refused(w, &def, LF_ERR_INPUT, "scaling: ");
}

SCENARIO(phasors_add_up_from_the_arrivals)
{
    world *w = world_lab(kind);
    w->params.quantity = LF_FLUX;
    w->params.omega = 3e10;
    w->params.save_arrivals = true;
    const lf_result *r = simulate(w, 3000);
    double complex sums[2] = {};
    for (const lf_arrival *a = r->arrivals; a < r->arrivals + r->record_count; a++)
        sums[a->detector - 1] += a->weight * cexp(-I * w->params.omega * a->time_s);
    for (size_t d = 0; d < 2; d++) {
        assert_true(r->readings[d].photons > 20);
        check_complex(phasor_of(&r->readings[d]), sums[d] / r->energy.launched,
                      1e-5 * r->readings[d].weight, "detector", d + 1);
    }

    /* Nothing else is changed, and neither records nor the field are needed. */
    w->params.save_field = w->params.save_arrivals = false;
    w->params.max_records = 1;
    assert_memory_equal(simulate_again(w, 3000)->readings, r->readings, 2 * sizeof(lf_reading));
    w->params.omega = 0;
    const lf_result *steady = simulate_again(w, 3000);
    check_close(steady->energy.absorbed, r->energy.absorbed, 1e-6, "absorbed");
    check_close(steady->readings[0].weight, r->readings[0].weight, 0, "reading");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_EXTRA(a_clear_slab_has_its_closed_form),
        BOTH_EXTRA(the_field_is_the_fourier_transform_of_fine_gates),
        BOTH_EXTRA(a_closed_box_holds_the_transform_of_its_decay),
        EXTRA(raw_reflectance_leaves_complex_tissue_scaled),
        BOTH_EXTRA(phasors_add_up_from_the_arrivals),
    };
    return RUN_ON_DEVICE(tests);
}
