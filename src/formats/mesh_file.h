/* Reading meshes from MMC's, Gmsh's and TetGen's files. A message leads with "path:line: ". */
#ifndef FORMATS_MESH_FILE_H
#define FORMATS_MESH_FILE_H

#include <lightfast/scene.h>

/* A reader that fails leaves this empty. Everything in it comes from malloc, so a caller may take
 * an array over by copying the pointer and setting it to nullptr here. */
typedef struct mesh_file {
    lf_mesh mesh;   /* Nodes, elements counted from 0, labels and the counts. The rest is zero. */
    char *paths[2]; /* The files that were read. The second is nullptr if there was one. */
} mesh_file;

/* Whether `path` ends in .msh, .node or .ele, in any letter case. */
bool mesh_file_knows(const char *path);

/* Whether `path` is one of TetGen's pair. If so, free the other's path; nullptr means no memory. */
bool mesh_file_is_half(const char *path);
char *mesh_file_other_half(const char *path);

/* Reads a Gmsh file, or a TetGen pair given the path of either half. */
lf_status mesh_file_read(const char *path, mesh_file *file, lf_error *err);

/* Reads MMC's node_TAG.dat and elem_TAG.dat. */
lf_status mesh_file_read_dat(const char *node_path, const char *element_path, mesh_file *file,
                             lf_error *err);

void mesh_file_free(mesh_file *file);

/* Reads MMC's prop_TAG.dat. The file has no row for medium 0, so entry 0 is (0, 0, 1, 1), and
 * *count includes it. Free *media with free. */
lf_status mesh_file_read_media(const char *path, lf_medium **media, size_t *count, lf_error *err);

/* Turns a label as a file gives it into a medium. MMC's -1, filler that may hold a source, is 0.
 * Its -2, a wide-field detector, is LF_LABEL_DETECTOR. Other negative, fractional or huge values
 * are LF_ERR_INPUT. The message names no place, so prefix one. */
lf_status mesh_file_label(double given, uint32_t *label, lf_error *err);

#endif
