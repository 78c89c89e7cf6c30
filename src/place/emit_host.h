/* The host's part of an emitted program. Its one function reads alike in both dialects, each of
 * which supplies the same few helpers, such as new_buffer. After a failure those do nothing, so the
 * function runs straight through and always frees what it took. */
#ifndef PLACE_EMIT_HOST_H
#define PLACE_EMIT_HOST_H

#include "place/emit_text.h"
#include "place/variant.h"

typedef struct emission {
    FILE *out;
    const launch *launch; /* Its variant is the one to write. */
    const lf_parameter *parameters;
    const char *program; /* The device's part, tidied. */
} emission;

typedef struct emit_dialect {
    const char *name;
    device_kind kind;
    const kernel_frame *frame;
    emit_compiler compiler;
    device_limits stand_in;
    bool places_constants; /* The host copies constant tables, with to_constant. */
    const char *includes;
    /* Lines of the first comment. */
    void (*put_build_command)(const emission *e);
    /* The device's program and the helpers. */
    void (*put_program)(const emission *e);
    /* The statements that run the slice `work`. */
    void (*put_launch)(const emission *e);
} emit_dialect;

extern const emit_dialect cuda_dialect, opencl_dialect;

/* The host function, and a main for trying it. */
void emit_host(const emission *e, const emit_dialect *dialect);
void emit_main(const emission *e);

bool emit_has_table(const emission *e, unsigned way);
/* Whether the host function takes it by value. */
bool emit_is_number(const lf_parameter *p);
/* The C type of the numbers in it, or "void" if they differ. */
const char *emit_c_type(const lf_parameter *p);

/* One of the entry point's arguments. */
typedef struct emit_operand {
    char name[SIGNATURE_NAME_SIZE + 16]; /* Of the host's variable, or "" for a null pointer. */
    const kernel_argument *behind;       /* If the variable only points to this VALUE. */
    size_t size;
    bool starts_line;
} emit_operand;

size_t emit_operands(const emission *e, emit_operand operands[DEVICE_MAX_ARGUMENTS]);

#endif
