/* Splits the work on a mesh among threads, in ways that do not depend on their number. */
#include "base/parallel.h"
#include "photon/mesh_shape.h"

#include <stdlib.h>

void mesh_for_ranges(size_t count, parallel_range_task *task, void *shared)
{
    parallel_ranges(count, MESH_RANGE, 0, task, shared);
}

enum { MAX_HANDS = 32, ELEMENTS_PER_BIN = 2048 };

/* A counting sort. Each hand deals a range of elements, and has its own cursor in every bin. */
typedef struct dealer {
    const mesh_work *work;
    mesh_record_source *source;
    size_t hands;
    int bits;
    uint32_t *cursors;
    bool counting;
} dealer;

static void deal_hand(void *shared, size_t hand)
{
    const dealer d = *(const dealer *)shared;
    uint32_t *cursors = d.cursors + (hand << d.bits);
    size_t count = d.work->mesh->element_count, end = count * (hand + 1) / d.hands;
    for (size_t element = count * hand / d.hands; element < end; element++) {
        if (d.work->states[element] == ELEMENT_LEFT_OUT) continue;
        mesh_record records[4];
        uint32_t ranks[4];
        int made = d.source(d.work, (uint32_t)element, records, ranks);
        for (int i = 0; i < made; i++) {
            mesh_record *place = d.work->records + cursors[ranks[i] >> (32 - d.bits)]++;
            if (d.counting) continue;
            *place = records[i];
            __builtin_prefetch(place + 4, 1); /* Too many streams for the hardware to follow. */
        }
    }
}

bool mesh_deal(const mesh_work *work, mesh_record_source *source, mesh_bins *bins)
{
    size_t count = work->mesh->element_count;
    dealer d = {work, source, .hands = count / MESH_RANGE + 1, .bits = 1, .counting = true};
    if (d.hands > MAX_HANDS) d.hands = MAX_HANDS;
    while (d.bits < MESH_MAX_BIN_BITS && count >> d.bits > ELEMENTS_PER_BIN)
        d.bits++;
    bins->count = (size_t)1 << d.bits;
    d.cursors = calloc(d.hands * bins->count, sizeof *d.cursors);
    if (!d.cursors) return false;
    parallel_for(d.hands, 0, deal_hand, &d);

    uint32_t total = 0;
    for (size_t bin = 0; bin < bins->count; bin++) {
        bins->starts[bin] = total;
        for (size_t hand = 0; hand < d.hands; hand++) {
            uint32_t *cursor = &d.cursors[hand * bins->count + bin], held = *cursor;
            *cursor = total;
            total += held;
        }
    }
    bins->starts[bins->count] = total;
    d.counting = false;
    parallel_for(d.hands, 0, deal_hand, &d);
    free(d.cursors);
    return true;
}
