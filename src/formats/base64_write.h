/* Streams bytes to a file as one line of base64. */
#ifndef FORMATS_BASE64_WRITE_H
#define FORMATS_BASE64_WRITE_H

#include "formats/deflate_write.h"

typedef struct base64_writer {
    FILE *stream;
    unsigned threads;
    char *bytes, *text;
    size_t held, total; /* Bytes waiting to be encoded, and bytes put so far. */
} base64_writer;

/* Follow success with base64_end. */
lf_status base64_begin(base64_writer *writer, FILE *stream, unsigned threads, lf_error *err);
byte_sink base64_sink(base64_writer *writer);
void base64_end(base64_writer *writer);

#endif
