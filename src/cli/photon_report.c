/* --report: the summary and the timings as JSON. An unknown standard error is null. */
#include "cli/photon.h"

#include "base/error.h"
#include "base/system.h"
#include "formats/json_write.h"
#include "formats/source_site.h"

#include <math.h>

static void put_millimetres(cJSON *object, const char *key, const double point[3], double unit)
{
    json_put_numbers(object, key, (double[]){unit * point[0], unit * point[1], unit * point[2]}, 3);
}

static void put_device(cJSON *object, const photon_run *run)
{
    json_put_device(object, run->device);
    json_put_count(object, "threads", run->results.result->threads);
    json_put(object, "placement", json_new_text(run->results.result->placement.placement));
}

static void put_cavities(cJSON *object, const lf_cavities *cavities)
{
    const uint32_t *at = cavities->largest_at;
    json_put_count(object, "count", cavities->count);
    json_put_count(object, "voxels", cavities->voxels);
    if (!cavities->count) return;
    json_put_count(object, "largest_voxels", cavities->largest_voxels);
    json_put_counts(object, "largest_at", (size_t[]){at[0], at[1], at[2]}, 3);
}

static void put_domain(cJSON *object, const photon_run *run)
{
    const lf_scene_def *def = &run->job.scene;
    const lf_scene_info *info = lf_scene_describe(run->scene);
    const double *low = info->low, *high = info->high;
    cJSON_AddNumberToObject(object, "unit_mm", def->unit_mm);
    put_millimetres(object, "corner_mm", low, def->unit_mm);
    put_millimetres(object, "size_mm",
                    (double[]){high[0] - low[0], high[1] - low[1], high[2] - low[2]}, def->unit_mm);
    if (def->mesh.nodes) {
        json_put_count(object, "nodes", def->mesh.node_count);
        json_put_count(object, "elements", def->mesh.element_count);
        json_put_count(object, "repaired_elements", info->repaired_elements);
    } else {
        const uint32_t *size = def->volume.size;
        json_put_counts(object, "voxels", (size_t[]){size[0], size[1], size[2]}, 3);
        put_cavities(cJSON_AddObjectToObject(object, "cavities"), &run->cavities);
    }
}

static void put_source(cJSON *object, const photon_run *run, const lf_source *source)
{
    const lf_scene_def *def = &run->job.scene;
    source_site site = source_site_find(run->scene, source);
    cJSON_AddStringToObject(object, "type", lf_source_name(source->type));
    put_millimetres(object, "centre_mm", site.centre, def->unit_mm);
    json_put_numbers(object, "direction", site.direction, 3);
    cJSON_AddBoolToObject(object, "in_tissue", site.in_tissue);
    if (!site.met.in_tissue) return;
    cJSON_AddNumberToObject(object, "distance_mm", site.distance * def->unit_mm);
    json_put_count(object, "label", site.met.label);
    json_put(object, "medium", json_new_medium(&site.met.medium));
}

static void put_sources(cJSON *root, const photon_run *run)
{
    const lf_result *result = run->results.result;
    put_source(cJSON_AddObjectToObject(root, "source"), run, &run->job.scene.source);
    cJSON *list =
        run->job.scene.more_source_count ? cJSON_AddArrayToObject(root, "sources") : nullptr;
    for (size_t i = 0; list && i < job_source_count(&run->job); i++) {
        cJSON *item = cJSON_CreateObject();
        put_source(item, run, job_source(&run->job, i));
        json_put(list, nullptr, item);
    }
    list = result->share_count ? cJSON_AddArrayToObject(root, "shares") : nullptr;
    for (size_t i = 0; i < result->share_count; i++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddNumberToObject(item, "launched", result->shares[i].launched);
        cJSON_AddNumberToObject(item, "absorbed", result->shares[i].absorbed);
        json_put(list, nullptr, item);
    }
}

static void put_output(cJSON *object, const photon_run *run)
{
    static const char *const bases[] = {
        [LF_BASIS_GRID] = "grid", [LF_BASIS_ELEMENTS] = "elements", [LF_BASIS_NODES] = "nodes"};
    lf_basis basis = lf_scene_describe(run->scene)->basis;
    quantity_words words = output_quantity(&run->job, CONTENT_FIELD);
    output_image image = output_describe_image(&run->output);
    cJSON_AddStringToObject(object, "type", words.key);
    cJSON_AddStringToObject(object, "quantity", words.name);
    cJSON_AddStringToObject(object, "unit", words.unit);
    cJSON_AddStringToObject(object, "basis", bases[basis]);
    json_put_counts(object, "shape", image.size, COUNT(image.size));
    const lf_field_shape *shape = &run->results.fields[CONTENT_FIELD].shape;
    json_put_count(object, "patterns", shape->patterns);
    json_put_count(object, "gates", shape->gates);
    json_put_count(object, "detectors", shape->detectors);
    json_put_count(object, "sources", shape->sources);
    json_put_count(object, "parts", shape->parts);
    if (image.grid) {
        const double *edges = image.cell_mm;
        cJSON_AddNumberToObject(object, "cell_mm", fmin(edges[0], fmin(edges[1], edges[2])));
        json_put_numbers(object, "cell_edges_mm", edges, 3);
    }
    cJSON_AddNumberToObject(object, "omega", run->job.run.omega);
    cJSON_AddNumberToObject(object, "gate_start_s", run->job.scene.gate_start_s);
    cJSON_AddNumberToObject(object, "gate_width_s", run->job.scene.gate_width_s);
    cJSON_AddNumberToObject(object, "normalizer", run->results.result->normalizer);
}

static void put_energy(cJSON *object, const lf_energy *energy)
{
    cJSON_AddNumberToObject(object, "launched", energy->launched);
    cJSON_AddNumberToObject(object, "absorbed", energy->absorbed);
    cJSON_AddNumberToObject(object, "absorbed_error", energy->absorbed_error);
    cJSON_AddNumberToObject(object, "escaped", energy->escaped);
    cJSON_AddNumberToObject(object, "timed_out", energy->timed_out);
    cJSON_AddNumberToObject(object, "roulette", energy->roulette);
    cJSON_AddNumberToObject(object, "imbalance", energy->imbalance);
    cJSON_AddNumberToObject(object, "missed", energy->missed);
    cJSON_AddNumberToObject(object, "specular", energy->specular);
}

static cJSON *new_reading(const photon_run *run, size_t index)
{
    const lf_reading *reading = &run->results.result->readings[index];
    const reading_place place = photon_place_reading(run, index);
    cJSON *item = cJSON_CreateObject();
    cJSON_AddNumberToObject(
        item, "id",
        place.detector < run->job.scene.detector_count ? (double)place.detector + 1 : -1);
    if (place.share_name) json_put_count(item, place.share_name, place.share + 1);
    json_put_count(item, "photons", reading->photons);
    cJSON_AddNumberToObject(item, "effective_photons", reading->effective_photons);
    cJSON_AddStringToObject(item, "support", output_support(reading));
    cJSON_AddNumberToObject(item, "weight", reading->weight);
    cJSON_AddNumberToObject(item, "error", reading->error);
    if (run->job.run.omega > 0) {
        cJSON_AddNumberToObject(item, "amplitude", hypot(reading->phasor[0], reading->phasor[1]));
        cJSON_AddNumberToObject(item, "phase_lag_rad",
                                reading->photons ? photon_phase_lag(reading) : NAN);
    }
    if (photon_is_targeted(run, index))
        cJSON_AddBoolToObject(item, "target_met", !photon_falls_short(run, reading));
    return item;
}

static void put_detection(cJSON *root, const photon_run *run)
{
    const lf_result *result = run->results.result;
    json_put_count(root, "detected", result->detected);
    json_put_count(root, "records_dropped",
                   run->job.save_detected ? result->detected - result->record_count : 0);
    if (result->retraced_weights) json_put_count(root, "retraced", result->retraced);
    cJSON *list = cJSON_AddArrayToObject(root, "detectors");
    for (size_t i = 0; i < result->reading_count; i++)
        json_put(list, nullptr, new_reading(run, i));
}

static void put_target(cJSON *object, const photon_run *run)
{
    cJSON_AddStringToObject(object, "of", run->job.region.given ? "region" : "readings");
    cJSON_AddNumberToObject(object, "wanted", run->job.run.target.error);
    cJSON_AddNumberToObject(object, "reached", run->results.result->target_error);
    cJSON_AddBoolToObject(object, "met", run->results.result->target_met);
}

static void put_spread(cJSON *object, const lf_dose_spread *spread, double joules)
{
    cJSON_AddNumberToObject(object, "min", joules * spread->least);
    cJSON_AddNumberToObject(object, "mean", joules * spread->mean);
    cJSON_AddNumberToObject(object, "max", joules * spread->most);
}

static void put_dose(cJSON *object, const lf_dose *dose, double joules)
{
    cJSON_AddNumberToObject(object, "source_J", joules);
    cJSON *list = cJSON_AddArrayToObject(object, "tissues");
    for (const lf_tissue_dose *t = dose->tissues; t < dose->tissues + dose->count; t++) {
        cJSON *item = cJSON_CreateObject();
        json_put_count(item, "label", t->label);
        cJSON_AddNumberToObject(item, "volume_mm3", t->volume_mm3);
        cJSON_AddNumberToObject(item, "absorbed", t->absorbed);
        put_spread(cJSON_AddObjectToObject(item, "dose_J_per_mm3"), &t->density, joules);
        put_spread(cJSON_AddObjectToObject(item, "fluence_J_per_mm2"), &t->fluence, joules);
        json_put(list, nullptr, item);
    }
}

static void put_times(cJSON *object, const photon_run *run)
{
    double now = system_now_ms();
    cJSON_AddNumberToObject(object, "read", run->times.read);
    cJSON_AddNumberToObject(object, "prepare", run->times.prepare);
    cJSON_AddNumberToObject(object, "device", run->times.device);
    cJSON_AddNumberToObject(object, "compile", run->results.result->placement.compile_ms);
    cJSON_AddNumberToObject(object, "transport", run->results.result->transport_ms);
    cJSON_AddNumberToObject(object, "resolve", run->results.result->resolve_ms);
    cJSON_AddNumberToObject(object, "write", now - run->times.write_start);
    cJSON_AddNumberToObject(object, "total", now - run->times.start);
}

static cJSON *new_report(const photon_run *run)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "version", LIGHTFAST_VERSION);
    json_put(root, "id", json_new_text(run->job.id));
    json_put_count(root, "photons", run->results.result->photons);
    json_put_count(root, "seed", run->job.run.seed);
    cJSON_AddNumberToObject(root, "photons_per_ms", photon_speed_per_ms(run->results.result));
    put_device(cJSON_AddObjectToObject(root, "device"), run);
    photon_scale_put_report(root, run);
    put_domain(cJSON_AddObjectToObject(root, "domain"), run);
    put_sources(root, run);
    put_output(cJSON_AddObjectToObject(root, "output"), run);
    put_energy(cJSON_AddObjectToObject(root, "energy"), &run->results.result->energy);
    put_detection(root, run);
    if (run->job.run.target.error > 0) put_target(cJSON_AddObjectToObject(root, "target"), run);
    if (run->job.save_dose)
        put_dose(cJSON_AddObjectToObject(root, "dose"), &run->results.dose, run->job.source_joules);
    cJSON *notes = cJSON_AddArrayToObject(root, "notes");
    for (size_t i = 0; i < run->job.notes.count; i++)
        json_put(notes, nullptr, json_new_text(run->job.notes.items[i]));
    cJSON *files = cJSON_AddArrayToObject(root, "files");
    for (size_t i = 0; i < run->files.count; i++)
        if (run->files.files[i].write)
            json_put(files, nullptr, json_new_text(run->files.files[i].path));
    put_times(cJSON_AddObjectToObject(root, "times_ms"), run);
    return root;
}

lf_status photon_write_report(FILE *stream, void *user, lf_error *err)
{
    return json_write(stream, new_report(user), err);
}
