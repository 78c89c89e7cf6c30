/* Wraps a kernel's text into a whole program for one kind of device. */
#ifndef PLACE_GENERATE_H
#define PLACE_GENERATE_H

#include "device/device.h"
#include "place/signature.h"

/* The hand-written text that goes round a kernel. */
typedef struct kernel_frame {
    const char *prelude; /* First: the device's types and maths. */
    const char *head;    /* Before the kernel's first function: the language. */
    const char *entry;   /* Last: the loop over items. */
} kernel_frame;

/* Free the result, which is NULL if memory ran out. */
char *generate_program(const char *text, const signature *sig, const kernel_frame *frame,
                       group_shape groups);

#endif
