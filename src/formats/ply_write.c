#include "formats/ply_write.h"

void ply_write_header(FILE *stream, size_t vertices, size_t triangles)
{
    fprintf(stream,
            "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n"
            "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
            vertices, triangles);
}

void ply_write_vertex(FILE *stream, ply_vertex vertex)
{
    fwrite_unlocked(&vertex, sizeof vertex, 1, stream);
}

void ply_write_triangle(FILE *stream, int32_t a, int32_t b, int32_t c)
{
    int32_t corners[] = {a, b, c};
    putc_unlocked(3, stream);
    fwrite_unlocked(corners, sizeof corners, 1, stream);
}
