#include "photon/field.h"

#include "base/error.h"
#include "base/system.h"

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

static group_shape resolve_groups(const lf_device *device)
{
    return (group_shape){device->max_group_size < 256 ? device->max_group_size : 256, 4};
}

lf_status field_resolve(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                        const world *w, exact_tally tally, const __int128 *sums, lf_result *result,
                        lf_error *err)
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
    tally_lend(&l, "field", tally, sums);
    if (device->kind == DEVICE_CPU)
        launch_lend(&l, "values", (device_buffer){.handle = result->field},
                    (array_shape){.length = values});
    else
        launch_array(&l, "values", bytes, (array_shape){.length = values});
    launch_build(&l, resolve_groups(device));

    slice_outcome read;
    launch_slice(&l, (slice){.items = (tally.shape.length + BRICK_CELLS - 1) / BRICK_CELLS}, &read);
    lf_status status = launch_read(&l, "values", result->field, bytes);
    launch_end(&l);
    if (status || tally_checks(sums, read.sums)) return status;
    return FAIL(err, LF_ERR_CHECK, "the tally on %s does not hold what was added to it",
                device->info.id);
}

void field_free(lf_result *result)
{
    pages_free(result->field, result->field_count * sizeof(float));
}
