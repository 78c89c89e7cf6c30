/* What `lightfast photon` prints: lines for scripts, then a block for people. */
#include "cli/photon.h"

#include "base/system.h"
#include "cli/cli.h"
#include "formats/source_site.h"
#include "formats/zip_write.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_SOURCE_ROWS = 8, MOST_DOSE_ROWS = 32 };

double photon_speed_per_ms(const lf_result *result)
{
    return (double)result->photons / fmax(result->transport_ms, 1e-3);
}

static void print_normalizers(FILE *out, const photon_run *run)
{
    const lf_result *result = run->results.result;
    const lf_field_shape *shape = &result->shape;
    if (!run->job.run.save_field || run->job.run.scaling == LF_SCALE_NONE) return;
    for (size_t i = 0; result->retraced_weights && i < shape->detectors; i++) {
        double weight = result->retraced_weights[i * shape->patterns];
        fprintf(out, "normalization factor for detector %zu alpha=%f\n", i + 1,
                weight != 0 ? 1 / weight : 0);
    }
    if (!result->retraced_weights)
        fprintf(out, "source 1, normalization factor alpha=%f\n", result->normalizer);
}

/* Scripts written for MCX and MMC search for these, so the wording is theirs, misspelling and all.
 * They come before any text of the user's, which could imitate them. */
static void print_script_lines(FILE *out, const photon_run *run)
{
    const lf_result *result = run->results.result;
    const lf_share whole = {result->energy.launched, result->energy.absorbed};
    const lf_share *shares = result->share_count ? result->shares : &whole;
    const size_t share_count = result->share_count ? result->share_count : 1;
    const bool mmc = run->job.dialect == DIALECT_MMC;
    fprintf(out, "kernel complete: \t%.0f ms\n", result->transport_ms);
    if (result->reading_count)
        fprintf(out, "detected %" PRIu64 " photons, total: %" PRIu64 "\n", result->detected,
                result->detected);
    if (run->job.save_paths)
        fprintf(out, "saved trajectory positions: %zu, total: %zu\n",
                run->results.trajectories.count, run->results.trajectories.count);
    print_normalizers(out, run);
    for (size_t i = 0; i < run->output.zip_count; i++) {
        double percent = 100 * run->output.zip_ratios[i];
        fprintf(out, "compressing data [%s] ...compression ratio: %.1f%%\tafter encoding: %.1f%%\n",
                zip_type_name(run->job.zip), percent, percent * 4 / 3);
    }
    fprintf(out, "simulated %" PRIu64 " photons (%" PRIu64 ") with ", result->photons,
            result->photons);
    if (mmc)
        fprintf(out, "%zu devices\n", photon_scale_devices(&run->scale));
    else
        fprintf(out, "%u threads (repeat x1)\n", result->threads);
    for (size_t i = 0; mmc && i < share_count; i++)
        fprintf(out, "source %zu\ttotal simulated energy: %f\tabsorbed: %5.5f%%\tnormalizor=%g\n",
                i + 1, shares[i].launched, 100 * shares[i].absorbed, result->normalizer);
    fprintf(out, "MCX simulation speed: %.2f photon/ms\n", photon_speed_per_ms(result));
    for (size_t i = 0; !mmc && i < result->share_count; i++)
        fprintf(out, "source #%zu total simulated energy: %.2f\tabsorbed: %5.5f%%\n", i + 1,
                shares[i].launched, 100 * shares[i].absorbed);
    if (mmc || run->job.scene.source.pattern_sets <= 1)
        fprintf(out, "total simulated energy: %.2f\tabsorbed: %5.5f%%\n", whole.launched,
                100 * whole.absorbed);
}

/* Starts a line of the block. "" continues the row above. */
static void row(FILE *out, const char *title)
{
    fprintf(out, "%-10s ", title);
}

static void print_line(FILE *out, const char *title, const char *text)
{
    row(out, title);
    print_text(out, text);
    fputc('\n', out);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_device(FILE *out, const photon_run *run)
{
    const lf_device_info *device = lf_device_describe(run->device);
    row(out, "Device");
    fprintf(out, "%s: %s, %s, %u thread%s\n", device->id, device->name, device->driver,
            run->results.result->threads, plural(run->results.result->threads));
    if (*lf_device_note(run->device)) print_line(out, "", lf_device_note(run->device));
    const uint64_t photons = run->results.result->photons;
    row(out, "Photons");
    if (run->job.run.tickets)
        fprintf(out, "%" PRIu64 ", replayed", photons);
    else
        fprintf(out, "%" PRIu64 ", seed %" PRIu64, photons, run->job.run.seed);
    if (photons < run->job.run.photons && !run->job.screen.pattern)
        fprintf(out, "; stopped short of %" PRIu64 " at the %s", run->job.run.photons,
                run->results.result->target_met ? "target" : "cap on records");
    fputc('\n', out);
}

static void print_cavities(FILE *out, const lf_cavities *cavities)
{
    if (!cavities->count) return;
    const uint32_t *at = cavities->largest_at;
    row(out, "");
    fprintf(out,
            "tissue encloses %" PRIu64 " voxel%s of label 0 in %" PRIu64
            " place%s; light ends there, as escaped\n",
            cavities->voxels, plural(cavities->voxels), cavities->count, plural(cavities->count));
    row(out, "");
    fprintf(out, "the largest has %" PRIu64 ", at voxel (%u, %u, %u) counted from 0\n",
            cavities->largest_voxels, at[0], at[1], at[2]);
}

static void print_domain(FILE *out, const photon_run *run)
{
    const lf_scene_def *def = &run->job.scene;
    const lf_scene_info *info = lf_scene_describe(run->scene);
    const uint32_t *size = def->volume.size;
    const double unit = def->unit_mm, *edges = run->job.step_mm;
    row(out, "Domain");
    fprintf(out, "%g x %g x %g mm: ", unit * (info->high[0] - info->low[0]),
            unit * (info->high[1] - info->low[1]), unit * (info->high[2] - info->low[2]));
    if (def->mesh.nodes)
        fprintf(out, "%zu element%s on %zu nodes\n", def->mesh.element_count,
                plural(def->mesh.element_count), def->mesh.node_count);
    else if (edges[0] > 0)
        fprintf(out,
                "%u x %u x %u voxels of %g x %g x %g mm; radii and sizes are in units of %g mm\n",
                size[0], size[1], size[2], edges[0], edges[1], edges[2], unit);
    else
        fprintf(out, "%u x %u x %u voxels of %g mm\n", size[0], size[1], size[2], unit);
    print_cavities(out, &run->cavities);
    if (!info->repaired_elements) return;
    row(out, "");
    fprintf(out, "%zu flat or repeated element%s left out\n", info->repaired_elements,
            plural(info->repaired_elements));
}

static void print_point(FILE *out, const double point[3], double scale)
{
    fprintf(out, "(%g, %g, %g)", scale * point[0], scale * point[1], scale * point[2]);
}

static void print_source(FILE *out, const photon_run *run, size_t index)
{
    const lf_scene_def *def = &run->job.scene;
    const lf_source *source = job_source(&run->job, index);
    source_site site = source_site_find(run->scene, source);
    char title[32] = "Source";
    if (def->more_source_count || run->job.first_source)
        snprintf(title, sizeof title, "Source %zu", run->job.first_source + index + 1);
    row(out, title);
    fprintf(out, "%s centred at ", lf_source_name(source->type));
    print_point(out, site.centre, def->unit_mm);
    fputs(" mm", out);
    if (site.directed) {
        fputs(", along ", out);
        print_point(out, site.direction, 1);
    }
    fputc('\n', out);
    row(out, "");
    if (!site.in_tissue) fputs("outside the tissue", out);
    if (!site.in_tissue && !(site.directed && site.met.in_tissue)) {
        fprintf(out, "%s\n", site.directed ? ", which its central ray misses" : "");
        return;
    }
    if (!site.in_tissue) fprintf(out, ", %.4g mm before it enters ", site.distance * def->unit_mm);
    const lf_medium *m = &site.met.medium;
    fprintf(out, "%smedium %u: mua %g/mm, mus %g/mm, g %g, n %g\n", site.in_tissue ? "in " : "",
            site.met.label, m->mua, m->mus, m->g, m->n);
}

static void print_sources(FILE *out, const photon_run *run)
{
    size_t count = job_source_count(&run->job), patterns = run->job.scene.source.pattern_sets;
    for (size_t i = 0; i < count && i < MOST_SOURCE_ROWS; i++)
        print_source(out, run, i);
    if (count > MOST_SOURCE_ROWS)
        print_row(out, "", "and %zu more sources, which --report lists", count - MOST_SOURCE_ROWS);
    if (run->job.detector_sources)
        print_row(out, "", "the last %zu stand%s for the detectors", run->job.detector_sources,
                  run->job.detector_sources > 1 ? "" : "s");
    if (patterns > 1) print_row(out, "", "%zu patterns share the photons", patterns);
    if (run->job.run.omega > 0)
        print_row(out, "", "modulated at %g MHz", run->job.run.omega / (2e6 * M_PI));
}

static void print_layers(FILE *out, const lf_field_shape *shape)
{
    const size_t sizes[] = {shape->patterns, shape->detectors, shape->sources};
    static const char *const names[] = {"patterns", "detectors", "sources"};
    const char *lead = "; for each of";
    for (size_t i = 0; i < COUNT(sizes); i++) {
        if (sizes[i] <= 1) continue;
        fprintf(out, "%s %zu %s", lead, sizes[i], names[i]);
        lead = " and";
    }
    fputs(shape->parts > 1 ? "; the real part, then the imaginary\n" : "\n", out);
}

static void print_quantity(FILE *out, const photon_run *run)
{
    const lf_scene_def *def = &run->job.scene;
    const lf_scene_info *info = lf_scene_describe(run->scene);
    if (run->job.run.save_field) {
        quantity_words words = output_quantity(&run->job, CONTENT_FIELD);
        row(out, "Output");
        fprintf(out, "%s in %s, ", words.name, words.unit);
        if (info->basis != LF_BASIS_GRID)
            fputs(info->basis == LF_BASIS_NODES ? "per node" : "per element", out);
        else if (def->mesh.nodes)
            fprintf(out, "on %u x %u x %u cells of %g mm", info->cells[0], info->cells[1],
                    info->cells[2], info->cell_edges[0] * def->unit_mm);
        else
            fputs(run->job.run.save_reflectance ? "per voxel; reflectance is negative"
                                                : "per voxel",
                  out);
        print_layers(out, &run->results.fields[CONTENT_FIELD].shape);
    }
    const lf_trajectories *paths = &run->results.trajectories;
    if (run->job.most_waypoints)
        print_row(out, "Paths", "%zu points of the first %" PRIu64 " photons", paths->count,
                  paths->photons);
    row(out, "Gates");
    fprintf(out, "%u from %g to %g ns\n", def->gate_count, 1e9 * def->gate_start_s,
            1e9 * (def->gate_start_s + def->gate_count * def->gate_width_s));
}

static void print_share(FILE *out, const char *title, const char *name, double share)
{
    row(out, title);
    fprintf(out, "%-10s %9.4f%%", name, 100 * share);
}

static void print_energy(FILE *out, const photon_run *run)
{
    const lf_energy *energy = &run->results.result->energy;
    print_share(out, "Light", "absorbed", energy->absorbed);
    if (energy->absorbed_error > 0) fprintf(out, " +- %.2g%%", 100 * energy->absorbed_error);
    fputc('\n', out);
    print_share(out, "", "escaped", energy->escaped);
    fputc('\n', out);
    print_share(out, "", "timed out", energy->timed_out);
    fputc('\n', out);
    if (fabs(energy->roulette) >= 5e-7) {
        print_share(out, "", "roulette", energy->roulette);
        fputc('\n', out);
    }
    const char *counted =
        run->job.scene.count_lost_light ? "part of what escaped" : "left out of the shares above";
    const char *names[] = {"missed", "specular"};
    const double shares[] = {energy->missed, energy->specular};
    for (int i = 0; i < 2; i++) {
        print_share(out, "", names[i], shares[i]);
        if (shares[i] > 0) fprintf(out, " of the emitted light, %s", counted);
        fputc('\n', out);
    }
}

static void print_dose(FILE *out, const photon_run *run)
{
    const lf_dose *dose = &run->results.dose;
    const double joules = run->job.source_joules;
    if (!dose->count) return;
    print_row(out, "Dose", "of %g J launched; means by volume", joules);
    for (size_t i = 0; i < dose->count && i < MOST_DOSE_ROWS; i++) {
        const lf_tissue_dose *tissue = &dose->tissues[i];
        row(out, "");
        fprintf(out, "medium %-3u %9.4f%% in %g mm^3: %.4g J/mm^3, fluence ", tissue->label,
                100 * tissue->absorbed, tissue->volume_mm3, joules * tissue->density.mean);
        if (isnan(tissue->fluence.mean))
            fputs("unknown from -O e where mua is 0\n", out);
        else
            fprintf(out, "%.4g J/mm^2\n", joules * tissue->fluence.mean);
    }
    if (dose->count > MOST_DOSE_ROWS)
        print_row(out, "", "and %zu more", dose->count - MOST_DOSE_ROWS);
}

static void print_size(FILE *out, int64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    int unit = 0;
    for (; size >= 999.5 && unit < 4; unit++)
        size /= 1000;
    if (bytes >= 0) fprintf(out, " (%.3g %s)", size, units[unit]);
}

static void print_files(FILE *out, const photon_run *run)
{
    for (size_t i = 0; i < run->job.notes.count; i++)
        print_line(out, "Note", run->job.notes.items[i]);
    const output_file *files = run->files.files, *end = files + run->files.count;
    for (const output_file *file = files; file < end; file++) {
        if (file->write || !file->set_aside) continue;
        row(out, "Note");
        fputs("an earlier file that this run does not replace is now ", out);
        print_text(out, file->previous);
        fputc('\n', out);
    }
    const char *title = "Wrote";
    for (const output_file *file = files; file < end; file++) {
        if (!file->write) continue;
        row(out, title);
        title = "";
        print_text(out, file->path);
        print_size(out, file->bytes);
        fputc('\n', out);
    }
}

void photon_print_summary(FILE *out, const photon_run *run)
{
    if (!job_simulates(&run->job)) {
        print_files(out, run);
        return;
    }
    print_script_lines(out, run);
    fputc('\n', out);
    print_device(out, run);
    photon_scale_print_rows(out, run);
    print_domain(out, run);
    print_sources(out, run);
    print_quantity(out, run);
    print_energy(out, run);
    photon_print_readings(out, run);
    print_dose(out, run);
    print_files(out, run);
    row(out, "Time");
    bool earlier = run->scale.merged || run->scale.report.resumed;
    fprintf(out, "%.3f s%s %.3f s\n", 1e-3 * (system_now_ms() - run->times.start),
            earlier ? "; the transport of all photons took" : ", of which transport",
            1e-3 * run->results.result->transport_ms);
}
