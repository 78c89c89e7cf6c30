/* Finds the element at a point. */
#include "photon/mesh_walk.h"

#include <math.h>

bool mesh_locate(const mesh_tables *tables, const double point[3], uint32_t *element)
{
    vector p = from_centre(tables, point);
    tree_walk walk = {tables, box_about(&p, 1, 0), .box = 0};
    double skin = mesh_resolution(tables), best_excess = INFINITY;
    bool best_is_tissue = false;
    for (uint32_t candidate; walk_next(&walk, &candidate);) {
        double excess = -INFINITY;
        for (int f = 0; f < 4; f++)
            excess = greater(excess, plane_excess(tables->planes[candidate][f], p));
        if (excess > skin) continue;
        bool is_tissue = tables->labels[candidate] != 0;
        if (is_tissue == best_is_tissue ? excess >= best_excess : best_is_tissue) continue;
        *element = candidate;
        best_excess = excess;
        best_is_tissue = is_tissue;
    }
    return best_excess <= skin;
}
