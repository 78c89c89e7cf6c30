#include "formats/json_write.h"
#include "formats/why_write.h"

static void put_known(cJSON *object, const char *key, int value)
{
    if (value >= 0) cJSON_AddNumberToObject(object, key, value);
}

static cJSON *new_timing(const lf_timing *t)
{
    cJSON *object = cJSON_CreateObject();
    json_put(object, "choice", json_new_text(t->choice));
    json_put_count(object, "items", t->items);
    cJSON_AddBoolToObject(object, "for_comparison", t->for_comparison);
    cJSON_AddBoolToObject(object, "cut_short", t->cut_short);
    if (*t->skipped) {
        json_put(object, "skipped", json_new_text(t->skipped));
        return object;
    }
    cJSON_AddNumberToObject(object, "ms", t->ms);
    cJSON_AddNumberToObject(object, "spread_ms", t->spread_ms);
    json_put_count(object, "shared_bytes", t->shared_bytes);
    put_known(object, "registers", t->registers);
    put_known(object, "spilled_bytes", t->spilled_bytes);
    put_known(object, "resident_threads", t->resident_threads);
    return object;
}

static cJSON *new_experiment(const lf_experiment *e)
{
    cJSON *object = cJSON_CreateObject();
    json_put(object, "cause", json_new_text(lf_cause_name(e->cause)));
    json_put(object, "suspicion", json_new_text(e->suspicion));
    json_put(object, "change", json_new_text(e->change));
    if (*e->discarded) {
        json_put(object, "discarded", json_new_text(e->discarded));
    } else {
        cJSON_AddNumberToObject(object, "ratio_before", e->before);
        cJSON_AddNumberToObject(object, "ratio_after", e->after);
    }
    return object;
}

static cJSON *new_gap(const lf_gap *gap)
{
    cJSON *object = cJSON_CreateObject();
    json_put(object, "slow", new_timing(gap->slow));
    json_put(object, "fast", new_timing(gap->fast));
    cJSON_AddNumberToObject(object, "ratio", gap->slow->ms / gap->fast->ms);
    json_put(
        object, "cause",
        json_new_text(lf_cause_name(gap->explanation ? gap->explanation->cause : LF_UNEXPLAINED)));
    cJSON *experiments = cJSON_AddArrayToObject(object, "experiments");
    for (size_t i = 0; i < gap->experiment_count; i++)
        json_put(experiments, nullptr, new_experiment(&gap->experiments[i]));
    return object;
}

static void put_access(cJSON *object, const lf_access *a)
{
    cJSON_AddNumberToObject(object, "per_item", a->per_item);
    cJSON_AddNumberToObject(object, "addresses", a->addresses);
    cJSON_AddNumberToObject(object, "bank_conflicts", a->bank_conflicts);
    cJSON_AddNumberToObject(object, "run_length", a->run_length);
    cJSON_AddNumberToObject(object, "hottest_share", a->hottest_share);
    json_put_count(object, "span_bytes", a->span_bytes);
    cJSON_AddBoolToObject(object, "diverged", a->diverged);
}

static cJSON *new_ranking(const lf_ranking *r)
{
    cJSON *object = cJSON_CreateObject();
    json_put(object, "knob", json_new_text(r->knob));
    cJSON_AddBoolToObject(object, "matters", r->matters);
    if (r->access.per_item) put_access(cJSON_AddObjectToObject(object, "access"), &r->access);
    cJSON *timings = cJSON_AddArrayToObject(object, "timings"),
          *gaps = cJSON_AddArrayToObject(object, "gaps");
    for (size_t i = 0; i < r->timing_count; i++)
        json_put(timings, nullptr, new_timing(&r->timings[i]));
    for (size_t i = 0; i < r->gap_count; i++)
        json_put(gaps, nullptr, new_gap(&r->gaps[i]));
    return object;
}

static void put_why(cJSON *object, const lf_why *why)
{
    json_put_count(object, "items", why->items);
    json_put_count(object, "sample_items", why->sample_items);
    json_put(object, "best", json_new_text(why->best));
    cJSON_AddNumberToObject(object, "best_ms", why->best_ms);
    cJSON_AddNumberToObject(object, "plain_ms", why->plain_ms);
    cJSON_AddBoolToObject(object, "placement_matters", why->matters);
    cJSON *rankings = cJSON_AddArrayToObject(object, "rankings");
    for (size_t i = 0; i < why->ranking_count; i++)
        json_put(rankings, nullptr, new_ranking(&why->rankings[i]));
}

lf_status why_write_json(FILE *stream, void *user, lf_error *err)
{
    const why_results *results = user;
    cJSON *root = cJSON_CreateObject();
    json_put(root, "subject", json_new_text(results->subject));
    json_put_device(cJSON_AddObjectToObject(root, "device"), results->device);
    if (!results->swept) put_why(root, results->each[0]);
    cJSON *sweep = results->swept ? cJSON_AddArrayToObject(root, "sweep") : nullptr;
    for (size_t i = 0; sweep && i < results->count; i++) {
        cJSON *one = cJSON_CreateObject();
        cJSON_AddNumberToObject(one, "size", results->sizes[i]);
        put_why(one, results->each[i]);
        json_put(sweep, nullptr, one);
    }
    return json_write(stream, root, err);
}
