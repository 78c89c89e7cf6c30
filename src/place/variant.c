#include "place/variant.h"

#include "place/text/explain.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 16,
    MOST_GPU_ITEMS = 64,
    MOST_CPU_ITEMS = 256,
    COPIES_SHARE = 8, /* A GPU's copies may take this part of its memory. */
};

#define REFUSE(...) FAIL(err, LF_ERR_INPUT, __VA_ARGS__)

/* What the arrays so far have taken. */
typedef struct usage {
    size_t pool, declared, constant;
    unsigned constant_tables;
} usage;

variant variant_of(const launch *l, const placement *p)
{
    return (variant){.recipe = {.placement = *p,
                                .constants = l->constants,
                                .checked = l->checked,
                                .doubles = l->device->limits.doubles}};
}

unsigned variant_tile(const variant *v)
{
    return v->recipe.placement.of[KNOB_GROUP].way;
}

size_t texel_bytes(size_t item_size)
{
    return item_size % 16 ? item_size & -item_size : 16;
}

size_t tally_cells(const launch_argument *a)
{
    return a->buffer.bytes / a->item_size;
}

static unsigned take(size_t *used, size_t bytes)
{
    size_t offset = (*used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    *used = offset + bytes;
    return (unsigned)offset;
}

static lf_status check_texture(const device_limits *limits, const launch_argument *a, lf_error *err)
{
    size_t texels = a->buffer.bytes / texel_bytes(a->item_size);
    if (!limits->texels) return REFUSE("the device has no textures");
    if (a->item_size > 2 && a->item_size % 4)
        return REFUSE("an entry of %zu bytes is not whole texels", a->item_size);
    if (limits->missing_texels & texel_bytes(a->item_size))
        return REFUSE("the device has no texels of %zu bytes", texel_bytes(a->item_size));
    if (texels > limits->texels)
        return REFUSE("%zu texels are more than a texture's %zu", texels, limits->texels);
    if (limits->texture_alignment && (uintptr_t)a->buffer.handle % limits->texture_alignment)
        return REFUSE("its address is not a multiple of %zu", limits->texture_alignment);
    return LF_OK;
}

static lf_status fit_table(const launch *l, variant *v, size_t i, usage *used, lf_error *err)
{
    const launch_argument *a = &l->arguments[i];
    const device_limits *limits = &l->device->limits;
    unsigned way = v->recipe.placement.of[i].way;
    bool staged = recipe_stages(&v->recipe, i);
    if (way <= TABLE_GLOBAL && !staged) return LF_OK;
    if (launch_threads(l)) return REFUSE("the CPU has one kind of memory");
    if (!a->item_size) return REFUSE("this run does not use it");
    if (staged)
        v->offsets[i] = take(&used->pool,
                             way == TABLE_TILED ? variant_tile(v) * a->item_size : a->buffer.bytes);
    if (way == TABLE_TEXTURE) return check_texture(limits, a, err);
    if (way == TABLE_ASYNC && a->item_size % 4)
        return REFUSE("an entry of %zu bytes is not whole words", a->item_size);
    if (way == TABLE_TILED && !(l->split.scanned >> i & 1))
        return REFUSE("%s", l->split.scanned ? "no EACH at the top level of the body scans it"
                                             : l->split.obstacle);
    if (way != TABLE_CONSTANT) return LF_OK;
    if (staged) return REFUSE("it cannot be both constant and copied");
    v->offsets[i] = take(&used->constant, a->buffer.bytes);
    if (used->constant > limits->constant_bytes)
        return REFUSE("it needs %zu bytes of constant memory, of which there are %zu",
                      used->constant, limits->constant_bytes);
    if (++used->constant_tables > limits->constant_tables)
        return REFUSE("at most %u tables can be constant", limits->constant_tables);
    return LF_OK;
}

static lf_status check_tally_way(const launch *l, size_t i, choice c, lf_error *err)
{
    const kernel_argument *declared = &l->signature.arguments[i];
    unsigned threads = launch_threads(l), way = c.way & ~(unsigned)TALLY_DROPPED;
    if (threads && (way & ~(unsigned)(TALLY_PRIVATE | TALLY_MERGE) ||
                    c.copies != (way & TALLY_PRIVATE ? threads : 1)))
        return REFUSE("the CPU has %s",
                      declared->exact ? "private and queued" : "private, atomic and merge");
    if (!threads && way & TALLY_PRIVATE) return REFUSE("only the CPU has a copy for each thread");
    if (declared->exact && way & (TALLY_MERGE | TALLY_WARP | TALLY_SHARED))
        return REFUSE("an exact tally has window, trail, copies and exchange");
    if (way & TALLY_TRAIL && (!declared->exact || way != TALLY_TRAIL))
        return REFUSE("a trail is for an exact tally, and joins only with copies");
    if (declared->exact) return LF_OK;
    bool wide = lf_scalar_size(declared->scalar) == 8;
    if (way & TALLY_WARP && !l->device->limits.warps)
        return REFUSE("merging across a warp needs CUDA and sm_70");
    if (way & TALLY_SHARED && way & TALLY_WINDOW) return REFUSE("a whole copy needs no window");
    if (way & TALLY_NARROW && (wide != (declared->scalar < LF_FLOAT32) || way & TALLY_EXCHANGE))
        return REFUSE("narrow words are for long and float, with native adds");
    if (wide && !l->device->limits.doubles &&
        (way & TALLY_EXCHANGE || declared->scalar == LF_FLOAT64))
        return REFUSE("the device has no 64-bit atomics");
    return LF_OK;
}

static lf_status fit_tally(const launch *l, variant *v, size_t i, usage *used, lf_error *err)
{
    const launch_argument *a = &l->arguments[i];
    choice c = v->recipe.placement.of[i];
    if (check_tally_way(l, i, c, err)) return LF_ERR_INPUT;
    if (l->signature.arguments[i].exact) {
        size_t lanes = v->recipe.placement.of[KNOB_GROUP].way;
        if (c.way & TALLY_TRAIL)
            v->offsets[i] = take(&used->pool, 2 * sizeof(int) * c.slots * lanes);
        used->declared += 2 * sizeof(int) * choice_window(c);
        if (c.copies <= a->most_copies || !a->buffer.handle) return LF_OK;
        return REFUSE("there is room for %u copies", a->most_copies);
    }
    if (!a->item_size) return REFUSE("it was not bound");
    tally_types types = recipe_tally_types(&l->signature, &v->recipe, i);
    size_t near = lf_scalar_size(types.near), cells = tally_cells(a);
    if (c.way & TALLY_SHARED) v->offsets[i] = take(&used->pool, cells * near);
    if (c.way & TALLY_WINDOW) v->offsets[i] = take(&used->pool, c.slots * (near + sizeof(int)));
    uint64_t bytes = (c.copies - 1) * cells * lf_scalar_size(types.word);
    uint64_t budget =
        launch_threads(l) ? PRIVATE_BUDGET : l->device->info.memory_bytes / COPIES_SHARE;
    if (bytes <= budget) return LF_OK;
    return REFUSE("its copies need %.0f MB, and may take %.0f", (double)bytes / 1e6,
                  (double)budget / 1e6);
}

static lf_status fit_general(const launch *l, const variant *v, size_t knob, lf_error *err)
{
    unsigned value = v->recipe.placement.of[knob].way;
    bool cpu = launch_threads(l);
    if (knob == KNOB_GROUP && !cpu && (value > l->device->limits.group_size || value % 32))
        return REFUSE("a group is a multiple of 32 threads, up to %u",
                      l->device->limits.group_size);
    if (knob == KNOB_GRID && value == GRID_FULL && recipe_has_sums(&l->signature, &v->recipe))
        return REFUSE("this kernel's groups must stay resident");
    if (knob != KNOB_ITEMS) return LF_OK;
    if (cpu && !l->source->foreign && value != (l->split.scanned ? CPU_ITEMS : 1))
        return REFUSE("a built-in kernel is compiled for one number of items on the CPU");
    if (value > 1 && !l->split.scanned && (cpu || l->signature.stepped))
        return REFUSE("%s", l->split.obstacle);
    unsigned most = cpu ? MOST_CPU_ITEMS : MOST_GPU_ITEMS;
    return value > most ? REFUSE("a thread runs at most %u items abreast", most) : LF_OK;
}

static lf_status check_group_bytes(size_t bytes, size_t limit, lf_error *err)
{
    size_t room = limit > OWN_GROUP_BYTES ? limit - OWN_GROUP_BYTES : 0;
    if (bytes <= room) return LF_OK;
    return REFUSE("it needs %zu bytes of shared memory, of which a group has %zu", bytes, room);
}

static lf_status fit_knob(const launch *l, variant *v, size_t knob, usage *used, lf_error *err)
{
    const device_limits *limits = &l->device->limits;
    if (knob >= KNOB_ITEMS) return fit_general(l, v, knob, err);
    argument_kind kind =
        knob < l->signature.count ? l->signature.arguments[knob].kind : ARGUMENT_VALUE;
    if (kind == ARGUMENT_TABLE && fit_table(l, v, knob, used, err)) return LF_ERR_INPUT;
    if (kind == ARGUMENT_TALLY && fit_tally(l, v, knob, used, err)) return LF_ERR_INPUT;
    if (launch_threads(l)) return LF_OK;
    if (check_group_bytes(used->declared, limits->declared_bytes, err)) return LF_ERR_INPUT;
    return check_group_bytes(used->pool + used->declared, limits->group_bytes, err);
}

lf_status variant_fit(const launch *l, variant *v, lf_error *err)
{
    usage used = {};
    for (size_t knob = 0; knob < KNOBS; knob++) {
        if (!fit_knob(l, v, knob, &used, err)) continue;
        char name[CHOICE_NAME_SIZE];
        choice_name(&l->signature, launch_threads(l), knob, v->recipe.placement.of[knob], name);
        error_prefix(err, "%s=%s", knob_name(&l->signature, knob), name);
        return LF_ERR_INPUT;
    }
    if (v->recipe.experiment.pooled && !used.pool) used.pool = ALIGNMENT; /* OpenCL refuses 0. */
    if (used.pool > v->pool_bytes) v->pool_bytes = used.pool;
    return LF_OK;
}

char *variant_program(const launch *l, const variant *v, const kernel_frame *frame)
{
    recipe r = v->recipe;
    if (frame == &cpu_frame) { /* Its other choices are made at run time. */
        for (size_t i = 0; i < l->signature.count; i++)
            r.placement.of[i] = (choice){.way = r.placement.of[i].way & TALLY_DROPPED};
        r.placement.of[KNOB_GROUP] = (choice){};
    }
    return generate_program(&l->signature, &l->split, frame, &r);
}

static lf_status compile(const launch *l, variant *v, lf_error *err)
{
    static const kernel_frame *const frames[] = {
        [DEVICE_CPU] = &cpu_frame, [DEVICE_CUDA] = &cuda_frame, [DEVICE_OPENCL] = &opencl_frame};
    char *text = variant_program(l, v, frames[l->device->kind]);
    if (!text) return FAIL(err, LF_ERR_MEMORY, "no memory for a kernel's text");
    choice group = v->recipe.placement.of[KNOB_GROUP];
    build_options options = {{group.way, group.copies}, .rough = l->signature.stepped};
    lf_status status = device_build(l->device, text, options, &v->kernel, err);
    free(text);
    if (status != LF_ERR_INPUT) return status;
    if (!l->source->foreign) return LF_ERR_DEVICE;
    explain_refusal(&l->signature, err);
    return status;
}

lf_status variant_build(const launch *l, variant *v, lf_error *err)
{
    lf_device *device = l->device;
    lf_status status = variant_fit(l, v, err);
    if (!status && device->kind == DEVICE_CPU && !l->source->foreign)
        v->kernel.native = l->source->native[device->simd];
    else if (!status)
        status = compile(l, v, err);
    if (status) return status;
    v->facts = device->ops->inspect(device, &v->kernel, v->pool_bytes);
    if (v->facts.resident) return LF_OK;
    return FAIL(err, LF_ERR_DEVICE, "a group needs more registers or shared memory than %s has",
                device->info.id);
}

unsigned variant_lanes(const launch *l, const variant *v)
{
    unsigned width = launch_threads(l) ? PACKET_LANES : v->recipe.placement.of[KNOB_GROUP].way;
    return v->facts.resident * l->device->info.units * width;
}
