/* What the readers of a volume share. Messages give the cause alone unless they say otherwise. */
#ifndef FORMATS_JOB_VOXELS_H
#define FORMATS_JOB_VOXELS_H

#include "formats/job_loader.h"
#include "formats/nii_read.h"

/* job_volume.c */

bool voxels_are_labels(lf_voxel_type type);
size_t voxel_bytes(lf_voxel_type type);
/* The numbers in a voxel: 1, 2 or 4. */
size_t voxel_values(lf_voxel_type type);
size_t voxel_count(const lf_volume *volume);
lf_status voxels_set_size(lf_volume *volume, const double size[3], lf_error *err);

/* job_image.c */

/* Whether the name is that of a file which describes its own voxels. */
bool job_is_image(const char *path);
/* Its messages are complete. */
lf_status job_read_image(job_loader *loader, const char *path, lf_error *err);
/* Turns the array's numbers into labels, and lends them to `volume`. */
lf_status image_take_labels(npy_array *array, nii_scale scale, lf_volume *volume, lf_error *err);

/* job_frame.c */

/* Takes the voxels' edges from Domain.Step, if it is given. Its messages are complete. */
lf_status job_read_step(const settings *given, photon_job *job, lf_error *err);

/* Turns the job's positions from voxel indices into scene units, once the edges are known. */
void job_stretch_positions(photon_job *job);

/* Takes the voxels' edges from the job's frame, which came from `path` by `key`. Its messages are
 * complete.
 */
lf_status job_adopt_frame(job_loader *loader, const option_value *key, const char *path,
                          lf_error *err);

/* Reads Domain.Frame, if it is given, in place of any file's frame. Its messages are complete. */
lf_status job_read_frame(job_loader *loader, lf_error *err);
cJSON *job_new_frame(const nii_frame *frame);

#endif
