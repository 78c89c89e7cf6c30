/* The head of an fNIRS job: a NIfTI volume of labels, and a table of their optical properties. */
#include "formats/fnirs_job.h"
#include "formats/job_voxels.h"
#include "formats/table_read.h"
#include "photon/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static lf_status take_grid(const nii_frame *frame, const npy_array *array, lf_volume *volume,
                           lf_error *err)
{
    const size_t *size = array->shape.size;
    if (array->shape.rank < 3 || size[0] * size[1] * size[2] != array->count)
        return FAIL(err, LF_ERR_INPUT,
                    "has the shape %s, but a head needs one label a voxel in 3-D",
                    npy_describe_shape(&array->shape).text);
    lf_status status =
        voxels_set_size(volume, (double[]){(double)size[0], (double)size[1], (double)size[2]}, err);
    if (status) return status;
    if (!nii_frame_is_given(frame))
        return FAIL(err, LF_ERR_INPUT, "its header does not give the voxels' size");
    if (nii_frame_is_sheared(frame, volume->size))
        return FAIL(err, LF_ERR_UNSUPPORTED, "not supported: sheared voxels; resample it");
    for (int axis = 0; axis < 3; axis++) {
        double *edges = volume->edges;
        edges[axis] = nii_frame_edge(frame, axis) * nii_frame_unit_mm(frame);
        if (fabs(edges[axis] - edges[0]) <= NII_TOLERANCE * edges[0]) edges[axis] = edges[0];
    }
    return LF_OK;
}

static lf_status make_head(fnirs_job *job, const lf_volume *volume, lf_error *err)
{
    double affine[3][4], to_world[12];
    nii_frame_affine(&job->frame, affine);
    for (size_t i = 0; i < COUNT(to_world); i++)
        to_world[i] = affine[i / 4][i % 4] * nii_frame_unit_mm(&job->frame);
    lf_status status = lf_head_create(volume, to_world, &job->head, err);
    return status ? status : lf_volume_find_cavities(volume, &job->cavities, err);
}

lf_status fnirs_read_head(fnirs_job *job, const char *path, lf_error *err)
{
    if (!strcasestr(path, ".nii") && !strcasestr(path, ".gz"))
        return FAIL(err, LF_ERR_UNSUPPORTED,
                    "%s: not supported: meshes and other heads that are not .nii or .nii.gz", path);
    npy_array array;
    nii_scale scale;
    lf_volume volume = {};
    lf_status status = nii_read(path, &array, &scale, &job->frame, err);
    if (status) goto done;
    status = take_grid(&job->frame, &array, &volume, err);
    if (!status && (status = image_take_labels(&array, scale, &volume, err))) {
        error_prefix(err, "a head must be a segmentation, with whole-numbered labels");
        goto done;
    }
    if (!status) status = make_head(job, &volume, err);
    if (status) error_prefix(err, "%s", path);
done:
    npy_close(&array);
    return status;
}

enum { LABEL, WAVELENGTH, MUA, MUS, REDUCED, ANISOTROPY, INDEX, NAME };

static const char per_mm[] = "1/mm /mm mm1 permm";
static const table_column columns[] = {
    [LABEL] = {"label", "id", nullptr, true},
    [WAVELENGTH] = {"wavelength", "wavelengthnm lambda", "nm", true},
    [MUA] = {"mua", "muapermm", per_mm, true},
    [MUS] = {"mus", "muspermm", per_mm, false},
    [REDUCED] = {"musp", "mus' musprime musppermm", per_mm, false},
    [ANISOTROPY] = {"g", "anisotropy", nullptr, false},
    [INDEX] = {"n", "refractiveindex", nullptr, true},
    [NAME] = {"name", "tissue", nullptr, false},
};

static lf_medium read_medium(table *t)
{
    bool plain = table_has(t, MUS), reduced = table_has(t, REDUCED);
    if (!plain && !reduced) table_fail(t, "needs mus with g, or else the reduced musp");
    double g = plain || table_has(t, ANISOTROPY) ? table_number(t, ANISOTROPY) : 0;
    double musp = reduced ? table_number(t, REDUCED) : 0;
    double mus = plain ? table_number(t, MUS) : musp ? musp / (1 - g) : 0;
    if (plain && reduced && fabs(mus * (1 - g) - musp) > 0.02 * musp)
        table_fail(t, "musp is %g, but mus x (1 - g) is %g; give only one", musp, mus * (1 - g));
    lf_medium medium = {(float)table_number(t, MUA), (float)mus, (float)g, 0};
    medium.n = (float)table_number(t, INDEX);
    lf_error fault;
    if (medium_fault(medium, &fault)) table_fail(t, "%s", fault.message);
    return medium;
}

/* Gives its row of media, in which those not yet read have an n of 0. */
static lf_medium *admit_wavelength(fnirs_job *job, table *t)
{
    const size_t tissues = lf_head_describe(job->head)->tissue_count;
    double nm = table_number(t, WAVELENGTH), *known = job->wavelengths_nm;
    if (nm < 100 || nm > 1e5) table_fail(t, "wavelength: %g is not from 100 to 100000 nm", nm);
    size_t place = 0;
    while (place < job->wavelength_count && known[place] < nm)
        place++;
    lf_medium *row = job->media + place * tissues;
    if (place < job->wavelength_count && known[place] == nm) return row;
    if (job->wavelength_count == MOST_WAVELENGTHS)
        table_fail(t, "there are more than %d wavelengths", MOST_WAVELENGTHS);
    if (t->status) return nullptr;
    size_t later = job->wavelength_count++ - place;
    memmove(known + place + 1, known + place, later * sizeof *known);
    memmove(row + tissues, row, later * tissues * sizeof *row);
    memset(row, 0, tissues * sizeof *row);
    known[place] = nm;
    return row;
}

static void read_tissue(fnirs_job *job, table *t)
{
    const lf_head_info *info = lf_head_describe(job->head);
    double label = table_number(t, LABEL);
    if (label < 0 || label != floor(label)) table_fail(t, "label: %g is not a label", label);
    if (label == 0) {
        if (table_has(t, INDEX) && table_number(t, INDEX) != 1)
            table_fail(t, "label 0 is the air round the head, so its n must be 1");
        return;
    }
    lf_medium *row = admit_wavelength(job, t), medium = read_medium(t);
    for (size_t i = 0; !t->status && i < info->tissue_count; i++) {
        if (info->labels[i] != label) continue;
        if (row[i].n)
            table_fail(t, "label %g has a second row for %g nm", label,
                       table_number(t, WAVELENGTH));
        row[i] = medium;
        if (table_has(t, NAME) && !job->tissue_names[i][0])
            table_copy(t, NAME, job->tissue_names[i], NAME_BYTES);
    }
}

lf_status fnirs_read_tissues(fnirs_job *job, const char *path, lf_error *err)
{
    const lf_head_info *info = lf_head_describe(job->head);
    job->media = calloc(MOST_WAVELENGTHS * info->tissue_count, sizeof *job->media);
    if (!job->media) return FAIL(err, LF_ERR_MEMORY, "%s: out of memory", path);
    table t;
    table_open(&t, path, columns, COUNT(columns));
    while (table_next(&t))
        read_tissue(job, &t);
    if (!job->wavelength_count) table_fail(&t, "has no rows of tissues");
    for (size_t i = 0; i < job->wavelength_count * info->tissue_count; i++)
        if (!job->media[i].n)
            table_fail(&t, "has no row at %g nm for label %u, which the head holds",
                       job->wavelengths_nm[i / info->tissue_count],
                       info->labels[i % info->tissue_count]);
    return table_close(&t, err);
}
