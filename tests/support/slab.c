#include "support/slab.h"

#include "support/results.h"

world *world_slab(geometry kind, const layer layers[MOST_LAYERS], double incidence_degrees)
{
    double width = kind == MESH ? 20000 : 8, depth = 0;
    for (size_t i = 0; i < MOST_LAYERS; i++)
        depth += layers[i].thickness_mm;
    /* A volume one voxel deep would be two-dimensional. */
    double cells_per_mm = depth == 1 ? 2 : 1, top = 0;
    world *w = world_box(kind, (vec){width, width, depth * cells_per_mm}, layers[0].medium);
    w->def.unit_mm = 1 / cells_per_mm;
    for (uint32_t i = 0; i < MOST_LAYERS && layers[i].thickness_mm > 0; i++) {
        double bottom = top + layers[i].thickness_mm * cells_per_mm;
        w->media[i + 1] = layers[i].medium;
        paint_layer(w, top, bottom, i + 1);
        top = bottom;
    }
    if (kind == MESH) {
        w->def.mesh.basis = LF_BASIS_ELEMENTS;
    } else {
        set_boundaries(w, LF_BOUNDARY_CYCLIC);
        w->def.boundaries[2] = w->def.boundaries[5] = LF_BOUNDARY_DEFAULT;
    }

    bool lambertian = incidence_degrees == LAMBERTIAN;
    w->def.source.type = LF_SOURCE_DISK;
    w->def.source.focus = lambertian ? -INFINITY : 0;
    aim(w, (vec){width / 2, width / 2, -1e-4 * width}, tilted(lambertian ? 0 : incidence_degrees));
    w->def.specular = w->def.count_lost_light = true;
    return w;
}

/* The top face reads what is reflected, which leaves the rest of what escapes as transmitted. */
static slab_shares measure_voxels(world *w, uint64_t n)
{
    w->def.detect_faces[2] = true;
    w->params.max_records = 1;
    const lf_result *r = simulate(w, n);
    slab_shares got = {.reflected = r->readings[0].weight + r->energy.specular,
                       .specular = r->energy.specular};
    got.transmitted = r->energy.escaped - got.reflected;
    for (const block *b = w->blocks + 1; b < w->blocks + w->block_count; b++)
        got.absorbed[b->label - 1] = layer_sum(w, r, b->low.z, b->high.z, 0);
    return got;
}

static slab_shares measure_mesh(world *w, uint64_t n)
{
    record_everything(w);
    const lf_result *r = simulate(w, n);
    slab_shares got = {.reflected = r->energy.specular, .specular = r->energy.specular};
    for (size_t i = 0; i < r->record_count; i++) {
        record photon = record_at(w, r, i);
        double *side = photon.direction.z < 0 ? &got.reflected : &got.transmitted;
        *side += photon.exit_weight / (double)n;
    }
    lf_mesh mesh = world_def(w).mesh;
    for (size_t e = 0; e < mesh.element_count; e++)
        got.absorbed[mesh.labels[e] - 1] += r->field[e];
    return got;
}

void check_slab(geometry kind, const char *name, const layer layers[MOST_LAYERS],
                double incidence_degrees, slab_shares expected)
{
    world *w = world_slab(kind, layers, incidence_degrees);
    uint64_t n = kind == MESH ? recorded_photons(2e5) : photons(4e5);
    slab_shares got = kind == MESH ? measure_mesh(w, n) : measure_voxels(w, n);
    check_share(got.specular, expected.specular, n, "%s, specular", name);
    check_share(got.reflected, expected.reflected, n, "%s, reflected", name);
    check_share(got.transmitted, expected.transmitted, n, "%s, transmitted", name);
    for (size_t i = 0; i < MOST_LAYERS; i++)
        check_share(got.absorbed[i], expected.absorbed[i], n, "%s, layer %zu", name, i + 1);
}
