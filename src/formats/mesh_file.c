/* Picks the readers for a mesh's files. */
#include "base/file.h"
#include "formats/mesh_read.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool mesh_file_knows(const char *path)
{
    return file_has_ending(path, ".msh") || file_has_ending(path, ".node") ||
           file_has_ending(path, ".ele");
}

void mesh_file_free(mesh_file *file)
{
    free((void *)file->mesh.nodes);
    free((void *)file->mesh.elements);
    free((void *)file->mesh.labels);
    free(file->paths[0]);
    free(file->paths[1]);
    *file = (mesh_file){};
}

/* Reads file->paths, in which nullptr means that memory ran out. `second` is nullptr for one file.
 */
static lf_status read_files(mesh_reader *first, mesh_reader *second, mesh_file *file, lf_error *err)
{
    mesh_reader *readers[2] = {first, second};
    mesh_draft draft = {};
    lf_status status = LF_OK;
    if (!file->paths[0] || (second && !file->paths[1]))
        status = FAIL(err, LF_ERR_MEMORY, "no memory for the path of a mesh");
    for (int i = 0; i < 2 && readers[i] && !status; i++) {
        scanner s = scan_open(file->paths[i], err);
        readers[i](&s, &draft);
        status = scan_close(&s);
    }
    file->mesh = (lf_mesh){.nodes = (double *)draft.nodes,
                           .elements = (uint32_t *)draft.elements,
                           .labels = draft.labels,
                           .node_count = draft.node_count,
                           .element_count = draft.element_count};
    if (status) mesh_file_free(file);
    return status;
}

/* `path` with another ending, in whatever letter case a file has it, or else in lower case. */
static char *with_ending(const char *path, const char *ending)
{
    if (file_has_ending(path, ending)) return strdup(path);
    int stem = (int)(strrchr(path, '.') - path);
    char *other;
    if (asprintf(&other, "%.*s%s", stem, path, ending) < 0) return nullptr;
    /* Each bit of `capitals` is a letter. The last round has none of them set, like the first. */
    size_t length = strlen(ending);
    for (unsigned capitals = 1; capitals <= 1U << length && access(other, F_OK); capitals++)
        for (size_t i = 0; i < length; i++)
            other[stem + i] = (char)(capitals >> i & 1 ? toupper(ending[i]) : ending[i]);
    return other;
}

bool mesh_file_is_half(const char *path)
{
    return file_has_ending(path, ".node") || file_has_ending(path, ".ele");
}

char *mesh_file_other_half(const char *path)
{
    return with_ending(path, file_has_ending(path, ".node") ? ".ele" : ".node");
}

lf_status mesh_file_read(const char *path, mesh_file *file, lf_error *err)
{
    *file = (mesh_file){};
    if (!mesh_file_knows(path))
        return FAIL(err, LF_ERR_INPUT, "%s: a mesh file must end in .msh, .node or .ele", path);
    if (file_has_ending(path, ".msh")) {
        file->paths[0] = strdup(path);
        return read_files(mesh_read_gmsh, nullptr, file, err);
    }
    *file = (mesh_file){.paths = {with_ending(path, ".node"), with_ending(path, ".ele")}};
    return read_files(mesh_read_tetgen_nodes, mesh_read_tetgen_elements, file, err);
}

lf_status mesh_file_read_dat(const char *node_path, const char *element_path, mesh_file *file,
                             lf_error *err)
{
    *file = (mesh_file){.paths = {strdup(node_path), strdup(element_path)}};
    return read_files(mesh_read_dat_nodes, mesh_read_dat_elements, file, err);
}
