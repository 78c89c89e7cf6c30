#include "base/packing.h"

#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are packed as they lie");

void packer_begin(packer *p, FILE *stream)
{
    *p = (packer){.stream = stream};
    XXH3_128bits_reset(&p->hash);
}

void pack(packer *p, const void *data, size_t count, size_t size)
{
    if (!data || !count) return;
    XXH3_128bits_update(&p->hash, data, count * size);
    if (p->stream) fwrite(data, size, count, p->stream);
}

digest packer_digest(const packer *p)
{
    digest d;
    XXH128_canonicalFromHash(&d, XXH3_128bits_digest(&p->hash));
    return d;
}

bool digest_same(digest a, digest b)
{
    return !memcmp(&a, &b, sizeof a);
}

const char *unpack_span(unpacker *u, size_t count, size_t size)
{
    if (size && count > u->left / size) return nullptr;
    u->at += count * size;
    u->left -= count * size;
    return u->at - count * size;
}

bool unpack(unpacker *u, void *to, size_t count, size_t size)
{
    const char *from = unpack_span(u, count, size);
    if (from && count && size) memcpy(to, from, count * size);
    return from;
}
