#include "photon/field.h"

#include "base/error.h"
#include "base/system.h"
#include "place/options.h"
#include "place/run.h"
#include "place/tally.h"

#include <math.h>
#include <stdlib.h>

extern const kernel_source resolve_kernel;

static size_t values_per_cell(const lf_field_shape *s)
{
    return s->patterns * s->gates * s->detectors * s->sources * s->parts;
}

size_t field_values(const lf_field_shape *s)
{
    return s->cells[0] * s->cells[1] * s->cells[2] * values_per_cell(s);
}

lf_status field_check_memory(const lf_device *device, const pass *p, lf_error *err)
{
    if (!p->params.save_field) return LF_OK;
    size_t values = field_values(&p->shape);
    uint64_t output = values * sizeof(float), tally = tally_bytes(device, p->tally_cells);
    uint64_t for_errors = p->params.save_errors ? 2 * output : 0;
    /* On the CPU the output takes the place of planes that are seldom written. */
    uint64_t need = tally + (device->kind == DEVICE_CPU ? for_errors : output),
             have = device->info.memory_bytes;
    const char *place = device->info.id;
    if (need <= have) {
        need = output + for_errors;
        have = system_memory_bytes();
        place = "the host";
    }
    if (need <= have) return LF_OK;
    return FAIL(err, LF_ERR_MEMORY,
                "%s: the output of %zu cells in %zu gate(s) needs %.1f GB "
                "of memory on %s, which has %.1f GB",
                pass_size_field(p), values / p->shape.gates, p->shape.gates, (double)need / 1e9,
                place, (double)have / 1e9);
}

double field_normalizer(const lf_scene *scene, const lf_run_params *params, double launched)
{
    if (params->scaling == LF_SCALE_NONE) return 1;
    if (params->quantity >= LF_ENERGY) return 1 / launched;
    double duration = params->quantity == LF_FLUX ? scene->def.gate_width_s : 1;
    return 1 / (launched * scene_cell_volume(scene) * pow(scene->def.unit_mm, 2) * duration);
}

double field_quantum(const pass *p)
{
    return p->scene->source.weight / (p->world.length_gain + p->world.decay_gain / M_LN2);
}

void field_compile(lf_device *device)
{
    launch l;
    launch_begin(&l, device, &resolve_kernel, nullptr);
    if (!l.status) {
        placement usual = placement_default(&l, 0);
        variant v = variant_of(&l, &usual);
        variant_build(&l, &v, nullptr);
    }
    launch_end(&l);
}

/* Reads the tally from `first_cell` on, into the outputs that `l` has. Ends `l`. */
static lf_status resolve(const simulation *sim, launch *l, size_t first_cell, float *shares,
                         __int128 (*read)[SUM_SLOTS])
{
    const pass *p = sim->pass;
    int bricks = p->scene->volume.bricks;
    unsigned first_item = (unsigned)(first_cell / BRICK_CELLS);
    launch_value(l, "world", &p->world, sizeof p->world);
    launch_value(l, "bricks", &bricks, sizeof bricks);
    launch_value(l, "first_item", &first_item, sizeof first_item);
    if (p->share_count)
        launch_output(l, "shares", shares, SHARE_WORDS * p->share_count, sizeof(float));
    tally_lend(l, &sim->launch, "field", sim->slicer.sums);

    uint64_t items = (p->tally_cells + BRICK_CELLS - 1) / BRICK_CELLS - first_item;
    run_options options = {.tuning.mode = LF_TUNE_NEVER, .safe_items = items, .sums = *read};
    lf_status status = launch_run(l, items, &options, nullptr);
    launch_end(l);
    return status;
}

static lf_status check_tally(const simulation *sim, const __int128 *read, lf_error *err)
{
    if (tally_checks(sim->slicer.sums, read)) return LF_OK;
    return FAIL(err, LF_ERR_CHECK, "the tally on %s does not hold what was added to it",
                sim->launch.device->info.id);
}

lf_status field_read_shares(const simulation *sim, float *shares, lf_error *err)
{
    const pass *p = sim->pass;
    if (!p->share_count) return LF_OK;
    launch l;
    __int128 read[SUM_SLOTS];
    launch_begin(&l, sim->launch.device, &resolve_kernel, err);
    lf_status status = resolve(sim, &l, p->world.layers.shares_at, shares, &read);
    return status || p->params.save_field ? status : check_tally(sim, read, err);
}

static bool make_surface(const pass *p, lf_result *result)
{
    free(result->surface);
    free(result->faces);
    result->surface = calloc(p->face_count * values_per_cell(&p->shape) + 1, sizeof(float));
    result->faces = calloc(p->face_count + 1, sizeof *result->faces);
    result->face_count = p->face_count;
    for (size_t i = 0; result->faces && i < p->face_count; i++)
        result->faces[i] = (lf_face){p->surface[i] / 4, p->surface[i] % 4};
    return result->surface && result->faces;
}

lf_status field_resolve(const simulation *sim, const vec3 *scales, lf_result *result, lf_error *err)
{
    const pass *p = sim->pass;
    const layering *layers = &p->world.layers;
    size_t values = field_values(&p->shape), bytes = values * sizeof(float);
    field_free(result->field, result->field_count);
    result->field = pages_new(bytes);
    result->field_count = values;
    result->shape = p->shape;
    float *shares =
        calloc(SHARE_WORDS * p->share_count + 1, sizeof *shares); /* For the checksum. */
    if (!result->field || !shares || (p->surface && !make_surface(p, result))) {
        free(shares);
        return FAIL(err, LF_ERR_MEMORY, "no memory for %zu output values", values);
    }
    pages_expect_dense(result->field, bytes);

    launch l;
    __int128 read[SUM_SLOTS];
    launch_begin(&l, sim->launch.device, &resolve_kernel, err);
    launch_table(&l, "scales", scales, (size_t)layers->count * layers->sets, sizeof *scales);
    if (p->params.scaling != LF_SCALE_NONE && p->params.quantity <= LF_FLUENCE)
        launch_table(&l, "cell_scales", p->scene->mesh.inverse_volumes, layers->faces_at,
                     sizeof(float));
    launch_output(&l, "values", result->field, values, sizeof(float));
    if (p->face_count)
        launch_output(&l, "faces", result->surface, p->face_count * values_per_cell(&p->shape),
                      sizeof(float));
    lf_status status = resolve(sim, &l, 0, shares, &read);
    free(shares);
    return status ? status : check_tally(sim, read, err);
}

void field_free(float *field, size_t count)
{
    pages_free(field, count * sizeof *field);
}
