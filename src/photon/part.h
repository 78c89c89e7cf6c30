/* The file of a shard or a checkpoint: what one range of a run's photons gave. docs/scale.md has
 * its layout, and any change to that needs a new PART_VERSION. */
#ifndef PHOTON_PART_H
#define PHOTON_PART_H

#include "base/mapping.h"
#include "photon/run.h"

enum { PART_VERSION = 1 };

typedef struct part_header {
    [[gnu::nonstring]] char magic[8];
    uint64_t version;
    identity run;
    uint64_t photons, first, next;
    uint32_t shard, shards; /* Zeros in a checkpoint. */
    double transport_ms;
    uint64_t note_bytes;
} part_header;

typedef struct part {
    const char *path;
    mapping file;
    part_header header;
    const char *note;
    unpacker body;
} part;

/* The leader must hold all that the run has. `shard` may be nullptr. */
lf_status part_write(const char *path, light_run *run, const lf_shard *shard, lf_error *err);

/* Refuses a file that is not whole. Call part_close even after a failure. */
lf_status part_open(const char *path, part *p, lf_error *err);
lf_status part_check(const part *p, const identity *wanted, lf_error *err);
/* Adds it to a run that has come as far as its first photon. */
lf_status part_add(const part *p, light_run *run, lf_error *err);
void part_close(part *p);

#endif
