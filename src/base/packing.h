/* Plain little-endian bytes: written with a running hash, and read back within their bounds. */
#ifndef BASE_PACKING_H
#define BASE_PACKING_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <stdio.h>

typedef XXH128_canonical_t digest;

typedef struct packer {
    XXH3_state_t hash;
    FILE *stream; /* nullptr only hashes. Its owner checks it for errors. */
} packer;

void packer_begin(packer *p, FILE *stream);
void pack(packer *p, const void *data, size_t count, size_t size);
#define PACK(p, value) pack(p, &(value), 1, sizeof(value))
digest packer_digest(const packer *p);

bool digest_same(digest a, digest b);

typedef struct unpacker {
    const char *at;
    size_t left;
} unpacker;

/* Steps over `count` items and gives their unaligned start, or nullptr if there are fewer. */
const char *unpack_span(unpacker *u, size_t count, size_t size);
bool unpack(unpacker *u, void *to, size_t count, size_t size);
#define UNPACK(u, value) unpack(u, &(value), 1, sizeof(value))

/* What a reader gives for bytes that no writer would have made. */
#define MALFORMED(err) FAIL(err, LF_ERR_INPUT, "is damaged: its contents do not fit the run")

#endif
