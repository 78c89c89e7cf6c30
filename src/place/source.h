/* A kernel's text. A built-in one also has that same text compiled for the CPU. */
#ifndef PLACE_SOURCE_H
#define PLACE_SOURCE_H

#include "device/device.h"
#include "place/text/generate.h"

typedef struct parsed_text {
    signature signature;
    split split;
} parsed_text;

typedef struct kernel_source {
    const char *text;
    cpu_entry *native[SIMD_LEVELS];
    bool foreign;                 /* A user wrote it, so the CPU too compiles it at run time. */
    parsed_text *_Atomic *parsed; /* Where a built-in one is kept once read, for all launches. */
} kernel_source;

#ifdef __x86_64__
#define DEFINE_KERNEL(name, text)                          \
    cpu_entry name##_baseline, name##_avx2, name##_avx512; \
    static parsed_text *_Atomic name##_parsed;             \
    const kernel_source name = {                           \
        text, {name##_baseline, name##_avx2, name##_avx512}, false, &name##_parsed}
#else
#define DEFINE_KERNEL(name, text)              \
    cpu_entry name##_baseline;                 \
    static parsed_text *_Atomic name##_parsed; \
    const kernel_source name = {text, {name##_baseline}, false, &name##_parsed}
#endif

extern const kernel_frame cpu_frame, cuda_frame, opencl_frame;

#endif
