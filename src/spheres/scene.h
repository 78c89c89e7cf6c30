/* A scene's tables, as the kernel reads them. */
#ifndef SPHERES_SCENE_H
#define SPHERES_SCENE_H

#include "device/device.h"
#include "spheres/kernel/layout.h"

#include <lightfast/spheres.h>

/* The threads of the build take this many spheres at a time. */
enum { CHUNK_SPHERES = 1 << 16 };

typedef struct ball {
    float centre[3], radius;
} ball;

typedef struct tree_box {
    float centre[3];
    uint32_t link;
    float half[3], unused;
} tree_box;

typedef enum scene_table { SCENE_BOXES, SCENE_SPHERES, SCENE_COLOURS, SCENE_TABLES } scene_table;

struct lf_spheres {
    lf_device *device;
    double origin[3], scale; /* A point p is at (p - origin) scale in the tables. */
    size_t count, box_count;
    ball *spheres; /* In the order of the leaves, as are the colours. */
    uint32_t *colours;
    tree_box *boxes; /* The root's come first. */
    device_buffer on_device[SCENE_TABLES];
};

/* Unlike fmin and fmax, these are one instruction. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#endif
