#include "targets.h"

#include "../support/files.h"
#include "base/error.h"
#include "base/file.h"
#include "formats/fnirs_job.h"
#include "formats/job_read.h"
#include "formats/mesh_file.h"
#include "formats/particles_style.h"
#include "formats/seeds_read.h"
#include "photon/part.h"
#include "place/options.h"

#include <stdlib.h>
#include <string.h>

/* For the harness's own steps. */
static void must(lf_status status, const lf_error *err)
{
    if (!status) return;
    fprintf(stderr, "%s\n", err->message);
    abort();
}

static lf_status read_job(const char *const *files, lf_error *err)
{
    char *arguments[] = {"-f", (char *)files[0]};
    photon_flags flags;
    must(photon_flags_parse(COUNT(arguments), arguments, &flags, err), err);
    flags.settles = true;
    photon_job job;
    lf_scene *scene = nullptr;
    lf_status status = job_load(&flags, &job, nullptr, nullptr, err);
    if (!status && (status = lf_scene_create(&job.scene, &scene, err))) job_locate_error(&job, err);
    lf_scene_free(scene);
    job_free(&job);
    return status;
}

static lf_status read_seeds(const char *const *files, lf_error *err)
{
    seed_list seeds = {};
    lf_status status = seeds_read(files[0], &seeds, err);
    free(seeds.tickets);
    free(seeds.detectors);
    return status;
}

/* A slab of two tissues with a detector, which lasts as long as the process. */
static lf_scene_def slab(void)
{
    static const unsigned char labels[] = {1, 1, 1, 1, 5, 5, 5, 5};
    static const lf_medium media[6] = {{.n = 1}, {1, 1, 0, 1}, {.n = 1},
                                       {.n = 1}, {.n = 1},     {1, 1, 0, 1}};
    static const lf_detector detector = {.position = {1, 1, 2}, .radius = 1};
    lf_scene_def def = LF_SCENE_DEFAULTS;
    def.volume = (lf_volume){.voxels = labels, .type = LF_VOXEL_LABEL8, .size = {2, 2, 2}};
    def.media = media;
    def.media_count = COUNT(media);
    def.source.position[0] = def.source.position[1] = 0.5;
    def.detectors = &detector;
    def.detector_count = 1;
    return def;
}

/* Gives the file its checksum, which would otherwise stop every changed input. */
static void seal(const char *path, lf_error *err)
{
    char *bytes;
    size_t size;
    must(file_read(path, &bytes, &size, err), err);
    if (size >= sizeof(digest)) {
        packer all;
        packer_begin(&all, nullptr);
        pack(&all, bytes, size - sizeof(digest), 1);
        digest sum = packer_digest(&all);
        memcpy(bytes + size - sizeof sum, &sum, sizeof sum);
    }
    must(file_write(path, bytes, size, err), err);
    free(bytes);
}

/* A part must belong to the run, so the first call adds the run's own to the corpus. */
static lf_status read_part(const char *const *files, lf_error *err)
{
    static lf_device *device;
    static lf_scene *scene;
    const bool is_shard = strstr(files[0], ".shard");
    lf_run_params params = LF_RUN_DEFAULTS;
    params.photons = 16;
    params.save_errors = !is_shard;
    params.tuning.mode = LF_TUNE_NEVER;
    lf_scale scale = LF_SCALE_DEFAULTS;
    scale.resume = true;
    lf_result *result = nullptr;
    if (!device) {
        lf_scene_def def = slab();
        scale.checkpoint = "corpus/own";
        must(lf_device_open("cpu", 1, &device, err), err);
        must(lf_scene_create(&def, &scene, err), err);
        lf_shard whole = {1, 1, scale.checkpoint, "note"};
        must(is_shard ? lf_run_shard(device, scene, &params, nullptr, &whole, err)
                      : lf_run_scaled(device, scene, &params, &scale, &result, err),
             err);
        lf_result_free(result);
    }
    seal(files[0], err);
    scale.checkpoint = files[0];
    lf_status status = is_shard ? lf_merge(device, scene, &params, files, 1, true, &result, err)
                                : lf_run_scaled(device, scene, &params, &scale, &result, err);
    lf_result_free(result);
    return status;
}

static lf_status read_nifti(const char *const *files, lf_error *err)
{
    fnirs_job job = {};
    lf_status status = fnirs_read_head(&job, files[0], err);
    fnirs_job_free(&job);
    return status;
}

static lf_status read_npy(const char *const *files, lf_error *err)
{
    npy_array array;
    lf_status status = npy_read(files[0], &array, err);
    if (status) return status;
    status = npy_is_plain(&array) ? npy_convert(&array, LF_INT16, 1, err)
                                  : npy_to_c_order(&array, 1, err);
    npy_close(&array);
    return status;
}

static lf_status read_mesh(const char *const *files, lf_error *err)
{
    mesh_file file;
    lf_status status = mesh_file_knows(files[0])
                           ? mesh_file_read(files[0], &file, err)
                           : mesh_file_read_dat(files[0], files[1], &file, err);
    mesh_file_free(&file);
    if (status || !files[2]) return status;
    lf_medium *media = nullptr;
    size_t count;
    status = mesh_file_read_media(files[2], &media, &count, err);
    free(media);
    return status;
}

static lf_status read_particles(const char *const *files, lf_error *err)
{
    particle_file *file;
    particle_frame frame = {};
    particle_style *style = style_new(&(style_options){.scale = 1});
    size_t count = 0;
    lf_status status = particles_open(files[0], &(particle_options){.threads = 1}, &file, err);
    if (!status) status = particles_count(file, SIZE_MAX, &count, err);
    for (size_t i = 0; !status && i < count; i++) {
        status = particles_read(file, i, &frame, err);
        if (!status) status = style_size(style, &frame, err);
        if (!status) style_paint(style, &frame);
    }
    particles_free(&frame);
    particles_close(file);
    free(style);
    return status;
}

static lf_status read_tables(const char *const *files, lf_error *err)
{
    static const double to_world[12] = {10, 0, 0, 0, 0, 10, 0, 0, 0, 0, 10, 0};
    fnirs_job job = {};
    lf_scene_def def = slab();
    must(lf_head_create(&def.volume, to_world, &job.head, err), err);
    lf_status status = fnirs_read_optodes(&job, files[0], nullptr, err);
    if (!status) status = fnirs_read_tissues(&job, files[1], err);
    if (!status) status = fnirs_read_channels(&job, files[2], 1000, err);
    fnirs_job_free(&job);
    return status;
}

/* Reads it, cuts it and writes its program, but compiles nothing. */
static lf_status read_kernel(const char *const *files, lf_error *err)
{
    char *text;
    must(file_read(files[0], &text, nullptr, err), err);
    lf_kernel *kernel;
    lf_status status = lf_kernel_create(text, files[0], &kernel, err);
    lf_kernel_free(kernel);
    if (!status) {
        lf_device gpu = {.kind = DEVICE_OPENCL, .limits = {.group_size = 256}};
        kernel_source source = {text, .foreign = true};
        launch l;
        launch_begin(&l, &gpu, &source, err);
        l.checked = true;
        if (!l.status) {
            placement p = placement_default(&l, 1);
            variant v = variant_of(&l, &p);
            free(variant_program(&l, &v, &opencl_frame));
        }
        launch_end(&l);
    }
    free(text);
    return status;
}

const fuzz_target fuzz_targets[] = {
    {"json", read_job, {"in.json"}, true},
    {"inp", read_job, {"in.inp", "volume.bin"}, true},
    {"mch", read_seeds, {"in.mch"}, false},
    {"jdat", read_seeds, {"in.jdat"}, true},
    {"jdb", read_seeds, {"in.jdb"}, true},
    {"shard", read_part, {"in.shard"}, false},
    {"checkpoint", read_part, {"in.ckpt"}, false},
    {"nifti", read_nifti, {"in.nii"}, true},
    {"npy", read_npy, {"in.npy"}, false},
    {"gmsh", read_mesh, {"in.msh"}, false},
    {"tetgen", read_mesh, {"in.node", "in.ele"}, false},
    {"dat", read_mesh, {"node.dat", "elem.dat", "prop.dat"}, false},
    {"particles", read_particles, {"in"}, false},
    {"fnirs",
     read_tables,
     {"optodes.tsv", "tissues.csv", "channels.tsv", "coordsystem.json"},
     false},
    {"kernel", read_kernel, {"in.c"}, false},
};
const size_t fuzz_target_count = COUNT(fuzz_targets);
