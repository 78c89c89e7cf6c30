/* Jacobians from two forward fields: that of a source, and that of a detector lit as a source.
 * They are the Born approximation of diffusion theory, so they hold a few transport lengths away
 * from both. The retraced quantities of photon.h need no approximation, but do need detected light.
 */
#ifndef LIGHTFAST_ADJOINT_H
#define LIGHTFAST_ADJOINT_H

#include <lightfast/photon.h>

/* S and D are the two fluences summed over the gates, each per unit of its own launched light.
 * V is a cell's volume. Lengths are in mm. */
typedef enum lf_adjoint_kind {
    LF_ADJOINT_MUA,       /* -V S D, 1/mm. */
    LF_ADJOINT_DIFFUSION, /* -V grad S . grad D, 1/mm^3. */
    LF_ADJOINT_MUS,       /* That over 3 (1 - g) mus^2, 1/mm: minus the derivative by mus. */
    LF_ADJOINT_MUSP,      /* That over 1 - g once more: minus the derivative by mus (1 - g). */
    LF_ADJOINT_KINDS
} lf_adjoint_kind;

typedef struct lf_adjoint {
    float *values;
    lf_field_shape shape; /* One gate, and a layer for each detector and source. */
    size_t count;
} lf_adjoint;

/* Refuses, before a run, a kind that the scene's cells cannot give: a gradient per element. */
LF_API lf_status lf_adjoint_check(const lf_scene *scene, lf_adjoint_kind kind, lf_error *err);

/* `result` is that of lf_run for this scene and these parameters: normalised fluence or fluence
 * rate with `separate_sources`, real or complex. The scene's last `detectors` sources stand for the
 * detectors. Free out->values with free(). */
LF_API lf_status lf_adjoint_multiply(const lf_scene *scene, const lf_run_params *params,
                                     const lf_result *result, size_t detectors,
                                     lf_adjoint_kind kind, lf_adjoint *out, lf_error *err);

#endif
