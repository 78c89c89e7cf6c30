/* lf_kernel_why, which times a user's kernel on scratch outputs. */
#include "place/kernel.h"
#include "place/search.h"
#include "why/rig.h"

#include <math.h>

enum { GPU_SAMPLE_MS = 8, CPU_SAMPLE_MS = 60 };

static void race_plain(rig *r, runner *runners, size_t count, bool check)
{
    race_build(r->launch, runners, count, INFINITY);
    for (size_t i = 0; check && i < count; i++)
        race_check(r->track, &runners[i]);
    race_run(r->track, runners, count, false);
}

static lf_status investigate(launch *l, const lf_kernel_params *params, lf_why **out)
{
    if (!params->items) return FAIL(l->err, LF_ERR_INPUT, "items: there are none to time");
    track t;
    rig r = {.launch = l, .track = &t, .items = params->items, .race = race_plain};
    placement start = placement_default(l, params->items);
    lf_status status = placement_pin(l, params->tuning.pins, &start, &r.fixed, l->err);
    if (status) return status;
    runner best = runner_of(l, &start);
    unsigned tried;
    status =
        track_open(&t, l, 0, params->items, l->device->info.gpu ? GPU_SAMPLE_MS : CPU_SAMPLE_MS);
    if (!status) status = search_placement(&t, r.fixed, INFINITY, &best, &tried);
    if (!status)
        status =
            why_investigate(&r, &t.plain.recipe.placement, &best.variant.recipe.placement, out);
    if (!status) (*out)->sample_items = t.sample.items;
    track_close(&t);
    return status;
}

lf_status lf_kernel_why(lf_device *device, const lf_kernel *kernel, const lf_argument *arguments,
                        size_t count, const lf_kernel_params *params, lf_why **out, lf_error *err)
{
    *out = nullptr;
    launch l;
    lf_status status = kernel_launch(&l, device, kernel, arguments, count, params, err);
    if (!status) status = investigate(&l, params, out);
    launch_end(&l);
    return status;
}
