/* Every flag and key of a photon job, checked one by one but not yet against each other. */
#ifndef FORMATS_SETTINGS_H
#define FORMATS_SETTINGS_H

#include "base/option.h"
#include "formats/job.h"

enum { FOR_MCX = 1 << DIALECT_MCX, FOR_MMC = 1 << DIALECT_MMC, FOR_BOTH = FOR_MCX | FOR_MMC };
enum { SETTINGS_MAX_ROWS = 160 };

/* Values of choices that have no enum of their own. Given as numbers, they are MCX's and MMC's. */
enum { MEDIA_MUA_MUS = 100, MEDIA_MUA = 101, MEDIA_ALL = 96 };
enum { DETECT_UNTIL_FULL = 3 };
enum { MISMATCH_OPEN_SURFACE = 2, MISMATCH_MIRROR_SURFACE = 3 };
enum { EXIT_IMAGE = 2 };
enum { SOURCES_SUMMED = 0, SOURCES_AND_DETECTORS = -2 };
enum { DEBUG_MCX_PATHS = 2, DEBUG_MCX_PROGRESS = 4, DEBUG_MCX_ONLY_PATHS = 8 };
enum { DEBUG_MMC_FLIGHTS = 256, DEBUG_MMC_EXITS = 4096 };
enum { DEBUG_MMC_PROGRESS = 2048, DEBUG_MMC_PATHS = 8192 };
/* Output types beyond lf_quantity. An adjoint one has OUTPUT_ADJOINT << kind for each product. */
enum { OUTPUT_RF = LF_QUANTITIES, OUTPUT_ADJOINT = 256 };

typedef struct settings {
    option_value discarded; /* Takes the rows that name no field. */

    option_value input, bench, overrides, help, version, list_devices, print_devices;
    option_value device, threads, pin, retune, no_tune, gpu, compute;

    option_value id, root, format, zip, report, png, log, debug, dump_mask, dump_json;
    option_value photons, repeat, seed, quantity, normalize, save_field, save_reflectance;
    option_value dose, source_energy, save_errors, target_error, target_region, most_waypoints;
    option_value save_seeds, replay_seeds, replay_detector;
    option_value detect, columns, save_exit, save_momentum, max_records;

    option_value t0, t1, dt, mismatch, specular, boundaries, roulette, time_outside;
    option_value media, unit, step, outside_index, phase_table, omega, frequency;

    option_value source_type, position, direction, param1, param2, weight, pattern, detectors;
    option_value source_id, pattern_sets, angle_table, screen_param1, screen_param2, screen_pattern;

    option_value size, origin_key, origin_flag, volume_file, media_format, z_fastest;
    option_value shapes, more_shapes, frame;

    option_value mesh_id, mesh_file, mesh_nodes, mesh_elements, mesh_unit;
    option_value tracer, basis_order, grid_step, surface_factor;
} settings;

extern const option_table settings_table;

/* Applies the arguments over `slots`, a slot for each row, and resolves the lot into `out`. */
lf_status settings_resolve(unsigned variants, int argc, char *const *argv, option_value *slots,
                           const char *origin, settings *out, lf_error *err);

#endif
