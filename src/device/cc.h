/* The system's C compiler, which makes users' kernels for the CPU. */
#ifndef DEVICE_CC_H
#define DEVICE_CC_H

#include "device/device.h"

/* $LIGHTFAST_CC, or else "cc". */
const char *cc_program(void);

/* Gives a shared library. */
lf_status cc_compile(simd_level simd, const char *text, device_binary *binary, lf_error *err);

#endif
