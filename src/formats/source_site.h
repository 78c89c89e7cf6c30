/* Where a scene's light starts and first meets tissue, for summaries and pictures. */
#ifndef FORMATS_SOURCE_SITE_H
#define FORMATS_SOURCE_SITE_H

#include <lightfast/scene.h>

typedef struct source_site {
    double centre[3];    /* Of a wide source; else its position. In scene units. */
    double direction[3]; /* Of unit length. */
    bool directed;       /* False if it shines all round. */
    bool in_tissue;
    /* Where the ray from the centre is first in tissue. `met.in_tissue` is false if it never is. */
    lf_place met;
    double entry[3], distance;
} source_site;

source_site source_site_find(const lf_scene *scene, const lf_source *source);

#endif
