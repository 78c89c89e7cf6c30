#include "place/memo.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_SIZE = 4096 };

/* Half a doubling wide. */
static int bucket_of(uint64_t count)
{
    return (int)(2 * log2((double)count + 1));
}

/* Sizes in one bucket may lie on both sides of a capacity, so this goes into the key too. */
static unsigned legal_options(const launch *l, size_t knob)
{
    placement plain = placement_plain(l);
    choice options[MOST_OPTIONS];
    unsigned legal = 0;
    for (size_t i = placement_options(l, &plain, knob, options); i--;) {
        variant v = variant_of(l, &plain);
        v.recipe.placement.of[knob] = options[i];
        legal = legal << 1 | !variant_fit(l, &v, nullptr);
    }
    return legal;
}

cache_key memo_key(const launch *l, uint64_t items, const lf_tuning *tuning, const char *traits)
{
    const lf_device_info *info = &l->device->info;
    knob_set knobs = placement_knobs(l);
    char sizes[TEXT_SIZE];
    /* The length of a stepped run does not change what suits it. */
    int used = sprintf(sizes, "%u %d %d", info->units, l->checked,
                       l->signature.stepped ? 0 : bucket_of(items));
    for (size_t i = 0; i < l->signature.count; i++) {
        bool placed = knobs & KNOB_BIT(i);
        used +=
            sprintf(sizes + used, " %d:%d:%x", l->constants[i],
                    placed || !l->signature.stepped ? bucket_of(l->arguments[i].shape.length) : 0,
                    placed && !l->signature.stepped ? legal_options(l, i) : 0);
    }
    return cache_key_of((const char *[]){"placement", LIGHTFAST_VERSION, info->name, info->driver,
                                         l->source->text, sizes, tuning->pins ? tuning->pins : "",
                                         tuning->tag ? tuning->tag : "", traits ? traits : "",
                                         nullptr});
}

bool memo_get(const launch *l, cache_key key, memo *m)
{
    char *text, *rest;
    size_t size;
    if (!cache_get(key, &text, &size)) return false;
    text[size] = 0; /* The checksum stood there. */
    memo found = *m;
    knob_set named = 0;
    found.items_per_ms = strtod(text, &rest);
    found.progress = (unsigned)strtoul(rest, &rest, 10);
    bool good =
        !placement_read(&l->signature, launch_threads(l), rest, &found.placement, &named, nullptr);
    free(text);
    variant v = variant_of(l, &found.placement);
    if (!good || variant_fit(l, &v, nullptr)) return false;
    *m = found;
    return true;
}

void memo_put(const launch *l, cache_key key, const memo *m)
{
    char text[TEXT_SIZE];
    /* A whole number, whose spelling no locale changes. */
    int used = sprintf(text, "%.0f %u ", fmin(m->items_per_ms, 1e18), m->progress);
    placement_describe(l, &m->placement, text + used, sizeof text - (size_t)used);
    cache_put(key, text, strlen(text), CACHE_CAP_BYTES);
}
