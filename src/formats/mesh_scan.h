/* Reads rows of numbers from a mesh file.
 *
 * Spaces, tabs, commas, semicolons and quotes part the values; # and % start comments; empty rows
 * do not count. The first error sticks: later calls do nothing and give their lowest allowed
 * value, so a reader tests `status` only where it loops or indexes. */
#ifndef FORMATS_MESH_SCAN_H
#define FORMATS_MESH_SCAN_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define SCAN_MAX_WHOLE INT64_C(9007199254740992) /* Doubles hold every whole number up to here. */

typedef struct scanner {
    const char *path;
    char *data;
    const char *at, *end;
    bool binary; /* Messages then give a byte and no line. */
    lf_status status;
    lf_error *err;
} scanner;

/* Starts at the first row. Call scan_close whatever happens; it returns the status. */
scanner scan_open(const char *path, lf_error *err);
lf_status scan_close(scanner *s);

PRINTF_LIKE(3) void scan_fail(scanner *s, lf_status status, const char *format, ...);

/* The next value of this row. `what` names it in messages: "a node number". */
double scan_number(scanner *s, const char *what);
int64_t scan_whole(scanner *s, const char *what, int64_t lowest, int64_t highest);
void scan_point(scanner *s, double point[3]);

bool scan_row_has_more(scanner *s);
/* Goes to the next row. The first refuses values that are left in this one. */
void scan_end_row(scanner *s);
void scan_skip_row(scanner *s);
/* Passes the rows that do not start with a number. */
void scan_skip_titles(scanner *s);
/* Refuses rows beyond the `count` that the header announced. */
void scan_end_file(scanner *s, size_t count, const char *what);

/* Zeroed room for `count` items of `size` bytes, each of at least `values` values in the file.
 * nullptr if the rest of the file is too short for them, or after any other error. */
void *scan_allocate(scanner *s, size_t count, size_t values, size_t size, const char *what);

#endif
