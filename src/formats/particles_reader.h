/* What the readers of particle files share. A text format finds a frame's rows and says what their
 * columns mean; particles_rows.c then reads them all alike, in parallel. */
#ifndef FORMATS_PARTICLES_READER_H
#define FORMATS_PARTICLES_READER_H

#include "base/error.h"
#include "formats/npy.h"
#include "formats/particles.h"
#include "formats/span.h"

enum { MOST_COLUMNS = 1024, NO_COLUMN = -1 };

typedef enum column_role {
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLE_NUMBERS,                                 /* Plus a particle_number. */
    ROLE_NAMES = ROLE_NUMBERS + PARTICLE_NUMBERS, /* Plus a particle_name. */
    ROLE_COLOUR = ROLE_NAMES + PARTICLE_NAMES,    /* As a word or in hexadecimal. */
    ROLE_FRAME,
    ROLE_SITE,        /* A residue's number. */
    ROLE_ALTERNATIVE, /* The letter of one of its conformations. */
    ROLES,
} column_role;

typedef struct column_map {
    int of[ROLES]; /* Or NO_COLUMN. */
    int count;
    bool diameters; /* The radius's column holds twice the radius. */
    bool after_r;   /* The last column was named "r". */
    const char *colour_by;
    char names[600]; /* For messages. */
} column_map;

typedef struct row_form {
    char separator;
    bool open_ended; /* A row may have more fields than there are columns. */
    size_t (*split)(span row, char separator, span *fields, size_t most);
} row_form;

/* A growing list of places in the text. */
typedef struct place_list {
    const char **places;
    size_t count, capacity;
} place_list;

typedef struct particle_format {
    const char *name;
    /* Sets the columns and the rows of the frame at the start of `rest`, and passes it. */
    void (*locate)(particle_file *file);
    void (*read)(particle_file *file, particle_frame *frame);
} particle_format;

extern const particle_format xyz_format, pdb_format, mmcif_format, dump_format, csv_format,
    npy_format;

/* The first failure sticks, and empties `rest`, so that loops over lines end. */
struct particle_file {
    const char *path;
    particle_options options;
    const particle_format *format;
    lf_status status;
    lf_error err;

    mapping map; /* One of these two holds the contents. */
    char *copy;
    span text, rest;
    char newline;
    place_list frames; /* Where those found so far start, and then where the next would. */

    size_t located; /* The frame that the fields below describe. */
    column_map columns;
    row_form form;
    place_list rows;
    double cell[4][3]; /* Of a LAMMPS dump: three edges and a corner. */
    bool scaled;       /* Its positions are fractions of the edges. */
    npy_array array;
    size_t array_frames, array_rows;
};

/* Blames the line that holds `at`, or with nullptr the whole file. */
PRINTF_LIKE(3) void reader_fail(particle_file *file, const char *at, const char *format, ...);
void reader_expected(particle_file *file, const char *what, span found);
void reader_unknown_format(particle_file *file);

/* The next line as it stands; and the next that is not blank, trimmed. Both are empty at the end.
 */
span reader_line(particle_file *file);
span reader_filled_line(particle_file *file);
void reader_add(particle_file *file, place_list *list, const char *place);

/* Takes the `count` rows that the line at `promise` announced. */
void reader_take_rows(particle_file *file, size_t count, const char *promise);

typedef struct conformer {
    span site;
    char letter;
} conformer;

/* Of a residue's alternative positions, the first to appear is drawn. `chosen` starts as zeros. */
bool is_first_conformer(conformer *chosen, span site, char letter);

/* Gives the frame an array for each role that has a column. */
void reader_allocate(particle_file *file, size_t count, particle_frame *frame);
lf_status frame_allocate(particle_frame *frame, size_t count, const column_map *columns,
                         lf_error *err);

column_map columns_begin(const char *colour_by);
void columns_add(column_map *columns, span name);
/* `names` are parted by commas. */
void columns_add_list(column_map *columns, const char *names);
/* What columns without names hold, by how many there are; or nullptr. */
const char *columns_usual(size_t count);
bool columns_have_position(const column_map *columns);
/* Refuses columns that lack a position, or the one to colour by. */
void columns_check(particle_file *file, const char *at);

void rows_read(particle_file *file, particle_frame *frame);

/* Stores a coordinate or a particle_number, or else says what was expected. */
const char *store_number(const column_map *columns, column_role role, double value,
                         particle_frame *frame, size_t index);

particle_label label_of(span text);
/* It points into `label`. */
span label_text(const particle_label *label);

#endif
