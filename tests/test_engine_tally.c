/* The exact tally by itself, against 128-bit integers that count its finest quantum. */
#include "place/options.h"
#include "place/tally.h"
#include "support/device.h"

#include <limits.h>
#include <math.h>
#include <string.h>

extern const kernel_source add_kernel, read_kernel;

/* Enough cells to span the CPU's tiles and to compete for the window's slots. */
enum { CELLS = 3001, CPU_THREADS = 3, FINEST = -EXACT_SHIFT * EXACT_MAIN };

static const choice placements[] = {{0, CPU_THREADS, 0},   {0, 1, 0},  {TALLY_WINDOW, 1, 64},
                                    {TALLY_WINDOW, 5, 64}, {0, 1, 64}, {TALLY_EXCHANGE, 1, 0},
                                    {TALLY_TRAIL, 2, 3}};

typedef struct trial {
    size_t count;
    float *values;
    uint32_t *noises, *cells;
    int start; /* What cell 0 holds beforehand, in all planes but the last of every copy. */

    lf_error err;
    launch *adding;
    device_buffer tally;
    slice_outcome added;
    __int128 *rounded; /* Each value. */
    int *words;        /* The host's copy of the tally. */
} trial;

static uint32_t draw(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 32);
}

static trial *new_trial(size_t room)
{
    trial *t = scratch(1, sizeof *t);
    t->values = scratch(room, sizeof *t->values);
    t->noises = scratch(room, sizeof *t->noises);
    t->cells = scratch(room, sizeof *t->cells);
    return t;
}

static void push(trial *t, uint32_t cell, double value, uint32_t noise)
{
    t->values[t->count] = (float)value;
    t->noises[t->count] = noise;
    t->cells[t->count++] = cell;
}

static __int128 worth(int word, size_t plane)
{
    return word * ((__int128)1 << EXACT_SHIFT * plane);
}

static void release_launch(void *l)
{
    launch_end(l);
}

static launch *new_launch(trial *t, lf_device *device, const kernel_source *source)
{
    launch *l = scratch(1, sizeof *l);
    launch_begin(l, device, source, &t->err);
    scratch_adopt(l, release_launch);
    return l;
}

static void run(launch *l, choice totals, size_t items, slice_outcome *outcome)
{
    placement p = placement_plain(l);
    p.of[launch_index(l, "totals")] = totals;
    launch_build(l, &p);
    CHECK(!launch_slice(l, (slice){.items = (unsigned)items}, outcome), "%s", l->err->message);
}

static void upload_words(trial *t)
{
    lf_device *device = t->adding->device;
    device_buffer to = t->tally;
    CHECK(!t->adding->status && !device->ops->write(device, to.handle, t->words, to.bytes, &t->err),
          "%s", t->err.message);
}

static void add_all(trial *t, choice way)
{
    lf_device *device = on_native_cpu() ? open_device("cpu", CPU_THREADS) : test_device();
    launch *l = t->adding = new_launch(t, device, &add_kernel);
    size_t bytes = t->count * sizeof(int);
    launch_table(l, "values", t->values, t->count, sizeof *t->values);
    launch_table(l, "noises", t->noises, t->count, sizeof *t->noises);
    launch_table(l, "cells", t->cells, t->count, sizeof *t->cells);
    launch_array(l, "quanta", bytes, (array_shape){.length = t->count});
    launch_array(l, "planes", bytes, (array_shape){.length = t->count});
    t->tally = tally_create(l, "totals", CELLS, way.copies);
    t->words = scratch(t->tally.bytes, 1);
    for (size_t i = 0; i < (size_t)way.copies * EXACT_PLANES; i++)
        if (i % EXACT_PLANES < EXACT_PLANES - 1) t->words[i * CELLS] = t->start;
    upload_words(t);
    run(l, way, t->count, &t->added);
    for (size_t plane = 0; plane < EXACT_PLANES - 1; plane++)
        t->added.sums[SUM_CHECK] += worth(t->start, plane) * way.copies;

    int *quanta = scratch(bytes, 1), *planes = scratch(bytes, 1);
    launch_read(l, "quanta", quanta, bytes);
    launch_read(l, "planes", planes, bytes);
    CHECK(!launch_read(l, "totals", t->words, t->tally.bytes), "%s", t->err.message);
    t->rounded = scratch(t->count, sizeof *t->rounded);
    for (size_t i = 0; i < t->count; i++) {
        assert_in_range(planes[i], 0, EXACT_PLANES - 2);
        t->rounded[i] = worth(quanta[i], planes[i]);
    }
}

/* Gives what tally_checks says. */
static bool read_all(trial *t, float values[CELLS])
{
    launch *l = new_launch(t, t->adding->device, &read_kernel);
    slice_outcome read;
    tally_lend(l, t->adding, "totals", t->added.sums);
    launch_array(l, "values", CELLS * sizeof(float), (array_shape){.length = CELLS});
    run(l, (choice){}, CELLS, &read);
    CHECK(!launch_read(l, "values", values, CELLS * sizeof(float)), "%s", t->err.message);
    return tally_checks(t->added.sums, read.sums);
}

/* The words hold the sum exactly, and the floats to their own precision. */
static void check_totals(trial *t, choice way, float values[CELLS])
{
    if (on_native_cpu())
        way = way.copies > 1 ? (choice){TALLY_PRIVATE, CPU_THREADS, 0} : (choice){0, 1, 0};
    add_all(t, way);
    CHECK(read_all(t, values), "a sound tally fails its check");
    __int128 *expected = scratch(CELLS, sizeof *expected);
    for (size_t plane = 0; plane < EXACT_PLANES - 1; plane++)
        expected[0] += worth(t->start, plane) * way.copies;
    for (size_t i = 0; i < t->count; i++)
        expected[t->cells[i]] += t->rounded[i];
    for (size_t cell = 0; cell < CELLS; cell++) {
        __int128 held = 0;
        for (size_t i = 0; i < (size_t)way.copies * EXACT_PLANES; i++)
            held += worth(t->words[i * CELLS + cell], i % EXACT_PLANES);
        double value = ldexp((double)expected[cell], FINEST);
        CHECK(held == expected[cell] && fabs(values[cell] - value) <= 0x1p-22 * fabs(value),
              "copies %u, window %u: cell %zu is off by %g and reads %a for %a", way.copies,
              way.slots, cell, (double)(held - expected[cell]), values[cell], value);
    }
}

TEST(rounding_is_within_one_part_in_128)
{
    enum { ORDERS = 96, LEAST = FINEST + 7 };
    static const double fractions[] = {1, 1 + 0x1p-22, 1 + 0x1p-8, 1.337, 2 - 0x1p-23};
    static const uint32_t noises[] = {0, 0x80000000, UINT32_MAX};
    trial *t = new_trial(ORDERS * LENGTH(fractions) * LENGTH(noises) * 2);
    for (int order = LEAST; order < LEAST + ORDERS; order++)
        for (size_t i = 0; i < LENGTH(fractions) * LENGTH(noises) * 2; i++)
            push(t, 0, ldexp(fractions[i / 2 / LENGTH(noises)], order) * (i % 2 ? -1 : 1),
                 noises[i / 2 % LENGTH(noises)]);
    add_all(t, placements[1]);
    for (size_t i = 0; i < t->count; i++) {
        double got = ldexp((double)t->rounded[i], FINEST);
        CHECK(fabs(got / t->values[i] - 1) <= 0x1p-7, "%a became %a", t->values[i], got);
    }
}

/* Evenly spaced noise takes chance out of it: the mean is right to one step of the noise. */
TEST(rounding_has_no_bias_even_below_the_finest_quantum)
{
    enum { STEP_BITS = 14, STEPS = 1 << STEP_BITS };
    static const double sizes[] = {0, 0.001, 0.3, 0.5, 0.999, 1, 2.5, 130.25};
    trial *t = new_trial(LENGTH(sizes) * 4 * STEPS);
    for (uint32_t cell = 0; cell < LENGTH(sizes) * 4; cell++) {
        double size = sizes[cell / 4] * (cell % 2 ? -1 : 1);
        /* Half of the cases are moved up to where the main plane takes them. */
        double value = cell / 2 % 2 ? size + copysign(200, size) : ldexp(size, FINEST);
        for (uint32_t step = 0; step < STEPS; step++)
            push(t, cell, value, (2 * step + 1) << (31 - STEP_BITS));
    }
    float values[CELLS];
    check_totals(t, placements[0], values);
    for (size_t cell = 0; cell < LENGTH(sizes) * 4; cell++) {
        double quantum = cell / 2 % 2 ? 1 : ldexp(1, FINEST), value = t->values[cell * STEPS];
        CHECK(fabs(values[cell] - value * STEPS) <= quantum, "%a has the mean %a", value,
              values[cell] / STEPS);
    }
}

/* Sixteen hot cells overflow a plane each, upwards, downwards, both ways at random, and both ways
 * in equal measure. If `crowded`, the others get values of any size and sign. */
static trial *mixed_trial(bool crowded)
{
    enum { ROUNDS = 4000, HOT = 16 };
    trial *t = new_trial((size_t)ROUNDS * HOT * 2);
    for (int round = 0; round < ROUNDS; round++) {
        for (int hot = 0; hot < HOT; hot++) {
            const double sizes[] = {1 + draw() * 0x1p-33, -1 - draw() * 0x1p-33,
                                    draw() * 0x1p-31 - 1, round < ROUNDS / 2 ? 1.5 : -1.5};
            push(t, hot, ldexp(sizes[hot % 4], FINEST + 30 + hot / 4 * EXACT_SHIFT), draw());
            double size = draw() * 0x1p-31 - 1, value = ldexp(size, (int)(draw() % 106) - 52);
            uint32_t cell = HOT + draw() % (CELLS - HOT - 1);
            if (crowded) push(t, cell, value, draw());
        }
    }
    return t;
}

static void check_placements(trial *t)
{
    float first[CELLS], values[CELLS];
    for (size_t i = 0; i < LENGTH(placements); i++) {
        check_totals(t, placements[i], i ? values : first);
        assert_true(t->added.sums[SUM_TOP_CARRIES] > 0);
        if (i) assert_memory_equal(values, first, sizeof first);
    }
}

/* A crowd may take all the window's slots, so only without it are they sure to overflow. */
TEST(every_placement_holds_the_exact_sum)
{
    check_placements(mixed_trial(true));
    check_placements(mixed_trial(false));
}

TEST(one_quantum_carries_through_every_plane)
{
    for (size_t i = 0; i < 2 * LENGTH(placements); i++) {
        trial *t = new_trial(1);
        t->start = i % 2 ? INT_MIN : INT_MAX;
        push(t, 0, ldexp(i % 2 ? -1 : 1, FINEST), 0x80000000);
        float values[CELLS];
        check_totals(t, placements[i / 2], values);
        assert_int_equal(t->added.sums[SUM_TOP_CARRIES], 1);
    }
}

TEST(a_flipped_bit_or_a_lost_carry_fails_the_check)
{
    trial *t = mixed_trial(true);
    float values[CELLS];
    check_totals(t, placements[0], values);
    for (size_t plane = 0; plane < (size_t)placements[0].copies * EXACT_PLANES; plane++) {
        /* The last cell is otherwise empty. */
        int *word = &t->words[plane * CELLS + (plane % 2 ? 5 : CELLS - 1)], sound = *word;
        const unsigned carry = 1u << (32 - EXACT_SHIFT), bits = (unsigned)sound;
        const unsigned faults[] = {bits ^ 1, bits ^ 1u << 24, bits ^ 1u << 31, bits - carry};
        for (size_t i = 0; i < LENGTH(faults); i++) {
            *word = (int)faults[i];
            upload_words(t);
            CHECK(!read_all(t, values), "fault %zu in plane %zu went unseen", i, plane);
        }
        *word = sound;
    }
    /* A carry that went to the wrong plane. */
    t->words[CELLS - 1] += 1 << (32 - EXACT_SHIFT);
    t->words[2 * CELLS - 1] -= 1 << (32 - EXACT_SHIFT);
    upload_words(t);
    CHECK(!read_all(t, values), "a misplaced carry went unseen");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(rounding_is_within_one_part_in_128),
        CASE(rounding_has_no_bias_even_below_the_finest_quantum),
        CASE(every_placement_holds_the_exact_sum),
        CASE(one_quantum_carries_through_every_plane),
        CASE(a_flipped_bit_or_a_lost_carry_fails_the_check),
    };
    return RUN_ON_DEVICE(tests);
}
