/* Gmsh's element types. A binary file cannot be followed without each one's number of nodes. */
#ifndef FORMATS_MESH_GMSH_TYPES_H
#define FORMATS_MESH_GMSH_TYPES_H

enum { GMSH_TETRAHEDRON = 4, GMSH_TETRAHEDRON_10 = 11 };

typedef struct gmsh_type {
    int nodes;
    const char *solid; /* The name, or nullptr for points, lines and surfaces. */
} gmsh_type;

/* Up to the fifth order. */
// clang-format off
static const gmsh_type gmsh_types[] = {
    [15] = {1, 0},
    [1] = {2, 0}, [8] = {3, 0}, [26] = {4, 0}, [27] = {5, 0}, [28] = {6, 0},
    [2] = {3, 0}, [9] = {6, 0}, [20] = {9, 0}, [21] = {10, 0}, [22] = {12, 0}, [23] = {15, 0},
    [24] = {15, 0}, [25] = {21, 0},
    [3] = {4, 0}, [16] = {8, 0}, [10] = {9, 0}, [39] = {12, 0}, [36] = {16, 0}, [40] = {16, 0},
    [41] = {20, 0}, [37] = {25, 0}, [38] = {36, 0},
    [4] = {4, "tetrahedra"}, [11] = {10, "tetrahedra"}, [29] = {20, "tetrahedra"},
    [30] = {35, "tetrahedra"}, [31] = {56, "tetrahedra"},
    [5] = {8, "hexahedra"}, [17] = {20, "hexahedra"}, [12] = {27, "hexahedra"},
    [92] = {64, "hexahedra"}, [93] = {125, "hexahedra"},
    [6] = {6, "prisms"}, [18] = {15, "prisms"}, [13] = {18, "prisms"},
    [7] = {5, "pyramids"}, [19] = {13, "pyramids"}, [14] = {14, "pyramids"},
};
// clang-format on

#endif
