#include "photon/part.h"

#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "LFPART\r\n"
static_assert(sizeof(part_header) == 448, "the header is packed as it is");

static lf_status pack_run(light_run *run, const lf_shard *shard, FILE *stream, lf_error *err)
{
    const char *note = shard && shard->note ? shard->note : "";
    part_header header = {.magic = MAGIC,
                          .version = PART_VERSION,
                          .run = *run_identity(run),
                          .photons = run->pass.photons,
                          .first = run->range.first,
                          .next = run->crew.dealer.next,
                          .shard = shard ? shard->number : 0,
                          .shards = shard ? shard->count : 0,
                          .transport_ms = run->earlier_ms + run->ms,
                          .note_bytes = strlen(note)};
    packer out;
    packer_begin(&out, stream);
    PACK(&out, header);
    pack(&out, note, header.note_bytes, 1);
    worker *leader = run->crew.leader;
    lf_status status = worker_pack(leader, true, false, &out);
    if (status) return FAIL(err, status, "%s", leader->err.message);
    precision_pack(&run->batches, &out);
    digest all = packer_digest(&out);
    PACK(&out, all);
    return LF_OK;
}

lf_status part_write(const char *path, light_run *run, const lf_shard *shard, lf_error *err)
{
    char *target = realpath(path, nullptr); /* A link would be written in place. */
    file_draft draft;
    lf_status status = file_open(target ? target : path, &draft, err);
    free(target);
    if (status) return status;
    status = pack_run(run, shard, draft.stream, err);
    /* It must be on the disk before it replaces the last one, in case the machine fails. */
    if (!status && !fflush(draft.stream) && draft.temporary && fsync(fileno(draft.stream)))
        status = FAIL(err, LF_ERR_IO, "cannot write \"%s\": %s", path, strerror(errno));
    if (!status) return file_commit(&draft, err);
    file_abandon(&draft);
    return status;
}

static lf_status blame(const part *p, lf_status status, const lf_error *cause, lf_error *err)
{
    return status ? FAIL(err, status, "\"%s\"%s %s", p->path, status == LF_ERR_INPUT ? "" : ":",
                         cause->message)
                  : LF_OK;
}

static bool is_whole(const mapping *file)
{
    digest stated;
    if (file->size < sizeof(part_header) + sizeof stated) return false;
    size_t size = file->size - sizeof stated;
    memcpy(&stated, (const char *)file->data + size, sizeof stated);
    packer all;
    packer_begin(&all, nullptr);
    pack(&all, file->data, size, 1);
    return digest_same(packer_digest(&all), stated);
}

static lf_status read_header(part *p, lf_error *err)
{
    part_header *h = &p->header;
    unpacker start = {p->file.data, p->file.size};
    if (!UNPACK(&start, h->magic) || memcmp(h->magic, MAGIC, sizeof h->magic) != 0)
        return FAIL(err, LF_ERR_INPUT, "is not a shard or a checkpoint");
    if (UNPACK(&start, h->version) && h->version != PART_VERSION)
        return FAIL(err, LF_ERR_INPUT,
                    "has version %" PRIu64 " of the format, and this program reads version %d",
                    h->version, PART_VERSION);
    if (!is_whole(&p->file))
        return FAIL(err, LF_ERR_INPUT, "is damaged or cut short: its checksum is wrong");
    p->body = (unpacker){p->file.data, p->file.size - sizeof(digest)};
    UNPACK(&p->body, *h);
    p->note = unpack_span(&p->body, h->note_bytes, 1);
    bool sound = p->note && h->first <= h->next && h->next <= h->photons &&
                 h->photons <= LF_MAX_PHOTONS && h->shard <= h->shards &&
                 h->shards <= LF_MAX_SHARDS;
    return sound ? LF_OK : MALFORMED(err);
}

lf_status part_open(const char *path, part *p, lf_error *err)
{
    *p = (part){.path = path};
    lf_error cause;
    lf_status status = mapping_open(path, &p->file, err);
    return status ? status : blame(p, read_header(p, &cause), &cause, err);
}

lf_status part_check(const part *p, const identity *wanted, lf_error *err)
{
    lf_error cause;
    return blame(p, identity_check(&p->header.run, wanted, &cause), &cause, err);
}

lf_status part_add(const part *p, light_run *run, lf_error *err)
{
    worker *leader = run->crew.leader;
    dealer *d = &run->crew.dealer;
    d->next = p->header.next;
    d->ended = d->next - run->range.first;
    run->earlier_ms += p->header.transport_ms;
    unpacker in = p->body;
    lf_status status = worker_unpack(leader, true, &in);
    if (!status) status = precision_unpack(&run->batches, &run->pass, &in, &leader->err);
    if (!status && (in.left || leader->sim.slicer.sums[TOTAL_PHOTONS] != d->ended))
        status = MALFORMED(&leader->err);
    return blame(p, status, &leader->err, err);
}

void part_close(part *p)
{
    mapping_close(&p->file);
}

lf_status lf_part_describe(const char *path, lf_part_info *out, lf_error *err)
{
    *out = (lf_part_info){};
    part p;
    lf_status status = part_open(path, &p, err);
    const part_header *h = &p.header;
    if (!status)
        *out = (lf_part_info){h->run.seed, h->photons, h->first, h->next,
                              strndup(p.note, h->note_bytes)};
    if (!status && !out->note) status = FAIL(err, LF_ERR_MEMORY, "no memory to read \"%s\"", path);
    part_close(&p);
    return status;
}
