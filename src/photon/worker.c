#include "photon/worker.h"

#include "base/system.h"
#include "photon/field.h"
#include "place/tally_packing.h"

#include <math.h>
#include <string.h>

/* A range should take this long. Saving a run waits for the ranges that were dealt. */
enum { RANGE_MS = 400, MOST_GROWTH = 4 };

lf_status worker_begin(worker *w, lf_device *device, const pass *p)
{
    w->sim = (simulation){p, detections_add, .sink_user = &w->found};
    lf_status status = field_check_memory(device, p, &w->err);
    if (!status) status = simulation_begin(&w->sim, device, &w->err);
    if (!status) status = detections_begin(&w->found, p, &w->err);
    w->wanted = (uint64_t)MOST_GROWTH * w->sim.launch.lanes;
    return status;
}

void worker_end(worker *w)
{
    simulation_end(&w->sim);
    detections_free(&w->found);
}

unsigned worker_threads(const worker *w)
{
    const launch *l = &w->sim.launch;
    return l->groups * (l->device->kind == DEVICE_CPU ? 1 : l->lanes_per_group);
}

appetite worker_appetite(const worker *w)
{
    return (appetite){w->wanted, w->sim.launch.lanes};
}

static void learn_pace(worker *w)
{
    double count = (double)(w->range.end - w->range.first), ms = system_now_ms() - w->taken_ms;
    double most = fmax(MOST_GROWTH * count, (double)w->wanted);
    w->wanted = (uint64_t)fmin(most, count * RANGE_MS / ms);
}

/* Photons in flight go on while those of the next range start. */
static bool take_range(worker *w, const foreman *f)
{
    photon_range range = f->deal(f->user, worker_appetite(w));
    if (range.first == range.end) return false;
    w->range = range;
    w->taken_ms = system_now_ms();
    w->sim.slicer.next_item = range.first;
    return true;
}

lf_status worker_work(worker *w, const foreman *f)
{
    slicer *s = &w->sim.slicer;
    s->more_to_come = !f->deals_all;
    for (bool more = take_range(w, f); !slicer_done(s, w->range.end);) {
        lf_status status = simulation_step(&w->sim, w->range.end, &w->err);
        if (status) return status;
        if (!f->watch(f->user, w, (uint64_t)s->last.sums[TOTAL_PHOTONS])) return LF_OK;
        if (!more || s->next_item < w->range.end) continue;
        learn_pace(w);
        more = take_range(w, f);
    }
    return simulation_flush(&w->sim, &w->err);
}

lf_status worker_pack(worker *w, bool with_tally, bool take, packer *out)
{
    __int128 *sums = w->sim.slicer.sums;
    pack(out, sums, SUM_KERNEL_SLOTS, sizeof *sums);
    if (take) memset(sums, 0, SUM_KERNEL_SLOTS * sizeof *sums);
    detections_pack(&w->found, take, out);
    return with_tally ? tally_pack(&w->sim.launch, "field", sums, take, out, &w->err) : LF_OK;
}

lf_status worker_hand_over(worker *w, bool with_tally, size_t lead, char **data, size_t *size)
{
    *data = nullptr;
    packer out;
    packer_begin(&out, open_memstream(data, size));
    lf_status status = LF_OK;
    bool lost = !out.stream;
    if (!lost) {
        fseek(out.stream, (long)lead, SEEK_SET);
        status = worker_pack(w, with_tally, true, &out);
        lost = ferror(out.stream);
        lost |= fclose(out.stream) != 0;
    }
    return lost ? FAIL(&w->err, LF_ERR_MEMORY, "no memory to pass a device's results on") : status;
}

lf_status worker_unpack(worker *w, bool with_tally, unpacker *in)
{
    /* Far above what LF_MAX_PHOTONS can give, and low enough that no number of parts overflows. */
    const __int128 most = (__int128)1 << 100, most_photons = LF_MAX_PHOTONS;
    __int128 *sums = w->sim.slicer.sums, sum;
    for (int i = 0; i < SUM_KERNEL_SLOTS; i++) {
        if (!UNPACK(in, sum) || sum > most || sum < -most ||
            (i == TOTAL_PHOTONS && (sum < 0 || sum > most_photons)))
            return MALFORMED(&w->err);
        sums[i] += sum;
    }
    lf_status status = detections_unpack(&w->found, in, &w->err);
    return status || !with_tally ? status
                                 : tally_unpack(&w->sim.launch, "field", sums, in, &w->err);
}
