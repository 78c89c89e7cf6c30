/* A mesh with a wide-field detector lets light fly through its air. So the air becomes two more
 * media: one for label 0, and the last for the detector. */
#include "photon/scene.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

bool air_is_needed(const lf_mesh *mesh)
{
    bool any = false;
    size_t count = mesh->nodes && mesh->labels ? mesh->element_count : 0;
    for (size_t i = 0; count <= LF_MAX_ELEMENTS && i < count; i++)
        any |= mesh->labels[i] == LF_LABEL_DETECTOR;
    return any;
}

lf_status air_add(const lf_scene_def *def, lf_scene_def *out, lf_error *err)
{
    const uint32_t air = (uint32_t)def->media_count;
    uint32_t *labels = malloc(def->mesh.element_count * sizeof *labels);
    lf_medium *media = malloc((air + AIR_MEDIA) * sizeof *media);
    *out = *def;
    out->mesh.labels = labels;
    out->media = media;
    out->media_count += AIR_MEDIA;
    if (!labels || !media) return FAIL(err, LF_ERR_MEMORY, "mesh.labels: out of memory");
    memcpy(media, def->media, air * sizeof *media);
    media[air] = media[air + 1] = (lf_medium){.g = 1, .n = def->media[0].n};
    for (size_t i = 0; i < def->mesh.element_count; i++) {
        uint32_t label = def->mesh.labels[i];
        if (label >= air && label != LF_LABEL_DETECTOR)
            return FAIL(err, LF_ERR_INPUT,
                        "mesh.labels: label %u of element %zu has no medium; the last one is %u",
                        label, i + 1, air - 1);
        labels[i] = label == LF_LABEL_DETECTOR ? air + 1 : label ? label : air;
    }
    return scene_check(out, err);
}

void air_free(lf_scene_def *with_air)
{
    free((void *)with_air->mesh.labels);
    free((void *)with_air->media);
}
