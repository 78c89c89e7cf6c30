/* A scene as the host lays it out and the kernel reads it. Lengths are in scene units, and times
 * are the lengths that light covers in a vacuum. The largest launch weight is 1. */
#ifndef PHOTON_KERNEL_LAYOUT_H
#define PHOTON_KERNEL_LAYOUT_H

#include "photon/kernel/mesh_layout.h"

typedef struct vec3 {
    float x, y, z;
} vec3;

/* A source is a shape that gives the place, a profile that gives the weight, and a spread that
 * gives the direction. */
enum { SHAPE_POINT, SHAPE_BOX, SHAPE_ARRAY, SHAPE_ANNULUS, SHAPE_GAUSSIAN, SHAPE_HYPERBOLOID };
enum { PROFILE_FLAT, PROFILE_PATTERN, PROFILE_WAVE, PROFILE_TWO_WAVES };
enum {
    SPREAD_NONE,
    SPREAD_FOCUS,
    SPREAD_CONE,  /* Uniform in solid angle. */
    SPREAD_ANGLE, /* Uniform in the polar angle. */
    SPREAD_ZGAUSSIAN,
    SPREAD_LAMBERT,
    SPREAD_FAN,
    SPREAD_SLIT,
};

typedef struct beam {
    vec3 origin;
    vec3 axis, first, second;    /* An orthonormal frame. Azimuths run from `first` to `second`. */
    vec3 side_a, side_b, side_c; /* Of a box. Of an array, the steps between its points. */
    vec3 counts;                 /* Cells of a pattern or points of an array, along each side. */
    vec3 focus;                  /* From the origin. */
    float focus_sign;
    float inner_square, outer_square; /* Squared radii. A Gaussian's 1/e^2 radius is the outer. */
    float azimuth, azimuth_span;      /* In turns. */
    float twist, rayleigh;            /* Of a hyperboloid. */
    float waves_a, waves_b, phase_a, phase_b, modulation;
    float spread_a, spread_b; /* 1 - cos for a cone, deviations for a slit, else turns. */
} beam;

/* What a run may do beyond the plain one. None costs a run that does not use it. */
enum {
    EXTRA_EMITTERS = 1,   /* Sources come from a table. */
    EXTRA_SHARING = 2,    /* Patterns share each photon. */
    EXTRA_SHARES = 4,     /* Each source or pattern has its own totals. */
    EXTRA_LAYERS = 8,     /* Each source has its own field. */
    EXTRA_ERRANDS = 16,   /* Photons come from a list. */
    EXTRA_RETRACE = 32,   /* They deposit what their errands say. */
    EXTRA_COMPLEX = 64,   /* A cell has two parts. Unless photons retrace, light is modulated. */
    EXTRA_PHASE = 128,    /* Deflections come from a table. */
    EXTRA_STRETCH = 256,  /* Voxels are not unit cubes. */
    EXTRA_APERTURE = 512, /* `detectors` goes on with an axis and a limit for each. */
    EXTRA_SURFACE = 1024, /* A mesh books reflectance. */
    EXTRA_AIR = 2048,     /* A mesh has a wide-field detector, and two media for the air. */
    EXTRA_WAYPOINTS = 4096,
    EXTRA_ROUTES = EXTRA_SHARING | EXTRA_LAYERS | EXTRA_RETRACE | EXTRA_COMPLEX,
    EXTRA_MARKS = EXTRA_RETRACE | EXTRA_COMPLEX,
};

enum { ANGLES_DISCRETE = 1, ANGLES_ADD = 2 };

/* A source. Its pattern and its angles lie in `samples`. */
typedef struct emitter {
    beam beam;
    int shape, profile, spread;
    int start_element; /* Where a point source in a mesh lies, or -1 to search for each photon. */
    float weight;
    unsigned pattern_at, angles_at, angle_count, angle_flags;
} emitter;

/* A photon to launch again. */
typedef struct errand {
    unsigned long seed, number;
    float real, imaginary; /* What it multiplies its deposits by. */
    unsigned slot;         /* The first cell of its gate and layer. */
    unsigned spare;
} errand;

/* The kernel's form of a medium. Voxels of floats hold its first one, two or four members. */
typedef struct optics {
    float decay; /* Halvings of the weight per unit length, or one of these: */
#define DECAY_OUTSIDE (-1.0f)
#define DECAY_EDGE (-2.0f) /* Beyond a face of the volume, or the surface of the mesh. */
    float free_path;       /* The mean distance between scatterings. */
#define CLEAR_PATH 1e20f
    float g, n;
} __attribute__((aligned(16))) optics;

enum { STORAGE_LABEL8, STORAGE_LABEL16, STORAGE_DECAY, STORAGE_DECAY_PATH, STORAGE_OPTICS };
enum { BASIS_GRID, BASIS_ELEMENTS, BASIS_NODES };
enum { WALL_FRESNEL, WALL_OPEN, WALL_MIRROR, WALL_CYCLIC, WALL_BITS = 2 };

/* Cells lie in rows, or in bricks of 4 x 4 x 4 that are in Morton order inside. A volume has a
 * spare cell at the end of each row and column, which is also the one before the next. */
enum { BRICK_SHIFT = 2, BRICK_CELLS = 64 };

typedef struct grid {
    unsigned size_x, size_y, size_z;
    unsigned jump_y, jump_z; /* From one cell or brick to the next. */
    unsigned margin;         /* Cells of a volume's tables that come before voxel 0. */
    /* Over a mesh: where its centre lies, in cells, and the edge of a cell. */
    vec3 centre;
    float step, cells_per_unit;
} grid;

typedef struct timing {
    float start, width, end;
    float banking;             /* How often a photon starts its running sums afresh. */
    int first_gate, last_gate; /* Gate -1 is the time before the start, if there is any. */
    unsigned cells;            /* From one gate's cells to the next. */
    /* Gate g's deposits are scaled up by 2^floor(slope g + offset), within 1 and 2^limit. */
    float slope, offset, limit;
} timing;

/* The tally holds, fastest first: parts, sets, cells and then a mesh's faces, gates, and layers for
 * detectors and sources. SHARE_WORDS totals follow for each source, or for each cell of
 * the shared patterns. */
typedef struct layering {
    unsigned sets, parts, gates, count;
    unsigned source_stride; /* 0 if the sources are summed. */
    unsigned faces_at, shares_at;
} layering;

enum { SHARE_LAUNCHED, SHARE_SQUARED, SHARE_ABSORBED, SHARE_ENTERED, SHARE_WORDS };

/* A full weight over one cell is 2^22 quanta, so a word carries once in some hundred adds. */
enum { QUANTUM_BITS = 22 };

typedef struct world {
    grid grid;
    timing time;
    layering layers;
    float length_gain, decay_gain; /* Quanta per weight x length: the first + decay x the second. */
    float escape_gain;             /* Quanta per weight of reflectance, or 0. */
    int escape_per_area;           /* Reflectance goes with fluence. */
    float absorbed_gain;           /* Keeps the square of a faint absorption above rounding. */
    float faint_weight;            /* Below it, roulette. */
    float outside_n, base_path, base_g, base_n;
    vec3 flat_axis;          /* The normal of a two-dimensional volume. */
    unsigned walls;          /* WALL_BITS for each face. */
    unsigned detected_faces; /* A bit for each. */
    unsigned recorded_media;
    int reflect, specular, time_outside, count_lost_light;
    int start_element;              /* As an emitter's. */
    float tolerance;                /* What rounding may add to a distance from a mesh's plane. */
    vec3 edges, inverse_edges;      /* Of voxels. */
    float turns_per_time;           /* Of the modulation. */
    int measure;                    /* The row of the ledger that retraced photons deposit. */
    unsigned phase_at, phase_steps; /* In `samples`, with both ends. */
} world;

/* Sums over photons. Weights are in units of 2^-TOTAL_BITS. */
enum {
    TOTAL_PHOTONS,
    TOTAL_REDRAWS, /* Draws from the source that were thrown away. */
    TOTAL_ABSORBED,
    TOTAL_ABSORBED_SQUARED,
    /* These three hold only their excess over what launch weights of 1 would give. */
    TOTAL_LAUNCHED,
    TOTAL_LAUNCHED_SQUARED,
    TOTAL_ABSORBED_BY_LAUNCHED,
    TOTAL_ESCAPED,
    TOTAL_TIMED_OUT,
    TOTAL_ROULETTE,
    TOTAL_MISSED,
    TOTAL_SPECULAR,
    TOTAL_BITS = 32,
};

/* The words of a detected photon's record, and of a photon's scratch: the first two are the same.
 * Each ends with its ledger, which has a float for each recorded medium in each row. A waypoint
 * starts as a record does. */
enum {
    RECORD_NUMBER, /* Two words. */
    SCRATCH_LEDGER = 2,
    RECORD_ORIGIN = 2, /* Its source, or its cell in the shared patterns. */
    RECORD_WEIGHT,
    RECORD_POSITION,
    RECORD_ELEMENT = RECORD_POSITION + 3,
    WAYPOINT_WORDS,
    RECORD_DETECTOR = RECORD_ELEMENT, /* From 1; -1 for a face; -2 less a wide-field element. */
    RECORD_LAUNCH_WEIGHT,
    RECORD_TIME,
    RECORD_DIRECTION,
    RECORD_LEDGER = RECORD_DIRECTION + 3,
};
enum { LEDGER_PATHS, LEDGER_SCATTERS, LEDGER_MOMENTUM };

#endif
