/* Several devices, teams, shards and sittings give the bytes of one run on one device. */
#include "base/file.h"
#include "base/packing.h"
#include "support/files.h"
#include "support/post.h"
#include "support/results.h"

#include <ftw.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

typedef enum flavour {
    PLAIN,
    IN_A_MESH,
    TWO_SOURCES,
    CAPPED,
    RETRACED,
    NO_FIELD,
    DIVISIBLE_FLAVOURS,
    ERROR_MAP = DIVISIBLE_FLAVOURS,
    REGION_TARGET,
    READING_TARGET,
    UNTIL_FULL,
    FLAVOURS
} flavour;

static const char *const flavour_names[] = {
    "plain",    "mesh",      "two sources",   "capped",         "retraced",
    "no field", "error map", "region target", "reading target", "until full"};

typedef struct trial {
    const char *name;
    lf_scene *scene;
    lf_run_params params;
    lf_scale scale;
    lf_scale_report report;
    lf_error err;
    unsigned calls_left; /* Of progress, before it cancels. */
    uint64_t latest;
} trial;

/* PoCL would compile a kernel for each of the others. */
static flavour flavours(flavour end)
{
    return on_native_cpu() || at_full_size() ? end : PLAIN + 1;
}

static void release_scene(void *scene)
{
    lf_scene_free(scene);
}

static void release_result(void *result)
{
    lf_result_free(result);
}

static void set_flavour(world *w, flavour f)
{
    static bool region[12 * 10 * 9] = {[6 + 12 * (5 + 10 * 3)] = true};
    lf_run_params *p = &w->params;
    p->save_reflectance = p->save_arrivals = f != PLAIN;
    if (f == IN_A_MESH) w->def.mesh.basis = LF_BASIS_NODES;
    if (f == TWO_SOURCES) {
        w->def.more_sources = &w->def.source;
        w->def.more_source_count = 1;
        p->separate_sources = true;
        p->omega = 1e9;
        p->quantity = LF_FLUENCE;
    }
    if (f == CAPPED || f == UNTIL_FULL) p->max_records = f == CAPPED ? 20 : 300;
    if (f == RETRACED) p->quantity = LF_JACOBIAN;
    p->save_field = f != NO_FIELD;
    p->save_errors = f == ERROR_MAP;
    p->stop_when_full = f == UNTIL_FULL;
    if (f == REGION_TARGET) p->target = (lf_target){0.15, region, nullptr};
    if (f == READING_TARGET) p->target.error = 0.07;
}

static trial *trial_of(world *w, const char *name)
{
    trial *t = scratch(1, sizeof *t);
    lf_scene_def def = world_def(w);
    CHECK(!lf_scene_create(&def, &t->scene, &t->err), "%s", t->err.message);
    scratch_adopt(t->scene, release_scene);
    t->name = name;
    t->params = w->params;
    t->params.photons = lf_device_describe(test_device())->gpu ? 4000003 : 5003;
    t->params.tuning.pins = "turns=6"; /* Many slices, to stop and share between. */
    t->scale = (lf_scale)LF_SCALE_DEFAULTS;
    t->scale.report = &t->report;
    return t;
}

static trial *new_trial(flavour f)
{
    world *w = world_tissue(f == IN_A_MESH ? MESH : VOXELS);
    set_flavour(w, f);
    return trial_of(w, flavour_names[f]);
}

static const lf_result *kept(const trial *t, lf_status status, lf_result *result)
{
    CHECK(!status, "%s: %s", t->name, t->err.message);
    scratch_adopt(result, release_result);
    return result;
}

static const lf_result *alone(trial *t)
{
    lf_run_params params = t->params;
    params.progress = nullptr;
    params.tuning.pins = nullptr;
    lf_result *r;
    lf_status status = lf_run(test_device(), t->scene, &params, &r, &t->err);
    return kept(t, status, r);
}

static lf_status try_scaled(trial *t, lf_result **out)
{
    return lf_run_scaled(test_device(), t->scene, &t->params, &t->scale, out, &t->err);
}

static const lf_result *scaled(trial *t)
{
    lf_result *r;
    lf_status status = try_scaled(t, &r);
    return kept(t, status, r);
}

static void check_equal(const trial *t, const lf_result *a, const lf_result *b)
{
    check_same_bytes(a, b, t->name);
    assert_true(a->target_met == b->target_met && a->target_error == b->target_error);
    assert_true(!a->errors == !b->errors && !a->arrivals == !b->arrivals);
    if (b->errors) assert_memory_equal(a->errors, b->errors, b->field_count * sizeof(float));
    if (b->arrivals)
        assert_memory_equal(a->arrivals, b->arrivals, b->record_count * sizeof(lf_arrival));
    if (b->shares) assert_memory_equal(a->shares, b->shares, b->share_count * sizeof(lf_share));
    if (b->surface) assert_memory_equal(a->surface, b->surface, b->face_count * sizeof(float));
}

static void check_fails(const trial *t, lf_status got, lf_status wanted, const char *text)
{
    CHECK(got == wanted && strstr(t->err.message, text), "status %d, \"%s\"; wanted %d, \"%s\"",
          got, got ? t->err.message : "", wanted, text);
}

static void check_run_fails(trial *t, lf_status wanted, const char *text)
{
    lf_result *r;
    check_fails(t, try_scaled(t, &r), wanted, text);
    assert_null(r);
}

static lf_device *another_device(void)
{
    return open_device(lf_device_describe(test_device())->id, 1);
}

static void add_devices(trial *t, size_t count)
{
    lf_device **devices = scratch(count, sizeof(lf_device *));
    for (size_t i = 0; i < count; i++)
        devices[i] = another_device();
    t->scale.more_devices = devices;
    t->scale.more_device_count = count;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static void release_folder(void *folder)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* In a new folder. */
static char *new_path(const char *name)
{
    enum { ROOM = 64 };
    char *folder = scratch(ROOM, 1), *path = scratch(ROOM, 1);
    snprintf(folder, ROOM, "/tmp/lightfast-XXXXXX");
    assert_non_null(mkdtemp(folder));
    scratch_adopt(folder, release_folder);
    snprintf(path, ROOM, "%s/%s", folder, name);
    return path;
}

static bool count_down(void *user, uint64_t done, uint64_t all)
{
    trial *t = user;
    if (done > all || (done < t->latest && t->params.quantity != LF_JACOBIAN)) abort();
    t->latest = done;
    return t->calls_left-- > 0;
}

static void cancel_after(trial *t, unsigned calls)
{
    t->params.progress = count_down;
    t->params.progress_user = t;
    t->calls_left = calls;
}

TEST(several_devices_give_the_bytes_of_one)
{
    for (flavour f = PLAIN; f < flavours(FLAVOURS); f++) {
        trial *t = new_trial(f);
        const lf_result *expected = alone(t);
        assert_int_equal(expected->photons<t->params.photons, f> ERROR_MAP);
        add_devices(t, 1 + f % 2);
        const lf_result *r = scaled(t);
        check_equal(t, r, expected);
        assert_true(r->threads > expected->threads);
    }
}

TEST(devices_must_be_distinct_and_of_one_kind)
{
    trial *t = new_trial(PLAIN);
    t->scale.more_devices = (lf_device *[]){test_device()};
    t->scale.more_device_count = 1;
    check_run_fails(t, LF_ERR_INPUT, "its own handle");
    if (on_native_cpu()) return;
    t->scale.more_devices = (lf_device *[]){open_device("cpu", 1)};
    check_run_fails(t, LF_ERR_INPUT, "different kinds");
}

typedef struct rank {
    trial *trial; /* nullptr declines. */
    lf_device *device;
    const lf_team *team;
    lf_status status;
    pthread_t thread;
} rank;

static void *follow(void *user)
{
    rank *r = user;
    if (r->trial)
        r->status = lf_follow(r->device, r->trial->scene, &r->trial->params, r->team, nullptr);
    else
        lf_team_decline(r->team, "no input");
    return nullptr;
}

/* Ranks 1 and 2 follow with `first` and `second`. */
static lf_status try_team(trial *t, trial *first, trial *second, lf_result **out)
{
    lf_team *teams = post_teams(3);
    rank ranks[] = {{first, another_device(), .team = &teams[1]},
                    {second, another_device(), .team = &teams[2]}};
    for (size_t i = 0; i < LENGTH(ranks); i++)
        assert_int_equal(pthread_create(&ranks[i].thread, nullptr, follow, &ranks[i]), 0);
    t->scale.team = teams;
    lf_status status = try_scaled(t, out);
    for (size_t i = 0; i < LENGTH(ranks); i++)
        pthread_join(ranks[i].thread, nullptr);
    if (!status) assert_true(!ranks[0].status && !ranks[1].status);
    t->scale.team = nullptr;
    return status;
}

TEST(a_team_gives_the_bytes_of_one_with_the_seed_of_rank_0)
{
    for (flavour f = PLAIN; f < flavours(FLAVOURS); f++) {
        trial *t = new_trial(f), *other = new_trial(f);
        other->params.seed = 99;
        lf_result *r;
        lf_status status = try_team(t, other, other, &r);
        check_equal(t, kept(t, status, r), alone(t));
        assert_in_range(t->report.shared, 1, r->photons);
    }
}

TEST(a_rank_that_cannot_follow_fails_the_run_and_nobody_waits)
{
    trial *t = new_trial(PLAIN);
    world *w = world_tissue(VOXELS);
    paint(w, (vec){0, 0, 8}, (vec){1, 1, 9}, 2);
    lf_result *r;
    check_fails(t, try_team(t, t, trial_of(w, ""), &r), LF_ERR_INPUT, "rank 2: has another scene");
    check_fails(t, try_team(t, nullptr, t, &r), LF_ERR_INPUT, "rank 1: no input");
    trial *bad = new_trial(PLAIN);
    bad->params.photons = 0;
    check_fails(bad, try_team(bad, t, t, &r), LF_ERR_INPUT, "photons");
    cancel_after(bad = new_trial(PLAIN), 0);
    check_fails(bad, try_team(bad, t, t, &r), LF_ERR_CANCELLED, "cancelled");
}

static const char *make_shard(trial *t, unsigned number, unsigned count)
{
    char name[16];
    snprintf(name, sizeof name, "%uof%u", number, count);
    lf_shard shard = {number, count, new_path(name), "a note"};
    CHECK(!lf_run_shard(test_device(), t->scene, &t->params, &t->scale, &shard, &t->err), "%s: %s",
          t->name, t->err.message);
    return shard.path;
}

static const lf_result *merged(trial *t, lf_device *device, const char *const *paths, size_t count)
{
    lf_result *r;
    lf_status status = lf_merge(device, t->scene, &t->params, paths, count, true, &r, &t->err);
    return kept(t, status, r);
}

static void check_merge_fails(trial *t, const char *a, const char *b, const char *text)
{
    lf_result *r;
    check_fails(t,
                lf_merge(test_device(), t->scene, &t->params, (const char *[]){a, b}, b ? 2 : 1,
                         true, &r, &t->err),
                LF_ERR_INPUT, text);
}

TEST(uneven_shards_in_any_order_give_the_bytes_of_one_run)
{
    for (flavour f = PLAIN; f < flavours(DIVISIBLE_FLAVOURS); f++) {
        trial *t = new_trial(f);
        const char *paths[] = {make_shard(t, 6, 6), make_shard(t, 1, 2), make_shard(t, 5, 6),
                               nullptr};
        add_devices(t, 1);
        paths[3] = make_shard(t, 4, 6);
        const lf_result *expected = alone(t);
        check_equal(t, merged(t, test_device(), paths, LENGTH(paths)), expected);
        if (!on_native_cpu() && f != RETRACED)
            check_equal(t, merged(t, open_device("cpu", 1), paths, LENGTH(paths)), expected);
    }
}

TEST(shards_refuse_what_needs_all_photons_in_order)
{
    static const char *const names[] = {"save_errors", "target.error", "target.error",
                                        "stop_when_full"};
    lf_shard shard = {1, 2, new_path("s"), nullptr};
    for (flavour f = DIVISIBLE_FLAVOURS; f < FLAVOURS; f++) {
        trial *t = new_trial(f);
        check_fails(t, lf_run_shard(test_device(), t->scene, &t->params, nullptr, &shard, &t->err),
                    LF_ERR_UNSUPPORTED, names[f - DIVISIBLE_FLAVOURS]);
    }
    assert_false(file_is_regular(shard.path));
}

TEST(missing_repeated_and_mismatched_shards_are_named)
{
    trial *t = new_trial(PLAIN);
    t->params.photons = 500;
    const char *first = make_shard(t, 1, 5), *third = make_shard(t, 3, 5);
    check_merge_fails(t, third, first, "missing: shard 2/5, shards 4/5 to 5/5");
    check_merge_fails(t, first, make_shard(t, 2, 2), "missing: photons 101 to 250");
    check_merge_fails(t, first, first, "1of5\" (shard 1/5) repeats photons of");
    check_merge_fails(t, third, make_shard(t, 1, 2), "3of5\" (shard 3/5) repeats photons of");

    trial other = *t;
    other.params.seed = 2;
    check_merge_fails(t, first, make_shard(&other, 2, 5), "2of5\" has another seed: 2, not 1");
    other = *t;
    other.params.photons = 501;
    check_merge_fails(t, first, make_shard(&other, 2, 5), "2of5\" belongs to a run of 501");
    other = *t;
    other.params.max_records = 5;
    check_merge_fails(&other, first, nullptr, "1of5\" has other settings");
    if (on_native_cpu()) return;
    lf_shard on_cpu = {2, 5, new_path("cpu"), nullptr};
    assert_false(
        lf_run_shard(open_device("cpu", 1), t->scene, &t->params, nullptr, &on_cpu, nullptr));
    check_merge_fails(t, first, on_cpu.path, "cpu\" has another kind of device");
    lf_result *r;
    check_fails(t,
                lf_merge(test_device(), t->scene, &t->params, &on_cpu.path, 1, false, &r, &t->err),
                LF_ERR_INPUT, "cpu\" has another kind of device");
}

static void change_scene(world *w, int change)
{
    switch (change) {
    case 0: paint(w, (vec){11, 9, 8}, (vec){12, 10, 9}, 2); break;
    case 1: w->media[3].g = 0.51f; break;
    case 2: w->def.source.param1[0] = 2.01; break;
    case 3: w->detectors[1].radius = 3.01; break;
    case 4: w->def.gate_count = 4; break;
    case 5: w->def.reflect = !w->def.reflect; break;
    case 6: w->def.source.weight = 2; break;
    default: w->media[0].n = 1.01f;
    }
}

SCENARIO(any_change_to_the_scene_is_noticed)
{
    trial *t = trial_of(world_tissue(kind), "");
    t->params.photons = 100;
    const char *path = make_shard(t, 1, 1);
    for (int change = 0; change < 8; change++) {
        world *w = world_tissue(kind);
        change_scene(w, change);
        check_merge_fails(trial_of(w, ""), path, nullptr, "has another scene");
    }
}

/* With `reseal` the checksum is right, so each count in the file must be checked by itself. */
static const char *altered(const char *data, size_t size, size_t at, bool reseal)
{
    char *copy = memcpy(scratch(size + 1, 1), data, size), *path = new_path("bad");
    copy[at] ^= 0x40;
    if (reseal) {
        packer all;
        packer_begin(&all, nullptr);
        pack(&all, copy, size - sizeof(digest), 1);
        digest seal = packer_digest(&all);
        memcpy(copy + size - sizeof seal, &seal, sizeof seal);
    }
    assert_false(file_write(path, copy, size, nullptr));
    return path;
}

TEST(damaged_shards_are_named)
{
    enum { FIRST = 408, NOTE_BYTES = 440, SUMS = 448 + 6, ROW_COUNT = SUMS + 12 * 16 + 8 };
    trial *t = new_trial(PLAIN);
    t->params.photons = 500;
    char *data;
    size_t size;
    assert_false(file_read(make_shard(t, 1, 1), &data, &size, nullptr));
    scratch_adopt(data, free);

    for (size_t at = 16; at < size; at += size / 13) {
        check_merge_fails(t, altered(data, size, at, false), nullptr, "bad\" is damaged");
        check_merge_fails(t, altered(data, at, at, false), nullptr,
                          "bad\" is damaged or cut short");
    }
    check_merge_fails(t, altered(data, 0, 0, false), nullptr, "is not a shard");
    check_merge_fails(t, altered(data, size, 8, true), nullptr, "has version 65 of the format");
    check_merge_fails(t, altered(data, size, 16, true), nullptr, "another version of Lightfast");
    const size_t counts[] = {FIRST + 7,     NOTE_BYTES + 7, SUMS,     SUMS + 15,
                             ROW_COUNT + 4, ROW_COUNT + 7,  size - 49};
    for (size_t i = 0; i < LENGTH(counts); i++)
        check_merge_fails(t, altered(data, size, counts[i], true), nullptr, "do not fit the run");

    lf_result *r;
    const char *digit = altered(data, size, size - 52 - 256, true);
    check_fails(t, lf_merge(test_device(), t->scene, &t->params, &digit, 1, true, &r, &t->err),
                LF_ERR_CHECK, "does not hold what was added");
}

TEST(a_run_that_is_cancelled_again_and_again_gives_the_same_bytes)
{
    for (flavour f = PLAIN; f < flavours(FLAVOURS); f++) {
        trial *t = new_trial(f);
        t->scale.checkpoint = new_path("run");
        t->scale.resume = true;
        add_devices(t, 1);
        lf_result *r;
        unsigned sittings = 0;
        for (lf_status status = LF_ERR_CANCELLED; status == LF_ERR_CANCELLED; sittings++) {
            uint64_t saved = t->report.saved;
            t->scale.more_device_count = sittings % 3 == 1;
            cancel_after(t, sittings);
            status = try_scaled(t, &r);
            assert_true(t->report.resumed == saved && t->report.saved >= saved);
            if (status != LF_ERR_CANCELLED) kept(t, status, r);
        }
        assert_true(sittings > 1);
        const lf_result *expected = alone(t);
        check_equal(t, r, expected);

        cancel_after(t, 0); /* A finished run has nothing left to do. */
        if (f != RETRACED) check_equal(t, scaled(t), expected);
    }
}

TEST(photons_can_be_added_unless_batches_are_shares_of_them)
{
    for (flavour f = PLAIN; f < flavours(FLAVOURS); f++) {
        trial *t = new_trial(f), brief = *t;
        brief.params.photons = 1500;
        brief.scale.checkpoint = t->scale.checkpoint = new_path("run");
        brief.scale.checkpoint_s = 1000;
        scaled(&brief);
        t->scale.resume = brief.scale.resume = true;
        if (f == ERROR_MAP || f == REGION_TARGET) {
            check_run_fails(t, LF_ERR_INPUT, "has other settings");
            continue;
        }
        check_equal(t, scaled(t), alone(t));
        assert_int_equal(t->report.resumed, 1500);
        check_run_fails(&brief, LF_ERR_INPUT, "more than the 1500 asked for");
    }
}

TEST(a_team_saves_as_it_goes_and_when_any_rank_is_cancelled)
{
    trial *t = new_trial(PLAIN), *tired = new_trial(PLAIN), *fresh = new_trial(PLAIN);
    t->scale.checkpoint = new_path("run");
    t->scale.checkpoint_s = 1e-3;
    t->params.photons *= 4;
    cancel_after(tired, 0);
    lf_result *r;
    check_fails(t, try_team(t, tired, fresh, &r), LF_ERR_CANCELLED, "cancelled");
    assert_in_range(t->report.saved, 1, t->params.photons - 1);
    t->scale.resume = true;
    t->scale.checkpoint_s = 0.02;
    lf_status status = try_team(t, fresh, fresh, &r);
    check_equal(t, kept(t, status, r), alone(t));
}

TEST(a_shard_resumes_and_then_drops_its_checkpoint)
{
    trial *t = new_trial(PLAIN);
    const char *paths[] = {make_shard(t, 1, 2), new_path("second")};
    t->scale.checkpoint = new_path("run");
    t->scale.resume = true;
    cancel_after(t, 1);
    lf_shard shard = {2, 2, paths[1], nullptr}, wrong = {1, 2, paths[1], nullptr};
#define TRY(shard) lf_run_shard(test_device(), t->scene, &t->params, &t->scale, shard, &t->err)
    check_fails(t, TRY(&shard), LF_ERR_CANCELLED, "cancelled");
    t->params.progress = nullptr;
    check_fails(t, TRY(&wrong), LF_ERR_INPUT, "belongs to another shard");
    assert_int_equal(TRY(&shard), LF_OK);
    assert_true(t->report.resumed && !file_is_regular(t->scale.checkpoint));
    check_fails(t, TRY(&wrong), LF_ERR_INPUT, "give each its own name");
    check_equal(t, merged(t, test_device(), paths, 2), alone(t));
}

TEST(a_short_run_saves_nothing_and_a_failed_save_stops_nothing)
{
    trial *t = new_trial(PLAIN);
    t->params.photons = 1000;
    t->scale.checkpoint = new_path("run");
    const lf_result *expected = scaled(t);
    assert_false(file_is_regular(t->scale.checkpoint));
    t->scale.checkpoint = new_path("no/folder");
    t->scale.checkpoint_s = 1e-6;
    check_equal(t, scaled(t), expected);
    assert_true(!t->report.saved && strstr(t->report.fault.message, "no/folder"));
}

TEST(a_run_that_does_not_resume_keeps_the_old_checkpoint_until_it_ends)
{
    trial *t = new_trial(PLAIN);
    char previous[80];
    snprintf(previous, sizeof previous, "%s.prev", t->scale.checkpoint = new_path("run"));
    t->scale.checkpoint_s = 1000;
    for (t->params.seed = 1; t->params.seed <= 2; t->params.seed++) {
        t->latest = 0;
        cancel_after(t, 0);
        check_run_fails(t, LF_ERR_CANCELLED, "cancelled");
    }
    lf_part_info old;
    assert_false(lf_part_describe(previous, &old, nullptr));
    free(old.note);
    assert_int_equal(old.seed, 1);
    t->params.progress = nullptr;
    check_equal(t, scaled(t), alone(t));
    assert_true(!t->report.resumed && !file_is_regular(previous));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(several_devices_give_the_bytes_of_one),
        CASE(devices_must_be_distinct_and_of_one_kind),
        EXTRA(a_team_gives_the_bytes_of_one_with_the_seed_of_rank_0),
        EXTRA(a_rank_that_cannot_follow_fails_the_run_and_nobody_waits),
        CASE(uneven_shards_in_any_order_give_the_bytes_of_one_run),
        EXTRA(shards_refuse_what_needs_all_photons_in_order),
        CASE(missing_repeated_and_mismatched_shards_are_named),
        BOTH_EXTRA(any_change_to_the_scene_is_noticed),
        EXTRA(damaged_shards_are_named),
        CASE(a_run_that_is_cancelled_again_and_again_gives_the_same_bytes),
        EXTRA(photons_can_be_added_unless_batches_are_shares_of_them),
        EXTRA(a_team_saves_as_it_goes_and_when_any_rank_is_cancelled),
        EXTRA(a_shard_resumes_and_then_drops_its_checkpoint),
        EXTRA(a_short_run_saves_nothing_and_a_failed_save_stops_nothing),
        EXTRA(a_run_that_does_not_resume_keeps_the_old_checkpoint_until_it_ends),
    };
    return RUN_ON_DEVICE(tests);
}
