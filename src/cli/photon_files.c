/* Which files a photon job writes, and which other names belong to it. */
#include "cli/photon.h"

#include <string.h>

typedef struct named_writer {
    const char *ending;
    output_writer *write;
} named_writer;

static bool detects(const photon_job *job)
{
    bool any = job->scene.detector_count > 0;
    for (int face = 0; face < 6; face++)
        any |= job->scene.detect_faces[face];
    return any && job->run.detect;
}

static lf_status call_writer(FILE *stream, void *user, lf_error *err)
{
    const bound_writer *bound = user;
    return bound->write(stream, bound->output, err);
}

static lf_status add(photon_run *run, const char *stem, named_writer file, bool wanted,
                     lf_error *err)
{
    bound_writer *bound = &run->writers[run->files.count];
    *bound = (bound_writer){file.write, &run->output};
    return output_set_add(&run->files, stem, file.ending, wanted ? call_writer : NULL, bound, err);
}

static lf_status add_field(photon_run *run, lf_error *err)
{
    static const named_writer fields[] = {
        [FORMAT_JNII] = {".jnii", jnii_write}, [FORMAT_BNII] = {".bnii", jnii_write},
        [FORMAT_MC2] = {".mc2", mc2_write},    [FORMAT_NII] = {".nii", nii_write},
        [FORMAT_BIN] = {".bin", mc2_write},    [FORMAT_ASCII] = {".dat", ascii_write},
        [FORMAT_VTK] = {".vti", vti_write},
    };
    static const named_writer labels[] = {[FORMAT_JNII] = {"_vol.jnii", jnii_write},
                                          [FORMAT_BNII] = {"_vol.bnii", jnii_write},
                                          [FORMAT_MC2] = {"_vol.nii", nii_write},
                                          [FORMAT_NII] = {"_vol.nii", nii_write}};
    const photon_job *job = &run->job;
    bool wanted = job->run.save_field;
    if (job->dump_mask) return add(run, job->stem, labels[job->format], true, err);
    if (job->format != FORMAT_VTK) return add(run, job->stem, fields[job->format], wanted, err);

    /* Both names are the run's, since a load that fails may not have reached the basis. */
    bool grid = job->scene.mesh.basis == LF_BASIS_GRID;
    lf_status status = add(run, job->stem, fields[FORMAT_VTK], wanted && grid, err);
    if (status) return status;
    return add(run, job->stem, (named_writer){".vtu", vtu_write}, wanted && !grid, err);
}

static lf_status add_detected(photon_run *run, lf_error *err)
{
    const photon_job *job = &run->job;
    if (job->format == FORMAT_BNII)
        return add(run, job->stem, (named_writer){"_detp.jdb", jdat_write}, detects(job), err);
    if (job->format != FORMAT_JNII)
        return add(run, job->stem, (named_writer){".mch", mch_write}, detects(job), err);
    lf_status status =
        add(run, job->stem, (named_writer){"_detp.jdat", jdat_write}, detects(job), err);
    /* Newer MCX uses this name. Scripts that look for both must not find an old one. */
    return status ? status : add(run, job->stem, (named_writer){"_detp.jdt", NULL}, false, err);
}

static lf_status write_log(FILE *stream, void *run, lf_error *err)
{
    (void)err;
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
        return add(run, photon_dumps_to_stdout(job) ? NULL : job->dump_path,
                   (named_writer){"", settings_write}, true, err);
    lf_status status = add_field(run, err);
    if (!job->dump_mask) {
        if (!status) status = add_detected(run, err);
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
