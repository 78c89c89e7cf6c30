/* Which files a photon job writes, and which other names belong to it. */
#include "cli/photon.h"

#include "base/error.h"
#include "formats/mch.h"

#include <string.h>

typedef struct named_writer {
    const char *ending;
    output_writer *write;
} named_writer;

static lf_status call_writer(FILE *stream, void *user, lf_error *err)
{
    const bound_writer *bound = user;
    bound->output->content = bound->content;
    lf_status status = bound->write(stream, bound->output, err);
    bound->output->content = CONTENT_FIELD;
    return status;
}

static lf_status add(photon_run *run, const char *stem, named_writer file, bool wanted,
                     lf_error *err)
{
    bound_writer *bound = &run->writers[run->files.count];
    *bound = (bound_writer){file.write, &run->output, CONTENT_FIELD};
    return output_set_add(&run->files, stem, file.ending, wanted ? call_writer : nullptr, bound,
                          err);
}

/* A file whose name has `tag` before its ending. */
static lf_status add_content(photon_run *run, job_content content, const char *tag,
                             named_writer file, bool wanted, lf_error *err)
{
    char ending[32];
    snprintf(ending, sizeof ending, "%s%s", tag, file.ending);
    size_t index = run->files.count;
    lf_status status = add(run, run->job.stem, (named_writer){ending, file.write}, wanted, err);
    run->writers[index].content = content;
    return status;
}

static lf_status add_field(photon_run *run, job_content content, const char *tag, bool wanted,
                           lf_error *err)
{
    static const named_writer fields[] = {
        [FORMAT_JNII] = {".jnii", jnii_write}, [FORMAT_BNII] = {".bnii", jnii_write},
        [FORMAT_MC2] = {".mc2", mc2_write},    [FORMAT_NII] = {".nii", nii_write},
        [FORMAT_BIN] = {".bin", mc2_write},    [FORMAT_ASCII] = {".dat", ascii_write},
        [FORMAT_VTK] = {".vti", vti_write},
    };
    job_format format = run->job.format;
    if (format == FORMAT_VTK && content == CONTENT_SURFACE) format = FORMAT_ASCII;
    if (format != FORMAT_VTK) return add_content(run, content, tag, fields[format], wanted, err);

    /* Both names are the run's, since a load that fails may not have reached the basis. */
    bool grid = run->job.scene.mesh.basis == LF_BASIS_GRID;
    lf_status status = add_content(run, content, tag, fields[FORMAT_VTK], wanted && grid, err);
    if (status) return status;
    return add_content(run, content, tag, (named_writer){".vtu", vtu_write}, wanted && !grid, err);
}

static lf_status add_fields(photon_run *run, lf_error *err)
{
    const photon_job *job = &run->job;
    bool wanted = job->run.save_field, pair = wanted && job->product_count > 1;
    bool by_d = job->products[1] == LF_ADJOINT_DIFFUSION;
    lf_status status = add_field(run, CONTENT_FIELD, "", wanted, err);
    if (!status) status = add_field(run, CONTENT_SECOND, "_jd", pair && by_d, err);
    if (!status) status = add_field(run, CONTENT_SECOND, "_jmusp", pair && !by_d, err);
    if (!status) status = add_field(run, CONTENT_ERRORS, "_err", job->run.save_errors, err);
    if (status || job->dialect != DIALECT_MMC) return status;
    bool surface = job->run.save_reflectance;
    status = add_field(run, CONTENT_SURFACE, "_dref", surface, err);
    if (!status)
        status = add(run, job->stem, (named_writer){"_faces.dat", faces_write}, surface, err);
    if (status) return status;
    return add_content(run, CONTENT_IMAGE, "", (named_writer){".img", mc2_write},
                       job->screen.save_image, err);
}

static lf_status add_labels(photon_run *run, lf_error *err)
{
    static const named_writer labels[] = {[FORMAT_JNII] = {"_vol.jnii", jnii_write},
                                          [FORMAT_BNII] = {"_vol.bnii", jnii_write},
                                          [FORMAT_MC2] = {"_vol.nii", nii_write},
                                          [FORMAT_NII] = {"_vol.nii", nii_write}};
    return add(run, run->job.stem, labels[run->job.format], true, err);
}

/* Detected photons or trajectories: as JData beside JNIfTI, and otherwise as `binary`. */
static lf_status add_rows(photon_run *run, const char *tag, output_writer *write,
                          named_writer binary, bool wanted, lf_error *err)
{
    job_format format = run->job.format;
    if (format != FORMAT_JNII && format != FORMAT_BNII)
        return add(run, run->job.stem, binary, wanted, err);
    named_writer file = {format == FORMAT_BNII ? ".jdb" : ".jdat", write};
    lf_status status = add_content(run, CONTENT_FIELD, tag, file, wanted, err);
    if (status || format == FORMAT_BNII) return status;
    /* Newer MCX uses this name. Scripts that look for both must not find an old one. */
    return add_content(run, CONTENT_FIELD, tag, (named_writer){".jdt", nullptr}, false, err);
}

lf_status photon_settle_files(photon_run *run, lf_error *err)
{
    const photon_job *job = &run->job;
    size_t sources = job_source_count(job);
    for (size_t i = 0; i < run->files.count; i++) {
        output_writer *write = run->writers[i].write;
        if (write != mch_write && write != jdat_write) continue;
        if (!lf_scene_describe(run->scene)->detects) run->files.files[i].write = nullptr;
        if (run->files.files[i].write && write == mch_write &&
            sources > (job->wide_field ? 1 : MCH_MOST_SOURCES))
            return FAIL(err, LF_ERR_INPUT,
                        "%s: a .mch file cannot number %zu sources%s; use -F jnii, or -d 0",
                        job->origin, sources, job->wide_field ? " and a wide-field detector" : "");
    }
    return LF_OK;
}

static lf_status write_log(FILE *stream, void *run, lf_error *)
{
    photon_print_summary(stream, run);
    return LF_OK;
}

bool photon_dumps_to_stdout(const photon_job *job)
{
    return job->dump_path &&
           (strcmp(job->dump_path, "-") == 0 || file_is_same(job->dump_path, "/dev/stdout"));
}

lf_status photon_name_files(photon_run *run, lf_error *err)
{
    const photon_job *job = &run->job;
    if (job->dump_path)
        return add(run, photon_dumps_to_stdout(job) ? nullptr : job->dump_path,
                   (named_writer){"", settings_write}, true, err);
    lf_status status = (job->dump_mask ? add_labels : add_fields)(run, err);
    if (!job->dump_mask) {
        if (!status)
            status = add_rows(run, "_detp", jdat_write, (named_writer){".mch", mch_write},
                              job->save_detected, err);
        if (!status)
            status = add_rows(run, "_traj", traj_write, (named_writer){".mct", mct_write},
                              job->save_paths, err);
        if (!status)
            status =
                add(run, job->stem, (named_writer){"_dose.csv", dose_write}, job->save_dose, err);
        if (!status)
            status =
                add(run, job->stem, (named_writer){"_dvh.csv", dvh_write}, job->save_dose, err);
        if (!status) status = add(run, job->png_path, (named_writer){"", picture_write}, true, err);
        /* The report and the log come last, so that they can give the time that the rest took. */
        if (!status)
            status =
                output_set_add(&run->files, job->report_path, "", photon_write_report, run, err);
    }
    return status ? status : output_set_add(&run->files, job->log_path, "", write_log, run, err);
}
