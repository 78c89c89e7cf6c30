#include "fnirs/map.h"

#include "base/error.h"

#include <stdlib.h>

enum { MOST_TICKETS = 1 << 19 };

static lf_status no_memory(lf_error *err)
{
    return FAIL(err, LF_ERR_MEMORY, "no memory for a sensitivity map");
}

static lf_status ready_mean(channel_map *map, const exposure *e, lf_error *err)
{
    if (!map->mean) map->mean = calloc(head_voxels(e->run->head), sizeof *map->mean);
    return map->mean ? LF_OK : no_memory(err);
}

/* Leaves the mean of all the photons so far in the field of *out. */
static lf_status retrace(channel_map *map, const exposure *e, lf_result **out, lf_error *err)
{
    lf_run_params params = LF_RUN_DEFAULTS;
    params.quantity = LF_JACOBIAN;
    params.tickets = map->tickets;
    params.ticket_count = map->count;
    params.ticket_factors = map->factors;
    params.columns = LF_COLUMN_DETECTOR;
    lf_status status = exposure_launch(e, &params, out, err);
    if (status) return status;
    double earlier = map->weight;
    map->weight += (*out)->retraced_weights[0];
    map->count = 0;
    float *field = (*out)->field, share = earlier > 0 ? (float)(earlier / map->weight) : 0;
    for (size_t i = 0; map->mean && i < (*out)->field_count; i++)
        field[i] += share * (map->mean[i] - field[i]);
    return LF_OK;
}

static lf_status fold(channel_map *map, const exposure *e, lf_error *err)
{
    lf_result *result = nullptr;
    lf_status status = ready_mean(map, e, err);
    if (!status) status = retrace(map, e, &result, err);
    /* Pages that no light has reached are left untouched, and so take no memory. */
    for (size_t i = 0; !status && i < result->field_count; i++)
        if (result->field[i] != map->mean[i]) map->mean[i] = result->field[i];
    lf_result_free(result);
    return status;
}

lf_status channel_map_add(channel_map *map, const exposure *e, lf_ticket ticket, float factor,
                          lf_error *err)
{
    if (map->count == map->room) {
        size_t room = map->room ? 2 * map->room : 1024;
        lf_ticket *tickets = realloc(map->tickets, room * sizeof *tickets);
        if (tickets) map->tickets = tickets;
        float *factors = realloc(map->factors, room * sizeof *factors);
        if (factors) map->factors = factors;
        if (!tickets || !factors) return no_memory(err);
        map->room = room;
    }
    map->tickets[map->count] = ticket;
    map->factors[map->count++] = factor;
    return map->count < MOST_TICKETS ? LF_OK : fold(map, e, err);
}

lf_status channel_map_deliver(channel_map *map, const exposure *e, size_t channel, lf_error *err)
{
    const lf_fnirs_params *params = e->run->params;
    lf_result *result = nullptr;
    lf_status status = map->count ? retrace(map, e, &result, err) : ready_mean(map, e, err);
    if (!status)
        status =
            params->take_map(params->map_user, channel, result ? result->field : map->mean, err);
    lf_result_free(result);
    channel_map_free(map);
    return status;
}

void channel_map_free(channel_map *map)
{
    free(map->tickets);
    free(map->factors);
    free(map->mean);
    *map = (channel_map){};
}
