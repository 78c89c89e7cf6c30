/* Runs a share of the photons into a file, and makes a result from such files. */
#include "base/rescue.h"
#include "photon/part.h"

#include <inttypes.h>
#include <stdlib.h>

static photon_range range_of(uint64_t photons, unsigned number, unsigned count)
{
    return (photon_range){(uint64_t)((__int128)photons * (number - 1) / count),
                          (uint64_t)((__int128)photons * number / count)};
}

static lf_status check_divisible(const lf_run_params *p, lf_error *err)
{
    const char *name = p->save_errors                        ? "save_errors"
                       : p->target.error                     ? "target.error"
                       : p->stop_when_full && p->max_records ? "stop_when_full"
                                                             : nullptr;
    if (!name) return LF_OK;
    return FAIL(err, LF_ERR_UNSUPPORTED,
                "%s: not supported in shards, since it needs all photons in order; "
                "several devices or MPI can share such a run",
                name);
}

static lf_status check_shard(const lf_shard *shard, uint64_t photons, lf_error *err)
{
    if (!(shard->number >= 1 && shard->number <= shard->count && shard->count <= LF_MAX_SHARDS))
        return FAIL(err, LF_ERR_INPUT, "shard: %u/%u is not I/N with 1 <= I <= N <= %d",
                    shard->number, shard->count, LF_MAX_SHARDS);
    if (shard->count > photons)
        return FAIL(err, LF_ERR_INPUT, "shard: %" PRIu64 " photons are too few for %u shards",
                    photons, shard->count);
    return shard->path ? LF_OK : FAIL(err, LF_ERR_INPUT, "shard.path: it is NULL");
}

/* Shards that were all given one name would each replace the last. */
static lf_status check_name(light_run *run, const lf_shard *shard, lf_error *err)
{
    part old;
    const part_header *h = &old.header;
    bool sibling =
        !part_open(shard->path, &old, nullptr) && !part_check(&old, run_identity(run), nullptr) &&
        h->photons == run->pass.photons && h->shards == shard->count && h->shard != shard->number;
    part_close(&old);
    if (!sibling) return LF_OK;
    return FAIL(err, LF_ERR_INPUT, "\"%s\" holds shard %u/%u of this run; give each its own name",
                shard->path, h->shard, h->shards);
}

typedef struct finished_shard {
    light_run *run;
    const lf_shard *shard;
} finished_shard;

static lf_status write_elsewhere(const char *folder, void *user, lf_error *err)
{
    const finished_shard *f = user;
    return part_write(rescue_path(folder, f->shard->path).text, f->run, f->shard, err);
}

static lf_status write_shard(light_run *run, const lf_shard *shard, lf_error *err)
{
    lf_status status = part_write(shard->path, run, shard, err);
    if (status == LF_ERR_IO)
        rescue("the shard", write_elsewhere, &(finished_shard){run, shard}, err);
    if (status)
        checkpoints_rescue(run);
    else
        checkpoints_remove(run);
    return status;
}

lf_status lf_run_shard(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                       const lf_scale *scale, const lf_shard *shard, lf_error *err)
{
    light_run run;
    lf_status status = run_prepare(&run, device, scene, params, scale, err);
    if (!status) status = check_divisible(run.params, err);
    if (!status) status = check_shard(shard, run.pass.photons, err);
    if (!status) status = check_name(&run, shard, err);
    if (!status) run.range = range_of(run.pass.photons, shard->number, shard->count);
    if (!status) status = run_start(&run, err);
    if (!status) status = run_advance(&run, run.range.end, err);
    if (!status) status = crew_gather(&run.crew, true, err);
    if (!status) crew_report(&run.crew, &(lf_result){});
    if (!status) status = write_shard(&run, shard, err);
    run_end(&run);
    return status;
}

static lf_status open_parts(light_run *run, const char *const *paths, size_t count, bool any_kind,
                            part *parts, lf_error *err)
{
    identity wanted = *run_identity(run);
    for (size_t i = 0; i < count; i++) {
        const part_header *h = &parts[i].header;
        lf_status status = part_open(paths[i], &parts[i], err);
        /* The rest is exact on any device, but a photon's path is not. */
        if (!i && any_kind && !has_second_pass(run->params)) wanted.kind = h->run.kind;
        if (!status) status = part_check(&parts[i], &wanted, err);
        if (status) return status;
        if (h->photons != run->pass.photons)
            return FAIL(err, LF_ERR_INPUT,
                        "\"%s\" belongs to a run of %" PRIu64 " photons, not %" PRIu64, paths[i],
                        h->photons, run->pass.photons);
    }
    return LF_OK;
}

static int by_first_photon(const void *a, const void *b)
{
    uint64_t first = ((const part *)a)->header.first, second = ((const part *)b)->header.first;
    return (first > second) - (first < second);
}

/* By the numbers of its shards, if it is whole ones of `count`. */
static void describe_gap(photon_range gap, uint64_t photons, unsigned count, FILE *out)
{
    unsigned from = 0, to = 0;
    for (unsigned number = 1; number <= count; number++) {
        photon_range range = range_of(photons, number, count);
        if (range.first == gap.first) from = number;
        if (range.end == gap.end) to = number;
    }
    if (!from || !to)
        fprintf(out, "photons %" PRIu64 " to %" PRIu64, gap.first + 1, gap.end);
    else if (from == to)
        fprintf(out, "shard %u/%u", from, count);
    else
        fprintf(out, "shards %u/%u to %u/%u", from, count, to, count);
}

static lf_status check_cover(const part *parts, size_t count, uint64_t photons, lf_error *err)
{
    for (const part *p = parts + 1; p < parts + count; p++)
        if (p->header.first < p[-1].header.next)
            return FAIL(err, LF_ERR_INPUT,
                        "\"%s\" (shard %u/%u) repeats photons of \"%s\" (shard %u/%u)", p->path,
                        p->header.shard, p->header.shards, p[-1].path, p[-1].header.shard,
                        p[-1].header.shards);
    lf_error gaps = {""};
    FILE *list = fmemopen(gaps.message, sizeof gaps.message - 1, "w");
    if (!list) return FAIL(err, LF_ERR_MEMORY, "no memory to check the shards");
    for (size_t i = 0; i <= count; i++) {
        photon_range gap = {i ? parts[i - 1].header.next : 0,
                            i < count ? parts[i].header.first : photons};
        if (gap.first == gap.end) continue;
        if (ftell(list)) fputs(", ", list);
        describe_gap(gap, photons, parts[i ? i - 1 : 0].header.shards, list);
    }
    fclose(list);
    return gaps.message[0] ? FAIL(err, LF_ERR_INPUT, "missing: %s", gaps.message) : LF_OK;
}

static lf_status merge(light_run *run, const char *const *paths, size_t count, bool any_kind,
                       part *parts, lf_error *err)
{
    lf_status status = open_parts(run, paths, count, any_kind, parts, err);
    if (status) return status;
    qsort(parts, count, sizeof *parts, by_first_photon);
    status = check_cover(parts, count, run->pass.photons, err);
    if (!status) status = run_start(run, err);
    for (size_t i = 0; !status && i < count; i++) {
        status = part_add(&parts[i], run, err);
        part_close(&parts[i]);
    }
    return status;
}

lf_status lf_merge(lf_device *device, const lf_scene *scene, const lf_run_params *params,
                   const char *const *paths, size_t count, bool any_kind, lf_result **out,
                   lf_error *err)
{
    *out = nullptr;
    if (!count || count > LF_MAX_SHARDS)
        return FAIL(err, LF_ERR_INPUT, "a merge takes 1 to %d shards, not %zu", LF_MAX_SHARDS,
                    count);
    part *parts = calloc(count, sizeof *parts);
    if (!parts) return FAIL(err, LF_ERR_MEMORY, "no memory for %zu shards", count);
    light_run run;
    lf_status status = run_prepare(&run, device, scene, params, nullptr, err);
    if (!status) status = check_divisible(run.params, err);
    if (!status) status = merge(&run, paths, count, any_kind, parts, err);
    if (!status) status = run_complete(&run, out, err);
    run_end(&run);
    for (size_t i = 0; i < count; i++)
        part_close(&parts[i]);
    free(parts);
    return status;
}
