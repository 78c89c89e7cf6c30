/* Solids, and painting them into a volume of labels. */
#ifndef FORMATS_SHAPES_H
#define FORMATS_SHAPES_H

#include "formats/job.h"
#include "formats/json_read.h"

typedef enum shape_kind { SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_HALF_SPACE } shape_kind;

/* A shape holds the voxels whose centres lie in its box, faces included, and pass its own test. */
typedef struct shape {
    shape_kind kind;
    uint32_t label;
    double low[3], high[3];
    double point[3]; /* A sphere's centre, or a cylinder's start. */
    double axis[3];  /* From there to the cylinder's end, or a half space's inward normal. */
    double reach;    /* The radius, or the value that axis . centre must exceed. */
} shape;

typedef struct shape_list {
    shape *shapes; /* From malloc. Later ones cover earlier ones. */
    size_t count, capacity;
    double grid_size[3]; /* Of the last Grid, which replaces the volume; 0 without one. */
} shape_list;

/* Appends MCX's list of shapes. `origin` is the shape origin to start with, on every axis.
 * A message leads with "Shapes". Notes go to `job`. */
lf_status shapes_read(const cJSON *json, double origin, shape_list *list, photon_job *job,
                      lf_error *err);

/* The volume's labels must be writable, and wide enough for those of the shapes. */
void shapes_paint(const shape_list *list, const lf_volume *volume);

#endif
