/* Two passes over the field: one finds each tissue's range, and one sorts its cells into levels. */
#include <lightfast/dose.h>

#include "base/error.h"
#include "photon/field.h"
#include "photon/scene.h"

#include <math.h>
#include <stdlib.h>

typedef struct cell_dose {
    uint32_t label;
    double volume_mm3, density, fluence;
} cell_dose;

typedef struct survey {
    const lf_scene *scene;
    const float *field;
    size_t cells;
    bool energy, raw;
    double scale; /* From the field to fluence or energy, but for a raw element's volume. */
    double unit_mm3;
    lf_tissue_dose **by_label;
} survey;

static int top_level(const lf_dose_spread *spread)
{
    return (int)floor(LF_DOSE_LEVELS_PER_DECADE * log10(spread->most)) + 1;
}

double lf_dose_level(const lf_dose_spread *spread, size_t index)
{
    if (!(spread->most > 0)) return 0;
    return pow(10, (top_level(spread) - (double)index) / LF_DOSE_LEVELS_PER_DECADE);
}

/* Its label is 0 outside, and for an element that was left out of the mesh. */
static cell_dose read_cell(const survey *s, size_t index, const uint32_t voxel[3])
{
    const lf_scene *scene = s->scene;
    cell_dose cell = {};
    double per_volume = scene->is_mesh ? scene->mesh.inverse_volumes[index] : 1;
    if (scene->is_mesh && per_volume > 0) cell.label = scene_element_label(scene, index);
    optics o =
        scene->is_mesh ? scene->media[cell.label] : volume_optics_at(scene, voxel, &cell.label);
    if (!cell.label) return cell;

    double mua = medium_of(o, scene->def.unit_mm).mua, value = 0;
    for (size_t gate = 0; gate < scene->def.gate_count; gate++)
        value += s->scale * s->field[gate * s->cells + index];
    cell.volume_mm3 = s->unit_mm3 / per_volume;
    if (s->energy) {
        cell.density = value / cell.volume_mm3;
        cell.fluence = mua > 0 ? cell.density / mua : NAN;
    } else {
        cell.fluence = s->raw ? value * per_volume : value;
        cell.density = mua * cell.fluence;
    }
    return cell;
}

/* False if memory ran out. */
typedef bool cell_visitor(lf_tissue_dose **tissue, const cell_dose *cell);

static bool visit_cells(const survey *s, cell_visitor *visit)
{
    const uint32_t *size = s->scene->info.cells;
    uint32_t at[3];
    size_t index = 0;
    for (at[2] = 0; at[2] < size[2]; at[2]++) {
        for (at[1] = 0; at[1] < size[1]; at[1]++) {
            for (at[0] = 0; at[0] < size[0]; at[0]++) {
                cell_dose cell = read_cell(s, index++, at);
                if (cell.label && !visit(&s->by_label[cell.label], &cell)) return false;
            }
        }
    }
    return true;
}

/* Until the end, `mean` holds the integral. */
static void widen(lf_dose_spread *spread, double value, double volume_mm3)
{
    if (value < spread->least) spread->least = value;
    if (value > spread->most) spread->most = value;
    spread->mean += value * volume_mm3;
}

static bool add_to_range(lf_tissue_dose **slot, const cell_dose *cell)
{
    if (!*slot) {
        if (!(*slot = malloc(sizeof **slot))) return false;
        **slot =
            (lf_tissue_dose){cell->label, .density.least = INFINITY, .fluence.least = INFINITY};
    }
    lf_tissue_dose *tissue = *slot;
    tissue->volume_mm3 += cell->volume_mm3;
    widen(&tissue->density, cell->density, cell->volume_mm3);
    widen(&tissue->fluence, cell->fluence, cell->volume_mm3);
    return true;
}

static void add_to_level(lf_dose_spread *spread, double value, double volume_mm3)
{
    if (!(value > 0) || isnan(spread->mean)) return;
    double index = top_level(spread) - floor(LF_DOSE_LEVELS_PER_DECADE * log10(value));
    if (index >= 0 && index < LF_DOSE_LEVELS) spread->volumes_mm3[(size_t)index] += volume_mm3;
}

static bool add_to_levels(lf_tissue_dose **slot, const cell_dose *cell)
{
    add_to_level(&(*slot)->density, cell->density, cell->volume_mm3);
    add_to_level(&(*slot)->fluence, cell->fluence, cell->volume_mm3);
    return true;
}

static void finish(lf_dose_spread *spread, double volume_mm3)
{
    spread->mean /= volume_mm3;
    if (isnan(spread->mean)) spread->least = spread->most = NAN;
    for (size_t i = 1; i < LF_DOSE_LEVELS; i++)
        spread->volumes_mm3[i] += spread->volumes_mm3[i - 1];
}

static bool gather(const survey *s, lf_dose *out)
{
    size_t count = 0, labels = s->scene->def.media_count + 1;
    for (size_t label = 0; label < labels; label++)
        count += s->by_label[label] != nullptr;
    out->tissues = calloc(count ? count : 1, sizeof *out->tissues);
    for (size_t label = 0; out->tissues && label < labels; label++) {
        if (!s->by_label[label]) continue;
        lf_tissue_dose *tissue = &out->tissues[out->count++];
        *tissue = *s->by_label[label];
        tissue->absorbed = tissue->density.mean;
        finish(&tissue->density, tissue->volume_mm3);
        finish(&tissue->fluence, tissue->volume_mm3);
    }
    return out->tissues;
}

lf_status lf_dose_check(const lf_scene *scene, lf_error *err)
{
    if (!scene->is_mesh || scene->info.basis == LF_BASIS_ELEMENTS) return LF_OK;
    return FAIL(err, LF_ERR_INPUT,
                "mesh.basis: dose needs output per element, since %s may span tissues",
                scene->info.basis == LF_BASIS_NODES ? "a node" : "a cell of the grid");
}

lf_status lf_dose_measure(const lf_scene *scene, const lf_run_params *params,
                          const lf_result *result, lf_dose *out, lf_error *err)
{
    *out = (lf_dose){};
    lf_status status = lf_dose_check(scene, err);
    if (status) return status;
    const uint32_t *size = scene->info.cells;
    survey s = {scene,
                result->field,
                (size_t)size[0] * size[1] * size[2],
                .energy = params->quantity == LF_ENERGY,
                .raw = params->scaling == LF_SCALE_NONE,
                .unit_mm3 = pow(scene->def.unit_mm, 3) * scene_cell_volume(scene)};
    if (!result->field || result->field_count != s.cells * scene->def.gate_count ||
        params->quantity > LF_ENERGY)
        return FAIL(err, LF_ERR_INPUT, "dose needs one field of fluence rate, fluence or energy");
    lf_run_params wanted = *params;
    wanted.scaling = LF_SCALE_ALL;
    wanted.quantity = s.energy ? LF_ENERGY : LF_FLUENCE;
    s.scale = field_normalizer(scene, &wanted, result->energy.launched) / result->normalizer;

    /* A volume of floats has label 1 even if only medium 0 is listed. */
    size_t labels = scene->def.media_count + 1;
    s.by_label = calloc(labels, sizeof(lf_tissue_dose *));
    bool fits = s.by_label && visit_cells(&s, add_to_range) && visit_cells(&s, add_to_levels) &&
                gather(&s, out);
    for (size_t label = 0; s.by_label && label < labels; label++)
        free(s.by_label[label]);
    free(s.by_label);
    return fits ? LF_OK : FAIL(err, LF_ERR_MEMORY, "no memory for the dose");
}

void lf_dose_free(lf_dose *dose)
{
    free(dose->tissues);
    *dose = (lf_dose){};
}
