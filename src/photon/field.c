#include "photon/field.h"

#include "base/error.h"
#include "base/system.h"
#include "place/run.h"

#include <math.h>

extern const kernel_source resolve_kernel;

size_t field_values(const lf_scene *scene)
{
    const uint32_t *cells = scene->info.cells;
    return (size_t)cells[0] * cells[1] * cells[2] * scene->def.gate_count;
}

lf_status field_check_memory(const lf_device *device, const lf_scene *scene, lf_error *err)
{
    size_t cells = (size_t)scene->world.time.cells * scene->def.gate_count,
           values = field_values(scene);
    uint64_t output = values * sizeof(float), tally = tally_bytes(device, cells);
    /* On the CPU the output takes the place of planes that are seldom written. */
    uint64_t need = device->kind == DEVICE_CPU ? tally : tally + output,
             have = device->info.memory_bytes;
    const char *field = scene->def.gate_count > 1 ? "gate_count"
                        : scene->is_mesh          ? "mesh.grid_step"
                                                  : "volume.size";
    const char *place = device->info.id;
    if (need <= have) {
        need = output;
        have = system_memory_bytes();
        place = "the host";
    }
    if (need > have)
        return FAIL(err, LF_ERR_MEMORY,
                    "%s: the output of %zu cells in %u gate(s) needs %.1f GB "
                    "of memory on %s, which has %.1f GB",
                    field, values / scene->def.gate_count, scene->def.gate_count,
                    (double)need / 1e9, place, (double)have / 1e9);
    return check_output_size(scene->world.time.cells, scene->def.gate_count, field, err);
}

double field_normalizer(const lf_scene *scene, const lf_run_params *params, double launched)
{
    if (params->scaling == LF_SCALE_NONE) return 1;
    if (params->quantity == LF_ENERGY) return 1 / launched;
    double volume = scene->info.basis == LF_BASIS_GRID ? pow(scene->info.cell_size, 3) : 1;
    double duration = params->quantity == LF_FLUX ? scene->def.gate_width_s : 1;
    return 1 / (launched * volume * pow(scene->def.unit_mm, 2) * duration);
}

lf_status field_resolve(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        const world *w, const launch *transport, const __int128 *sums,
                        lf_result *result, lf_error *err)
{
    size_t values = field_values(scene), bytes = values * sizeof(float);
    result->field = pages_new(bytes);
    if (!result->field) return FAIL(err, LF_ERR_MEMORY, "no memory for %zu output values", values);
    result->field_count = values;
    pages_expect_dense(result->field, bytes);

    double raw = scene->source.weight / (w->length_gain + w->decay_gain / M_LN2);
    float scale = (float)(raw * result->normalizer);
    float negative_scale = params->scaling == LF_SCALE_POSITIVE ? (float)raw : scale;
    int bricks = scene->volume.bricks;
    launch l;
    launch_begin(&l, device, &resolve_kernel, err);
    launch_value(&l, "world", w, sizeof *w);
    launch_value(&l, "bricks", &bricks, sizeof bricks);
    launch_value(&l, "scale", &scale, sizeof scale);
    launch_value(&l, "negative_scale", &negative_scale, sizeof negative_scale);
    if (params->scaling != LF_SCALE_NONE && params->quantity != LF_ENERGY)
        launch_table(&l, "cell_scales", scene->mesh.inverse_volumes, w->time.cells, sizeof(float));
    tally_lend(&l, transport, "field", sums);
    launch_output(&l, "values", result->field, values, sizeof(float));

    __int128 read[SUM_SLOTS];
    uint64_t items =
        ((uint64_t)w->time.cells * scene->def.gate_count + BRICK_CELLS - 1) / BRICK_CELLS;
    run_options options = {.tuning.mode = LF_TUNE_NEVER, .safe_items = items, .sums = read};
    lf_status status = launch_run(&l, items, &options, NULL);
    launch_end(&l);
    if (status || tally_checks(sums, read)) return status;
    return FAIL(err, LF_ERR_CHECK, "the tally on %s does not hold what was added to it",
                device->info.id);
}

void field_free(lf_result *result)
{
    pages_free(result->field, result->field_count * sizeof(float));
}
