/* The part of binary JData that bjdata_write uses. */
#ifndef FORMATS_BJDATA_READ_H
#define FORMATS_BJDATA_READ_H

#include <lightfast/error.h>

#include <cjson/cJSON.h>

/* Gives the tree of the same document as text, so arrays of bytes become base64. */
lf_status bjdata_parse(const char *bytes, size_t size, cJSON **out, lf_error *err);

#endif
