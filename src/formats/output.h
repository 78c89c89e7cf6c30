/* Writing what a photon run produced. Each format has a file of its own. */
#ifndef FORMATS_OUTPUT_H
#define FORMATS_OUTPUT_H

#include "formats/array_view.h"
#include "formats/job_simulate.h"

enum { RECORD_GROUPS = 7 }; /* One for each LF_COLUMN_ flag. */

typedef struct photon_output {
    const photon_job *job;
    const lf_scene *scene;
    const job_results *results; /* Empty if the job does not simulate. */
    unsigned threads;           /* 0 means all. */

    /* Compressed over plain size, noted for each JData array as it is written. */
    double zip_ratios[1 + RECORD_GROUPS];
    size_t zip_count;
} photon_output;

/* Errors of the stream itself are left for whoever closes it. */
typedef lf_status output_writer(FILE *stream, photon_output *output, lf_error *err);

/* The field. The first two write the labels instead if the job dumps them. */
output_writer jnii_write, nii_write, mc2_write, ascii_write, vti_write, vtu_write;
/* The detected photons. */
output_writer mch_write, jdat_write;
output_writer picture_write, dose_write, dvh_write;
/* The job itself, as an input that needs no other file. */
output_writer settings_write;

/* The field or the labels, in the precision of the job's dialect. */
typedef struct output_image {
    array_view values;
    size_t size[4];               /* x, y, z and gate. A mesh's elements or nodes lie along x. */
    double cell_mm, corner_mm[3]; /* Of a grid. */
    nii_frame frame;              /* The input's, or else a plain one in mm with no form. */
    char description[80];
} output_image;

output_image output_describe_image(const photon_output *output);
/* All that comes before the values. Of the scene it takes the gates' start and width. */
void nii_write_header(FILE *stream, output_image image, const lf_scene_def *scene);

/* Of a grid, in scene units. */
void output_cell_centre(const lf_scene_info *info, size_t cell, double centre[3]);

/* The medium at the centre of each cell of the grid. */
array_view output_labels(const photon_output *output);
/* The same, with the top bit set on the surface voxels that a detector covers. */
array_view output_marked_labels(const photon_output *output);

typedef struct quantity_words {
    const char *key;  /* "flux", "fluence" or "energy". */
    const char *name; /* What it is in physics. */
    const char *unit;
} quantity_words;

quantity_words output_quantity(const lf_run_params *run);

/* The columns of a record that one LF_COLUMN_ flag selects. `width` is 0 if it is not set. */
typedef struct column_span {
    size_t first, width;
} column_span;

column_span output_columns(const photon_output *output, unsigned flag);

/* The count of media in the headers of detected photons. */
size_t output_media_count(const photon_output *output);

#endif
