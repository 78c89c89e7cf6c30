/* Writing what a photon run produced. Each format has a file of its own. */
#ifndef FORMATS_OUTPUT_H
#define FORMATS_OUTPUT_H

#include "formats/array_view.h"
#include "formats/job_simulate.h"

enum { RECORD_GROUPS = 7 }; /* One for each LF_COLUMN_ flag. */
enum { MOST_ZIPPED = 20 };  /* Fields, groups of columns, sources, seeds and trajectories. */

typedef struct photon_output {
    const photon_job *job;
    const lf_scene *scene;
    const job_results *results; /* Empty if the job does not simulate. */
    job_content content;        /* What the writers of fields write. */
    unsigned threads;           /* 0 means all. */

    /* Compressed over plain size, noted for each JData array as it is written. */
    double zip_ratios[MOST_ZIPPED];
    size_t zip_count;
} photon_output;

/* Errors of the stream itself are left for whoever closes it. */
typedef lf_status output_writer(FILE *stream, photon_output *output, lf_error *err);

/* The field. The first two write the labels instead if the job dumps them. */
output_writer jnii_write, nii_write, mc2_write, ascii_write, vti_write, vtu_write;
/* The detected photons. */
output_writer mch_write, jdat_write;
/* The trajectories. */
output_writer mct_write, traj_write;
/* The nodes of the faces that a mesh's reflectance is given for. */
output_writer faces_write;
output_writer picture_write, dose_write, dvh_write;
/* The job itself, as an input that needs no other file. */
output_writer settings_write;

/* The field or the labels, in the precision of the job's dialect. */
typedef struct output_image {
    array_view values;
    /* x, y, z and all the rest. A mesh's elements, nodes or faces lie along x. */
    size_t size[4];
    bool grid;
    double cell_mm[3], corner_mm[3]; /* Of a grid. */
    nii_frame frame;                 /* The input's, or else a plain one in mm with no form. */
    char description[80];
} output_image;

output_image output_describe_image(const photon_output *output);
/* All that comes before the values. Of the scene it takes the gates' start and width. */
void nii_write_header(FILE *stream, output_image image, const lf_scene_def *scene);

const job_field *output_field(const photon_output *output);

/* The count of a field's detectors, sources and parts together. */
size_t output_layers(const lf_field_shape *shape);

/* Copies values as if shared patterns came after the gates, and not before the cells. */
void output_copy_unshared(const job_field *field, size_t first, size_t count, value_type type,
                          void *values);

/* The middle of a grid's cell or an element, or a node, in scene units. */
void output_cell_centre(const photon_job *job, const lf_scene *scene, size_t cell,
                        double centre[3]);

/* Six times the signed volume between `apex` and an element's face opposite `corner`. */
double output_volume_opposite(const lf_mesh *mesh, const uint32_t nodes[4], int corner,
                              const double apex[3]);

/* 0 outside the tissue. */
uint32_t output_label_at(const lf_scene *scene, const double point[3]);

static inline bool output_is_tissue(uint32_t label)
{
    return label && label != LF_LABEL_DETECTOR;
}

/* The medium at the centre of each cell of the grid. */
array_view output_labels(const photon_output *output);
/* The same, with the top bit set on the surface voxels that a detector covers. */
array_view output_marked_labels(const photon_output *output);

typedef struct quantity_words {
    const char *key;  /* "flux", "fluence", "jmua" and so on. */
    const char *name; /* What it is in physics. */
    const char *unit;
} quantity_words;

quantity_words output_quantity(const photon_job *job, job_content content);

/* How many photons a reading rests on: "none", "few" or "enough". */
const char *output_support(const lf_reading *reading);

/* The columns of a record that one LF_COLUMN_ flag selects. `width` is 0 if it is not set. */
typedef struct column_span {
    size_t first, width;
} column_span;

column_span output_columns(const lf_scene *scene, const lf_result *result, unsigned flag);

/* The seeds of `count` detected photons, from row `first`. */
array_view output_seeds(const lf_result *result, size_t first, size_t count);

/* A point of a trajectory as files have it: the photon, x, y, z, the weight, and the source or the
 * element. The first is an integer's bits, and so is an element. */
enum { POINT_COLUMNS = 6 };
void output_waypoint(const photon_output *output, size_t index, uint32_t words[POINT_COLUMNS]);

/* The count of media in the headers of detected photons. */
size_t output_media_count(const photon_output *output);

#endif
