#include "support/world.h"

#include <signal.h>
#include <string.h>

world *world_box(geometry kind, vec size, lf_medium medium)
{
    world *w = scratch(1, sizeof *w);
    *w = (world){.kind = kind,
                 .size = size,
                 .media = {{.g = 1, .n = 1}, medium, medium, medium},
                 .def = LF_SCENE_DEFAULTS,
                 .params = LF_RUN_DEFAULTS,
                 .device = test_device()};
    w->def.media = w->media;
    w->def.media_count = WORLD_MEDIA;
    w->def.detectors = w->detectors;
    w->def.more_sources = w->more_sources;
    w->def.gate_width_s = 1e-7;
    w->params.quantity = LF_ENERGY;
    /* Or what a test runs and compiles would depend on what earlier ones left in the cache. */
    w->params.tuning.mode = LF_TUNE_NEVER;
    paint(w, (vec){}, size, 1);
    aim(w, (vec){size.x / 2, size.y / 2, 0}, (vec){0, 0, 1});
    return w;
}

world *world_tissue(geometry kind)
{
    world *w = world_box(kind, (vec){12, 10, 9}, (lf_medium){0.02f, 2, 0.8f, 1.37f});
    w->media[2] = (lf_medium){0.3f, 1, -0.2f, 1.5f};
    w->media[3] = (lf_medium){0.005f, 0.05f, 0.5f, 1.33f};
    paint_layer(w, 0, 1, 0);
    paint(w, (vec){2, 3, 3}, (vec){7, 6, 5}, 2);
    paint(w, (vec){5, 0, 6}, (vec){12, 8, 8}, 3);
    w->def.unit_mm = 0.5;
    w->def.source.type = LF_SOURCE_DISK;
    w->def.source.param1[0] = 2;
    aim(w, (vec){5, 4.5, -1}, (vec){0.2, 0.1, 1});
    w->def.gate_width_s = 4e-11;
    w->def.gate_count = 3;
    add_detector(w, (vec){8, 5, 1}, 2.5);
    add_detector(w, (vec){6, 5, 9}, 3);
    w->params.columns = ALL_COLUMNS;
    return w;
}

world *world_column(geometry kind, double depth, float mua, float n)
{
    world *w = world_box(kind, (vec){2, 2, depth}, (lf_medium){mua, 0, 0, n});
    w->def.reflect = false;
    aim(w, (vec){0.3, 0.6, 0}, tilted(0));
    return w;
}

world *world_lab(geometry kind)
{
    static const float cosines[] = {-0.2f, 0.5f, 0.8f, 0.95f}, angles[] = {0, 0.05f, 0.2f};
    world *w = world_tissue(kind);
    add_source(w, LF_SOURCE_ISOTROPIC, (vec){6.2, 5.1, 5.5}, tilted(0), 0.5);
    lf_source *fibre = add_source(w, LF_SOURCE_PENCIL, (vec){7.3, 4.4, 1.2}, tilted(20), 3);
    fibre->angles = angles;
    fibre->angle_count = LENGTH(angles);
    w->def.phase_cosines = cosines;
    w->def.phase_count = LENGTH(cosines);
    w->detectors[0].aperture = 0.8;
    if (kind == VOXELS) vec_store(w->def.volume.edges, (vec){1.25, 0.75, 1});
    return w;
}

void paint(world *w, vec low, vec high, uint32_t label)
{
    CHECK(w->block_count < LENGTH(w->blocks), "too many blocks");
    w->blocks[w->block_count++] = (block){low, high, label};
}

void paint_layer(world *w, double top, double bottom, uint32_t label)
{
    paint(w, (vec){0, 0, top}, (vec){w->size.x, w->size.y, bottom}, label);
}

void aim(world *w, vec position, vec direction)
{
    vec_store(w->def.source.position, position);
    vec_store(w->def.source.direction, direction);
}

void set_boundaries(world *w, lf_boundary boundary)
{
    for (size_t face = 0; face < LENGTH(w->def.boundaries); face++)
        w->def.boundaries[face] = boundary;
}

static void attach_mesh(lf_scene_def *def, const tets *mesh)
{
    def->mesh.nodes = mesh->nodes[0];
    def->mesh.elements = mesh->elements[0];
    def->mesh.labels = mesh->labels;
    def->mesh.node_count = mesh->node_count;
    def->mesh.element_count = mesh->element_count;
}

void use_mesh(world *w, const tets *mesh)
{
    attach_mesh(&w->def, mesh);
}

void add_detector(world *w, vec position, double radius)
{
    CHECK(w->def.detector_count < LENGTH(w->detectors), "too many detectors");
    w->detectors[w->def.detector_count++] =
        (lf_detector){.position = {position.x, position.y, position.z}, .radius = radius};
}

lf_source *add_source(world *w, lf_source_type type, vec position, vec direction, double weight)
{
    CHECK(w->def.more_source_count < LENGTH(w->more_sources), "too many sources");
    lf_source *source = &w->more_sources[w->def.more_source_count++];
    *source = (lf_source){.type = type, .weight = weight};
    vec_store(source->position, position);
    vec_store(source->direction, direction);
    return source;
}

void use_pattern(world *w, const float *pixels, size_t nx, size_t ny, size_t sets)
{
    w->def.source = (lf_source){.type = LF_SOURCE_PATTERN,
                                .position = {3, 3, -1},
                                .direction = {0, 0, 1},
                                .weight = 2,
                                .param1 = {6, 0, 0, nx},
                                .param2 = {0, 4, 0, ny},
                                .pattern = pixels,
                                .pattern_count = nx * ny * sets,
                                .pattern_sets = sets};
}

lf_basis last_basis(geometry kind)
{
    return kind == MESH ? LF_BASIS_NODES : LF_BASIS_GRID;
}

void record_everything(world *w)
{
    add_detector(w, scale(w->size, 0.5), 2 * norm(w->size));
    w->params.columns = ALL_COLUMNS;
}

uint32_t world_label_at(const world *w, vec p)
{
    size_t i = w->block_count - 1;
    for (; i > 0; i--) {
        vec low = w->blocks[i].low, high = w->blocks[i].high;
        if (p.x > low.x && p.y > low.y && p.z > low.z && p.x < high.x && p.y < high.y &&
            p.z < high.z)
            break;
    }
    return w->blocks[i].label;
}

uint8_t *world_labels(const world *w)
{
    size_t nx = (size_t)w->size.x, ny = (size_t)w->size.y, nz = (size_t)w->size.z;
    uint8_t *labels = scratch(nx * ny * nz, 1);
    for (const block *b = w->blocks; b < w->blocks + w->block_count; b++)
        for (size_t z = (size_t)b->low.z; z < (size_t)b->high.z; z++)
            for (size_t y = (size_t)b->low.y; y < (size_t)b->high.y; y++)
                memset(&labels[(z * ny + y) * nx + (size_t)b->low.x], (int)b->label,
                       (size_t)(b->high.x - b->low.x));
    return labels;
}

static void add_cut(cuts *axis, double at)
{
    size_t i = 0;
    while (i < axis->count && axis->at[i] < at)
        i++;
    if (i < axis->count && axis->at[i] == at) return;
    memmove(&axis->at[i + 1], &axis->at[i], (axis->count++ - i) * sizeof at);
    axis->at[i] = at;
}

/* The coarsest lattice that follows every block. */
static tets world_mesh(const world *w)
{
    cuts axes[3] = {};
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < w->block_count; i++) {
            add_cut(&axes[axis], component(w->blocks[i].low, axis));
            add_cut(&axes[axis], component(w->blocks[i].high, axis));
        }
    tets mesh = tets_lattice(axes);
    for (size_t e = 0; e < mesh.element_count; e++)
        mesh.labels[e] = world_label_at(w, tets_centroid(&mesh, e));
    return mesh;
}

lf_scene_def world_def(const world *w)
{
    lf_scene_def def = w->def;
    if (def.volume.voxels || def.mesh.nodes) return def;
    if (w->kind == MESH) {
        tets mesh = world_mesh(w);
        attach_mesh(&def, &mesh);
    } else {
        def.volume.voxels = world_labels(w);
        for (int axis = 0; axis < 3; axis++)
            def.volume.size[axis] = (uint32_t)component(w->size, axis);
    }
    return def;
}

static void release_result(void *result)
{
    lf_result_free(result);
}

lf_status try_run(world *w, const lf_scene_def *def, const lf_result **out, lf_error *err)
{
    /* cmocka's handler hangs if the fault is in another thread, which is where kernels run. */
    signal(SIGSEGV, SIG_DFL);
    lf_scene *scene;
    lf_result *result = nullptr;
    lf_status status = lf_scene_create(def, &scene, err);
    if (status == LF_OK) {
        w->info = *lf_scene_describe(scene);
        status = lf_run(w->device, scene, &w->params, &result, err);
        lf_scene_free(scene);
    }
    CHECK((status == LF_OK) == (result != nullptr), "a result must come with success alone");
    if (result) scratch_adopt(result, release_result);
    *out = result;
    return status;
}

const lf_result *simulate(world *w, uint64_t photon_count)
{
    lf_scene_def def = world_def(w);
    const lf_result *result;
    lf_error err;
    w->params.photons = photon_count;
    CHECK(try_run(w, &def, &result, &err) == LF_OK, "%s", err.message);
    w->params.seed++;
    return result;
}

const lf_result *simulate_again(world *w, uint64_t photon_count)
{
    w->params.seed--;
    return simulate(w, photon_count);
}

lf_ticket *use_tickets(world *w, const lf_result *r)
{
    CHECK(r->record_count && r->arrivals, "there are no arrivals");
    lf_ticket *tickets = scratch(r->record_count, sizeof *tickets);
    for (size_t i = 0; i < r->record_count; i++)
        tickets[i] = r->arrivals[i].ticket;
    w->params.tickets = tickets;
    w->params.ticket_count = r->record_count;
    return tickets;
}

lf_trajectories trace(world *w, uint64_t photon_count, size_t most_points)
{
    lf_scene_def def = world_def(w);
    lf_scene *scene;
    lf_trajectories paths;
    lf_error err;
    CHECK(lf_scene_create(&def, &scene, &err) == LF_OK, "%s", err.message);
    w->params.photons = photon_count;
    lf_status status = lf_trace(w->device, scene, &w->params, most_points, &paths, &err);
    lf_scene_free(scene);
    CHECK(status == LF_OK, "%s", err.message);
    scratch_adopt(paths.points, free);
    return paths;
}

void check_refused(world *w, const lf_scene_def *def, lf_status status, const char *lead)
{
    const lf_result *result;
    lf_error err = {"no error"};
    lf_status got = try_run(w, def, &result, &err);
    CHECK(got == status && strncmp(err.message, lead, strlen(lead)) == 0,
          "expected status %d and \"%s...\", but got %d and \"%s\"", status, lead, got,
          err.message);
}
