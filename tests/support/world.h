/* A scene described as boxes, which can be built of voxels or of tetrahedra. A scenario that is
 * written once against it tests both. Everything here lasts until the test ends. */
#ifndef TESTS_SUPPORT_WORLD_H
#define TESTS_SUPPORT_WORLD_H

#include "support/device.h"
#include "support/stats.h"
#include "support/tets.h"
#include "support/theory.h"

#include <lightfast/photon.h>

typedef enum geometry { VOXELS, MESH } geometry;

/* Defines a scenario. Its body reads `kind`. */
#define SCENARIO(name)               \
    static void name(geometry kind); \
    TEST(name##_in_voxels)           \
    {                                \
        name(VOXELS);                \
    }                                \
    TEST(name##_in_a_mesh)           \
    {                                \
        name(MESH);                  \
    }                                \
    static void name(geometry kind)

/* A scenario's two entries in a list of tests. */
#define BOTH(name) CASE(name##_in_voxels), CASE(name##_in_a_mesh)
#define BOTH_EXTRA(name) EXTRA(name##_in_voxels), EXTRA(name##_in_a_mesh)

enum { ALL_COLUMNS = 2 * LF_COLUMN_WEIGHT - 1, WORLD_MEDIA = 4 };

typedef struct block {
    vec low, high; /* Whole numbers. */
    uint32_t label;
} block;

typedef struct world {
    geometry kind;
    vec size;
    block blocks[8];
    size_t block_count;
    lf_medium media[WORLD_MEDIA];
    lf_detector detectors[4];
    lf_source more_sources[3];
    lf_scene_def def; /* If a test sets its voxels or its nodes, those replace the blocks. */
    lf_run_params params;
    lf_device *device;
    lf_scene_info info; /* Of the latest run. */
} world;

/* A box of label 1, in air, with a pencil beam into the middle of its face z = 0. Runs give
 * absorbed energy, in one gate long enough to cut nothing off. All media start as `medium`. */
world *world_box(geometry kind, vec size, lf_medium medium);

/* A small, lopsided scene with some of everything: three tissues of unequal index, air inside the
 * box, an oblique disk source outside it, three gates and two detectors. */
world *world_tissue(geometry kind);

/* A pencil down the cells (0, 0, z) of a medium that only absorbs. */
world *world_column(geometry kind, double depth, float mua, float n);

/* world_tissue with the features that change a path: three sources of unlike types and weights, a
 * table of launch angles, a phase table, an aperture, and voxels that are not cubes. */
world *world_lab(geometry kind);

/* Later blocks cover earlier ones. */
void paint(world *w, vec low, vec high, uint32_t label);
void paint_layer(world *w, double top, double bottom, uint32_t label);

void aim(world *w, vec position, vec direction);
void set_boundaries(world *w, lf_boundary boundary);
void use_mesh(world *w, const tets *mesh);
void add_detector(world *w, vec position, double radius);
lf_source *add_source(world *w, lf_source_type type, vec position, vec direction, double weight);

/* Lights the rectangle from (3, 3) to (9, 7) from above, with weight 2. */
void use_pattern(world *w, const float *pixels, size_t nx, size_t ny, size_t sets);

/* The last basis of output that the geometry has. The first is LF_BASIS_GRID. */
lf_basis last_basis(geometry kind);

/* Keeps every column of every photon that escapes. */
void record_everything(world *w);

/* x fastest. */
uint8_t *world_labels(const world *w);

uint32_t world_label_at(const world *w, vec p);

/* What would be simulated. */
lf_scene_def world_def(const world *w);

/* The run must succeed. Each takes the next seed, so that runs are independent. */
const lf_result *simulate(world *w, uint64_t photon_count);

/* With the seed of the last run. */
const lf_result *simulate_again(world *w, uint64_t photon_count);

/* Has later runs launch the photons that `r` detected. Returns their tickets. */
lf_ticket *use_tickets(world *w, const lf_result *r);

/* Of the photons that the next run would launch. */
lf_trajectories trace(world *w, uint64_t photon_count, size_t most_points);

/* For a run that may fail, with params as they are. */
lf_status try_run(world *w, const lf_scene_def *def, const lf_result **out, lf_error *err);

/* Making or running the scene fails with `status` and a message that starts with `lead`. */
void check_refused(world *w, const lf_scene_def *def, lf_status status, const char *lead);

#endif
