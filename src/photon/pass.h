/* What the transport kernel is to do with a run's photons. A run may take two passes. */
#ifndef PHOTON_PASS_H
#define PHOTON_PASS_H

#include "photon/scene.h"

#include <lightfast/photon.h>

typedef struct pass {
    const lf_scene *scene;
    lf_run_params params;
    unsigned threads; /* For the host's share of the work, as parallel_for takes them. */
    world world;
    int extras;
    uint64_t photons;
    errand *errands; /* One for each photon, or nullptr. The pass owns these two. */
    uint32_t *surface;
    size_t face_count;
    lf_field_shape shape;
    size_t share_count; /* In the tally: one for each of the scene's origins, or none. */
    size_t tally_cells;
    /* Set by whoever takes the records. */
    size_t record_words;
    int ledger_rows;
} pass;

static inline bool is_retraced(lf_quantity quantity)
{
    return quantity >= LF_JACOBIAN;
}

/* Which of the pass's photons wrote a record. */
static inline uint64_t record_number(const uint32_t *record)
{
    return record[RECORD_NUMBER] | (uint64_t)record[RECORD_NUMBER + 1] << 32;
}

lf_status pass_check(const lf_scene *scene, const lf_run_params *params, lf_error *err);

/* The scene's world, with the gains that suit the run's output. */
world pass_world(const lf_scene *scene, const lf_run_params *params);

/* A pass that follows the light. Call pass_free even after a failure. */
lf_status pass_begin(pass *p, const lf_device *device, const lf_scene *scene,
                     const lf_run_params *params, lf_error *err);

/* Fits the tally to `shape`, `face_count` and `share_count`. */
lf_status pass_lay_out(pass *p, lf_error *err);

/* The input that does most to make the field large, for messages. */
const char *pass_size_field(const pass *p);

void pass_free(pass *p);

#endif
