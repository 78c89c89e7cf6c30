/* A zlib or gzip stream, compressed in parallel. The bytes do not depend on the thread count. */
#ifndef FORMATS_DEFLATE_WRITE_H
#define FORMATS_DEFLATE_WRITE_H

#include "formats/array_view.h"

/* Takes the stream piece by piece, on the caller's thread. */
typedef struct byte_sink {
    void (*put)(void *user, const void *bytes, size_t size);
    void *user;
} byte_sink;

/* 0 threads means all. */
lf_status deflate_write(const byte_sink *sink, const array_view *array, bool gzip, unsigned threads,
                        lf_error *err);

#endif
