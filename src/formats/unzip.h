/* Decoding the text that JData keeps binary arrays in. */
#ifndef FORMATS_UNZIP_H
#define FORMATS_UNZIP_H

#include <lightfast/error.h>

#include <stddef.h>

/* Decodes base64 `text` and expands it with `codec`, a name that -Z takes, into exactly `size`
 * bytes. More or fewer is an error, so no input can expand past what its header declared. */
lf_status unzip_base64(const char *codec, const char *text, void *out, size_t size, lf_error *err);

#endif
