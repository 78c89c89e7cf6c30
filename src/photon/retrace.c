#include "photon/retrace.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/field.h"
#include "photon/tickets.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

static const struct retraced_kind {
    int measure;
    bool timed, modulated;
    double sign;
} kinds[LF_QUANTITIES] = {
    [LF_JACOBIAN] = {LEDGER_PATHS, false, false, 1},
    [LF_SCATTERS] = {LEDGER_SCATTERS, false, false, 1},
    [LF_MOMENTUM] = {LEDGER_MOMENTUM, false, false, 1},
    [LF_JACOBIAN_TIMED] = {LEDGER_PATHS, true, false, 1},
    [LF_SCATTERS_TIMED] = {LEDGER_SCATTERS, true, false, 1},
    [LF_JACOBIAN_RF] = {LEDGER_PATHS, false, true, -1},
    [LF_SCATTERS_RF] = {LEDGER_SCATTERS, false, true, 1},
};

/* A photon's gate comes with its errand, so the kernel sees only one. */
static lf_status begin(pass *p, const lf_device *device, const lf_scene *scene,
                       const lf_run_params *params, lf_error *err)
{
    const struct retraced_kind *kind = &kinds[params->quantity];
    lf_run_params plain = *params;
    plain.tickets = nullptr;
    plain.save_reflectance = false;
    lf_status status = pass_begin(p, device, scene, &plain, err);
    if (status) return status;
    p->extras &= ~(EXTRA_SHARES | EXTRA_LAYERS);
    p->extras |= EXTRA_ERRANDS | EXTRA_RETRACE | (kind->modulated ? EXTRA_COMPLEX : 0);
    p->share_count = 0;
    p->shape.parts = kind->modulated ? 2 : 1;
    if (params->retraced_detector == LF_EACH) p->shape.detectors = detections_per_row(scene);
    p->world.measure = kind->measure;
    timing *time = &p->world.time;
    time->first_gate = time->last_gate = 0;
    time->slope = time->offset = time->limit = 0;
    return pass_lay_out(p, err);
}

lf_status retrace_check(const lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        lf_error *err)
{
    if (!scene->info.detects)
        return FAIL(err, LF_ERR_INPUT,
                    "quantity: it is made of detected photons, so it needs a detector");
    if (params->retraced_detector < LF_EACH ||
        params->retraced_detector > (int)scene->def.detector_count)
        return FAIL(err, LF_ERR_INPUT, "retraced_detector: there is no detector %d; there are %zu",
                    params->retraced_detector, scene->def.detector_count);
    pass p;
    lf_status status = begin(&p, device, scene, params, err);
    if (!status) status = field_check_memory(device, &p, err);
    pass_free(&p);
    return status;
}

typedef struct sorting {
    pass *pass;
    const lf_run_params *params;
    const uint64_t *items;
    lf_result *result;
    size_t count, range; /* Of layers times patterns; of the photons that one task weighs. */
    size_t stride;       /* Of rows, so that they share no cache line. */
    /* A row of `count` for each range. The peaks are of each layer's factors, so that faint
     * detectors keep their digits. */
    double *weights, *peaks;
    atomic_size_t retraced;
} sorting;

/* What one detected photon adds, and where. */
typedef struct contribution {
    size_t layer, gate;
    double weight, factor;
} contribution;

static bool contributes(const sorting *s, size_t i, contribution *c)
{
    const lf_scene *scene = s->pass->scene;
    const lf_field_shape *shape = &s->pass->shape;
    const lf_arrival *a = &s->result->arrivals[i];
    const float *factors = s->params->tickets ? s->params->ticket_factors : nullptr;
    double gate = (a->time_s - scene->def.gate_start_s) / scene->def.gate_width_s;
    int wanted = s->params->retraced_detector;
    if (gate < 0 || (wanted > 0 && a->detector != wanted)) return false;
    c->gate = gate < (double)shape->gates ? (size_t)gate : shape->gates - 1;
    c->layer = shape->sources > 1 ? a->source * shape->detectors : 0;
    if (wanted == LF_EACH)
        c->layer += a->detector > 0 ? (size_t)a->detector - 1 : shape->detectors - 1;
    c->weight = (double)a->weight * (factors ? factors[s->items[i]] : 1);
    c->factor = c->weight * (kinds[s->params->quantity].timed ? a->time_s : 1);
    return true;
}

static void weigh_range(void *shared, size_t first, size_t end)
{
    sorting *s = shared;
    const lf_scene *scene = s->pass->scene;
    size_t sets = scene->info.pattern_sets, row = first / s->range * s->stride, retraced = 0;
    contribution c;
    for (size_t i = first; i < end; i++) {
        if (!contributes(s, i, &c)) continue;
        retraced++;
        if (fabs(c.factor) > s->peaks[row + c.layer]) s->peaks[row + c.layer] = fabs(c.factor);
        for (size_t set = 0; set < sets; set++)
            s->weights[row + c.layer * sets + set] +=
                c.weight * scene_pattern_share(scene, s->result->arrivals[i].source, set);
    }
    s->retraced += retraced;
}

/* The rows are added in order, so the threads have no say in the rounding. */
static void weigh_layers(sorting *s)
{
    lf_result *r = s->result;
    parallel_ranges(r->record_count, s->range, s->pass->threads, weigh_range, s);
    r->retraced = s->retraced;
    for (size_t row = 0; row * s->range < r->record_count; row++) {
        for (size_t i = 0; i < s->count; i++) {
            r->retraced_weights[i] += s->weights[row * s->stride + i];
            s->peaks[i] = fmax(s->peaks[i], s->peaks[row * s->stride + i]);
        }
    }
}

static bool needs_errand(const void *shared, size_t i)
{
    contribution c;
    return contributes(shared, i, &c) && c.factor != 0;
}

static void put_errand(void *shared, size_t i, size_t place)
{
    const sorting *s = shared;
    const pass *p = s->pass;
    const struct retraced_kind *kind = &kinds[s->params->quantity];
    const lf_arrival *a = &s->result->arrivals[i];
    contribution c = {};
    contributes(s, i, &c);
    double phase = kind->modulated ? s->params->omega * a->time_s : 0;
    double size = kind->sign * c.factor / s->peaks[c.layer];
    errand *e = &p->errands[place];
    *e = ticket_errand(a->ticket);
    e->real = (float)(size * cos(phase));
    e->imaginary = (float)(size * sin(phase));
    e->slot = (unsigned)((c.layer * p->shape.gates + c.gate) * p->world.time.cells);
}

static void set_scales(const sorting *s, vec3 *scales)
{
    const pass *p = s->pass;
    double unit = p->world.measure == LEDGER_PATHS ? p->scene->def.unit_mm : 1;
    for (size_t i = s->count; i--;) {
        double weight = s->result->retraced_weights[i];
        double factor = p->params.scaling == LF_SCALE_NONE ? 1 : weight ? unit / weight : 0;
        scales[i].x = scales[i].y =
            (float)(factor * s->peaks[i / p->shape.patterns] / p->world.length_gain);
        s->result->normalizer = factor;
    }
}

static lf_status deposit(lf_device *device, const pass *p, const vec3 *scales, lf_result *result,
                         lf_error *err)
{
    simulation sim = {.pass = p};
    lf_status status = simulation_begin(&sim, device, err);
    if (!status) status = simulation_run(&sim, p->photons, err);
    double start = system_now_ms();
    if (!status) status = field_resolve(&sim, scales, result, err);
    result->transport_ms += sim.ms;
    result->resolve_ms += system_now_ms() - start;
    simulation_end(&sim);
    return status;
}

lf_status retrace(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                  const uint64_t *items, lf_result *result, lf_error *err)
{
    pass p;
    lf_status status = begin(&p, device, scene, params, err);
    size_t count = status ? 1 : (size_t)p.world.layers.count * p.shape.patterns;
    sorting s = {&p, params, items, result, count, PARALLEL_ITEMS + count, .stride = count + 16};
    size_t rows = result->record_count / s.range + 1;
    s.weights = calloc(rows * s.stride, sizeof *s.weights);
    s.peaks = calloc(rows * s.stride, sizeof *s.peaks);
    vec3 *scales = calloc(count, sizeof *scales);
    result->retraced_weights = calloc(count, sizeof(double));
    p.errands = dense_realloc(nullptr, (result->record_count + 1) * sizeof *p.errands);
    if (!status && !(s.weights && s.peaks && scales && result->retraced_weights && p.errands))
        status = FAIL(err, LF_ERR_MEMORY, "no memory to retrace %zu photons", result->record_count);
    if (!status && params->tickets && !result->detected)
        status = FAIL(err, LF_ERR_INPUT,
                      "tickets: none of the %zu photons reaches a detector again. "
                      "They were saved in another scene",
                      params->ticket_count);
    if (!status) {
        weigh_layers(&s);
        p.photons = parallel_select(result->record_count, p.threads, needs_errand, put_errand, &s);
        set_scales(&s, scales);
        status = deposit(device, &p, scales, result, err);
    }
    free(s.weights);
    free(s.peaks);
    free(scales);
    pass_free(&p);
    return status;
}
