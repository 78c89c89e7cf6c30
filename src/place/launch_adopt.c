/* Gives a launch the memory that a variant needs. */
#include "place/variant.h"

/* What it held is lost if it has to grow. */
static void reserve(launch *l, device_buffer *buffer, size_t bytes)
{
    if (l->status || bytes <= buffer->bytes) return;
    device_release(l->device, buffer);
    l->status = device_allocate(l->device, bytes, buffer, l->err);
}

static void place_table(launch *l, size_t i)
{
    const variant *v = &l->variant;
    const device_ops *ops = l->device->ops;
    launch_argument *a = &l->arguments[i];
    unsigned way = v->recipe.placement.of[i].way;
    a->shape.offset = v->offsets[i];
    a->shape.extent = variant_tile(v);
    if (way == TABLE_TEXTURE && !a->texture)
        l->status =
            ops->texture_new(l->device, a->buffer, texel_bytes(a->item_size), &a->texture, l->err);
    if (way == TABLE_CONSTANT && ops->fill_constants)
        l->status = ops->fill_constants(l->device, &v->kernel, v->offsets[i], a->buffer, l->err);
}

static void place_tally(launch *l, size_t i)
{
    const variant *v = &l->variant;
    launch_argument *a = &l->arguments[i];
    choice c = v->recipe.placement.of[i];
    a->shape.ways = c.copies;
    a->shape.mode = c.way;
    if (c.copies > a->copies_used) a->copies_used = c.copies;
    a->shape.offset = v->offsets[i];
    if (l->signature.arguments[i].exact) return;
    if (!launch_threads(l)) a->shape.mode = c.slots;
    a->shape.extent = (unsigned)tally_cells(a);
    tally_types types = recipe_tally_types(&l->signature, &v->recipe, i);
    size_t stride = tally_cells(a) + (launch_threads(l) ? COPY_GAP : 0);
    if (!types.direct) reserve(l, &a->words, c.copies * stride * lf_scalar_size(types.word));
}

lf_status launch_adopt(launch *l, const variant *v)
{
    if (l->status) return l->status;
    const signature *sig = &l->signature;
    l->variant = *v;
    l->has_sums = recipe_has_sums(sig, &v->recipe);
    l->lanes_per_group = launch_threads(l) ? PACKET_LANES : v->recipe.placement.of[KNOB_GROUP].way;
    unsigned lanes = variant_lanes(l, v);
    if (!l->lanes || !sig->stepped) l->lanes = lanes;
    l->groups = (lanes < l->lanes ? lanes : l->lanes) / l->lanes_per_group;

    for (size_t i = 0; !l->status && i < sig->count; i++) {
        if (sig->arguments[i].kind == ARGUMENT_TABLE) place_table(l, i);
        if (sig->arguments[i].kind == ARGUMENT_TALLY) place_tally(l, i);
    }
    /* A plain kernel on a GPU needs none of these, and a quick one would notice the cost. */
    if (l->has_sums || v->recipe.checked || launch_threads(l) || sig->records)
        reserve(l, &l->counters, COUNTER_WORDS * sizeof(unsigned));
    if (l->has_sums) reserve(l, &l->group_sums, sizeof(int64_t) * SUM_SLOTS * l->groups);
    if (sig->stepped) reserve(l, &l->saved, sizeof(unsigned) * STATE_WORDS * l->lanes);
    return l->status;
}

lf_status launch_build(launch *l, const placement *p)
{
    variant v = variant_of(l, p);
    if (!l->status) l->status = variant_build(l, &v, l->err);
    return launch_adopt(l, &v);
}
