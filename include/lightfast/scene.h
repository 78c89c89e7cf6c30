/* What light travels through, where it starts and where it is detected.
 *
 * Positions and sizes are in scene units of `unit_mm` millimetres. Voxel (i, j, k) of a volume
 * fills [i, i+1) x [j, j+1) x [k, k+1), times the voxel's edges, which are 1 by default. A mesh has
 * its own coordinates. Optical coefficients are per millimetre whatever the unit. */
#ifndef LIGHTFAST_SCENE_H
#define LIGHTFAST_SCENE_H

#include <lightfast/error.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LF_MAX_MEDIA = 65535, /* Medium 0 included. */
    LF_MAX_DETECTORS = 65535,
    LF_MAX_SOURCES = 65535,        /* Also the most patterns that share photons. */
    LF_MAX_TABLE_VALUES = 1 << 20, /* In a table of angles, which is interpolated in floats. */
    LF_MAX_GATES = 1000000,
    LF_MAX_SIDE = 1000000, /* Voxels along one axis. */
};
#define LF_MAX_VOXELS 4000000000u  /* Also the most output values: cells times gates. */
#define LF_MAX_ELEMENTS 200000000u /* Also the most nodes. */

typedef struct lf_medium {
    float mua; /* Absorption, 1/mm. */
    float mus; /* Scattering, 1/mm. */
    float g;   /* Henyey-Greenstein anisotropy, -1 to 1. */
    float n;   /* Refractive index. */
} lf_medium;

typedef enum lf_voxel_type {
    LF_VOXEL_LABEL8, /* Unsigned indices into the media. Label 0 is outside. */
    LF_VOXEL_LABEL16,
    LF_VOXEL_LABEL32,
    LF_VOXEL_MUA,     /* One float; the rest from medium 1. NaN or -0 is outside. */
    LF_VOXEL_MUA_MUS, /* Two floats; g and n from medium 1. NaN in either is outside. */
    LF_VOXEL_MEDIUM,  /* An lf_medium. NaN in mua or mus is outside; NaN in g means 0. */
} lf_voxel_type;

typedef struct lf_volume {
    const void *voxels;
    lf_voxel_type type;
    uint32_t size[3]; /* With exactly one size of 1, light scatters within the plane. */
    bool z_fastest;   /* C order. Otherwise x is fastest. */
    double edges[3];  /* Of a voxel, in scene units, from 1/1000 to 1000. Zeros mean a unit cube. */
} lf_volume;

/* What the cells of the output are. */
typedef enum lf_basis { LF_BASIS_GRID, LF_BASIS_ELEMENTS, LF_BASIS_NODES } lf_basis;

/* Marks an element of a wide-field detector. Light that leaves the mesh from one is recorded, with
 * the element's number from 1 as its detector. A mesh that has any lets light fly on through them
 * and through label 0, as through medium 0 with no absorption or scattering. */
#define LF_LABEL_DETECTOR 0xfffffffeu

typedef struct lf_mesh {
    const double *nodes;      /* x, y, z for each node. */
    const uint32_t *elements; /* Four nodes for each tetrahedron, counted from 0, in any order. */
    const uint32_t *labels;   /* A medium for each. Label 0 is outside, as in a volume. */
    size_t node_count, element_count;
    lf_basis basis;
    double grid_step; /* Of LF_BASIS_GRID. The grid starts at the nodes' lowest corner. */
    /* With LF_BASIS_NODES, multiplies the fluence at surface nodes by (1 + Reff) / 2 as MMC does.
     * That is an adjustment from diffusion theory, not a result of transport. */
    bool surface_factor;
} lf_mesh;

/* docs/sources.md gives the meaning of `param1` and `param2` for each. They are MCX's. */
typedef enum lf_source_type {
    LF_SOURCE_PENCIL,
    LF_SOURCE_ISOTROPIC,
    LF_SOURCE_CONE,
    LF_SOURCE_ARCSINE,
    LF_SOURCE_ZGAUSSIAN,
    LF_SOURCE_DISK,
    LF_SOURCE_RING,
    LF_SOURCE_GAUSSIAN,
    LF_SOURCE_HYPERBOLOID,
    LF_SOURCE_PLANAR,
    LF_SOURCE_PATTERN,
    LF_SOURCE_PATTERN3D,
    LF_SOURCE_FOURIER,
    LF_SOURCE_FOURIERX,
    LF_SOURCE_FOURIERX2D,
    LF_SOURCE_PENCILARRAY,
    LF_SOURCE_LINE,
    LF_SOURCE_SLIT,
    LF_SOURCE_TYPES
} lf_source_type;

typedef struct lf_source {
    lf_source_type type;
    double position[3];
    double direction[3]; /* Of any length but 0. */
    double focus;  /* 0 collimated, > 0 converging, < 0 diverging, NaN isotropic, -inf Lambertian */
    double weight; /* Of a photon at launch. It cancels from normalised output. */
    double param1[4], param2[4];
    const float *pattern; /* Weights of the two pattern types; the first side is fastest. */
    size_t pattern_count; /* Of all sets together. */
    /* Above 1, so many patterns share every photon, and each has its own output. The set is then
     * the fastest index of `pattern`. Such a source must be the only one. */
    size_t pattern_sets;
    /* An inverse CDF of the polar angle at launch, in half turns: rising values from 0 to 1. */
    const float *angles;
    size_t angle_count;
    bool angles_discrete; /* Pick an entry. Otherwise interpolate between them. */
    bool angles_add;      /* From the direction that the type gives. Otherwise from `direction`. */
} lf_source;

/* Records the photons that escape closer than `radius`. The first one in the list wins. */
typedef struct lf_detector {
    double position[3];
    double radius;
    /* Above 0, a numerical aperture: light counts only if medium 0's n times the sine of its angle
     * to the axis is no more than this. */
    double aperture;
    double direction[3]; /* The axis, pointing into the tissue. Zeros mean the surface's normal. */
} lf_detector;

typedef enum lf_boundary {
    LF_BOUNDARY_DEFAULT, /* Fresnel if the scene reflects, else open. */
    LF_BOUNDARY_FRESNEL,
    LF_BOUNDARY_OPEN, /* Light leaves at once, unrefracted. */
    LF_BOUNDARY_MIRROR,
    LF_BOUNDARY_CYCLIC, /* Light re-enters at the opposite face. Volumes only. */
} lf_boundary;

typedef struct lf_scene_def {
    size_t size;      /* Set by LF_SCENE_DEFAULTS, so that an unset struct is refused. */
    lf_volume volume; /* Give either `volume.voxels` or `mesh.nodes`. */
    lf_mesh mesh;
    double unit_mm;
    const lf_medium *media; /* Entry 0 is the surroundings, of which only n counts. */
    size_t media_count;
    /* An inverse CDF of the cosine of a scattering's deflection, less its ends at -1 and 1. It
     * replaces Henyey-Greenstein in all media. */
    const float *phase_cosines;
    size_t phase_count;
    lf_source source;
    const lf_source *more_sources; /* Of any types. Photons start from each in turn. */
    size_t more_source_count;
    const lf_detector *detectors;
    size_t detector_count;

    double gate_start_s; /* Photons are launched at time 0 and dropped when the last gate ends. */
    double gate_width_s;
    uint32_t gate_count;

    bool reflect;      /* Fresnel reflection and refraction wherever n changes. */
    bool specular;     /* The same where light from outside first enters. */
    bool time_outside; /* The flight up to first entry counts as time. */
    /* Light that misses or is reflected on entry counts as launched, as in MMC. Otherwise it is
     * redrawn or left out, as in MCX, and results are per unit of light that enters. */
    bool count_lost_light;
    lf_boundary boundaries[6]; /* Faces -x -y -z +x +y +z. A mesh's surface takes the first. */
    bool detect_faces[6];      /* Records all that leaves by a volume's face, as detector -1. */
    double roulette_weight;    /* Below it, one photon in ten goes on at tenfold weight. */
} lf_scene_def;

#define LF_SCENE_DEFAULTS                             \
    {.size = sizeof(lf_scene_def),                    \
     .mesh = {.grid_step = 1},                        \
     .unit_mm = 1,                                    \
     .source = {.direction = {0, 0, 1}, .weight = 1}, \
     .gate_width_s = 5e-9,                            \
     .gate_count = 1,                                 \
     .reflect = true,                                 \
     .time_outside = true}

/* A checked scene, laid out for the kernel. It never changes, so threads may share it. */
typedef struct lf_scene lf_scene;

typedef struct lf_scene_info {
    double low[3], high[3]; /* The corners of the volume, or of the mesh's bounding box. */
    lf_basis basis;
    uint32_t cells[3];    /* Of the output. Elements or nodes are counted in the first alone. */
    double cell_edges[3]; /* Of a grid cell, in scene units, or zeros. It starts at `low`. */
    size_t sources, pattern_sets; /* At least 1 each. */
    bool detects;                 /* It has a detector of any kind. */
    size_t recorded_media;        /* Media that a detected photon's record has columns for. */
    size_t repaired_elements;     /* Flat or repeated ones, which were left out of the mesh. */
} lf_scene_info;

/* What lies at a point. */
typedef struct lf_place {
    bool in_domain; /* Within the volume's box, or within an element. */
    bool in_tissue; /* And not in label 0. */
    uint32_t label; /* 1 for tissue in a volume of floats. */
    size_t element; /* Of a mesh. */
    lf_medium medium;
} lf_place;

/* Keeps no pointer into `def`. Free *out with lf_scene_free. */
LF_API lf_status lf_scene_create(const lf_scene_def *def, lf_scene **out, lf_error *err);
LF_API void lf_scene_free(lf_scene *scene);
LF_API const lf_scene_info *lf_scene_describe(const lf_scene *scene);
LF_API lf_place lf_scene_locate(const lf_scene *scene, const double point[3]);

/* Bodies of outside voxels that no path through voxels' faces joins to a face of the volume. Light
 * that enters one ends there, as escaped, which is seldom what a segmentation's holes mean. */
typedef struct lf_cavities {
    uint64_t count, voxels, largest_voxels;
    uint32_t largest_at[3]; /* A voxel of the largest. */
} lf_cavities;

LF_API lf_status lf_volume_find_cavities(const lf_volume *volume, lf_cavities *out, lf_error *err);

/* "pencil", "disk" and so on. */
LF_API const char *lf_source_name(lf_source_type type);

#endif
