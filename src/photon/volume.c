/* Checks a volume's voxels and lays them out for the kernel. */
#include "photon/scene.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "photon/cells.h"
#include "photon/voxel_values.h"

#include <math.h>
#include <stdlib.h>

enum {
    BRICK_SIDE = 1 << BRICK_SHIFT,
    /* Bricks make a step cost more and miss the cache less. Thin volumes would be mostly padding.
     */
    LEAST_BRICKED_VOXELS = 1 << 21,
    LEAST_BRICKED_SIDE = 32,
    VOXELS_PER_THREAD = 1 << 19,
    FILL_CELLS = 1 << 17,
};

static const optics outside = {.decay = DECAY_OUTSIDE}, edge = {.decay = DECAY_EDGE};

/* A few layers across the slowest axis of the user's array. */
typedef struct slab {
    optics_survey survey;
    bool faulty;
    uint32_t fault[3];
} slab;

typedef struct packing {
    const lf_scene_def *def;
    const lf_scene *scene;
    int axes[3];          /* From the fastest in the user's array to the slowest. */
    uint32_t *offsets[3]; /* A cell's index is the sum of one from each axis. */
    slab *slabs;
} packing;

/* False for a voxel that is outside. */
static bool user_medium(const lf_scene_def *def, size_t index, lf_medium *m)
{
    const float *floats = def->volume.voxels;
    if (def->volume.type == LF_VOXEL_MEDIUM) {
        *m = ((const lf_medium *)def->volume.voxels)[index];
        if (isnan(m->g)) m->g = 0;
    } else if (def->volume.type == LF_VOXEL_MUA_MUS) {
        *m =
            (lf_medium){floats[2 * index], floats[2 * index + 1], def->media[1].g, def->media[1].n};
    } else {
        *m = def->media[1];
        m->mua = floats[index];
    }
    return !user_is_outside(&def->volume, index);
}

static void put_label(const volume_tables *t, size_t cell, uint32_t label)
{
    if (t->storage == STORAGE_LABEL8)
        ((uint8_t *)t->cells)[cell] = (uint8_t)label;
    else
        ((uint16_t *)t->cells)[cell] = (uint16_t)label;
}

static void put_optics(const volume_tables *t, size_t cell, optics o)
{
    if (t->storage == STORAGE_OPTICS)
        ((optics *)t->cells)[cell] = o;
    else if (t->storage == STORAGE_DECAY_PATH)
        memcpy((float *)t->cells + 2 * cell, &o, 2 * sizeof(float));
    else
        ((float *)t->cells)[cell] = o.decay;
}

static void fill_with_edge(void *shared, size_t first, size_t end)
{
    const lf_scene *scene = ((const packing *)shared)->scene;
    const volume_tables t = scene->volume;
    const uint32_t edge_label = (uint32_t)scene->def.media_count;
    for (size_t cell = first; cell < end; cell++) {
        if (t.storage <= STORAGE_LABEL16)
            put_label(&t, cell, edge_label);
        else
            put_optics(&t, cell, edge);
    }
}

/* Both give how many voxels of the row are sound. */
static uint32_t pack_labels(const packing *pk, size_t first, uint32_t base, optics_survey *survey)
{
    const lf_volume volume = pk->def->volume;
    const volume_tables t = pk->scene->volume;
    const uint32_t *offsets = pk->offsets[pk->axes[0]], count = volume.size[pk->axes[0]];
    int64_t last = -1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t label = user_label(&volume, first + i);
        if (label != last) {
            if (label >= pk->def->media_count) return i;
            survey_add(survey, pk->scene->media[label]);
            last = label;
        }
        put_label(&t, base + offsets[i], label);
    }
    return count;
}

static uint32_t pack_floats(const packing *pk, size_t first, uint32_t base, optics_survey *survey)
{
    const uint32_t *offsets = pk->offsets[pk->axes[0]], count = pk->def->volume.size[pk->axes[0]];
    for (uint32_t i = 0; i < count; i++) {
        lf_medium m;
        bool tissue = user_medium(pk->def, first + i, &m);
        if (tissue && medium_fault(m, nullptr)) return i;
        optics o = tissue ? optics_of(m, pk->def->unit_mm) : outside;
        survey_add(survey, o);
        put_optics(&pk->scene->volume, base + offsets[i], o);
    }
    return count;
}

static void pack_slab(void *shared, size_t index)
{
    const packing *pk = shared;
    const uint32_t *size = pk->def->volume.size;
    const int fast = pk->axes[0], slow = pk->axes[2];
    const bool labels = pk->scene->volume.storage <= STORAGE_LABEL16;
    slab s = {.survey.least_decay_rate = INFINITY};
    uint32_t *at = s.fault, first_layer = (uint32_t)index * BRICK_SIDE;
    for (at[1] = 0; at[1] < size[1]; at[1]++) {
        for (at[slow] = first_layer; at[slow] < size[slow] && at[slow] < first_layer + BRICK_SIDE;
             at[slow]++) {
            size_t first = ((size_t)at[slow] * size[1] + at[1]) * size[fast];
            uint32_t base =
                pk->scene->world.grid.margin + pk->offsets[1][at[1]] + pk->offsets[slow][at[slow]];
            at[fast] = (labels ? pack_labels : pack_floats)(pk, first, base, &s.survey);
            s.faulty = at[fast] < size[fast];
            if (s.faulty) goto done;
        }
    }
done:
    pk->slabs[index] = s;
}

static lf_status report_fault(const packing *pk, const uint32_t at[3], lf_error *err)
{
    const lf_scene_def *def = pk->def;
    const int fast = pk->axes[0], slow = pk->axes[2];
    size_t index =
        ((size_t)at[slow] * def->volume.size[1] + at[1]) * def->volume.size[fast] + at[fast];
    if (pk->scene->volume.storage <= STORAGE_LABEL16) {
        error_set(err, "label %u has no medium; the last one is %zu",
                  user_label(&def->volume, index), def->media_count - 1);
    } else {
        lf_medium m;
        user_medium(def, index, &m);
        medium_fault(m, err);
    }
    error_prefix(err, "volume.voxels: voxel (%u, %u, %u), counted from 0", at[0], at[1], at[2]);
    return LF_ERR_INPUT;
}

static lf_status pack(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    const uint32_t *size = def->volume.size;
    const volume_tables *t = &scene->volume;
    const int fast = def->volume.z_fastest ? 2 : 0, slow = 2 - fast;
    size_t slab_count = (size[slow] + BRICK_SIDE - 1) / BRICK_SIDE;
    uint32_t *offsets = malloc(((size_t)size[0] + size[1] + size[2]) * sizeof *offsets);
    packing pk = {def, scene, {fast, 1, slow}, {0}, malloc(slab_count * sizeof(slab))};
    lf_status status = LF_OK;
    if (!offsets || !pk.slabs) {
        status = FAIL(err, LF_ERR_MEMORY, "volume.size: out of memory");
        goto done;
    }
    for (uint32_t axis = 0, *next = offsets; axis < 3; next += size[axis++]) {
        pk.offsets[axis] = next;
        for (uint32_t i = 0; i < size[axis]; i++)
            next[i] = cell_index(&scene->world.grid, t->bricks, axis == 0 ? i : 0,
                                 axis == 1 ? i : 0, axis == 2 ? i : 0);
    }
    unsigned threads = t->cell_count < VOXELS_PER_THREAD ? 1 : 0;
    parallel_ranges(t->cell_count, FILL_CELLS, threads, fill_with_edge, &pk);
    parallel_for(slab_count, threads, pack_slab, &pk);

    optics_survey *all = &scene->survey;
    for (const slab *s = pk.slabs; !status && s < pk.slabs + slab_count; s++) {
        if (s->faulty) status = report_fault(&pk, s->fault, err);
        all->least_decay_rate = fminf(all->least_decay_rate, s->survey.least_decay_rate);
        all->most_decay = fmaxf(all->most_decay, s->survey.most_decay);
        all->has_outside |= s->survey.has_outside;
    }
done:
    free(offsets);
    free(pk.slabs);
    return status;
}

static lf_status take_edges(const double given[3], lf_scene *scene, lf_error *err)
{
    double *edges = scene->info.cell_edges;
    for (int axis = 0; axis < 3; axis++) {
        edges[axis] = given[0] || given[1] || given[2] ? given[axis] : 1;
        if (!(edges[axis] >= 1e-3 && edges[axis] <= 1e3))
            return FAIL(err, LF_ERR_INPUT, "volume.edges: %g is not from 0.001 to 1000",
                        edges[axis]);
        if (edges[axis] != 1) scene->extras |= EXTRA_STRETCH;
    }
    scene->world.edges = (vec3){(float)edges[0], (float)edges[1], (float)edges[2]};
    scene->world.inverse_edges =
        (vec3){(float)(1 / edges[0]), (float)(1 / edges[1]), (float)(1 / edges[2])};
    return LF_OK;
}

static lf_status lay_out(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    const uint32_t *size = def->volume.size;
    double voxels = (double)size[0] * size[1] * size[2];
    bool bricks = voxels >= LEAST_BRICKED_VOXELS;
    for (int axis = 0; axis < 3; axis++) {
        if (!size[axis] || size[axis] > LF_MAX_SIDE)
            return FAIL(err, LF_ERR_INPUT, "volume.size: %u is not from 1 to %d", size[axis],
                        LF_MAX_SIDE);
        bricks &= size[axis] >= LEAST_BRICKED_SIDE;
        scene->info.cells[axis] = size[axis];
        scene->info.high[axis] = size[axis] * scene->info.cell_edges[axis];
    }
    const uint64_t side = bricks ? BRICK_SIDE : 1,
                   jump_y = (size[0] / side + 1) * side * side * side;
    const uint64_t jump_z = (size[1] / side + 1) * jump_y, layers = (size[2] + side - 1) / side;
    lf_status status =
        check_output_size((double)jump_z * (double)(layers + 2), 1, "volume.size", err);
    if (status) return status;
    scene->world.grid = (grid){size[0],          size[1],          size[2],
                               (unsigned)jump_y, (unsigned)jump_z, .margin = (unsigned)jump_z};
    scene->world.time.cells = (unsigned)(jump_z * layers);
    scene->volume.bricks = bricks;
    scene->volume.cell_count = jump_z * (layers + 2);
    return LF_OK;
}

lf_status volume_prepare(const lf_scene_def *def, lf_scene *scene, lf_error *err)
{
    static const size_t cell_bytes[] = {1, 2, sizeof(float), 2 * sizeof(float), sizeof(optics)};
    const lf_volume *volume = &def->volume;
    volume_tables *t = &scene->volume;
    if ((unsigned)volume->type > LF_VOXEL_MEDIUM)
        return FAIL(err, LF_ERR_INPUT, "volume.type: %d is not a type of voxel", volume->type);
    lf_status status = take_edges(volume->edges, scene, err);
    if (!status) status = lay_out(def, scene, err);
    if (status) return status;

    bool labels = volume->type <= LF_VOXEL_LABEL32;
    t->storage = !labels                        ? STORAGE_DECAY + (int)(volume->type - LF_VOXEL_MUA)
                 : def->media_count > UINT8_MAX ? STORAGE_LABEL16
                                                : STORAGE_LABEL8;
    t->cell_bytes = cell_bytes[t->storage];
    size_t bytes = t->cell_count * t->cell_bytes;
    t->cells = bytes <= system_memory_bytes() ? pages_new(bytes) : nullptr;
    if (!t->cells)
        return FAIL(err, LF_ERR_MEMORY, "volume.size: no memory for %zu MB of voxels",
                    bytes / 1000000);
    pages_expect_dense(t->cells, bytes);

    scene->info.recorded_media = labels ? def->media_count - 1 : 0;
    if (def->media_count > 1) {
        scene->world.base_path = scene->media[1].free_path;
        scene->world.base_g = def->media[1].g;
        scene->world.base_n = def->media[1].n;
    }
    const vec3 thin = {volume->size[0] == 1, volume->size[1] == 1, volume->size[2] == 1};
    scene->flat = thin.x + thin.y + thin.z == 1;
    scene->world.flat_axis = thin;
    return pack(def, scene, err);
}

void volume_free(volume_tables *tables)
{
    pages_free(tables->cells, tables->cell_count * tables->cell_bytes);
}

optics volume_optics_at(const lf_scene *scene, const uint32_t voxel[3], uint32_t *label)
{
    const volume_tables *t = &scene->volume;
    const world *w = &scene->world;
    size_t cell = w->grid.margin + cell_index(&w->grid, t->bricks, voxel[0], voxel[1], voxel[2]);
    if (t->storage <= STORAGE_LABEL16) {
        *label = t->storage == STORAGE_LABEL8 ? ((const uint8_t *)t->cells)[cell]
                                              : ((const uint16_t *)t->cells)[cell];
        return scene->media[*label];
    }
    optics o = {0, w->base_path, w->base_g, w->base_n};
    memcpy(&o, (const char *)t->cells + cell * t->cell_bytes, t->cell_bytes);
    *label = o.decay >= 0;
    return o;
}
