/* Large files, used where they lie in the page cache instead of being copied. */
#ifndef BASE_MAPPING_H
#define BASE_MAPPING_H

#include <lightfast/error.h>

#include <stddef.h>

typedef struct mapping {
    void *data; /* Writes to it do not reach the file. nullptr for an empty file. */
    size_t size;
} mapping;

lf_status mapping_open(const char *path, mapping *map, lf_error *err);
void mapping_close(mapping *map);

#endif
