/* What `lightfast planet` was asked for. */
#ifndef CLI_PLANET_H
#define CLI_PLANET_H

#include "cli/one_output.h"

typedef enum planet_form { AS_ARRAY, AS_GREY, AS_MAP, AS_GLOBE, AS_MESH } planet_form;

typedef struct planet_flags {
    common_flags common;
    option_value seed, planes, size, as, points, ocean, latitude, longitude, relief, brute_force;
    planet_form form;
    uint32_t width, height;
} planet_flags;

/* With --help it fills in no more than that. */
lf_status planet_flags_parse(int argc, char **argv, planet_flags *flags, lf_error *err);
void planet_print_help(void);

#endif
