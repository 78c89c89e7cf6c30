/* Which cause `why` names. The traces are real, but the times come from a model of a device in
 * which one cost has been planted, so that nothing depends on a clock. */
#include "place/kernel.h"
#include "support/device.h"
#include "why/trace.h"

#include <math.h>
#include <string.h>

enum { ITEMS = 2048, ENTRIES = 4096, TABLE = 0, LINKS = 1, TALLY = 2 };

/* It reads `table` with a stride, follows `links` to their end, and adds in runs of three. */
static const char text[] = "KERNEL(k, TABLE(float, table), TABLE(uint, links), TALLY(uint, "
                           "counts), VALUE(uint, stride)) {\n"
                           "    float sum = AT(table, ITEM * stride % LEN(table));\n"
                           "    for (uint at = ITEM % 4; at; at = AT(links, at)) sum++;\n"
                           "    for (int i = 0; i < 3; i++) ADD(counts, ITEM % 2, sum > 0);\n"
                           "}\n";

/* What a variant does to the array whose knob is turned. */
typedef struct use {
    unsigned way;
    double entries; /* That its indices can reach. */
    bool bent, spread, copied;
    size_t pool_bytes;
} use;

typedef double cost_model(use u);

typedef struct bench {
    rig rig;
    launch launch;
    track track;
    lf_error err;
    size_t knob;
    cost_model *cost;
} bench;

static void race_on_paper(rig *r, runner *runners, size_t count, bool)
{
    const bench *b = r->state;
    for (runner *one = runners; one < runners + count; one++) {
        const recipe *made = &one->variant.recipe;
        lf_error err;
        if (variant_fit(r->launch, &one->variant, &err))
            snprintf(one->out, sizeof one->out, "%.200s", err.message);
        bool bent = made->experiment.bent;
        unsigned reach = bent ? one->keep | made->experiment.spread : KEEP_ALL;
        one->ms = b->cost((use){made->placement.of[b->knob].way, fmin(ENTRIES, reach + 1.0), bent,
                                made->experiment.spread, made->experiment.copied,
                                one->variant.pool_bytes});
        one->laps = 1;
    }
}

static void close_bench(void *opened)
{
    bench *b = opened;
    track_close(&b->track);
    launch_end(&b->launch);
}

static void free_kernel(void *kernel)
{
    lf_kernel_free(kernel);
}

static bench *open_bench(unsigned stride)
{
    /* From 3 to 2 to 1 to the end. Read in place of any other, entry 0 leads back to 1. */
    static const unsigned links[ENTRIES] = {1, 0, 1, 2};
    static const float table[ENTRIES];
    static unsigned counts[2], step;
    step = stride;
    const lf_argument arguments[] = {{"table", (void *)table, ENTRIES, false},
                                     {"links", (void *)links, ENTRIES, false},
                                     {"counts", counts, LENGTH(counts), false},
                                     {"stride", &step, 1, false}};
    bench *b = scratch(1, sizeof *b);
    lf_kernel *kernel;
    CHECK(!lf_kernel_create(text, "k.c", &kernel, &b->err), "%s", b->err.message);
    scratch_adopt(kernel, free_kernel);
    kernel_launch(&b->launch, test_device(), kernel, arguments, LENGTH(arguments),
                  &(lf_kernel_params)LF_KERNEL_DEFAULTS, &b->err);
    lf_status status = track_open(&b->track, &b->launch, 0, ITEMS, INFINITY);
    scratch_adopt(b, close_bench);
    CHECK(!status, "%s", b->err.message);
    b->rig = (rig){&b->launch, &b->track, ITEMS, 0, race_on_paper, b};
    return b;
}

static void free_why(void *why)
{
    lf_why_free(why);
}

static const lf_why *investigate(size_t knob, unsigned stride, cost_model *cost)
{
    bench *b = open_bench(stride);
    b->knob = knob;
    b->cost = cost;
    b->rig.fixed = ~KNOB_BIT(knob);
    const placement *plain = &b->track.plain.recipe.placement;
    lf_why *why;
    CHECK(!why_investigate(&b->rig, plain, plain, &why), "%s", b->err.message);
    scratch_adopt(why, free_why);
    assert_int_equal(why->ranking_count, 1);
    return why;
}

static const lf_gap *check_cause(const lf_why *why, const char *slow, lf_cause expected)
{
    const lf_ranking *r = why->rankings;
    assert_true(why->matters);
    for (const lf_gap *gap = r->gaps; gap < r->gaps + r->gap_count; gap++) {
        if (strcmp(gap->slow->choice, slow) != 0) continue;
        lf_cause found = gap->explanation ? gap->explanation->cause : LF_UNEXPLAINED;
        CHECK(found == expected, "%s is put down to %s, not %s", slow, lf_cause_name(found),
              lf_cause_name(expected));
        return gap;
    }
    CHECK(false, "%s is not behind", slow);
    return nullptr;
}

#define MODEL(name, cost)     \
    static double name(use u) \
    {                         \
        return 1 + (cost);    \
    }

MODEL(level, 0.1 * (u.way == TABLE_CONSTANT))
MODEL(small_cache, 9 * (u.way == TABLE_CONSTANT && u.entries > 512))
MODEL(serial_reads, (u.way == TABLE_CONSTANT) * (fmin(u.entries, 32) - 1))
MODEL(banks, 9 * (u.way == TABLE_SHARED && !u.spread && u.entries > 32))
MODEL(dear_copy, 3 * (u.way >= TABLE_SHARED || u.copied))
MODEL(few_groups, 3 * (u.pool_bytes > 8192))
MODEL(mystery, 2 * (u.way == TABLE_TEXTURE))
MODEL(hidden_by_bending, 2 * (u.way == TABLE_TEXTURE && !u.bent))
MODEL(collisions, 9 * (!u.way && !u.spread))
MODEL(dear_adds, 9 * !(u.way & (TALLY_MERGE | TALLY_DROPPED)))

TEST(each_planted_cost_of_reading_is_named)
{
    if (on_native_cpu()) skip();
    const lf_gap *gap =
        check_cause(investigate(TABLE, 33, small_cache), "constant", LF_CAUSE_FOOTPRINT);
    assert_string_equal(gap->explanation->change, "folded into 2 KiB");
    check_cause(investigate(TABLE, 33, serial_reads), "constant", LF_CAUSE_ADDRESSES);
    check_cause(investigate(TABLE, 32, banks), "shared", LF_CAUSE_BANK_CONFLICTS);
    check_cause(investigate(TABLE, 33, dear_copy), "shared", LF_CAUSE_STAGING);
    check_cause(investigate(TABLE, 33, few_groups), "async", LF_CAUSE_OCCUPANCY);
}

TEST(each_planted_cost_of_adding_is_named)
{
    check_cause(investigate(TALLY, 1, dear_adds), "atomic", LF_CAUSE_ADDS);
    const lf_why *why = investigate(TALLY, 1, collisions);
    assert_null(strstr(why->best, "atomic"));
    check_cause(why, "atomic", LF_CAUSE_COLLISIONS);
}

TEST(a_gap_that_no_experiment_closes_is_unexplained)
{
    if (on_native_cpu()) skip();
    const lf_gap *gap = check_cause(investigate(TABLE, 33, mystery), "texture", LF_UNEXPLAINED);
    assert_true(gap->experiment_count >= 2);
    gap = check_cause(investigate(TABLE, 33, hidden_by_bending), "texture", LF_UNEXPLAINED);
    assert_non_null(strstr(gap->experiments->discarded, "before any index was changed"));
}

/* With one address, the walk along the links would never end. */
TEST(an_experiment_that_changes_the_work_is_discarded)
{
    if (on_native_cpu()) skip();
    const lf_gap *gap =
        check_cause(investigate(LINKS, 1, serial_reads), "constant", LF_UNEXPLAINED);
    assert_non_null(strstr(gap->experiments->discarded, "other work"));
}

TEST(small_gaps_do_not_matter)
{
    const lf_why *why = investigate(on_native_cpu() ? TALLY : TABLE, 1, level);
    assert_false(why->matters);
    assert_int_equal(why->rankings->gap_count, 0);
}

TEST(a_trace_counts_what_the_kernel_does)
{
    static const struct {
        unsigned stride;
        double addresses, conflicts, entries;
    } cases[] = {
        {0, 1, 1, 1}, {1, 32, 1, ITEMS}, {2, 32, 2, ENTRIES - 1}, {32, 32, 32, ENTRIES - 31}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        trace t;
        trace_kernel(&open_bench(cases[i].stride)->track, &t);
        const lf_access *table = &t.of[TABLE], *counts = &t.of[TALLY];
        CHECK(table->addresses == cases[i].addresses &&
                  table->bank_conflicts == cases[i].conflicts &&
                  table->span_bytes == cases[i].entries * sizeof(float) && table->per_item == 1,
              "stride %u: %g addresses, %g conflicts, %zu bytes", cases[i].stride, table->addresses,
              table->bank_conflicts, table->span_bytes);
        assert_true(counts->run_length == 3 && counts->hottest_share == 0.5 && counts->diverged);
        assert_true(t.of[LINKS].per_item == 1.5 && t.accesses == ITEMS * 5.5 && t.longest == 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_planted_cost_of_reading_is_named),
        CASE(each_planted_cost_of_adding_is_named),
        CASE(a_gap_that_no_experiment_closes_is_unexplained),
        CASE(an_experiment_that_changes_the_work_is_discarded),
        CASE(small_gaps_do_not_matter),
        CASE(a_trace_counts_what_the_kernel_does),
    };
    return RUN_ON_DEVICE(tests);
}
