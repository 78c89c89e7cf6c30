/* Tickets, and the quantities that retrace detected photons. */
#include "support/results.h"

constexpr double omega = 2e10; /* Some 2 radians by the end of world_tissue's gates. */

static uint64_t some_photons(void)
{
    return 1000 + recorded_photons(5e3);
}

static world *replayable(world *w)
{
    w->params.save_arrivals = true;
    w->params.columns = ALL_COLUMNS;
    return w;
}

static bool is_complex(lf_quantity quantity)
{
    return quantity == LF_JACOBIAN_RF || quantity == LF_SCATTERS_RF;
}

/* What one photon adds to the cells of one medium, for each unit of its weight. */
static double complex amount(const world *w, const record *photon, double time_s, size_t label)
{
    double path_mm = photon->paths[label] * w->def.unit_mm, scatters = photon->scatters[label];
    double complex turn = cexp(I * w->params.omega * time_s);
    switch (w->params.quantity) {
    case LF_JACOBIAN: return path_mm;
    case LF_SCATTERS: return scatters;
    case LF_MOMENTUM: return photon->momentum[label];
    case LF_JACOBIAN_TIMED: return path_mm * time_s;
    case LF_SCATTERS_TIMED: return scatters * time_s;
    case LF_JACOBIAN_RF: return -path_mm * turn;
    default: return scatters * turn;
    }
}

enum { MOST_GATES = 3 };

typedef struct means {
    uint64_t photons;
    double weight, magnitude, rounding_variance;
    double complex by_label[WORLD_MEDIA], by_gate[MOST_GATES];
} means;

/* Weighted sums over the records of `forward` that belong to one detector's and source's field. */
static means sum_records(const world *w, const lf_result *forward, plane at)
{
    const int chosen = w->params.retraced_detector;
    const int detector = chosen == LF_EACH ? (int)at.detector + 1 : chosen;
    means sums = {};
    for (size_t i = 0; i < forward->record_count; i++) {
        const lf_arrival *a = &forward->arrivals[i];
        double gate = floor((a->time_s - w->def.gate_start_s) / w->def.gate_width_s);
        if (gate < 0 || (detector != LF_POOLED && a->detector != detector)) continue;
        if (w->params.separate_sources && a->source != at.source) continue;
        record photon = record_at(w, forward, i);
        double weight = a->weight * (w->params.ticket_factors ? w->params.ticket_factors[i] : 1);
        sums.photons++;
        sums.weight += weight;
        for (size_t label = 1; label < WORLD_MEDIA; label++) {
            double complex term = weight * amount(w, &photon, a->time_s, label);
            sums.magnitude += cabs(term);
            /* Hundreds of scatterings in one deposit keep as few as 8 bits, without bias. */
            if (photon.scatters[label] > 256) sums.rounding_variance += pow(cabs(term) / 256, 2);
            sums.by_label[label] += term;
            sums.by_gate[(size_t)fmin(gate, MOST_GATES - 1)] += term;
        }
    }
    return sums;
}

/* `r` retraces the photons whose records `forward` holds. Nodes belong to no one medium. */
static void check_against_records(const world *w, const lf_result *r, const lf_result *forward)
{
    const lf_field_shape *n = &r->shape;
    assert_int_equal(n->detectors,
                     w->params.retraced_detector == LF_EACH ? w->def.detector_count : 1);
    assert_int_equal(n->sources, w->params.separate_sources ? w->info.sources : 1);
    assert_int_equal(n->parts, 1 + is_complex(w->params.quantity));
    uint64_t retraced = 0;
    for (size_t i = 0; i < n->detectors * n->sources; i++) {
        plane at = {.detector = i % n->detectors, .source = i / n->detectors};
        means sums = sum_records(w, forward, at);
        CHECK(sums.photons > 0, "field %zu has no photons", i);
        retraced += sums.photons;
        check_close(r->retraced_weights[i] / sums.weight, 1, 1e-5, "the weight of field %zu", i);
        double tolerance =
            (1e-4 * sums.magnitude + TOLERANCE_SE * sqrt(sums.rounding_variance)) / sums.weight;
        for (uint32_t label = 0; label < WORLD_MEDIA && w->info.basis != LF_BASIS_NODES; label++)
            check_complex(label_sum(w, r, at, label), sums.by_label[label] / sums.weight, tolerance,
                          "medium", label);
        for (; at.gate < n->gates; at.gate++)
            check_complex(plane_sum(r, at), sums.by_gate[at.gate] / sums.weight, tolerance, "gate",
                          at.gate);
    }
    assert_int_equal(r->retraced, retraced);
}

static const lf_result *retrace(world *w, lf_quantity quantity, const lf_result *forward)
{
    w->params.quantity = quantity;
    w->params.omega = is_complex(quantity) ? omega : 0;
    const lf_result *r = simulate_again(w, forward->photons);
    check_against_records(w, r, forward);
    return r;
}

SCENARIO(each_quantity_is_a_weighted_mean_over_the_records)
{
    for (lf_basis basis = LF_BASIS_GRID; basis <= last_basis(kind); basis++) {
        world *w = replayable(world_tissue(kind));
        w->def.mesh.basis = basis;
        const lf_result *forward = simulate(w, some_photons());
        for (lf_quantity quantity = LF_JACOBIAN; quantity < LF_QUANTITIES; quantity++)
            assert_int_equal(retrace(w, quantity, forward)->retraced, forward->detected);
    }
}

SCENARIO(each_detector_and_source_has_its_own_field)
{
    world *w = replayable(world_lab(kind));
    w->params.separate_sources = true;
    w->params.retraced_detector = LF_EACH;
    retrace(w, LF_SCATTERS_RF, simulate(w, some_photons()));
}

SCENARIO(detectors_and_sources_may_be_pooled_or_picked)
{
    world *w = replayable(world_lab(kind));
    const lf_result *forward = simulate(w, some_photons());
    for (int separate = 0; separate < 2; separate++)
        for (int detector = LF_EACH; detector <= 2; detector++) {
            w->params.separate_sources = separate;
            w->params.retraced_detector = detector;
            retrace(w, LF_JACOBIAN, forward);
        }
}

/* A photon brings each pattern's weight at its pixel. No pixel is dark, so none is redrawn. */
SCENARIO(each_shared_pattern_has_its_own_jacobian)
{
    static const float both[] = {1, 40, 2, 10}, each[2][2] = {{1, 2}, {40, 10}};
    world *w = world_tissue(kind);
    w->params.quantity = LF_JACOBIAN_RF;
    w->params.omega = omega;
    w->params.retraced_detector = LF_EACH;
    use_pattern(w, both, 2, 1, 2);
    const lf_result *r = simulate(w, 2000);
    for (size_t set = 0; set < 2; set++) {
        use_pattern(w, each[set], 2, 1, 1);
        const lf_result *alone = simulate_again(w, 2000);
        for (size_t d = 0; d < 2; d++) {
            check_close(r->retraced_weights[2 * d + set] / alone->retraced_weights[d], 1, 1e-5,
                        "weight");
            for (size_t i = 0; i < cell_count(r); i++)
                check_complex(value_at(r, (plane){.pattern = set, .detector = d}, i),
                              value_at(alone, (plane){.detector = d}, i), 1e-5, "cell", i);
        }
    }
}

SCENARIO(photons_before_the_first_gate_are_left_out)
{
    world *w = replayable(world_tissue(kind));
    w->def.gate_start_s = 2.5e-11;
    const lf_result *forward = simulate(w, some_photons());
    assert_true(retrace(w, LF_JACOBIAN, forward)->retraced < forward->detected);
}

TEST(only_the_photons_within_a_cap_are_retraced)
{
    world *w = replayable(world_tissue(VOXELS));
    w->params.max_records = 10;
    assert_int_equal(retrace(w, LF_JACOBIAN, simulate(w, some_photons()))->retraced, 10);
}

SCENARIO(a_dark_detector_has_a_field_of_zeros)
{
    world *w = world_tissue(kind);
    add_detector(w, (vec){50, 50, 50}, 1);
    w->params.quantity = LF_JACOBIAN;
    for (int picked = 0; picked < 2; picked++) {
        w->params.retraced_detector = picked ? 3 : LF_EACH;
        const lf_result *r = simulate(w, 500);
        plane dark = {.detector = picked ? 0 : 2};
        check_close(r->retraced_weights[dark.detector], 0, 0, "weight");
        check_complex(plane_sum(r, dark), 0, 0, "field", picked);
        assert_true(picked == (r->retraced == 0));
    }
}

/* Far detectors see weights like these, and their maps are ratios of such. */
SCENARIO(the_jacobian_of_a_straight_beam_is_its_path_however_faint)
{
    static const struct {
        float mua;
        double weight;
    } cases[] = {{0, 1}, {0.3f, 1e-12}, {0.3f, 1e12}, {10, 1}, {25, 1}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        const double h = 0.25;
        world *w = world_column(kind, 8, cases[c].mua, 1.37f);
        w->def.unit_mm = h;
        w->def.source.weight = cases[c].weight;
        add_detector(w, (vec){0.3, 0.6, 8}, 1);
        w->params.quantity = LF_JACOBIAN;
        const lf_result *r = simulate(w, 1000);
        w->params.scaling = LF_SCALE_NONE;
        const lf_result *raw = simulate(w, 1000);
        double arrived = 1000 * cases[c].weight * exp(-cases[c].mua * 8 * h);
        for (size_t z = 0; z < 8; z++) {
            check_close(cell(w, r, 0, 0, z, 0) / h, 1, 1e-4, "case %zu, cell %zu", c, z);
            check_close(cell(w, raw, 0, 0, z, 0) / arrived, 1, 1e-4, "case %zu, raw %zu", c, z);
        }
    }
}

/* What detector 1 sees. */
typedef struct response {
    double log_weight, time_s;
    double complex phasor;
} response;

static response measure(world *w, uint64_t n)
{
    w->params.quantity = LF_FLUENCE;
    w->params.omega = omega;
    const lf_result *r = simulate_again(w, n);
    double weight = 0, time = 0;
    for (const lf_arrival *a = r->arrivals; a < r->arrivals + r->record_count; a++) {
        if (a->detector != 1) continue;
        weight += a->weight;
        time += (double)a->weight * a->time_s;
    }
    const lf_reading *seen = r->readings;
    return (response){log(seen->weight), time / weight, phasor_of(seen)};
}

/* Central differences by `*mua`, with the same photons on both sides. */
static response differentiate(world *w, uint64_t n, float *mua)
{
    const float middle = *mua, step = 0x1p-8f;
    *mua = middle + step;
    response above = measure(w, n);
    *mua = middle - step;
    response below = measure(w, n);
    *mua = middle;
    return (response){(above.log_weight - below.log_weight) / (2 * step),
                      (above.time_s - below.time_s) / (2 * step),
                      (above.phasor - below.phasor) / (2 * step)};
}

SCENARIO(absorption_jacobians_equal_finite_differences)
{
    for (lf_basis basis = LF_BASIS_GRID; basis <= last_basis(kind) && basis < LF_BASIS_NODES;
         basis++) {
        world *w = replayable(world_tissue(kind));
        w->def.mesh.basis = basis;
        w->params.retraced_detector = 1;
        const lf_result *forward = simulate(w, some_photons());
        const lf_result *plain = retrace(w, LF_JACOBIAN, forward);
        const lf_result *timed = retrace(w, LF_JACOBIAN_TIMED, forward);
        const lf_result *rf = retrace(w, LF_JACOBIAN_RF, forward);
        response now = measure(w, forward->photons);
        for (uint32_t label = 1; label < WORLD_MEDIA; label++) {
            response slope = differentiate(w, forward->photons, &w->media[label].mua);
            double path = creal(label_sum(w, plain, (plane){}, label));
            double late_path = creal(label_sum(w, timed, (plane){}, label));
            check_close(-slope.log_weight, path, 1e-3 * path + 2e-5, "ln(reading), medium %u",
                        label);
            check_close(slope.time_s, path * now.time_s - late_path, 2e-3 * late_path,
                        "mean time, medium %u", label);
            check_complex(slope.phasor / exp(now.log_weight),
                          conj(label_sum(w, rf, (plane){}, label)), 1e-3 * path + 2e-5,
                          "phasor, medium", label);
        }
    }
}

TEST(a_single_voxel_of_float_media_has_its_derivative)
{
    enum { NX = 5, NY = 4, NZ = 3, COUNT = NX * NY * NZ };
    world *w = replayable(world_box(VOXELS, (vec){NX, NY, NZ}, (lf_medium){0, 1, 0.5f, 1.4f}));
    float mua[COUNT];
    for (int i = 0; i < COUNT; i++)
        mua[i] = (float)(1 + i % 7) / 32;
    w->def.volume = (lf_volume){.voxels = mua, .type = LF_VOXEL_MUA, .size = {NX, NY, NZ}};
    w->def.unit_mm = 2;
    add_detector(w, (vec){4, 2, 0}, 2);
    w->params.quantity = LF_JACOBIAN;
    const lf_result *r = simulate(w, 2000);
    assert_int_equal(r->retraced, r->detected);
    for (int i = 2; i < COUNT; i += 5)
        check_close(-differentiate(w, 2000, &mua[i]).log_weight, r->field[i],
                    1e-3 * r->field[i] + 2e-5, "voxel %d", i);
}

/* Scattering changes the paths, so the runs are independent. The derivative is integrated over a
 * wide step by Simpson's rule, which is good to 1% of the change. */
SCENARIO(the_scattering_derivative_equals_a_finite_difference)
{
    static const float scatterings[] = {1, 2, 3};
    world *w = world_box(kind, (vec){8, 8, 6}, (lf_medium){0.05f, 0.5f, 0.5f, 1.37f});
    paint_layer(w, 2, 4, 2);
    w->def.unit_mm = 0.5;
    add_detector(w, (vec){4, 4, 6}, 2);
    sample change = {}, excess = {};
    for (int batch = 0; batch < BATCHES; batch++) {
        double log_readings[3], slopes[3];
        for (int i = 0; i < 3; i++) {
            w->media[2].mus = scatterings[i];
            w->params.quantity = LF_SCATTERS;
            const lf_result *counts = simulate(w, photons(1e4));
            w->params.quantity = LF_JACOBIAN;
            const lf_result *paths = simulate_again(w, counts->photons);
            log_readings[i] = log(counts->readings[0].weight);
            slopes[i] =
                layer_sum(w, counts, 2, 4, 0) / scatterings[i] - layer_sum(w, paths, 2, 4, 0);
        }
        double difference = log_readings[2] - log_readings[0];
        sample_add(&change, difference);
        sample_add(&excess, (slopes[0] + 4 * slopes[1] + slopes[2]) / 3 - difference);
    }
    assert_true(sample_mean(change).value < -0.3);
    check_estimate(sample_mean(excess), 0, -0.01 * sample_mean(change).value, "the excess");
}

/* The same sums from the trajectories. Nodes share each step or event by their barycentric weights,
 * so their first moment is exact. */
SCENARIO(paths_and_scatterings_lie_where_the_photons_went)
{
    world *w = replayable(world_box(kind, (vec){5, 4, 3}, (lf_medium){0.1f, 1, 0.3f, 1}));
    paint(w, (vec){}, (vec){2, 3, 1}, 2);
    add_detector(w, (vec){4, 1, 0}, 2);
    const lf_result *forward = simulate(w, 2000);
    use_tickets(w, forward);
    lf_trajectories paths = trace(w, 1, 1000000);
    double counts[5][4][3] = {}, weight = 0;
    vec path_moment = {}, scatter_moment = {};
    for (const lf_waypoint *p = paths.points + 1; p < paths.points + paths.count; p++) {
        if (p[-1].photon != p->photon) continue;
        double arrived = forward->arrivals[p->photon].weight;
        vec from = waypoint_place(p - 1), to = waypoint_place(p);
        path_moment = along(path_moment, along(from, to, 1), arrived * norm(minus(to, from)) / 2);
        if (p + 1 == paths.points + paths.count || p[1].photon != p->photon) {
            weight += arrived;
            continue;
        }
        scatter_moment = along(scatter_moment, to, arrived);
        counts[(int)to.x][(int)to.y][(int)to.z] += arrived;
    }
    const lf_result *r = retrace(w, LF_SCATTERS, forward);
    for (size_t x = 0; x < 5; x++)
        for (size_t y = 0; y < 4; y++)
            for (size_t z = 0; z < 3; z++)
                check_close(cell(w, r, x, y, z, 0), counts[x][y][z] / weight, 1e-5, "scatterings");
    if (kind == VOXELS) return;

    w->def.mesh.basis = LF_BASIS_NODES;
    const double *nodes = world_def(w).mesh.nodes;
    for (lf_quantity quantity = LF_JACOBIAN; quantity <= LF_SCATTERS; quantity++) {
        r = retrace(w, quantity, forward);
        vec off = scale(quantity == LF_JACOBIAN ? path_moment : scatter_moment, -1 / weight);
        for (size_t i = 0; i < r->field_count; i++)
            off = along(off, vec_of(&nodes[3 * i]), r->field[i]);
        check_close(norm(off), 0, 1e-3, "the first moment of quantity %d", quantity);
    }
}

/* Each detector's map holds more scatterings than a float can count. */
TEST(retraced_counts_do_not_saturate)
{
    world *w = replayable(world_box(VOXELS, (vec){30, 30, 30}, (lf_medium){0.005f, 100, 0.9f, 1}));
    w->def.gate_width_s = 1e-10;
    add_detector(w, (vec){14, 15, 0}, 1);
    add_detector(w, (vec){16, 15, 0}, 1);
    w->params.retraced_detector = LF_EACH;
    const lf_result *forward =
        simulate(w, at_full_size() ? (uint64_t)fmin(1e6, (double)photons(1e6)) : photons(2e4));
    retrace(w, LF_SCATTERS, forward);
    retrace(w, LF_SCATTERS_TIMED, forward);
}

SCENARIO(arrivals_describe_the_records)
{
    for (int outside = 0; outside < 2; outside++) {
        world *w = replayable(world_tissue(kind));
        w->def.source.weight = 3;
        w->def.time_outside = outside;
        aim(w, (vec){5, 4.5, -1}, tilted(0));
        const lf_result *r = simulate(w, 1000);
        assert_true(r->record_count > 50);
        for (size_t i = 0; i < r->record_count; i++) {
            record photon = record_at(w, r, i);
            const lf_arrival *a = &r->arrivals[i];
            double time_s = photon.time_s + outside * 2 * w->def.unit_mm / LIGHT_MM_PER_S;
            assert_true(a->detector == photon.detector && a->source == 0);
            check_close(a->weight / photon.exit_weight, 1, 1e-5, "weight");
            check_close(a->time_s / time_s, 1, 1e-5, "time");
        }
    }
}

/* Some light misses and is redrawn, and some is reflected on entry. */
SCENARIO(tickets_launch_the_same_photons)
{
    for (int variant = 0; variant < 4; variant++) {
        world *w = replayable(world_lab(kind));
        w->def.source.param1[0] = 6;
        w->def.specular = true;
        w->def.count_lost_light = variant & 1;
        w->def.roulette_weight = variant & 2 ? 0.45 : 0;
        const lf_result *forward = simulate(w, some_photons());
        const lf_result *automatic = retrace(w, LF_JACOBIAN, forward);

        use_tickets(w, forward);
        w->params.seed = 99;
        const lf_result *r = retrace(w, LF_JACOBIAN, forward);
        assert_true(r->photons == forward->detected && r->detected == forward->detected);
        check_same_records(r, forward, forward->record_count, "replayed");
        assert_memory_equal(r->arrivals, forward->arrivals, r->record_count * sizeof(lf_arrival));
        for (size_t i = 0; i < r->field_count; i++)
            check_close(r->field[i], automatic->field[i], 1e-4 * r->field[i], "value %zu", i);
    }
}

SCENARIO(tickets_outlast_a_change_of_absorption)
{
    world *w = replayable(world_tissue(kind)), *darker = replayable(world_tissue(kind));
    darker->media[1].mua = 0.2f;
    darker->media[2].mua = 0;
    const lf_result *before = simulate(w, some_photons());
    const lf_result *after = simulate(darker, some_photons());
    use_tickets(darker, before);
    const lf_result *r = retrace(darker, LF_JACOBIAN, after);
    assert_int_equal(r->retraced, before->detected);
    check_same_records(r, before, before->record_count, "replayed");
}

TEST(tickets_may_be_repeated_mixed_and_weighted)
{
    world *w = replayable(world_tissue(VOXELS));
    const lf_result *first = simulate(w, 1000), *second = simulate(w, 1000);
    lf_ticket *tickets = use_tickets(w, first);
    float *factors = scratch(first->record_count, sizeof *factors);
    for (size_t i = 0; i < first->record_count; i++) {
        tickets[i] = (i % 2 ? first : second)->arrivals[20 - i % 20].ticket;
        factors[i] = (float)(1 + i % 3) * 1e6f;
    }
    const lf_result *forward = simulate(w, 1);
    assert_int_equal(forward->record_count, first->record_count);
    for (size_t i = 0; i < forward->record_count; i++)
        assert_memory_equal(&forward->arrivals[i], &(i % 2 ? first : second)->arrivals[20 - i % 20],
                            sizeof(lf_arrival));
    w->params.ticket_factors = factors;
    retrace(w, LF_JACOBIAN, forward);

    factors[3] = NAN;
    lf_scene_def def = world_def(w);
    check_refused(w, &def, LF_ERR_INPUT, "ticket_factors");
}

/* Sixteen bytes of another generator's state, and blank ones. */
TEST(foreign_tickets_are_refused)
{
    static const lf_ticket foreign[] = {
        {{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9}}, {{0, 0}}, {{UINT64_MAX, UINT64_MAX}}};
    world *w = replayable(world_tissue(VOXELS));
    lf_ticket *tickets = use_tickets(w, simulate(w, 1000));
    lf_scene_def def = world_def(w);
    for (size_t c = 0; c < LENGTH(foreign); c++) {
        tickets[w->params.ticket_count - 1] = foreign[c];
        check_refused(w, &def, LF_ERR_INPUT, "tickets");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_EXTRA(each_quantity_is_a_weighted_mean_over_the_records),
        CASE(each_detector_and_source_has_its_own_field_in_voxels),
        EXTRA(each_detector_and_source_has_its_own_field_in_a_mesh),
        BOTH_EXTRA(detectors_and_sources_may_be_pooled_or_picked),
        BOTH_EXTRA(each_shared_pattern_has_its_own_jacobian),
        BOTH_EXTRA(photons_before_the_first_gate_are_left_out),
        EXTRA(only_the_photons_within_a_cap_are_retraced),
        BOTH_EXTRA(a_dark_detector_has_a_field_of_zeros),
        BOTH_EXTRA(the_jacobian_of_a_straight_beam_is_its_path_however_faint),
        BOTH_EXTRA(absorption_jacobians_equal_finite_differences),
        EXTRA(a_single_voxel_of_float_media_has_its_derivative),
        BOTH_EXTRA(the_scattering_derivative_equals_a_finite_difference),
        BOTH_EXTRA(paths_and_scatterings_lie_where_the_photons_went),
        EXTRA(retraced_counts_do_not_saturate),
        BOTH_EXTRA(arrivals_describe_the_records),
        BOTH_EXTRA(tickets_launch_the_same_photons),
        BOTH_EXTRA(tickets_outlast_a_change_of_absorption),
        EXTRA(tickets_may_be_repeated_mixed_and_weighted),
        EXTRA(foreign_tickets_are_refused),
    };
    return RUN_ON_DEVICE(tests);
}
