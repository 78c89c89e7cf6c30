/* The inside of a scene, and the steps that build one. */
#ifndef PHOTON_SCENE_H
#define PHOTON_SCENE_H

#include "photon/kernel/layout.h"
#include "photon/mesh.h"

#include <lightfast/scene.h>

/* The voxels in the kernel's order, with a border all round. */
typedef struct volume_tables {
    void *cells;
    size_t cell_count, cell_bytes;
    int storage;
    bool bricks;
} volume_tables;

/* One source, in the kernel's form. */
typedef struct source_tables {
    beam beam;
    int shape, profile, spread;
    float *pattern;
    size_t pattern_count;
    double weight;          /* Of its heaviest photon. */
    double low[3], high[3]; /* A box round all but a negligible part of it. */
} source_tables;

/* Of all sources together. */
typedef struct light_bounds {
    double weight; /* What the kernel's weight of 1 stands for. */
    double low[3], high[3];
    bool may_start_outside;
} light_bounds;

/* The range of the optics that light can meet. */
typedef struct optics_survey {
    float least_decay_rate; /* Halvings per unit of time. */
    float most_decay;
    bool has_outside; /* There may be points within the scene's box that are not tissue. */
} optics_survey;

struct lf_scene {
    lf_scene_def def; /* With its pointers cleared. */
    lf_scene_info info;
    bool is_mesh, flat;
    double centre[3]; /* The origin of the kernel's coordinates. */
    world world;      /* Less the gains, which depend on the output. */
    volume_tables volume;
    mesh_tables mesh;
    int extras; /* The EXTRA_ flags that every pass needs. */
    light_bounds source;
    emitter *emitters;
    double *source_weights;
    float *samples; /* Patterns, angles and cosines. */
    size_t sample_count;
    size_t shared_pixels;
    size_t cancelling_set; /* A shared pattern, from 1, that adds up to 0. */
    optics_survey survey;
    optics *media; /* One more than the user's: the last stands for the edge. */
    float (*detectors)[4];
};

/* Checks all that is not in the volume's voxels, the mesh or the source. */
lf_status scene_check(const lf_scene_def *def, lf_error *err);

/* The first fault of a medium as "member: cause", or false if it has none. */
bool medium_fault(lf_medium medium, lf_error *fault);

optics optics_of(lf_medium medium, double unit_mm);
lf_medium medium_of(optics o, double unit_mm);
void survey_add(optics_survey *survey, optics o);

/* These two need scene->media. They fill their tables, and their part of the world and info. */
lf_status volume_prepare(const lf_scene_def *def, lf_scene *scene, lf_error *err);
lf_status mesh_scene_prepare(const lf_scene_def *def, lf_scene *scene, lf_error *err);
/* These two also need the geometry. Free out->pattern even after a failure. */
lf_status source_prepare(const lf_source *source, const lf_scene *scene, source_tables *out,
                         lf_error *err);
lf_status emitters_prepare(const lf_scene_def *def, lf_scene *scene, lf_error *err);

enum { AIR_MEDIA = 2 };
bool air_is_needed(const lf_mesh *mesh);
/* Makes a definition in which the air is tissue. Call air_free even after a failure. */
lf_status air_add(const lf_scene_def *def, lf_scene_def *out, lf_error *err);
void air_free(lf_scene_def *with_air);

/* 0 for the air. */
static inline uint32_t scene_element_label(const lf_scene *scene, size_t element)
{
    uint32_t label = scene->mesh.labels[element];
    return label > scene->info.recorded_media ? 0 : label;
}

/* Where photons start from: the cells of the shared patterns, or else the sources. */
static inline size_t scene_origins(const lf_scene *scene)
{
    return scene->info.pattern_sets > 1 ? scene->shared_pixels : scene->info.sources;
}

/* The value of a shared pattern in one of its cells, or 1 if none is shared. */
static inline double scene_pattern_share(const lf_scene *scene, size_t pixel, size_t set)
{
    size_t sets = scene->info.pattern_sets;
    return sets > 1 ? scene->samples[pixel * sets + set] : 1;
}

/* In a vacuum, in scene units per second. */
double scene_light_speed(const lf_scene *scene);

/* Of a cell of the grid, or 1 if there is none. */
double scene_cell_volume(const lf_scene *scene);

/* The size of a voxel, or of a typical element. */
double scene_step_length(const lf_scene *scene);

void volume_free(volume_tables *tables);
/* The label and optics of a voxel. */
optics volume_optics_at(const lf_scene *scene, const uint32_t voxel[3], uint32_t *label);

/* Refuses an output of `cells` in each gate that 32 bits cannot count. */
lf_status check_output_size(double cells, uint32_t gates, const char *field, lf_error *err);

/* Of its first so many sources. */
double scene_mean_weight(const lf_scene *scene, size_t sources);

#endif
