/* The rows of the flags that several commands have. Each takes the command's struct of flags. */
#ifndef FORMATS_SHARED_FLAGS_H
#define FORMATS_SHARED_FLAGS_H

#include "base/option.h"

#define AS_SWITCH .type = OPTION_WHOLE, .max = 1, .bare = "1"

/* clang-format off */
#define DEVICE_ROW(flags) \
    {"device", .offset = offsetof(flags, device), .type = OPTION_TEXT, .argument = "NAME", .help = "cpu, cuda[:N] or opencl[:N]"}
#define THREADS_ROW(flags) \
    {"threads", .offset = offsetof(flags, threads), .type = OPTION_WHOLE, .max = 4096, .argument = "N", .help = "CPU threads; 0 or absent means all"}
#define PIN_ROW(flags) \
    {"pin", .offset = offsetof(flags, pin), .type = OPTION_TEXT, .argument = "NAME=PLACEMENT", .help = "fix a choice instead of measuring it; may be repeated"}
#define RETUNE_ROW(flags) \
    {"retune", .offset = offsetof(flags, retune), AS_SWITCH, .help = "measure the placements again, whatever the cache holds"}
#define NO_TUNE_ROW(flags) \
    {"no-tune", .offset = offsetof(flags, no_tune), AS_SWITCH, .help = "keep the default placement: neither measure nor read the cache"}
#define QUIET_ROW(flags) \
    {"quiet", 'q', .offset = offsetof(flags, quiet), AS_SWITCH, .help = "print no summary"}
#define HELP_ROW(flags) \
    {"help", 'h', .offset = offsetof(flags, help), AS_SWITCH, .help = "print this help"}
/* clang-format on */

#endif
