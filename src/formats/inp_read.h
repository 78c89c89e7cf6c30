/* The legacy text input of MCX and of MMC, which has a record on each line. */
#ifndef FORMATS_INP_READ_H
#define FORMATS_INP_READ_H

#include "formats/json_read.h"

/* Whether a file is in this format: by its ending, or else by starting with a number. */
bool inp_is_file(const char *path, const char *text);

/* Gives the JSON input that means the same. After a failure *root has as much as was read, or is
 * nullptr. */
lf_status inp_read(const char *path, cJSON **root, lf_error *err);

#endif
